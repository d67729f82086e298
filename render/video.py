"""Turns a scene into an MP4 or a GIF, a frame at a time."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

import av
import av.filter
import numpy as np
from av.container import OutputContainer
from av.filter.context import FilterContext

from ..envs import checks
from ..envs.adapters.display import frame_size
from ..envs.system.files import replacing
from .camera import render_frames
from .drawing.canvas import Draw
from .scenes import Scene
from .sound.cues import Cue
from .sound.mixer import Mixer
from .sound.synthesis import RATE

OPENING_SECONDS, CLOSING_SECONDS, ENDING_SECONDS = 0.4, 0.8, 2.5
SCREEN_SIZE, GRID_SIZE = (450, 800), (1280, 720)
_PALETTE_FPS = 7
# Video players guess any colour tag that is missing. These are FFmpeg's codes for sRGB's primaries and curve,
# and for the converter's own matrix and range.
_COLOUR_TAGS = {"color_primaries": 1, "color_trc": 13, "colorspace": 6, "color_range": 1}
_FADE_SAMPLES = RATE // 2
# GIF counts time in hundredths of a second.
_DEFAULTS = {".mp4": (1.0, 60), ".gif": (0.6, 25)}


class Shot(NamedTuple):
    """One frame of a video, with its sounds."""

    picture: np.ndarray
    """The pixels, as RGBA."""
    cues: list[Cue]
    """The sounds that were cued since the last shot, on the video's clock."""


