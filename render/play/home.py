"""The home menu of `swipegym play`, which is built from the registry and the cards of the games' views."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ...envs.registry import all_ids, find_spec, players_of, resolve, short_name
from ..controls import POINTER, Input
from ..drawing import widgets
from ..drawing.canvas import LEFT, Backdrop, Canvas
from ..drawing.colours import BLACK, WHITE, Theme, colour, faded
from ..drawing.geometry import HEIGHT, WIDTH, Rect
from ..view import Card
from .choices import Choice, Menu, Picker, Taps
from .frontend import Frontend

_PAGE, _FOCUS = colour("#232038"), colour("#ffd60a")
_THEME = Theme(_PAGE, WHITE, colour("#3b3263"), _FOCUS, _PAGE, faded(BLACK, 0.55))
_PLACES = [Rect(WIDTH / 2, 175 + 99 * row, 320, 88) for row in range(4)]
_PLACES += [Rect(WIDTH / 2 + side * 83, 562, 154, 68) for side in (-1, 1)]
_SMALL_PLACES = [Rect(WIDTH / 2 + side * 83, 165 + 79 * row, 154, 68) for row in range(6) for side in (-1, 1)]


class Page(NamedTuple):
    title: str
    cards: Sequence[Card]
    places: Sequence[Rect]


def _cards_of(env_id: str) -> list[Card]:
    """Return the cards that a game's view has for this id. One view may serve several games."""
    view = resolve(resolve(find_spec(env_id).kwargs["rules"]).view)
    return [card for card in view.cards if card.env_id == env_id]


def pages() -> list[Page]:
    """Lay out the cards of the registered games. This imports their rules and views, which takes a moment.

    Returns:
        The built-in one-player games, the two-player games, and any games that the user has registered.
    """
    one_player, two_players, yours = [], [], []
    for env_id in all_ids():
        if find_spec(env_id).namespace == "swipegym":
            (one_player if players_of(env_id) == 1 else two_players).extend(_cards_of(env_id))
        else:
            yours += _cards_of(env_id) or [Card(env_id, short_name(env_id).replace("-", " ").title())]
    return [
        *_paged("One player", one_player, _PLACES),
        *_paged("Two players", two_players, _PLACES),
        *_paged("Yours", yours, _SMALL_PLACES),
    ]


def _paged(title: str, cards: list[Card], places: list[Rect]) -> list[Page]:
    cards = sorted(cards, key=lambda card: card.is_minor)
    parts = [cards[first : first + len(places)] for first in range(0, len(cards), len(places))]
    return [Page("More" if index else title, part, places[: len(part)]) for index, part in enumerate(parts)]


def tabs(count: int) -> list[Rect]:
    return [Rect(20 + (place + 0.5) * 320 / count, 96, 320 / count, 44) for place in range(count)]


def _draw_blank(canvas: Canvas) -> None:
    widgets.wash(canvas, 0, HEIGHT / 2, colour("#3b3263"), _PAGE)
    canvas.text("swipegym", (WIDTH / 2, 40), 40, WHITE)


BLANK = Backdrop("blank", _PAGE, _draw_blank)


def _draw_card(canvas: Canvas, card: Card, place: Rect, best: int | None) -> None:
    (paper, ink), left, is_wide = card.colours, place.x - place.width / 2, place.width > WIDTH / 2
    widgets.raised(canvas, place, 20, paper)
    card.emblem(canvas, (left + (58 if is_wide else 32), place.y), 1.0 if is_wide else 0.6)
    record = "" if best is None else f"BEST {best:,}" if best else "NEW"
    # A small card has room for two lines.
    lines = [(card.title, 25, 1.0), (card.line if is_wide or not record else "", 14, 0.8), (record, 11, 0.65)]
    lines = [line for line in lines if line[0]]
    x = left + (114 if is_wide else 60)
    for row, (text, size, alpha) in enumerate(lines):
        at = (x, place.y + 24 * (row - (len(lines) - 1) / 2))
        canvas.text(text, at, size, faded(ink, alpha), LEFT, max_width=left + place.width - 8 - x)


