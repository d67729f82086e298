"""The view of Black To White, on physics and on the grid: white cubes in a wireframe box, on black."""

import itertools
import math
from collections.abc import Iterable
from functools import partial

from ....envs.black_to_white.bodies import BOX, CORNER_RADIUS, LANE
from ....envs.black_to_white.levels import LEVELS, PATTERNS, TILE_POINTS, TILES_PER_LEVEL, BoxEvent
from ....envs.events import Event, Kind
from ....envs.sliding import DOWN
from ....envs.state.records import Record
from ...controls import Controls
from ...controls.swipes import SwipeControls
from ...drawing import marks
from ...drawing.canvas import LEFT, RIGHT, Canvas
from ...drawing.colours import BLACK, WHITE, Colour, Theme, faded, glow, mixed
from ...drawing.easing import ease_out, popping_in, progress
from ...drawing.flourishes import Flourish, burst, rising_text
from ...drawing.geometry import WIDTH, Point, Rect, Space, turned
from ...sound import effects
from ...sound.cues import Cue
from ...view import Motion, View
from .cards import CARD
from .motion import BoxMotion, Cube, Match, blocked_lanes, resting_cubes
from .sounds import CLACK, DRONE, GLASS, PULSE


def _grey(level: float) -> Colour:
    return (level, level, level, 1.0)


_UNIT, _DEPTH = 56.0, 50.0
_TILE = _grey(0.96)
_FACES = {value: (marks.icon, name, 0.62) for value, name in enumerate(PATTERNS, 1)}
_CORNERS = ((-1, -1), (1, -1), (1, 1), (-1, 1))
_BAR = Rect(WIDTH / 2, 572, 316, 3)
_SECONDS_BETWEEN_CLACKS = 0.035
_NEARLY_FULL = 19
_LANES_Y, _LANES_SECONDS = 192, 0.1
# The box widens toward the viewer, so that the tiles' sides stay inside its front frame.
_FLARE = 8
_shards = partial(burst, icon="shard", count=16, speed=520, size=30, spread=10, gravity=620, seconds=0.7)


def _zoom(turn: float) -> float:
    """Return how much the box shrinks as it turns, so that its corners stay on screen."""
    return (abs(math.cos(turn)) + abs(math.sin(turn))) ** -0.62


def _is_nearly_full(state: Record) -> bool:
    return (state.cells > 0).sum() >= _NEARLY_FULL


