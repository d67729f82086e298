"""Reward functions for replies to puzzles. They have TRL's signature, and import no TRL."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...envs.adapters.replies import reader_for
from ...envs.game import NO_MOVE

Values = Mapping[str, float | None]
NO_LEGAL_MOVE = -1.0


def _move_in(completion: str | Sequence[Mapping[str, Any]], values: Values) -> str | None:
    """A completion is text, or the messages that follow a conversational prompt."""
    if not isinstance(completion, str):
        said = [each.get("content") or "" for each in completion if each.get("role") == "assistant"]
        completion = said[-1] if said else ""
    if not isinstance(completion, str):  # A vision model's message is a list of parts.
        completion = "".join(part.get("text") or "" for part in completion)
    action = reader_for(names := tuple(values)).read(completion)
    return None if action == NO_MOVE else names[action]


def scaled_value(move: str | None, values: Values) -> float:
    if move is None or (value := values[move]) is None:
        return NO_LEGAL_MOVE
    legal = [each for each in values.values() if each is not None]
    return (value - min(legal)) / (max(legal) - min(legal)) if max(legal) > min(legal) else 1.0


def format_reward(completions: Sequence[Any], values: Sequence[Values], **columns: Any) -> list[float]:
    """Reward the replies in which a move can be read, whether or not it is legal.

    Args:
        completions: The replies, each as text or as a list of messages.
        values: The `"values"` of each reply's puzzle.
        **columns: The trainer's other arguments, which are ignored.

    Returns:
        1 for each readable reply, and 0 for each other.
    """
    return [float(_move_in(*pair) is not None) for pair in zip(completions, values, strict=True)]


def value_reward(completions: Sequence[Any], values: Sequence[Values], **columns: Any) -> list[float]:
    """Reward each reply by the judge's value of its move.

    Args:
        completions: The replies, each as text or as a list of messages.
        values: The `"values"` of each reply's puzzle.
        **columns: The trainer's other arguments, which are ignored.

    Returns:
        From 0 for the puzzle's worst legal move to 1 for its best, in proportion to the move's value. An
        illegal move or an unreadable reply gets -1.
    """
    return [scaled_value(_move_in(reply, own), own) for reply, own in zip(completions, values, strict=True)]
