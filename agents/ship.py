"""Copies a finished run into the package: `python -m swipegym.agents.ship RUN`."""

import json
import shutil
import sys
from dataclasses import asdict
from pathlib import Path

from ..envs.registry import family_name
from .leaderboard.stored import thinned
from .loading import SHIPPED
from .training.runs import COMPACT_FILE, Run


def ship(run: Run) -> None:
    name = f"{family_name(run.config.env_id)}.{run.config.agent}"
    compact = run.folder / COMPACT_FILE
    SHIPPED.mkdir(exist_ok=True)
    shutil.copyfile(compact if compact.exists() else run.weights, SHIPPED / f"{name}.safetensors")
    described = {**asdict(run.config), "history": thinned(run.history)}
    (SHIPPED / f"{name}.json").write_text(json.dumps(described) + "\n")


if __name__ == "__main__":
    ship(Run.open(Path(sys.argv[1])))
