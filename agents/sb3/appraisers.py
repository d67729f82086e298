"""Networks that suit each board. Each turns a flat array of afterstates into a value for each."""

import itertools

import numpy as np
import torch
from torch import nn

from ...envs.black_to_white.levels import BoxGame
from ...envs.bubble_shooter import BubbleShooter
from ...envs.bubble_shooter.field import COLUMNS, ROWS, neighbour_table
from ...envs.bubble_shooter.rules import FOULS, LEVEL, NEXT, SHOTS_GAUGE, STAGGER
from ...envs.compiling import from_python, rule
from ...envs.game import Game
from ...envs.merging import MergeGame
from ...envs.versus.match import Match

_NEIGHBOURS = neighbour_table()
_PILE_FACTS = 12


def _layers(*widths: int) -> nn.Sequential:
    """They begin by valuing every board at zero, so the policy begins as `greedy`."""
    hidden = [part for pair in itertools.pairwise(widths) for part in (nn.Linear(*pair), nn.ReLU())]
    last = nn.Linear(widths[-1], 1)
    nn.init.zeros_(last.weight)
    return nn.Sequential(*hidden, last, nn.Flatten(0))


def _run(layers: nn.Module, inputs: np.ndarray) -> torch.Tensor:
    return layers(torch.from_numpy(inputs).to(next(layers.parameters()).device))


class Patterns(nn.Module):
    """A learnt value for every pattern of tiles in each small group of cells, summed over the board."""

    def __init__(self, game: Game, tables: list[list[np.ndarray]], values: int) -> None:
        """The groups of one table share their weights."""
        super().__init__()
        self._highest, columns, starts, size = values - 1, [], [], 0
        for groups in tables:
            for group in groups:
                columns.append(np.zeros(game.cell_count, np.float32))
                columns[-1][group] = values ** np.arange(len(group))
                starts.append(size)
            size += values ** len(groups[0])
        self._matrix, self._starts = map(torch.from_numpy, (np.column_stack(columns), np.array(starts, "f4")))
        self.weights = nn.Parameter(torch.zeros(size))

    def forward(self, afterstates: np.ndarray) -> torch.Tensor:
        # On the CPU, since a GPU may round a product of matrices too coarsely for indices.
        cells = torch.from_numpy(np.minimum(afterstates["cells"], self._highest).astype(np.float32))
        places = torch.addmm(self._starts, cells, self._matrix).long().to(self.weights.device)
        return self.weights.gather(0, places.view(-1)).view(places.shape).sum(1)


