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
from .replies import HOW_TO_REPLY, reader_for

MAX_REPLY = 1_000_000
_LONGEST_SAMPLE, _ROOM_FOR_FACTS = 1000, 2000
_FORFEIT = "A reply with no legal move forfeits the match."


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

    Args:
        game: The game to observe.
        conversation: Whether only each seat's first prompt has the rules.
    """

    needs_states = keeps_notes = is_text = True

    def __init__(self, game: Game, conversation: bool = False) -> None:
        if game.continuous:
            raise ValueError("text needs discrete actions: make the game with continuous=False")
        super().__init__(game)
        self.conversation = bool(checks.one_of("conversation", conversation, (False, True)))
        self._describer, self._reader = describer_of(game), reader_for(tuple(game.action_names))
        self._rules = [self._introduction(seat) for seat in range(game.players)]
        self._notes = np.zeros(0)

    def _introduction(self, seat: int) -> str:
        describer, forfeit = self._describer, _FORFEIT * (self.game.players > 1)
        parts = [describer.instructions(), describer.goal(seat), forfeit, self._legend()]
        return " ".join(f"You are playing {self.game.title}. {' '.join(parts)}".split())

    def _legend(self) -> str:
        return self._describer.legend()

    def _board(self, state: Record, seat: int) -> list[str]:
        return [self._describer.text_for(state, seat)]

    def _labels(self) -> list[str]:
        board = getattr(self.game, "base", self.game)
        return [*map(board.label, range(1, board.cell_values))]

    def _characters(self) -> str:
        extras = getattr(self.game, "base", self.game).extras
        words = [*self._rules, *self._labels(), *self.game.action_names, *extras, *self.game.endings]
        return "".join(sorted({*string.printable, *"".join(words)}))

    def space(self) -> spaces.Space:
        board = (max(map(len, self._labels())) + 2) * len(self.game.value_counts)
        moves, rules = 2 * len(", ".join(self.game.action_names)), max(map(len, self._rules))
        return PromptSpace(rules + board + moves + _ROOM_FOR_FACTS, charset=self._characters())

    def action_space(self) -> spaces.Space:
        """Return the space that replies are sampled from. `step` also takes any other reply."""
        return spaces.Text(_LONGEST_SAMPLE, min_length=0, charset=self._characters())

    def _refusal(self, note: float) -> str:
        action = int(note) - 1 + NO_MOVE
        if action == NO_MOVE:
            return "Your last reply named no move, so nothing changed."
        return f"Your last move, {self.game.action_names[action]}, was not legal, so nothing changed."

    def prompt(self, state: Record, note: float = 0, seat: int = 0, has_score: bool = True) -> str:
        """Write a seat's prompt. A one-player state that was made from an observation has no true score."""
        describer, is_over = self._describer, state.ending not in (PLAYING, TIME_LIMIT)
        parts = [] if self.conversation and state.steps >= self.game.players else [self._rules[seat]]
        if note and state.illegal_streak and self.game.players == 1:
            parts.append(self._refusal(note))
        facts = describer.facts(state, seat)
        headline = ", ".join(
            f"{name}: {value}" for name, value in facts.items() if has_score or name != "score"
        )
        if position := "\n".join(filter(None, [headline, *self._board(state, seat)])):
            parts.append(position)
        if is_over:  # A single env does not know its time limit.
            parts.append(f"The game is over: {describer.causes[state.ending]}.")
        elif self.game.players > 1 and self.game.board_count == 1 and seat != state.turn:  # pyright: ignore
            parts.append("It is the opponent's turn.")
        else:
            parts.append(f"Legal moves: {describer.legal_moves(state)}.\n{HOW_TO_REPLY}")
        return "\n\n".join(parts)

    def observe(self, state: Record, note: float = 0, seat: int = 0, has_score: bool = True) -> Any:
        """Make one observation, with the arguments of `prompt`."""
        return self.prompt(state, note, seat, has_score)

    def seats(self, obs: np.ndarray) -> list[int]:
        return obs[:, -1].tolist() if self.game.players > 1 else [0] * len(obs)

    def encode_episodes(self, obs: np.ndarray, states: np.ndarray, notes: np.ndarray) -> Any:
        return tuple(map(self.observe, states, notes.tolist(), self.seats(obs)))

    def _own_notes(self, count: int) -> np.ndarray:
        return self._notes if len(self._notes) == count else np.zeros(count)

    def encode(self, obs: np.ndarray, states: np.ndarray) -> Any:
        return self.encode_episodes(obs, states, self._own_notes(len(states)))

    def encode_some(self, obs: np.ndarray, states: np.ndarray, envs: np.ndarray) -> Any:
        return self.encode_episodes(obs[envs], states[envs], self._own_notes(len(states))[envs])

    def batched(self, observations: tuple[Any, ...]) -> Any:
        """Arrange the observations of `encode` as the space of a vector env has them."""
        return observations

    def decode(self, observations: np.ndarray) -> np.ndarray:
        raise ValueError("a prompt cannot be turned back into cells")

    def notes_for(self, actions: np.ndarray) -> np.ndarray:
        return actions - NO_MOVE + 1

    def read(self, reply: Any) -> int:
        """Return the action in a reply, or `NO_MOVE`."""
        if not isinstance(reply, str):
            raise ValueError(
                f"a reply must be a string, such as {self.reply_for(0)!r}, not {checks.show(reply)}"
            )
        if len(reply) > MAX_REPLY:
            raise ValueError(f"a reply is over the limit of {MAX_REPLY:,} characters")
        return self._reader.read(reply)

    def read_replies(self, replies: Any, count: int) -> np.ndarray:
        """Return the action in each reply, and note it for the next prompts of `encode`."""
        if (
            isinstance(replies, str)
            or not isinstance(replies, Sequence | np.ndarray)
            or len(replies) != count
        ):
            raise ValueError(f"expected a list of {count:,} replies, not {checks.show(replies)}")
        actions = np.array([*map(self.read, replies)], np.int64)
        self._notes = self.notes_for(actions)
        return actions

    def reply_for(self, action: int) -> str:
        return "" if action == NO_MOVE else f"<move>{self.game.action_names[action]}</move>"


def reply_info(action: int | None = None, legal: Any = None) -> dict[str, Any]:
    """Make the entries of `info` about a reply that is about to be played, or about no reply."""
    if action is None or action == NO_MOVE:
        return {"move": NO_MOVE, "unreadable": action is not None, "illegal": False}
    return {"move": action, "unreadable": False, "illegal": not legal[action]}


def reply_columns(states: np.ndarray, actions: np.ndarray | None = None) -> dict[str, np.ndarray]:
    """As `reply_info`, for a batch. A finished episode's reply is ignored, as in the step that resets it."""
    if actions is None:
        return {key: np.full(len(states), value) for key, value in reply_info().items()}
    rows = zip(actions.tolist(), states["legal"].tolist(), states["ending"].tolist(), strict=True)
    infos = [reply_info(None if ending else action, legal) for action, legal, ending in rows]
    return {key: np.array([info[key] for info in infos]) for key in reply_info()}
