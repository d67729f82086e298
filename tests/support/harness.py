"""Ways of playing and of running programs that many tests share."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import fibonacci  # noqa: F401  (registers a game from outside the package)
import gymnasium as gym
import numpy as np
import pytest

from swipegym.envs.registry import registered_ids, short_name

IDS = registered_ids()
# Options that change the spaces, so that the adapters take other paths.
VARIANTS = [
    ("swipegym/2048-v0", {"size": 3, "obs_type": "planes"}),
    ("swipegym/BlackToWhite-v0", {"start_level": 6, "obs_type": "bodies"}),
    ("swipegym/BubbleShooter-v0", {"continuous": True}),
    ("swipegym/BubbleShooter-v0", {"start_level": 5, "obs_type": "planes"}),
]


def over_games(cases):
    cases = list(cases)
    names = ["-".join([short_name(env_id), *map(str, options)]) for env_id, options in cases]
    return pytest.mark.parametrize(("env_id", "options"), cases, ids=names)


CASES = [(env_id, {}) for env_id in IDS] + VARIANTS
every_id = pytest.mark.parametrize("env_id", IDS, ids=short_name)
every_case = over_games(CASES)


def random_actions(space, masks, random, illegal_share=0.0):
    """For one mask or a batch of them."""
    masks = np.asarray(masks)
    if isinstance(space, gym.spaces.Box):
        return random.uniform(-1, 1, masks.shape).astype(np.float32)
    allowed = masks.astype(bool) | (random.random((*masks.shape[:-1], 1)) < illegal_share)
    return (random.random(masks.shape) * allowed).argmax(axis=-1)


def play(env, steps, seed=0, info=None):
    """Random legal moves in a single env, through its endings. Yields each action with its result."""
    random = np.random.default_rng(seed)
    if info is None:
        _, info = env.reset(seed=seed)
    for _ in range(steps):
        action = random_actions(env.action_space, info["action_mask"], random)
        result = env.step(action)
        yield action, result
        info = env.reset()[1] if result[2] or result[3] else result[4]


def assert_same(first, second, path="value"):
    """Equal in type, shape, dtype and every value, however nested."""
    assert type(first) is type(second), f"{path}: {type(first)} is not {type(second)}"
    if isinstance(first, dict):
        assert first.keys() == second.keys(), path
        for key in first:
            assert_same(first[key], second[key], f"{path}[{key!r}]")
    elif isinstance(first, list | tuple) or getattr(first, "dtype", None) == object:  # noqa: E721
        for index, pair in enumerate(zip(first, second, strict=True)):
            assert_same(*pair, f"{path}[{index}]")
    elif isinstance(first, np.ndarray):
        assert (first.dtype, first.shape) == (second.dtype, second.shape), path
        assert (first == second).all(), f"{path}: {first} is not {second}"
    else:
        assert first == second, path


def environment(**changes):
    """With no display, and with these support files importable."""
    variables = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    return variables | {"PYTHONPATH": str(Path(__file__).parent)} | {k: str(v) for k, v in changes.items()}


def run(*arguments, cwd=None, check=True, **variables):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=400, cwd=cwd, env=environment(**variables)
    )
    assert not (check and done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def run_python(code, **options):
    return run("-c", textwrap.dedent(code), **options).stdout.strip()
