"""What a game's sprites must give, and how that is packed for the compiled copy."""

from typing import Any, NamedTuple

import numpy as np

from .marks import TooSmallError
from .themes import Theme, luma


class Drawing(NamedTuple):
    """One theme's pictures, in RGB. The background already shows every empty cell."""

    background: np.ndarray
    cells: np.ndarray
    """A sprite for each value, of which that for 0 is never drawn."""
    extras: list[np.ndarray]
    """For each extra, a sprite for each of its values."""


class Sprites:
    """Each entry of the "cells" observation has a place in the frame, and a sprite for each of its values."""

    places: np.ndarray
    """For each layout, the top and left of each cell and each extra. Where it is negative, none is drawn."""
    layout_entry = -1
    """The entry whose value picks the layout, where there are several."""

    def __init__(self, view: Any, size: int) -> None:
        self.view, self.game, self.size = view, view.game, size

    def draw(self, theme: Theme) -> Drawing:
        raise NotImplementedError

    def finish(self, frames: np.ndarray, sheets: "Sheets", looks: np.ndarray, states: np.ndarray) -> None:
        """Add whatever has no fixed place."""


class Sheets:
    """For each theme, one row of bytes: the background, then every sprite."""

    def __init__(self, sprites: Sprites, themes: list[int], grayscale: bool, most_bytes: int) -> None:
        self.frame_shape = (sprites.size, sprites.size, 1 if grayscale else 3)
        parts = self._parts(sprites, Theme(themes[0], grayscale))
        starts = np.cumsum([0, *(part.size for part in parts)])
        if len(themes) * starts[-1] > most_bytes:
            raise ValueError(
                f"{len(themes):,} themes of this pixel_size need over {most_bytes // 10**6:,} MB"
            )
        self.rows = np.empty((len(themes), starts[-1]), np.uint8)
        for row, number in zip(self.rows, themes, strict=True):
            row[:] = np.concatenate(self._parts(sprites, Theme(number, grayscale)), axis=None)
        self.cell_shape, self.first_cell = parts[1].shape[1:], int(starts[1])
        sets = [1] * sprites.game.cell_count + [*range(2, len(parts))]
        sizes = [(starts[each], parts[each].shape[1], parts[each][0, 0].size) for each in sets]
        (sources, heights, widths), (tops, lefts) = np.transpose(sizes), np.moveaxis(sprites.places, -1, 0)
        targets = (tops * sprites.size + lefts) * self.frame_shape[2]
        ends = np.stack([tops + heights, lefts + widths // self.frame_shape[2]])
        if ends.max() > sprites.size or [len(parts[each]) for each in sets] != [*sprites.game.value_counts]:
            raise ValueError(f"{type(sprites).__name__} must keep in the frame, with a sprite for each value")
        columns = np.broadcast_arrays(targets, sources, heights * (tops >= 0), widths)
        self.slots = np.ascontiguousarray(np.stack(columns, axis=-1), np.int64)
        """For each layout and entry: where it goes, where its sprites begin, their rows and a row's bytes."""

    def _parts(self, sprites: Sprites, theme: Theme) -> list[np.ndarray]:
        background, cells, extras = sprites.draw(theme)
        for (top, left), each in zip(sprites.places[0, sprites.game.cell_count :], extras, strict=True):
            background[top : top + each.shape[1], left : left + each.shape[2]] = each[0]
        parts = [luma(part)[..., None] if theme.grayscale else part for part in (background, cells, *extras)]
        if any(len({sprite.tobytes() for sprite in part}) < len(part) for part in parts[1:]):
            raise TooSmallError
        return parts
