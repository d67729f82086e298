"""`Simulator` plays moves on any number of states, and changes none of them."""

import threading
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..adapters.observations import OBSERVATION_OPTIONS, Observer, make_observer
from ..batch import MAX_ENVS, Batch, Step
from ..compiling import from_python, rule
from ..compiling.engine import engine_for
from ..game import PLAYING, Game
from ..registry import make_game
from ..sliding import spawn_probs
from ..state.actions import action_array, action_error
from ..state.describer import describer_of
from ..state.snapshots import Snapshots
from ..state.stream import rngs_for, scramble
from .seals import Seals
from .symmetries import Symmetries

# Keeps a simulator's draws apart from those of an env, or of numpy's generator, with the same seed.
_OWN_STREAM = 0x51A1


class Transition(NamedTuple):
    """The results of finished moves. Each field has a row for each move.

    Attributes:
        states: The states after the moves.
        rewards: The reward of the player who moved.
        done: Whether the episode is over.
    """

    states: np.ndarray
    rewards: np.ndarray
    done: np.ndarray


class Outcomes(NamedTuple):
    """All that chance can make of some afterstates. Each field has a row for each outcome.

    Attributes:
        parents: The index of the outcome's afterstate. The indices are in increasing order.
        probs: The outcome's probability. Those of one afterstate add up to 1.
        states: The state after the outcome.
        rewards: The part of the mover's reward that comes after the afterstate.
        done: Whether the episode is over.
    """

    parents: np.ndarray
    probs: np.ndarray
    states: np.ndarray
    rewards: np.ndarray
    done: np.ndarray


@from_python
@rule
def _hash_rows(obs: np.ndarray, done: np.ndarray, keys: np.ndarray) -> None:
    for row in range(len(obs)):
        key = np.uint64(done[row]) + np.uint64(1)
        for entry in obs[row]:
            key = scramble(key + np.uint64(entry))
        keys[row] = key


@lru_cache(maxsize=4)
def _distinct(count: int) -> np.ndarray:
    return rngs_for(np.arange(count, dtype=np.uint64))


