"""Plays whole games with an agent."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ...envs import checks
from ...envs.batch import Batch
from ...envs.game import NO_MOVE, PLAYING, TIME_LIMIT
from ...envs.replays.replay import Replay
from ...envs.state.stream import scramble, streams_for
from ..agent import Agent, Turn

GAMES_AT_ONCE, _INEXACT_GAMES_AT_ONCE = 1000, 250

OnMove = Callable[[np.ndarray, np.ndarray, Any], Any]
"""Is told which games are in play, their states and, but for the first time, their last actions."""
OnProgress = Callable[[int, int], Any]
"""Is told how many more games have ended, and how many more moves have been made."""


class Games(NamedTuple):
    """A row for each, but in `moves`."""

    finals: np.ndarray
    illegal: np.ndarray
    """How many of its moves were."""
    unreadable: np.ndarray
    """How many of those were replies that named no move."""
    moves: np.ndarray
    """If they were to be kept: a row for each move of any game, with what was seen and then the action."""

    @staticmethod
    def joined(parts: Iterable["Games"]) -> "Games":
        return Games(*(np.concatenate(each, dtype=each[0].dtype) for each in zip(*parts, strict=True)))


Play = Callable[[Agent, range, int | None, OnProgress, bool], Iterator[Games]]
"""From an agent, the games' seeds, a time limit and whether to keep the moves. It gives games in parts."""


def _ignore(*anything: Any) -> None:
    pass


def play_out(
    agent: Agent,
    seeds: range,
    max_steps: int | None,
    on_progress: OnProgress = _ignore,
    on_move: OnMove = _ignore,
    keep_moves: bool = False,
) -> Games:
    """In one batch. The agent's keys come from each game's seed, but have nothing to do with its stream."""
    batch = Batch(agent.game, len(seeds), max_episode_steps=max_steps, when_over="wait", takes_no_move=True)
    step, games = batch.reset(seeds[0]), np.arange(len(seeds))
    seen, masks, memory = step.seen, step.masks, agent.new_memory(len(seeds))
    first_keys = streams_for(~(games.astype(np.uint64) + np.uint64(seeds[0] % 2**64)))
    played, moves = Games(batch.states.copy(), *np.zeros((2, len(seeds)), int), moves=np.empty(0)), []
    on_move(games, batch.states, None)
    for move in itertools.count():
        keys = first_keys[games]
        keys = scramble(keys + np.uint64(move)) if agent.uses_keys else keys
        actions = agent.act(Turn(seen, masks.view(bool), keys, memory, batch.states))
        step = batch.step(actions)
        if keep_moves:
            moves.append(np.column_stack([seen, actions]).astype(np.int16))
        seen, masks, ended = step.seen, step.masks, step.endings.nonzero()[0]
        on_move(games, batch.states, actions)
        on_progress(len(ended), len(games))
        if len(refused := batch.states["illegal_streak"].nonzero()[0]):
            played.illegal[games[refused]] += 1
            played.unreadable[games[refused]] += actions[refused] == NO_MOVE
        if len(ended):
            played.finals.put(games[ended], batch.states.take(ended))
            if len(ended) == len(games):
                break
            batch.keep(going := (step.endings == PLAYING).nonzero()[0])
            games, seen, masks, memory = (each.take(going, 0) for each in (games, seen, masks, memory))
    return played._replace(moves=np.concatenate(moves)) if keep_moves else played


def in_parts(agent: Agent, seeds: range, most: int) -> list[range]:
    """An agent whose sums depend on its batch gets the same parts wherever it plays."""
    size = most if agent.exact else _INEXACT_GAMES_AT_ONCE
    return [seeds[first : first + size] for first in range(0, len(seeds), size)]


def play_here(
    agent: Agent,
    seeds: range,
    max_steps: int | None,
    on_progress: OnProgress,
    keep_moves: bool = False,
    most: int = GAMES_AT_ONCE,
) -> Iterator[Games]:
    for part in in_parts(agent, seeds, most):
        yield play_out(agent, part, max_steps, on_progress, keep_moves=keep_moves)


def play_one(agent: Agent, seed: int, max_steps: int | None) -> Replay:
    """A reply that names no move changes nothing, so it is left out."""
    seed, replays = checks.whole_number("seed", seed, 0), []

    def note(games: np.ndarray, states: np.ndarray, actions: Any) -> None:
        if actions is None:
            replays.append(Replay(agent.game, states))
        elif agent.game.continuous or actions.item() != NO_MOVE:
            replays[0].add(actions.item(), states)

    play_out(agent, range(seed, seed + 1), max_steps, on_move=note)
    if (last := replays[0].last)["ending"][0] == TIME_LIMIT:  # A replay has no limit, and only stops.
        last["ending"] = PLAYING
    return replays[0]
