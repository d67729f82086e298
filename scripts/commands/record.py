"""`swipegym record`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...envs import checks
from ...envs.system.files import check_new_file
from ...envs.system.progress import progress_bar
from ..arguments import (
    AgentName,
    Depth,
    Force,
    GameName,
    GameOptions,
    Import,
    Think,
    Versus,
    parse_size,
)
from ..players import load_players

if TYPE_CHECKING:
    from ...envs.replays.replay import Replay
    from ...render.video import VideoWriter

Size = Annotated[str | None, typer.Option(metavar="WxH", help="By default 450x800, or 270x480 for a GIF.")]
Fps = Annotated[int | None, typer.Option(help="By default 60, or 25 for a GIF.")]
Symbols = Annotated[bool, typer.Option("--symbols", help="Mark colours with shapes too.")]
Speed = Annotated[float, typer.Option(help="How much faster than life the game plays.")]
_SUFFIXES = (".mp4", ".gif", ".replay")


def record(
    game: GameName,
    agent: AgentName,
    out: Annotated[Path, typer.Option(help="An .mp4, .gif or .replay file.")],
    versus: Versus = None,
    seed: Annotated[int, typer.Option(help="The game's seed.")] = 0,
    steps: Annotated[int | None, typer.Option(help="Stop after this many moves.")] = None,
    size: Size = None,
    fps: Fps = None,
    speed: Speed = 1.0,
    symbols: Symbols = False,
    depth: Depth = None,
    think: Think = None,
    option: GameOptions = None,
    force: Force = False,
    module: Import = None,
) -> None:
    """Record an agent playing one game."""
    from ...agents.evaluation.games import play_one
    from ...envs.replays.file import write_replay
    from ...render.stage import make_view
    from ...render.video import VideoWriter

    kind = checks.one_of(f"the suffix of {out.name}", out.suffix.lower(), _SUFFIXES)
    check_new_file(out, force)
    env_id, player, limit = load_players(game, agent, versus, option, depth, think)
    shape = (parse_size(size), fps, speed, symbols, make_view(player.game).screens)
    writer = None if kind == ".replay" else VideoWriter(out, *shape)
    limit = limit if steps is None else checks.whole_number("steps", steps, 1)
    replay = play_one(player, seed, limit)
    if writer:
        write_video(writer, replay)
    else:
        write_replay(out, env_id, replay)
        print(f"Recorded {len(replay.actions):,} moves in {out}")


def write_video(writer: "VideoWriter", replay: "Replay") -> None:
    with progress_bar() as bar:
        task = bar.add_task("recording", total=len(replay.actions), note="")
        writer.write(replay, lambda: bar.advance(task))
    print(f"Recorded {len(replay.actions):,} moves in {writer.path}")
