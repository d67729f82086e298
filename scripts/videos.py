"""Chooses the scene and the size for a video of one or more episodes, and writes it."""

from collections.abc import Sequence
from pathlib import Path

from ..envs import checks
from ..envs.game import Game
from ..envs.replays.replay import Replay
from ..envs.system.progress import progress_bar
from ..render.inspector.scene import InspectedScene
from ..render.inspector.timeline import Judge, Timeline
from ..render.scenes import EpisodeScene, GridScene
from ..render.stage import make_view
from ..render.video import GRID_SIZE, SCREEN_SIZE, VideoWriter

MOST_EPISODES = 64


class Video:
    """A video of some episodes. Its arguments are checked at once, before the episodes are played.

    Args:
        path: The .mp4 or .gif file to write.
        game: The game that the episodes are of.
        count: The number of episodes. Several make a grid.
        size: The width and height, in pixels, or None for the default.
        fps: Frames per second, or None for the default.
        speed: How many times faster than normal the moves play.
        symbols: Whether to mark colours with shapes too.
        overlay: Whether each episode has the inspector's panel beside it.
        judge: Who judges the moves in that panel. A judge turns the overlay on.
        columns: The number of columns in a grid, or None to choose it.
    """

    def __init__(
        self,
        path: Path,
        game: Game,
        count: int,
        size: tuple[int, int] | None = None,
        fps: int | None = None,
        speed: float = 1.0,
        symbols: bool = False,
        overlay: bool = False,
        judge: Judge | None = None,
        columns: int | None = None,
    ) -> None:
        self._symbols, self._judge, self.overlay = symbols, judge, overlay or judge is not None
        self._columns = None if columns is None else checks.whole_number("grid_columns", columns, 1, count)
        screens = make_view(game).screens + self.overlay
        usual_size = GRID_SIZE if count > 1 else (SCREEN_SIZE[0] * screens, SCREEN_SIZE[1])
        self._writer = VideoWriter(path, size, fps, speed, usual_size)

    def _scene_of(self, replay: Replay) -> EpisodeScene | InspectedScene:
        if not self.overlay:
            return EpisodeScene(replay, self._symbols)
        (timeline := Timeline(replay, self._judge)).finish()
        return InspectedScene(timeline, self._symbols)

    def write(self, replays: Sequence[Replay], labels: Sequence[str] = ()) -> None:
        """Write the video. In a grid, each episode's caption begins with its label."""
        with progress_bar() as bar:
            task = bar.add_task("recording", total=max(len(replay.actions) for replay in replays), note="")
            scenes = [*map(self._scene_of, replays)]
            scene = GridScene(scenes, labels, self._writer.size, self._columns) if scenes[1:] else scenes[0]
            self._writer.write(scene, lambda: bar.advance(task))
