"""`swipegym puzzles`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from ..arguments import Force, GameName, GameOptions, Import, find_users_module, parse_options

_JUDGE_HELP = "The agent that values the moves. By default, the game's strongest."


def puzzles(
    game: GameName,
    out: Annotated[Path, typer.Option(metavar="FILE.jsonl", help="The file to write.")],
    count: Annotated[int, typer.Option(help="How many puzzles to make.")] = 1000,
    split: Annotated[str, typer.Option(help="train or test. The two share no position.")] = "train",
    seed: Annotated[int, typer.Option(help="Which set of puzzles.")] = 0,
    judge: Annotated[
        str | None, typer.Option(metavar="AGENT", help=_JUDGE_HELP, callback=find_users_module)
    ] = None,
    option: GameOptions = None,
    force: Force = False,
    module: Import = None,
) -> None:
    """Write single-move tasks for language models, with a value for every move."""
    from ...agents.puzzles.making import make_puzzles

    options = parse_options(option, make_puzzles)
    rows = make_puzzles(game, count, split, seed, out=out, force=force, judge=judge, **options)
    kinds = ", ".join(
        f"{number:,} {name}" for name, number in Counter(row["difficulty"] for row in rows).most_common()
    )
    print(f"Wrote {count:,} {split} puzzles to {out}, judged by {rows[0]['judge']}: {kinds}")
