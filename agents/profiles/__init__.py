"""All that agents know of a particular game. `Profile` suits any game, and a game may name a subclass."""

from functools import cached_property
from typing import Any

import numpy as np

from ...envs import checks
from ...envs.adapters.observations import make_observer
from ...envs.batch import Batch
from ...envs.game import Game
from ...envs.registry import plug_in, resolve
from ..search.heuristics import ROLLOUT_MOVES, SearchPlan, rollouts

NETWORKS = "swipegym.agents.sb3.networks"
_ROLLOUTS = 32
_FEW_ACTIONS = 16


class Profile:
    twin_id: str | None = None
    """A game whose trained agents can play this one too."""
    hint: tuple[str, str] | None = None
    """The id and name of a shipped agent that is stronger than `search`, and needs no torch."""
    downgrades = False
    """Whether halving the largest tiles leaves a board the same to play, which `ntuple` makes use of."""
    networks = {"mlp": f"{NETWORKS}.dense:Dense"}  # noqa: RUF012
    """Model-free ones on "cells", for the setting `network` of `ppo` and `dqn`. The first is the default."""
    afterstate_networks = {  # noqa: RUF012
        "patterns": "swipegym.agents.sb3.afterstate_networks.patterns:local_patterns",
        "reading_patterns": "swipegym.agents.sb3.afterstate_networks.patterns:reading_patterns",
    }
    """The same for `afterstate`. Each is made from (game, layers)."""
    unnamed_network = "reading_patterns"
    """That of an `afterstate` run that names none, as no run of 0.2.0 does."""

    def __init__(self, game: Any) -> None:
        self.game = game

    @cached_property
    def twin(self) -> Game:
        """A compiled game with discrete actions and the same observations, for agents to plan with."""
        if self.game.continuous or not self.game.compiled:
            raise ValueError(
                f"agents plan with compiled rules and discrete actions, which {self.game.title} lacks"
            )
        return self.game

    @property
    def previewer(self) -> Game:
        """The game in which `greedy` tries each action. It has the twin's actions, and may be uncompiled."""
        return self.twin

    def from_twin(self, actions: np.ndarray) -> np.ndarray:
        """The twin's actions as this game's."""
        return actions

    def search_plan(self) -> SearchPlan | None:
        """None, in a match, has a player search their own board as if they were alone."""
        return SearchPlan(1, (4,), rollouts, weight=_ROLLOUTS, cost=_ROLLOUTS * ROLLOUT_MOVES)

    def networks_for(self, space: Any) -> dict[str, Any]:
        """The classes that can take these observations, by name. The first is the default."""
        names = self.networks if space == make_observer(self.game).space() else Profile.networks
        pictures = {"cnn": f"{NETWORKS}.patches:Patches"} if space.dtype == np.uint8 else {}
        return {name: resolve(path) for name, path in (pictures | names).items()}

    def network(self, space: Any, choice: Any = None, layers: list[int] | None = None) -> Any:
        """A new torch module. `choice` is one of those names, or a `Network` class."""
        if not isinstance(choice, type):
            classes = self.networks_for(space)
            choice = classes[checks.one_of("network", choice or next(iter(classes)), classes)]
        return choice(self.game, space, layers or choice.default_layers)

    def afterstate_network(self, name: str, layers: list[int]) -> Any:
        """A torch module from a flat array of afterstates to their values."""
        return resolve(self.afterstate_networks[name])(self.twin, layers)

    def gaussian_policy(self, layers: list[int]) -> tuple[Any, dict[str, Any]]:
        """The class and options of `network=gaussian`, which is that of 0.2.0's continuous runs."""
        return resolve("stable_baselines3.ppo:MlpPolicy"), {"net_arch": layers}

    def ppo_settings(self) -> dict[str, Any]:
        """Those that differ from the trainer's own defaults."""
        return {"gamma": 0.98}

    def dqn_settings(self) -> dict[str, Any]:
        return {}

    def afterstate_settings(self) -> dict[str, Any]:
        few = len(self.game.action_names) <= _FEW_ACTIONS
        sizes = {} if few else {"n_envs": 128, "batch_size": 512}  # Each action has an afterstate to value.
        return {"learning_rate": 0.002, "gamma": 0.98, "reward_scale": self.reward_scale(0.03), **sizes}

    def ntuple_settings(self) -> dict[str, Any] | None:
        """None where an n-tuple network cannot play."""
        return None

    def reward_scale(self, worth: float, power: float = 1.0) -> float:
        """The factor that makes a move of random play worth about this much, whatever the game's points."""
        batch, rng = Batch(self.game, 64 if self.game.compiled else 2), np.random.default_rng(0)
        step, rewards = batch.reset(0), []
        for _ in range(100):
            actions = rng.uniform(-1, 1, batch.num_envs)
            if not self.game.continuous:
                actions = (rng.random(step.masks.shape) * step.masks).argmax(axis=1)
            rewards.append((step := batch.step(actions)).rewards)
        return float(f"{worth / ((np.abs(rewards) ** power).mean() or 1):.1g}")


def profile_of(game: Game) -> Profile:
    return plug_in(game, "profile")
