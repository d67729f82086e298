"""The plug-in that holds all that agents know of one game. `Profile` itself suits any game."""

import tomllib
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gymnasium import Space

from ..envs import checks
from ..envs.adapters.observations import make_observer
from ..envs.batch import Batch
from ..envs.game import Game
from ..envs.registry import plug_in, resolve
from ..envs.state.actions import random_legal_actions
from .features import Features, neighbouring_pairs
from .registry import AGENTS, AgentSpec

_SHARED_HYPERPARAMETERS = Path(__file__).with_name("hyperparameters.toml")
_FEW_ACTIONS = 16


class SearchPlan(NamedTuple):
    """How the `search` agent plays a game.

    Attributes:
        depth: How many moves it looks ahead by default.
        samples: How many outcomes of chance it tries at each level. The last number holds for deeper ones.
        heuristic: The rule, or its "module:name", that values an afterstate at the edge of the search.
        weight: The heuristic's one setting, such as the points that an empty cell is worth.
        loss: What losing costs, and what winning a match is worth.
        zero_sum: Whether two players take turns, so that a value changes sign from level to level.
        cost: About how many moves' work the heuristic is.
        discount: The weight of each later move. Below 1, the search wins sooner and loses later.
    """

    depth: int
    samples: tuple[int, ...]
    heuristic: str | Callable[..., float]
    weight: float = 0.0
    loss: float = 0.0
    zero_sum: bool = False
    cost: int = 1
    discount: float = 1


class ExpertPlan(NamedTuple):
    """How the `expert` agent, a learnt value with a search over it, plays a game.

    Attributes:
        game: The game in which it learns and searches.
        features: What its network is told about an afterstate.
        depth: How many moves it looks ahead by default.
        samples: How many outcomes of chance it tries at each level. The last number holds for deeper ones.
        margin: An action that the network puts this many points below the best one is not searched.
        cost: About how many of 2048's moves take as long as one step of the search.
        obs_type: The observations that it makes its positions from.
        chance: The rule that finishes a move after the game's `preview`, if the game's `chance` does not.
    """

    game: Game
    features: Features
    depth: int = 2
    samples: tuple[int, ...] = (16, 4)
    margin: float = np.inf
    cost: int = 16
    obs_type: str = "cells"
    chance: Callable[..., int] | None = None

    def rules(self) -> dict[str, Any]:
        """Return the rules that the expert's kernels are bound to, besides or in place of the game's own."""
        names = ("describe", "baseline", "is_goal", "is_timeout", "reward")
        own = {name: getattr(self.features, name) for name in names}
        return own | ({"chance": self.chance} if self.chance else {})


