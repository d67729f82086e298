"""2048, and any other game in which tiles merge."""

from ...envs.events import Event, Kind
from ...envs.merging import MergeGame
from ...envs.records import Record
from .. import marks
from ..canvas import LEFT, RIGHT, Canvas
from ..colours import WHITE, colour, mixed
from ..easing import progress, swell
from ..flourishes import burst
from ..view import Cue, Motion
from .tabletop import DARK_INK, GLIDE_SECONDS, LIGHT_INK, MUTED_INK, POP_SECONDS, Look, TabletopView

_CODES = "eee4da ede0c8 f2b179 f59563 f67c5f f65e3b edcf72 edcc61 edc850 edc53f edc22e 3c3a32"
_COLOURS = [colour(code) for code in _CODES.split()]
_TRACK = colour("#e3dacb")
_FIRST_SPARKLING = 6
_LADDER_Y, _LADDER_LEFT, _LADDER_WIDTH = 572, 20, 320


class MergeView(TabletopView):
    game: MergeGame
    how_to = "Swipe to slide the tiles. Matching ones merge."
    music = "lo_fi"

    def look(self, value: int) -> Look:
        radiance = 0.12 * (value - 6) if 7 <= value <= 11 else 0.0
        ink = DARK_INK if value <= 2 else LIGHT_INK
        return Look(
            _COLOURS[min(value, len(_COLOURS)) - 1], ink, (marks.face, self.game.label(value)), radiance
        )

    def draw_status(self, canvas: Canvas, state: Record) -> None:
        """Below the board, a ladder with a rung for each tile on the way to the goal."""
        numbers, highest = self.game.numbers, int(state.cells.max())
        winning = sum(number < (self.game.winning_number or 0) for number in numbers)
        goal = min(max(winning, highest + 1), len(numbers) - 1)
        rung = (_LADDER_WIDTH + 4) / goal
        for value in range(1, goal + 1):
            paint = _TRACK if value > highest else _COLOURS[min(max(value, 3), len(_COLOURS)) - 1]
            canvas.shape(
                (_LADDER_LEFT + (value - 0.5) * rung - 2, _LADDER_Y, rung - 4, 10),
                min(5, rung / 2 - 2),
                paint,
            )
        canvas.text(f"Top tile {numbers[highest]}", (_LADDER_LEFT, _LADDER_Y - 21), 15, DARK_INK, LEFT)
        canvas.text(
            f"Goal {numbers[goal]}", (_LADDER_LEFT + _LADDER_WIDTH, _LADDER_Y - 21), 15, MUTED_INK, RIGHT
        )

    def animate(self, before: Record, action: float, events: list[Event], after: Record) -> Motion:
        merges = [event for event in events if event.kind is Kind.MERGED]
        cells = after.cells.tolist()

        def draw(canvas: Canvas, time: float) -> None:
            if time < GLIDE_SECONDS:
                return self.draw_tiles(canvas, self.gliding(events, time))
            tiles = self.resting(cells)
            self.grow_spawned(tiles, events, time - GLIDE_SECONDS)
            share = swell(progress(time, GLIDE_SECONDS, POP_SECONDS))
            for merge in merges:
                tile = tiles[merge.target]
                look = tile.look._replace(colour=mixed(tile.look.colour, WHITE, 0.14 * share))
                tiles[merge.target] = tile._replace(look=look, zoom=1 + 0.2 * share)
            self.draw_tiles(canvas, tiles.values())

        motion = Motion(GLIDE_SECONDS + POP_SECONDS, draw, [Cue(0, "slide")])
        if merges:
            motion.cues.append(Cue(GLIDE_SECONDS, "merge", max(e.value for e in merges), rumble_seconds=0.05))
            self.award(motion, GLIDE_SECONDS, int(after.score - before.score))
        for merge in merges:
            if merge.value >= _FIRST_SPARKLING:
                at, reach = self.face_centre(merge.target), self.pitch * 0.42
                paint = mixed(self.looks[merge.value].colour, WHITE, 0.7)
                motion.flourishes.append(
                    burst(
                        GLIDE_SECONDS,
                        at,
                        paint,
                        icon="sparkle",
                        count=merge.value + 3,
                        speed=190,
                        size=20,
                        spread=reach,
                        gravity=60,
                    )
                )
        return motion
