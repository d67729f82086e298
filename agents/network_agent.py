"""A trained network as an agent."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..envs.game import Game
from ..envs.observers import Observer
from ..envs.parts import action_space
from .agent import Agent
from .policies import policy_class, policy_options
from .weights import Weights


class NetworkAgent(Agent):
    """Plays the action that its policy likes best."""

    def __init__(self, game: Game, policy: Any) -> None:
        super().__init__(game)
        self.policy = policy

    def choose(self, seen: np.ndarray, masks: np.ndarray) -> np.ndarray:
        masking = {} if self.game.continuous else {"action_masks": masks}
        return self.policy.predict(seen, deterministic=True, **masking)[0]


def load_network(game: Game, weights: Weights, path: Path) -> NetworkAgent:
    policy = policy_class(game.continuous)(
        Observer(game).space(),
        action_space(game),
        lambda _: 0.0,
        **policy_options(weights.settings["layers"]),
    )
    try:
        policy.load_state_dict({name: torch.tensor(array) for name, array in weights.arrays.items()})
    except RuntimeError as error:
        raise ValueError(
            f"{path} was trained with {weights.options}, and does not fit {game.options}"
        ) from error
    return NetworkAgent(game, policy)
