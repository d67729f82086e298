"""The menu of games."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...drawing import marks, widgets
from ...drawing.canvas import LEFT, Backdrop, Canvas
from ...drawing.colours import BLACK, WHITE, Colour, colour, faded
from ...drawing.geometry import HEIGHT, WIDTH, Rect, Space
from ...views import bubble_shooter, tabletop, words
from ..frontend import Frontend
from .choices import Picker

_PAGE = colour("#232038")
_ICON_X = 78


class Entry(NamedTuple):
    env_id: str
    title: str
    line: str
    paper: Colour
    ink: Colour


ENTRIES = (
    Entry("swipegym/2048-v0", "2048", "Merge the tiles", tabletop.PAGE, tabletop.DARK_INK),
    Entry("swipegym/Words-v0", "Words", "Slide letters into words", colour("#e9dcc6"), colour("#5c4b3a")),
    Entry("swipegym/BlackToWhite-v0", "Black To White", "Turn gravity", BLACK, WHITE),
    Entry(
        "swipegym/BubbleShooter-v0",
        "Bubble Shooter",
        "Aim, bank and pop",
        bubble_shooter.LAVENDER,
        colour("#3c2d70"),
    ),
)
CARDS = [Rect(WIDTH / 2, 192 + 112 * place, 320, 98) for place in range(len(ENTRIES))]


def _draw_cards(canvas: Canvas) -> None:
    canvas.shape((WIDTH / 2, HEIGHT / 4, WIDTH + 4, HEIGHT / 2 + 4), 0, colour("#3b3263"), bottom=_PAGE)
    canvas.text("swipegym", (WIDTH / 2, 62), 46, WHITE)
    canvas.text("Choose a game", (WIDTH / 2, 110), 15, faded(WHITE, 0.6))
    for entry, card in zip(ENTRIES, CARDS, strict=True):
        widgets.raised(canvas, card, 20, entry.paper)
        canvas.text(entry.title, (134, card.y - 22), 25, entry.ink, LEFT, max_width=192)
        canvas.text(entry.line, (134, card.y + 3), 14, faded(entry.ink, 0.8), LEFT)

    def tile(
        place: int, x: float, y: float, side: float, paint: Colour, face: marks.Mark, ink: Colour, turn: float
    ) -> None:
        space = Space.seen_from((_ICON_X + x, CARDS[place].y + y + 4), tilt=26, turn=turn)
        canvas.shape((*space.project(2, 3), side, side), 9, faded(BLACK, 0.25), blur=10, axes=space.axes)
        canvas.block(
            space,
            (0, 0, 0),
            (side, side, side / 4),
            paint,
            radius=side / 7,
            chamfer=side / 18,
            face=face,
            ink=ink,
        )

    tile(0, 0, 0, 64, colour("#edc22e"), (marks.face, "2048"), tabletop.LIGHT_INK, -8)
    tile(1, -18, -5, 46, words.CREAM, (marks.face, "H", "4"), ENTRIES[1].ink, -12)
    tile(1, 19, 7, 46, words.LIT, (marks.face, "I", "1"), ENTRIES[1].ink, 9)
    tile(2, -18, 7, 44, WHITE, (marks.icon, "flower", 0.62), BLACK, -6)
    tile(2, 21, -6, 44, WHITE, (marks.icon, "star", 0.62), BLACK, 20)
    for index, value in enumerate((5, 1, 3)):
        angle = math.tau * index / 3
        at = (_ICON_X + 21 * math.sin(angle), CARDS[3].y + 3 - 21 * math.cos(angle))
        canvas.sphere(at, 18, bubble_shooter.CANDY[value])


def choose_game(frontend: Frontend, best_scores: Sequence[int], focus: int = 0) -> int | None:
    """The place in `ENTRIES` of the game that was chosen, or None if the window was closed."""
    picker, backdrop = Picker(CARDS), Backdrop("home", _PAGE, _draw_cards)
    picker.focus, chosen = focus, None

    def draw(canvas: Canvas) -> None:
        x, y, width, height = CARDS[picker.focus]
        canvas.shape((x, y, width + 10, height + 10), 25, colour("#ffd60a"), outline=2.5)
        for entry, card, best in zip(ENTRIES, CARDS, best_scores, strict=True):
            canvas.text(
                f"BEST {best:,}" if best else "NEW", (134, card.y + 26), 11, faded(entry.ink, 0.65), LEFT
            )
        if chosen is not None:
            canvas.text("Loading…", (WIDTH / 2, 610), 15, WHITE)
        elif frontend.saves.notices:
            canvas.text(frontend.saves.notices[0], (WIDTH / 2, 610), 15, WHITE)

    frontend.window.set_title("swipegym")
    frontend.play_music(None)
    while chosen is None and not frontend.window.closed:
        frontend.window.wait_for_frame()
        for event in frontend.window.poll():
            chosen = picker.feed(event) if chosen is None else chosen
        frontend.window.show(backdrop, draw)
    if chosen is not None:
        frontend.tap()
    return chosen