class BoxView(View):
    theme = Theme(BLACK, WHITE, _grey(0.04), WHITE, BLACK, faded(BLACK, 0.66))
    buttons = {"hint": Rect(38, 42, 46, 46), "pause": Rect(322, 42, 46, 46)}  # noqa: RUF012
    heading_box, message_box = Rect(WIDTH / 2, 104, 316, 56), Rect(WIDTH / 2, 160, 328, 28)
    board_box = Rect(WIDTH / 2, 356, 352, 356)
    sprites = "swipegym.render.games.black_to_white.sprites:BoxSprites"
    events = (*Kind, *BoxEvent)
    endings = {"no_room": "No room left"}  # noqa: RUF012
    cards = (CARD,)
    how_to = "Swipe at a wall to make it the floor. Match tiles."
    hesitation_action = DOWN
    music = PULSE
    game_over_sound = DRONE
    space = Space.tilted((WIDTH / 2, 360), -9)

    def controls(self) -> Controls:
        return SwipeControls(self.game, self.theme, self.buttons["hint"])

    def prepare(self, state: Record) -> None:
        blocked_lanes(state)

    def draw_backdrop(self, canvas: Canvas) -> None:
        for name, rect in self.buttons.items():
            canvas.dot(rect[:2], 21, _grey(0.3), outline=1.2)
            canvas.icon(name, rect[:2], 18, WHITE)
        canvas.shape(_BAR, 1.5, _grey(0.2))

    def draw_scores(self, canvas: Canvas, state: Record, score: int, best: int) -> None:
        canvas.text(str(score), (WIDTH / 2, 84), 62, WHITE, max_width=220)
        canvas.text(f"BEST {best}", (WIDTH / 2, 129), 13, _grey(0.55))

    def draw_status(self, canvas: Canvas, state: Record) -> None:
        level, left = int(state.extras[0]), _BAR.x - _BAR.width / 2
        patterns, drops = LEVELS[level]
        share = 1.0 if level == len(LEVELS) - 1 else state.cleared % TILES_PER_LEVEL / TILES_PER_LEVEL
        if share:
            canvas.shape((left + _BAR.width * share / 2, _BAR.y, _BAR.width * share, 3), 1.5, WHITE)
        canvas.text(f"LEVEL {level + 1}", (left, _BAR.y - 17), 13, WHITE, LEFT)
        pace = f"{drops} NEW TILE{'S' * (drops > 1)} A MOVE"
        if _is_nearly_full(state):
            canvas.shape((left + _BAR.width - 54, _BAR.y - 18, 108, 22), 11, WHITE)
            canvas.text("NEARLY FULL", (left + _BAR.width - 54, _BAR.y - 18), 13, BLACK)
        else:
            canvas.text(pace, (left + _BAR.width, _BAR.y - 17), 13, _grey(0.55), RIGHT)
        for index, name in enumerate(PATTERNS):
            at = (left + 10 + index * (_BAR.width - 20) / (len(PATTERNS) - 1), _BAR.y + 27)
            canvas.icon(name, at, 20, WHITE if index < patterns else _grey(0.17))

    def draw_board(self, canvas: Canvas, state: Record) -> None:
        # What changes least comes first, since those pixels are kept from frame to frame.
        self._draw_back(canvas, 0.0)
        self._draw_lanes(canvas, blocked_lanes(state), 1.0)
        self._draw_front(canvas, resting_cubes(state).values(), 0.0)

    def _draw_lanes(self, canvas: Canvas, blocked: list[bool], alpha: float) -> None:
        """Mark each lane above the lid: with a cross if it has no room for a tile, or else with an arrow."""
        xs = [WIDTH / 2 + (lane - (len(blocked) - 1) / 2) * LANE * _UNIT for lane in range(len(blocked))]
        for x in itertools.compress(xs, blocked):
            canvas.shape((x, _LANES_Y, _UNIT - 6, 14), 7, faded(WHITE, alpha))
        for x, is_blocked in zip(xs, blocked, strict=True):
            if is_blocked:
                canvas.icon("cross", (x, _LANES_Y), 12, faded(BLACK, alpha), axes=turned(math.pi / 4))
            else:
                canvas.icon("triangle", (x, _LANES_Y), 10, faded(_grey(0.36), alpha), axes=turned(math.pi))

    def statistics(self, state: Record) -> dict[str, str]:
        return {"tiles cleared": f"{state.cleared:,}"} | super().statistics(state)

    def draw_opening(self, canvas: Canvas, state: Record, share: float) -> None:
        self._draw_box(canvas, popping_in(resting_cubes(state).values(), share), 0.0)
        self._draw_lanes(canvas, blocked_lanes(state), share)

    def face_centre(self, cube: Cube, turn: float = 0.0) -> Point:
        unit = _UNIT * _zoom(turn)
        return self.space.turned(turn).project(cube.x * unit, cube.y * unit, _DEPTH / 2)

    def _frames(self, turn: float) -> list[list[Point]]:
        """Return the corners of the box's back frame and of its front frame."""
        zoom, space = _zoom(turn), self.space.turned(turn)
        return [
            [space.project(x * half * zoom, y * half * zoom, z * zoom) for x, y in _CORNERS]
            for half, z in ((BOX * _UNIT / 2, -_DEPTH / 2), (BOX * _UNIT / 2 + _FLARE, _DEPTH / 2))
        ]

    def _draw_box(self, canvas: Canvas, cubes: Iterable[Cube], turn: float) -> None:
        self._draw_back(canvas, turn)
        self._draw_front(canvas, cubes, turn)

    def _draw_back(self, canvas: Canvas, turn: float) -> None:
        back, front = self._frames(turn)
        for corner in range(4):
            canvas.line(back[corner - 1], back[corner], 1.2, _grey(0.34))
            canvas.line(back[corner], front[corner], 1.4, _grey(0.62))
            canvas.line(front[corner - 1], front[corner], 4, glow(WHITE, 0.3), blur=16)

    def _draw_front(self, canvas: Canvas, cubes: Iterable[Cube], turn: float) -> None:
        zoom = _zoom(turn)
        space, unit, depth = self.space.turned(turn), _UNIT * zoom, _DEPTH * zoom
        visible = sorted(cubes, key=lambda cube: space.nearness(cube.x, cube.y))
        for cube in visible:
            side = unit * cube.zoom * (1.12 + 0.3 * cube.flash)
            bloom = (*space.project(cube.x * unit, cube.y * unit, depth / 6), side, side)
            canvas.shape(bloom, side * 0.36, glow(WHITE, 0.26 + 0.5 * cube.flash), blur=unit * 0.7)
        for cube in visible:
            canvas.block(
                space,
                (cube.x * unit, cube.y * unit, -depth * cube.zoom / 2),
                (_UNIT * 0.96, _UNIT * 0.96, _DEPTH),
                mixed(_TILE, WHITE, cube.flash),
                radius=_UNIT * CORNER_RADIUS,
                chamfer=_UNIT * 0.055,
                face=_FACES[cube.pattern],
                ink=_grey(0.8 * cube.flash**2),
                zoom=zoom * cube.zoom,
                angle=cube.angle,
                contrast=2.1,
                edge=0.62,
            )
        front = self._frames(turn)[1]
        for corner in range(4):
            canvas.line(front[corner - 1], front[corner], 2.2, WHITE)

    def animate(self, before: Record, action: float, events: list[Event], after: Record) -> Motion:
        box, lanes = BoxMotion(before, events), (blocked_lanes(before), blocked_lanes(after))

        def draw(canvas: Canvas, time: float) -> None:
            cubes, turn = box.at(time)
            self._draw_box(canvas, cubes.values(), turn)
            if (gone := progress(time, 0, _LANES_SECONDS)) < 1:
                self._draw_lanes(canvas, lanes[0], 1 - gone)
            elif back := progress(time, box.seconds - _LANES_SECONDS, _LANES_SECONDS):
                self._draw_lanes(canvas, lanes[1], back)

        motion = Motion(box.seconds, draw)
        if events[0].value:
            motion.cues.append(Cue(0, effects.STONE))
        # Hits that come together sound as the hardest of them.
        hardest = {
            hit.time // _SECONDS_BETWEEN_CLACKS: hit for hit in sorted(box.hits, key=lambda hit: hit.speed)
        }
        for time, speed in hardest.values():
            gain = min(0.25 + speed / 24, 1.0)
            motion.cues.append(Cue(time, CLACK, int(speed * 7) % 4, gain, 0.01, 0.2 + 0.3 * gain))
        for match in box.matches:
            motion.cues.append(Cue(match.time, GLASS, min(match.place_in_chain, 6), 1.0, 0.09, 0.9))
            motion.awards.append((match.time, len(match.cubes) * TILE_POINTS * match.place_in_chain))
            motion.flourishes += self._shatter(match)
        if (level := int(after.extras[0])) > before.extras[0] and not after.ending:
            news = "Level {}: {} patterns, and {} new a move".format(level + 1, *LEVELS[level])
            motion.news.append((motion.seconds, news))
            motion.cues.append(Cue(motion.seconds, effects.CASCADE, 4))
        if _is_nearly_full(after) and not (_is_nearly_full(before) or after.ending):
            motion.cues.append(Cue(motion.seconds, effects.DANGER))
        return motion

    def _shatter(self, match: Match) -> list[Flourish]:
        places = [self.face_centre(cube, match.tilt) for cube in match.cubes]

        def rings(canvas: Canvas, age: float) -> None:
            share = ease_out(age / 0.35)
            for at in places:
                canvas.dot(at, 30, glow(WHITE, 0.7 * (1 - share)), blur=50)
                canvas.dot(at, 26 + 26 * share, glow(WHITE, 0.8 * (1 - share)), outline=2)

        shards = [_shards(match.time, at, WHITE) for at in places]
        middle = (sum(x for x, _ in places) / len(places), sum(y for _, y in places) / len(places))
        multiplier = f" ×{match.place_in_chain}" if match.place_in_chain > 1 else ""
        label = f"+{len(places) * TILE_POINTS}{multiplier}"
        points = rising_text(match.time, middle, label, 26, WHITE, BLACK, 44)
        return [Flourish(match.time, 0.35, rings), *shards, points]
