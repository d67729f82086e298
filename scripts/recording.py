"""`record`: one episode of an agent, as a replay or a video."""

import os
from pathlib import Path
from typing import Any

from ..agents.evaluation.episodes import play_one
from ..agents.loading import AgentSource
from ..agents.players import load_players
from ..envs import checks
from ..envs.replays.file import write_replay
from ..envs.replays.replay import Replay
from ..envs.system.files import check_new_file
from ..envs.system.progress import progress_bar
from ..render.stage import make_view
from ..render.video import VideoWriter


def record(
    env_id: str,
    agent: AgentSource,
    out: str | os.PathLike[str] | None = None,
    *,
    versus: AgentSource | None = None,
    seed: int = 0,
    steps: int | None = None,
    render_size: tuple[int, int] | None = None,
    fps: int | None = None,
    speed: float = 1.0,
    symbols: bool = False,
    depth: int | None = None,
    seconds: float | None = None,
    force: bool = False,
    **options: Any,
) -> Replay:
    """Record an agent playing one episode. This needs no display or sound device.

    Args:
        env_id: The game's id or short name, such as `"swipegym/2048-v0"` or `"2048"`.
        agent: Whatever `load` takes.
        out: An `.mp4`, `.gif` or `.replay` file to write. By default nothing is written.
        versus: The opponent. It turns a one-player game into its two-player game.
        seed: The episode's own seed, such as one of a result's `seeds`.
        steps: The most moves to record.
        render_size: The video's width and height. The default is 450 × 800 for each board, or 270 × 480 in
            a GIF.
        fps: The video's frames a second. The default is 60, or 25 in a GIF.
        speed: How many times faster than life the video plays.
        symbols: Whether to mark each colour with a shape too.
        depth: How many moves a searching agent looks ahead, where 1 is no search.
        seconds: How long a searching agent may take for a move, in place of a fixed depth.
        force: Whether to replace `out` if it exists.
        **options: The game's options, `max_episode_steps`, and `obs_type` with the options that go with it.

    Returns:
        The replay, which a notebook shows as a video.
    """
    suffix = ""
    if path := None if out is None else Path(out):
        suffix = checks.one_of(f"the suffix of {path.name}", path.suffix.lower(), (".mp4", ".gif", ".replay"))
        check_new_file(path, force)
    env_id, agents, max_steps = load_players(env_id, agent, versus, options, depth, seconds)
    writer = None
    if path and suffix != ".replay":  # It checks its arguments before the episode is played.
        writer = VideoWriter(path, render_size, fps, speed, symbols, make_view(agents.game).screens)
    replay = play_one(agents, seed, max_steps if steps is None else checks.whole_number("steps", steps, 1))
    if writer:
        write_video(writer, replay)
    elif path:
        write_replay(path, env_id, replay)
    return replay


def write_video(writer: VideoWriter, replay: Replay) -> None:
    with progress_bar() as bar:
        task = bar.add_task("recording", total=len(replay.actions), note="")
        writer.write(replay, lambda: bar.advance(task))
