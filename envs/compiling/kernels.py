"""The kernels, which are the loops over a batch that all games share. Each is compiled once for each game.

For a game whose rules are plain Python, the same functions run uncompiled.
"""

from collections.abc import Callable
from typing import NamedTuple

import numba
import numpy as np

from ..game import ILLEGAL_MOVE, ILLEGAL_STREAK, PLAYING, TIME_LIMIT
from ..state.records import Record
from ..state.stream import draw_bits
from . import rule

MAX_ILLEGAL_STREAK = 64

# What a step does with an env whose episode is over.
RESTART, WAIT, REFUSE = range(3)

_BLOCK = 64
# How far an env has got within a step.
_UNMOVED, _ACTED, _STARTED = range(3)

Array = np.ndarray
Outputs = tuple[Array, ...]


class KernelRules(NamedTuple):
    """The functions that a kernel calls. Each is a constant to the compiler, so the indirection is free.

    Kernels also call each other through this tuple, so that an uncompiled game can use the plain functions.
    """

    # The game's rules, as in `Rules`, with defaults in place of None.
    start: Callable[..., None]
    act: Callable[..., int]
    chance: Callable[..., int]
    judge: Callable[..., int]
    preview: Callable[..., int]
    spawns: Callable[..., bool]
    progress: Callable[..., int]
    show: Callable[..., None]
    continuous: bool
    # This module's helpers.
    begin: Callable[..., None]
    begin_move: Callable[..., int]
    conclude: Callable[..., None]
    copy_bytes: Callable[..., None]
    first_refused: Callable[..., int]
    pick_start: Callable[..., int]
    punish: Callable[..., None]
    report: Callable[..., None]
    show_board: Callable[..., None]
    step_span: Callable[..., None]
    try_action: Callable[..., int]


@rule
def conclude(rules: KernelRules, state: Record, tables: Record) -> None:
    """Judge a state, and clear its action mask if the episode has ended."""
    state.ending = ending = rules.judge(state, tables)
    if ending != PLAYING:
        for action in range(len(state.legal)):
            state.legal[action] = 0


@rule
def pick_start(state: Record, origins: Array) -> int:
    """Draw an index into the pool of starts. Each start's `stream` field holds its cumulative weight."""
    drawn, low, high = draw_bits(state) >> np.uint64(1), 1, len(origins) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if origins[middle].stream > drawn else (middle + 1, high)
    return low


@rule
def begin(rules: KernelRules, states: Array, env: int, origins: Array, tables: Record, deal: bool) -> None:
    """Start an episode. `origins` is a blank state to deal on, then any pool of starts to use instead.

    Unless `deal`, the state already holds a board.
    """
    state, pooled = states[env], deal and len(origins) > 1
    if deal:
        origin = rules.pick_start(state, origins) if pooled else 0
        rng = state.stream
        states[env] = origins[origin]
        state.stream = rng
    if not pooled:
        rules.start(state, tables, deal)


@rule
def begin_move(rules: KernelRules, state: Record, tables: Record, action: float, log: Record | None) -> int:
    """Play a legal action up to where chance acts, and return its points."""
    points = rules.act(state, tables, action, log)
    state.score += points
    state.illegal_streak = 0
    state.stage = _ACTED
    return points


@rule
def punish(state: Record, settings: Record) -> None:
    """Count an illegal move, and end the episode if the settings or the streak require it."""
    state.illegal_streak += 1
    if settings.illegal_terminates:
        state.ending = ILLEGAL_MOVE
    elif state.illegal_streak >= MAX_ILLEGAL_STREAK:
        state.ending = ILLEGAL_STREAK


@rule
def show_board(rules: KernelRules, state: Record, row: Array) -> None:
    rules.copy_bytes(state.cells, row)
    rules.copy_bytes(state.extras, row[len(state.cells) :])


@rule
def report(
    rules: KernelRules, state: Record, tables: Record, settings: Record, row: int, outputs: Outputs
) -> None:
    """Write one env's row of the outputs, except for its reward."""
    obs, masks, _, terminated, truncated, scores, won, endings, progress = outputs
    rules.show(rules, state, obs[row])
    rules.copy_bytes(state.legal, masks[row])
    endings[row] = ending = state.ending
    terminated[row] = (ending > PLAYING) | (ending == ILLEGAL_MOVE)
    truncated[row] = (ending <= ILLEGAL_STREAK) | (state.steps >= settings.max_steps)
    scores[row] = state.score
    won[row] = state.won
    progress[row] = rules.progress(state, tables)


