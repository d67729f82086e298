"""Training and evaluation."""

import itertools
from time import perf_counter
from types import SimpleNamespace
from typing import Any

from ...envs.registry import find_spec, make_game
from .method import SECONDS_TO_START_WORKERS, Stopwatch, Subject, repeat_for, steps_per_second

_STEPS_A_CALL = 32


def vec_env(game: str, num_envs: int, seconds: float, **options: Any) -> float:
    from ...agents import make_vec_env

    env = make_vec_env(game, num_envs, **options)
    subject = Subject(lambda: (env.seed(0), env.reset()), env.step, lambda _: env.env_method("action_masks"))
    return steps_per_second(subject._replace(compiled=make_game(game).compiled), num_envs, seconds)


def share_of_ppo(game: str, num_envs: int, stock: bool, seconds: float) -> float:
    """Measure the fraction of training's wall time that is spent inside the VecEnv, masks included.

    The learner is `swipegym train`'s, or else a stock one with large batches, which leave little else to do.
    """
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.logger import Logger

    from ...agents.sb3 import ppo, trainer
    from ...agents.training.runs import Config

    settings = ppo.default_settings(make_game(game)) | {"n_envs": num_envs}
    config = Config(find_spec(game).id, {}, "ppo", settings, 0, None, 1)
    env, watch = trainer.make_env(config), Stopwatch()
    options: Any = {
        "n_steps": 16,
        "batch_size": 2048,
        "n_epochs": 2,
        "policy_kwargs": {"net_arch": [256, 128]},
    }
    model = (
        MaskablePPO("MlpPolicy", env, **options)
        if stock
        else trainer.new_model(ppo.algorithm_for(make_game(game)), ppo.policy_for, config, env)
    )
    model.set_logger(Logger(None, []))  # The default makes a folder at each call.
    for name in ("step_async", "step_wait", "env_method", "action_masks"):
        watch.time(env.unwrapped, name)
    elapsed = repeat_for(3 * seconds, lambda: model.learn(1, reset_num_timesteps=False), watch)
    return watch.seconds / elapsed


def training(game: str, agent: str, seconds: float, obs_type: str = "cells") -> float:
    """Measure the steps a second of `swipegym train`'s whole loop: playing, and learning from it."""
    from stable_baselines3.common.logger import Logger

    from ...agents.sb3 import afterstate, dqn, ppo, trainer
    from ...agents.training.runs import Config

    rules, learner = make_game(game), {"ppo": ppo, "dqn": dqn, "afterstate": afterstate}[agent]
    settings = learner.default_settings(rules, obs_type)
    config = Config(find_spec(game).id, {}, agent, settings, 0, None, 1, {"obs_type": obs_type})
    env, watch = trainer.make_env(config), Stopwatch()
    algorithm = dqn.MaskedDQN if learner is dqn else ppo.algorithm_for(rules)
    model = trainer.new_model(algorithm, learner.policy_for, config, env)
    model.set_logger(Logger(None, []))
    watch.time(env, "step_wait")
    warm_up, steps = 0 if rules.compiled else SECONDS_TO_START_WORKERS, _STEPS_A_CALL * env.num_envs
    elapsed = repeat_for(3 * seconds, lambda: model.learn(steps, reset_num_timesteps=False), watch, warm_up)
    return watch.calls * env.num_envs / elapsed


def cost_of_evaluate(game: str, seconds: float) -> float:
    """Measure `evaluate`'s overhead, as a fraction of the time of its agent, which is a small torch MLP."""
    import torch

    from ...agents import evaluate

    rules = make_game(game)
    widths = (int(rules.value_counts.sum()), 256, 64, len(rules.action_names))
    first, second, last = (torch.nn.Linear(*pair) for pair in itertools.pairwise(widths))

    @torch.no_grad()
    def predict(observations: Any, masks: Any) -> Any:
        scores = last(second(first(torch.from_numpy(observations)).relu()).relu())
        return scores.masked_fill(~torch.from_numpy(masks), -1e8).argmax(1).numpy()

    agent, watch = SimpleNamespace(choose=predict), Stopwatch()
    watch.time(agent, "choose")
    elapsed = repeat_for(2 * seconds, lambda: evaluate(game, agent.choose, obs_type="onehot"), watch)
    return elapsed / watch.seconds - 1


def ntuple(game: str, threads: int, seconds: float) -> float:
    """Time TD(0) on the default tuples, over the same stretch of learning on any number of threads."""
    from ...agents.games.twenty48.ntuple.learning import Learner
    from ...agents.games.twenty48.ntuple.trainer import default_settings

    learner = Learner(rules := make_game(game), default_settings(rules)["tuples"], coherence=False, trace=0.0)
    learner.start_episodes(1, 0)
    learner.learn(2_000_000, 0.1)
    learner.start_episodes(threads, 1)
    moves, began = round(8e6 * seconds / threads) + 1, perf_counter()
    learner.learn(moves, 0.1)
    return moves * threads / (perf_counter() - began)
