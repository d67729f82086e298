"""What a game's view must define. A view is a pure description: it holds no clock and no GL object."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from ..envs.events import Event
from ..envs.game import Game
from ..envs.state.describer import describer_of
from ..envs.state.records import Record
from .controls import Controls
from .drawing import emblems
from .drawing.canvas import Canvas
from .drawing.colours import Colour, Theme, colour
from .drawing.flourishes import DrawAt, Flourish
from .drawing.geometry import Point, Rect
from .sound.cues import Cue, Effect, Tune
from .sound.effects import GAME_OVER
from .sound.music import LO_FI

if TYPE_CHECKING:
    from .sprites.sheet import Sprites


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


class Card(NamedTuple):
    """One way to start a game from the home menu of `swipegym play`."""

    env_id: str
    """The game's full id, with its version."""
    title: str
    line: str = ""
    """A few words about the game, below the title."""
    colours: tuple[Colour, Colour] = (colour("#fbe3c8"), colour("#6b4a2f"))
    """The colours of the card and of its text."""
    emblem: Callable[[Canvas, Point, float], None] = emblems.squares
    """Draws the card's picture, given its centre and a zoom, which is 1 on a wide card."""
    options: Mapping[str, Any] = {}
    """The options with which the game is made."""
    seat: int = 0
    """The seat that the person takes in a two-player game."""
    is_minor: bool = False
    """Whether the card comes after the others on its page, where the cards are small."""


class View:
    theme: Theme
    buttons: Mapping[str, Rect]
    score_boxes: tuple[Rect, Rect]
    """Where a match shows its two scores."""
    cards: Sequence[Card] = ()
    """The home menu's cards for the games that use this view. A user's game with none gets a plain card."""
    screens = 1
    """How many phone screens it has, side by side."""
    sprites: "str | type[Sprites]" = "swipegym.render.tabletop.sprites:GridSprites"
    """Its look in `obs_type="pixels"`."""
    events: Collection[int] = ()
    """The kinds that `animate` is given."""
    endings: Mapping[str, str] = {}
    """The title of the card for each of the game's endings."""
    how_to: str
    """A line or two for a first-time player."""
    note_height: float
    """Where such a line covers nothing important."""
    music: Tune = LO_FI
    game_over_sound: Effect = GAME_OVER
    hesitation_action: int | None = None
    """What timed play does for a player who waits too long, if the game has timed play."""
    best_height: float | None = None
    """Where a banner tells of a new best score, if the view shows one."""
    best_colour: Colour | None = None
    """That banner's, where it would be lost among the buttons in theirs."""
    reply_seconds = 0.0
    """How long an opponent waits before it answers a person's move, in a two-player game."""
    has_symbols: bool = False
    symbols = False
    """Whether to mark colours with shapes too, for colour-blind players."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def take_seat(self, seat: int) -> None:
        """x"""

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
