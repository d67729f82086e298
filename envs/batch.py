"""Any number of games of one kind, stepped in one call. Every interface is a thin layer over this."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

import numpy as np
from gymnasium.error import ResetNeeded

from . import checks
from .compiling.compiler import debugging
from .compiling.engine import engine_for
from .compiling.kernels import REFUSE, RESTART, WAIT
from .compiling.threads import ThreadTuner
from .compiling.workers import Workers
from .events import Event, new_log, read_log
from .game import NO_MOVE, PLAYING, Game
from .sliding import spawn_probs
from .state.actions import action_array, action_error, check_action
from .state.describer import describer_of
from .state.reader import reader_of
from .state.records import pack
from .state.snapshots import Snapshots, rng_fields
from .state.starts import Start, read_each, read_pool, read_start, require_playable, running_totals
from .state.stream import Seeds, rngs_for, seeded_rngs

MAX_ENVS = 2**24
_NO_LIMIT = 2**63 - 1
_WHEN_OVER = {"restart": RESTART, "wait": WAIT, "refuse": REFUSE}
_INT16, _FLOAT64, _BOOL, _INT8, _INT64, _BYTE = map(np.dtype, ("i2", "f8", "?", "i1", "i8", "u1"))
_new_tuple = tuple.__new__  # A NamedTuple's own constructor is written in Python.
_FIRST_ENV = np.arange(1)
_WHOLE_TYPES = frozenset({int, np.int64})

StartOptions = Mapping[str, Any] | list[dict[str, Any]] | None


class Step(NamedTuple):
    """New arrays, with a row for each env."""

    obs: np.ndarray
    """The cells in row order, then the game's extras."""
    masks: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    scores: np.ndarray
    won: np.ndarray
    endings: np.ndarray
    """0 while a game goes on. The describer's `causes` names the others."""
    progress: np.ndarray

    @property
    def seen(self) -> np.ndarray:
        """Another name for `obs`."""
        return self.obs


class Afterstates(NamedTuple):
    """Where each action leads before chance acts. An illegal action leaves the board as it is."""

    boards: np.ndarray
    rewards: np.ndarray
    legal: np.ndarray
    spawn_cells: np.ndarray | None
    """For each action, the odds that the new tile lands in each cell."""
    spawn_values: np.ndarray | None
    """For each action, the odds of each value of the new tile."""
    extras: np.ndarray


