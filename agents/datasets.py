"""Writes an agent's games as a Minari dataset. This needs the `data` extra."""

from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from ..envs.adapters.observations import make_observer
from ..envs.batch import Batch
from ..envs.registry import find_spec, players_of
from ..envs.state.describer import describer_of
from ..envs.system.extras import needs_extra
from ..envs.system.files import part_folder
from ..envs.system.progress import progress_bar
from .agent import Agent
from .dataset_writer import episode_writer
from .evaluation.episodes import OnProgress, in_parts, play_out
from .evaluation.references import reference_scores
from .loading import Request, load_agent, name_of, split_observation
from .players import pop_time_limit
from .seeds import dataset_seeds

with needs_extra("data", "collect"):
    import h5py  # noqa: F401  (Minari would ask for it only once it writes.)
    import minari
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_dataset import parse_dataset_id
    from minari.dataset.minari_storage import MinariStorage
    from minari.namespace import create_namespace, list_local_namespaces
    from minari.storage import get_dataset_path

# Their states are held until the last of them ends. Observations are made for one game at a time.
_GAMES_AT_ONCE = 128


def _played(
    agent: Agent, seeds: range, max_steps: int | None, on_progress: OnProgress
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each game's states, from its first, and its actions."""
    moves: list[tuple[np.ndarray, np.ndarray, Any]] = []
    play_out(
        agent, seeds, max_steps, on_progress, lambda *move: moves.append((move[0], move[1].copy(), move[2]))
    )
    games, states, actions = zip(*moves, strict=True)
    games, actions = np.concatenate(games), np.concatenate(actions[1:])
    # As bytes, since numpy would copy records a field at a time.
    states = np.concatenate([each.view(np.uint8) for each in states]).view(agent.game.state_type)
    moves.clear()
    for rows in np.split(np.argsort(games, kind="stable"), np.cumsum(np.bincount(games))[:-1]):
        yield states.take(rows), actions[rows[1:] - len(seeds)]


def _episode(observer: Any, seed: int, states: np.ndarray, actions: Any, max_steps: int | None) -> Any:
    game, notes = observer.game, np.zeros(len(states))
    step = Batch(game, len(states), max_episode_steps=max_steps).restore(states)
    if observer.is_text:
        notes[1:], actions = observer.notes_for(actions), [*map(observer.reply_for, actions.tolist())]
    else:
        observer.encode_games(step.seen[:1], states[:1], notes[:1])
        notes[:] = notes[0]
    observations = observer.encode_games(step.seen, states, notes)
    infos = {"action_mask": step.masks, "score": step.scores, "won": step.won, "ending": step.endings}
    if name := describer_of(game).progress_name:
        infos[name] = step.progress
    columns: dict[str, Any] = {
        "observations": [*observations] if observer.is_text else observations,
        "rewards": np.diff(step.scores).astype(float),
        "terminations": step.terminated[1:],
        "truncations": step.truncated[1:],
    }
    return EpisodeBuffer(seed=seed, actions=actions, infos=infos, **columns)


def _new_path(dataset_id: str) -> Path:
    try:
        parse_dataset_id(dataset_id)
    except (ValueError, TypeError):  # It has no version.
        raise ValueError(f"a dataset is named as in mine/2048/expert-v0, not {dataset_id!r}") from None
    if (path := get_dataset_path(dataset_id)).exists():
        raise FileExistsError(f"{path} exists: choose another version, or run `minari delete {dataset_id}`")
    return path


def collect(
    name: str,
    policy: Any,
    dataset_id: str,
    episodes: int,
    seed: int,
    options: dict[str, Any],
    depth: int | None = None,
    seconds: float | None = None,
) -> Any:
    """Returns the dataset, which appears only once it is whole. An `obs_type` is the dataset's."""
    env_id, path, seeds = find_spec(name).id, _new_path(dataset_id), dataset_seeds(seed, episodes)
    if players_of(env_id) > 1:
        raise ValueError(f"a Minari dataset is of one player, and {env_id} has two")
    options, observation = split_observation(options)
    limit = pop_time_limit(env_id, options)
    agent = load_agent(policy, Request(env_id, options, observation, depth, seconds))
    options, observer = agent.game.options, make_observer(agent.game, **observation)
    spec = gym.make(env_id, max_episode_steps=limit or -1, **options, **observer.options).spec
    limits = ", ".join(f"{term} {value}" for term, value in agent.search_limits().items() if value)
    metadata: dict[str, Any] = {
        "dataset_id": dataset_id,
        "algorithm_name": name_of(policy) + (f" ({limits})" if limits else ""),
        "description": f"Whole games of {env_id}, from swipegym {version('swipegym')}.",
        "minari_version": minari.__version__,
    }
    with suppress(ValueError):  # `search` cannot play every game.
        metadata["ref_min_score"], metadata["ref_max_score"] = reference_scores(env_id, options, limit)

    with part_folder(get_dataset_path()) as folder, progress_bar() as bar:
        (partial := folder / "dataset").mkdir()
        storage = MinariStorage.new(partial / "data", env_spec=spec, jpeg_encoding=False)
        storage.update_metadata(metadata)
        task = bar.add_task("collecting", total=episodes, note="")
        with episode_writer(storage.data_path, path) as write:
            for part in in_parts(seeds, _GAMES_AT_ONCE):
                games = _played(agent, part, limit, lambda ended, _: ended and bar.advance(task, ended))
                for own, game in zip(part, games, strict=True):
                    write(_episode(observer, own, *game, limit))
        if (namespace := parse_dataset_id(dataset_id)[0]) and namespace not in list_local_namespaces():
            create_namespace(namespace)
        partial.rename(path)
    return minari.load_dataset(dataset_id)
