"""The agents that can be trained, and their settings."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, Protocol

from ...envs import checks
from ...envs.game import Game
from ...envs.system.extras import needs_extra
from ..profiles import profile_of
from .runs import Config, Progress, Run


class Trainer(Protocol):
    """The functions of a module that trains an agent. It is imported only when needed, as most need torch."""

    def default_settings(self, game: Game, obs_type: str) -> dict[str, Any]:
        """Return every hyperparameter that a user may set, at its default for this game."""
        ...

    def check(self, config: Config, device: str) -> None:
        """Raise ValueError if the config cannot be trained. This is called before the run has a folder."""

    def train(self, run: Run, keep_going: Callable[[Progress], bool], device: str) -> None:
        """Train, save the run's weights, and report progress to `keep_going` until it returns False."""


def trainer(agent: str, game: Game) -> Trainer:
    modules = {name: spec.trainer for name, spec in profile_of(game).agents.items() if spec.trainer}
    checks.one_of("the agent to train", agent, modules)
    with needs_extra("train", f"training {agent}"):
        return import_module(modules[agent])  # pyright: ignore[reportReturnType]


def settings_for(agent: str, game: Game, changes: dict[str, Any], obs_type: str = "cells") -> dict[str, Any]:
    settings = trainer(agent, game).default_settings(game, obs_type)
    if changes.get("network", default := settings.get("network")) != default:
        usual, own = (
            profile_of(game).hyperparameters(agent, obs_type, each) for each in ("", changes["network"])
        )
        settings |= {name: value for name, value in own.items() if usual.get(name) != value}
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
    """Check a saved config. It may be a stranger's, so it can set only what the command line can."""
    try:
        game = config.make_game()
        settings_for(config.agent, game, config.settings, config.obs_type)
        trainer(config.agent, game).check(config, device)
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"the run's config is damaged: {error!r}") from error
