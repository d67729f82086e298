"""What a game's view must define. A view is a pure description: it holds no clock and no GL object."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..envs.events import Event
from ..envs.state.describer import describer_of
from ..envs.state.records import Record
from .controls import Controls
from .drawing.canvas import Canvas
from .drawing.colours import Colour
from .drawing.geometry import Rect

DrawAt = Callable[[Canvas, float], None]
"""Draws something as it is so many seconds after it began."""


class Theme(NamedTuple):
    page: Colour
    ink: Colour
    panel: Colour
    button: Colour
    button_ink: Colour
    veil: Colour


class Cue(NamedTuple):
    """A sound, and the vibration that goes with it."""

    time: float
    sound: str
    variant: int = 0
    gain: float = 1.0
    rumble_seconds: float = 0.0
    rumble_strength: float = 0.5


class Flourish(NamedTuple):
    """Something drawn over the board that may outlast its move, such as a burst of particles."""

    start: float
    seconds: float
    draw: DrawAt


@dataclass
class Motion:
    """One move, played out in time."""

    seconds: float
    """Until the board is at rest."""
    draw: DrawAt
    cues: list[Cue] = field(default_factory=list)
    awards: list[tuple[float, int]] = field(default_factory=list)
    """When points are won, and how many. The score counts up from each."""
    flourishes: list[Flourish] = field(default_factory=list)


class View:
    theme: Theme
    buttons: Mapping[str, Rect]
    score_boxes: tuple[Rect, Rect]
    """Where a match shows its two scores."""
    screens = 1
    """How many phone screens it has, side by side."""
    sprites: Any = "swipegym.render.tabletop.sprites:GridSprites"
    """Its look in `obs_type="pixels"`."""
    events: Collection[int] = ()
    """The kinds that `animate` is given."""
    endings: Mapping[str, str] = {}
    """The title of the card for each of the game's endings."""
    how_to: str
    """A line or two for a first-time player."""
    note_height: float
    """Where such a line covers nothing important."""
    music: str
    game_over_sound: str = "game_over"
    hesitation_action: int | None = None
    """What timed play does for a player who waits too long, if the game has timed play."""
    best_height: float | None = None
    """Where a banner tells of a new best score, if the view shows one."""
    best_colour: Colour | None = None
    """That banner's, where it would be lost among the buttons in theirs."""
    has_symbols: bool = False
    symbols = False
    """Whether to mark colours with shapes too, for colour-blind players."""

    def __init__(self, game: Any) -> None:
        self.game = game

    def controls(self) -> Controls:
        """New ones, with which a person plays."""
        raise NotImplementedError

    def draw_controls(self, canvas: Canvas, controls: Controls, state: Record, now: float) -> None:
        controls.draw(canvas, state, now)

    def draw_backdrop(self, canvas: Canvas) -> None:
        """What never changes."""
        raise NotImplementedError

    def draw_board(self, canvas: Canvas, state: Record) -> None:
        """The pieces at rest."""
        raise NotImplementedError

    def prepare(self, state: Record) -> None:
        """Compile or load whatever drawing will need. It is called off the window's thread."""

    def draw_opening(self, canvas: Canvas, state: Record, share: float) -> None:
        """The pieces of a new game as they arrive."""
        self.draw_board(canvas, state)

    def heading_of(self, action: int) -> float | None:
        """The way on screen that a move pushes, clockwise from up, for the nudge when it is blocked."""
        return None

    def draw_status(self, canvas: Canvas, state: Record) -> None:
        """What is shown around the board, but for the scores."""
        raise NotImplementedError

    def draw_scores(self, canvas: Canvas, state: Record, score: int, best: int) -> None:
        """`score` is the state's, as it counts up."""
        raise NotImplementedError

    def animate(self, before: Record, action: float, events: list[Event], after: Record) -> Motion:
        """A legal move."""
        raise NotImplementedError

    def has_won(self, state: Record) -> bool:
        return state.won

    def ending_line(self, state: Record, is_best: bool = False) -> str:
        return f"{'New best:' if is_best else 'Score'} {state.score:,}"

    def ending_title(self, state: Record) -> str:
        name = describer_of(self.game).causes[int(state.ending)]
        return self.endings.get(name, "You win!" if state.won else "Game over")
