"""What a video can show: one episode, or many in a grid. The inspector has a scene too."""

import math
from collections.abc import Iterator, Sequence
from typing import Protocol

from ..envs.replays.replay import Move, Replay
from .drawing.canvas import LEFT, RIGHT, Backdrop, Canvas
from .drawing.colours import faded, mixed
from .drawing.geometry import HEIGHT, WIDTH, Rect
from .drawing.marks import shortened
from .inspector.scene import InspectedScene
from .sound.cues import Cue, Tune
from .stage import Stage

# These lengths are in the logical pixels of one board.
_GAP, _CAPTION_HEIGHT, _CAPTION_WIDTH, _MARGIN = 8, 76, 220, 16


class Scene(Protocol):
    """Plays its moves one after another, on a clock that the caller keeps."""

    backdrop: Backdrop
    music: Tune

    @property
    def rests_at(self) -> float:
        """The time at which the latest move comes to rest."""
        ...

    @property
    def has_ended(self) -> bool:
        """Whether there is an ending to linger on."""
        ...

    def rewind(self) -> None:
        """Go back to before the first move."""

    def play_next(self, now: float) -> list[Cue] | None:
        """Begin the next move's animation, and return its sounds, or None if there are no more moves."""

    def draw(self, canvas: Canvas, now: float) -> None:
        """Draw the scene over the backdrop, as it is at a time."""


class EpisodeScene:
    """Shows one episode, as a player sees it.

    Args:
        replay: The episode.
        symbols: Whether to mark colours with shapes too, for colour-blind players.
    """

    def __init__(self, replay: Replay, symbols: bool = False) -> None:
        self.replay, self.stage = replay, Stage(replay.game, symbols)
        view = self.stage.view
        view.name_players(replay.players or view.default_names)
        self.backdrop, self.music, self.box = self.stage.backdrop, view.music, view.board_box
        self.draw = self.stage.draw
        self.rewind()

    def rewind(self) -> None:
        self.stage.show(self.replay.start[0])
        self._moves: Iterator[Move] = self.replay.moves()

    @property
    def rests_at(self) -> float:
        return self.stage.rests_at

    @property
    def has_ended(self) -> bool:
        return bool(self.stage.state.ending)

    def play_next(self, now: float) -> list[Cue] | None:
        return self.stage.play(move, now) if (move := next(self._moves, None)) else None