class Simulator:
    """A game's rules as functions of arrays of states, for searches, planners and rollouts.

    The states are a numpy array of any length, which you can index, repeat, join and save. No call changes
    its input. A state has no random number generator: each call draws afresh, so copies of a state meet
    different chances, and no env's coming draws can be seen. There is no time limit.

    Args:
        env_id: A game's id or short name, or a `Game`. It may be for one player or two.
        seed: The seed of the draws. With None, they differ from run to run.
        **options: The game's options, and `obs_type` with the options that go with it.

    Attributes:
        game: The game, with its options.
    """

    def __init__(self, env_id: str | Game, seed: int | None = None, **options: Any) -> None:
        observation = {name: options.pop(name) for name in OBSERVATION_OPTIONS if name in options}
        if isinstance(env_id, Game) and options:
            raise ValueError(f"a Game has its options already, so it takes no {min(options)}")
        self.game: Any = env_id if isinstance(env_id, Game) else make_game(env_id, **options)
        self.observer, self.seals = make_observer(self.game, **observation), Seals(self.game)
        self._of_thread = threading.local()
        self.seed(seed)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_of_thread", "_snapshots")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _of_thread=threading.local())

    def seed(self, seed: int | None) -> None:
        """Start the draws again.

        Args:
            seed: A whole number from 0, or None for draws that differ from run to run.
        """
        self._bits = np.random.SFC64(
            None if seed is None else [checks.whole_number("seed", seed, 0), _OWN_STREAM]
        )

    def draw_keys(self, count: int, given: ArrayLike | None = None) -> np.ndarray:
        """Draw random keys, each of which decides all the chance in one move.

        Args:
            count: How many to draw.
            given: Whole numbers to make the keys from instead. The same number gives the same key.

        Returns:
            An array of `uint64`.
        """
        if given is None:
            return self._bits.random_raw(count)  # pyright: ignore[reportReturnType]
        if (seeds := np.asarray(given)).dtype.kind not in "iu" or seeds.shape != (count,):
            raise ValueError(f"seeds must be {count} whole numbers, not {checks.show(given)}")
        return scramble(seeds.astype(np.uint64) ^ np.uint64(_OWN_STREAM))  # pyright: ignore

    def _batch_of(self, states: np.ndarray) -> Batch:
        checks.whole_number("the number of states", len(states), 0, MAX_ENVS)
        if not hasattr(own := self._of_thread, "batch"):
            own.batch = Batch(self.game, 2, when_over="wait")  # A batch of one would never use more cores.
        own.batch.adopt(states)
        return own.batch

    def _blank(self, count: int, seeds: ArrayLike | None) -> np.ndarray:
        states: Any = np.zeros(
            checks.whole_number("the number of states", count, 0, MAX_ENVS), self.game.state_type
        )
        states["stream"] = self.draw_keys(count, seeds)
        return states

    def reset(self, count: int, seeds: ArrayLike | None = None) -> np.ndarray:
        """Deal the first states of new episodes.

        Args:
            count: How many to deal.
            seeds: A whole number for each state, which decides its draws in place of the simulator's seed.

        Returns:
            The states.
        """
        (batch := self._batch_of(self._blank(count, seeds))).reset(envs=np.arange(count))
        return self.seals.seal(batch.states)

    def from_observations(self, obs: ArrayLike, seeds: ArrayLike | None = None) -> np.ndarray:
        """Make the states that give some observations. What no observation shows is as at an episode's start.

        Args:
            obs: A batch of observations, of the simulator's own `obs_type` or of `"cells"`.
            seeds: As for `reset`. They matter only if the game's `start` rule draws a hidden field.

        Returns:
            The states, whose scores are 0 in a one-player game.
        """
        return self.seals.seal(self.open_observations(obs, self.draw_keys(len(np.atleast_2d(obs)), seeds)))

    def open_observations(self, obs: ArrayLike, rngs: np.ndarray) -> np.ndarray:
        """Make the states that give some observations, in the form that the game's compiled rules take.

        Args:
            obs: As for `from_observations`.
            rngs: A `uint64` for each observation, which is the state of its random number generator.

        Returns:
            New records.
        """
        given, shape = np.asarray(obs), self.game.value_counts.shape
        is_own = (
            given.shape[1:] != shape
            and self.observer.options["obs_type"] in describer_of(self.game).observers
            and given.shape[1:] == self.observer.space().shape
        )
        cells = (
            given if not is_own else self.observer.decode(given) if len(given) else np.empty((0, *shape), int)
        )
        cells = checks.integer_array("obs", cells, (len(rngs), *shape))
        (batch := self._batch_of(np.empty(len(rngs), self.game.state_type))).from_observations(cells, rngs)
        if is_own:
            self.observer.restore_hidden(given, batch.states)
        return batch.states

    def act_every_way(self, records: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Try every discrete action up to where chance acts, which on physics is before new tiles fall.

        Args:
            records: What `open` or `open_observations` returned.

        Returns:
            The record after each action, and the action's points. Both have shape (states, actions).
        """
        return self._batch_of(records).act_every_way()

    def from_states(self, snapshots: np.ndarray) -> np.ndarray:
        """Make states from an env's. Unlike observations, those keep the score and all hidden fields.

        Args:
            snapshots: What an env's `get_state` returned, for one env or several. Any RNG in it is dropped.

        Returns:
            The states.
        """
        batch = self._batch_of(self._blank(np.size(snapshots), None))
        batch.restore(self._snapshots.read(snapshots, batch.states))
        return self.seals.seal(batch.states)

    @cached_property
    def _snapshots(self) -> Snapshots:
        return Snapshots(self.game)

    def open(self, states: np.ndarray, seeds: ArrayLike | None = None, after: bool = False) -> np.ndarray:
        """Check states, and copy them into the form that the game's compiled rules take.

        Args:
            states: The states.
            seeds: As for `step`.
            after: Whether they must be afterstates, instead of states with a player to move.

        Returns:
            New records, each with a random number generator.
        """
        states = self.seals.flat(states)
        # Every draw scrambles its RNG, so one fresh key makes all the rows fresh.
        rngs = (
            _distinct(len(states)) ^ self.draw_keys(1)
            if seeds is None
            else self.draw_keys(len(states), seeds)
        )
        live = self.seals.opened(states, rngs)
        if np.count_nonzero((live["stage"] == 0) & (live["ending"] == PLAYING) if after else live["stage"]):
            cause = (
                "chance needs afterstates"
                if after
                else "these are afterstates: pass them through chance first"
            )
            raise ValueError(cause)
        return live

    def _legal(self, live: np.ndarray, actions: ArrayLike) -> np.ndarray:
        """Check the actions. That of a finished state is ignored, so it becomes 0."""
        actions = action_array(self.game, actions, len(live))
        if not self.game.continuous and (wrong := engine_for(self.game).first_illegal(live, actions)) >= 0:
            if 0 <= (action := actions[wrong].item()) < len(self.game.action_names):
                raise ValueError(
                    f"action {action} ({self.game.action_names[action]}) is illegal in state {wrong}"
                )
            raise action_error(self.game, action, f" in state {wrong}")
        return actions

    def _payoffs(self, live: np.ndarray) -> Any:
        return (live["payoff"].copy(), 1.0 - 2 * live["turn"]) if self.game.players > 1 else None

    def _finished(
        self, live: np.ndarray, points: np.ndarray, payoffs: Any, endings: Any = None
    ) -> Transition:
        rewards = (live["payoff"] - payoffs[0]) * payoffs[1] + 0.0 if payoffs else points
        return Transition(
            self.seals.seal(live), rewards, (live["ending"] if endings is None else endings) != PLAYING
        )

    def step(self, states: np.ndarray, actions: ArrayLike, seeds: ArrayLike | None = None) -> Transition:
        """Play a move in each state. A finished state stays as it is, with a reward of 0.

        Args:
            states: The states.
            actions: A legal action for each. That of a finished state is ignored.
            seeds: A whole number for each state, which decides its draws in place of the simulator's seed.
                Use the same numbers for several actions to compare them on the same chance.

        Returns:
            The new states, the rewards and whether each episode is over.

        Raises:
            ValueError: An action is illegal, or a state is not one that a simulator of this game made.
        """
        live = self.open(states, seeds)
        actions, payoffs = self._legal(live, actions), self._payoffs(live)
        if not len(live):
            return self._finished(live, np.zeros(0), payoffs)
        step = self._batch_of(live).step(actions)
        return self._finished(live, step.rewards, payoffs, step.endings)

    def afterstates(
        self, states: np.ndarray, actions: ArrayLike, seeds: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Play the first half of each move, which ends where chance acts.

        On Black To White's physics, new tiles fall in the same simulation, so this half is the whole move.

        Args:
            states: The states.
            actions: A legal action for each.
            seeds: As for `step`. Only physics draws in this half.

        Returns:
            The afterstates, and the rewards so far. In a match, the whole reward comes with chance.
        """
        live = self.open(states, seeds)
        engine_for(self.game).act_only(
            live, self.game.tables, self._legal(live, actions), points := np.zeros(len(live))
        )
        return self.seals.seal(live), points * (self.game.players == 1)

    def _finish(self, live: np.ndarray, draws: bool) -> tuple[np.ndarray, Any]:
        payoffs, points = self._payoffs(live), np.zeros(len(live))
        engine_for(self.game).finish_moves(live, self.game.tables, draws, points)
        return points, payoffs

    def chance(self, afterstates: np.ndarray, seeds: ArrayLike | None = None) -> Transition:
        """Play the second half of each move, with one random outcome.

        Args:
            afterstates: What `afterstates` returned.
            seeds: As for `step`.

        Returns:
            The new states, the rest of the rewards and whether each episode is over.
        """
        live = self.open(afterstates, seeds, after=True)
        return self._finished(live, *self._finish(live, True))

    def outcomes(self, afterstates: np.ndarray) -> Outcomes:
        """List every outcome of chance, where that is one new tile or nothing at all.

        Args:
            afterstates: What `afterstates` returned.

        Returns:
            The outcomes, with their probabilities.

        Raises:
            ValueError: The game's chance is of another kind. Sample it with `chance`.
        """
        live = self.open(afterstates, np.zeros(np.size(afterstates), int), after=True)
        tried, places = live.copy(), self.seals.rng_words
        points, payoffs = self._finish(tried, True)
        drew = (self.seals.words(tried)[:, places] != self.seals.words(live)[:, places]).any(1)
        if not drew.any():
            return Outcomes(np.arange(len(live)), np.ones(len(live)), *self._finished(tried, points, payoffs))
        if not self.game.rules.spawns:
            raise ValueError(
                f"the outcomes of {self.game.title}'s chance cannot be listed: sample them with chance"
            )
        by_tile, places = (
            spawn_probs(self.game.tables, self.game.cell_values),
            (live["cells"] == 0) & drew[:, None],
        )
        tiles = np.flatnonzero(by_tile)
        choices = places.repeat(len(tiles), 1)
        choices[~drew, 0] = True
        parents, numbers = choices.nonzero()
        spawned, (cells, kinds), live = drew[parents], np.divmod(numbers, len(tiles)), live[parents]
        live["cells"][spawned, cells[spawned]] = tiles[kinds[spawned]]
        probs = np.where(spawned, by_tile[tiles[kinds]] / np.maximum(places.sum(1), 1)[parents], 1.0)
        return Outcomes(parents, probs, *self._finished(live, *self._finish(live, False)))

    def _look(self, states: np.ndarray) -> tuple[np.ndarray, Step]:
        live = self.seals.opened(self.seals.flat(states))
        return live, self._batch_of(live).look()

    def encode(self, cells: np.ndarray, live: Any, observer: Observer | None = None) -> Any:
        """Turn `"cells"` observations into the simulator's own type, as `observe` does.

        Args:
            cells: The observations.
            live: Their states, which only some types need.
            observer: An observer to use in place of the simulator's.

        Returns:
            The observations of that type.
        """
        observer = observer or self.observer
        if not len(cells):
            space: Any = observer.space()
            return [] if observer.is_text else np.empty((0, *space.shape), space.dtype)
        obs = observer.encode_episodes(cells, live, np.zeros(len(cells)))
        return [*obs] if observer.is_text else obs

    def observe(self, states: np.ndarray, obs_type: str | None = None) -> Any:
        """Make the observation of the player to move in each state, or of the mover in each afterstate.

        Args:
            states: States or afterstates.
            obs_type: The type of observation, in place of the simulator's own.

        Returns:
            An array with a row for each state, or a list of prompts for `"text"`.
        """
        (live, step), own = self._look(states), self.observer.options["obs_type"]
        if (obs_type or own) != "cells" and live["stage"].any():
            # Halfway through a move, an entry may be past its range, as a fifth foul is.
            checks.within(
                'an afterstate that is not observed as "cells"', step.obs, 0, self.game.value_counts - 1
            )
        return self.encode(
            step.obs, live, None if obs_type in (None, own) else make_observer(self.game, obs_type)
        )

    def masks(self, states: np.ndarray) -> np.ndarray:
        """Find the legal actions. A finished state, or an afterstate, has none.

        Args:
            states: The states.

        Returns:
            A boolean array with a row for each state, and a column for each action.
        """
        states = self.seals.flat(states)
        return (states["legal"] != 0) & ((states["stage"] == 0) & (states["ending"] == PLAYING))[:, None]

    def done(self, states: np.ndarray) -> np.ndarray:
        """Find which episodes are over.

        Args:
            states: The states.

        Returns:
            A boolean for each state.
        """
        return self.seals.flat(states)["ending"] != PLAYING

    def players(self, states: np.ndarray) -> np.ndarray:
        """Find who is to move. In an afterstate, that is the player who has just moved.

        Args:
            states: The states.

        Returns:
            The seat for each state, which is always 0 in a one-player game.
        """
        states = self.seals.flat(states)
        return states["turn"].astype(np.int64) if self.game.players > 1 else np.zeros(len(states), np.int64)

    def keys(self, states: np.ndarray) -> np.ndarray:
        """Hash each position, for a table of transpositions. The hashes are the same in every run.

        Args:
            states: States or afterstates.

        Returns:
            A `uint64` for each state, from its `"cells"` observation and whether it is over.
        """
        (live, step), keys = self._look(states), np.empty(len(states), np.uint64)
        _hash_rows(step.obs.astype(np.int64), live["ending"] != PLAYING, keys)
        return keys

    @cached_property
    def symmetries(self) -> Symmetries:
        """The game's symmetries, to apply to observations, actions and masks."""
        return Symmetries(self.game)
