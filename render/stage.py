"""A game as it looks at any moment, on a clock that is passed in. Stills, video and the window all use it."""

from ..envs.game import PLAYING, Game
from ..envs.registry import resolve
from ..envs.replays.replay import Move
from ..envs.state.records import Record
from .drawing import widgets
from .drawing.canvas import Backdrop, Canvas
from .drawing.colours import faded
from .drawing.easing import ease_out, progress
from .drawing.flourishes import confetti
from .drawing.geometry import WIDTH, Rect
from .view import Cue, Flourish, Motion, View

_COUNT_SECONDS = 0.25
_ENDING_DELAY, _FADE_SECONDS = 0.35, 0.35
_LONG_AGO = -1e9


def make_view(game: Game) -> View:
    return resolve(game.view)(game)


class Stage:
    def __init__(self, game: Game, symbols: bool = False) -> None:
        self.view = make_view(game)
        self.view.symbols = symbols
        key = (type(self.view), game.title, game.board_shape)
        self.backdrop = Backdrop(key, self.view.theme.page, self.view.draw_backdrop, self.view.screens)
        self.best = 0

    def show(self, state: Record) -> None:
        """Cut to a state, with nothing in motion."""
        self.state = self._before = state
        self._motion: Motion | None = None
        self._began = self.rests_at = _LONG_AGO
        self._flourishes: list[Flourish] = []

    def play(self, move: Move, now: float) -> list[Cue]:
        """Begin a move, and return its sounds on the stage's clock."""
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
        if self.view.has_won(after) and not self.view.has_won(self._before):
            cues.append(Cue(self.rests_at, "win"))
            self._flourishes += confetti(self.rests_at)
        elif after.ending != PLAYING:
            cues.append(Cue(self.rests_at, self.view.game_over_sound))
        return cues

    @property
    def has_motion(self) -> bool:
        return self.rests_at > self._began

    def draw(self, canvas: Canvas, now: float) -> None:
        self.draw_play(canvas, now)
        if self.state.ending != PLAYING and (alpha := self.ending_share(now)):
            theme = self.view.theme
            widgets.veil(canvas, theme, alpha)
            widgets.card(canvas, theme, Rect(WIDTH / 2, 320, 268, 132), alpha)
            title = self.view.ending_title(self.state)
            canvas.text(title, (WIDTH / 2, 300), 34, faded(theme.ink, alpha), max_width=240)
            canvas.text(
                self.view.ending_line(self.state), (WIDTH / 2, 346), 19, faded(theme.ink, 0.8 * alpha)
            )

    def ending_share(self, now: float) -> float:
        return ease_out(progress(now, self.rests_at + _ENDING_DELAY, _FADE_SECONDS))

    def draw_play(self, canvas: Canvas, now: float) -> None:
        """Everything but the overlays."""
        status, score = self.state, int(self.state.score)
        if motion := self._motion:
            time = now - self._began
            for start, points in motion.awards:
                score -= round(points * (1 - ease_out(progress(time, start, _COUNT_SECONDS))))
            if time < (motion.awards[-1][0] if motion.awards else motion.seconds / 2):
                status = self._before
        if motion and now < self.rests_at:
            motion.draw(canvas, now - self._began)
        else:
            self.view.draw_board(canvas, self.state)
        self.view.draw_status(canvas, status)
        self.view.draw_scores(canvas, status, score, max(score, self.best))
        for start, seconds, draw in self._flourishes:
            if start <= now < start + seconds:
                draw(canvas, now - start)
