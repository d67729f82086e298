"""Stable-baselines3 policies around a game's model-free network.

Each takes `game` in its `policy_kwargs`, and may take `network` and `layers`. Runs' checkpoints name these
classes by their paths, so those must stay.
"""

import math
from typing import Any, ClassVar

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.dqn.policies import DQNPolicy
from torch import nn

from ...envs.game import Game
from ..profiles import profile_of
from .networks.network import BINS, Network
from .softmax import ILLEGAL

_BIN_WIDTH = 2 / (BINS - 1)
_POSITIONAL = ("observation_space", "action_space", "lr_schedule")
# The library's options that may be given with the value that our networks have anyway.
_BUILT_IN = {"activation_fn": nn.ReLU, "use_sde": False, "share_features_extractor": True}


class OwnNetworkPolicy(BasePolicy):
    """Takes those of the library's `policy_kwargs` that a network of ours can honour, and refuses the rest.

    Args:
        *args: The spaces and the learning rate's schedule, which the algorithm passes.
        game: The game, as the VecEnv's `game` gives it.
        network: The name of one of the game's networks, or a subclass of `Network`.
        layers: The widths of the network's dense layers.
        net_arch: Stable-baselines3's name for `layers`. The actor and the critic share the layers.
        optimizer_class: The torch optimizer to use.
        optimizer_kwargs: The optimizer's arguments, other than the learning rate.
    """

    _adam_kwargs: ClassVar[dict[str, Any]] = {}

    def __init__(
        self,
        *args: Any,
        game: Game,
        network: str | type[Network] | None = None,
        layers: list[int] | None = None,
        net_arch: list[int] | None = None,
        optimizer_class: type[torch.optim.Optimizer] = torch.optim.Adam,
        optimizer_kwargs: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        for name, value in kwargs.items():
            if name not in _POSITIONAL and (name not in _BUILT_IN or value is not _BUILT_IN[name]):
                raise ValueError(
                    f"{type(self).__name__} cannot honour {name}={value!r}: pass your own subclass of "
                    'Network as `network`, or use "MlpPolicy"'
                )
        if net_arch is not None and layers is not None:
            raise ValueError("net_arch is another name for layers: give only one of them")
        layers = layers if net_arch is None else net_arch
        if layers is not None and not (isinstance(layers, list | tuple) and layers):
            raise ValueError(f"net_arch or layers must list the widths of shared layers, not {layers!r}")
        if optimizer_kwargs is None and optimizer_class is torch.optim.Adam:
            optimizer_kwargs = {**self._adam_kwargs}
        optimizer = {"optimizer_class": optimizer_class, "optimizer_kwargs": optimizer_kwargs}
        self._choice: dict[str, Any] = {"game": game, "network": network, "layers": layers, **optimizer}
        super().__init__(*args, **{name: kwargs[name] for name in _POSITIONAL if name in kwargs}, **optimizer)

    def _new_network(self) -> Network:
        game, network, layers, *_ = self._choice.values()
        return profile_of(game).network(self.observation_space, network, layers)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        library = super()._get_constructor_parameters()
        return {name: library[name] for name in _POSITIONAL} | self._choice


class SoftmaxPolicy(OwnNetworkPolicy):
    """An actor and critic in one function, which skips stable-baselines3's encoding and distributions."""

    _adam_kwargs: ClassVar[dict[str, Any]] = {"eps": 1e-7, "fused": True}
    action_dist: Any

    def logits_and_values(self, obs: Any, masks: Any) -> tuple[torch.Tensor, torch.Tensor]:
        """Return each action's logit, which need not be masked, and each state's value."""
        raise NotImplementedError

    def log_probs_and_values(self, obs: Any, masks: Any) -> tuple[torch.Tensor, torch.Tensor]:
        """Return each action's log-probability, and each state's value as a column."""
        logits, values = self.logits_and_values(obs, masks)
        if masks is not None:
            illegal = torch.as_tensor(masks, device=logits.device).reshape(logits.shape) == 0
            logits = logits.masked_fill(illegal, ILLEGAL)
        return logits.log_softmax(1), values[:, None]

    def _add_optimizer(self, lr_schedule: Any) -> None:
        options = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **options)

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> Any:
        log_probs, values = self.log_probs_and_values(obs, action_masks)
        actions = log_probs.argmax(1, keepdim=True) if deterministic else log_probs.exp().multinomial(1)
        return actions[:, 0], values, log_probs.gather(1, actions)[:, 0]

    def _predict(self, observation: Any, deterministic: bool = False, action_masks: Any = None) -> Any:
        return self(observation, deterministic, action_masks)[0]

    def evaluate_actions(self, obs: Any, actions: torch.Tensor, action_masks: Any = None) -> Any:
        log_probs, values = self.log_probs_and_values(obs, action_masks)
        return values, log_probs.gather(1, actions[:, None])[:, 0], -(log_probs.exp() * log_probs).sum(1)

    def predict_values(self, obs: Any) -> torch.Tensor:
        return self.logits_and_values(obs, None)[1][:, None]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> Any:
        return self.action_dist.proba_distribution(self.log_probs_and_values(obs, action_masks)[0])


class _ActorCritic(SoftmaxPolicy):
    def _build(self, lr_schedule: Any) -> None:
        self.network = self._new_network()
        self._add_optimizer(lr_schedule)

    def logits_and_values(self, obs: Any, masks: Any) -> tuple[torch.Tensor, torch.Tensor]:
        return self.network(obs)


class NetworkPolicy(_ActorCritic, MaskableActorCriticPolicy):  # pyright: ignore
    """The policy for `MaskablePPO`, around the game's own network. See `OwnNetworkPolicy` for its options."""


class BinnedPolicy(_ActorCritic, ActorCriticPolicy):  # pyright: ignore
    """The policy for `PPO` or `A2C` on one continuous action. See `OwnNetworkPolicy` for its options.

    Its density is a staircase, so it can have many peaks.
    """

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> Any:
        bins, values, log_probs = super().forward(obs, deterministic)
        within = 0 if deterministic else 0.999 * (torch.rand_like(log_probs) - 0.5)
        return (bins + within)[:, None] * _BIN_WIDTH - 1, values, log_probs - math.log(_BIN_WIDTH)

    def evaluate_actions(self, obs: Any, actions: torch.Tensor, action_masks: Any = None) -> Any:
        bins = ((actions[:, 0] + 1) / _BIN_WIDTH).round().long()
        values, log_probs, entropy = super().evaluate_actions(obs, bins)
        return values, log_probs - math.log(_BIN_WIDTH), entropy + math.log(_BIN_WIDTH)

    def get_distribution(self, obs: Any, action_masks: Any = None) -> Any:
        raise NotImplementedError(
            "stable-baselines3 has no class for this distribution: use `log_probs_and_values`"
        )


class _QNetwork(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def set_training_mode(self, mode: bool) -> None:
        self.train(mode)

    def forward(self, obs: torch.Tensor) -> torch.Tensor:
        return self.network.action_values(obs)

    def _predict(self, obs: torch.Tensor, deterministic: bool = True) -> torch.Tensor:
        return self(obs).argmax(1)


class QPolicy(OwnNetworkPolicy, DQNPolicy):  # pyright: ignore
    """The policy for `DQN` or `MaskedDQN`, on the game's network. See `OwnNetworkPolicy` for its options."""

    _adam_kwargs: ClassVar[dict[str, Any]] = {"fused": True}

    def make_q_net(self) -> Any:
        return _QNetwork(self._new_network())
