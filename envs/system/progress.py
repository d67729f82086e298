"""The progress bar for long tasks."""

import sys
from importlib.util import find_spec

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn


def progress_bar(transient: bool = True) -> Progress:
    """Make a bar on standard error, so that standard output holds only results. It is hidden in a pipe."""
    label, note = (TextColumn(f"{{task.{part}}}", markup=False) for part in ("description", "fields[note]"))
    console = Console(stderr=True)
    has_widgets = console.is_jupyter and find_spec("ipywidgets")  # Without them, rich warns at each refresh.
    return Progress(
        *(label, BarColumn(24), TaskProgressColumn(), TimeElapsedColumn(), note),
        console=console,
        transient=transient,
        refresh_per_second=2,
        redirect_stdout=sys.stdout.isatty(),
        disable=not (console.is_terminal or has_widgets),
    )
