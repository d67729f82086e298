"""The view of Words: letter tiles on green felt, with the latest words below the board."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from ....envs.compiling import from_python
from ....envs.events import Event, Kind
from ....envs.state.records import Record
from ....envs.words import LETTER_VALUES, Words
from ....envs.words.rules import WordsEvent, recent_words, standing_cells
from ...drawing import marks
from ...drawing.canvas import LEFT, RIGHT, Canvas
from ...drawing.colours import WHITE, Theme, colour, faded, mixed
from ...drawing.easing import ease_out, progress
from ...drawing.flourishes import burst
from ...drawing.geometry import WIDTH
from ...layouts.plate import Look, Tile
from ...sound import effects
from ...sound.cues import Cue
from ...tabletop.view import POP_SECONDS, TabletopView
from ...view import Motion
from .cards import CARD
from .colours import CREAM, DEEP_INK, LETTER_INK, LIT, PAPER
from .sounds import WALTZ, WORD

_READY, _MUTED_INK = colour("#ffdd80"), colour("#6f9a90")
_CHIP = {3: colour("#d3e9de"), 4: colour("#f7d9a8"), 5: colour("#f8cd5a")}
_LIGHT_SECONDS, _VANISH_SECONDS = 0.34, 0.14
_CHIP_COLUMNS, _CHIP_ROWS, _CHIP_WIDTH, _CHIP_HEIGHT, _CHIPS_TOP = 3, 2, 102, 32, 572
_sparkles = partial(burst, icon="sparkle", count=6, speed=200, size=20, spread=8, gravity=80)


@cache
def _compiled_for(*record_types: np.dtype) -> Callable[..., int]:
    return from_python(standing_cells)


class WordsView(TabletopView):
    game: Words
    cards = (CARD,)
    how_to = "Swipe to spell words of 3 to 5 letters."
    events = (Kind.SLID, Kind.SPAWNED, WordsEvent.WORD)
    endings = {"board_full": "Board full"}  # noqa: RUF012
    music = WALTZ
    theme = Theme(PAPER, DEEP_INK, PAPER, colour("#2f7d70"), WHITE, faded(colour("#cfe6da"), 0.6))
    board_colours = (colour("#2f7d70"), colour("#4a978a"))

    def __init__(self, game: Words) -> None:
        super().__init__(game)
        self._scratch = np.zeros(1, game.state_type)

    def prepare(self, state: Record) -> None:
        self.resting(state.cells.tolist())

    def resting(self, cells: list[int]) -> dict[int, Tile]:
        """Return the tiles at rest. A word that stands ready to score is raised and golden."""
        self._scratch["cells"], tiles = cells, super().resting(cells)
        ready = _compiled_for(self.game.state_type, self.game.tables.dtype)(
            self._scratch[0], self.game.tables[0]
        )
        for cell in (cell for cell in tiles if ready >> cell & 1):
            tiles[cell] = tiles[cell]._replace(
                look=tiles[cell].look._replace(colour=_READY, radiance=0.5), lift=4
            )
        return tiles

    def look(self, value: int) -> Look:
        return Look(CREAM, LETTER_INK, (marks.face, self.game.label(value), str(LETTER_VALUES[value])))

    def statistics(self, state: Record) -> dict[str, str]:
        words = recent_words(state, 1)
        return ({"last word": words[0][0].upper()} if words else {}) | super().statistics(state)

    def draw_backdrop(self, canvas: Canvas) -> None:
        super().draw_backdrop(canvas)
        canvas.text("RECENT WORDS", (WIDTH / 2, _CHIPS_TOP - 29), 11, _MUTED_INK)
        for index in range(_CHIP_COLUMNS * _CHIP_ROWS):
            canvas.shape(self._chip(index), 10, colour("#c3ddd1"), outline=1.5)

    def _chip(self, index: int) -> tuple[float, float, float, float]:
        row, column = divmod(index, _CHIP_COLUMNS)
        x, y = WIDTH / 2 + (column - 1) * (_CHIP_WIDTH + 7), _CHIPS_TOP + row * (_CHIP_HEIGHT + 7)
        return x, y, _CHIP_WIDTH, _CHIP_HEIGHT

    def draw_status(self, canvas: Canvas, state: Record) -> None:
        recent = list(enumerate(recent_words(state, _CHIP_COLUMNS * _CHIP_ROWS)))
        for index, (word, _) in recent:
            canvas.shape(self._chip(index), 10, _CHIP[len(word)])
        for index, (word, points) in recent:
            x, y, width, _ = self._chip(index)
            canvas.text(word.upper(), (x - width / 2 + 10, y), 15, DEEP_INK, LEFT, max_width=62)
            canvas.text(str(points), (x + width / 2 - 9, y), 14, colour("#c2571f"), RIGHT)

    def animate(self, before: Record, action: float, events: list[Event], after: Record) -> Motion:
        size = self.game.board_shape[0]
        slid = [event for event in events if event.kind == Kind.SLID]
        words = [
            range(event.source, event.target + 1, 1 if event.target - event.source < size else size)
            for event in events
            if event.kind == WordsEvent.WORD
        ]
        landed, final = [0] * size**2, after.cells.tolist()
        for event in slid:
            landed[event.target] = event.value
        # Letters light up one after another, in reading order.
        delays = {cell: 0.03 * place for word in words for place, cell in enumerate(word)}
        lights_at = self.layout.glide_seconds if any(event.source != event.target for event in slid) else 0.0
        vanishes_at = lights_at + _LIGHT_SECONDS
        spawns_at = vanishes_at + _VANISH_SECONDS if words else lights_at

        stays_full = self.stays_full(before, after)

        def draw(canvas: Canvas, time: float) -> None:
            if time < lights_at:
                return self.draw_tiles(canvas, self.gliding(events, time), stays_full)
            tiles = self.resting(landed if time < spawns_at else final)
            if time >= spawns_at:
                self.grow_spawned(tiles, events, time - spawns_at)
            else:
                zoom = 1 - progress(time, vanishes_at, _VANISH_SECONDS) ** 2
                for cell, delay in delays.items():
                    share = ease_out(progress(time, lights_at + delay, 0.12))
                    look = tiles[cell].look._replace(
                        colour=mixed(_READY, LIT, share), radiance=0.5 + 0.3 * share
                    )
                    tiles[cell] = tiles[cell]._replace(look=look, zoom=zoom, lift=4 + 7 * share)
            self.draw_tiles(canvas, tiles.values(), stays_full)

        motion = Motion(spawns_at + POP_SECONDS, draw, [Cue(0, effects.SLIDE)] if lights_at else [])
        if words:
            motion.cues.append(Cue(lights_at, WORD, max(map(len, words)), rumble_seconds=0.05))
            self.award(motion, lights_at, int(after.score - before.score))
        self.warn(motion, before, after)
        for cell in delays:
            at, paint = self.layout.face_centre(cell), mixed(LIT, WHITE, 0.25 * (cell % 3))
            motion.flourishes.append(_sparkles(vanishes_at + 0.05, at, paint))
        return motion
