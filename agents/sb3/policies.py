"""Stable-baselines3 policies around a game's model-free network.

Each takes `game` in its `policy_kwargs`, and may take `network` and `layers`. Runs' checkpoints name these
classes by their paths, so those must stay.
"""

import math
from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.dqn.policies import DQNPolicy
from torch import nn

from ...envs.game import Game
from ..profiles import profile_of
from .networks.network import BINS

ILLEGAL = -1e8
_BIN_WIDTH = 2 / (BINS - 1)


def log_odds_of(scores: torch.Tensor, masks: Any) -> torch.Tensor:
    if masks is not None:
        illegal = torch.as_tensor(masks, device=scores.device).reshape(scores.shape) == 0
        scores = scores.masked_fill(illegal, ILLEGAL)
    return scores.log_softmax(1)


class SoftmaxPolicy(BasePolicy):
    """An actor and critic in one function, which skips the library's encoding and its distributions."""

    action_dist: Any

    def weigh(self, obs: Any, masks: Any) -> tuple[torch.Tensor, torch.Tensor]:
        """Each action's log-probability, and each state's value as a column."""
        raise NotImplementedError

    def _add_optimizer(self, lr_schedule: Any) -> None:
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-7, fused=True)

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> Any:
        log_odds, values = self.weigh(obs, action_masks)
        actions = log_odds.argmax(1, keepdim=True) if deterministic else log_odds.exp().multinomial(1)
        return actions[:, 0], values, log_odds.gather(1, actions)[:, 0]

    def _predict(self, observation: Any, deterministic: bool = False, action_masks: Any = None) -> Any:
        return self(observation, deterministic, action_masks)[0]

    def evaluate_actions(self, obs: Any, actions: torch.Tensor, action_masks: Any = None) -> Any:
        log_odds, values = self.weigh(obs, action_masks)
        return values, log_odds.gather(1, actions[:, None])[:, 0], -(log_odds.exp() * log_odds).sum(1)

    def predict_values(self, obs: Any) -> torch.Tensor:
        return self.weigh(obs, None)[1]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> Any:
        return self.action_dist.proba_distribution(self.weigh(obs, action_masks)[0])


class _OnNetwork(BasePolicy):
    def __init__(
        self, *args: Any, game: Game, network: Any = None, layers: list[int] | None = None, **kwargs: Any
    ) -> None:
        self._choice: dict[str, Any] = {"game": game, "network": network, "layers": layers}
        super().__init__(*args, **kwargs)

    def _new_network(self) -> nn.Module:
        game, network, layers = self._choice.values()
        return profile_of(game).network(self.observation_space, network, layers)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self._choice


class _ActorCritic(_OnNetwork, SoftmaxPolicy):
    def _build(self, lr_schedule: Any) -> None:
        self.network = self._new_network()
        self._add_optimizer(lr_schedule)

    def weigh(self, obs: Any, masks: Any) -> tuple[torch.Tensor, torch.Tensor]:
        scores, values = self.network(obs)
        return log_odds_of(scores, masks), values[:, None]


class NetworkPolicy(_ActorCritic, MaskableActorCriticPolicy):  # pyright: ignore
    """For MaskablePPO."""


class BinnedPolicy(_ActorCritic, ActorCriticPolicy):  # pyright: ignore
    """For PPO or A2C, on one continuous action. Its density is a staircase, so it can have many peaks."""

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> Any:
        bins, values, log_odds = super().forward(obs, deterministic)
        within = 0 if deterministic else 0.999 * (torch.rand_like(log_odds) - 0.5)
        return (bins + within)[:, None] * _BIN_WIDTH - 1, values, log_odds - math.log(_BIN_WIDTH)

    def evaluate_actions(self, obs: Any, actions: torch.Tensor, action_masks: Any = None) -> Any:
        bins = ((actions[:, 0] + 1) / _BIN_WIDTH).round().long()
        values, log_odds, entropy = super().evaluate_actions(obs, bins)
        return values, log_odds - math.log(_BIN_WIDTH), entropy + math.log(_BIN_WIDTH)

    def get_distribution(self, obs: Any, action_masks: Any = None) -> Any:
        raise NotImplementedError("stable-baselines3 has no class for this distribution: use `weigh`")


class _Duelling(nn.Module):
    """An action is worth the state's value, plus how far its score is above the mean."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def set_training_mode(self, mode: bool) -> None:
        self.train(mode)

    def forward(self, obs: torch.Tensor) -> torch.Tensor:
        scores, values = self.network(obs)
        return scores + (values - scores.mean(1))[:, None]

    def _predict(self, obs: torch.Tensor, deterministic: bool = True) -> torch.Tensor:
        return self(obs).argmax(1)


class QPolicy(_OnNetwork, DQNPolicy):  # pyright: ignore
    """For DQN, or for our `MaskedDQN`."""

    def make_q_net(self) -> Any:
        return _Duelling(self._new_network())