class GridScene:
    """Shows episodes of one game in a grid, in step move by move, with music but no sound effects.

    An `EpisodeScene` shows only its board, with a caption. An `InspectedScene` shows whole.

    Args:
        scenes: The episodes, in reading order.
        labels: The first line of each caption.
        size: The width and height of the frame that the grid should fill.
        columns: The number of columns. By default, whichever makes the boards large and leaves few gaps.
    """

    def __init__(
        self,
        scenes: Sequence[EpisodeScene | InspectedScene],
        labels: Sequence[str],
        size: tuple[int, int],
        columns: int | None = None,
    ) -> None:
        self._scenes, self._labels, self._size = scenes, [shortened(label, 30) for label in labels], size
        self.music, self._theme, self._box = scenes[0].music, scenes[0].stage.view.theme, scenes[0].box
        self._has_captions = isinstance(scenes[0], EpisodeScene)
        captions = [(0, _CAPTION_HEIGHT), (_CAPTION_WIDTH, 0)] if self._has_captions else [(0, 0)]
        counts = [columns] if columns else range(1, len(scenes) + 1)

        def merit(layout: tuple[int, tuple[int, int]]) -> float:
            filled = len(scenes) / (layout[0] * math.ceil(len(scenes) / layout[0]))
            return self._scale(*layout) * filled**2

        columns, self._caption = max(
            ((count, caption) for count in counts for caption in captions), key=merit
        )
        scale, rows = self._scale(columns, self._caption), math.ceil(len(scenes) / columns)
        width, height = self._cell_size(self._caption)
        self._cells = [
            Rect(
                WIDTH / 2 + (index % columns - (columns - 1) / 2) * width,
                HEIGHT / 2 + (index // columns - (rows - 1) / 2) * height,
                width - _GAP,
                height - _GAP,
            )
            for index in range(len(scenes))
        ]
        page = mixed(self._theme.page, self._theme.ink, 0.16)
        self.backdrop = Backdrop(object(), page, self._draw_backdrop, (size[0] / scale, size[1] / scale))

    def _cell_size(self, caption: tuple[int, int]) -> tuple[float, float]:
        return self._box.width + caption[0] + _GAP, self._box.height + caption[1] + _GAP

    def _scale(self, columns: int, caption: tuple[int, int]) -> float:
        (width, height), rows = self._cell_size(caption), math.ceil(len(self._scenes) / columns)
        return min(self._size[0] / (columns * width + _GAP), self._size[1] / (rows * height + _GAP))

    def rewind(self) -> None:
        for scene in self._scenes:
            scene.rewind()

    @property
    def rests_at(self) -> float:
        return max(scene.rests_at for scene in self._scenes)

    @property
    def has_ended(self) -> bool:
        return any(scene.has_ended for scene in self._scenes)

    def play_next(self, now: float) -> list[Cue] | None:
        begun = [scene.play_next(now) is not None for scene in self._scenes]
        return [] if any(begun) else None

    def _each_pane(self, canvas: Canvas) -> Iterator[EpisodeScene | InspectedScene]:
        """Give each scene in turn, with the canvas set so that its `box` lands in its cell."""
        box, (beside, above) = self._box, self._caption
        for scene, cell in zip(self._scenes, self._cells, strict=True):
            with canvas.shifted(cell.x - beside / 2 - box.x, cell.y + above / 2 - box.y), canvas.clipped(box):
                yield scene

    def _draw_backdrop(self, canvas: Canvas) -> None:
        for cell in self._cells:
            canvas.shape(cell, 0, self._theme.page)
        for scene in self._each_pane(canvas):
            scene.backdrop.draw(canvas)

    def draw(self, canvas: Canvas, now: float) -> None:
        for scene in self._each_pane(canvas):
            if not self._has_captions:
                scene.draw(canvas, now)
                continue
            scene.stage.draw_board(canvas, now)
            scene.stage.draw_flourishes(canvas, now)
            if scene.has_ended and now >= scene.rests_at:
                canvas.shape(self._box, 0, faded(self._theme.page, 0.45))
        for scene, label, cell in zip(self._scenes, self._labels, self._cells, strict=True):
            if self._has_captions:
                self._draw_caption(canvas, scene.stage, label, cell, now)

    def _draw_caption(self, canvas: Canvas, stage: Stage, label: str, cell: Rect, now: float) -> None:
        state, ink, (beside, _) = stage.state, self._theme.ink, self._caption
        is_over = state.ending and now >= stage.rests_at
        status = stage.view.ending_title(state) if is_over else f"move {state.steps:,}"
        score = f"{stage.score_at(now):,}"
        if stage.view.game.players > 1:
            score = "{:,} to {:,}".format(*state.scores)
        right, top = cell.x + cell.width / 2 - _MARGIN, cell.y - cell.height / 2
        if beside:
            left, room = right + _MARGIN + 6 - beside, beside - _MARGIN - 6
            canvas.text(label, (left, cell.y - 62), 28, ink, LEFT, max_width=room)
            canvas.text(score, (left, cell.y), 52, ink, LEFT, max_width=room)
            canvas.text(status, (left, cell.y + 62), 26, faded(ink, 0.75), LEFT, max_width=room)
        else:
            left, room = cell.x - cell.width / 2 + _MARGIN, cell.width / 2 - _MARGIN
            canvas.text(label, (left, top + 28), 24, ink, LEFT, max_width=2 * room)
            canvas.text(status, (left, top + 58), 18, faded(ink, 0.75), LEFT, max_width=room)
            canvas.text(score, (right, top + 56), 28, ink, RIGHT, max_width=room)
