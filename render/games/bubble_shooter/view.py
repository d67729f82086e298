"""The view of Bubble Shooter: glossy candy on lavender."""

import itertools
import math
import random
from collections.abc import Sequence

import numpy as np

from ....envs.bubble_shooter import BubbleShooter, field
from ....envs.bubble_shooter.field import (
    CELLS,
    COLUMNS,
    ROW_HEIGHT,
    SAFE_ROWS,
    WIDEST_AIM,
    BubbleEvent,
)
from ....envs.bubble_shooter.levels import DROP_POINTS, FOULS_PER_ROW, POP_POINTS
from ....envs.bubble_shooter.rules import FOULS, LEVEL, LOADED, NEXT, STAGGER
from ....envs.events import Event, Kind
from ....envs.state.records import Record
from ...controls import Controls
from ...drawing import marks, widgets
from ...drawing.canvas import LEFT, RIGHT, Canvas
from ...drawing.colours import WHITE, Theme, colour, faded, mixed
from ...drawing.easing import ease_in_out, ease_out, overshoot, progress, swell
from ...drawing.flourishes import Flourish, burst, rising_text
from ...drawing.geometry import WIDTH, Point, Rect, turned
from ...sound import effects
from ...sound.cues import Cue
from ...view import Motion, View
from .cards import CARD
from .colours import ALARM, CANDY, DEEP, LAVENDER
from .controls import AimControls
from .flights import CANNON, CEILING, LEFT_WALL, PLACES, UNIT, Path, on_screen, trial_shots
from .sounds import BOSSA, WHOOSH

_SYMBOL_NAMES = ("cross", "triangle", "circle", "flower", "square", "diamond")
_SYMBOLS = {value: (marks.icon, name, 0.5) for value, name in enumerate(_SYMBOL_NAMES, 1)}
_VIOLET = colour("#7a62c9")

_RADIUS = UNIT / 2 - 0.35
_FLOOR, _MISSES_Y = 566.0, 586
_SHOT_SPEED = 46.0
_POP_SECONDS, _POP_STAGGER, _PUSH_SECONDS, _DEAL_SECONDS, _RELOAD_SECONDS = 0.09, 0.025, 0.28, 0.7, 0.16
_DANGER_ROWS = 2
_MUZZLE, _DOT_SPACING, _LONGEST_RAY = 50, 15, 130


_NEXT = (CANNON[0] - 70, CANNON[1] + 30)
_DANGER_Y = on_screen(0, 1 + (SAFE_ROWS - 1) * ROW_HEIGHT)[1] + 2