@rule
def first_refused(rules: KernelRules, states: Array, settings: Record, actions: Array) -> int:
    """Return the first env that cannot take its action, or -1."""
    lowest, count = settings.lowest_action, len(states[0].legal)
    refused = False
    for env in range(len(actions)):  # No early exit, so that this pass is vectorised.
        refused |= not (rules.continuous or lowest <= actions[env] < count)
    if refused or settings.when_over == REFUSE:
        for env in range(len(actions)):
            if not (rules.continuous or lowest <= actions[env] < count):
                return env
            if settings.when_over == REFUSE and states[env].ending != PLAYING:
                return env
    return -1


@rule
def step_span(
    rules: KernelRules,
    first: int,
    stop: int,
    states: Array,
    origins: Array,
    all_tables: Array,
    all_settings: Array,
    actions: Array,
    outputs: Outputs,
    log: Record | None,
) -> None:
    """Step the envs from `first` up to `stop`.

    A move is one long chain of dependent instructions. Taking a block of envs through one stage at a time
    lets the processor overlap their chains.
    """
    tables, settings, rewards = all_tables[0], all_settings[0], outputs[2]
    for block in range(first, stop, _BLOCK):
        envs = range(np.uint64(block), np.uint64(min(block + _BLOCK, stop)))
        for env in envs:
            state = states[env]
            rewards[env] = 0.0
            if state.ending != PLAYING:
                if settings.when_over == RESTART:
                    rules.begin(rules, states, env, origins, tables, np.bool_(True))
                    state.stage = _STARTED
                continue
            state.steps += 1
            if rules.continuous or (actions[env] >= 0 and state.legal[np.uint64(actions[env])]):
                rewards[env] = rules.begin_move(rules, state, tables, actions[env], log)
            else:
                rewards[env] = settings.illegal_reward
                rules.punish(state, settings)
        for env in envs:
            if states[env].stage == _ACTED:
                points = rules.chance(states[env], tables, log)
                if points:
                    states[env].score += points
                    rewards[env] += points
        for env in envs:
            state = states[env]
            if state.stage != _UNMOVED:
                state.stage = _UNMOVED
                rules.conclude(rules, state, tables)
            if state.steps >= settings.max_steps and state.ending == PLAYING:
                state.ending = TIME_LIMIT
        for env in envs:
            rules.report(rules, states[env], tables, settings, env, outputs)


@rule
def step(
    rules: KernelRules,
    states: Array,
    origins: Array,
    tables: Array,
    settings: Array,
    actions: Array,
    outputs: Outputs,
) -> int:
    """Step every env and return -1, or step none and return the first that cannot."""
    refused = rules.first_refused(rules, states, settings[0], actions)
    if refused < 0:
        rules.step_span(rules, 0, len(states), states, origins, tables, settings, actions, outputs, None)
    return refused


@numba.njit(parallel=True, forceinline=True)
def step_on_threads(
    rules: KernelRules,
    parts: int,
    states: Array,
    origins: Array,
    tables: Array,
    settings: Array,
    actions: Array,
    outputs: Outputs,
) -> int:
    refused = rules.first_refused(rules, states, settings[0], actions)
    if refused < 0:
        for part in numba.prange(parts):
            first, stop = part * len(states) // parts, (part + 1) * len(states) // parts
            rules.step_span(rules, first, stop, states, origins, tables, settings, actions, outputs, None)
    return refused


@rule
def reset(
    rules: KernelRules,
    states: Array,
    origins: Array,
    tables: Array,
    settings: Array,
    envs: Array,
    deal: bool,
    outputs: Outputs,
) -> None:
    """Reset `envs`, and rewrite their output rows. Unless `deal`, their states already hold boards."""
    for first in range(0, len(envs), _BLOCK):
        block = envs[first : first + _BLOCK]
        for env in block:
            rules.begin(rules, states, np.uint64(env), origins, tables[0], deal)
        for env in block:
            rules.conclude(rules, states[np.uint64(env)], tables[0])
            rules.report(rules, states[np.uint64(env)], tables[0], settings[0], np.uint64(env), outputs)


