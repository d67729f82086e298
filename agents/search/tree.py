"""`TreeSearch`, a batched Gumbel search that a user's network guides."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...envs import checks
from ...envs.compiling.engine import engine_for
from ...envs.planning.simulator import Simulator
from ...envs.sliding import spawn_probs
from ...envs.state.describer import describer_of
from ...envs.system.blame import call_users_code
from ..agent import Agent, Turn
from . import gumbel

Network = Callable[[Any, np.ndarray], tuple[Any, Any]]
MAX_SIMULATIONS, MAX_TREE_BYTES = 1_000_000, 16 * 2**30


class SearchResult(NamedTuple):
    """What a search found. Each field has a row for each root, and values are for the root's player to move.

    A finished root has action 0, and a policy and value of zero.

    Attributes:
        actions: The action to play.
        policy: The improved policy, which is the target for a network's logits.
        action_values: Each action's expected return, or minus infinity where it is illegal. An
            action that was never tried has an estimate from the others.
        values: The mean of the action values under the improved policy.
        visits: How many simulations began with each action.
    """

    actions: np.ndarray
    policy: np.ndarray
    action_values: np.ndarray
    values: np.ndarray
    visits: np.ndarray


def _no_network(obs: Any, masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.zeros(masks.shape, np.float32), np.zeros(len(masks), np.float32)


def _read(answer: Any, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    if not (isinstance(answer, tuple | list) and len(answer) == 2):
        raise ValueError(f"the network must return a pair of logits and values, not {checks.show(answer)}")
    logits, values = (
        np.array(
            each.detach().cpu().float().numpy() if hasattr(each, "detach") else each, np.float32, order="C"
        )
        for each in answer
    )
    if logits.shape != shape or values.shape not in (shape[:1], (shape[0], 1)):
        raise ValueError(
            f"the network must return logits of shape {shape} and values of shape {shape[:1]}, "
            f"not {logits.shape} and {values.shape}"
        )
    return logits, values.ravel()


class TreeSearch(Agent):
    """A Gumbel search with chance nodes, for one player or two. It searches a whole batch of roots at once.

    In each round, every tree gains a leaf, and the network is called once for all the leaves. With its
    `network`, a search is also an agent, for `evaluate`, `record` and the other functions that take one.

    Args:
        simulator: The game's simulator, which gives the search its seed and the network its `obs_type`.
        simulations: How many times each root is searched, from 1 to 1,000,000.
        network: A function `network(obs, masks)` that returns logits of shape (batch, actions), and values of
            shape (batch,). A value is the return that the player to move expects, in the game's rewards. With
            None, all logits and values are 0.
        considered: The most actions that are searched at a root. They are sampled from the network's policy.
        discount: The weight of each later move's reward, from 0 to 1.
        value_scale: How far the search's values can outweigh the network's logits.
    """

    values_are = "points"

    def __init__(
        self,
        simulator: Simulator,
        simulations: int = 32,
        network: Network | None = None,
        *,
        considered: int = 16,
        discount: float = 1.0,
        value_scale: float = 0.1,
    ) -> None:
        if not isinstance(simulator, Simulator):
            raise ValueError(f"TreeSearch takes a Simulator, not {checks.show(simulator)}")
        if (game := simulator.game).continuous or not engine_for(game).twin:
            raise ValueError(
                f"TreeSearch needs compiled rules and discrete actions, which {game.title} lacks"
            )
        super().__init__(game)
        self.simulator, self.network = simulator, network
        self.simulations = checks.whole_number("simulations", simulations, 1, MAX_SIMULATIONS)
        self.considered = checks.whole_number("considered", considered, 1)
        self.discount, self.value_scale = (
            float(checks.finite_number(*each))
            for each in (("discount", discount), ("value_scale", value_scale))
        )
        if not (0 <= self.discount <= 1 and self.value_scale >= 0):
            raise ValueError(
                f"discount must be from 0 to 1, and value_scale at least 0, not {discount} and {value_scale}"
            )

    @cached_property
    def _spawns(self) -> tuple[np.ndarray, np.ndarray]:
        game = self.game
        probs = spawn_probs(game.tables, game.cell_values) if game.rules.spawns else np.empty(0)
        return probs, np.argsort(-probs)[: np.count_nonzero(probs)]

    @cached_property
    def _advance(self) -> Callable[..., int]:
        tally = gumbel.match_tally if self.game.players > 1 else gumbel.solo_tally
        # With more kinds of tile, a short search would see only the likeliest.
        outcome = gumbel.next_spawn if 0 < len(self._spawns[1]) <= 2 else gumbel.only_sample
        return engine_for(self.game).bind(gumbel.advance, tally=tally, list_outcome=outcome)

    def _plant(self, roots: np.ndarray, keys: np.ndarray) -> gumbel.Forest:
        shape, actions = (len(roots), self.simulations + 1), len(self.game.action_names)
        size = shape[0] * shape[1] * (roots.itemsize + gumbel.NODE.itemsize + actions * gumbel.EDGE.itemsize)
        if size > MAX_TREE_BYTES:
            raise ValueError(
                f"the trees would take {size / 2**30:,.0f} GiB, and the limit is {MAX_TREE_BYTES // 2**30}: "
                "search fewer roots at a time"
            )
        seals, heads = self.simulator.seals, np.zeros(len(roots), gumbel.ROOT)
        words = np.empty((*shape, roots.itemsize // 8), np.uint64)
        nodes, edges = np.empty(shape, gumbel.NODE), np.empty((*shape, actions), gumbel.EDGE)
        words[:, 0], heads["stream"], heads["size"], nodes["is_proven"][:, 0] = (
            seals.words(roots),
            keys,
            1,
            False,
        )
        widths = range(1, min(self.considered, self.simulations, actions) + 1)
        schedule = np.array([gumbel.visit_schedule(width, self.simulations) for width in widths], np.int32)
        states, scratch = (
            words.view(roots.dtype).reshape(shape),
            (np.empty((len(roots), actions)), schedule, np.empty(actions)),
        )
        return gumbel.Forest(
            heads, nodes, edges, states, words, *scratch, seals.rng_words, seals.layout, *self._spawns
        )

    def run(
        self,
        states: np.ndarray,
        network: Network | None = None,
        *,
        noise: float = 1.0,
        seeds: ArrayLike | None = None,
    ) -> SearchResult:
        """Search each state.

        Args:
            states: The roots, from the simulator.
            network: A network to use in place of the search's own.
            noise: The scale of the Gumbel noise at the root. With 1, actions are sampled, as training needs.
                With 0, the search plays its best.
            seeds: A whole number for each root, which decides its search in place of the simulator's seed.

        Returns:
            The actions, improved policies and values.

        Raises:
            ValueError: The network returned the wrong shapes, or numbers that are not finite.
        """
        if checks.finite_number("noise", noise) < 0:
            raise ValueError(f"noise must be at least 0, not {noise}")
        game, simulator = self.simulator.game, self.simulator
        network = next(each for each in (network, self.network, _no_network) if each is not None)
        roots = simulator.open(states, seeds)
        forest, advance = self._plant(roots, roots["stream"]), self._advance
        win = 1.0 if game.players > 1 and not game.pays_margin else np.inf
        settings, shape = (
            gumbel.Settings(self.discount, self.value_scale, float(noise), win),
            forest.noise.shape,
        )
        answers, places = _no_network(None, np.empty((0, shape[1]))), np.empty(len(roots), np.int64)
        obs_shape, obs_dtype = (len(roots), len(game.value_counts)), describer_of(game).obs_dtype
        is_plain, needs_states = (
            simulator.observer.options["obs_type"] == "cells",
            simulator.observer.needs_states,
        )
        for simulation in range(-1, self.simulations + 1):
            obs, masks = (
                np.empty(obs_shape, obs_dtype),
                np.empty(shape, np.int8),
            )  # The network may keep them.
            asked = advance(game.tables, forest, settings, simulation, answers, (obs, masks, places))
            if asked < 0:
                logits, value = answers[0][-1 - asked].tolist(), answers[1][-1 - asked]
                raise ValueError(
                    f"the network returned NaN or infinity: logits {checks.show(logits)} and value {value}"
                )
            if asked:
                obs, masks = obs[:asked], masks[:asked].view(bool)
                if not is_plain:
                    obs = simulator.encode(
                        obs, forest.states.ravel()[places[:asked]] if needs_states else None
                    )
                answers = _read(call_users_code(network, obs, masks), masks.shape)
        result = SearchResult(
            np.zeros(len(roots), np.int64),
            np.zeros(shape),
            np.full(shape, -np.inf),
            np.zeros(len(roots)),
            np.zeros(shape, np.int64),
        )
        engine_for(game).bind(gumbel.conclude_search)(forest, settings, tuple(result))
        return result

    def _search(self, turn: Turn) -> SearchResult:
        states = self.simulator.from_observations(turn.obs, turn.keys)
        return self.run(states, noise=float(not turn.deterministic), seeds=turn.keys)

    def act(self, turn: Turn) -> np.ndarray:
        """Search each position, with noise only if the turn is not deterministic.

        Args:
            turn: The observations, masks and random keys.

        Returns:
            An action for each row.
        """
        return self._search(turn).actions

    def rank(self, turn: Turn) -> np.ndarray:
        """Search each position.

        Args:
            turn: The observations, masks and random keys.

        Returns:
            The search's action values.
        """
        return self._search(turn).action_values
