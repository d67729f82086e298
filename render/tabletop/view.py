"""The scene that most games share: chamfered tiles on a board, below the title and the scores."""

from collections.abc import Iterable

from ...envs import boards
from ...envs.events import Event, Kind
from ...envs.game import Game
from ...envs.state.records import Record
from ..controls import FURTHER_KEYS, Controls
from ..controls.orbit import OrbitControls
from ..controls.swipes import SwipeControls
from ..drawing import widgets
from ..drawing.canvas import LEFT, Canvas
from ..drawing.colours import WHITE, Theme, colour, faded, mixed
from ..drawing.easing import ease_in_out, overshoot, popping_in, progress
from ..drawing.flourishes import rising_text
from ..drawing.geometry import HEIGHT, WIDTH, Rect, turned
from ..layouts.lattice import Lattice
from ..layouts.plate import PLATE, SLOT, Look, Plate, Tile
from ..layouts.squares import Squares
from ..sound import effects
from ..sound.cues import Cue
from ..view import Motion, View

PAGE = colour("#faf8ef")
DARK_INK, LIGHT_INK = colour("#776e65"), colour("#f9f6f2")
MUTED_INK = colour("#a2968a")
_LABEL_INK, _WARNING = colour("#f3ebe1"), colour("#e8573c")

POP_SECONDS = 0.2
_POINTS_AT = (192, 128)
_LAYOUTS = {2: Plate, 3: Lattice, 4: Squares}


