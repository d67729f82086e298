"""Users' own agents: a function of observations and masks, or anything with `predict`."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..envs import checks
from ..envs.game import Game
from ..envs.state.actions import action_array, action_error
from .agent import Agent, ObservingAgent, Turn

_NAMES_FOR_MASKS = ("action_masks", "action_mask", "masks", "mask")


def _parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter] | None:
    """None where they cannot be told, as of a compiled function."""
    try:
        return inspect.signature(function).parameters
    except ValueError:
        return None


class OutsideAgent(ObservingAgent):
    """What it plays is not masked: an illegal move counts as it does in the env."""

    uses_keys = False

    def __init__(self, game: Game, policy: Any, observation: Mapping[str, Any], memory_size: int = 0) -> None:
        super().__init__(game, observation, memory_size)
        self.policy = policy

    def _ask(self, observations: Any, turn: Turn) -> Any:
        raise NotImplementedError

    def act(self, turn: Turn) -> np.ndarray:
        observer: Any = self.observer
        observations = self.observe(turn)
        answer = self._ask([*observations] if observer.is_text else observations, turn)
        actions = self._actions(answer, len(turn.masks))
        if observer.is_text:
            turn.memory[:, 0] = observer.notes_for(actions)
        return actions

    def _actions(self, answer: Any, count: int) -> np.ndarray:
        observer: Any = self.observer
        try:
            if observer.is_text:
                return observer.read_replies(answer, count)
            actions = action_array(self.game, answer.cpu() if hasattr(answer, "cpu") else answer, count)
            if self.game.continuous:
                return actions[:, None].astype(np.float32)
            if actions.view(np.uint64).max() >= len(self.game.action_names):
                raise action_error(self.game, actions[actions.view(np.uint64).argmax()].item())
        except ValueError as error:
            raise ValueError(
                f"the agent was given a batch of {count:,}, and its answer is wrong: {error}"
            ) from None
        return actions


class FunctionAgent(OutsideAgent):
    """`policy(observations, masks)`, or `policy(observations)`, for the games that are still in play."""

    def __init__(self, game: Game, policy: Any, observation: Mapping[str, Any]) -> None:
        super().__init__(game, policy, observation)
        parameters = [*(_parameters(policy) or {}).values()]
        self._takes_masks = len(parameters) != 1 or parameters[0].kind is inspect.Parameter.VAR_POSITIONAL

    def _ask(self, observations: Any, turn: Turn) -> Any:
        return self.policy(observations, turn.masks) if self._takes_masks else self.policy(observations)


class PredictAgent(OutsideAgent):
    """Calls `predict` as stable-baselines3 does, with whichever of its keywords that takes.

    If it takes `state` or `episode_start`, each game keeps its row to the end of the batch, and a finished
    game's last observation is repeated. So its state can have any form, and can be kept anywhere.
    """

    def __init__(self, game: Game, policy: Any, observation: Mapping[str, Any]) -> None:
        parameters = _parameters(policy.predict) or {}
        self._keywords = {*parameters}
        if any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
            self._keywords |= {"state", "episode_start", "deterministic"}
            self._keywords |= set() if self._keywords & {*_NAMES_FOR_MASKS} else {"action_masks"}
        self.in_lockstep = bool(self._keywords & {"state", "episode_start"})
        super().__init__(game, policy, observation, int(self.in_lockstep))
        self._state, self._observations, self._masks = None, np.empty(0), np.empty(0)

    def _predict(self, observations: Any, masks: np.ndarray, starts: bool, deterministic: bool) -> Any:
        keywords = dict.fromkeys(_NAMES_FOR_MASKS, masks) | {
            "state": self._state,
            "episode_start": np.full(len(masks), starts),
            "deterministic": deterministic,
        }
        answer = self.policy.predict(
            observations, **{n: v for n, v in keywords.items() if n in self._keywords}
        )
        has_state = isinstance(answer, tuple) and len(answer) == 2 and np.ndim(answer[0]) > 0
        answer, self._state = answer if has_state else (answer, None)
        return answer

    def _ask(self, observations: Any, turn: Turn) -> Any:
        if not self.in_lockstep:
            return self._predict(observations, turn.masks, False, turn.deterministic)
        observations = np.array(observations, object) if self.observer.is_text else observations
        if starts := not turn.memory[:, -1].any():
            turn.memory[:, -1] = 1 + np.arange(len(observations))
            self._state, self._observations, self._masks = None, observations.copy(), turn.masks.copy()
        rows = turn.memory[:, -1].astype(int) - 1
        self._observations[rows], self._masks[rows] = observations, turn.masks
        given = self._observations.tolist() if self.observer.is_text else self._observations.copy()
        answer = self._predict(given, self._masks.copy(), starts, turn.deterministic)
        actions = self._actions(answer, len(given))
        return [answer[row] for row in rows] if self.observer.is_text else actions[rows]


def outside_agent(game: Game, policy: Any, observation: Mapping[str, Any]) -> Agent:
    """A policy with an `obs_type` attribute keeps to that."""
    if own := getattr(policy, "obs_type", None):
        observation = {**(observation if observation.get("obs_type", own) == own else {}), "obs_type": own}
    if callable(getattr(policy, "predict", None)):
        return PredictAgent(game, policy, observation)
    if callable(policy):
        return FunctionAgent(game, policy, observation)
    raise ValueError(
        f"an agent is a name, a path, a function or anything with predict, not {checks.show(policy)}"
    )
