"""Other libraries' 2048, each through its fastest documented per-step interface."""

from importlib import import_module
from typing import Any

import numpy as np

from ...envs.registry import make_game
from ...envs.system.cores import usable_cores
from .method import Subject, calls_per_second, single_env, steps_per_second
from .planning import OPENING_MOVES, ROOTS


def pgx(num_envs: int, seconds: float, reset: bool = False) -> float:
    jax, env = import_module("jax"), import_module("pgx").make("2048")
    step_all = jax.vmap(import_module("pgx.experimental").auto_reset(env.step, env.init))
    begin, keys = jax.jit(jax.vmap(env.init)), jax.random.split(jax.random.PRNGKey(0), num_envs)
    if reset:
        return num_envs * calls_per_second(lambda: jax.block_until_ready(begin(keys)), seconds)
    start = begin(keys)
    first_key = jax.random.PRNGKey(1)
    carried: Any = None

    @jax.jit
    def advance(state: Any, key: Any, actions: Any) -> Any:
        keys = jax.random.split(key, num_envs + 1)
        return step_all(state, actions, keys[1:]), keys[0]

    def restart() -> Any:
        nonlocal carried
        carried = (start, first_key)
        return start

    def step(actions: Any) -> Any:
        nonlocal carried
        carried = advance(*carried, actions)
        return carried[0]

    subject = Subject(
        restart,
        step,
        lambda state: state.legal_action_mask,
        jax.numpy.int32,
        lambda: jax.block_until_ready(carried),
    )
    return steps_per_second(subject, num_envs, seconds)


def jax_ppo(seconds: float) -> float:
    from ...agents.sb3.ppo import default_settings
    from .jax_ppo import make_update

    settings = default_settings(make_game("2048"))
    update = make_update(settings)
    return settings["n_envs"] * settings["n_steps"] * calls_per_second(update, 2 * seconds)


def envpool(num_envs: int, seconds: float) -> float:
    env: Any = None

    def reset() -> Any:
        nonlocal env
        env = import_module("envpool").make("Play2048-v1", "gymnasium", num_envs=num_envs, seed=0)
        return env.reset()

    subject = Subject(
        reset, lambda actions: env.step(actions), lambda result: result[-1]["legal_action_mask"], np.int32
    )
    return steps_per_second(subject, num_envs, seconds)


def procgen(num_envs: int, seconds: float) -> float:
    """Time BigFish, which is among Procgen's fastest games, on as many threads as ours may use."""
    options = {"num_envs": num_envs, "num_threads": usable_cores(), "seed": 0}
    env = import_module("envpool").make("BigfishEasy-v0", "gymnasium", **options)
    masks = np.ones((num_envs, env.action_space.n))
    return steps_per_second(Subject(env.reset, env.step, lambda _: masks, np.int32), num_envs, seconds)


def open_spiel(seconds: float) -> float:
    env = import_module("open_spiel.python.rl_environment").Environment("2048")

    def reset() -> Any:
        env.seed(0)
        return env.reset()

    def step(action: list[int]) -> Any:
        result = env.step(action)
        return env.reset() if result.last() else result

    def masks(result: Any) -> np.ndarray:
        return np.isin(np.arange(4), result.observations["legal_actions"][0])

    return steps_per_second(Subject(reset, step, masks, lambda action: [int(action)]), 1, seconds)


def gymnasium_2048(seconds: float) -> float:
    """Time gymnasium-2048. It has no masks, so some of its actions are cheap illegal ones."""
    env = import_module("gymnasium").make("gymnasium_2048:gymnasium_2048/TwentyFortyEight-v0")
    return steps_per_second(single_env(env, lambda result: np.ones(4)), 1, seconds)


def mctx(simulations: int, seconds: float) -> float:
    """Do as `planning.tree_search` does, with mctx's jitted Gumbel search on Pgx's 2048.

    That search has no chance nodes, so it does less: each action keeps the first outcome that it meets.
    """
    jax, library, env = import_module("jax"), import_module("mctx"), import_module("pgx").make("2048")
    step, zeros, key = jax.vmap(env.step), jax.numpy.zeros(ROOTS), jax.random.PRNGKey(0)

    def logits(states: Any) -> Any:
        return jax.numpy.where(states.legal_action_mask, 0.0, -1e8)

    def expand(_: Any, key: Any, actions: Any, states: Any) -> Any:
        states = step(states, actions, jax.random.split(key, ROOTS))
        output = {"reward": states.rewards[:, 0], "discount": 1.0 - states.terminated, "value": zeros}
        return library.RecurrentFnOutput(prior_logits=logits(states), **output), states

    @jax.jit
    def search(key: Any, states: Any) -> Any:
        root = library.RootFnOutput(prior_logits=logits(states), value=zeros, embedding=states)
        found = library.gumbel_muzero_policy((), key, root, expand, simulations, ~states.legal_action_mask)
        return found.action, found.action_weights

    @jax.jit
    def move(key: Any, states: Any) -> Any:
        return expand((), key, jax.random.categorical(key, logits(states)), states)[1]

    states = jax.jit(jax.vmap(env.init))(jax.random.split(key, ROOTS))
    for own in jax.random.split(key, OPENING_MOVES):
        states = move(own, states)
    return ROOTS * simulations * calls_per_second(lambda: jax.block_until_ready(search(key, states)), seconds)