class TabletopView(View):
    """The base of views that show tiles on a board. A subclass defines `look`, `draw_status` and `animate`.

    The board's number of axes picks the layout: a plate, a lattice or a square of squares.

    Args:
        game: The game to draw.
    """

    theme = Theme(PAGE, DARK_INK, PAGE, colour("#8f7a66"), LIGHT_INK, colour("#eee4da", 0.6))
    buttons = {  # noqa: RUF012
        "new_game": Rect(82, 126, 124, 46),
        "hint": Rect(263, 126, 46, 46),
        "pause": Rect(317, 126, 46, 46),
    }
    score_boxes = (Rect(208, 58, 84, 56), Rect(298, 58, 84, 56))
    message_box, news_colour = Rect(WIDTH / 2, 169, 328, 28), colour("#f65e3b")
    board_colours = (PLATE, SLOT)
    """The colours of the plate and of its slots."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.layout: Plate = _LAYOUTS[len(game.board_shape)](game.board_shape)
        self.layout.colours, (x, y, width, height) = self.board_colours, self.layout.area
        self.board_box = Rect(x, y + 2, width + 16, height + 12)
        self.slides = tuple(game.action_names) == boards.move_names(game.board_shape)
        """Whether the game's actions are swipes."""
        self.buttons = {**self.buttons, **(self.layout.buttons if self.slides else {})}
        self.looks = {value: self.look(value) for value in range(1, game.cell_values)}

    def look(self, value: int) -> Look:
        """Say how the tiles of one value look. This is called once for each value.

        Args:
            value: A cell value above 0.

        Returns:
            The tile's colour, ink and face.
        """
        raise NotImplementedError

    def controls(self) -> Controls:
        return self.with_camera(SwipeControls(self.game, self.theme, self.buttons["hint"], self.layout))

    def with_camera(self, controls: Controls) -> Controls:
        """Return the controls, with control of the camera added if the board is a lattice."""
        if isinstance(self.layout, Lattice):
            return OrbitControls(controls, self.layout, self.theme)
        return controls

    def draw_backdrop(self, canvas: Canvas) -> None:
        page = self.theme.page
        widgets.wash(canvas, 0.6 * HEIGHT, HEIGHT, page, mixed(page, self.board_colours[0], 0.11))
        if not self.in_match:
            canvas.text(self.game.title, (20, 58), 54, self.theme.ink, LEFT, max_width=136)
        widgets.button(canvas, self.theme, self.buttons["new_game"], "New Game")
        for name in ("hint", "pause"):
            widgets.icon_button(canvas, self.theme, self.buttons[name], name)
        self.layout.draw_backdrop(canvas, self.theme)
        for name in self.layout.buttons if self.slides else ():
            box, (icon, angle) = self.buttons[name], self.layout.arrow(self.game.action_names.index(name))
            ink, spread = self.theme.button_ink, box.width / 6
            widgets.raised(canvas, box, 11, self.theme.button)
            canvas.icon(icon, (box.x - spread, box.y - 1.5), 20, ink, axes=turned(angle))
            canvas.text(FURTHER_KEYS[name], (box.x + spread + 4, box.y - 1.5), 14, faded(ink, 0.8))

    def draw_scores(self, canvas: Canvas, state: Record, score: int, best: int) -> None:
        for box in self.score_boxes:
            canvas.shape(box, 11, self.board_colours[0])
        for box, label, number in zip(self.score_boxes, ("SCORE", "BEST"), (score, best), strict=True):
            widgets.tally(canvas, box, label, str(number), _LABEL_INK, WHITE)

    def draw_board(self, canvas: Canvas, state: Record) -> None:
        cells = state.cells.tolist()
        self.draw_tiles(canvas, self.resting(cells).values(), self.is_nearly_full(cells))

    def draw_opening(self, canvas: Canvas, state: Record, share: float) -> None:
        self.draw_tiles(canvas, popping_in(self.resting(state.cells.tolist()).values(), share))

    def heading_of(self, action: int) -> float | None:
        return self.layout.arrow(action)[1] if self.slides else None

    def is_nearly_full(self, cells: list[int]) -> bool:
        """Return whether the board deserves a warning. A game without swipes is often full, and gets none."""
        return self.slides and cells.count(0) <= len(cells) // 8

    def stays_full(self, before: Record, after: Record) -> bool:
        """Return whether the board is nearly full both before and after a move."""
        return all(self.is_nearly_full(state.cells.tolist()) for state in (before, after))

    def warn(self, motion: Motion, before: Record, after: Record) -> None:
        """Add a warning sound to a move that leaves the board nearly full, unless it was so already."""
        filled = self.is_nearly_full(after.cells.tolist()) and not self.is_nearly_full(before.cells.tolist())
        if filled and not after.ending:
            motion.cues.append(Cue(motion.seconds, effects.DANGER, 1, 0.7))

    def resting(self, cells: list[int]) -> dict[int, Tile]:
        """Return the tiles of a board at rest, by cell."""
        return {cell: self.layout.tile(cell, self.looks[value]) for cell, value in enumerate(cells) if value}

    def gliding(self, events: list[Event], time: float) -> list[Tile]:
        """Return the tiles that the events slide, as they are `time` seconds into the slide."""
        share = ease_in_out(progress(time, 0, self.layout.glide_seconds))
        slides = (event for event in events if event.kind == Kind.SLID)
        return [
            self.layout.gliding(each.source, each.target, share, self.looks[each.value]) for each in slides
        ]

    def grow_spawned(self, tiles: dict[int, Tile], events: list[Event], age: float) -> None:
        """Shrink the tiles that the events spawn to their size `age` seconds after they appear."""
        for event in events:
            if event.kind == Kind.SPAWNED:
                zoom = overshoot(progress(age, 0, POP_SECONDS))
                tiles[event.target] = tiles[event.target]._replace(zoom=zoom)

    def award(self, motion: Motion, start: float, points: int) -> None:
        """Add a gain of points to a move, with a number that rises toward the score."""
        motion.awards.append((start, points))
        text = rising_text(start, _POINTS_AT, f"+{points}", 20, self.theme.ink, rise=26, seconds=0.38)
        motion.flourishes.append(text)

    def draw_tiles(self, canvas: Canvas, tiles: Iterable[Tile], nearly_full: bool = False) -> None:
        if nearly_full:
            self.layout.draw_warning(canvas, _WARNING)
        self.layout.draw_board(canvas, tiles)