class BubbleView(View):
    game: BubbleShooter
    theme = Theme(LAVENDER, DEEP, colour("#f6f2ff"), _VIOLET, WHITE, faded(DEEP, 0.5))
    buttons = {"hint": Rect(37, 603, 46, 46), "pause": Rect(323, 603, 46, 46)}  # noqa: RUF012
    heading_box = Rect(WIDTH / 2, 43, 336, 56)
    message_box, board_box = Rect(WIDTH / 2, 617, 228, 36), Rect(WIDTH / 2, 325, 352, 500)
    cards = (CARD,)
    how_to = "Drag to aim, let go to shoot. Join 3 of a colour."
    sprites = "swipegym.render.games.bubble_shooter.sprites:BubbleSprites"
    events = (Kind.POPPED, *BubbleEvent)
    endings = {"danger_line": "Over the line", "out_of_shots": "Out of shots"}  # noqa: RUF012
    has_symbols = True
    music = BOSSA

    aim = 0.0
    """Where the cannon points while the board is at rest."""
    _fanned: object = None
    _fan: Sequence[Path] = ()

    def controls(self) -> Controls:
        return AimControls(self, self.game)

    def prepare(self, state: Record) -> None:
        self._flight(state, 0.0)  # The aiming guide plays a trial shot, on this board alone.

    def draw_backdrop(self, canvas: Canvas) -> None:
        width, height = field.WIDTH * UNIT + 4, _FLOOR - CEILING + 2
        well = (WIDTH / 2, CEILING - 2 + height / 2, width, height)
        canvas.shape((*well[:2], width + 7, height + 7), 19, colour("#a294cd"), bottom=colour("#cfc6ea"))
        canvas.shape(well, 16, colour("#c8bee6"), bottom=colour("#e0daf3"))
        rng = random.Random(3)
        for _ in range(16):
            at = (rng.uniform(50, WIDTH - 50), rng.uniform(CEILING + 60, _FLOOR - 50))
            canvas.dot(at, rng.uniform(8, 30), faded(WHITE, rng.uniform(0.06, 0.15)), blur=3)
        for dash in range(21):
            canvas.shape((20 + dash * 16, _DANGER_Y, 9, 2.5), 1.25, faded(ALARM, 0.6))
        if not self.in_match:
            widgets.raised(canvas, Rect(WIDTH / 2, 43, 92, 36), 18, _VIOLET)
        canvas.dot(_NEXT, 17, faded(DEEP, 0.14))
        canvas.text("NEXT", (_NEXT[0] - 24, _NEXT[1]), 11, faded(DEEP, 0.7), RIGHT)
        canvas.text("SHOTS", (CANNON[0] + 84, _NEXT[1] - 13), 11, faded(DEEP, 0.7))
        canvas.text("MISSES TO A NEW ROW", (198, _MISSES_Y), 11, faded(DEEP, 0.7), RIGHT)
        x, y = CANNON
        canvas.shape((x, y + 50, 96, 10), 5, faded(DEEP, 0.3), blur=10)
        canvas.shape((x, y + 28, 44, 36), 12, colour("#54409c"), bottom=colour("#6a54b8"))
        widgets.raised(canvas, Rect(x, y + 43, 84, 16), 8, _VIOLET)
        for name, rect in self.buttons.items():
            widgets.icon_button(canvas, self.theme, rect, name)

    def draw_scores(self, canvas: Canvas, state: Record, score: int, best: int) -> None:
        for x, label, number, align in ((18, "SCORE", score, LEFT), (WIDTH - 18, "BEST", best, RIGHT)):
            canvas.text(label, (x, 25), 12, faded(DEEP, 0.7), align)
            canvas.text(str(number), (x, 51), 27, DEEP, align, max_width=108)

    def draw_status(self, canvas: Canvas, state: Record) -> None:
        left = FOULS_PER_ROW - int(state.extras[FOULS])
        for foul in range(FOULS_PER_ROW):
            paint = faded(DEEP, 0.2) if foul >= left else ALARM if left == 1 else WHITE
            canvas.dot((213 + foul * 17, _MISSES_Y), 6.5, paint)
        if (closeness := int(state.depth) - (SAFE_ROWS - _DANGER_ROWS)) > 0:
            warning = faded(ALARM, 0.16 * min(closeness, 2))
            canvas.shape((WIDTH / 2, _DANGER_Y + 14, WIDTH - 22, 28), 0, warning, bottom=faded(ALARM, 0))
        if not self.in_match:
            canvas.text(f"Level {state.extras[LEVEL] + 1}", (WIDTH / 2, 41.5), 16, WHITE)
        canvas.text(str(state.shots), (CANNON[0] + 84, _NEXT[1] + 7), 21, DEEP)

    def name_action(self, action: float) -> str:
        return f"{90 + math.degrees(self.game.aim_of(action) * WIDEST_AIM):.0f}°"

    def statistics(self, state: Record) -> dict[str, str]:
        return {"level": str(state.extras[LEVEL] + 1)} | super().statistics(state)

    def bubble(self, canvas: Canvas, at: Point, value: int, zoom: float = 1.0, whiten: float = 0.0) -> None:
        if zoom > 0.02:
            paint = mixed(CANDY[value], WHITE, whiten) if whiten else CANDY[value]
            canvas.sphere(at, _RADIUS, paint, _SYMBOLS[value] if self.symbols else None, (zoom, zoom))

    def _draw_cannon(self, canvas: Canvas, aim: float, recoil: float = 0.0) -> None:
        angle, (x, y) = aim * WIDEST_AIM, CANNON
        axes = turned(angle)

        def along(distance: float) -> Point:
            return x + (distance - recoil) * math.sin(angle), y - (distance - recoil) * math.cos(angle)

        canvas.shape((*along(20), 34, 46), 9, faded(DEEP, 0.25), axes=axes, blur=9)
        canvas.shape((*along(22), 31, 42), 7, colour("#8f77e0"), axes=axes, bottom=colour("#54409c"))
        canvas.shape((*along(22), 7, 30), 3.5, faded(WHITE, 0.3), axes=axes, blur=5)
        canvas.shape((*along(41), 38, 10), 5, colour("#ffe9a8"), axes=axes, bottom=colour("#e8a93a"))
        canvas.sphere(CANNON, 27, _VIOLET)
        canvas.dot(CANNON, _RADIUS + 4.5, colour("#ffe9a8"))
        canvas.dot(CANNON, _RADIUS + 2, colour("#33256b"))

    def _draw_loaded(self, canvas: Canvas, state: Record, share: float = 1.0) -> None:
        """Draw the loaded and next bubbles, the fraction `share` of the way through a reload."""
        eased = ease_in_out(share)
        x, y = (start + (end - start) * eased for start, end in zip(_NEXT, CANNON, strict=True))
        self.bubble(canvas, _NEXT, int(state.extras[NEXT]), 0.82 * eased)
        self.bubble(
            canvas, (x, y - 14 * math.sin(math.pi * share)), int(state.extras[LOADED]), 0.82 + 0.18 * eased
        )

    def draw_board(self, canvas: Canvas, state: Record) -> None:
        for at, value in zip(PLACES[state.extras[STAGGER]], state.cells.tolist(), strict=True):
            if value:
                self.bubble(canvas, at, value)
        self._draw_cannon(canvas, self.aim)
        self._draw_loaded(canvas, state)

    def draw_opening(self, canvas: Canvas, state: Record, share: float) -> None:
        self._draw_arrivals(canvas, state, share, dealt=True, pushed=False)
        self._draw_cannon(canvas, self.aim)
        self._draw_loaded(canvas, state)

    def aim_toward(self, x: float, y: float) -> float | None:
        """Return the aim, from -1 to 1, at a point on screen, or None for a point below the cannon."""
        if y > CANNON[1]:
            return None
        return min(max(math.atan2(x - CANNON[0], CANNON[1] - y) / WIDEST_AIM, -1.0), 1.0)

    def _flight(self, state: Record, aim: float) -> tuple[Path, Point]:
        return trial_shots(self.game, state, [aim])[0]

    def draw_values(self, canvas: Canvas, state: Record, shares: np.ndarray, played: int | None) -> None:
        """Draw a fan of aims. A better aim has a longer and darker ray, which stops short of any bubble."""
        if self._fanned != (key := (state.tobytes(), len(shares))):
            shots = trial_shots(self.game, state, np.linspace(-1, 1, len(shares)).tolist())
            self._fanned, self._fan = key, [path for path, _ in shots]
        for path, share in zip(self._fan, shares.tolist(), strict=True):
            if (reach := min(_MUZZLE + 10 + _LONGEST_RAY * share, path.lengths[1] - 2)) > _MUZZLE:
                paint = faded(mixed(WHITE, _VIOLET, min(2 * share, 1)), 0.55 + 0.45 * share)
                canvas.line(path.at(_MUZZLE), path.at(reach), 1.4 + 1.2 * share, paint)
        if played is not None:
            path, self.aim = self._fan[played], 2 * played / (len(shares) - 1) - 1
            for start, end in itertools.pairwise([path.at(_MUZZLE), *path.points[1:]]):
                canvas.line(start, end, 2.4, ALARM)

    def draw_guide(self, canvas: Canvas, state: Record, aim: float, time: float) -> None:
        """Draw dots along a shot's path, to its second wall. If the shot lands by then, mark its cell."""
        self.aim = self.game.aim_of(self.game.action_for(aim))
        (path, landing), paint = self._flight(state, aim), CANDY[int(state.extras[LOADED])]
        length = path.lengths[:3][-1]
        for dot in range(int((length - _MUZZLE) / _DOT_SPACING)):
            at = path.at(_MUZZLE + (dot + time * 1.5 % 1) * _DOT_SPACING)
            canvas.dot(at, 4.2, faded(WHITE, 0.9))
            canvas.dot(at, 2.9, paint)
        if len(path.lengths) <= 3:
            canvas.dot(landing, _RADIUS - 1, faded(paint, 0.25))
            canvas.dot(landing, _RADIUS - 1, faded(paint, 0.9), outline=2)

    def draw_hint(self, canvas: Canvas, state: Record, aim: float) -> None:
        """Draw the whole path of a hinted shot, and mark its cell."""
        path, landing = self._flight(state, aim)
        for start, end in itertools.pairwise([path.at(_MUZZLE), *path.points[1:]]):
            canvas.line(start, end, 3, faded(DEEP, 0.45))
        canvas.dot(landing, _RADIUS, DEEP)
        canvas.icon("hint", landing, 16, CANDY[5])

    def animate(self, before: Record, action: float, events: list[Event], after: Record) -> Motion:
        of_kind = {kind: [event for event in events if event.kind == kind] for kind in self.events}
        path, places, (stuck,) = Path(events), PLACES[before.extras[STAGGER]], of_kind[BubbleEvent.STUCK]
        old_aim, aim = self.aim, self.game.aim_of(action)
        self.aim = aim
        fires_at = min(abs(aim - old_aim) * 0.4, 0.14)
        speed = max(_SHOT_SPEED * UNIT, path.lengths[-1] / 0.7)
        lands_at = fires_at + path.lengths[-1] / speed
        stagger = min(_POP_STAGGER, 0.25 / max(len(of_kind[Kind.POPPED]), 1))
        bursts = {e.target: lands_at + _POP_SECONDS + stagger * e.source for e in of_kind[Kind.POPPED]}
        settles_at = max(bursts.values(), default=lands_at + 0.12)
        cleared, pushed = of_kind[BubbleEvent.CLEARED], of_kind[BubbleEvent.PUSHED]
        shifts_at = settles_at + (0.7 if cleared else 0.0)
        seconds = shifts_at + (_DEAL_SECONDS if cleared else _PUSH_SECONDS if pushed else 0.04)
        old = {cell: value for cell, value in enumerate(before.cells.tolist()) if value}
        landed, impact = old | {stuck.target: stuck.value}, places[stuck.target]

        def draw(canvas: Canvas, time: float) -> None:
            if time < settles_at:
                age = time - lands_at
                for cell, value in sorted(landed.items()) if age >= 0 else old.items():
                    swelling = (
                        progress(time, bursts[cell] - _POP_SECONDS, _POP_SECONDS) if cell in bursts else 0
                    )
                    if swelling < 1:
                        at = _jostled(places[cell], impact, path.points[-1], progress(age, 0, 0.12))
                        self.bubble(canvas, at, value, 1 + 0.22 * swelling, 0.5 * swelling)
            elif time >= shifts_at:
                self._draw_arrivals(
                    canvas, after, progress(time, shifts_at, seconds - shifts_at), bool(cleared), bool(pushed)
                )
            if fires_at <= time < lands_at:
                flown = (time - fires_at) * speed
                for trail in range(1, 6):
                    ghost = faded(CANDY[stuck.value], 0.3 - 0.05 * trail)
                    canvas.dot(path.at(max(flown - 11 * trail, 0)), _RADIUS - 1.8 * trail, ghost, blur=5)
                self.bubble(canvas, path.at(flown), stuck.value)
            swung = ease_in_out(time / fires_at) if time < fires_at else 1.0
            self._draw_cannon(
                canvas, old_aim + (aim - old_aim) * swung, 7 * swell(progress(time, fires_at, 0.16))
            )
            if time < fires_at:
                self._draw_loaded(canvas, before)
            else:
                self._draw_loaded(canvas, after, progress(time, fires_at, _RELOAD_SECONDS))

        motion = Motion(seconds, draw, [Cue(fires_at, WHOOSH), Cue(lands_at, effects.THUD)])
        motion.cues += [Cue(fires_at + length / speed, effects.THUD, 1, 0.6) for length in path.lengths[1:-1]]
        for order, (cell, time) in enumerate(bursts.items()):
            motion.cues.append(Cue(time, effects.PLOP, min(order, 9), 1.0, 0.05 if order == 0 else 0.0))
            motion.flourishes += _pop(time, places[cell], stuck.value)
        if dropped := of_kind[BubbleEvent.DROPPED]:
            motion.cues.append(Cue(settles_at, effects.CASCADE, min(len(dropped), 8)))
            motion.flourishes.append(self._fall(settles_at, [(places[e.target], e.value) for e in dropped]))
        if points := len(bursts) * POP_POINTS + len(dropped) * DROP_POINTS:
            motion.awards.append((lands_at + _POP_SECONDS, points))
            at = (min(max(impact[0], 45), WIDTH - 45), max(impact[1], CEILING + 40))
            motion.flourishes.append(rising_text(lands_at + _POP_SECONDS, at, f"+{points}", 24, WHITE, DEEP))
        if cleared:
            motion.awards.append((shifts_at, cleared[0].value))
            motion.cues += [] if after.won else [Cue(settles_at, effects.WIN, 1)]
            for y, text in ((270, "Level clear!"), (315, f"+{cleared[0].value}")):
                motion.flourishes.append(rising_text(settles_at, (WIDTH / 2, y), text, 36, WHITE, DEEP))
            if after.extras[LEVEL] > before.extras[LEVEL]:
                news = f"Level {after.extras[LEVEL] + 1}: {len(set(after.cells) - {0})} colours"
                motion.news.append((shifts_at + 0.1, news))
        if pushed:
            motion.cues.append(Cue(shifts_at, effects.STONE, 0, 0.7))
        if after.depth > SAFE_ROWS - _DANGER_ROWS and not after.ending:
            motion.cues.append(Cue(settles_at, effects.DANGER))
        return motion

    def _draw_arrivals(self, canvas: Canvas, state: Record, share: float, dealt: bool, pushed: bool) -> None:
        rise = (1 - overshoot(share)) * ROW_HEIGHT * UNIT if pushed else 0.0
        for cell, value in enumerate(state.cells.tolist()):
            if value:
                x, y = PLACES[state.extras[STAGGER]][cell]
                if pushed and cell < COLUMNS:
                    self.bubble(canvas, (x, y - rise / 2), value, ease_out(share))
                else:
                    zoom = overshoot(progress(share, 0.6 * cell / CELLS, 0.4)) if dealt else 1.0
                    self.bubble(canvas, (x, y - rise), value, zoom)

    def _fall(self, start: float, bubbles: list[tuple[Point, int]]) -> Flourish:
        rng = random.Random(len(bubbles))
        throws = [(rng.uniform(-60, 60), rng.uniform(-150, -30)) for _ in bubbles]

        def draw(canvas: Canvas, age: float) -> None:
            for ((x, y), value), (across, down) in zip(bubbles, throws, strict=True):
                y += down * age + 900 * age * age
                self.bubble(
                    canvas, (between_walls(x + across * age), y), value, 1 - progress(y, _FLOOR - 40, 40)
                )

        return Flourish(start, 0.9, draw)


