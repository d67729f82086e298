"""The `View` plug-in, which says how a game looks, sounds and is played by hand."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..envs.events import Event
from ..envs.game import Game
from ..envs.state.describer import describer_of
from ..envs.state.records import Record
from .controls import Controls
from .drawing import emblems
from .drawing.canvas import Canvas
from .drawing.colours import Colour, Theme, colour
from .drawing.flourishes import DrawAt, Flourish
from .drawing.geometry import HEIGHT, WIDTH, Point, Rect
from .sound.cues import Cue, Effect, Tune
from .sound.effects import GAME_OVER
from .sound.music import LO_FI


@dataclass
class Motion:
    """The animation of one move. Every time in it is in seconds from the start of the move."""

    seconds: float
    """The time until the board is at rest."""
    draw: DrawAt
    """Draws the board at a time within the move."""
    cues: list[Cue] = field(default_factory=list)
    """The sounds of the move."""
    awards: list[tuple[float, int]] = field(default_factory=list)
    """The time and size of each gain of points. The score on screen counts up from each."""
    flourishes: list[Flourish] = field(default_factory=list)
    """The particles and rising text that are drawn over the board."""
    news: list[tuple[float, str]] = field(default_factory=list)
    """The time and text of each announcement, such as a new level. They show in `View.message_box`."""


class Card(NamedTuple):
    """One way to start a game from the home menu of `swipegym play`."""

    env_id: str
    """The game's full id, with its version."""
    title: str
    """The game's name on the card."""
    line: str = ""
    """A few words about the game, below the title."""
    colours: tuple[Colour, Colour] = (colour("#fbe3c8"), colour("#6b4a2f"))
    """The colours of the card and of its text."""
    emblem: Callable[[Canvas, Point, float], None] = emblems.squares
    """Draws the card's picture, given its centre and a zoom, which is 1 on a wide card."""
    options: Mapping[str, Any] = {}
    """The options with which the game is made. A card with options shows no best score."""
    seat: int = 0
    """The seat that the person takes in a two-player game."""
    is_minor: bool = False
    """Whether the card comes after the others on its page, where the cards are small."""


