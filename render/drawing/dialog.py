"""The card that dims the screen behind it, for the end of an episode and for menus."""

from collections.abc import Mapping

from . import widgets
from .canvas import Canvas
from .colours import Theme, faded
from .geometry import HEIGHT, WIDTH, Rect

CARD_WIDTH = 276
_LINE, _FIGURES = 20, 50


class Dialog:
    """A card in the middle of the screen.

    Args:
        title: The large text at the top.
        text: Any lines below the title.
        figures: Any statistics below those, by name.
        room: The height to leave empty at the bottom, for buttons.
    """

    def __init__(self, title: str, text: str, figures: Mapping[str, str], room: float = 0.0) -> None:
        self._title, self._lines, self._figures = title, text.splitlines(), figures
        head = 80 + (12 + _LINE * len(self._lines) if text else 0) + _FIGURES * bool(figures)
        self._box = Rect(WIDTH / 2, HEIGHT / 2, CARD_WIDTH, head + room + 13)
        self._top = self._box.y - self._box.height / 2
        self.room_top = self._top + head
        """The y position at which the empty room begins."""

    def draw(self, canvas: Canvas, theme: Theme, alpha: float) -> None:
        ink, width = faded(theme.ink, alpha), CARD_WIDTH - 30
        widgets.veil(canvas, theme, alpha)
        widgets.card(canvas, theme, self._box, alpha)
        canvas.text(self._title, (WIDTH / 2, self._top + 44), 34, ink, max_width=width)
        for row, line in enumerate(self._lines):
            at = (WIDTH / 2, self._top + 83 + _LINE * row)
            canvas.text(line, at, 14 if row else 17, faded(ink, 0.8), max_width=width)
        widgets.statistics(
            canvas, theme, Rect(WIDTH / 2, self.room_top - 28, width, 40), self._figures, alpha
        )