def between_walls(x: float) -> float:
    """Return the x position of a bubble that has drifted to `x`, after any bounces off the walls."""
    least = LEFT_WALL + _RADIUS
    room = WIDTH - 2 * least
    return least + room - abs((x - least) % (2 * room) - room)


def _jostled(place: Point, impact: Point, contact: Point, share: float) -> Point:
    """Return a bubble's position as a shot slips from its contact point into its cell, and pushes others."""
    if not 0 < share < 1:
        return place
    distance = math.dist(place, impact)
    if distance == 0:
        left = 1 - ease_out(share)
        return place[0] + (contact[0] - place[0]) * left, place[1] + (contact[1] - place[1]) * left
    push = swell(share) * max(1 - distance / (3.5 * UNIT), 0) * 5 / distance
    return place[0] + (place[0] - impact[0]) * push, place[1] + (place[1] - impact[1]) * push


def _pop(start: float, at: Point, value: int) -> list[Flourish]:
    def ring(canvas: Canvas, age: float) -> None:
        share = ease_out(age / 0.25)
        canvas.dot(
            at, _RADIUS * (1.1 + 0.7 * share), faded(mixed(CANDY[value], WHITE, 0.6), 1 - share), outline=3
        )

    drops = burst(start, at, CANDY[value], icon="dot", count=8, speed=250, size=10, spread=8, gravity=520)
    return [Flourish(start, 0.25, ring), drops]
