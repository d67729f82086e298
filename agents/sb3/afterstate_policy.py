"""A MaskablePPO policy that scores each action by the board that it leads to.

Runs' checkpoints name its class by its path, so that must stay.
"""

import math
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import nn

from ...envs.compiling import rule
from ...envs.compiling.engine import engine_for
from ...envs.compiling.kernels import act_every_way
from ..agent import Agent
from .networks.parts import in_parts, parts_for
from .policies import SoftmaxPolicy
from .softmax import ILLEGAL, masked_softmax


@rule
def _act_every_way(
    part: int,
    parts: int,
    rules: Any,
    states: np.ndarray,
    tables: np.ndarray,
    afterstates: np.ndarray,
    points: np.ndarray,
) -> None:
    own = slice(part * len(states) // parts, (part + 1) * len(states) // parts)
    act_every_way(rules, states[own], tables, afterstates[own], points[own])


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

    def points(self, obs: torch.Tensor) -> torch.Tensor:
        """Return each action's value in the game's own points, with later moves discounted."""
        return self._worths(obs)[0] / self._reward_scale

    def _worths(self, obs: torch.Tensor) -> tuple[torch.Tensor, np.ndarray]:
        cells, game = obs.numpy(force=True), self._planner.profile.twin
        states = self._planner.roots(cells, np.zeros(len(cells), np.uint64))
        legal = states["legal"] != 0
        afterstates, points = np.empty(legal.shape, states.dtype), np.empty(legal.shape)
        in_parts(_act_every_way, engine_for(game))(
            parts_for(legal.size // 4), states, game.tables, afterstates, points
        )
        worth = self.appraiser(afterstates.reshape(-1)).view(points.shape)
        return worth + torch.from_numpy(points * self._reward_scale).to(worth), legal

    def logits_and_values(self, obs: torch.Tensor, masks: Any) -> tuple[torch.Tensor, torch.Tensor]:
        worth, legal = self._worths(obs)
        logits = worth * self.log_sharpness.exp()
        if masks is None:
            logits = logits.masked_fill(torch.from_numpy(~legal).to(worth.device), ILLEGAL)
        probs, _ = masked_softmax(
            logits, legal if masks is None else torch.as_tensor(masks).numpy(force=True)
        )
        return logits, (torch.from_numpy(probs).to(worth) * worth).sum(1)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        ours = {"reward_scale": self._reward_scale, "sharpness": self._sharpness}
        return super()._get_constructor_parameters() | ours
