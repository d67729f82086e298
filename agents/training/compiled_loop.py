"""Runs a learner that is compiled and needs no torch, as those of `ntuple` and `expert` are."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from ...envs import checks
from ..seeds import training_seed
from .flat_weights import WEIGHT_SCALE, spread, squeeze, stored_weights
from .runs import COMPACT_FILE, Config, Progress, Run
from .weights import Weights, read_weights, write_weights

CHECKPOINT_FILE = "checkpoint.safetensors"

_COMPACT_BYTES = 11_900_000


class Learner(Protocol):
    weights: np.ndarray
    coherence: np.ndarray
    moves_between_reports: int

    def start_episodes(self, threads: int, seed: int) -> None: ...

    def learn(self, moves_each: int, rate: float) -> tuple[int, int]: ...


def check_shared(config: Config, device: str, most_rate: int) -> None:
    checks.one_of(f"{config.agent}'s device", device, ("cpu", "auto"))
    if given := ", ".join(config.env_options):
        raise ValueError(f"{config.agent} sees cells and makes no illegal move, so it takes no {given}")
    checks.whole_number("threads", config.settings["threads"], 1, 1024)
    for name, most in (("learning_rate", most_rate), ("trace", 1)):
        if config.settings.get(name, 0) > most:
            raise ValueError(f"{name} must be from 0 to {most}, not {config.settings[name]}")


def run_learner(
    run: Run, learner: Learner, shape: dict[str, Any], keep_going: Callable[[Progress], bool]
) -> None:
    """Train and save until the run's budget is spent. `shape` is what an agent needs besides the weights."""
    config, settings = run.config, run.config.settings
    progress = Progress()
    if checkpoint := run.checkpoint(CHECKPOINT_FILE):
        saved = read_weights(checkpoint, config.env_id)
        try:
            progress = _restore(learner, saved)
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{checkpoint} cannot be resumed: {error!r}") from error
    elif initial := run.initial_weights():
        learner.weights = stored_weights(initial.arrays, len(learner.weights))
    run.rewind(progress.steps)
    threads = settings["threads"]
    learner.start_episodes(threads, training_seed(config.seed, progress.steps))
    began, latest = time.monotonic() - progress.seconds, deque(maxlen=8)
    while keep_going(progress) and (left := 1 - config.share_done(progress.steps, progress.seconds)):
        if run.checkpoint_is_due:
            _save_checkpoint(run, learner, shape, progress)
        moves = learner.moves_between_reports
        if config.steps:
            moves = min(moves, -((progress.steps - config.steps) // threads))
        # The last third of a run lowers the rate, which averages the noise out of the weights.
        latest.append(learner.learn(moves, settings["learning_rate"] * min(1, 0.05 + 3 * left)))
        games, points = np.sum(latest, axis=0)
        mean_score = round(float(points / games), 4) if games else float("nan")
        progress = Progress(progress.steps + moves * threads, round(time.monotonic() - began, 2), mean_score)
        run.history.append(progress)
    _save_checkpoint(run, learner, shape, progress)
    _save_compact(run, learner, shape)


def _write(run: Run, name: str, arrays: dict[str, np.ndarray], settings: dict[str, Any]) -> None:
    config = run.config
    write_weights(run.folder / name, Weights(config.env_id, config.options, config.agent, settings, arrays))


def _for_play(learner: Learner, places: np.ndarray) -> dict[str, np.ndarray]:
    return squeeze(places, weights=(learner.weights[places] / WEIGHT_SCALE).astype(np.float16))


def _save_checkpoint(run: Run, learner: Learner, shape: dict[str, Any], progress: Progress) -> None:
    with run.saving():
        places = np.flatnonzero(learner.weights)
        coherence = {"coherence": learner.coherence[places]} if len(learner.coherence) else {}
        arrays = squeeze(places, weights=learner.weights[places], **coherence)
        _write(run, CHECKPOINT_FILE, arrays, shape | {"steps": progress.steps, "seconds": progress.seconds})
        _write(run, run.weights.name, _for_play(learner, places), shape)


def _restore(learner: Learner, saved: Weights) -> Progress:
    learner.weights = spread(saved.arrays["gaps"], saved.arrays["weights"], len(learner.weights))
    if len(learner.coherence):
        learner.coherence = spread(saved.arrays["gaps"], saved.arrays["coherence"], len(learner.weights))
    if learner.weights.ndim != 1 or learner.coherence.shape[1:] != (2,):
        raise ValueError("its arrays have the wrong shapes")
    steps, seconds = saved.settings["steps"], saved.settings["seconds"]
    return Progress(checks.whole_number("steps", steps, 0), checks.finite_number("seconds", seconds))


def _save_compact(run: Run, learner: Learner, shape: dict[str, Any]) -> None:
    """Save only the most used weights, as told by the sum of their errors' sizes, or else the largest."""
    places = np.flatnonzero(learner.weights)
    use = learner.coherence[places, 1] if len(learner.coherence) else np.abs(learner.weights[places])
    places, count = places[np.argsort(-use)], _COMPACT_BYTES // 3
    while True:
        arrays = _for_play(learner, np.sort(places[:count]))
        excess = sum(array.nbytes for array in arrays.values()) - _COMPACT_BYTES
        if excess <= 0:
            return _write(run, COMPACT_FILE, arrays, shape)
        count -= excess // 3 + 1000
