"""A stable-baselines3 policy as an agent."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.dqn.policies import DQNPolicy

from ...envs.game import Game
from ...envs.observers import Observer, PlaneObserver
from ...envs.parts import action_space
from ..agent import Agent
from ..weights import Weights
from . import dqn, ppo

_TRAINERS = {"ppo": ppo, "dqn": dqn}


class NetworkAgent(Agent):
    """Plays the legal action that its policy likes best."""

    def __init__(self, game: Game, policy: Any, observer: Observer) -> None:
        super().__init__(game)
        self.policy, self._observer = policy, observer
        policy.set_training_mode(False)

    @torch.no_grad()
    def choose(self, seen: np.ndarray, masks: np.ndarray) -> np.ndarray:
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


def from_weights(game: Game, weights: Weights, path: Path) -> NetworkAgent:
    policy_class, options = _TRAINERS[weights.agent].policy_for(game, weights.settings)
    observer = Observer(game)
    policy = policy_class(observer.space(), action_space(game), lambda _: 0.0, **options)
    try:
        policy.load_state_dict({name: torch.tensor(array) for name, array in weights.arrays.items()})
    except RuntimeError as error:
        raise ValueError(
            f"{path} was trained with {weights.options}, and does not fit {game.options}"
        ) from error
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
    for observer in (Observer(game), PlaneObserver(game)):
        if spaces == (observer.space(), action_space(game)):
            return NetworkAgent(game, policy, observer)
    raise ValueError(
        f"{path} was trained on {spaces[0]} and {spaces[1]}, which are not {game.title}'s cells or planes"
    )