@rule
def review(
    rules: KernelRules, states: Array, tables: Array, settings: Array, judge: bool, outputs: Outputs
) -> None:
    """Write every env's outputs without moving. With `judge`, first judge the unfinished episodes again."""
    for env in range(np.uint64(len(states))):
        state = states[env]
        if judge and state.ending == PLAYING:
            rules.conclude(rules, state, tables[0])
        rules.report(rules, state, tables[0], settings[0], env, outputs)


@rule
def first_illegal(rules: KernelRules, states: Array, actions: Array) -> int:
    """Return the first unfinished state whose action is illegal, or -1. A finished state's becomes 0."""
    for env in range(len(states)):
        if states[env].ending != PLAYING:
            actions[env] = 0
        elif not (0 <= actions[env] < len(states[env].legal) and states[env].legal[np.uint64(actions[env])]):
            return env
    return -1


@rule
def act_only(rules: KernelRules, states: Array, tables: Array, actions: Array, points: Array) -> None:
    """Play the first half of a legal move in each unfinished state."""
    for env in range(len(states)):
        if states[env].ending == PLAYING:
            states[env].steps += 1
            points[env] = rules.begin_move(rules, states[env], tables[0], actions[env], None)


@rule
def finish_moves(rules: KernelRules, states: Array, tables: Array, draws: bool, points: Array) -> None:
    """Play the second half of each move. Unless `draws`, the caller has played chance's part already."""
    for env in range(len(states)):
        state = states[env]
        if state.stage == _ACTED:
            points[env] = gained = rules.chance(state, tables[0], None) if draws else 0
            state.score += gained
            state.stage = _UNMOVED
            rules.conclude(rules, state, tables[0])


@rule
def try_action(
    rules: KernelRules, state: Record, tables: Record, action: int, afters: Array, place: int
) -> int:
    """Write the afterstate of an action into `afters[place]`, and return its points."""
    afters[place] = state
    return rules.preview(afters[place], tables, action, None) if state.legal[action] else 0


@rule
def act_every_way(
    rules: KernelRules, states: Array, tables: Array, afterstates: Array, points: Array
) -> None:
    for env in range(len(states)):
        for action in range(points.shape[1]):
            points[env, action] = rules.try_action(
                rules, states[env], tables[0], action, afterstates[env], action
            )


@rule
def no_progress(state: Record, tables: Record) -> int:
    return 0


@rule
def spawns_nothing(state: Record) -> bool:
    return False


@rule
def describe_afterstates(
    rules: KernelRules, states: Array, tables: Array, spare: Array, probs: Array, outputs: Outputs
) -> None:
    """Fill the arrays of `Afterstates`. `probs` has the probability of each new tile, or is empty."""
    boards, extras, points, legal, by_cell, by_value = outputs
    for env in range(len(states)):
        state = states[env]
        rules.copy_bytes(state.legal, legal[env])
        for action in range(len(state.legal)):
            points[env, action] = rules.try_action(rules, state, tables[0], action, spare, 0)
            cells = spare[0].cells
            rules.copy_bytes(cells, boards[env, action])
            rules.copy_bytes(spare[0].extras, extras[env, action])
            if len(probs):
                empty = 0
                for cell in range(len(cells)):
                    empty += cells[cell] == 0
                share = 1 / empty if state.legal[action] and empty and rules.spawns(spare[0]) else 0.0
                for cell in range(len(cells)):
                    by_cell[env, action, cell] = share * (cells[cell] == 0)
                for value in range(np.uint64(len(probs))):
                    by_value[env, action, value] = probs[value] * (share > 0)


@rule
def trace(
    rules: KernelRules,
    states: Array,
    origins: Array,
    tables: Array,
    settings: Array,
    actions: Array,
    outputs: Outputs,
    log: Array,
) -> None:
    """Step the first env, and record its events in `log`."""
    rules.step_span(rules, 0, 1, states, origins, tables, settings, actions, outputs, log[0])
