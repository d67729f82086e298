"""The stage, through which stills, videos and the window all draw a game."""

import math

from ..envs.game import PLAYING, Game
from ..envs.registry import resolve
from ..envs.replays.replay import Move
from ..envs.state.records import Record
from .drawing import widgets
from .drawing.canvas import Backdrop, Canvas, Draw
from .drawing.colours import faded
from .drawing.dialog import Dialog
from .drawing.easing import ease_out, progress
from .drawing.flourishes import Flourish, confetti
from .drawing.geometry import HEIGHT, WIDTH
from .sound import effects
from .sound.cues import Cue
from .view import Motion, View

_COUNT_SECONDS = 0.25
_ENDING_DELAY, _FADE_SECONDS = 0.35, 0.35
_OPENING_SECONDS, _NUDGE_SECONDS, _NUDGE_PIXELS = 0.5, 0.26, 9
_NEWS_SECONDS = 1.8
_LONG_AGO = -1e9


def make_view(game: Game) -> View:
    """Make the view that a game names in `Game.view`.

    Args:
        game: The game to draw.

    Returns:
        A new view.
    """
    return resolve(game.view)(game)


class Stage:
    """Shows an episode through its game's view, as it looks at any moment.

    The stage has no clock of its own: each call is given the time, in seconds. Call `show` first.

    Args:
        game: The game to draw.
        symbols: Whether to mark colours with shapes too, for colour-blind players.
    """

    def __init__(self, game: Game, symbols: bool = False) -> None:
        self.view = make_view(game)
        self.view.symbols = symbols
        key = (type(self.view), game.title, game.board_shape)
        extent = (WIDTH * self.view.screens, HEIGHT)
        self.backdrop = Backdrop(key, self.view.theme.page, self.view.draw_backdrop, extent)
        self.best = 0
        """The best score so far. Beating it is announced."""

    def show(self, state: Record, opens_at: float = _LONG_AGO) -> None:
        """Cut to a state, with no move in motion.

        Args:
            state: The state to show.
            opens_at: The time at which the pieces begin to arrive. By default they are already at rest.
        """
        self._opens_at, self._nudge = opens_at, (_LONG_AGO, 0.0)
        self._score_to_beat = self.best if self.best > max(state.score, 0) else math.inf
        self.state = self._before = state
        self._motion: Motion | None = None
        self._began = self.rests_at = _LONG_AGO
        self._flourishes: list[Flourish] = []
        self._news: list[tuple[float, str]] = []
        self._caption = ""

    def play(self, move: Move, now: float) -> list[Cue]:
        """Begin the animation of a move, which lasts until `rests_at`.

        Args:
            move: The action, its events and the state that it led to.
            now: The time at which the animation begins.

        Returns:
            The move's sounds, timed on the stage's clock.
        """
        action, events, after = move
        self._before, self.state = self.state, after
        is_legal = self.view.game.continuous or (action >= 0 and self._before.legal[int(action)])
        events = [event for event in events if event.kind in self.view.events]
        self._motion = motion = self.view.animate(self._before, action, events, after) if is_legal else None
        self._began, self.rests_at = now, now + (motion.seconds if motion else 0)
        self._flourishes = [each for each in self._flourishes if each.start + each.seconds > now]
        self._news = [each for each in self._news if each[0] + _NEWS_SECONDS > now]
        cues = []
        if motion:
            self._caption = self.view.caption(self._before, action) or self._caption
            for time, text in motion.news:
                self.announce(text, now + time)
            self._flourishes += [each._replace(start=now + each.start) for each in motion.flourishes]
            cues = sorted(cue._replace(time=now + cue.time) for cue in motion.cues)
        self._opens_at = _LONG_AGO
        if after.score > self._score_to_beat and self.view.game.players == 1:
            self._score_to_beat = math.inf
            self.announce("New best!", self.rests_at)
            cues.append(Cue(self.rests_at, effects.CASCADE, 2))
        if self.view.has_won(after) and not self.view.has_won(self._before):
            cues.append(Cue(self.rests_at, effects.WIN))
            self._flourishes += confetti(self.rests_at)
        elif after.ending != PLAYING:
            cues.append(Cue(self.rests_at, self.view.game_over_sound))
        return cues

    def announce(self, text: str, now: float) -> None:
        """Show a message for a moment, as soon as any earlier one has had its turn.

        Args:
            text: The message.
            now: The earliest time at which it shows.
        """
        self._news.append((max([now, *(start + _NEWS_SECONDS for start, _ in self._news)]), text))

    def nudge(self, action: int, now: float) -> list[Cue]:
        """Shake the board in a move's direction, to hint at the move or to show that it is illegal.

        Args:
            action: The move.
            now: The time at which the shake begins.

        Returns:
            The sounds that go with the shake, if the view has one for this action.
        """
        if (heading := self.view.heading_of(action)) is None:
            return []
        self._nudge = (now, heading)
        return [Cue(now, effects.THUD, 0, 0.7, 0.02)]

    @property
    def has_motion(self) -> bool:
        """Whether the last move has an animation. An illegal move has none."""
        return self.rests_at > self._began

    def draw(self, canvas: Canvas, now: float) -> None:
        """Draw the whole scene over the backdrop, with the ending card once the episode is over.

        Args:
            canvas: The canvas to draw on.
            now: The time to draw.
        """
        self.draw_play(canvas, now)
        self.draw_message(canvas, now)
        self.draw_ending(canvas, now)

    def draw_ending(self, canvas: Canvas, now: float) -> None:
        """Draw the ending card, if the episode is over by a time."""
        shows_at = self.rests_at + _ENDING_DELAY
        if self.state.ending != PLAYING and (faded_in := progress(now, shows_at, _FADE_SECONDS)):
            view, state = self.view, self.state
            card = Dialog(view.ending_title(state), view.ending_line(state), view.statistics(state))
            card.draw(canvas, view.theme, ease_out(faded_in))

    def draw_message(self, canvas: Canvas, now: float, otherwise: Draw | None = None) -> None:
        """Draw the announcement that is due in the view's message box, or else the last move's caption.

        Args:
            canvas: The canvas to draw on.
            now: The time to draw.
            otherwise: What to draw in place of the caption.
        """
        view, theme = self.view, self.view.theme
        for start, text in self._news:
            if start <= now < start + _NEWS_SECONDS:
                alpha = progress(now, start, 0.12) - progress(now, start + _NEWS_SECONDS - 0.25, 0.25)
                paint = view.news_colour or theme.button
                return widgets.message(canvas, view.message_box, text, paint, theme.button_ink, alpha)
        if otherwise:
            otherwise(canvas)
        elif self._caption:
            widgets.message(canvas, view.message_box, self._caption, faded(theme.ink, 0.12), theme.ink)

    def draw_play(self, canvas: Canvas, now: float) -> None:
        """Draw the board, the status and the scores, with no message or ending card.

        Args:
            canvas: The canvas to draw on.
            now: The time to draw.
        """
        status, score, motion = self.state, self.score_at(now), self._motion
        if motion and now - self._began < (motion.awards[-1][0] if motion.awards else motion.seconds / 2):
            status = self._before
        self.draw_board(canvas, now)
        self.view.draw_status(canvas, status)
        self.view.draw_scores(canvas, status, score, max(score, self.best))
        self.draw_flourishes(canvas, now)

    def score_at(self, now: float) -> int:
        """Return the score to show at a time. It counts up during a move."""
        awards, time = self._motion.awards if self._motion else (), now - self._began
        uncounted = (points * (1 - ease_out(progress(time, at, _COUNT_SECONDS))) for at, points in awards)
        return int(self.state.score) - sum(map(round, uncounted))

    def draw_board(self, canvas: Canvas, now: float) -> None:
        """Draw only the pieces, as they are at a time."""
        if self._motion and now < self.rests_at:
            self._motion.draw(canvas, now - self._began)
        elif now < self._opens_at + _OPENING_SECONDS:
            self.view.draw_opening(canvas, self.state, progress(now, self._opens_at, _OPENING_SECONDS))
        else:
            share, heading = progress(now, self._nudge[0], _NUDGE_SECONDS), self._nudge[1]
            push = _NUDGE_PIXELS * math.sin(math.tau * share**0.8) * (1 - share)
            with canvas.shifted(push * math.sin(heading), -push * math.cos(heading)):
                self.view.draw_board(canvas, self.state)

    def draw_flourishes(self, canvas: Canvas, now: float) -> None:
        """Draw only the particles and rising text, as they are at a time."""
        for start, seconds, draw in self._flourishes:
            if start <= now < start + seconds:
                draw(canvas, now - start)