class Profile:
    """Says which agents play a game, and how they search and learn in it. A game names its subclass.

    Args:
        game: The game, with its options.
    """

    agents: Mapping[str, AgentSpec] = AGENTS
    """The agents that can play the game, by name."""
    hyperparameter_file: Path | None = None
    """A TOML file that overrides the shared `agents/hyperparameters.toml`."""
    twin_id: str | None = None
    """The id of a game whose trained agents can play this game too."""
    hint: str = "search"
    """The agent that gives a built-in game's hints. It needs no torch, and has nothing to solve first."""
    opponents: Mapping[str, tuple[str, int | None]] = {
        "Easy": ("random", None),
        "Medium": ("greedy", None),
        "Hard": ("search", None),
    }
    """The agent, and its depth of search, for each level in the home menu of a two-player game."""
    networks: Mapping[str, str] = {"mlp": "swipegym.agents.sb3.networks.dense:Dense"}
    """The model-free networks for `"cells"`, by name. Saved models that name none have the first."""
    tuned_network = ""
    """The network whose table of hyperparameters applies by default. That table can choose the network."""
    afterstate_networks: Mapping[str, str] = {
        "patterns": "swipegym.agents.sb3.networks.patterns:local_patterns",
        "reading_patterns": "swipegym.agents.sb3.networks.patterns:reading_patterns",
    }
    """The networks of `afterstate`, each made from `(game, layers)`. The first is the default."""
    unnamed_network = "reading_patterns"
    """The network of an `afterstate` run that names none, as no run of format version 1 does."""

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
        """Translate actions from the twin's action space into the game's.

        Args:
            actions: A batch of the twin's actions.

        Returns:
            The same moves as the game's actions.
        """
        return actions

    def rule_of_thumb(self, afterstates: np.ndarray) -> np.ndarray:
        """Rate positions for the `rule` agent, by a rule that fits in a sentence. By default, all are alike.

        Args:
            afterstates: State records, of shape (states, actions).

        Returns:
            What each is worth in points, besides the points of its move.
        """
        return np.zeros(afterstates.shape)

    def search_plan(self) -> SearchPlan | None:
        """Return how `search` plays. In a match, `None` has each player search their own board alone."""
        return SearchPlan(1, (4,), "swipegym.agents.search.heuristics:rollouts", weight=32, cost=32 * 40)

    def expert_plan(self) -> ExpertPlan:
        """Return how `expert` plays."""
        return ExpertPlan(self.twin, neighbouring_pairs(self.twin))

    def variants(self) -> list[str]:
        """Return the names of the tables of hyperparameters that apply on top of each agent's own."""
        return [] if self.hyperparameter_file else self._untuned_variants()

    def _untuned_variants(self) -> list[str]:
        return ["untuned", *["many_actions"] * (len(self.game.action_names) > _FEW_ACTIONS)]

    def hyperparameters(self, agent: str, obs_type: str = "cells", network: str = "") -> dict[str, Any]:
        """Read an agent's hyperparameters for this game from the TOML files.

        Args:
            agent: The name of an agent that can be trained.
            obs_type: The observations that it learns from.
            network: The name of a network that is chosen in place of the default.

        Returns:
            The values by name, with the game's own over the shared ones.
        """
        files = filter(None, (_SHARED_HYPERPARAMETERS, self.hyperparameter_file))
        tables = [tomllib.loads(path.read_text("utf-8")).get(agent, {}) for path in files]
        network = network or (self.tuned_network if obs_type == "cells" else "")
        variants = [*self.variants(), *["other_observations"] * (obs_type != "cells"), f"{network}_network"]
        tables += [table[variant] for variant in variants for table in tables if variant in table]
        return {key: value for table in tables for key, value in table.items() if not isinstance(value, dict)}

    def networks_for(self, space: Space) -> dict[str, Any]:
        """Find the model-free networks that can take a type of observation.

        Args:
            space: The observation space.

        Returns:
            The networks' classes by name, with the default first.
        """
        names = self.networks if space == make_observer(self.game).space() else Profile.networks
        pictures = {"cnn": "swipegym.agents.sb3.networks.patches:Patches"} if space.dtype == np.uint8 else {}
        return {name: resolve(path) for name, path in {**pictures, **names}.items()}

    def network(self, space: Space, choice: str | type | None = None, layers: list[int] | None = None) -> Any:
        """Make a model-free network.

        Args:
            space: The observation space.
            choice: One of the names from `networks_for`, or a subclass of `Network`.
            layers: The widths of its dense layers, in place of its own defaults.

        Returns:
            A new torch module.
        """
        classes: Any = self.networks_for(space)
        chosen: Any = choice or next(iter(classes))
        chosen = chosen if isinstance(chosen, type) else classes[checks.one_of("network", chosen, classes)]
        return chosen(self.game, space, layers or chosen.default_layers)

    def afterstate_network(self, name: str, layers: list[int]) -> Any:
        """Make a network for `afterstate`.

        Args:
            name: One of `afterstate_networks`.
            layers: The widths of its dense layers, if it has any.

        Returns:
            A new torch module, from a flat array of afterstates to their values.
        """
        return resolve(self.afterstate_networks[name])(self.twin, layers)

    def gaussian_policy(self, layers: list[int]) -> tuple[Any, dict[str, Any]]:
        """Choose the policy of `network=gaussian`, for a continuous action.

        Args:
            layers: The widths of its dense layers.

        Returns:
            The policy's class, and its `policy_kwargs`.
        """
        return resolve("stable_baselines3.ppo:MlpPolicy"), {"net_arch": layers}

    def reward_scale(self, mean_reward: float, power: float = 1.0) -> float:
        """Find the factor that gives random play a mean reward, whatever the game's points.

        Args:
            mean_reward: The mean that is wanted for one move.
            power: The power to which rewards are raised before they are scaled.

        Returns:
            The factor, to one significant digit.
        """
        batch, rng = Batch(self.game, 64 if self.game.compiled else 2), np.random.default_rng(0)
        step, rewards = batch.reset(0), []
        for _ in range(100):
            actions = rng.uniform(-1, 1, batch.num_envs)
            if not self.game.continuous:
                actions = random_legal_actions(step.masks, rng)
            rewards.append((step := batch.step(actions)).rewards)
        return float(f"{mean_reward / ((np.abs(rewards) ** power).mean() or 1):.1g}")


def profile_of(game: Game) -> Profile:
    return plug_in(game, "profile")
