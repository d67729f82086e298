"""The base class of a game's sprites, and the sheets into which they are packed for compiled code."""

from typing import NamedTuple

import numpy as np

from ..view import View
from .marks import TooSmallError
from .themes import SpriteTheme, luma


class Drawing(NamedTuple):
    """The pictures of one theme, as `uint8` RGB arrays."""

    background: np.ndarray
    """The whole frame, with every cell empty."""
    cells: np.ndarray
    """A sprite for each cell value. The sprite for 0 is never drawn."""
    extras: list[np.ndarray]
    """For each extra, a sprite for each of its values."""


class Sprites:
    """Says how a game looks with `obs_type="pixels"`. A view names its subclass in `View.sprites`.

    Each entry of the "cells" observation has a place in the frame, and a sprite for each of its values. A
    subclass sets `places` in its constructor, and defines `draw`.

    Args:
        view: The game's view.
        size: The side of the square frame, in pixels.
    """

    places: np.ndarray
    """The top and left of each sprite, in shape (layouts, cells + extras, 2). A negative top hides one."""
    layout_entry = -1
    """The index of the observation entry whose value picks the layout, or -1 if there is only one layout."""

    def __init__(self, view: View, size: int) -> None:
        self.view, self.game, self.size = view, view.game, size

    def draw(self, theme: SpriteTheme) -> Drawing:
        """Draw the background and every sprite. This is called for each theme, when the env is made.

        Args:
            theme: Picks the colours and the style.

        Returns:
            The theme's pictures. Different values of one entry must get different sprites.
        """
        raise NotImplementedError

    def finish(self, frames: np.ndarray, sheets: "Sheets", sheet_of: np.ndarray, states: np.ndarray) -> None:
        """Add whatever has no fixed place, such as tumbling tiles. By default there is nothing to add.

        Args:
            frames: A batch of frames that already have their sprites. They are changed in place.
            sheets: The packed sprites of every theme.
            sheet_of: For each frame, its theme's row in `sheets.rows`.
            states: The state that each frame shows.
        """


class Sheets:
    """A game's packed sprites. Each theme has a row of bytes in `rows`: its background, then its sprites."""

    def __init__(self, sprites: Sprites, themes: list[int], grayscale: bool, most_bytes: int) -> None:
        self.frame_shape = (sprites.size, sprites.size, 1 if grayscale else 3)
        parts = self._parts(sprites, SpriteTheme(themes[0], grayscale))
        starts = np.cumsum([0, *(part.size for part in parts)])
        if len(themes) * starts[-1] > most_bytes:
            raise ValueError(
                f"{len(themes):,} themes of this pixel_size need over {most_bytes // 10**6:,} MB"
            )
        self.rows = np.empty((len(themes), starts[-1]), np.uint8)
        for row, number in zip(self.rows, themes, strict=True):
            row[:] = np.concatenate(self._parts(sprites, SpriteTheme(number, grayscale)), axis=None)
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
        """For each layout and entry: the offsets in the frame and the sheet, the height, and a row's bytes.
        """

    def _parts(self, sprites: Sprites, theme: SpriteTheme) -> list[np.ndarray]:
        background, cells, extras = sprites.draw(theme)
        for (top, left), each in zip(sprites.places[0, sprites.game.cell_count :], extras, strict=True):
            background[top : top + each.shape[1], left : left + each.shape[2]] = each[0]
        parts = [luma(part)[..., None] if theme.grayscale else part for part in (background, cells, *extras)]
        if any(len({sprite.tobytes() for sprite in part}) < len(part) for part in parts[1:]):
            raise TooSmallError
        return parts
