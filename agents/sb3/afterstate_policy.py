"""A MaskablePPO policy that scores each action by the board that it leads to.

Runs' checkpoints name its class by its path, so that must stay.
"""

import math
from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import nn

from ...envs.game import Game
from ..agent import Agent

_ILLEGAL = -1e8


class AfterstatePolicy(MaskableActorCriticPolicy):
    """An action is worth its points plus the network's value of its afterstate.

    The policy is a softmax over those, with a learnt sharpness, and a state's value is their mean under it.
    Afterstates come from the game's rules and the observation alone.
    """

    def __init__(
        self,
        *args: Any,
        game: Game,
        layers: list[int],
        reward_scale: float,
        sharpness: float,
        network: str | None = None,
        **kwargs: Any,
    ) -> None:
        self._game, self._layers, self._reward_scale, self._sharpness = game, layers, reward_scale, sharpness
        self._network = network
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Any) -> None:
        self._planner = Agent(self._game)
        profile = self._planner.profile
        # Weights files have the value network under this name.
        self.appraiser = profile.value_network(self._network or profile.unnamed_network, self._layers)
        self.log_sharpness = nn.Parameter(torch.tensor(math.log(self._sharpness)))
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-7, fused=True)

    def _weigh(self, obs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Each action's log-probability, and each state's value."""
        games = self._planner.imagine(obs.cpu().numpy())
        afterstates, points = games.act_every_way()
        worth = self.appraiser(afterstates.reshape(-1)).view(points.shape)
        worth = worth + torch.from_numpy(points).to(worth) * self._reward_scale
        logits = worth * self.log_sharpness.exp()
        illegal = torch.from_numpy(games.states["legal"] == 0).to(logits.device)
        log_odds = logits.masked_fill(illegal, _ILLEGAL).log_softmax(1)
        return log_odds, (log_odds.detach().exp() * worth).sum(1, keepdim=True)

    def forward(self, obs: torch.Tensor, deterministic: bool = False, action_masks: Any = None) -> Any:
        log_odds, values = self._weigh(obs)
        actions = log_odds.argmax(1, keepdim=True) if deterministic else log_odds.exp().multinomial(1)
        return actions[:, 0], values, log_odds.gather(1, actions)[:, 0]

    def evaluate_actions(self, obs: Any, actions: torch.Tensor, action_masks: Any = None) -> Any:
        log_odds, values = self._weigh(obs)
        return values, log_odds.gather(1, actions[:, None])[:, 0], -(log_odds.exp() * log_odds).sum(1)

    def predict_values(self, obs: Any) -> torch.Tensor:
        return self._weigh(obs)[1]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> Any:
        distribution = self.action_dist.proba_distribution(self._weigh(obs)[0])
        distribution.apply_masking(action_masks)
        return distribution

    def _get_constructor_parameters(self) -> dict[str, Any]:
        ours = {
            "game": self._game,
            "layers": self._layers,
            "reward_scale": self._reward_scale,
            "sharpness": self._sharpness,
            "network": self._network,
        }
        return super()._get_constructor_parameters() | ours
