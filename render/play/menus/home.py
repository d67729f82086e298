"""The menu of games."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...drawing import marks, widgets
from ...drawing.canvas import LEFT, Backdrop, Canvas
from ...drawing.colours import BLACK, WHITE, Colour, colour, faded
from ...drawing.geometry import HEIGHT, WIDTH, Rect, Space
from ...views import bubble_shooter, tabletop, words
from ..frontend import Frontend
from .choices import Picker

_PAGE = colour("#232038")
_ICON_X = 78
_BLOCK_COLOURS = [colour(code) for code in ("#f2b179", "#f59563", "#edc22e", "#f65e3b")]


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
    Entry("swipegym/2048-3D-v0", "2048 3D", "", colour("#fbe3c8"), colour("#6b4a2f")),
    Entry("swipegym/2048-4D-v0", "2048 4D", "", colour("#fbe3c8"), colour("#6b4a2f")),
)
CARDS = [Rect(WIDTH / 2, 162 + 102 * place, 320, 90) for place in range(4)]
CARDS += [Rect(WIDTH / 2 + side * 83, 560, 154, 70) for side in (-1, 1)]


def _text_left(card: Rect) -> float:
    return card.x - card.width / 2 + (114 if card.width > WIDTH / 2 else 64)


def _draw_cards(canvas: Canvas) -> None:
    canvas.shape((WIDTH / 2, HEIGHT / 4, WIDTH + 4, HEIGHT / 2 + 4), 0, colour("#3b3263"), bottom=_PAGE)
    canvas.text("swipegym", (WIDTH / 2, 48), 46, WHITE)
    canvas.text("Choose a game", (WIDTH / 2, 92), 15, faded(WHITE, 0.6))
    for entry, card in zip(ENTRIES, CARDS, strict=True):
        widgets.raised(canvas, card, 20, entry.paper)
        left, room = _text_left(card), card.x + card.width / 2 - 10 - _text_left(card)
        canvas.text(
            entry.title, (left, card.y - (22 if entry.line else 11)), 25, entry.ink, LEFT, max_width=room
        )
        canvas.text(entry.line, (left, card.y + 3), 14, faded(entry.ink, 0.8), LEFT)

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
    _draw_blocks(
        canvas, CARDS[4], [(x, y, z) for z in (-1, 0.15) for y in (-1, 1) for x in (-1, 1)], (15, 15, 15)
    )
    spots = (-1.9, -0.8, 0.8, 1.9)
    _draw_blocks(canvas, CARDS[5], [(x, y, 0) for y in spots for x in spots], (9, 9, 4))


def _draw_blocks(canvas: Canvas, card: Rect, places: list[tuple[float, float, float]], size: Any) -> None:
    space = Space.seen_from((card.x - 44, card.y + 1), tilt=35, turn=-18)
    for index, (x, y, z) in enumerate(sorted(places, key=lambda at: (at[2], space.nearness(*at[:2])))):
        paint = _BLOCK_COLOURS[index * 3 % 7 % len(_BLOCK_COLOURS)]
        canvas.block(space, (9 * x, 9 * y, 17 * z), size, paint, radius=size[0] / 6, chamfer=0.8, edge=0.1)


def choose_game(frontend: Frontend, best_scores: Sequence[int], focus: int = 0) -> int | None:
    """The place in `ENTRIES` of the game that was chosen, or None if the window was closed."""
    picker, backdrop = Picker(CARDS), Backdrop("home", _PAGE, _draw_cards)
    picker.focus, chosen = focus, None

    def draw(canvas: Canvas) -> None:
        x, y, width, height = CARDS[picker.focus]
        canvas.shape((x, y, width + 10, height + 10), 25, colour("#ffd60a"), outline=2.5)
        for entry, card, best in zip(ENTRIES, CARDS, best_scores, strict=True):
            at = (_text_left(card), card.y + (26 if entry.line else 13))
            canvas.text(f"BEST {best:,}" if best else "NEW", at, 11, faded(entry.ink, 0.65), LEFT)
        if chosen is not None:
            canvas.text("Loading…", (WIDTH / 2, 619), 15, WHITE)
        elif frontend.saves.notices:
            canvas.text(frontend.saves.notices[0], (WIDTH / 2, 619), 15, WHITE)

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
