"""The benchmark's timing method, which is the same for swipegym's envs and for other libraries' envs."""

import statistics
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from ...envs.state.actions import random_legal_actions

_MAX_STEPS = 20_000
_MIN_PASSES = 3
SECONDS_TO_START_WORKERS = 3
_STEPS_OF_A_FEW_EPISODES = 300


class Subject(NamedTuple):
    """An env to time, as the few functions that the method needs. `step` must continue past endings."""

    reset: Callable[[], Any]
    """Starts the same episodes each time, and returns a result that `masks` can read, as `step` does."""
    step: Callable[[Any], Any]
    masks: Callable[[Any], Any]
    prepare: Callable[[np.ndarray], Any] = lambda actions: actions
    """Converts actions to the form that the env steps fastest with."""
    finish: Callable[[], Any] = lambda: None
    """Waits for any asynchronous work to end."""
    compiled: bool = True


def _rate_under_way(subject: Subject, draw: Callable[[Any], Any], seconds: float) -> float:
    """Time a slow batch in mid-episode. A short pass would time only openings, before any worker starts."""
    watch, result = Stopwatch(), subject.reset()
    step = watch.timed(subject.step)

    def play() -> None:
        nonlocal result
        result = step(draw(result))

    repeat_for(_MIN_PASSES * seconds, play, watch, warm_up=SECONDS_TO_START_WORKERS)
    while watch.calls < _STEPS_OF_A_FEW_EPISODES:  # The envs began together, so their episodes start in step.
        play()
    return watch.calls / watch.seconds


def steps_per_second(subject: Subject, num_envs: int, seconds: float) -> float:
    """Draw random legal actions in a first pass, and time passes that replay them, so only `step` counts."""
    rng = np.random.default_rng(0)

    def draw(result: Any) -> Any:
        return subject.prepare(random_legal_actions(np.asarray(subject.masks(result)), rng))

    if not subject.compiled:
        return num_envs * _rate_under_way(subject, draw, seconds)
    subject.step(draw(subject.reset()))
    result, actions, deadline = subject.reset(), [], perf_counter() + seconds
    while perf_counter() < deadline and len(actions) < _MAX_STEPS:
        actions.append(draw(result))
        result = subject.step(actions[-1])
    return num_envs * replay_rate(subject, actions, seconds)


def replay_rate(subject: Subject, actions: Sequence[Any], seconds: float) -> float:
    """Return the steps per second of the median pass through these actions."""
    step, passes, deadline = subject.step, [], perf_counter() + seconds
    while len(passes) < _MIN_PASSES or perf_counter() < deadline:
        subject.reset()
        began = perf_counter()
        for action in actions:
            step(action)
        subject.finish()
        passes.append(perf_counter() - began)
    return len(actions) / statistics.median(passes)


def calls_per_second(call: Callable[[], Any], seconds: float) -> float:
    """Return the calls per second of a function, in the median of several passes."""
    call()
    began = perf_counter()
    call()
    calls = [None] * (int(seconds / 10 / (perf_counter() - began)) + 1)
    return replay_rate(Subject(lambda: None, lambda _: call(), len), calls, seconds)


def single_env(env: Any, masks: Callable[[Any], Any]) -> Subject:
    """Make a subject of a single Gymnasium env, which is reset whenever an episode ends."""

    def step(action: int) -> Any:
        result = env.step(action)
        return env.reset() if result[2] or result[3] else result

    return Subject(lambda: env.reset(seed=0), step, masks, int)


class Stopwatch:
    """Adds up the calls to some methods, and the time spent in them."""

    seconds, calls = 0.0, 0

    def timed(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            began = perf_counter()
            result = function(*args, **kwargs)
            self.seconds += perf_counter() - began
            self.calls += 1
            return result

        return call

    def time(self, owner: Any, name: str) -> None:
        setattr(owner, name, self.timed(getattr(owner, name)))


def repeat_for(seconds: float, work: Callable[[], Any], watch: Stopwatch, warm_up: float = 0) -> float:
    """Repeat some work after a warm-up that the stopwatch does not count. Return the seconds that it took."""
    elapsed = 0.0
    work()
    for duration in (warm_up or seconds / 3, seconds):
        watch.seconds, watch.calls, elapsed, began = 0.0, 0, 0.0, perf_counter()
        while elapsed < duration:
            work()
            elapsed = perf_counter() - began
    return elapsed