class View:
    """Draws a game, animates its moves, and makes the controls with which a person plays it.

    A game names its view in `Game.view`. The default, `GridView`, suits any grid game, and is the easiest to
    subclass. One view serves `rgb_array` frames, videos and the window, so it holds no clock and no OpenGL
    object. Positions are in logical pixels on a screen of 360 × 640, from the top left.

    Args:
        game: The game to draw.
    """

    theme: Theme
    """The colours of the page, and of the menus and cards that are drawn over it."""
    buttons: Mapping[str, Rect]
    """Where the buttons are, by name. Every view has "hint" and "pause", and may have "new_game"."""
    board_box = Rect(WIDTH / 2, HEIGHT / 2, WIDTH, HEIGHT)
    """The part of the screen that holds the board. A video of several episodes shows only this part."""
    message_box = Rect(WIDTH / 2, HEIGHT - 20, 328, 28)
    """Where tips, notes and announcements show, one at a time. Nothing else should be drawn there."""
    heading_box = Rect(WIDTH / 2, 58, 320, 56)
    """Where a two-player game shows its players, their scores and the rounds that are left."""
    default_names: Sequence[str] = ("Player",)
    """What to call the player in each seat, where a replay does not name them."""
    in_match = False
    """Whether the view draws the board of a two-player game. It must then leave `heading_box` empty."""
    cards: Sequence[Card] = ()
    """The home menu's cards for the games that use this view. A user's game with none gets a plain card."""
    screens = 1
    """The width of the picture, in screens of 360 × 640."""
    sprites: str | type = "swipegym.render.tabletop.sprites:GridSprites"
    """The `Sprites` subclass that draws the game for `obs_type="pixels"`, or its "module:Class" path."""
    events: Collection[int] = ()
    """The kinds of event that are passed to `animate`. Other kinds are dropped."""
    endings: Mapping[str, str] = {}
    """The title of the ending card for each name in `Game.endings`."""
    how_to: str
    """Instructions that show until a person has made a first move. Several lines take turns."""
    music: Tune = LO_FI
    """The background music."""
    game_over_sound: Effect = GAME_OVER
    """The effect that plays when an episode ends without a win."""
    hesitation_action: int | None = None
    """The action that `--timed` plays for a person who waits too long. None rules out timed play."""
    news_colour: Colour | None = None
    """The colour behind an announcement, or None for the colour of the theme's buttons."""
    reply_seconds = 0.0
    """How long an opponent waits before it answers a person's move, in a two-player game."""
    has_symbols: bool = False
    """Whether the view honours `symbols`. The pause menu then has a switch for them."""
    symbols = False
    """Whether to mark colours with shapes too, for colour-blind players."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def take_seat(self, seat: int) -> None:
        """Learn which seat a person has in a two-player game. This is called before `controls`.

        Args:
            seat: 0 if the person moves first, and 1 if the opponent does.
        """

    def name_players(self, names: Sequence[str]) -> None:
        """Learn who plays a two-player game.

        Args:
            names: The name of the player in each seat.
        """

    def controls(self) -> Controls:
        """Make the controls with which a person plays.

        Returns:
            New controls, which turn the person's inputs into actions.
        """
        raise NotImplementedError

    def draw_controls(self, canvas: Canvas, controls: Controls, state: Record, now: float) -> None:
        """Draw the cursor, aiming guide or hint, while a person chooses a move.

        Args:
            canvas: The canvas to draw on.
            controls: The controls that `controls` made.
            state: The current state.
            now: The time on the stage's clock, in seconds.
        """
        controls.draw(canvas, state, now)

    def draw_values(self, canvas: Canvas, state: Record, shares: np.ndarray, played: int | None) -> None:
        """Draw an agent's values behind the pieces, for the inspector. By default, only its panel has them.

        Args:
            canvas: The canvas to draw on.
            state: The state in which the agent is to move.
            shares: Each action's value, scaled from 0 to 1 for the best. An illegal action has NaN.
            played: The index of the action that was played, if it is one of them.
        """

    def draw_backdrop(self, canvas: Canvas) -> None:
        """Draw the part of the picture that never changes. It is drawn once for each size of frame.

        Args:
            canvas: The canvas to draw on.
        """
        raise NotImplementedError

    def draw_board(self, canvas: Canvas, state: Record) -> None:
        """Draw the pieces at rest.

        Args:
            canvas: The canvas to draw on.
            state: The state to draw.
        """
        raise NotImplementedError

    def prepare(self, state: Record) -> None:
        """Compile or load whatever drawing will need. This may be called off the window's thread.

        Args:
            state: The first state of a trial episode.
        """

    def draw_opening(self, canvas: Canvas, state: Record, share: float) -> None:
        """Draw the pieces as they arrive at the start of an episode. By default they are at rest.

        Args:
            canvas: The canvas to draw on.
            state: The episode's first state.
            share: The fraction of the opening animation that has passed, from 0 to 1.
        """
        self.draw_board(canvas, state)

    def heading_of(self, action: int) -> float | None:
        """Say which way an action pushes the board, so that an illegal move can nudge it that way.

        Args:
            action: The illegal action.

        Returns:
            The angle on screen, in radians clockwise from up, or None for no nudge.
        """
        return None

    def draw_status(self, canvas: Canvas, state: Record) -> None:
        """Draw what surrounds the board, such as the level or the next piece, but not the scores.

        Args:
            canvas: The canvas to draw on.
            state: The state to draw.
        """
        raise NotImplementedError

    def draw_scores(self, canvas: Canvas, state: Record, score: int, best: int) -> None:
        """Draw the score and the best score.

        Args:
            canvas: The canvas to draw on.
            state: The state to draw.
            score: The score to show, which counts up to the new score during a move.
            best: The best score so far, which is at least `score`.
        """
        raise NotImplementedError

    def animate(self, before: Record, action: float, events: list[Event], after: Record) -> Motion:
        """Turn a legal move into an animation with sounds.

        Args:
            before: The state before the move.
            action: The action that was played.
            events: What the rules reported during the move, in order, of the kinds in `View.events`.
            after: The state after the move.

        Returns:
            The move's animation.
        """
        raise NotImplementedError

    def name_action(self, action: float) -> str:
        """Put an action into a few words, for a caption or a list of moves.

        Args:
            action: An action of the game.

        Returns:
            The action's entry in `Game.action_names`, or the number of a continuous action.
        """
        return f"{action:.2f}" if self.game.continuous else self.game.action_names[int(action)]

    def caption(self, before: Record, action: float) -> str | None:
        """Write what stays in `message_box` after a move, such as an opponent's last move.

        Args:
            before: The state before the move.
            action: The action that was played.

        Returns:
            The text, or None to leave the last caption as it is.
        """
        return None

    def has_won(self, state: Record) -> bool:
        """Say whether a state is a win, which gets confetti and a fanfare when it is first reached.

        Args:
            state: The state to judge.

        Returns:
            `state.won`, by default.
        """
        return state.won

    def ending_line(self, state: Record, is_best: bool = False) -> str:
        """Write the text below the title of the ending card.

        Args:
            state: The episode's last state.
            is_best: Whether the score beats the person's best.

        Returns:
            One or more lines. By default, the score.
        """
        return f"{'New best:' if is_best else 'Score'} {state.score:,}"

    def statistics(self, state: Record) -> dict[str, str]:
        """Choose the figures on the ending card. There is room for three.

        Args:
            state: The episode's last state.

        Returns:
            Each figure as text, by its name. By default, the moves and the mean points of a move.
        """
        return {"moves": f"{state.steps:,}", "points a move": f"{state.score / max(state.steps, 1):,.1f}"}

    def ending_title(self, state: Record) -> str:
        """Write the title of the ending card.

        Args:
            state: The episode's last state.

        Returns:
            The entry of `endings` for the state's ending, or else "You win!" or "Game over".
        """
        name = describer_of(self.game).causes[int(state.ending)]
        return self.endings.get(name, "You win!" if state.won else "Game over")
