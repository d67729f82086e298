"""Copies a finished run into the package: `python -m swipegym.agents.ship RUN`."""

import json
import shutil
import sys
from dataclasses import asdict
from pathlib import Path

from ..envs.registry import family_name
from .loading import SHIPPED
from .training.runs import COMPACT_FILE, Run

_CURVE_POINTS = 80


def ship(run: Run) -> None:
    name = f"{family_name(run.config.env_id)}.{run.config.agent}"
    compact = run.folder / COMPACT_FILE
    SHIPPED.mkdir(exist_ok=True)
    shutil.copyfile(compact if compact.exists() else run.weights, SHIPPED / f"{name}.safetensors")
    scored = [row for row in run.history if row.mean_score == row.mean_score]
    curve = scored[:: -max(len(scored) // _CURVE_POINTS, 1)][::-1]
    (SHIPPED / f"{name}.json").write_text(json.dumps({**asdict(run.config), "history": curve}) + "\n")


if __name__ == "__main__":
    ship(Run.open(Path(sys.argv[1])))
