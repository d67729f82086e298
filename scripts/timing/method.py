"""How things are timed. Every env is timed in one way, ours and the peers'."""

import statistics
from collections.abc import Callable, Sequence
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

_MAX_STEPS = 20_000
_MIN_PASSES = 3
SECONDS_TO_START_WORKERS = 3
_STEPS_OF_A_FEW_GAMES = 300


class Subject(NamedTuple):
    """An env behind the least that the method needs. `step` must go on past endings."""

    reset: Callable[[], Any]
    """Starts the same episodes each time, and returns what `step` does."""
    step: Callable[[Any], Any]
    masks: Callable[[Any], Any]
    prepare: Callable[[np.ndarray], Any] = lambda actions: actions
    """Turns actions into the form that the env likes best."""
    finish: Callable[[], Any] = lambda: None
    """Waits for work that is still under way."""
    compiled: bool = True


def _random_actions(subject: Subject, rng: np.random.Generator, result: Any) -> Any:
    masks = np.asarray(subject.masks(result))
    return subject.prepare((rng.random(masks.shape) * masks).argmax(axis=-1))


def _rate_under_way(subject: Subject, draw: Callable[[Any], Any], seconds: float) -> float:
    """Time a batch in plain Python. It is so slow that a pass would be all openings, with no worker begun."""
    watch, result = Stopwatch(), subject.reset()
    step = watch.timed(subject.step)

    def play() -> None:
        nonlocal result
        result = step(draw(result))

    repeat_for(_MIN_PASSES * seconds, play, watch, warm_up=SECONDS_TO_START_WORKERS)
    while watch.calls < _STEPS_OF_A_FEW_GAMES:  # The envs began together, so their openings come together.
        play()
    return watch.calls / watch.seconds


def steps_per_second(subject: Subject, num_envs: int, seconds: float) -> float:
    """Draw random legal actions in a first pass, and time passes that replay them, so only `step` counts."""
    draw = partial(_random_actions, subject, np.random.default_rng(0))
    if not subject.compiled:
        return num_envs * _rate_under_way(subject, draw, seconds)
    subject.step(draw(subject.reset()))
    result, actions, deadline = subject.reset(), [], perf_counter() + seconds
    while perf_counter() < deadline and len(actions) < _MAX_STEPS:
        actions.append(draw(result))
        result = subject.step(actions[-1])
    return num_envs * replay_rate(subject, actions, seconds)


def replay_rate(subject: Subject, actions: Sequence[Any], seconds: float) -> float:
    """Return the steps a second of the median pass through these actions."""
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
    call()
    began = perf_counter()
    call()
    calls = [None] * (int(seconds / 10 / (perf_counter() - began)) + 1)
    return replay_rate(Subject(lambda: None, lambda _: call(), len), calls, seconds)


def single_env(env: Any, masks: Callable[[Any], Any]) -> Subject:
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
    """Repeat some work after a warm-up, which the watch forgets. Return how long it really took."""
    elapsed = 0.0
    work()
    for duration in (warm_up or seconds / 3, seconds):
        watch.seconds, watch.calls, elapsed, began = 0.0, 0, 0.0, perf_counter()
        while elapsed < duration:
            work()
            elapsed = perf_counter() - began
    return elapsed
