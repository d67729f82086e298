"""Plays whole episodes with an agent."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from ...envs import checks
from ...envs.batch import Batch, Step
from ...envs.compiling import from_python, rule
from ...envs.game import NO_MOVE, PLAYING, TIME_LIMIT
from ...envs.replays.replay import Replay
from ...envs.state.stream import rngs_for, scramble
from ...envs.system.blame import call_users_code
from ..actor import Actor, Pair, act_of, by_seat
from ..agent import Agent, Turn, observe
from ..chat.transcripts import Transcript
from ..wrapping import EpisodeEnv, Wrappers, wrap

OnMove = Callable[[np.ndarray, np.ndarray, Any], Any]
"""Is given the indices of the episodes in play, their states, and their last actions (None at first)."""
OnProgress = Callable[[int, int], Any]
"""Is given how many more episodes have ended, and how many more moves have been made."""


class Starts(NamedTuple):
    """Positions that the episodes of a set of seeds begin from in turn, round and round."""

    obs: np.ndarray
    first_seed: int

    def of(self, seeds: range) -> np.ndarray:
        return self.obs[(seeds[0] - self.first_seed + np.arange(len(seeds))) % len(self.obs)]


class Episodes(NamedTuple):
    """Finished episodes. Each array but `moves` has a row for each episode."""

    finals: np.ndarray
    illegal: np.ndarray
    """The number of illegal moves in each episode."""
    unreadable: np.ndarray
    """The number of replies in each episode in which no move was found. They count as illegal too."""
    moves: np.ndarray
    """If moves were kept, a row for each move of any episode: the observation, and then the action."""

    @staticmethod
    def joined(parts: Iterable["Episodes"]) -> "Episodes":
        return Episodes(*(np.concatenate(each, dtype=each[0].dtype) for each in zip(*parts, strict=True)))


Play = Callable[..., Episodes]
"""`play_out` or `play_wrapped`, with all but its agents, seeds and `on_progress` given."""
Schedule = Callable[[Play, Agent | Pair, range, int, OnProgress], Iterator[Episodes]]
"""Plays the episodes of some seeds in batches of at most a given size, here or on a cluster."""


def _ignore(*anything: Any) -> None:
    pass


def _first_keys(seeds: range) -> np.ndarray:
    """Derive the agent's random keys from each episode's seed, independently of the env's own draws."""
    return rngs_for(~(np.arange(len(seeds), dtype=np.uint64) + np.uint64(seeds[0] % 2**64)))


@from_python
@rule
def _fill_keys(first_keys: np.ndarray, envs: np.ndarray, move: int, keys: np.ndarray) -> None:
    for row in range(len(envs)):
        keys[row] = scramble(first_keys[envs[row]] + np.uint64(move))


def _keys(first_keys: np.ndarray, envs: np.ndarray, move: int) -> np.ndarray:
    _fill_keys(first_keys, envs, move, keys := np.empty(len(envs), np.uint64))
    return keys


def play_out(
    agents: Agent | Pair,
    seeds: range,
    max_steps: int | None,
    on_progress: OnProgress = _ignore,
    on_move: OnMove = _ignore,
    keep_moves: bool = False,
    starts: Starts | None = None,
    transcript: Transcript | None = None,
) -> Episodes:
    """Play an episode for each seed to its end, all in one batch."""
    batch = Batch(agents.game, len(seeds), max_episode_steps=max_steps, when_over="wait", takes_no_move=True)
    step, envs = batch.reset(seeds[0], starts and {"observation": starts.of(seeds)}), np.arange(len(seeds))
    actor = Actor(agents, len(seeds), transcript and partial(transcript.ask, seeds))
    cells, masks, first_keys = step.obs, step.masks, _first_keys(seeds)
    played, moves = Episodes(batch.states.copy(), *np.zeros((2, len(seeds)), int), moves=np.empty(0)), []
    on_move(envs, batch.states, None)
    for move in itertools.count():
        given = cells.copy() if keep_moves else cells  # An agent may write on what it is given.
        actions = actor.act(envs, given, masks, _keys(first_keys, envs, move), batch.states)
        step = batch.step(actions)
        if keep_moves:
            moves.append(np.column_stack([cells, actions]).astype(np.int16))
        cells, masks, ended = step.obs, step.masks, step.endings.nonzero()[0]
        on_move(envs, batch.states, actions)
        on_progress(len(ended), len(envs))
        if len(refused := batch.states["illegal_streak"].nonzero()[0]):
            played.illegal[envs[refused]] += 1
            played.unreadable[envs[refused]] += actions[refused] == NO_MOVE
        if len(ended):
            played.finals.put(envs[ended], batch.states.take(ended))
            if len(ended) == len(envs):
                break
            batch.keep(going := (step.endings == PLAYING).nonzero()[0])
            envs, cells, masks = (each.take(going, 0) for each in (envs, cells, masks))
    return played._replace(moves=np.concatenate(moves)) if keep_moves else played


def values_at(
    agent: Agent, states: np.ndarray, cells: np.ndarray, masks: np.ndarray, keys: np.ndarray
) -> np.ndarray:
    """Find an agent's action values in some states, each by itself. An illegal action has minus infinity."""
    count, obs = len(states), observe(agent, cells.copy(), states, np.zeros(len(states)))
    turn = Turn(obs, masks != 0, keys, np.arange(count), np.zeros((count, 0), np.float32))
    return np.where(masks, agent.rank(turn), -np.inf)


def values_in_play(agent: Agent, seed: int, states: np.ndarray, step: Step) -> np.ndarray:
    """Find the action values that an agent had in each state of a seed's episode. The last has none."""
    values = np.full(step.masks.shape, -np.inf, np.float32)
    keys: Any = scramble(_first_keys(range(seed, seed + 1)) + np.arange(len(states) - 1, dtype=np.uint64))
    values[:-1] = values_at(agent, states[:-1], step.obs[:-1], step.masks[:-1], keys)
    return values


