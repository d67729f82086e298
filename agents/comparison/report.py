"""`compare`, which puts the entries, their statistics, the tables and the plot together."""

import base64
import html
import io
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self, cast

from matplotlib.figure import Figure

from ...envs import checks
from ...envs.system.files import check_new_file, replacing
from ..results import BriefDict, Comparison
from .entries import Source, read_entries
from .plots import plot
from .statistics import statistics_of
from .tables import describe_comparison


class PlottedDict(BriefDict):
    """A report that prints as tables, and has a figure."""

    def __init__(
        self, content: Mapping[str, Any], describe: Callable[[Any], str], draw: Callable[[Any], Figure]
    ) -> None:
        super().__init__(content, describe)
        self._draw = draw

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        """A notebook shows the plot, with the tables under it."""
        self._draw(self).savefig(picture := io.BytesIO(), format="png")
        source = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
        return {"text/html": f'<img alt="The comparison" src="{source}"><pre>{html.escape(repr(self))}</pre>'}

    def plotted_in(self, path: Path | None) -> Self:
        if path:
            with replacing(path) as part:
                self._draw(self).savefig(part)
            self["plot"] = str(path)
        return self


def plot_path(out: str | os.PathLike[str] | None, force: bool) -> Path | None:
    """Check where a plot is to go, before any work is done for it."""
    if path := None if out is None else Path(out):
        checks.one_of(f"the suffix of {path.name}", path.suffix.lower(), (".png", ".pdf", ".svg"))
        check_new_file(path, force)
    return path


def compare(
    *sources: Source | Sequence[Source] | Mapping[str, Source | Sequence[Source]],
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
    game: str | None = None,
    score_key: str | None = None,
) -> Comparison:
    """Set results and training runs side by side, with 95% confidence intervals.

    A run's folder is scored on the episodes of the first result for its game, or else on the protocol's.
    Runs that differ only in their seed are pooled as one agent, and so are sources that share a label.

    Args:
        *sources: Results from `evaluate`, JSON files of results, runs' folders, learning curves, or lists of
            those. A curve is a CSV file, a stable-baselines3 monitor file or TensorBoard's logs. To label the
            sources, give a dict from each label to its sources, or write a path as `"LABEL=PATH"`.
        out: A `.png`, `.pdf` or `.svg` file to write the plot to.
        force: Whether to replace `out` if it exists.
        game: The game of the curves, where neither their files nor the results show it.
        score_key: The column or TensorBoard tag that has the curves' scores, where that is not clear.

    Returns:
        Each agent's mean on each game, the differences between agents, and their scores across games.
    """
    path = plot_path(out, force)
    entries = read_entries(sources, game, score_key)
    comparison = PlottedDict(statistics_of(entries), describe_comparison, partial(plot, entries))
    return cast(Comparison, comparison.plotted_in(path))
