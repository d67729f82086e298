"""Turns what a user asks of `train` into configs and runs' folders."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...agents.loading import Request, name_of, split_observation, trained_weights
from ...agents.training.runs import ENV_OPTIONS, Config, Run, refuse_if_used, runs_in, seed_folder
from ...agents.training.trainers import check_saved, settings_for
from ...agents.training.weights import Weights
from ...envs import checks
from ...envs.adapters.observations import make_observer
from ...envs.registry import find_spec, make_game, versions_of

# A run that starts from weights takes these from them. The first kind says what the weights are, and the
# second gives the unit of the values that they have learnt.
_NETWORK_SETTINGS = ("network", "layers", "use_sde", "tuples", "tile_values", "largest_goal")
_VALUE_SETTINGS = ("reward_scale", "reward_power")
_MOST_SEEDS = 1000


def new_config(
    name: str,
    agent: str | None,
    options: dict[str, Any],
    changes: Mapping[str, Any] | None,
    init: str | os.PathLike[str] | None,
    **budget: Any,
) -> tuple[Config, Weights | None]:
    """Make the config of a new run, with seed 0.

    Args:
        name: The game's id or short name.
        agent: What to train, or None for the default.
        options: The options of the game and of the env.
        changes: The hyperparameters that the user set.
        init: The trained agent to start from, if any.
        **budget: `minutes` and `steps`.

    Returns:
        The config, and the weights to start from.
    """
    env_id, changes, initial = find_spec(name).id, dict(changes or {}), None
    env_options, observation = split_observation({key: options[key] for key in ENV_OPTIONS if key in options})
    options = {key: value for key, value in options.items() if key not in ENV_OPTIONS}
    if init is not None:
        initial = trained_weights(init, Request(env_id, options, observation))
        options, observation = initial.options, initial.observation | observation
        agent, changes = initial.agent, _inherited(initial, name_of(init), agent, changes)
    if "reward" in (game := make_game(name, **options)).options:  # Points teach faster than wins alone.
        game = make_game(name, **{"reward": "margin", **options})
    if observation:  # The observer has them in a form that JSON can hold.
        env_options |= make_observer(game, **observation).options
    if (obs_type := env_options.pop("obs_type", "cells")) != "cells":
        env_options["obs_type"] = obs_type
    agent = "ppo" if agent is None else agent
    settings = settings_for(agent, game, changes, obs_type)
    terms = {"env_options": env_options, "init": None if init is None else name_of(init), **budget}
    return Config(env_id, game.options, agent, settings, 0, **terms), initial


def _inherited(initial: Weights, name: str, agent: str | None, changes: dict[str, Any]) -> dict[str, Any]:
    """Add the settings that go with the weights to the user's, which must not contradict them."""
    own, asked = {"agent": initial.agent, **initial.settings}, {"agent": agent or initial.agent, **changes}
    for key in asked.keys() & own.keys() & {"agent", *_NETWORK_SETTINGS}:
        if asked[key] != own[key]:
            raise ValueError(
                f"init {name} has {key}={checks.show(own[key])}, so its weights do not fit a run with "
                f"{key}={checks.show(asked[key])}"
            )
    return {key: own[key] for key in (*_NETWORK_SETTINGS, *_VALUE_SETTINGS) if key in own} | changes


def checked_seeds(seeds: Sequence[int], seed: int | None) -> list[int]:
    if seed is not None:
        raise ValueError("give either seed or seeds, not both")
    if not isinstance(seeds, range | list | tuple) or not 1 <= len(seeds[: _MOST_SEEDS + 1]) <= _MOST_SEEDS:
        raise ValueError(f"seeds must list 1 to {_MOST_SEEDS:,} seeds, not {checks.show(seeds)}")
    seeds = [checks.whole_number("each of seeds", each, 0, 2**32 - 1) for each in seeds]
    if len({*seeds}) < len(seeds):
        raise ValueError(f"seeds must all differ, and {checks.show(seeds)} do not")
    return seeds


def _by_seed(folder: Path, config: Config, seeds: Sequence[int]) -> dict[Path, Config]:
    return {seed_folder(folder, seed): replace(config, seed=seed) for seed in seeds}


def create_runs(
    folder: Path, config: Config, initial: Weights | None, seeds: Sequence[int] | None
) -> dict[Path, Config]:
    """Create a run in an empty folder, or a run for each seed within it. Return each run's config."""
    refuse_if_used(folder)
    configs = _by_seed(folder, config, seeds) if seeds else {folder: config}
    for run in configs.items():
        Run.create(*run, initial)
    return configs


def resumed_runs(
    folder: Path, name: str, agent: str | None, seeds: Sequence[int] | None, budget: Any, device: str
) -> dict[Path, Config]:
    """Read the config of each run to resume. A seed that has no run yet gets one like the others."""
    configs = {run: replace(_saved_config(name, agent, run), **budget) for run in runs_in(folder)}
    for config in configs.values():
        check_saved(config, device)
    if len({(config.minutes, config.steps) for config in configs.values()}) > 1:
        raise ValueError(f"the runs in {folder} have different budgets: give the minutes or steps for all")
    if not seeds:
        return configs
    if folder in configs:
        raise ValueError(f"{folder} is one run, with seed {configs[folder].seed}: leave out seeds")
    wanted = _by_seed(folder, configs[first := next(iter(configs))], seeds)
    for run in wanted.keys() - configs:
        Run.create(run, wanted[run], Run.open(first).initial_weights())
    return {run: configs.get(run, wanted[run]) for run in wanted}


def _saved_config(name: str, agent: str | None, folder: Path) -> Config:
    """Read a run's config, which must be of this game and agent."""
    config, env_id = Run.open(folder).config, find_spec(name).id
    ids = [env_id] if name == env_id else versions_of(env_id)  # A short name may mean a later version now.
    if config.env_id not in ids or agent not in (None, config.agent):
        raise ValueError(f"{folder} is a run of {config.agent} on {config.env_id}")
    return config
