"""The optimal value of every afterstate of a game, and its folder in the user's cache."""

import hashlib
import json
import shutil
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

import numpy as np
import platformdirs
from rich.progress import Progress

from ...envs import checks
from ...envs.game import Game
from ...envs.system.cores import usable_cores
from ...envs.system.files import replacing
from ...envs.system.first_use import made_once
from .positions import Positions, look_up
from .solver import Solver

FORMAT = 1
_INDEX = "table.json"
_COLUMNS = {"keys": "<i8", "values": "<f8"}


def _folder_of(game: Game) -> Path:
    """Name the folder for all that the values depend on, so that a game with edited rules is solved again."""
    facts = [game.tables[name].tolist() for name in ("merged", "points", "bag", "last_tile")]
    name = f"{'x'.join(map(str, game.board_shape))}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:16]}"
    return platformdirs.user_cache_path("swipegym") / "solved" / name


def _write(solver: Solver, positions: Positions, folder: Path, bar: Progress) -> None:
    # The last layer is about a chain of the largest tiles.
    last = int(np.sort(positions.weights)[-positions.game.cell_count :].sum())
    task, states = bar.add_task("finding positions", total=last, note=""), 0
    for layer, found in solver.explore():
        states += found
        bar.update(task, completed=min(layer, last), note=f"{states:,}")
    bar.update(task, completed=last)
    task = bar.add_task("valuing them", total=sum(solver.sizes.values()), note="")
    layers, checksums = [*reversed(solver.sizes)], dict.fromkeys(_COLUMNS, 0)
    with (folder / "keys").open("wb") as keys, (folder / "values").open("wb") as values:
        for layer in layers:
            columns = {"keys": (keys, solver.reached(layer)[1]), "values": (values, solver.values(layer))}
            for name, (file, column) in columns.items():
                file.write(stored := np.asarray(column, _COLUMNS[name]).data)
                checksums[name] = zlib.crc32(stored, checksums[name])
            bar.advance(task, solver.sizes[layer])
    index = {
        "format": FORMAT,
        "optimal_score": solver.optimal_score(),
        "states": states,
        "layers": layers,
        "sizes": [solver.sizes[layer] for layer in layers],
        "checksums": checksums,
    }
    with replacing(folder / _INDEX) as partial:
        partial.write_text(json.dumps(index))


class Table:
    def __init__(self, positions: Positions, folder: Path) -> None:
        index = json.loads((folder / _INDEX).read_text())
        columns = {name: np.asarray(np.memmap(folder / name, kind, "c")) for name, kind in _COLUMNS.items()}
        checksums = {name: zlib.crc32(column.data) for name, column in columns.items()}
        self._keys, self._values = columns.values()
        sizes = np.array(index["sizes"][::-1], np.int64)
        if (index["format"], index["checksums"], sizes.sum()) != (FORMAT, checksums, len(self._values)):
            raise ValueError(f"{folder} is damaged, or of another format")
        self._positions, self.folder = positions, folder
        self.optimal_score, self.states = float(index["optimal_score"]), int(index["states"])
        self._layers, starts = np.array(index["layers"][::-1], np.int64), sizes.sum() - sizes.cumsum()
        self._spans = np.column_stack([starts, starts + sizes])

    @classmethod
    def cached(cls, game: Game, positions: Positions | None = None) -> Self | None:
        """Open the cached table, or return None if there is none that can be used."""
        try:
            return cls(positions or Positions(game), _folder_of(game))
        except (OSError, ValueError, KeyError, TypeError):
            return None

    @classmethod
    def solved(cls, game: Game) -> Self:
        """Open the cached table, or else solve the game, from wherever an earlier try stopped."""
        positions, folder, threads = Positions(game), _folder_of(game), usable_cores()

        def solve(bar: Progress) -> None:
            # Writing over these files would corrupt them for another process that has them mapped.
            for name in (_INDEX, *_COLUMNS):
                (folder / name).unlink(missing_ok=True)
            (work := folder / f"layers-{FORMAT}").mkdir(exist_ok=True)
            with ThreadPoolExecutor(threads) as pool:
                _write(Solver(positions, work, pool, threads), positions, folder, bar)
            shutil.rmtree(work)

        return made_once(folder, lambda: cls.cached(game, positions), solve)

    def action_values(self, cells: np.ndarray) -> np.ndarray:
        """Return the optimal value of each action on each board, with minus infinity for illegal actions."""
        positions = self._positions
        layers = positions.weights[cells].sum(axis=1)
        places = self._layers.searchsorted(layers).clip(max=len(self._layers) - 1)
        afters, points = positions.move_boards(cells)
        values = points + look_up(self._keys, self._values, afters, self._spans[places])
        unknown = np.isnan(values).any(axis=1) | (cells > positions.highest_tile).any(axis=1)
        if unknown.any():
            board = cells[unknown.argmax()].reshape(positions.game.board_shape).tolist()
            raise ValueError(
                f"no episode reaches the board {checks.show(board)}, so the table has no value for it"
            )
        return values
