"""`swipegym train 2048 --agent ntuple`."""

from collections.abc import Callable
from typing import Any

from .....envs.game import Game
from .....envs.registry import make_game
from .....envs.system.cores import usable_cores
from ....profiles import profile_of
from ....training.compiled_loop import check_shared, run_learner
from ....training.runs import Config, Progress, Run
from .learning import Learner
from .network import check_game, layout


def default_settings(game: Game, obs_type: str = "cells") -> dict[str, Any]:
    """Choose the tuples too: the more kinds of tile a tuple tells apart, the fewer cells it can cover."""
    check_game(game)
    settings = {"tile_values": max(game.cell_values, 16), **profile_of(game).hyperparameters("ntuple")}
    cells = 6 if settings["tile_values"] <= 16 else 5 if settings["tile_values"] <= 28 else 4
    return settings | {"tuples": [each[:cells] for each in settings["tuples"]], "threads": usable_cores()}


def _shape(config: Config) -> dict[str, Any]:
    return {name: config.settings[name] for name in ("tuples", "tile_values") if name in config.settings}


def check(config: Config, device: str = "cpu") -> None:
    check_shared(config, device, most_rate=1)
    layout(**_shape(config))


def train(run: Run, keep_going: Callable[[Progress], bool], device: str = "cpu") -> None:
    config, settings = run.config, run.config.settings
    game, trace = make_game(config.env_id, **config.options), settings.get("trace", 0.0)
    learner = Learner(game, coherence=settings["coherence"], trace=trace, **_shape(config))
    run_learner(run, learner, _shape(config), keep_going)
