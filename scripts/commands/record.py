"""`swipegym record`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..arguments import (
    AgentNames,
    Depth,
    Force,
    Fps,
    GameName,
    GameOptions,
    Import,
    JudgeName,
    Overlay,
    Seconds,
    Size,
    Symbols,
    Versus,
    parse_options,
    parse_size,
)


def record(
    game: GameName,
    agent: AgentNames,
    out: Annotated[Path, typer.Option(help="An .mp4, .gif or .replay file.")],
    versus: Versus = None,
    seed: Annotated[int, typer.Option(help="The episode's own seed.")] = 0,
    steps: Annotated[int | None, typer.Option(help="Stop after this many moves.")] = None,
    episodes: Annotated[
        int | None, typer.Option(help="Show a grid of this many episodes, on the seeds from --seed up.")
    ] = None,
    grid_columns: Annotated[int | None, typer.Option(help="The number of columns in the grid.")] = None,
    overlay: Overlay = False,
    judge: JudgeName = None,
    size: Size = None,
    fps: Fps = None,
    speed: Annotated[float, typer.Option(help="How many times faster than life the video plays.")] = 1.0,
    symbols: Symbols = False,
    depth: Depth = None,
    seconds: Seconds = None,
    option: GameOptions = None,
    force: Force = False,
    module: Import = None,
) -> None:
    """Record an agent playing an episode, several agents side by side, or a grid of episodes."""
    from .. import recording

    video: dict[str, Any] = {"render_size": parse_size(size), "fps": fps, "speed": speed, "symbols": symbols}
    video |= {"episodes": episodes, "grid_columns": grid_columns, "overlay": overlay, "judge": judge}
    play: dict[str, Any] = {
        "versus": versus,
        "seed": seed,
        "steps": steps,
        "depth": depth,
        "seconds": seconds,
    }
    options = parse_options(option, recording.record)
    replays = recording.record(game, agent, out, force=force, **video, **play, **options)
    moves = sum(len(replay.actions) for replay in replays)
    print(f"Recorded {moves:,} moves{f' of {len(replays)} episodes' * (len(replays) > 1)} in {out}")
