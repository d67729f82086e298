"""`record`: episodes of agents, as replays or a video."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, overload

from ..agents.evaluation.episodes import play_one
from ..agents.loading import AgentSource
from ..agents.players import Players, load_players
from ..envs import checks
from ..envs.replays.file import write_replay
from ..envs.replays.replay import Replay
from ..envs.system.files import check_new_file
from .judges import load_judge
from .videos import MOST_EPISODES, Video

_Out = str | os.PathLike[str] | None


@overload
def record(
    env_id: str, agent: AgentSource, out: _Out = None, *, episodes: None = None, **options: Any
) -> Replay: ...
@overload
def record(
    env_id: str, agent: AgentSource, out: _Out = None, *, episodes: int, **options: Any
) -> list[Replay]: ...
@overload
def record(env_id: str, agent: list[Any], out: _Out = None, **options: Any) -> list[Replay]: ...
def record(
    env_id: str,
    agent: AgentSource | list[Any],
    out: _Out = None,
    *,
    versus: AgentSource | None = None,
    seed: int = 0,
    steps: int | None = None,
    episodes: int | None = None,
    grid_columns: int | None = None,
    overlay: bool = False,
    judge: AgentSource | None = None,
    render_size: tuple[int, int] | None = None,
    fps: int | None = None,
    speed: float = 1.0,
    symbols: bool = False,
    depth: int | None = None,
    seconds: float | None = None,
    force: bool = False,
    **options: Any,
) -> Replay | list[Replay]:
    """Record an agent playing an episode, several agents side by side, or a grid of episodes.

    This needs no display or sound device. A video holds at most 64 episodes.

    Args:
        env_id: The game's id or short name, such as `"swipegym/2048-v0"` or `"2048"`.
        agent: Whatever `load` takes, or a list of such agents, which all play the same seeds.
        out: An `.mp4`, `.gif` or `.replay` file to write. By default nothing is written.
        versus: The opponent. It turns a one-player game into its two-player game.
        seed: The episode's own seed, such as one of a result's `seeds`.
        steps: The most moves to record.
        episodes: How many episodes each agent plays, on the seeds from `seed` up.
        grid_columns: The number of columns in a video of several episodes. By default, up to five agents
            have a column each, and otherwise the boards are made as large as they can be.
        overlay: Whether the video has the inspector's panel, with the agent's values and the score's graph.
        judge: A stronger agent, whose values the overlay shows too, with the worst moves marked.
        render_size: The video's width and height. The default is 450 × 800 for each screen, or 1280 × 720
            for several episodes. A GIF's default is three fifths of that.
        fps: The video's frames a second. The default is 60, or 25 in a GIF.
        speed: How many times faster than life the video plays.
        symbols: Whether to mark each colour with a shape too.
        depth: How many moves a searching agent looks ahead, where 1 is no search.
        seconds: How long a searching agent may take for a move, in place of a fixed depth.
        force: Whether to replace `out` if it exists.
        **options: The game's options, `max_episode_steps`, and `obs_type` with the options that go with it.

    Returns:
        The replay, which a notebook shows as a video. With `episodes` or a list of agents, it is a list of
        replays, by seed and then by agent.
    """
    suffix = ""
    if path := None if out is None else Path(out):
        suffix = checks.one_of(f"the suffix of {path.name}", path.suffix.lower(), (".mp4", ".gif", ".replay"))
        check_new_file(path, force)
    is_list = isinstance(agent, list | tuple)
    sources: Any = agent if is_list else [agent]
    first, count = checks.whole_number("seed", seed, 0), 1 if episodes is None else episodes
    seeds = range(first, first + checks.whole_number("episodes", count, 1, MOST_EPISODES))
    count = checks.whole_number("agents times episodes", len(sources) * len(seeds), 1, MOST_EPISODES)
    if suffix == ".replay" and count > 1:
        raise ValueError("a .replay file holds one episode: write an .mp4 or .gif, or record each by itself")
    if suffix not in (".mp4", ".gif") and (overlay or judge is not None):
        raise ValueError("overlay and judge are for a video: write an .mp4 or .gif")
    line_up = _load_all(env_id, sources, versus, options, depth, seconds)
    if steps is not None:
        line_up = [each._replace(max_steps=checks.whole_number("steps", steps, 1)) for each in line_up]
    env_id, game, video = line_up[0].env_id, line_up[0].agents.game, None
    if path and suffix != ".replay":
        columns = grid_columns if grid_columns is not None or not 1 < len(line_up) <= 5 else len(line_up)
        judging = load_judge(env_id, game, judge)
        video = Video(path, game, count, render_size, fps, speed, symbols, overlay, judging, columns)
    with_values = video.overlay if video else suffix == ".replay"
    replays = [
        play_one(agents, each, max_steps, names, with_values)
        for each in seeds
        for _, agents, max_steps, names in line_up
    ]
    if video:
        video.write(replays, [_label(replay, len(line_up) > 1, len(seeds) > 1) for replay in replays])
    elif path:
        write_replay(path, env_id, replays[0])
    return replays if is_list or episodes is not None else replays[0]


def _load_all(env_id: str, sources: Sequence[AgentSource], *arguments: Any) -> list[Players]:
    """Load agents that must all play one game. A trained agent brings the options of its run."""
    first, *others = line_up = [load_players(env_id, source, *arguments) for source in sources]
    for other in others:
        if (options := other.agents.game.options) != first.agents.game.options:
            raise ValueError(
                f"{first.names[0]} plays with {checks.show(first.agents.game.options)}, but {other.names[0]} "
                f"with {checks.show(options)}: give the options that they should share"
            )
    return line_up


def _label(replay: Replay, agents_differ: bool, seeds_differ: bool) -> str:
    return ", ".join([replay.players[0]] * agents_differ + [f"seed {replay.seed}"] * seeds_differ)
