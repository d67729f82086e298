"""The solved endgames' file in the user's cache: each layer's advice as it was found, and then a checksum."""

import hashlib
import zlib
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs
from rich.progress import Progress

from .....envs import sliding
from .....envs.game import Game
from .....envs.system.cores import usable_cores
from .....envs.system.files import replacing
from .....envs.system.first_use import made_once
from .....envs.system.notices import announce
from .bitboards import row_slides
from .endgames import (
    LARGEST_GOAL,
    PLACE_VALUES,
    SLACK,
    SMALLEST_GOAL,
    Endgames,
    Numbering,
    layer_count,
    numbering,
)
from .solver import MOST_RISK, solve

FORMAT = 1
GOALS = {2**goal: goal for goal in range(SMALLEST_GOAL - 1, LARGEST_GOAL + 1)}
"""Each tile that endgames may be solved up to, and its exponent. With the first, none are."""
_CHECKSUM_BYTES = 4
_numbering = cache(numbering)


def prob_of_four(game: Game) -> float:
    return float(sliding.spawn_probs(game.tables, game.cell_values)[2])


def _layout(goals: range, numbering: Numbering) -> tuple[np.ndarray, int]:
    """Return `Endgames.layer_starts`, and the number of bytes of advice."""
    starts, size = np.full((LARGEST_GOAL + 1, layer_count(LARGEST_GOAL)), -1), 0
    for goal in reversed(goals):
        for layer in reversed(range(layer_count(goal))):
            starts[goal, layer] = size
            size += -(-int(numbering.starts[goal, layer, -1]) // len(PLACE_VALUES))
    return starts, size


def _write(path: Path, game: Game, goals: range, size: int, bar: Progress) -> None:
    task, threads = bar.add_task("solving endgames", total=size, note=""), usable_cores()
    slides, checksum, digits = row_slides(game), 0, len(PLACE_VALUES)
    with replacing(path) as partial, partial.open("wb") as file, ThreadPoolExecutor(threads) as pool:
        for goal, _, advice in solve(goals, _numbering(), slides, prob_of_four(game), pool, threads):
            advice = np.pad(advice, (0, -len(advice) % digits))
            stored = advice.reshape(-1, digits) @ PLACE_VALUES
            file.write(stored.data)
            announce("solving 2048's endgames", file.tell() / size)
            checksum = zlib.crc32(stored.data, checksum)
            bar.update(task, advance=len(stored), note=f"for {2**goal}")
        file.write(checksum.to_bytes(_CHECKSUM_BYTES))


def _read(path: Path, size: int) -> np.ndarray | None:
    """Read the file, or return None if it is missing or damaged."""
    if not path.is_file() or path.stat().st_size != size + _CHECKSUM_BYTES:
        return None
    stored = np.asarray(np.memmap(path, np.uint8, "r"))
    return stored if zlib.crc32(stored[:size].data) == int.from_bytes(stored[size:]) else None


def solved_endgames(game: Game, largest_goal: int) -> Endgames:
    """Read the endgames from the cache, or else solve them now."""
    goals = range(SMALLEST_GOAL, GOALS[largest_goal] + 1)
    starts, size = _layout(goals, _numbering())
    facts = hashlib.sha256(repr((FORMAT, SLACK, MOST_RISK, prob_of_four(game))).encode()).hexdigest()[:16]
    path = platformdirs.user_cache_path("swipegym") / "endgames" / f"{largest_goal}-{facts}" / "advice"
    advice = made_once(
        path.parent, lambda: _read(path, size), lambda bar: _write(path, game, goals, size, bar)
    )
    return Endgames(_numbering(), starts, advice)
