"""`swipegym train GAME --agent expert`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...envs.game import Game
from ...envs.system.cores import usable_cores
from ..profiles import profile_of
from ..training.compiled_loop import check_shared, run_learner
from ..training.runs import Config, Progress, Run
from .learning import Learner, Returns
from .network import initial_weights
from .player import SETTINGS, check_settings


def default_settings(game: Game, obs_type: str = "cells") -> dict[str, Any]:
    profile = profile_of(game)
    if game.players > 1:
        raise ValueError("expert learns to play alone: train it on the game of one board")
    if profile.expert_plan().game is not game:
        raise ValueError("expert learns with discrete actions, and can then play with continuous ones too")
    settings = profile.hyperparameters("value_expert")
    points = settings.pop("moves_worth") / profile.reward_scale(1.0)
    return {"points_scale": points, "loss": points, **settings, "threads": usable_cores()}


def check(config: Config, device: str = "cpu") -> None:
    check_shared(config, device, most_rate=1)
    check_settings(config.settings)


def train(run: Run, keep_going: Callable[[Progress], bool], device: str = "cpu") -> None:
    config, settings = run.config, run.config.settings
    plan = profile_of(config.make_game()).expert_plan()
    weights = initial_weights(plan.features, settings["initial_spread"], np.random.default_rng(config.seed))
    returns = Returns(*(float(settings[name]) for name in Returns._fields))
    learner = Learner(plan, weights, settings["points_scale"], returns)
    run_learner(
        run, learner, {name: settings[name] for name in SETTINGS} | {"facts": plan.features.size}, keep_going
    )
