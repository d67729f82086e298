"""Finds the wrappers that a live model was trained behind, without which it would score falsely."""

import copy
import re
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common import vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecEnv, VecEnvWrapper

from ..wrapping import ACTIONS, OBSERVATIONS, TRIAL_MOVES, UNKNOWN, effect_of, effect_of_class, layers_of

# These only watch, or else are applied when the model plays.
_ACCOUNTED_FOR = (
    *(vec_env.VecCheckNan, vec_env.VecMonitor, vec_env.VecVideoRecorder),
    *(vec_env.VecNormalize, vec_env.VecTransposeImage),
)


def _subclasses(base: type[gym.Wrapper]) -> Iterator[type[gym.Wrapper]]:
    for subclass in base.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)


def _effect_of_vec_wrapper(wrapper: VecEnvWrapper) -> str | None:
    """A copy of the wrapper plays a few moves beside a bare copy of its env."""
    if type(wrapper) in _ACCOUNTED_FOR or type(wrapper).__module__.startswith("swipegym."):
        return None
    if wrapper.observation_space != wrapper.venv.observation_space:
        return OBSERVATIONS
    try:
        base = wrapper.unwrapped
        if isinstance(base, SubprocVecEnv):
            return UNKNOWN
        opponent = getattr(base, "opponent", None)
        inner, bare = (copy.deepcopy(base, {id(opponent): opponent}) for _ in range(2))
        wrapped = object.__new__(type(wrapper))  # Its `__getattr__` defeats `deepcopy`.
        own = vars(wrapper) | {"class_attributes": {}, "venv": inner}
        vars(wrapped).update(copy.deepcopy(own, {id(inner): inner, id(wrapper): wrapped}))
        for each in (inner, bare, bare.action_space):
            each.seed(0)
        if not np.array_equal(wrapped.reset(), bare.reset()):  # pyright: ignore[reportArgumentType]
            return OBSERVATIONS
        for _ in range(TRIAL_MOVES):
            actions = np.array([bare.action_space.sample()] * bare.num_envs)
            if not np.array_equal(wrapped.step(actions.copy())[0], bare.step(actions)[0]):  # pyright: ignore
                return f"{OBSERVATIONS} or {ACTIONS}"
    except Exception:  # A user's wrapper can raise anything, or hold what cannot be copied.
        return UNKNOWN
    return None


def wrappers_of(env: Any) -> Iterator[tuple[type, str | None]]:
    """Yield the class of each wrapper, with what it changes."""
    while isinstance(env, VecEnvWrapper) and isinstance(env.venv, VecEnv):
        yield type(env), _effect_of_vec_wrapper(env)
        env = env.venv
    if isinstance(env, DummyVecEnv):
        yield from ((type(layer), effect_of(layer)) for layer in layers_of(env.envs[0]))
    elif isinstance(env, SubprocVecEnv) and not env.closed:
        # Only names can safely come from a worker. It dies of anything that it cannot pickle.
        classes = {each.__name__: each for each in _subclasses(gym.Wrapper)}
        for name in re.findall(r"<(\w+)(?=<)", env.env_method("__str__", indices=0)[0]):
            if name in classes:
                yield classes[name], effect_of_class(classes[name])


def refuse_dropped_wrappers(model: Any, evaluation_env: gym.Env | None) -> None:
    """Raise ValueError if a model's env has a wrapper that it needs and that its evaluation lacks.

    Args:
        model: A model, with or without an env.
        evaluation_env: An env in the wrappers that the user named, or `None` if the user named none.
    """
    kept = {type(layer).__name__ for layer in layers_of(evaluation_env)}
    for wrapper_class, effect in wrappers_of(getattr(model, "env", None)):
        name, is_vec = wrapper_class.__name__, issubclass(wrapper_class, VecEnvWrapper)
        if effect is None or name in kept or (is_vec and kept):
            continue
        remedy = f"{'a Gymnasium wrapper that does the same' if is_vec else 'it'} to evaluate in `wrappers`"
        if effect != UNKNOWN:
            raise ValueError(
                f"the model's env has the wrapper {name}, which changes {effect} and would be dropped: pass "
                f"{remedy}, or play the model through a function of your own"
            )
        if evaluation_env is None:
            raise ValueError(
                f"the model's env has the wrapper {name}, which would be dropped, and may change "
                f"observations or actions: pass {remedy}, or pass wrappers=[] if it changes neither"
            )
