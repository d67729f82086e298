"""Buttons and panels, in a view's theme."""

from collections.abc import Mapping

from . import marks
from .canvas import Canvas
from .colours import BLACK, WHITE, Colour, Theme, faded, mixed
from .geometry import HEIGHT, WIDTH, Rect

# Wider and taller than any window, so that what fills the screen fills its margins too.
_BEYOND = 40 * HEIGHT
_MESSAGE_SIZE = 14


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


def _lines_of(text: str, box: Rect) -> list[str]:
    """Break text in two, at the space nearest its middle, if it is too long for a box with room for that."""
    spaces = [index for index, letter in enumerate(text) if letter == " "]
    if marks.text_width(text) * _MESSAGE_SIZE < box.width - 20 or box.height < 34 or not spaces:
        return [text]
    middle = min(spaces, key=lambda index: abs(index - len(text) / 2))
    return [text[:middle], text[middle + 1 :]]


def message(canvas: Canvas, box: Rect, text: str, paint: Colour, ink: Colour, alpha: float = 1.0) -> None:
    """Draw a message on a pill, which stays inside a box."""
    lines = _lines_of(text, box)
    size, height = (_MESSAGE_SIZE, min(box.height, 30)) if len(lines) == 1 else (13, box.height)
    width = min(max(map(marks.text_width, lines)) * size + 24, box.width)
    canvas.shape((box.x, box.y, width, height), min(height / 2, 15), faded(paint, alpha))
    for row, line in enumerate(lines):
        at = (box.x, box.y + 15 * (row - (len(lines) - 1) / 2))
        canvas.text(line, at, size, faded(ink, alpha), max_width=box.width - 20)


def note(canvas: Canvas, theme: Theme, box: Rect, text: str, alpha: float = 1.0) -> None:
    """Draw a message that is about the controls or the window, and not about the episode."""
    message(canvas, box, text, theme.ink, theme.panel, alpha)


def statistics(canvas: Canvas, theme: Theme, box: Rect, figures: Mapping[str, str], alpha: float) -> None:
    """Draw figures side by side in a box, each under its name."""
    pitch, ink = box.width / max(len(figures), 1), faded(theme.ink, alpha)
    for place, (name, figure) in enumerate(figures.items()):
        x = box.x + (place - (len(figures) - 1) / 2) * pitch
        canvas.text(name.upper(), (x, box.y - 12), 10, faded(ink, 0.7), max_width=pitch - 4)
        canvas.text(figure, (x, box.y + 7), 18, ink, max_width=pitch - 8)