def backdrop_of(pages: Sequence[Page], current: int, bests: Mapping[str, int]) -> Backdrop:
    def draw(canvas: Canvas) -> None:
        _draw_blank(canvas)
        canvas.shape((WIDTH / 2, 96, 320, 40), 20, faded(BLACK, 0.25))
        for n, (page, tab) in enumerate(zip(pages, tabs(len(pages)), strict=True)):
            if n == current:
                canvas.shape((tab.x, tab.y, tab.width - 6, 34), 17, faded(WHITE, 0.92))
            canvas.text(page.title, tab[:2], 15, _PAGE if n == current else WHITE, max_width=tab.width - 16)
        for card, place in zip(pages[current].cards, pages[current].places, strict=True):
            _draw_card(canvas, card, place, None if card.options else bests.get(card.env_id))

    return Backdrop(("home", current, len(pages), *bests.items()), _PAGE, draw)


class Home:
    """The home menu, which keeps its page and focus from one visit to the next.

    Args:
        frontend: The window, saves and sound to use.
        pages: The pages to show, from `pages`.
    """

    def __init__(self, frontend: Frontend, pages: Sequence[Page]) -> None:
        self._frontend, self._pages, self._taps = frontend, pages, Taps[int]()
        self._turn_to(0)

    def _turn_to(self, page: int) -> None:
        self._page = min(max(page, 0), len(self._pages) - 1)
        self._picker = Picker(self._pages[self._page].places)

    def _feed(self, event: Input) -> Card | None:
        focus, way = self._picker.focus, {"left": -1, "right": 1}.get(event.kind, 0)
        if (chosen := self._picker.feed(event)) is not None:
            return self._pages[self._page].cards[chosen]
        if event.kind in POINTER:
            if (tab := self._taps.feed(event, dict(enumerate(tabs(len(self._pages)))))) is not None:
                self._turn_to(tab)
        elif way and self._picker.focus == focus:
            self._turn_to(self._page + way)
        elif event.kind == "escape":
            self._turn_to(0) if self._page else self._frontend.window.close()
        return None

    def _draw(self, canvas: Canvas) -> None:
        x, y, width, height = self._picker.rects[self._picker.focus]
        canvas.shape((x, y, width + 10, height + 10), 25, _FOCUS, outline=2.5)
        for notice in self._frontend.saves.notices[:1]:
            canvas.text(notice, (WIDTH / 2, 619), 15, WHITE, max_width=WIDTH - 20)

    def choose(self, bests: Mapping[str, int]) -> Card | None:
        """Show the menu until the person picks a card.

        Args:
            bests: The best score of each one-player game, by id.

        Returns:
            The card, or None if the window was closed.
        """
        frontend, window = self._frontend, self._frontend.window
        if window.closed:
            return None
        window.set_title("swipegym")
        frontend.play_music(None)
        while not window.closed:
            window.wait_for_frame()
            for event in window.poll():
                if card := self._feed(event):
                    frontend.tap()
                    return card
            window.show(backdrop_of(self._pages, self._page, bests), self._draw)
        return None

    def choose_level(self, card: Card, levels: Sequence[str], bests: Mapping[str, int]) -> str | None:
        """Ask how strong the opponent should be, in a dialog over the menu.

        Args:
            card: The card of the two-player game.
            levels: The names of the levels, from the easiest.
            bests: As for `choose`.

        Returns:
            The level, or None if the person went back or closed the window.
        """
        menu = Menu(card.title, "Choose your opponent", [Choice(name) for name in (*levels, "Back")])
        window, menu.focus = self._frontend.window, len(levels) // 2
        while not window.closed:
            window.wait_for_frame()
            for event in window.poll():
                if (chosen := len(levels) if event.kind == "escape" else menu.feed(event)) is not None:
                    self._frontend.tap()
                    return levels[chosen] if chosen < len(levels) else None
            window.show(
                backdrop_of(self._pages, self._page, bests), partial(menu.draw, theme=_THEME, alpha=1)
            )
        return None
