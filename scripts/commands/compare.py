"""`swipegym compare`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ...envs.system.files import free_path
from ..arguments import AsJson, Force, Import, ScoreKey

_SOURCES_HELP = (
    "Files from `evaluate --json`, runs' folders, or learning curves: CSV files, monitor files or "
    "TensorBoard's logs. LABEL=PATH names one, or pools several."
)


def compare(
    sources: Annotated[list[str], typer.Argument(metavar="RESULT_OR_RUN...", help=_SOURCES_HELP)],
    out: Annotated[
        Path | None, typer.Option(help="The plot, as .png, .pdf or .svg. By default, a new comparison-N.png.")
    ] = None,
    game: Annotated[str | None, typer.Option(help="The game of curves that do not name theirs.")] = None,
    score_key: ScoreKey = None,
    force: Force = False,
    as_json: AsJson = False,
    module: Import = None,
) -> None:
    """Print and plot results and runs side by side."""
    from ...agents.comparison import report

    comparison = report.compare(
        sources,
        out=(out := out or free_path(Path(), "comparison", ".png")),
        force=force,
        game=game,
        score_key=score_key,
    )
    print(json.dumps(comparison) if as_json else f"{comparison}\nPlotted in {out}")