class Batch:
    """`when_over` says what a step does with a finished game: "restart" it, "wait" or "refuse".

    With `checked`, the rules run more slowly, and raise IndexError for an index that is out of bounds.
    With `copy=False`, only `obs` and `masks` are new after `reset` or `set_state`, as after `step_one`.
    """

    copy = True  # For a batch from a run's checkpoint, which may not say.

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
                    "an illegal action forfeits a match: it takes no illegal_reward or illegal_move"
                )
            illegal_move = "terminate"
        illegal_move = "ignore" if illegal_move is None else illegal_move
        self.settings = pack(
            illegal_reward=checks.finite_number("illegal_reward", illegal_reward),
            illegal_terminates=checks.one_of("illegal_move", illegal_move, ("ignore", "terminate"))
            != "ignore",
            max_steps=min(checks.whole_number("max_episode_steps", max_episode_steps, 1), _NO_LIMIT),
            lowest_action=NO_MOVE if takes_no_move else 0,
            when_over=_WHEN_OVER[checks.one_of("when_over", when_over, _WHEN_OVER)],
        )
        self.states = np.zeros(self.num_envs, game.state_type)
        self.origins = np.zeros(1, game.state_type)
        """A blank state, then any pool of starts."""
        self.seeded = self.started = False
        self._prepare()

    def _prepare(self) -> None:
        self._engine = engine_for(self.game, self.checked)
        self._stepper: Any = self._engine
        if self.num_envs > 1 and not self.checked:
            self._stepper = (
                ThreadTuner(self._engine) if self.game.compiled else Workers(self.game, self._engine)
            )
        self._reader, self._obs_dtype = reader_of(self.game), describer_of(self.game).obs_dtype
        self._size_outputs()

    def _size_outputs(self) -> None:
        self._row_shape = (self.num_envs,)
        self._obs_shape = (self.num_envs, len(self.game.value_counts))
        self._mask_shape = (self.num_envs, len(self.game.action_names))
        choices = 0 if self.game.continuous or self.num_envs > 1 else len(self.game.action_names)
        self._batched_actions = {action: np.array([action], np.int64) for action in range(choices)}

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
        """Any that it has are also stopped when it is collected, or when the program ends."""
        if isinstance(self._stepper, Workers):
            self._stepper.close()

    def require_started(self) -> None:
        if not self.started:
            raise ResetNeeded("there is no game yet: call reset() first")

    def reseed(self, rng: np.random.Generator) -> None:
        """Every later draw, in the games under way too, follows from `rng`."""
        rngs = rng.integers(2**63, size=self.num_envs).astype(np.uint64)
        for field in rng_fields(self.states):
            field[:] = rngs = rngs_for(rngs)
        self.seeded = True

    def reset(self, seed: Seeds = None, options: StartOptions = None, envs: np.ndarray | None = None) -> Step:
        """Start new games in `envs`, or in all. Env i takes `seed + i`; with no seed its stream goes on.

        `options` may give a "board" or an "observation" to start from. A list has the options of each env.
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
        del rngs  # Of a large batch, the peak of memory is here.
        self.seeded = self.started = True
        step = self.look() if envs is not None else self._new_step() if self.copy else self._reused_step()
        if not laid or isinstance(options, list):
            self._engine.reset(self.states, self.origins, self.game.tables, self.settings, chosen, True, step)
        for group, states in laid:
            self.states[group] = states
        return self.look() if laid else step

    def restart(self, step: Step, envs: np.ndarray) -> None:
        """Start new games in `envs`, from `np.flatnonzero`, and rewrite their rows of the last step."""
        self._engine.reset(self.states, self.origins, self.game.tables, self.settings, envs, True, step)

    def _lay_starts(
        self, options: StartOptions, envs: np.ndarray, rngs: np.ndarray | None
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """Groups of envs with their first states. They are made aside, so that a refusal changes nothing."""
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
        start.lay(self._reader, states)  # The game's own start has set its extras afresh.
        states["ending"] = PLAYING
        self._engine.review(states, tables, self.settings, True, step)
        self.states, self.seeded, self.started = states, True, True

    def set_starts(self, starts: Any, weights: Any = None) -> None:
        """Every later game begins from one of these observations or states, or as usual after None."""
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
        """Become games that look like these observations, finished ones too. This is how agents plan."""
        checks.within("the observation", obs, 0, self.game.value_counts - 1)
        self._start_from(Start("observation", obs, None), rngs)
        self._reader.checker.check(self.states, "observation")

    def step(self, actions: Any) -> Step:
        """Play one action in each env. If any env cannot, this raises and no env moves."""
        return self._step(self._action_array(actions), actions, self._new_step(np.empty))

    def step_one(self, action: Any) -> Step:
        """`step`, for a batch of one. Only `obs` and `masks` are new: the next call rewrites the rest."""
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
            raise ResetNeeded(f"the game{where} is over: call reset() before the next step")
        raise action_error(self.game, np.reshape(given, -1)[env].item(), where)

    def look(self) -> Step:
        """Every env as it stands, with no rewards."""
        self.require_started()
        step = self._new_step()
        self._engine.review(self.states, self.game.tables, self.settings, False, step)
        return step

    def part(self, envs: np.ndarray) -> "Batch":
        """A plain batch with copies of some of the games."""
        states = self.states[envs]
        part = Batch(self.game, len(states), checked=self.checked)
        part.settings, part.states, part.origins = self.settings, states, self.origins
        part.seeded, part.started = self.seeded, self.started
        return part

    def keep(self, envs: np.ndarray) -> None:
        """Drop all other games."""
        self.states, self.num_envs = self.states.take(envs), len(envs)
        self._size_outputs()

    def get_state(self, include_rng: bool = False) -> np.ndarray:
        """A copy of every game. It leaves out the coming random draws, unless `include_rng`."""
        if not self.started:
            self.require_started()
        return self._snapshots.take(self.states, bool(include_rng))

    def set_state(self, state: Any) -> Step:
        """Go on from what `get_state` gave: one state for every env, or one for each."""
        if not self.seeded:
            self.reseed(np.random.default_rng())
        return self._go_on_from(self._snapshots.read(state, self.states))

    def restore(self, states: np.ndarray) -> Step:
        """Go on from a copy of some batch's own `states`, streams and all."""
        copies = np.empty(self.num_envs, self.states.dtype)
        copies.view(_BYTE)[:] = states.ravel().view(_BYTE)  # Numpy would copy records a field at a time.
        return self._go_on_from(copies)

    def _go_on_from(self, states: np.ndarray) -> Step:
        self._reader.checker.check(states)
        step = self._new_step() if self.copy else self._reused_step()
        self._engine.review(states, self.game.tables, self.settings, True, step)
        self.states, self.seeded, self.started = states, True, True
        return step

    def _require_choices(self) -> None:
        if self.game.continuous:
            raise ValueError("afterstates need discrete actions: make the game with continuous=False")
        self.require_started()

    def act_every_way(self) -> tuple[np.ndarray, np.ndarray]:
        """For each env and action, the whole state before chance acts, and the points so far."""
        self._require_choices()
        after, points = np.empty(self._mask_shape, self.states.dtype), np.empty(self._mask_shape)
        self._engine.act_every_way(self.states, self.game.tables, after, points)
        return after, points

    @cached_property
    def _spawn_probs(self) -> np.ndarray:
        return spawn_probs(self.game.tables, self.game.cell_values) if self.game.rules.spawns else np.empty(0)

    def afterstates(self) -> Afterstates:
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

    def events(self, action: Any) -> list[Event]:
        """What `action` is about to do in the first env. The game does not move."""
        self.require_started()
        actions = self._action_array([action] * self.num_envs)
        if self.states["ending"][0] != PLAYING:
            return []
        if not self._is_action(actions[0]):
            raise action_error(self.game, action)
        log: Any = new_log(self._obs_shape[1]) if self.game.compiled else [[]]
        state, step = self.states[:1].copy(), self._new_step()
        self._engine.trace(state, self.origins, self.game.tables, self.settings, actions, step, log)
        return read_log(log) if self.game.compiled else log[0]
