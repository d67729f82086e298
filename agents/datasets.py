"""`collect`: an agent's episodes as a Minari dataset."""

from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from ..envs.adapters.observations import make_observer
from ..envs.adapters.text import reply_columns
from ..envs.batch import Batch
from ..envs.registry import find_spec, players_of
from ..envs.state.describer import describer_of
from ..envs.system.progress import progress_bar
from .agent import Agent
from .evaluation.episodes import OnProgress, in_parts, play_out, values_in_play
from .evaluation.references import reference_scores
from .loading import AgentSource, Request, load_agent, name_of, split_observation
from .players import pop_time_limit
from .seeds import dataset_seeds

if TYPE_CHECKING:
    from minari import MinariDataset

# Their states are held until the last of them ends. Observations are made for one episode at a time.
_EPISODES_AT_ONCE = 128


def _played(
    agent: Agent, seeds: range, max_steps: int | None, on_progress: OnProgress
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Play the seeds' episodes, and give each episode's states and actions."""
    moves: list[tuple[np.ndarray, np.ndarray, Any]] = []
    play_out(
        agent, seeds, max_steps, on_progress, lambda *move: moves.append((move[0], move[1].copy(), move[2]))
    )
    episodes, states, actions = zip(*moves, strict=True)
    episodes, actions = np.concatenate(episodes), np.concatenate(actions[1:])
    # As bytes, since numpy would copy records a field at a time.
    states = np.concatenate([each.view(np.uint8) for each in states]).view(agent.game.state_type)
    moves.clear()
    for rows in np.split(np.argsort(episodes, kind="stable"), np.cumsum(np.bincount(episodes))[:-1]):
        yield states.take(rows), actions[rows[1:] - len(seeds)]


def _episode(
    observer: Any, seed: int, states: np.ndarray, actions: Any, max_steps: int | None, ranker: Agent | None
) -> dict[str, Any]:
    """Return the fields of Minari's `EpisodeBuffer` for one episode, with any `ranker`'s action values."""
    game, notes = observer.game, np.zeros(len(states))
    step = Batch(game, len(states), max_episode_steps=max_steps).restore(states)
    if observer.is_text:
        notes[1:], actions = observer.notes_for(actions), [*map(observer.reply_for, actions.tolist())]
    else:
        observer.encode_episodes(step.obs[:1], states[:1], notes[:1])
        notes[:] = notes[0]
    observations = observer.encode_episodes(step.obs, states, notes)
    infos = {"action_mask": step.masks, "score": step.scores, "won": step.won, "ending": step.endings}
    if name := describer_of(game).progress_name:
        infos[name] = step.progress
    if observer.is_text:
        replies = reply_columns(states[:-1], np.array(notes[1:], int) - observer.notes_for(0))
        infos |= {key: np.append(none, replies[key]) for key, none in reply_columns(states[:1]).items()}
    if ranker:
        infos["action_values"] = values_in_play(ranker, seed, states, step)
    return {
        "seed": seed,
        "observations": [*observations] if observer.is_text else observations,
        "actions": actions,
        "rewards": np.diff(step.scores).astype(float),
        "terminations": step.terminated[1:],
        "truncations": step.truncated[1:],
        "infos": infos,
    }


def collect(
    env_id: str,
    agent: AgentSource,
    dataset: str,
    episodes: int = 1000,
    seed: int = 0,
    *,
    depth: int | None = None,
    seconds: float | None = None,
    action_values: bool = False,
    **options: Any,
) -> "MinariDataset":
    """Play whole episodes with an agent, and write them as a Minari dataset for offline learning.

    It needs the `data` extra. The dataset appears only once it is whole, and never replaces another.

    Args:
        env_id: A one-player game's id or short name, such as `"swipegym/2048-v0"` or `"2048"`.
        agent: Whatever `load` takes.
        dataset: The dataset's id in Minari, such as `"mine/2048/expert-v0"`.
        episodes: How many episodes to play.
        seed: Which set of episodes to play. No evaluation has any of them.
        depth: How many moves a searching agent looks ahead, where 1 is no search.
        seconds: How long a searching agent may take for a move, in place of a fixed depth.
        action_values: Whether to store the agent's action values in each `info`. Finding them takes about as
            long again as playing.
        **options: The game's options, `max_episode_steps`, and the dataset's `obs_type` with the options
            that go with it.

    Returns:
        The dataset, as `minari.load_dataset` gives it.
    """
    from . import dataset_writer  # It imports Minari, which is optional.

    env_id, seeds = find_spec(env_id).id, dataset_seeds(seed, episodes)
    dataset_writer.new_path(dataset)
    if players_of(env_id) > 1:
        raise ValueError(f"a Minari dataset is of one player, and {env_id} has two")
    options, observation = split_observation(options)
    limit = pop_time_limit(env_id, options)
    player = load_agent(agent, Request(env_id, options, observation, depth, seconds))
    options, observer = player.game.options, make_observer(player.game, **observation)
    if observer.options["obs_type"] == "vision":
        raise ValueError('a dataset cannot hold obs_type="vision": collect cells, and use prompt_for on them')
    spec = gym.make(env_id, max_episode_steps=limit or -1, **options, **observer.options).spec
    limits = ", ".join(f"{term} {value}" for term, value in player.search_limits().items() if value)
    metadata: dict[str, Any] = {
        "algorithm_name": name_of(agent) + (f" ({limits})" if limits else ""),
        "description": f"Whole episodes of {env_id}, from swipegym {version('swipegym')}.",
    }
    if action_values:
        player.require_values("the dataset can have no action values")
        metadata["action_values_are"] = player.values_are
    with suppress(ValueError):  # `search` cannot play every game.
        metadata["ref_min_score"], metadata["ref_max_score"] = reference_scores(env_id, options, limit)

    with dataset_writer.new_dataset(dataset, spec, metadata) as write, progress_bar() as bar:
        task = bar.add_task("collecting", total=episodes, note="")
        for part in in_parts(seeds, _EPISODES_AT_ONCE):
            played = _played(player, part, limit, lambda ended, _: ended and bar.advance(task, ended))
            for episode_seed, (states, actions) in zip(part, played, strict=True):
                write(
                    _episode(
                        observer, episode_seed, states, actions, limit, player if action_values else None
                    )
                )
    return dataset_writer.load_dataset(dataset)
