"""`compare`, which puts the entries, their statistics, the tables and the plot together."""

import base64
import html
import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from ...envs import checks
from ...envs.system.files import check_new_file, replacing
from ..results import BriefDict, Comparison
from .entries import Entry, Source, read_entries
from .plots import plot
from .statistics import statistics_of
from .tables import describe_comparison


class _PlottedComparison(BriefDict):
    def __init__(self, content: Mapping[str, Any], entries: Sequence[Entry]) -> None:
        super().__init__(content, describe_comparison)
        self._entries = entries

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        """A notebook shows the plot, with the tables under it."""
        plot(self._entries, self).savefig(picture := io.BytesIO(), format="png")
        source = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
        return {"text/html": f'<img alt="The comparison" src="{source}"><pre>{html.escape(repr(self))}</pre>'}


def compare(
    *sources: Source | Sequence[Source] | Mapping[str, Source | Sequence[Source]],
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
) -> Comparison:
    """Set results and training runs side by side, with 95% confidence intervals.

    A run's folder is scored on the episodes of the first result for its game, or else on the protocol's.
    Runs that differ only in their seed are pooled as one agent, and so are sources that share a label.

    Args:
        *sources: Results from `evaluate`, JSON files of results, runs' folders, or lists of those. To label
            them, give a dict from each label to its sources, or write a path as `"LABEL=PATH"`.
        out: A `.png`, `.pdf` or `.svg` file to write the plot to.
        force: Whether to replace `out` if it exists.

    Returns:
        Each agent's mean on each game, the differences between agents, and their scores across games.
    """
    if path := None if out is None else Path(out):
        checks.one_of(f"the suffix of {path.name}", path.suffix.lower(), (".png", ".pdf", ".svg"))
        check_new_file(path, force)
    entries = read_entries(sources)
    comparison = _PlottedComparison(statistics_of(entries), entries)
    if path:
        with replacing(path) as partial:
            plot(entries, comparison).savefig(partial)
        comparison["plot"] = str(path)
    return cast(Comparison, comparison)
