"""`Batch` steps any number of envs of one game in one call. Every env class is a thin layer over it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike

from . import checks
from .compiling.compiler import debugging
from .compiling.engine import engine_for
from .compiling.kernels import REFUSE, RESTART, WAIT
from .compiling.threads import ThreadTuner
from .compiling.workers import Workers
from .events import Event, new_log, read_log
from .game import NO_MOVE, PLAYING, Game
from .random_moves import RandomMoves
from .sliding import spawn_probs
from .state.actions import action_array, action_error, check_action
from .state.describer import describer_of
from .state.reader import reader_of
from .state.records import Record, pack
from .state.snapshots import Snapshots, rng_fields
from .state.starts import Start, read_each, read_pool, read_start, require_playable, running_totals
from .state.stream import Seeds, rngs_for, seeded_rngs

MAX_ENVS = 2**24
_NO_LIMIT = 2**63 - 1
_WHEN_OVER = {"restart": RESTART, "wait": WAIT, "refuse": REFUSE}
_INT16, _FLOAT64, _BOOL, _INT8, _INT64, _BYTE = map(np.dtype, ("i2", "f8", "?", "i1", "i8", "u1"))
_new_tuple = tuple.__new__  # A NamedTuple's own constructor is written in Python, and is slower.
_FIRST_ENV = np.arange(1)
_WHOLE_TYPES = frozenset({int, np.int64})

StartOptions = Mapping[str, Any] | list[dict[str, Any]] | None


class Step(NamedTuple):
    """The results of a batch's `step` or `reset`. Each field is an array with a row for each env.

    Attributes:
        obs: The "cells" observation, which is the cells in row order and then the game's extras.
        masks: The action mask, with 1 for each legal action.
        rewards: The step's reward.
        terminated: Whether the rules, or an illegal move, ended the episode.
        truncated: Whether the time limit, or a streak of illegal moves, cut the episode short.
        scores: The episode's score so far.
        won: Whether the game's goal has been reached.
        endings: The code of the episode's ending, or 0 while it continues. `Describer.causes` names each
            code.
        progress: The result of the game's `progress` rule, such as the level, or 0 if it has no such rule.
    """

    obs: np.ndarray
    masks: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    scores: np.ndarray
    won: np.ndarray
    endings: np.ndarray
    progress: np.ndarray

    @property
    def seen(self) -> np.ndarray:
        """Another name for `obs`."""
        return self.obs


class Afterstates(NamedTuple):
    """The result of each action before chance acts. An illegal action leaves the board unchanged.

    Each array has a row for each action. From a vector env or a `Batch`, an axis for the envs comes first.

    Attributes:
        boards: The board after the action.
        rewards: The points that the action scores before chance acts.
        legal: The action mask, with 1 for each legal action.
        spawn_cells: The probability that the new tile lands in each cell, or None if the game's chance is not
            a single new tile.
        spawn_values: The probability of each cell value for the new tile, or None likewise.
        extras: The game's extras after the action.
    """

    boards: np.ndarray
    rewards: np.ndarray
    legal: np.ndarray
    spawn_cells: np.ndarray | None
    spawn_values: np.ndarray | None
    extras: np.ndarray


class Batch:
    """Any number of envs of one game, stepped in one call without Gymnasium's API around them.

    Args:
        game: The game, as from `make_game`.
        num_envs: The number of envs, at most 16,777,216.
        illegal_reward: The reward for an illegal move. It is not added to the score.
        illegal_move: What an illegal move does. "ignore" leaves the board unchanged, "terminate" ends the
            episode, and "random" plays a random legal move instead. None means "ignore", except that an
            illegal move always forfeits a two-player match.
        max_episode_steps: The number of steps after which an episode is truncated. None or -1 means no limit.
        when_over: What `step` does with a finished episode. "restart" starts a new episode in place of the
            move, "wait" leaves the env as it is, and "refuse" raises `ResetNeeded`.
        checked: Whether the rules raise `IndexError` for an index that is out of bounds. They then run more
            slowly.
        copy: Whether `reset` and `set_state` return all new arrays. If not, only `obs` and `masks` are new,
            and the next call overwrites the others.
        takes_no_move: Whether the action -1 counts as an illegal move, instead of raising an error. Text envs
            use it for an unreadable reply.

    Attributes:
        states: A structured array with the live state of each env. `Record` describes its fields.
    """

    # A batch from an older run's checkpoint lacks these attributes.
    copy, replaces_illegal = True, False

    def __init__(
        self,
        game: Game,
        num_envs: int = 1,
        *,
        illegal_reward: float = 0.0,
        illegal_move: str | None = None,
        max_episode_steps: int | None = None,
        when_over: str = "restart",
        checked: bool = False,
        copy: bool = True,
        takes_no_move: bool = False,
    ) -> None:
        self.game, self.checked, self.copy = game, checked or debugging(), copy
        self.num_envs = checks.whole_number("num_envs", num_envs, 1, MAX_ENVS)
        if max_episode_steps is None or max_episode_steps == -1:
            max_episode_steps = _NO_LIMIT
        if game.players > 1:
            if illegal_reward or illegal_move:
                raise ValueError(
                    "a two-player game takes no illegal_reward or illegal_move: an illegal action forfeits"
                )
            illegal_move = "terminate"
        illegal_move = "ignore" if illegal_move is None else illegal_move
        checks.one_of("illegal_move", illegal_move, ("ignore", "terminate", "random"))
        self.replaces_illegal = illegal_move == "random" and not game.continuous
        self.settings = pack(
            illegal_reward=checks.finite_number("illegal_reward", illegal_reward),
            illegal_terminates=illegal_move == "terminate",
            max_steps=min(checks.whole_number("max_episode_steps", max_episode_steps, 1), _NO_LIMIT),
            lowest_action=NO_MOVE if takes_no_move else 0,
            when_over=_WHEN_OVER[checks.one_of("when_over", when_over, _WHEN_OVER)],
        )
        self.states = np.zeros(self.num_envs, game.state_type)
        self.origins = np.zeros(1, game.state_type)
        """A blank state, followed by the pool of starts if there is one."""
        self.seeded = self.started = False
        self._prepare()

    def _prepare(self) -> None:
        self._engine = engine_for(self.game, self.checked)
        self._stepper: Any = self._engine
        if self.num_envs > 1 and not self.checked:
            self._stepper = (
                ThreadTuner(self._engine) if self.game.compiled else Workers(self.game, self._engine)
            )
        self._workers = self._stepper if isinstance(self._stepper, Workers) else None
        if self.replaces_illegal:
            self._stepper = RandomMoves(self._stepper, self.states, self.settings)
        self._reader, self._obs_dtype = reader_of(self.game), describer_of(self.game).obs_dtype
        self._size_outputs()

    def _size_outputs(self) -> None:
        self._row_shape = (self.num_envs,)
        self._obs_shape = (self.num_envs, len(self.game.value_counts))
        self._mask_shape = (self.num_envs, len(self.game.action_names))
        choices = 0 if self.game.continuous or self.num_envs > 1 else len(self.game.action_names)
        self._batched_actions: dict[Any, np.ndarray] = {
            action: np.array([action], np.int64) for action in range(choices)
        }

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setstate__(self, public: dict[str, Any]) -> None:
        vars(self).update(public)
        # An unpickled array can be read-only or unaligned.
        self.states, self.origins = self.states.copy(), self.origins.copy()
        self._prepare()

    @cached_property
    def _snapshots(self) -> Snapshots:
        return Snapshots(self.game)

    def _new_step(self, rewards: Any = np.zeros) -> Step:
        empty, count = np.empty, self.num_envs
        columns = (
            empty(self._obs_shape, self._obs_dtype),
            empty(self._mask_shape, _INT8),
            rewards(count, _FLOAT64),
            empty(count, _BOOL),
            empty(count, _BOOL),
            empty(count, _INT64),
            empty(count, _BOOL),
            empty(count, _INT8),
            empty(count, _INT64),
        )
        return _new_tuple(Step, columns)

    def _reused_step(self) -> Step:
        rows = (np.empty(self._obs_shape, self._obs_dtype), np.empty(self._mask_shape, _INT8))
        return _new_tuple(Step, rows + self._scalars)

    @cached_property
    def _scalars(self) -> tuple[np.ndarray, ...]:
        return self._new_step()[2:]

    @property
    def max_episode_steps(self) -> int | None:
        """The number of steps after which an episode is truncated, or None if there is no limit."""
        limit = self.settings["max_steps"].item()
        return None if limit == _NO_LIMIT else limit

    def release_workers(self) -> None:
        """Stop any worker processes. They also stop when the batch is collected, or the program ends."""
        if self._workers:
            self._workers.close()

    @property
    def last_moves(self) -> dict[str, np.ndarray]:
        """With `illegal_move="random"`, each env's latest "illegal_move" and "played_action", for `info`."""
        return self._stepper.last_moves if self.replaces_illegal else {}

    def actions_to_play(self, actions: ArrayLike) -> np.ndarray:
        """Find the actions that `step` would play.

        Args:
            actions: An action for each env.

        Returns:
            The same actions, but with each illegal action replaced if `illegal_move="random"`.
        """
        actions = self._action_array(actions)
        return (
            self._stepper.choose(self.states, self.settings, actions)[0] if self.replaces_illegal else actions
        )

    def require_started(self) -> None:
        """Raise `ResetNeeded` if the batch has not been reset."""
        if not self.started:
            raise ResetNeeded("no episode has started yet: call reset() first")

    def reseed(self, rng: np.random.Generator) -> None:
        """Replace every env's RNG, even in the middle of an episode.

        Args:
            rng: The generator that seeds the new RNGs.
        """
        rngs = rng.integers(2**63, size=self.num_envs).astype(np.uint64)
        for field in rng_fields(self.states):
            field[:] = rngs = rngs_for(rngs)
        self.seeded = True

    def reset(self, seed: Seeds = None, options: StartOptions = None, envs: np.ndarray | None = None) -> Step:
        """Start new episodes.

        Args:
            seed: An integer, from which env `i` gets `seed + i`, or a list with a seed or None for each env.
                An env with no seed continues with its RNG.
            options: A dict whose "board" or "observation" gives one starting position for all envs, or one
                for each. A list with a dict for each env also works.
            envs: The indices of the envs to reset, or None for all.

        Returns:
            The results for every env, with rewards of 0.
        """
        if envs is None:
            chosen = _FIRST_ENV if self.num_envs == 1 else np.arange(self.num_envs)
        else:
            self.require_started()
            chosen = checks.integer_array("envs", envs, (np.size(envs),)).astype(np.int64)
            if len(chosen) and chosen.view(np.uint64).max() >= self.num_envs:
                checks.within("envs", chosen, 0, self.num_envs - 1)
        rngs = None
        if seed is not None or not self.seeded:
            rngs = seeded_rngs(seed, self.num_envs, self.states["stream"] if self.seeded else None)
        laid = self._lay_starts(options, chosen, rngs) if options else []
        if rngs is not None:
            self.states["stream"][chosen] = rngs[chosen]
        del rngs  # A large batch's memory use peaks here.
        self.seeded = self.started = True
        if self.replaces_illegal:
            self._stepper.forget(chosen)
        step = self.look() if envs is not None else self._new_step() if self.copy else self._reused_step()
        if not laid or isinstance(options, list):
            self._engine.reset(self.states, self.origins, self.game.tables, self.settings, chosen, True, step)
        for group, states in laid:
            self.states[group] = states
        return self.look() if laid else step

    def restart(self, step: Step, envs: np.ndarray) -> None:
        """Start new episodes in some envs. This is a faster `reset` that checks nothing.

        Args:
            step: The latest step. The rows of those envs are overwritten, except for their rewards.
            envs: The envs' indices, as `np.flatnonzero` returns them.
        """
        if self.replaces_illegal:
            self._stepper.forget(envs)
        self._engine.reset(self.states, self.origins, self.game.tables, self.settings, envs, True, step)

    def _lay_starts(
        self, options: StartOptions, envs: np.ndarray, rngs: np.ndarray | None
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """Build the first states of each group of envs on copies, so that a bad start changes nothing."""
        if isinstance(options, list):
            starts = read_each(self.game, options, envs)
        else:
            starts = [(envs, read_start(self.game, options, self.num_envs, envs))]
        rngs = self.states["stream"] if rngs is None else rngs
        return [
            (group, self._first_states(start, rngs[group])) for group, start in starts if start and len(group)
        ]

    def _first_states(self, start: Start, rngs: np.ndarray) -> np.ndarray:
        aside = Batch(self.game, len(rngs), checked=self.checked)
        aside._start_from(start, rngs)
        start.check(self.game, aside.states)
        return aside.states

    def _start_from(self, start: Start, rngs: np.ndarray) -> None:
        states, tables, step = np.zeros(self.num_envs, self.states.dtype), self.game.tables, self._new_step()
        states["stream"] = rngs
        start.lay(self._reader, states)
        self._engine.reset(states, self.origins, tables, self.settings, np.arange(len(states)), False, step)
        start.lay(self._reader, states)  # The game's `start` rule may have overwritten the extras.
        states["ending"] = PLAYING
        self._engine.review(states, tables, self.settings, True, step)
        self.states, self.seeded, self.started = states, True, True

    def set_starts(self, starts: ArrayLike | None, weights: ArrayLike | None = None) -> None:
        """Start every later episode from a pool of positions.

        Args:
            starts: Up to 1,048,576 "cells" observations, or states from `get_state`. None restores the game's
                usual start.
            weights: The relative probability of each start. By default, all are equally likely.
        """
        blank = np.zeros(1, self.game.state_type)
        if starts is None:
            checks.one_of("weights, with no starts,", weights, [None])
            self.origins = blank
            return
        starts = read_pool(self.game, starts)
        totals = running_totals(weights, len(starts))
        if starts.dtype.names:
            aside = Batch(self.game, len(starts), checked=self.checked)
            aside.set_state(starts)
            require_playable(self.game, aside.states, "each of starts")
            pool = aside.states
            pool["score"] = pool["steps"] = pool["illegal_streak"] = 0
        else:
            rngs = rngs_for(np.arange(len(starts), dtype=np.uint64))
            pool = self._first_states(Start("each of starts", starts, None), rngs)
        pool["stream"] = totals
        self.origins = np.concatenate([blank.view(_BYTE), pool.view(_BYTE)]).view(blank.dtype)

    def from_observations(self, obs: np.ndarray, rngs: np.ndarray) -> None:
        """Set each env to a state that gives an observation, even a final one. Agents use this to plan.

        Args:
            obs: A "cells" observation for each env.
            rngs: A `uint64` array with the state of each env's RNG.
        """
        checks.within("the observation", obs, 0, self.game.value_counts - 1)
        self._start_from(Start("observation", obs, None), rngs)
        self._reader.checker.check(self.states, "observation")

    def step(self, actions: ArrayLike) -> Step:
        """Play one action in each env. If this raises an error, no env has moved.

        Args:
            actions: An action for each env.

        Returns:
            The results, in new arrays.

        Raises:
            ValueError: An action is outside the action space.
            gymnasium.error.ResetNeeded: The batch has not been reset, or an episode is over and
                `when_over="refuse"`.
        """
        return self._step(self._action_array(actions), actions, self._new_step(np.empty))

    def step_one(self, action: ArrayLike) -> Step:
        """Play one action in a batch of one env. This is faster than `step`.

        Args:
            action: The action.

        Returns:
            The results. Only `obs` and `masks` are sure to be new arrays: the next call may overwrite the
            others.
        """
        if type(action) in _WHOLE_TYPES and action in self._batched_actions:
            return self._step(self._batched_actions[action], action, self._reused_step())
        return self.step([check_action(self.game, action)])

    def _step(self, actions: np.ndarray, given: Any, step: Step) -> Step:
        if not self.started:
            self.require_started()
        env = self._stepper.step(self.states, self.origins, self.game.tables, self.settings, actions, step)
        if env >= 0:
            self._refuse(env, actions, given)
        return step

    def _action_array(self, actions: Any) -> np.ndarray:
        is_ready = (
            type(actions) is np.ndarray and actions.dtype is _INT64 and actions.shape == self._row_shape
        )
        if is_ready and not self.game.continuous:
            return actions if actions.flags.carray else actions.copy()
        return action_array(self.game, actions, self.num_envs)

    def _is_action(self, action: float) -> bool:
        return self.game.continuous or self.settings[0].lowest_action <= action < len(self.game.action_names)

    def _refuse(self, env: int, actions: np.ndarray, given: Any) -> NoReturn:
        where = f" in env {env}" if self.num_envs > 1 else ""
        if self._is_action(actions[env]):
            raise ResetNeeded(f"the episode{where} is over: call reset() before the next step")
        raise action_error(self.game, np.reshape(given, -1)[env].item(), where)

    def look(self) -> Step:
        """Observe every env without moving.

        Returns:
            The current results, with rewards of 0.
        """
        self.require_started()
        step = self._new_step()
        self._engine.review(self.states, self.game.tables, self.settings, False, step)
        return step

    def part(self, envs: np.ndarray) -> "Batch":
        """Copy some of the envs into a new batch.

        Args:
            envs: The envs' indices.

        Returns:
            A batch with the same settings, and copies of those envs' states.
        """
        states = self.states[envs]
        part = Batch(self.game, len(states), checked=self.checked)
        part.settings, part.states, part.origins = self.settings, states, self.origins
        part.seeded, part.started = self.seeded, self.started
        return part

    def keep(self, envs: np.ndarray) -> None:
        """Shrink the batch to some of its envs.

        Args:
            envs: The indices of the envs to keep, in their new order.
        """
        self.adopt(self.states.take(envs))

    def adopt(self, states: np.ndarray) -> None:
        """Make any number of live states the batch's own, with no copy and no check.

        Args:
            states: A contiguous array of records that this game's rules made.
        """
        resized, self.seeded, self.started = len(states) != self.num_envs, True, True
        self.states, self.num_envs = states, len(states)
        if resized:
            self._size_outputs()
            vars(self).pop("_scalars", None)

    def get_state(self, include_rng: bool = False) -> np.ndarray:
        """Copy the state of every env, for `set_state`.

        Args:
            include_rng: Whether to include the RNGs, which decide the coming random draws.

        Returns:
            A structured array with a record for each env.
        """
        if not self.started:
            self.require_started()
        return self._snapshots.take(self.states, bool(include_rng))

    def set_state(self, state: np.ndarray) -> Step:
        """Continue from saved states.

        Args:
            state: One state from `get_state` for all envs, or one for each. If the states have no RNGs, each
                env keeps its own.

        Returns:
            The results for those states, with rewards of 0.
        """
        if not self.seeded:
            self.reseed(np.random.default_rng())
        return self._go_on_from(self._snapshots.read(state, self.states))

    def restore(self, states: np.ndarray | Record) -> Step:
        """Continue from a copy of live states, including their RNGs.

        Args:
            states: A record for each env, from the `states` of a batch of the same game.

        Returns:
            The results for those states, with rewards of 0.
        """
        copies = np.empty(self.num_envs, self.states.dtype)
        copies.view(_BYTE)[:] = states.ravel().view(_BYTE)  # Numpy would copy records a field at a time.
        return self._go_on_from(copies)

    def _go_on_from(self, states: np.ndarray) -> Step:
        self._reader.checker.check(states)
        step = self._new_step() if self.copy else self._reused_step()
        self._engine.review(states, self.game.tables, self.settings, True, step)
        self.states, self.seeded, self.started = states, True, True
        if self.replaces_illegal:
            self._stepper.forget(slice(None))
        return step

    def _require_choices(self) -> None:
        if self.game.continuous:
            raise ValueError("afterstates need discrete actions: make the game with continuous=False")
        self.require_started()

    def act_every_way(self) -> tuple[np.ndarray, np.ndarray]:
        """Try every discrete action up to where chance acts. The episodes do not advance.

        Returns:
            The whole state after each action, and the action's points. Both have shape (envs, actions).
        """
        self._require_choices()
        after, points = np.empty(self._mask_shape, self.states.dtype), np.empty(self._mask_shape)
        self._engine.act_every_way(self.states, self.game.tables, after, points)
        return after, points

    @cached_property
    def _spawn_probs(self) -> np.ndarray:
        return spawn_probs(self.game.tables, self.game.cell_values) if self.game.rules.spawns else np.empty(0)

    def afterstates(self) -> Afterstates:
        """Find the result of each discrete action before chance acts. The episodes do not advance.

        Returns:
            The afterstates, in arrays whose first two axes are the env and the action.

        Raises:
            ValueError: The game has continuous actions or two players.
        """
        game, shape, empty = self.game, self._mask_shape, np.empty
        if game.players > 1:
            raise ValueError(
                f"{game.title} has no afterstates, as it is for two players: to look ahead, pass "
                "get_state() to the set_state() of another env, and step() that env"
            )
        self._require_choices()
        probs, cells = self._spawn_probs, game.cell_count
        boards, points, legal = empty((*shape, cells), _INT16), empty(shape), empty(shape, _INT8)
        by_cell, by_value = empty((*shape, cells if len(probs) else 0)), empty((*shape, len(probs)))
        extras = empty((*shape, len(game.extras)), _INT16)
        outputs, spare = (boards, extras, points, legal, by_cell, by_value), empty(1, self.states.dtype)
        self._engine.describe_afterstates(self.states, game.tables, spare, probs, outputs)
        shape += game.board_shape
        spawns = (by_cell.reshape(shape), by_value) if len(probs) else (None, None)
        return Afterstates(boards.reshape(shape), points, legal, *spawns, extras)

    def events(self, action: ArrayLike) -> list[Event]:
        """Find what an action would do in the first env. The episode does not advance.

        Args:
            action: The action.

        Returns:
            The move's events in order, including its random ones. The list is empty if the episode is over.
        """
        self.require_started()
        actions = self.actions_to_play(self._action_array([action] * self.num_envs))
        if self.states["ending"][0] != PLAYING:
            return []
        if not self._is_action(actions[0]):
            raise action_error(self.game, action)
        log: Any = new_log(self._obs_shape[1]) if self.game.compiled else [[]]
        state, step = self.states[:1].copy(), self._new_step()
        self._engine.trace(state, self.origins, self.game.tables, self.settings, actions, step, log)
        return read_log(log) if self.game.compiled else log[0]