def _stacked(obs: list[Any]) -> Any:
    if isinstance(obs[0], Mapping):
        return {key: _stacked([each[key] for each in obs]) for key in obs[0]}
    return [*obs] if isinstance(obs[0], str) else np.stack(obs)


def _mask_of(env: gym.Env) -> np.ndarray:
    """Actions that a wrapper adds, and gives no `action_masks` for, all count as legal."""
    mask = np.asarray(env.get_wrapper_attr("action_masks")(), bool)
    count = getattr(env.action_space, "n", len(mask))
    return mask if len(mask) == count else np.ones(count, bool)


def play_wrapped(
    wrappers: Wrappers,
    agent: Agent,
    seeds: range,
    max_steps: int | None,
    on_progress: OnProgress = _ignore,
    keep_moves: bool = False,
    starts: Starts | None = None,
) -> Episodes:
    """As `play_out`, with each episode in a single env of its own behind new wrappers."""
    positions = starts.of(seeds) if starts else [None] * len(seeds)
    bare = [
        EpisodeEnv(agent.observer, seed, max_steps, own) for seed, own in zip(seeds, positions, strict=True)
    ]
    wrapped, first_keys = [wrap(env, wrappers) for env in bare], _first_keys(seeds)
    obs = [call_users_code(env.reset, seed=seed)[0] for env, seed in zip(wrapped, seeds, strict=True)]
    envs, all_recurrent = np.arange(len(seeds)), np.zeros((len(seeds), agent.recurrent_size), np.float32)
    for move in itertools.count():
        masks, keys = np.array([_mask_of(wrapped[env]) for env in envs]), _keys(first_keys, envs, move)
        turn = Turn(_stacked([obs[env] for env in envs]), masks, keys, envs.copy(), all_recurrent[envs])
        answer = act_of(agent)(turn)
        actions = answer.cpu().numpy() if hasattr(answer, "cpu") else answer
        if np.shape(actions)[:1] != envs.shape:
            raise ValueError(f"the agent was given a batch of {len(envs):,}, but gave {checks.show(answer)}")
        all_recurrent[envs], going = turn.recurrent_state, []
        for env, action in zip(envs.tolist(), actions, strict=True):
            obs[env], _, terminated, truncated, _ = call_users_code(wrapped[env].step, action)
            if not (terminated or truncated or bare[env].batch.states["ending"][0]):
                going.append(env)
        on_progress(len(envs) - len(going), len(envs))
        if not len(envs := np.array(going)):
            break
    finals = np.concatenate([env.batch.states for env in bare], dtype=agent.game.state_type)
    finals["ending"][finals["ending"] == PLAYING] = TIME_LIMIT  # A wrapper cut these short.
    for env in wrapped:
        env.close()
    illegal, unreadable = np.array([(env.illegal_moves, env.unreadable_replies) for env in bare]).T
    moves = [move for env in bare for move in env.moves] if keep_moves else []
    return Episodes(finals, illegal, unreadable, np.array(moves, np.int16))


def in_parts(seeds: range, size: int) -> list[range]:
    return [seeds[first : first + size] for first in range(0, len(seeds), size)]


def play_here(
    play: Play, agents: Agent | Pair, seeds: range, batch_size: int, on_progress: OnProgress
) -> Iterator[Episodes]:
    for part in in_parts(seeds, batch_size):
        yield play(agents, part, on_progress=on_progress)


def start_episode(
    agents: Agent | Pair,
    seed: int,
    max_steps: int | None,
    names: Sequence[str] = (),
    with_values: bool = False,
) -> tuple[Replay, Iterator[np.ndarray]]:
    """Begin the episode that `play_out` would play with a seed, to be played a move at a time.

    Args:
        agents: Who plays.
        seed: The episode's seed.
        max_steps: The time limit, if there is one.
        names: The name of the agent in each seat, for the replay to keep.
        with_values: Whether the replay keeps the action values of agents that rank their moves.

    Returns:
        The replay, and an iterator that plays a move, adds it to the replay, and gives the state after it. A
        reply that names no move is left out of both.
    """
    seeds, envs, values = range(checks.whole_number("seed", seed, 0), seed + 1), np.arange(1), []
    batch = Batch(agents.game, max_episode_steps=max_steps, when_over="wait", takes_no_move=True)
    first_step, actor = batch.reset(seed), Actor(agents, 1, on_values=values.extend if with_values else None)
    replay = Replay(agents.game, batch.states)
    replay.seed, replay.players = seed, names
    replay.values_are = [agent.values_are for agent in by_seat(agents)]

    def positions(step: Step) -> Iterator[np.ndarray]:
        first_keys = _first_keys(seeds)
        for move in itertools.count():
            if step.endings[0]:
                return
            values.clear()
            actions = actor.act(envs, step.obs, step.masks, _keys(first_keys, envs, move), batch.states)
            step = batch.step(actions)
            if agents.game.continuous or actions.item() != NO_MOVE:
                if values:
                    replay.values[len(replay.actions)] = values[0]
                replay.add(actions.item(), batch.states)
                if step.endings[0] == TIME_LIMIT:  # A replay has no limit, and only stops.
                    replay.last["ending"] = PLAYING
                yield replay.last

    return replay, positions(first_step)


def play_one(
    agents: Agent | Pair,
    seed: int,
    max_steps: int | None,
    names: Sequence[str] = (),
    with_values: bool = False,
) -> Replay:
    """Play one whole episode, as `start_episode` does, and return its replay."""
    replay, positions = start_episode(agents, seed, max_steps, names, with_values)
    deque(positions, 0)
    return replay
