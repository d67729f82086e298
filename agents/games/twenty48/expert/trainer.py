"""`swipegym train 2048 --agent expert`."""

from collections.abc import Callable
from typing import Any

from .....envs import checks
from .....envs.game import Game
from .....envs.registry import make_game
from .....envs.system.cores import usable_cores
from ....profiles import profile_of
from ....training.compiled_loop import check_shared, run_learner
from ....training.runs import Config, Progress, Run
from .endgame_file import GOALS
from .learning import Learner


def default_settings(game: Game, obs_type: str = "cells") -> dict[str, Any]:
    return profile_of(game).hyperparameters("expert") | {"threads": usable_cores()}


def check(config: Config, device: str = "cpu") -> None:
    check_shared(config, device, most_rate=4)
    checks.one_of("largest_goal", config.settings["largest_goal"], GOALS)


def train(run: Run, keep_going: Callable[[Progress], bool], device: str = "cpu") -> None:
    config, largest_goal = run.config, run.config.settings["largest_goal"]
    learner = Learner(make_game(config.env_id, **config.options), largest_goal, config.settings["trace"])
    run_learner(run, learner, {"largest_goal": largest_goal}, keep_going)
