"""A MaskablePPO policy that scores each action by the board that it leads to.

Runs' checkpoints name its class by its path, so that must stay.
"""

import math
from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import nn

from ..agent import Agent
from .policies import SoftmaxPolicy, log_probs_of


class AfterstatePolicy(SoftmaxPolicy, MaskableActorCriticPolicy):  # pyright: ignore
    """Values each action as its points plus the network's value of its afterstate.

    The policy is a softmax over those values, with a learnt sharpness, and a state's value is their mean
    under the policy. Afterstates come from the game's rules and the observation alone.
    """

    def __init__(self, *args: Any, reward_scale: float, sharpness: float, **kwargs: Any) -> None:
        self._reward_scale, self._sharpness = reward_scale, sharpness
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Any) -> None:
        game, network, layers, *_ = self._choice.values()
        self._planner = Agent(game)
        profile = self._planner.profile
        # Weights files have the value network under this name.
        self.appraiser = profile.afterstate_network(network or profile.unnamed_network, layers)
        self.log_sharpness = nn.Parameter(torch.tensor(math.log(self._sharpness)))
        self._add_optimizer(lr_schedule)

    def log_probs_and_values(self, obs: torch.Tensor, masks: Any) -> tuple[torch.Tensor, torch.Tensor]:
        games = self._planner.from_observations(obs.cpu().numpy())
        afterstates, points = games.act_every_way()
        worth = self.appraiser(afterstates.reshape(-1)).view(points.shape)
        worth = worth + torch.from_numpy(points).to(worth) * self._reward_scale
        legal = games.states["legal"] != 0 if masks is None else masks
        log_probs = log_probs_of(worth * self.log_sharpness.exp(), legal)
        return log_probs, (log_probs.detach().exp() * worth).sum(1, keepdim=True)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        ours = {"reward_scale": self._reward_scale, "sharpness": self._sharpness}
        return super()._get_constructor_parameters() | ours
