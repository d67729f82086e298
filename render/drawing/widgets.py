"""Buttons and panels, in a view's theme."""

from . import marks
from .canvas import Canvas
from .colours import BLACK, WHITE, Colour, Theme, faded, mixed
from .geometry import HEIGHT, WIDTH, Rect

# Wider and taller than any window, so that what fills the screen fills its margins too.
_BEYOND = 40 * HEIGHT


def wash(canvas: Canvas, top: float, bottom: float, above: Colour, below: Colour) -> None:
    """Fill the window with a vertical gradient, which runs between the y positions `top` and `bottom`."""
    canvas.shape((WIDTH / 2, top, _BEYOND, _BEYOND), 0, above)
    canvas.shape((WIDTH / 2, bottom - 2 + _BEYOND / 2, _BEYOND, _BEYOND), 0, below)
    canvas.shape((WIDTH / 2, (top + bottom) / 2, _BEYOND, bottom - top), 0, above, bottom=below)


def raised(canvas: Canvas, rect: Rect, radius: float, colour: Colour) -> None:
    """Draw a rounded rectangle that stands a little off the page, as a key does."""
    x, y, width, height = rect
    canvas.shape((x, y + 4, width, height), radius, faded(BLACK, 0.13 * colour[3]), blur=10)
    canvas.shape(
        (x, y + 1, width, height - 2),
        min(radius, height / 2 - 1),
        mixed(colour, faded(BLACK, colour[3]), 0.22),
    )
    lighter = mixed(colour, faded(WHITE, colour[3]), 0.08)
    canvas.shape((x, y - 1.5, width, height - 3), min(radius, height / 2 - 1.5), lighter, bottom=colour)


def button(canvas: Canvas, theme: Theme, rect: Rect, label: str, alpha: float = 1.0) -> None:
    raised(canvas, rect, 11, faded(theme.button, alpha))
    canvas.text(label, (rect.x, rect.y - 1.5), 16, faded(theme.button_ink, alpha), max_width=rect.width - 16)


def icon_button(canvas: Canvas, theme: Theme, rect: Rect, icon: str) -> None:
    raised(canvas, rect, 11, theme.button)
    canvas.icon(icon, (rect.x, rect.y - 1.5), 20, theme.button_ink)


def tally(canvas: Canvas, box: Rect, label: str, number: str, label_ink: Colour, ink: Colour) -> None:
    """Draw a number with a small label above it, inside a box."""
    canvas.text(label, (box.x, box.y - 13), 11, label_ink, max_width=box.width - 12)
    canvas.text(number, (box.x, box.y + 9), 22, ink, max_width=box.width - 12)


def veil(canvas: Canvas, theme: Theme, alpha: float) -> None:
    """Dim the whole window."""
    canvas.shape((WIDTH / 2, HEIGHT / 2, _BEYOND, _BEYOND), 0, faded(theme.veil, alpha))


def card(canvas: Canvas, theme: Theme, rect: Rect, alpha: float) -> None:
    x, y, width, height = rect
    canvas.shape((x, y + 10, width, height), 26, faded(BLACK, 0.2 * alpha), blur=36)
    canvas.shape(rect, 22, faded(theme.panel, alpha))
    canvas.shape(rect, 22, faded(theme.ink, 0.22 * alpha), outline=1.2)


def note(canvas: Canvas, theme: Theme, text: str, y: float, alpha: float) -> None:
    """Draw lines of text on a pill. The last line is at `y`, and the others stand above it."""
    texts = text.split("\n")
    width, more = min(max(map(marks.text_width, texts)) * 14, WIDTH - 44), 19 * (len(texts) - 1)
    canvas.shape((WIDTH / 2, y - more / 2, width + 24, 32 + more), 16, faded(theme.ink, 0.95 * alpha))
    for row, line in enumerate(texts):
        canvas.text(
            line, (WIDTH / 2, y - more + 19 * row), 14, faded(theme.panel, alpha), max_width=WIDTH - 44
        )
