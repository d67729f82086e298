"""A stable-baselines3 policy as an agent."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.dqn.policies import DQNPolicy

from ...envs import checks
from ...envs.game import Game
from ...envs.observers import Observer, make_observer, observer_types
from ...envs.parts import action_space
from ..agent import Agent
from ..training import trainer
from ..weights import Weights
from .coaching import check_layers


class NetworkAgent(Agent):
    """Plays the legal action that its policy likes best."""

    exact = False

    def __init__(self, game: Game, policy: Any, observer: Observer) -> None:
        super().__init__(game)
        self.policy, self._observer = policy, observer
        policy.set_training_mode(False)

    @torch.no_grad()
    def choose(self, seen: np.ndarray, masks: np.ndarray, luck: np.ndarray) -> np.ndarray:
        policy, observations = self.policy, self._observer.encode(seen, seen)
        if self.game.continuous:
            return policy.predict(observations, deterministic=True)[0]
        tensor = policy.obs_to_tensor(observations)[0]
        liking = (
            policy.q_net(tensor)
            if isinstance(policy, DQNPolicy)
            else policy.get_distribution(tensor).distribution.logits
        )
        return np.where(masks, liking.numpy(), -np.inf).argmax(axis=1)


def from_weights(game: Game, weights: Weights) -> NetworkAgent:
    learner: Any = trainer(weights.agent)
    check_layers(weights.settings["layers"])
    policy_class, options = learner.policy_for(game, weights.settings)
    observer = make_observer(game, "cells")
    if not all(np.isfinite(array).all() for array in weights.arrays.values()):
        raise ValueError("its weights are not all finite")
    policy = policy_class(observer.space(), action_space(game), lambda _: 0.0, **options)
    try:
        policy.load_state_dict({name: torch.tensor(array) for name, array in weights.arrays.items()})
    except RuntimeError as error:
        shown = [checks.show(options) for options in (weights.options, game.options)]
        raise ValueError("it was trained with {}, and does not fit {}".format(*shown)) from error
    return NetworkAgent(game, policy, observer)


def from_zip(game: Game, path: Path) -> NetworkAgent:
    """This unpickles the file, which can run any code, so it is done only for a path that a user gave."""
    try:
        data, parameters, _ = load_from_zip_file(path, device="cpu")
        assert data is not None, "it holds no model"
        spaces = (data["observation_space"], data["action_space"])
        policy = data["policy_class"](*spaces, lambda _: 0.0, **data["policy_kwargs"])
        policy.load_state_dict(parameters["policy"])
    except Exception as error:  # A damaged pickle can raise anything.
        raise ValueError(f"{path} is not a stable-baselines3 model that can be loaded: {error}") from error
    for observer in (make_observer(game, name) for name in observer_types(game).keys() & {"cells", "planes"}):
        if spaces == (observer.space(), action_space(game)):
            return NetworkAgent(game, policy, observer)
    raise ValueError(
        f"{path} was trained on {spaces[0]} and {spaces[1]}, which are not {game.title}'s cells or planes"
    )
