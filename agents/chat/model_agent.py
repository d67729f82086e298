"""A served model as an agent."""

from collections.abc import Callable, Mapping
from typing import Any

from ...envs.adapters.observations import TEXT_TYPES
from ...envs.checks import one_of
from ...envs.game import Game
from ..agent import Agent, Turn
from .server import ChatModel, Messages, Reply, user_message

RECENT_TURNS = 10
"""In a conversation, a model is shown the first turn, which has the rules, and this many of the latest."""


class ModelAgent(Agent):
    recurrent_size = 1  # Whether the episode has had a turn.

    def __init__(self, game: Game, model: ChatModel, observation: Mapping[str, Any]) -> None:
        obs_type = one_of("a language model's obs_type", observation.get("obs_type", "text"), TEXT_TYPES)
        super().__init__(game, **{**observation, "obs_type": obs_type})
        self.chat_model = model
        self._histories: dict[int, Messages] = {}

    def act(self, turn: Turn) -> list[str]:
        return self.converse(turn, {}, lambda row, reply: None)

    def converse(
        self, turn: Turn, known: Mapping[int, str], on_reply: Callable[[int, Reply], Any]
    ) -> list[str]:
        """Return a reply for each row, and ask the model only for those that are not `known`."""
        envs, replies = turn.envs.tolist(), dict(known)
        conversations = [
            [*(self._histories.get(env, []) if has_begun else []), user_message(obs)]
            for env, has_begun, obs in zip(envs, turn.recurrent_state[:, 0], turn.obs, strict=True)
        ]

        def keep(row: int, reply: Reply) -> None:
            replies[row] = reply.reply
            on_reply(row, reply)

        self.chat_model.ask({row: each for row, each in enumerate(conversations) if row not in known}, keep)
        turn.recurrent_state[:] = 1
        if self.observer.options.get("conversation"):
            for row, messages in enumerate(conversations):
                messages.append({"role": "assistant", "content": replies[row]})
                self._histories[envs[row]] = messages[:2] + messages[2:][-2 * RECENT_TURNS :]
        return [replies[row] for row in range(len(envs))]
