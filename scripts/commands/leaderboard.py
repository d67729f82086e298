"""`swipegym leaderboard`."""

from pathlib import Path
from typing import Annotated

import typer

from ...envs import checks
from ...envs.registry import make_game
from ..leaderboard.tracks import GAMES, TRACKS


def leaderboard(
    tracks: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TRACK]...", help=f"Of {', '.join(TRACKS)}. By default, all."),
    ] = None,
    runs: Annotated[Path, typer.Option(help="The folder for its runs and results.")] = Path(
        "runs/leaderboard"
    ),
    docs: Annotated[Path, typer.Option(help="The folder to write its page in.")] = Path("docs"),
    most: Annotated[int, typer.Option(min=2, help="At most this many episodes for each row.")] = GAMES,
) -> None:
    """Train and score a track's agents, and write its table. Run it again to resume after a stop."""
    from ...agents.training.trainers import trainer
    from ..leaderboard.page import PAGE, publish
    from ..leaderboard.runner import Runner

    tracks = [checks.one_of("a track", track, TRACKS) for track in tracks or TRACKS]
    trainer("ppo", make_game("2048"))  # Without the train extra, fail now and not halfway.
    if not docs.is_dir():
        raise ValueError(f"there is no folder {docs}: run this in a checkout, or pass --docs")
    runner = Runner(runs)
    for track in tracks:
        runner.run(rows := [row._replace(games=min(row.games, most)) for row in TRACKS[track]])
        publish(runner, track, rows, docs)
        print(f"Wrote the {track} track in {docs / PAGE}", flush=True)
