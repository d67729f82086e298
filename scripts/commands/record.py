"""`swipegym record`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..arguments import (
    AgentName,
    Depth,
    Force,
    Fps,
    GameName,
    GameOptions,
    Import,
    Seconds,
    Size,
    Symbols,
    Versus,
    parse_options,
    parse_size,
)


def record(
    game: GameName,
    agent: AgentName,
    out: Annotated[Path, typer.Option(help="An .mp4, .gif or .replay file.")],
    versus: Versus = None,
    seed: Annotated[int, typer.Option(help="The episode's own seed.")] = 0,
    steps: Annotated[int | None, typer.Option(help="Stop after this many moves.")] = None,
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
    """Record an agent playing one episode."""
    from .. import recording

    video: dict[str, Any] = {"render_size": parse_size(size), "fps": fps, "speed": speed, "symbols": symbols}
    play: dict[str, Any] = {
        "versus": versus,
        "seed": seed,
        "steps": steps,
        "depth": depth,
        "seconds": seconds,
    }
    options = parse_options(option, recording.record)
    replay = recording.record(game, agent, out, force=force, **video, **play, **options)
    print(f"Recorded {len(replay.actions):,} moves in {out}")
