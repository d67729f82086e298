"""Packs marks into one texture as they are first needed."""

from typing import NamedTuple

from PIL import Image

from .marks import Mark

_GAP = 2


class Region(NamedTuple):
    """Where a mark is in the atlas: its centre and half size in texture coordinates, and its pixel size."""

    u: float
    v: float
    half_u: float
    half_v: float
    width: int
    height: int


class AtlasFullError(Exception):
    """The atlas has no room for a mark, so the painter must start a new one and draw the frame again."""


class Atlas:
    """A square texture of `side` pixels, which is filled with marks row by row."""

    def __init__(self, side: int) -> None:
        self.side = side
        self.unsent: list[tuple[int, int, Image.Image]] = [(0, 0, Image.new("L", (_GAP, _GAP)))]
        """The marks that OpenGL does not have yet, each with its position and a clear border."""
        self.blank = Region(1 / side, 1 / side, 0, 0, 0, 0)
        self._regions: dict[tuple[Mark, float], Region] = {}
        self._x, self._y, self._shelf_height = _GAP, 0, _GAP

    def find(self, mark: Mark, pixels: float) -> Region:
        """Return the region of a mark at a size, drawing the mark if it is new."""
        region = self._regions.get((mark, pixels))
        if region is None:
            region = self._regions[mark, pixels] = self._add(mark[0](pixels, *mark[1:]))
        return region

    def _add(self, image: Image.Image) -> Region:
        width, height = image.size
        bordered = image.crop((-_GAP, -_GAP, width + _GAP, height + _GAP))
        if self._x + bordered.width > self.side:
            self._x, self._y, self._shelf_height = 0, self._y + self._shelf_height, 0
        if self._y + bordered.height > self.side or bordered.width > self.side:
            raise AtlasFullError
        self.unsent.append((self._x, self._y, bordered))
        centre = (self._x + bordered.width / 2, self._y + bordered.height / 2)
        self._x += bordered.width
        self._shelf_height = max(self._shelf_height, bordered.height)
        u, v, half_u, half_v = (length / self.side for length in (*centre, width / 2, height / 2))
        return Region(u, v, half_u, half_v, width, height)
