"""The stage, through which stills, videos and the window all draw a game."""

import math

from ..envs.game import PLAYING, Game
from ..envs.registry import resolve
from ..envs.replays.replay import Move
from ..envs.state.records import Record
from .drawing import widgets
from .drawing.canvas import Backdrop, Canvas
from .drawing.colours import faded
from .drawing.easing import ease_out, progress
from .drawing.flourishes import Flourish, banner, confetti
from .drawing.geometry import WIDTH, Rect
from .sound import effects
from .sound.cues import Cue
from .view import Motion, View

_COUNT_SECONDS = 0.25
_ENDING_DELAY, _FADE_SECONDS = 0.35, 0.35
_OPENING_SECONDS, _NUDGE_SECONDS, _NUDGE_PIXELS = 0.5, 0.26, 9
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
        self.backdrop = Backdrop(key, self.view.theme.page, self.view.draw_backdrop, self.view.screens)
        self.best = 0
        """The best score so far. Beating it brings up a banner."""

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
        cues = []
        if motion:
            self._flourishes += [each._replace(start=now + each.start) for each in motion.flourishes]
            cues = sorted(cue._replace(time=now + cue.time) for cue in motion.cues)
        self._opens_at = _LONG_AGO
        if after.score > self._score_to_beat and self.view.best_height:
            self._score_to_beat = math.inf
            theme = self.view.theme._replace(button=self.view.best_colour or self.view.theme.button)
            self._flourishes.append(banner(self.rests_at, theme, self.view.best_height, "New best!"))
            cues.append(Cue(self.rests_at, effects.CASCADE, 2))
        if self.view.has_won(after) and not self.view.has_won(self._before):
            cues.append(Cue(self.rests_at, effects.WIN))
            self._flourishes += confetti(self.rests_at)
        elif after.ending != PLAYING:
            cues.append(Cue(self.rests_at, self.view.game_over_sound))
        return cues

    def nudge(self, action: int, now: float) -> list[Cue]:
        """Shake the board, to show that a move is illegal.

        Args:
            action: The illegal action.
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
        if self.state.ending != PLAYING and (alpha := self.ending_share(now)):
            theme = self.view.theme
            widgets.veil(canvas, theme, alpha)
            first, *more = self.view.ending_line(self.state).split("\n")
            widgets.card(
                canvas, theme, Rect(WIDTH / 2, 320 + 11 * len(more), 268, 132 + 22 * len(more)), alpha
            )
            title = self.view.ending_title(self.state)
            canvas.text(title, (WIDTH / 2, 300), 34, faded(theme.ink, alpha), max_width=240)
            for row, line in enumerate([first, *more]):
                at, size = (WIDTH / 2, 346 + 23 * row), 14 if row else 19
                canvas.text(line, at, size, faded(theme.ink, 0.8 * alpha), max_width=244)

    def ending_share(self, now: float) -> float:
        """Return how far the ending card has faded in, from 0 to 1."""
        return ease_out(progress(now, self.rests_at + _ENDING_DELAY, _FADE_SECONDS))

    def draw_play(self, canvas: Canvas, now: float) -> None:
        """Draw the scene without the ending card, for a window that shows a menu in its place.

        Args:
            canvas: The canvas to draw on.
            now: The time to draw.
        """
        status, score = self.state, int(self.state.score)
        if motion := self._motion:
            time = now - self._began
            for start, points in motion.awards:
                score -= round(points * (1 - ease_out(progress(time, start, _COUNT_SECONDS))))
            if time < (motion.awards[-1][0] if motion.awards else motion.seconds / 2):
                status = self._before
        if motion and now < self.rests_at:
            motion.draw(canvas, now - self._began)
        elif now < self._opens_at + _OPENING_SECONDS:
            self.view.draw_opening(canvas, self.state, progress(now, self._opens_at, _OPENING_SECONDS))
        else:
            share, heading = progress(now, self._nudge[0], _NUDGE_SECONDS), self._nudge[1]
            push = _NUDGE_PIXELS * math.sin(math.tau * share**0.8) * (1 - share)
            with canvas.shifted(push * math.sin(heading), -push * math.cos(heading)):
                self.view.draw_board(canvas, self.state)
        self.view.draw_status(canvas, status)
        self.view.draw_scores(canvas, status, score, max(score, self.best))
        for start, seconds, draw in self._flourishes:
            if start <= now < start + seconds:
                draw(canvas, now - start)
