"""The panel beside the game: who plays, the values of the next move, and the score over the episode."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..drawing import widgets
from ..drawing.canvas import LEFT, RIGHT, Canvas
from ..drawing.colours import BLACK, WHITE, Colour, Theme, colour, faded, mixed
from ..drawing.geometry import HEIGHT, WIDTH, Rect
from ..drawing.marks import shortened, text_width
from ..view import View
from .timeline import Timeline

THEME = Theme(colour("#232038"), WHITE, colour("#322e4e"), colour("#4a4473"), WHITE, faded(BLACK, 0.5))
MUTED, AGENT = colour("#aaa4cc"), colour("#ffd60a")
_JUDGE, _MISTAKE, _OPPONENT = colour("#4fd6c8"), colour("#ff6b5e"), colour("#8fb4ff")
_LEFT, _RIGHT = 20, WIDTH - 20
_ROWS_TOP, _ROWS_HEIGHT, _MOST_ROWS = 150, 176, 8
_GRAPH_TOP, _GRAPH_POINTS = 388, 64
_BEYOND = 40 * HEIGHT


class Opinion(NamedTuple):
    """One agent's value for each action in a position."""

    name: str
    values_are: str
    values: np.ndarray
    colour: Colour

    def shares(self) -> np.ndarray:
        """Scale the values from 0 to 1, for drawing. An illegal action has NaN."""
        legal = np.isfinite(self.values)
        if not legal.any():
            return np.full(len(legal), np.nan)
        values = np.where(legal, self.values, np.nan)
        # Among many actions, a few disasters would make all the others look alike.
        low = np.quantile(values[legal], 0.25 if len(values) > _MOST_ROWS else 0)
        low, high = (0 if self.values_are == "probabilities" else low), values[legal].max()
        return (
            ((values - low) / (high - low)).clip(0) if high > low else np.where(values == high, 1, values * 0)
        )


def figure(value: float, values_are: str) -> str:
    """Write a value with about as many digits as tell moves apart."""
    if values_are == "probabilities":
        return "<0.1%" if 0 < value < 0.001 else f"{value:.{int(0 < value < 0.095)}%}"
    digits = f"{value + 0:,.0f}" if abs(value) >= 1000 else f"{value + 0:.4g}"
    return (f"{value:.1e}" if len(digits) > 9 else digits).replace("-", "−")