def _merging_patterns(game: Game) -> Patterns:
    """Runs of four and squares of four, in all eight symmetries."""
    size = game.board_shape[0]
    cells, half = np.arange(size * size).reshape(size, size), (size + 1) // 2
    images = [np.rot90(side, turns) for side in (cells, cells.T) for turns in range(4)]
    runs = [np.s_[row, start : start + 4] for row in range(half) for start in range(max(size // 2 - 1, 1))]
    squares = [
        np.s_[row : row + 2, column : column + 2] for row in range(size // 2) for column in range(row + 1)
    ]
    return Patterns(game, [[image[part].ravel() for image in images] for part in (*runs, *squares)], 16)


def _reading_patterns(game: Game) -> Patterns:
    """Each cell, and each two and three cells in reading order, wherever they are."""
    cells = np.arange(game.cell_count).reshape(game.board_shape)
    lines = [*cells, *cells.T]
    tables = [
        [line[at : at + length] for line in lines for at in range(len(line) - length + 1)]
        for length in (1, 2, 3)
    ]
    return Patterns(game, tables, game.cell_values)


class Likeness(nn.Module):
    """Black To White's patterns are interchangeable, so this sees only which nearby tiles are alike."""

    def __init__(self, game: Game, layers: list[int]) -> None:
        super().__init__()
        places = np.argwhere(np.ones(game.board_shape))
        pairs = itertools.combinations(range(game.cell_count), 2)
        near = [pair for pair in pairs if np.abs(places[pair[0]] - places[pair[1]]).sum() <= 3]
        self._first, self._second = np.transpose(near)
        self.layers = _layers(game.cell_count + len(near) + 2, *layers)

    def forward(self, afterstates: np.ndarray) -> torch.Tensor:
        cells = afterstates["cells"]
        first = cells[:, self._first]
        alike, filled = (first == cells[:, self._second]) & (first > 0), cells > 0
        facts = (filled, alike, filled.sum(axis=1, keepdims=True) / 4, afterstates["extras"] / 7)
        return _run(self.layers, np.concatenate(facts, axis=1, dtype=np.float32))


@from_python
@rule
def _count_pile(afterstates: np.ndarray, facts: np.ndarray) -> None:
    for index in range(len(afterstates)):
        state, row = afterstates[index], facts[index]
        cells, neighbours, colours = state.cells, _NEIGHBOURS[state.extras[STAGGER]], 0
        for cell in range(min(state.depth + 1, ROWS) * COLUMNS):
            if cells[cell]:
                alike, exposed = 0, False
                for side in range(6):
                    other = neighbours[cell, side]
                    alike += (other != cell) & (cells[other] == cells[cell])
                    exposed |= cells[other] == 0
                row[min(alike, 2)] += 0.1
                row[3] += 0.1 * (exposed and not alike)
                row[4] += 0.1 * (exposed and alike > 0)
                row[5] += 0.1 * (exposed and alike > 0 and cells[cell] == state.extras[NEXT])
                row[6] += 0.1 * (cell // COLUMNS / 10) ** 4
                row[7] = cell // COLUMNS / 7
                colours |= 1 << cells[cell]
        for colour in range(1, 7):
            row[8] += (colours >> colour & 1) / 3
        row[9], row[10], row[11] = (
            state.extras[FOULS] / 3,
            state.extras[LEVEL] / 4,
            state.extras[SHOTS_GAUGE] / 8,
        )


class Pile(nn.Module):
    """Counts of Bubble Shooter's bubbles: lone, paired, clumped, exposed, low, and of the next colour."""

    def __init__(self, layers: list[int]) -> None:
        super().__init__()
        self.layers = _layers(_PILE_FACTS, *layers)

    def forward(self, afterstates: np.ndarray) -> torch.Tensor:
        # Neighbouring aims mostly land in the same cell, so each run of like afterstates is counted once.
        visible = np.concatenate([afterstates["cells"], afterstates["extras"]], axis=1)
        rows = visible.view(f"V{visible.shape[1]}")[:, 0]
        fresh = np.append(True, rows[1:] != rows[:-1])
        facts = np.zeros((np.count_nonzero(fresh), _PILE_FACTS), np.float32)
        _count_pile(afterstates[fresh], facts)
        values = _run(self.layers, facts)
        return values.gather(0, torch.from_numpy(fresh.cumsum() - 1).to(values.device))


class Seats(nn.Module):
    """A match, for the player who moved: the one-player network on their board, less that on their rival's.

    Seats that play by different rules have a network each.
    """

    def __init__(self, match: Match, layers: list[int]) -> None:
        super().__init__()
        roles = 1 if len(match.scoring_seats) == 2 else 2
        self.roles = nn.ModuleList(appraiser_for(match.base, layers) for _ in range(roles))

    def forward(self, afterstates: np.ndarray) -> torch.Tensor:
        boards = afterstates["boards"]
        values = [role(boards[:, 0]) for role in self.roles]
        first_seat = torch.from_numpy(afterstates["turn"] == 0).to(values[0].device)
        if boards.shape[1] == 1:
            return torch.where(first_seat, values[0], values[-1])
        lead = values[0] - self.roles[0](boards[:, 1])
        return torch.where(first_seat, lead, -lead)


def appraiser_for(game: Game, layers: list[int]) -> nn.Module:
    if isinstance(game, Match):
        return Seats(game, layers)
    if isinstance(game, MergeGame):
        return _merging_patterns(game)
    if isinstance(game, BoxGame):
        return Likeness(game, layers)
    return Pile(layers) if isinstance(game, BubbleShooter) else _reading_patterns(game)
