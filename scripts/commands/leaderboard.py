"""`swipegym leaderboard`."""

from pathlib import Path
from typing import Annotated

import typer

from ...envs import checks
from ...envs.registry import make_game


def leaderboard(
    tables: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TABLE]...", help="Such as 1M, 10M, pixels or agents. By default, all."),
    ] = None,
    game: Annotated[
        list[str] | None, typer.Option(help="Run only the rows of this game. Repeatable.")
    ] = None,
    results: Annotated[
        Path | None, typer.Option(help="The folder of stored results. By default, the package's own.")
    ] = None,
    runs: Annotated[Path, typer.Option(help="The folder for its runs.")] = Path("runs/leaderboard"),
    docs: Annotated[Path, typer.Option(help="The folder to write its page in.")] = Path("docs"),
    most: Annotated[int, typer.Option(min=2, help="At most this many episodes for each row.")] = 1000,
) -> None:
    """Train and score the rows that have no stored result, and write their tables. It can resume."""
    from ...agents.leaderboard.stored import FOLDER, Store
    from ...agents.leaderboard.tables import TABLES
    from ...agents.training.trainers import trainer
    from ..leaderboard.page import PAGE, publish
    from ..leaderboard.runner import Runner

    tables = [checks.one_of("a table", table, TABLES) for table in tables or TABLES]
    known = dict.fromkeys(row.game for table in tables for row in TABLES[table])
    games = [checks.one_of("--game", each, known) for each in game or known]
    trainer("ppo", make_game("2048"))  # Without the train extra, fail now and not halfway.
    if not docs.is_dir():
        raise ValueError(f"there is no folder {docs}: run this in a checkout, or pass --docs")
    runner = Runner(store := Store(results or FOLDER), runs)
    for table in tables:
        rows = [row._replace(episodes=min(row.episodes, most)) for row in TABLES[table]]
        runner.run([row for row in rows if row.game in games])
        publish(table, store.entries(rows), docs)
        print(f"Wrote the table {table} in {docs / PAGE}", flush=True)
