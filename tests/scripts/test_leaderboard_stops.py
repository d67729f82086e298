"""However `swipegym leaderboard` ends, its trainers save and stop."""

import os
import signal
from contextlib import suppress

import pytest
from desktop import eventually
from harness import children_of, has_ended, needs_proc, started

from swipegym.agents.training.runs import Run
from swipegym.scripts.leaderboard.runner import Runner

# A track whose one run would never end.
ENDLESS = """
from swipegym.agents.training import trainers
from swipegym.scripts.leaderboard import runner, tracks
trainers.trainer, runner.TRAINING_SEEDS = lambda agent, game: None, [0]
training = tracks.Training("long", "2048", "ppo", 10**12)
tracks.TRACKS["pixels"] = [tracks.Row("2048", "ppo", training)]
"""


@needs_proc
@pytest.mark.parametrize("stop", ["SIGKILL", pytest.param("SIGINT", marks=pytest.mark.slow)])
def test_its_trainers_save_and_stop(tmp_path, stop):
    folder = tmp_path / "runs" / "long-0"
    with started("leaderboard pixels --runs runs --docs .", tmp_path, ENDLESS) as process:
        eventually((folder / "progress.csv").exists)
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


def test_a_command_gives_what_it_printed_or_its_error_in_one_line(tmp_path):
    assert "swipegym/2048-v0" in Runner(tmp_path)._command("list")
    with pytest.raises(ChildProcessError, match=r"^`swipegym solve chess` failed: unknown game 'chess'.*$"):
        Runner(tmp_path)._command("solve", "chess")
