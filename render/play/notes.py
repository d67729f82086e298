"""A line of text that shows for a moment."""

import time

from ..drawing import widgets
from ..drawing.canvas import Canvas
from ..drawing.colours import Theme
from ..drawing.easing import progress
from ..drawing.geometry import Rect

_SECONDS, _FADE_SECONDS = 2.5, 0.3


class Notes:
    def __init__(self) -> None:
        self._text, self._said_at = "", -_SECONDS

    def say(self, text: str) -> None:
        self._text, self._said_at = text, time.perf_counter()

    @property
    def showing(self) -> bool:
        return time.perf_counter() < self._said_at + _SECONDS + _FADE_SECONDS

    def draw(self, canvas: Canvas, theme: Theme, box: Rect) -> None:
        fades_at = self._said_at + _SECONDS - _FADE_SECONDS
        if alpha := 1 - progress(time.perf_counter(), fades_at, _FADE_SECONDS):
            widgets.note(canvas, theme, box, self._text, alpha)
