"""The agents that can be trained, and their settings."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, Protocol

from ...envs import checks
from ...envs.game import Game
from ...envs.registry import from_saved
from ...envs.system.extras import needs_extra
from .runs import Config, Progress, Run

TRAINABLE = {
    "ppo": "..sb3.ppo",
    "dqn": "..sb3.dqn",
    "afterstate": "..sb3.afterstate",
    "ntuple": "..ntuple.trainer",
    "expert": "..expert.trainer",
}


class Trainer(Protocol):
    """A module, loaded only for the agent that is trained, since most need torch."""

    def default_settings(self, game: Game, obs_type: str) -> dict[str, Any]: ...

    def check(self, config: Config, device: str) -> None:
        """Raise ValueError if it cannot be trained, before the run has a folder."""

    def train(self, run: Run, keep_going: Callable[[Progress], bool], device: str) -> None: ...


def trainer(agent: str) -> Trainer:
    checks.one_of("the agent to train", agent, TRAINABLE)
    with needs_extra("train", f"training {agent}"):
        return import_module(TRAINABLE[agent], __package__)  # pyright: ignore[reportReturnType]


def settings_for(agent: str, game: Game, changes: dict[str, Any], obs_type: str = "cells") -> dict[str, Any]:
    settings = trainer(agent).default_settings(game, obs_type)
    for name, value in changes.items():
        default = settings[checks.one_of(f"a setting of {agent}", name, settings)]
        if value is default is None:
            continue
        if isinstance(default, bool):
            settings[name] = bool(checks.one_of(name, value, (False, True)))
        elif isinstance(default, str):  # Its values are for the trainer to check.
            settings[name] = str(value)
        elif isinstance(default, list):  # Its entries are for the trainer to check.
            if not isinstance(value, list) or not value:
                raise ValueError(f"{name} must be a list such as {default}, not {value!r}")
            settings[name] = value
        elif isinstance(default, int):
            settings[name] = checks.whole_number(name, value, min(default, 1), 2**24)
        elif checks.finite_number(name, value) < 0:
            raise ValueError(f"{name} must not be negative, as {value} is")
        else:
            settings[name] = float(value)
    return settings


def check_saved(config: Config, device: str) -> None:
    """A run's config may be a stranger's, so it can set only what the command line can."""
    try:
        game = from_saved(config.env_id, config.options)
        settings_for(config.agent, game, config.settings, config.obs_type)
        trainer(config.agent).check(config, device)
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"the run's config is damaged: {error!r}") from error
