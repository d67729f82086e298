"""Films how a run's play improves: its weights at several points in training, side by side on one seed."""

import math
from pathlib import Path

import numpy as np

from ...agents.evaluation.episodes import play_one
from ...agents.players import load_players
from ...agents.training.runs import Progress, Run
from ..videos import Video

# The shares of the budget at which weights are kept. Most of the improvement comes early.
_SHARES = (0.0, 0.02, 0.06, 0.2, 0.5, 1.0)
_MOST_MOVES, _MOVES_AT_LIFE_SPEED, _LEAST_SPEED = 2000, 120, 2.0


class SnapshotSchedule:
    """Has a run keep a snapshot of its weights each time that it passes one of a few shares of its budget."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._share = self._share_at(run.history[-1]) if run.snapshots() and run.history else -1.0

    def _share_at(self, progress: Progress) -> float:
        return self._run.config.share_done(progress.steps, progress.seconds)

    def note(self, progress: Progress) -> None:
        before, self._share = self._share, self._share_at(progress)
        if any(before < share <= self._share for share in _SHARES):
            self._run.ask_for_snapshot()


def film_progress(run: Run, path: Path, seed: int, versus: str | None, depth: int | None) -> None:
    """Record an episode of each snapshot, in a grid. A run that was extended has more, and shows a sample."""
    snapshots = [*run.snapshots().items()]
    places = np.linspace(0, len(snapshots) - 1, len(_SHARES)).round().astype(int)
    replays, labels = [], []
    for steps, weights in (snapshots[place] for place in np.unique(places)):
        players = load_players(run.config.env_id, weights, versus, depth=depth)
        replays.append(play_one(players.agents, seed, _MOST_MOVES))
        labels.append(f"after {steps:,} steps")
    speed = max(_LEAST_SPEED, max(len(replay.actions) for replay in replays) / _MOVES_AT_LIFE_SPEED)
    columns = len(replays) if len(replays) < 4 else math.ceil(len(replays) / 2)
    Video(path, replays[0].game, len(replays), fps=30, speed=speed, columns=columns).write(replays, labels)
    print(f"Recorded {len(replays)} snapshots of the training in {path}")