class VideoWriter:
    """Writes a scene as an MP4 with sound, or as a GIF, in constant memory.

    The options are checked at once, so that a mistake shows before a long episode is played.

    Args:
        path: The file to write. Its suffix, .mp4 or .gif, picks the format.
        size: The width and height, in pixels. The default is `usual_size` in an MP4, and three fifths of that
            in a GIF.
        fps: Frames per second. The default is 60 in an MP4, and 25 in a GIF.
        speed: How many times faster than normal the moves play, from 0.05 to 1000.
        usual_size: The size that suits the scene.

    Raises:
        ValueError: If the suffix is unknown, or an option is out of range.
    """

    def __init__(
        self,
        path: Path,
        size: tuple[int, int] | None = None,
        fps: int | None = None,
        speed: float = 1.0,
        usual_size: tuple[int, int] = SCREEN_SIZE,
    ) -> None:
        self.path = path
        self._kind = checks.one_of(f"the suffix of {path.name}", path.suffix.lower(), _DEFAULTS)
        zoom, default_fps = _DEFAULTS[self._kind]
        self.size = frame_size(size or [round(side * zoom) for side in usual_size], "size")
        self.fps = checks.whole_number(
            "fps", default_fps if fps is None else fps, 1, 50 if self._kind == ".gif" else 240
        )
        self.speed = speed
        if not 0.05 <= speed <= 1000:
            raise ValueError(f"speed must be from 0.05 to 1000, not {speed}")
        if self._kind == ".mp4" and (self.size[0] % 2 or self.size[1] % 2):
            raise ValueError(f"an MP4's width and height must be even, not {self.size}")

    def film(self, scene: Scene, fps: int, on_move: Callable[[], object] = lambda: None) -> Iterator[Shot]:
        """Render a scene a frame at a time. Each move begins as the one before comes to rest.

        Args:
            scene: What to render.
            fps: Frames per second.
            on_move: Called after each move, to show progress.

        Yields:
            Each frame, with its sounds.
        """
        cues: list[Cue] = []
        for picture in render_frames(self.size, scene.backdrop, self._draws(scene, fps, cues, on_move)):
            yield Shot(picture, [*cues])
            cues.clear()

    def _draws(
        self, scene: Scene, fps: int, cues: list[Cue], on_move: Callable[[], object]
    ) -> Iterator[Draw]:
        """Give what draws each frame, and add each move's sounds to `cues` as the move begins."""
        scene.rewind()
        speed, frame = self.speed, 0

        def until(time: float) -> Iterator[Draw]:
            nonlocal frame
            while (moment := frame / fps * speed) < time:
                yield partial(scene.draw, now=moment)
                frame += 1

        yield from until(now := OPENING_SECONDS * speed)
        while (sounds := scene.play_next(now)) is not None:
            cues += [cue._replace(time=cue.time / speed) for cue in sounds]
            yield from until(now := scene.rests_at)
            on_move()
        yield from until(now + speed * (ENDING_SECONDS if scene.has_ended else CLOSING_SECONDS))

    def write(self, scene: Scene, on_move: Callable[[], object] = lambda: None) -> None:
        """Write the video. An existing file is replaced only once the new one is complete.

        Args:
            scene: What to render.
            on_move: Called after each move, to show progress.
        """
        shots = self.film(scene, self.fps, on_move)
        # With its index first, an MP4 can play before it has been downloaded.
        options = {"movflags": "+faststart"} if self._kind == ".mp4" else {}
        with (
            replacing(self.path) as part,
            av.open(str(part.absolute()), "w", container_options=options) as container,
        ):
            write = self._write_gif if self._kind == ".gif" else self._write_mp4
            write(container, scene, shots)

    def _frame(self, index: int, shot: Shot) -> av.VideoFrame:
        frame = av.VideoFrame.from_numpy_buffer(shot.picture, "rgba")
        frame.pts, frame.time_base = index, Fraction(1, self.fps)
        return frame

    def _write_mp4(self, container: OutputContainer, scene: Scene, shots: Iterator[Shot]) -> None:
        video = container.add_stream("libx264", self.fps, {"preset": "veryfast", "crf": "20"})
        video.width, video.height = self.size
        video.thread_type = "FRAME"  # One frame is encoded while the next is drawn.
        for name, code in _COLOUR_TAGS.items():
            setattr(video.codec_context, name, code)
        audio, mixer = container.add_stream("aac", RATE, layout="stereo"), Mixer(scene.music)

        def sound_until(end: int, fade: bool = False) -> None:
            first, samples = mixer.position, mixer.read(end - mixer.position)
            if len(samples):
                samples *= np.linspace(1, 0, len(samples))[:, None] if fade else 1
                frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", "stereo")
                frame.sample_rate, frame.pts, frame.time_base = RATE, first, Fraction(1, RATE)
                container.mux(audio.encode(frame))

        # The sound lags the pictures, so that every cue is known in time and the last stretch can fade out.
        index = 0
        for index, shot in enumerate(shots):
            container.mux(video.encode(self._frame(index, shot)))
            for cue in shot.cues:
                mixer.add(cue)
            sound_until(max(index * RATE // self.fps - _FADE_SAMPLES, 0))
        sound_until((index + 1) * RATE // self.fps, fade=True)
        container.mux(video.encode())
        container.mux(audio.encode())

    def _source(self, graph: av.filter.Graph) -> FilterContext:
        width, height = self.size
        return graph.add_buffer(width=width, height=height, format="rgba", time_base=Fraction(1, self.fps))  # pyright: ignore

    def _palette(self, scene: Scene) -> av.VideoFrame:
        """Choose the GIF's colours in a quick first pass. A single pass would keep every frame in memory."""
        graph = av.filter.Graph()
        graph.link_nodes(self._source(graph), graph.add("palettegen"), graph.add("buffersink")).configure()
        for index, shot in enumerate(self.film(scene, _PALETTE_FPS)):
            graph.push(self._frame(index, shot))
            with suppress(BlockingIOError):  # Frames pile up in a graph until something is asked of it.
                graph.pull()
        graph.push(None)
        return cast(av.VideoFrame, graph.pull())

    def _write_gif(self, container: OutputContainer, scene: Scene, shots: Iterator[Shot]) -> None:
        palette = self._palette(scene)
        graph = av.filter.Graph()
        pictures = self._source(graph)
        palettes = graph.add_buffer(
            width=16, height=16, format=palette.format, time_base=Fraction(1, self.fps)
        )
        mapper, sink = graph.add("paletteuse", "dither=none:diff_mode=rectangle"), graph.add("buffersink")
        pictures.link_to(mapper, 0, 0)
        palettes.link_to(mapper, 0, 1)
        mapper.link_to(sink)
        graph.configure()
        palette.pts = 0
        palettes.push(palette)
        palettes.push(None)
        video = container.add_stream("gif", self.fps)
        video.width, video.height, video.pix_fmt = *self.size, "pal8"

        def send(frame: av.VideoFrame | None) -> None:
            pictures.push(frame)
            with suppress(BlockingIOError, EOFError):
                while True:
                    container.mux(video.encode(cast(av.VideoFrame, sink.pull())))

        for index, shot in enumerate(shots):
            send(self._frame(index, shot))
        send(None)
        container.mux(video.encode())
