"""The observer of `obs_type="text"`, which writes prompts for a language model and reads its replies."""

import string
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import read_from_shared_memory

from .. import checks
from ..game import NO_MOVE, PLAYING, TIME_LIMIT, Game
from ..state.describer import describer_of
from ..state.records import Record
from .observations import Observer
from .replies import HOW_TO_REPLY, MoveReader

MAX_REPLY = 1_000_000
_LONGEST_SAMPLE, _ROOM_FOR_FACTS = 1000, 2000


class PromptSpace(spaces.Text):
    """A `Text` space that also works in the shared memory of `AsyncVectorEnv`."""


class _SharedPrompts(Sequence[str]):
    """A live view of the prompts in shared memory. A deep copy of the view is a tuple."""

    def __init__(self, space: PromptSpace, memory: Any, count: int) -> None:
        self._decode: Callable[[], tuple[str, ...]] = partial(_decode_text, space, memory, count)
        self._count = count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return self._decode()[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self._decode())

    def __deepcopy__(self, memo: dict[int, Any]) -> tuple[str, ...]:
        return self._decode()


_decode_text: Any = read_from_shared_memory.dispatch(spaces.Text)


@read_from_shared_memory.register(PromptSpace)
def _view_prompts(space: PromptSpace, memory: Any, n: int = 1) -> Any:
    """Return a live view, because `AsyncVectorEnv` calls this only once, before any prompt is written."""
    return _SharedPrompts(space, memory, n)


class TextObserver(Observer):
    """The observer of `obs_type="text"`.

    An episode's note records its last action, so that the next prompt can say why the action was refused. The
    note is 0 before any action, 1 for `NO_MOVE`, and otherwise the action plus 2.
    """

    needs_states = keeps_notes = is_text = True

    def __init__(self, game: Game) -> None:
        if game.continuous:
            raise ValueError('obs_type="text" needs discrete actions: make the game with continuous=False')
        super().__init__(game)
        self._describer, self._reader = describer_of(game), MoveReader(game.action_names)
        self._rules = f"You are playing {game.title}. {' '.join(self._describer.instructions().split())}"
        self._notes = np.zeros(0)

    def _characters(self) -> str:
        labels = map(self.game.label, range(1, self.game.cell_values))
        words = [self._rules, *labels, *self.game.action_names, *self.game.extras, *self.game.endings]
        return "".join(sorted({*string.printable, *"".join(words)}))

    def space(self) -> spaces.Space:
        widest = max(len(self.game.label(value)) for value in range(1, self.game.cell_values))
        board, moves = (widest + 2) * self.game.cell_count, 2 * len(", ".join(self.game.action_names))
        return PromptSpace(len(self._rules) + board + moves + _ROOM_FOR_FACTS, charset=self._characters())

    def action_space(self) -> spaces.Space:
        """Return the space that replies are sampled from. `step` also takes any other reply."""
        return spaces.Text(_LONGEST_SAMPLE, min_length=0, charset=self._characters())

    def _refusal(self, note: float) -> str:
        action = int(note) - 1 + NO_MOVE
        if action == NO_MOVE:
            return "Your reply named no move, so nothing changed."
        return f"The move {self.game.action_names[action]} was not legal, so nothing changed."

    def _prompt(self, state: Record, note: float) -> str:
        facts = {"score": state.score} | self._describer.status(state)
        parts = [self._rules] if state.steps == 0 else []
        if note and state.illegal_streak:
            parts.append(self._refusal(note))
        headline = ", ".join(f"{name}: {value}" for name, value in facts.items())
        parts.append(f"{headline}\n{self._describer.text(state)}")
        if state.ending not in (PLAYING, TIME_LIMIT):  # A single env does not know its time limit.
            parts.append(f"The game is over: {self._describer.causes[state.ending]}.")
        else:
            legal = zip(self.game.action_names, state.legal.tolist(), strict=True)
            parts.append(f"Legal moves: {', '.join(name for name, ok in legal if ok)}.\n{HOW_TO_REPLY}")
        return "\n\n".join(parts)

    def encode_episodes(self, obs: np.ndarray, states: np.ndarray, notes: np.ndarray) -> Any:
        return tuple(map(self._prompt, states, notes.tolist()))

    def _own_notes(self, count: int) -> np.ndarray:
        return self._notes if len(self._notes) == count else np.zeros(count)

    def encode(self, obs: np.ndarray, states: np.ndarray) -> Any:
        return self.encode_episodes(obs, states, self._own_notes(len(states)))

    def encode_some(self, obs: np.ndarray, states: np.ndarray, envs: np.ndarray) -> Any:
        return self.encode_episodes(obs[envs], states[envs], self._own_notes(len(states))[envs])

    def decode(self, observations: np.ndarray) -> np.ndarray:
        raise ValueError("a prompt cannot be turned back into cells")

    def notes_for(self, actions: np.ndarray) -> np.ndarray:
        return actions - NO_MOVE + 1

    def read_replies(self, replies: Any, count: int) -> np.ndarray:
        """Return the action in each reply, and note it for the next prompts of `encode`."""
        if (
            isinstance(replies, str)
            or not isinstance(replies, Sequence | np.ndarray)
            or len(replies) != count
        ):
            raise ValueError(f"expected a list of {count:,} replies, not {checks.show(replies)}")
        for reply in replies:
            if not isinstance(reply, str):
                example = self.reply_for(0)
                raise ValueError(f"a reply must be a string, such as {example!r}, not {checks.show(reply)}")
            if len(reply) > MAX_REPLY:
                raise ValueError(f"a reply is over the limit of {MAX_REPLY:,} characters")
        actions = np.array([*map(self._reader.read, replies)], np.int64)
        self._notes = self.notes_for(actions)
        return actions

    def reply_for(self, action: int) -> str:
        return "" if action == NO_MOVE else f"<move>{self.game.action_names[action]}</move>"
