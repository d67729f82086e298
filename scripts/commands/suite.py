"""`swipegym suite`."""

import json
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from ...envs.system.files import free_path
from ..arguments import AsJson, Force, ScoreKey, find_users_module, parse_options

_AGENTS_HELP = (
    "An agent's name, MODULE:NAME, or a path with {game} in it and perhaps {seed}. LABEL=AGENT names one, or "
    "pools several training seeds."
)


def _by_label(arguments: list[str]) -> dict[str, list[str]]:
    """A label ends at the first "=". An argument that begins with ./ or / is all path."""
    labelled: dict[str, list[str]] = {}
    for argument in arguments:
        label, _, source = (
            ("", "", "") if argument.startswith(("./", "../", "/")) else argument.partition("=")
        )
        labelled.setdefault(label if source else argument, []).append(source or argument)
        find_users_module(source or argument)
    return labelled


def suite(
    agents: Annotated[list[str], typer.Argument(metavar="AGENT...", help=_AGENTS_HELP)],
    table: Annotated[
        str | None, typer.Option(help="The leaderboard's table to compare with: 1M, 10M or pixels.")
    ] = None,
    episodes: Annotated[int, typer.Option(help="How many episodes each run plays of each game.")] = 1000,
    physics: Annotated[bool, typer.Option("--physics", help="Add Black To White on physics.")] = False,
    curves: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL=PATH", help="An agent's learning curves, with {game} in the path."),
    ] = None,
    score_key: ScoreKey = None,
    option: Annotated[
        list[str] | None,
        typer.Option("--option", "-o", metavar="NAME=VALUE", help="Such as obs_type=pixels."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The figure, as .png, .pdf or .svg. By default, a new suite-N.png.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Evaluate agents on the four games, and print and plot them beside the leaderboard's."""
    from ...agents.leaderboard.suite import evaluate_suite

    drawn = {label: paths if paths[1:] else paths[0] for label, paths in _by_label(curves or []).items()}
    terms = {
        "episodes": episodes,
        "physics": physics,
        "curves": drawn,
        "score_key": score_key,
        "force": force,
    }
    terms |= parse_options(option, evaluate_suite)
    out = out or free_path(Path(), "suite", ".png")
    with redirect_stdout(sys.stderr) if as_json else nullcontext():  # A user's agent may print.
        result = evaluate_suite(_by_label(agents), table, out=out, **terms)
    print(json.dumps(result) if as_json else f"{result}\nPlotted in {out}")
