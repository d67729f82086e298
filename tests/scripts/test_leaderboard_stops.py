"""However `swipegym leaderboard` ends, its trainers save and stop."""

import os
import signal
from contextlib import suppress

import pytest
from desktop import eventually
from harness import children_of, has_ended, needs_proc, started

from swipegym.agents.leaderboard.stored import Store
from swipegym.agents.leaderboard.tables import Row
from swipegym.agents.training.runs import Run
from swipegym.scripts.leaderboard.runner import Runner

# A table whose one run would never end.
ENDLESS = """
from swipegym.agents.leaderboard import tables
from swipegym.agents.training import trainers
trainers.trainer, tables.TRAINING_SEEDS = lambda agent, game: None, [0]
tables.TABLES["themes"] = [tables.Row("2048", "ppo", tables.Training("ppo", 10**12))]
"""


@needs_proc
@pytest.mark.parametrize("stop", ["SIGKILL", pytest.param("SIGINT", marks=pytest.mark.slow)])
def test_its_trainers_save_and_stop(tmp_path, stop):
    with started("leaderboard themes --runs runs --results . --docs .", tmp_path, ENDLESS) as process:
        folder = eventually(lambda: next(tmp_path.glob("runs/*/seed-0/progress.csv"), None)).parent
        # Before training begins, a child may be matplotlib's search for fonts.
        (trainer,) = children_of(process.pid)
        try:
            steps = Run.open(folder).history[-1].steps
            process.send_signal(signal.Signals[stop])
            eventually(lambda: has_ended(trainer), seconds=25)
        except BaseException:
            with suppress(ProcessLookupError):
                os.kill(trainer, signal.SIGKILL)
            raise
    assert Run.open(folder).history[-1].steps > steps and (folder / "learning_curve.png").exists()


def test_a_row_that_fails_gives_its_error_in_one_line(tmp_path):
    with pytest.raises(ChildProcessError, match=r"^mine on 2048 failed: ValueError: no agent .*best.*$"):
        Runner(Store(tmp_path), tmp_path).run([Row("2048", "mine", "best")])
