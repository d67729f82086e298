"""The sprites of 2048, for `obs_type="pixels"`."""

from ...layouts.plate import Look
from ...tabletop.grid import GridView, ink_on
from ...tabletop.sprites import GridSprites
from ...tabletop.view import DARK_INK, LIGHT_INK

# These boards, and every flat one, have the original game's inks. Trained networks depend on the list.
_ROOMY = "222 223 224 225 232 233 234 242 243 252 322 323 2222"


class Twenty48Sprites(GridSprites):
    """Shows the tiles in the original game's colours, without the shading that the 3D view adds."""

    def looks(self) -> dict[int, Look]:
        view, shape = self.view, self.game.board_shape
        assert isinstance(view, GridView)
        is_roomy = len(shape) == 2 or "".join(map(str, shape)) in _ROOMY.split()
        looks = {}
        for value, look in view.looks.items():
            paint = view.paint(value)
            ink = (DARK_INK if value <= 2 else LIGHT_INK) if is_roomy else ink_on(paint)
            looks[value] = look._replace(colour=paint, ink=ink)
        return looks