class Panel:
    """Draws the panel for any position of a timeline, on a screen of its own.

    Args:
        timeline: The episode.
        view: The game's view, which names the actions.
        bottom: The y position at which the graph ends. A window has buttons below it.
    """

    def __init__(self, timeline: Timeline, view: View, bottom: float) -> None:
        self._timeline, self._view, self._replay = timeline, view, timeline.replay
        self.graph = Rect(WIDTH / 2, (_GRAPH_TOP + bottom) / 2, _RIGHT - _LEFT, bottom - _GRAPH_TOP)
        self._names = [*map(shortened, self._replay.players or view.default_names)]

    def x_of(self, position: float) -> float:
        """Return where a position lies across the graph."""
        return _LEFT + 8 + (self.graph.width - 16) * position / max(self._timeline.last, 1)

    def position_at(self, x: float) -> int:
        """Return the position at a place across the graph. A worst move draws the pointer to itself."""
        timeline = self._timeline
        near = [each for each in timeline.worst if abs(self.x_of(each) - x) < 3]
        share = (x - self.x_of(0)) / (self.graph.width - 16)
        return near[0] if near else min(max(round(share * timeline.last), 0), timeline.last)

    def opinions(self, position: int) -> list[Opinion]:
        """Return the values of the agent that is to move, and then those of the judge, where known."""
        timeline, replay, opinions = self._timeline, self._replay, []
        if position < timeline.last and position in replay.values:
            seat = timeline.mover(position)
            opinions.append(
                Opinion(self._names[seat], replay.values_are[seat] or "", replay.values[position], AGENT)
            )
        if timeline.judge and (verdict := timeline.verdicts.get(position)):
            opinions.append(
                Opinion(shortened(timeline.judge.name), timeline.judge.values_are, verdict.values, _JUDGE)
            )
        return opinions

    def played(self, position: int) -> int | None:
        """Return which of the valued actions was played from a position."""
        if self._replay.game.continuous:
            return verdict.played if (verdict := self._timeline.verdicts.get(position)) else None
        return int(self._replay.actions[position])

    def draw_backdrop(self, canvas: Canvas) -> None:
        canvas.shape((_BEYOND / 2, HEIGHT / 2, _BEYOND, _BEYOND), 0, THEME.page)
        canvas.shape((WIDTH / 2, 229, WIDTH - 24, 254), 14, THEME.panel)
        canvas.shape(self.graph._replace(width=WIDTH - 24), 14, THEME.panel)
        if (seed := self._replay.seed) is not None:
            canvas.text(f"seed {seed}", (_RIGHT, 32), 15, MUTED, RIGHT, max_width=104)
        title = " vs ".join(self._names)
        canvas.text(title, (_LEFT, 32), 24, WHITE, LEFT, max_width=320 if seed is None else 208)

    def draw(self, canvas: Canvas, position: int) -> None:
        timeline, view = self._timeline, self._view
        total = f"{timeline.last:,}{'' if timeline.is_complete else '+'}"
        canvas.text(f"Move {position:,} of {total}", (_LEFT, 62), 16, WHITE, LEFT)
        last_move = view.name_action(self._replay.actions[position - 1]) if position else "none yet"
        canvas.text(f"Last move: {last_move}", (_LEFT, 85), 14, MUTED, LEFT, max_width=320)
        if position < timeline.last:
            self._draw_choice(canvas, position)
        elif timeline.is_complete:
            self._draw_end(canvas)
        else:
            canvas.text("Thinking…", (WIDTH / 2, 229), 18, MUTED)
        self._draw_graph(canvas, position)

    def _draw_end(self, canvas: Canvas) -> None:
        view, state = self._view, self._timeline.states[-1][0]
        canvas.text("THE END", (WIDTH / 2, 150), 12, AGENT)
        title = view.ending_title(state) if state.ending else "Stopped here"
        canvas.text(title, (WIDTH / 2, 184), 28, WHITE, max_width=300)
        for row, line in enumerate(view.ending_line(state).splitlines()):
            canvas.text(line, (WIDTH / 2, 222 + 20 * row), 15, MUTED, max_width=300)
        widgets.statistics(canvas, THEME, Rect(WIDTH / 2, 312, 300, 40), view.statistics(state), 1.0)

    def _draw_choice(self, canvas: Canvas, position: int) -> None:
        timeline, opinions = self._timeline, self.opinions(position)
        if opinions:
            self._draw_values(canvas, opinions, self.played(position))
        else:
            action = self._view.name_action(self._replay.actions[position])
            canvas.text(f"Next move: {action}", (WIDTH / 2, 212), 18, WHITE, max_width=300)
            why = "The judge is thinking…" if timeline.judge else "No action values. Add --judge AGENT."
            canvas.text(why, (WIDTH / 2, 242), 13, MUTED)
        if timeline.judge and (verdict := timeline.verdicts.get(position)):
            best, ink = self._name(int(verdict.values.argmax())), _JUDGE
            text = "The judge agrees." if verdict.played is not None else f"The judge would play {best}."
            if verdict.loss:
                text = f"The judge prefers {best}, by {figure(verdict.loss, timeline.judge.values_are)}."
            if position in (worst := timeline.worst):
                text, ink = f"Mistake {worst.index(position) + 1} of {len(worst)}. {text}", _MISTAKE
            canvas.text(text, (WIDTH / 2, 340), 13, ink, max_width=316)

    def _name(self, action: int) -> str:
        judge = self._timeline.judge
        return (
            judge.action_names[action]
            if judge and self._replay.game.continuous
            else self._view.name_action(action)
        )

    def _draw_values(self, canvas: Canvas, opinions: Sequence[Opinion], played: int | None) -> None:
        """Draw a row for each action, or for the best of many, with a bar for each opinion."""
        actions = _listed(opinions, played)
        names, pitch = [*map(self._name, actions)], min(_ROWS_HEIGHT / len(actions), 40)
        left = _LEFT + 26 + min(max(map(text_width, names)) * 14, 130)
        width = (_RIGHT - left) / len(opinions)
        heights = [_ROWS_TOP + (row + 0.5) * pitch for row in range(len(actions))]
        # All the shapes come before all the text, since each change of kind costs a draw call.
        for column, opinion in enumerate(opinions):
            shares, x = opinion.shares(), left + column * width
            for action, y in zip(actions, heights, strict=True):
                if not np.isnan(shares[action]):
                    length = 3 + (width - 13) * float(shares[action])
                    paint = faded(opinion.colour, 1 if shares[action] == 1 else 0.5)
                    canvas.shape((x + length / 2, y + 7.5, length, 3.5), 1.5, paint)
        for column, (name, values_are, values, ink) in enumerate(opinions):
            x = left + column * width
            canvas.text(name, (x, 120), 14, ink, LEFT, max_width=width - 8)
            canvas.text(values_are, (x, 137), 11, MUTED, LEFT, max_width=width - 8)
            for action, y in zip(actions, heights, strict=True):
                is_legal = np.isfinite(values[action])
                text = figure(values[action], values_are) if is_legal else "illegal"
                paint = WHITE if is_legal else faded(MUTED, 0.7)
                canvas.text(text, (x, y - 2), 13, paint, LEFT, max_width=width - 10)
        canvas.text("Next", (_LEFT + 2, 120), 14, WHITE, LEFT)
        for action, name, y in zip(actions, names, heights, strict=True):
            canvas.text(name, (_LEFT + 16, y), 14, WHITE if action == played else MUTED, LEFT, max_width=130)
            if action == played:
                canvas.icon("play", (_LEFT + 6, y), 11, WHITE)

    def _draw_graph(self, canvas: Canvas, position: int) -> None:
        """Draw each player's score over the episode, the worst moves, and a line at the position."""
        timeline, game = self._timeline, self._replay.game
        samples = (
            np.linspace(0, timeline.last, min(_GRAPH_POINTS, timeline.last) + 1).round().astype(int).tolist()
        )
        field, seats = ("scores", getattr(game, "scoring_seats", ())) if game.players > 1 else ("score", (0,))
        scores = np.array([timeline.states[each][field].ravel() for each in (*samples, position)])
        top, floor = _GRAPH_TOP + 24, _GRAPH_TOP + self.graph.height - 10
        low, high = min(scores.min(), 0), max(scores.max(), 1)
        heights, xs = floor - (scores - low) / (high - low) * (floor - top), [*map(self.x_of, samples)]
        for worst in timeline.worst:
            canvas.shape((self.x_of(worst), (top + floor) / 2, 1.5, floor - top), 0, faded(_MISTAKE, 0.45))
            canvas.dot((self.x_of(worst), top - 11), 4.5, _MISTAKE)
        x, inks = self.x_of(position), (AGENT, _OPPONENT)
        for seat in seats:
            points, later = (
                [*zip(xs, heights[:-1, seat].tolist(), strict=True)],
                mixed(THEME.panel, inks[seat], 0.4),
            )
            for start, end in itertools.pairwise(points):
                canvas.line(start, end, 2.2, inks[seat] if start[0] < x else later)
        canvas.shape((x, (top + floor) / 2, 2, floor - top + 10), 1, WHITE)
        for seat in seats:
            canvas.dot((x, float(heights[-1, seat])), 5, inks[seat])
        if self._judge_is_busy:
            done = len(timeline.verdicts) / timeline.last
            canvas.text(f"Judging: {done:.0%}", (_RIGHT, 374), 12, _JUDGE, RIGHT)
        elif timeline.judge and timeline.worst:
            canvas.text("Worst moves", (_RIGHT, 374), 12, _MISTAKE, RIGHT)
        left = _LEFT
        for seat in seats:
            text = f"{shortened(self._names[seat], 10) if len(seats) > 1 else 'Score'} {scores[-1, seat]:,}"
            canvas.text(text, (left, 374), 12, inks[seat], LEFT, max_width=110)
            left += min(text_width(text) * 12, 110) + 12

    @property
    def _judge_is_busy(self) -> bool:
        return bool(self._timeline.judge) and len(self._timeline.verdicts) < self._timeline.last


def _listed(opinions: Sequence[Opinion], played: int | None) -> list[int]:
    """Choose the actions to list: all, or else the one played and each opinion's best, in order of value."""
    first = opinions[0].values
    if len(first) <= _MOST_ROWS:
        return [*range(len(first))]
    rankings = [np.argsort(-opinion.values, kind="stable")[:_MOST_ROWS] for opinion in opinions]
    candidates = [each for each in np.transpose(rankings).ravel().tolist() if np.isfinite(first[each])]
    chosen = [*dict.fromkeys([played, *candidates] if played is not None else candidates)][:_MOST_ROWS]
    return sorted(chosen, key=lambda action: -first[action])
