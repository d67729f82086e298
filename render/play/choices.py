"""Buttons and menus, worked by pointer, keys or gamepad."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from ..controls import POINTER, Input
from ..drawing import widgets
from ..drawing.canvas import LEFT, Canvas
from ..drawing.colours import Theme, faded, mixed
from ..drawing.dialog import CARD_WIDTH, Dialog
from ..drawing.geometry import WIDTH, Rect

_ROW, _ROW_GAP = 46, 9

Key = TypeVar("Key")


class Taps(Generic[Key]):
    """Detects taps: a press and a release on the same button."""

    def __init__(self) -> None:
        self.pressed: Key | None = None

    def feed(self, event: Input, buttons: Mapping[Key, Rect]) -> Key | None:
        """Return the key of the button on which this input completes a tap, or None."""
        under = next((key for key, rect in buttons.items() if rect.holds(event.x, event.y)), None)
        if event.kind == "press":
            self.pressed = under
        elif event.kind == "release":
            pressed, self.pressed = self.pressed, None
            return under if under == pressed else None
        return None


class Choice(NamedTuple):
    label: str
    act: Callable[[], object] = lambda: None
    is_on: Callable[[], bool] | None = None
    """If given, the choice is drawn as a switch, and this says whether the switch is on."""


class Picker:
    """Buttons in reading order, one of which has the focus."""

    def __init__(self, rects: Sequence[Rect]) -> None:
        self.rects = dict(enumerate(rects))
        self.focus = 0
        self._taps = Taps[int]()

    def feed(self, event: Input) -> int | None:
        """Move the focus, and return the index of the button that this input chooses, or None."""
        if event.kind in POINTER:
            under = (index for index, rect in self.rects.items() if rect.holds(event.x, event.y))
            self.focus = next(under, self.focus)
            return self._taps.feed(event, self.rects)
        beside = self.focus + {"left": -1, "right": 1}.get(event.kind, 0)
        if beside in self.rects and self.rects[beside].y == self.rects[self.focus].y:
            self.focus = beside
        self.focus = (self.focus + {"up": -1, "down": 1}.get(event.kind, 0)) % len(self.rects)
        return self.focus if event.kind == "confirm" else None


class Menu(Picker):
    def __init__(
        self, title: str, line: str, choices: Sequence[Choice], figures: Mapping[str, str] | None = None
    ) -> None:
        self.choices = choices
        self._dialog = Dialog(title, line, figures or {}, len(choices) * (_ROW + _ROW_GAP))
        heights = [self._dialog.room_top + _ROW / 2 + row * (_ROW + _ROW_GAP) for row in range(len(choices))]
        super().__init__([Rect(WIDTH / 2, y, CARD_WIDTH - 44, _ROW) for y in heights])

    def draw(self, canvas: Canvas, theme: Theme, alpha: float) -> None:
        self._dialog.draw(canvas, theme, alpha)
        ink = faded(theme.ink, alpha)
        for (index, rect), choice in zip(self.rects.items(), self.choices, strict=True):
            focused = index == self.focus
            if focused and not choice.is_on:
                widgets.button(canvas, theme, rect, choice.label, alpha)
                continue
            canvas.shape(rect, 11, faded(ink, 0.1))
            if focused:
                canvas.shape(rect, 11, faded(theme.button, alpha), outline=2)
            if choice.is_on:
                on, x = choice.is_on(), rect.x + rect.width / 2 - 38
                canvas.text(choice.label, (rect.x - rect.width / 2 + 16, rect.y), 16, ink, LEFT)
                track = theme.button if on else mixed(theme.panel, theme.ink, 0.3)
                canvas.shape((x, rect.y, 46, 26), 13, faded(track, alpha))
                canvas.dot((x + math.copysign(10, on - 0.5), rect.y), 10, faded(theme.panel, alpha))
            else:
                canvas.text(choice.label, rect[:2], 16, ink)
