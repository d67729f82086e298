"""Puts the subcommands together. Each imports what is slow only when it runs."""

import sys

import typer

from ..render.context import RenderError
from . import bench, evaluate, leaderboard, listing, play, record, replay, train, watch

app = typer.Typer(
    help="Reinforcement-learning environments made from phone puzzle games.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("list")(listing.list_games)
for command in (
    play.play,
    watch.watch,
    train.train,
    evaluate.evaluate,
    record.record,
    replay.replay,
    bench.bench,
    leaderboard.leaderboard,
):
    app.command()(command)


def main() -> None:
    try:
        app(prog_name="swipegym")
    except (ValueError, OSError, ModuleNotFoundError, RenderError) as error:
        sys.exit(f"swipegym: {error}")
