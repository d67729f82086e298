"""The HTML that a notebook shows for an env or a replay. Without OpenGL, that is the board as text."""

import base64
import html
import io
import itertools
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from ..envs.adapters.display import Display
from ..envs.batch import Batch
from ..envs.game import Game
from ..envs.replays.replay import Replay
from .camera import Camera
from .drawing.geometry import HEIGHT, WIDTH
from .gl.context import RenderError
from .scenes import EpisodeScene
from .stage import Stage, make_view
from .video import VideoWriter

_MOST_ENVS, _MOST_MOVES = 4, 200
_SHOWN_HEIGHT, _SHOWN_HEIGHT_OF_MANY = 480, 320
# A video is stored in the notebook, so it is kept short: it is sped up a little, and then loses its start.
_LONGEST_SECONDS, _FASTEST, _FPS = 15.0, 2.0, 30


def _data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _captioned(content: str, caption: str) -> str:
    return f"<div>{content}<p>{html.escape(caption)}</p></div>"


def _as_text(game: Game, states: np.ndarray, caption: str, error: RenderError) -> str:
    boards = "\n".join(str(Display(game, "ansi", None, False).render(state)) for state in states)
    return _captioned(f"<pre>{html.escape(boards)}</pre>", f"{caption} Shown as text: {error}")


def env_html(batch: Batch, symbols: bool) -> str:
    """Draw an env's current position, or those of the first few envs of a vector env.

    Args:
        batch: The env's batch, which is only read.
        symbols: Whether to mark colours with shapes too, for colour-blind players.

    Returns:
        HTML with the pictures in it.
    """
    game, states = batch.game, batch.states[:_MOST_ENVS].copy()
    if not batch.started:
        return _captioned("", f"{game.title}: call reset() to see a position.")
    caption, height = f"{game.title}.", _SHOWN_HEIGHT
    if batch.num_envs > 1:
        caption, height = f"{game.title}: {len(states)} of {batch.num_envs:,} envs.", _SHOWN_HEIGHT_OF_MANY
    camera, pictures = Camera(game, symbols=symbols), []
    try:
        for state in states:
            Image.fromarray(camera.still(state)).save(png := io.BytesIO(), "png")
            source, width = _data_url("image/png", png.getvalue()), height * camera.size[0] // HEIGHT
            pictures.append(f'<img alt="{html.escape(game.title)}" width="{width}" src="{source}">')
    except RenderError as error:
        return _as_text(game, states, caption, error)
    return _captioned(" ".join(pictures), caption)


def _last_moves(replay: Replay, count: int) -> Replay:
    """Return a replay of at most the last `count` moves."""
    if (first := len(replay.actions) - count) <= 0:
        return replay
    tail = Replay(replay.game, next(itertools.islice(replay.positions(), first - 1, None)))
    tail.players = replay.players
    tail.actions, tail.rests, tail.last = replay.actions[first:], replay.rests[first:], replay.last
    return tail


def _seconds_of_moves(replay: Replay) -> list[float]:
    stage, seconds = Stage(replay.game), []
    stage.show(replay.start[0])
    for move in replay.moves():
        stage.play(move, 0.0)
        seconds.append(stage.rests_at)
    return seconds


def replay_html(replay: Replay) -> str:
    """Make a short video of a replay. Of a long episode, the video shows the end.

    Args:
        replay: The episode to show.

    Returns:
        HTML with an MP4 in it.
    """
    game, total = replay.game, len(replay.actions)
    tail = _last_moves(replay, _MOST_MOVES)
    from_the_end = np.cumsum(seconds := _seconds_of_moves(tail)[::-1])
    count = max(int((from_the_end <= _LONGEST_SECONDS * _FASTEST).sum()), 1)
    speed = min(max(sum(seconds[:count]) / _LONGEST_SECONDS, 1.0), _FASTEST)
    caption = f"{game.title}: {total:,} move{'s' * (total != 1)}."
    width = WIDTH * make_view(game).screens
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "replay.mp4")
            VideoWriter(path, (width, HEIGHT), _FPS, speed).write(EpisodeScene(_last_moves(tail, count)))
            source = _data_url("video/mp4", path.read_bytes())
    except RenderError as error:
        return _as_text(game, replay.last, caption, error)
    if count < total:
        caption += f' The video shows the last {count:,}. For all, pass out="episode.mp4" to swipegym.record.'
    shown_width = width * _SHOWN_HEIGHT // HEIGHT
    return _captioned(f'<video controls width="{shown_width}" src="{source}"></video>', caption)
