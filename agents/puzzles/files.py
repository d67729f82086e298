"""The puzzle file, in JSON Lines. docs/language-models.md lists its columns."""

import json
import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import numpy as np

from ...envs import checks
from ...envs.game import Game
from ...envs.registry import from_saved
from ...envs.system.files import replacing

VERSION = 1
MAX_PUZZLES = 10**6
_MAX_BYTES = 4 * 10**9


class Puzzle(TypedDict):
    """One position, with a value for each move. It is a plain dict.

    Attributes:
        prompt: The text that a model is given. It stands on its own.
        completion: A right reply, for supervised training.
        answer: The name of the best move.
        values: The judge's value of each move, by name. Higher is better, and an illegal move has None.
        observation: The `"cells"` observation.
        judge: The name of the agent that valued the moves.
        values_are: What the values mean, such as `"points"` or `"risk"`.
        difficulty: `"easy"`, `"medium"` or `"hard"`.
        game: The game's id.
        options: The game's options, as JSON text.
        split: `"train"` or `"test"`.
        version: The version of this format.
    """

    prompt: str
    completion: str
    answer: str
    values: dict[str, float | None]
    observation: list[int]
    judge: str
    values_are: str
    difficulty: str
    game: str
    options: str
    split: str
    version: int


class PuzzleSet(NamedTuple):
    rows: list[Puzzle]
    game: Game
    obs: np.ndarray
    masks: np.ndarray


def write_puzzles(path: Path, rows: Iterable[Puzzle]) -> None:
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(row, ensure_ascii=False, allow_nan=False) + "\n" for row in rows)


def _check_row(row: Any, first: Any, game: Game) -> None:
    if (row["game"], row["options"]) != (first["game"], first["options"]):
        raise ValueError("its game or options differ from the first puzzle's")
    if not all(isinstance(row[name], str) for name in ("prompt", "answer", "difficulty", "judge")):
        raise ValueError("its prompt, answer, difficulty and judge must be text")
    checks.integer_array("its observation", row["observation"], game.value_counts.shape)
    values = [row["values"][name] for name in game.action_names]
    if (
        not all(each is None or math.isfinite(each) for each in values)
        or row["values"][row["answer"]] is None
    ):
        raise ValueError("its answer must have a value, and every value must be finite or null")


def read_puzzles(source: str | os.PathLike[str]) -> PuzzleSet:
    if (path := Path(source)).stat().st_size > _MAX_BYTES:
        raise ValueError(f"{path} is over the limit of {_MAX_BYTES // 10**9} GB")
    rows, game = [], None
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                if not line.decode("utf-8-sig").strip():
                    continue
                rows.append(row := json.loads(line))
                if row["version"] != VERSION:
                    raise ValueError(
                        f"it has version {checks.show(row['version'])}, and swipegym reads {VERSION}"
                    )
                game = game or from_saved(row["game"], json.loads(row["options"]))
                _check_row(row, rows[0], game)
            except (ValueError, KeyError, TypeError) as error:
                cause = f"it has no {error}" if isinstance(error, KeyError) else error
                raise ValueError(f"line {number} of {path} is not a puzzle: {cause}") from None
    if not game:
        raise ValueError(f"{path} has no puzzles")
    masks = [[row["values"][name] is not None for name in game.action_names] for row in rows]
    return PuzzleSet(rows, game, np.array([row["observation"] for row in rows]), np.array(masks))
