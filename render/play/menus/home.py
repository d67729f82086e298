"""The menu of games, in pages."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ....envs.registry import find_spec, registered_ids, short_name
from ...controls import POINTER
from ...drawing import emblems, widgets
from ...drawing.canvas import LEFT, Backdrop, Canvas
from ...drawing.colours import BLACK, WHITE, Colour, colour, faded
from ...drawing.geometry import HEIGHT, WIDTH, Point, Rect
from ...games.bubble_shooter import view as bubble_shooter
from ...games.words import view as words
from ...tabletop import view as tabletop
from ..frontend import Frontend
from .choices import Picker, Taps

_PAGE, _FOCUS = colour("#232038"), colour("#ffd60a")
_SAND, _CANDY = (tabletop.PAGE, tabletop.DARK_INK), (bubble_shooter.LAVENDER, colour("#3c2d70"))
_FELT, _PEACH = (words.PAPER, words.DEEP_INK), (colour("#fbe3c8"), colour("#6b4a2f"))
_OWN_A_PAGE = 12


class Entry(NamedTuple):
    name: str
    title: str
    line: str
    colours: tuple[Colour, Colour]
    emblem: Callable[[Canvas, Point, float], None]
    options: Mapping[str, Any] = {}
    seat: int = 0


ALONE = (
    Entry("swipegym/2048-v0", "2048", "Merge the tiles", _SAND, emblems.tile),
    Entry("swipegym/Words-v0", "Words", "Slide letters into words", _FELT, emblems.letters),
    Entry("black-to-white", "Black To White", "Turn gravity", (BLACK, WHITE), emblems.patterns),
    Entry("swipegym/BubbleShooter-v0", "Bubble Shooter", "Aim, bank and pop", _CANDY, emblems.bubbles),
    Entry("swipegym/2048-3D-v0", "2048 3D", "", _PEACH, emblems.cube),
    Entry("swipegym/2048-4D-v0", "2048 4D", "", _PEACH, emblems.squares),
)
_DUEL, _ADVERSARIAL = "swipegym/Duel-v0", "swipegym/Adversarial2048-v0"
MATCHES = (
    *(
        each._replace(
            name=_DUEL,
            title=f"{each.title} duel",
            line="Take turns on one board",
            options={"game": each.name},
        )
        for each in ALONE[:3]
    ),
    Entry("swipegym/BubbleVersus-v0", "Bubble versus", "Clear your board first", _CANDY, emblems.bubbles),
    Entry(_ADVERSARIAL, "Slider", "Outlast a jammer", _PEACH, emblems.tile),
    Entry(_ADVERSARIAL, "Placer", "Jam the board", _PEACH, emblems.squares, seat=1),
)
CARDS = [Rect(WIDTH / 2, 175 + 99 * place, 320, 88) for place in range(4)]
CARDS += [Rect(WIDTH / 2 + side * 83, 562, 154, 68) for side in (-1, 1)]
_OWN_CARDS = [Rect(WIDTH / 2 + side * 83, 165 + 79 * row, 154, 68) for row in range(6) for side in (-1, 1)]


class Page(NamedTuple):
    title: str
    entries: Sequence[Entry]
    cards: Sequence[Rect]


def pages() -> list[Page]:
    """With the games that the user has imported, if any."""
    ids = [env_id for env_id in registered_ids() if find_spec(env_id).namespace != "swipegym"]
    own = [
        Entry(each, short_name(each).replace("-", " ").title(), "", _PEACH, emblems.squares) for each in ids
    ]
    parts = [own[first : first + _OWN_A_PAGE] for first in range(0, len(own), _OWN_A_PAGE)]
    yours = [Page("More" if n else "Yours", part, _OWN_CARDS[: len(part)]) for n, part in enumerate(parts)]
    return [Page("One player", ALONE, CARDS), Page("Two players", MATCHES, CARDS), *yours]


def tabs(count: int) -> list[Rect]:
    return [Rect(20 + (place + 0.5) * 320 / count, 96, 320 / count, 44) for place in range(count)]


def _draw_blank(canvas: Canvas) -> None:
    widgets.wash(canvas, 0, HEIGHT / 2, colour("#3b3263"), _PAGE)
    canvas.text("swipegym", (WIDTH / 2, 40), 40, WHITE)


BLANK = Backdrop("blank", _PAGE, _draw_blank)


def _draw_card(canvas: Canvas, entry: Entry, card: Rect, best: int | None) -> None:
    (paper, ink), left, is_wide = entry.colours, card.x - card.width / 2, card.width > WIDTH / 2
    widgets.raised(canvas, card, 20, paper)
    entry.emblem(canvas, (left + (58 if is_wide else 32), card.y), 1.0 if is_wide else 0.6)
    record = "" if best is None else f"BEST {best:,}" if best else "NEW"
    lines = [(entry.title, 25, 1.0), (entry.line, 14, 0.8), (record, 11, 0.65)]
    lines = [line for line in lines if line[0]]
    x = left + (114 if is_wide else 60)
    for row, (text, size, alpha) in enumerate(lines):
        at = (x, card.y + 24 * (row - (len(lines) - 1) / 2))
        canvas.text(text, at, size, faded(ink, alpha), LEFT, max_width=left + card.width - 8 - x)


def backdrop_of(shown: Sequence[Page], place: int, bests: Mapping[str, int]) -> Backdrop:
    def draw(canvas: Canvas) -> None:
        _draw_blank(canvas)
        canvas.shape((WIDTH / 2, 96, 320, 40), 20, faded(BLACK, 0.25))
        for index, (page, tab) in enumerate(zip(shown, tabs(len(shown)), strict=True)):
            if index == place:
                canvas.shape((tab.x, tab.y, tab.width - 6, 34), 17, faded(WHITE, 0.92))
            canvas.text(page.title, tab[:2], 15, _PAGE if index == place else WHITE, max_width=tab.width - 16)
        for entry, card in zip(shown[place].entries, shown[place].cards, strict=True):
            _draw_card(canvas, entry, card, bests.get(entry.name))

    return Backdrop(("home", place, len(shown), *bests.items()), _PAGE, draw)


class Home:
    """It keeps its page and focus from one visit to the next."""

    def __init__(self, frontend: Frontend) -> None:
        self._frontend, self.pages, self._taps = frontend, pages(), Taps()
        self._turn_to(0)

    def _turn_to(self, place: int) -> None:
        self._place = min(max(place, 0), len(self.pages) - 1)
        self._picker = Picker(self.pages[self._place].cards)

    def _feed(self, event: Any) -> Entry | None:
        focus, way = self._picker.focus, {"left": -1, "right": 1}.get(event.kind, 0)
        if (chosen := self._picker.feed(event)) is not None:
            return self.pages[self._place].entries[chosen]
        if event.kind in POINTER:
            if (tab := self._taps.feed(event, dict(enumerate(tabs(len(self.pages)))))) is not None:
                self._turn_to(tab)
        elif way and self._picker.focus == focus:
            self._turn_to(self._place + way)
        elif event.kind == "escape":
            self._turn_to(0) if self._place else self._frontend.window.close()
        return None

    def _draw(self, canvas: Canvas) -> None:
        x, y, width, height = self._picker.rects[self._picker.focus]
        canvas.shape((x, y, width + 10, height + 10), 25, _FOCUS, outline=2.5)
        for notice in self._frontend.saves.notices[:1]:
            canvas.text(notice, (WIDTH / 2, 619), 15, WHITE, max_width=WIDTH - 20)

    def choose(self, bests: Mapping[str, int]) -> Entry | None:
        """None if the window was closed. `bests` has the one-player games' best scores, by name."""
        frontend, window = self._frontend, self._frontend.window
        if window.closed:
            return None
        window.set_title("swipegym")
        frontend.play_music(None)
        while not window.closed:
            window.wait_for_frame()
            for event in window.poll():
                if entry := self._feed(event):
                    frontend.tap()
                    return entry
            window.show(backdrop_of(self.pages, self._place, bests), self._draw)
        return None
