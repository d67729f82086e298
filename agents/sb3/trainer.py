"""What the stable-baselines3 learners share: the env, the budget, progress and checkpoints.

In a match, each plays itself.
"""

import inspect
import io
import json
import pickle
import time
import zipfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import configure
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.utils import FloatSchedule
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, VecTransposeImage

from ...envs import checks
from ...envs.adapters.observations import make_observer
from ...envs.game import Game
from ...envs.system.files import replacing
from ..matches import playable_as
from ..profiles import profile_of
from ..seeds import training_seed
from ..training.runs import Config, Progress, Run
from ..training.weights import MAX_WEIGHTS_BYTES, Weights, write_weights
from .match_vec_env import MatchVecEnv, vec_env_for
from .network_agent import load_arrays
from .policy_choice import STOCK, PolicyChooser
from .retries import RetryingVecEnv
from .threads import sharing_cores, use_free_cores

CHECKPOINT_FILE = "checkpoint.zip"
_SECONDS_BETWEEN_ROWS, _RESUMED_EPISODES = 0.5, 2
_COUNTERS = ("num_timesteps", "_n_updates", "_episode_num", "_n_calls")
_OFF_BY_DEFAULT = ("clip_range_vf", "target_kl")
_NOT_HYPERPARAMETERS = ("verbose", "stats_window_size", "_init_setup_model")
_SHARES = (
    "gamma",
    "gae_lambda",
    "tau",
    "final_exploration",
    "exploration_fraction",
    "exploration_initial_eps",
    "ent_decay",
    "retries",
)


def library_settings(algorithm: type[BaseAlgorithm]) -> dict[str, Any]:
    """Return each of an algorithm's hyperparameters, at stable-baselines3's default."""
    return {
        name: float(each.default) if "float" in str(each.annotation) and each.default else each.default
        for name, each in inspect.signature(algorithm).parameters.items()
        if name in _OFF_BY_DEFAULT
        or (isinstance(each.default, int | float) and name not in _NOT_HYPERPARAMETERS)
    }


def model_free_settings(
    algorithm: type[BaseAlgorithm], agent: str, game: Game, obs_type: str
) -> dict[str, Any]:
    if obs_type == "text":
        raise ValueError("our learners take arrays, and no text")
    profile, space = profile_of(game), make_observer(game, obs_type).space()
    name, network = next(iter(profile.networks_for(space).items()))
    settings = library_settings(algorithm) | {"network": name, "layers": network.default_layers}
    settings |= profile.hyperparameters(agent, obs_type)
    if not settings.keys() & {"mean_reward", "reward_scale"}:
        mean_reward = min(4 * (1 - settings["gamma"]), 0.15)
        settings["reward_scale"] = profile.reward_scale(mean_reward, settings["reward_power"])
    return with_reward_scale(settings, game)


def with_reward_scale(settings: dict[str, Any], game: Game) -> dict[str, Any]:
    """Replace any `mean_reward` by the scale that gives it. In a match, the one-player game sets that."""
    if mean_reward := settings.pop("mean_reward", None):
        profile = profile_of(playable_as(game)[-1])
        settings["reward_scale"] = profile.reward_scale(mean_reward, settings.get("reward_power", 1.0))
    return settings


class _ScaledRewards(VecEnvWrapper):
    """Keeps values in a range that a network can learn. Episode statistics still count the real score."""

    def __init__(self, env: VecEnv, settings: dict[str, Any]) -> None:
        super().__init__(env)
        self._scale, self._power = settings["reward_scale"], settings.get("reward_power", 1.0)
        self._loss_penalty = settings.get("loss_penalty", 0.0)

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self.venv.step_wait()
        rewards = np.sign(rewards) * np.abs(rewards) ** self._power * self._scale
        for env in np.flatnonzero(dones).tolist() if self._loss_penalty else ():
            if not (infos[env]["won"] or infos[env]["TimeLimit.truncated"]):
                rewards[env] -= self._loss_penalty
        return observations, rewards, dones, infos


def make_env(config: Config) -> VecEnv:
    settings, options = config.settings, config.options | config.env_options
    if retries := settings.get("retries"):
        env = RetryingVecEnv(config.env_id, settings["n_envs"], retries, **options)
    else:
        env = vec_env_for(config.env_id, settings["n_envs"], **options)
    if is_image_space(env.observation_space):
        env = VecTransposeImage(env, skip=settings["network"] != STOCK)
    return _ScaledRewards(env, settings)


def new_model(
    algorithm: Any, policy_for: PolicyChooser, config: Config, env: VecEnv, device: str = "cpu"
) -> BaseAlgorithm:
    policy, options = policy_for(env.get_attr("game", 0)[0], env.observation_space, config.settings)
    known = library_settings(algorithm)
    settings = {name: value for name, value in config.settings.items() if name in known}
    return algorithm(
        policy, env, policy_kwargs=options, seed=config.seed, stats_window_size=200, device=device, **settings
    )


def check_shared(config: Config, policy_for: PolicyChooser, device: str) -> None:
    try:
        # Stable-baselines3 would fall back to the CPU in silence.
        torch.zeros(1, device="cpu" if device == "auto" else device).cpu()
    except Exception as error:  # Each kind of device is missing in its own way.
        raise ValueError(f"torch cannot use the device {device!r}: {str(error).splitlines()[0]}") from error
    settings = config.settings
    checks.whole_number("batch_size", settings["batch_size"], 2)
    for name in settings.keys() & _SHARES:
        if settings[name] > 1:
            raise ValueError(f"{name} must be from 0 to 1, not {settings[name]}")
    with closing(make_env(config)) as env:
        policy_for(env.get_attr("game", 0)[0], env.observation_space, settings)


class _RunKeeper(BaseCallback):
    """Notes progress, moves the schedules, saves and stops, between updates, when the model is consistent."""

    def __init__(
        self, run: Run, keep_going: Callable[[Progress], bool], on_share: Callable[[Any, float], None]
    ) -> None:
        super().__init__()
        self._most_threads = torch.get_num_threads()
        self._run, self._keep_going, self._on_share = run, keep_going, on_share
        self._noted_at = 0.0
        self._began = time.monotonic() - (run.history[-1].seconds if run.history else 0)
        self._going = True
        # All episodes start afresh in a resumed run, and the first to end are the short ones.
        self._episodes_to_skip = _RESUMED_EPISODES * run.config.settings["n_envs"] if run.history[1:] else 0

    def _on_rollout_start(self) -> None:
        use_free_cores(self._most_threads)
        run, now, steps = self._run, time.monotonic(), self.model.num_timesteps
        share = run.config.share_done(steps, now - self._began)
        self.model.lr_schedule = FloatSchedule(run.config.settings["learning_rate"] * (1 - share))
        self._on_share(self.model, share)
        if share < 1 and now - self._noted_at < _SECONDS_BETWEEN_ROWS:
            return
        self._noted_at = now
        scores = [each.get("score", each["r"]) for each in self.model.ep_info_buffer or ()]
        mean_score = (
            round(float(np.mean(scores)), 4) if scores and self._episodes_to_skip <= 0 else float("nan")
        )
        run.history.append(Progress(steps, round(now - self._began, 2), mean_score))
        self._going = self._keep_going(run.history[-1]) and share < 1
        if not self._going or run.checkpoint_is_due:
            with run.saving():
                self._save()

    def _on_step(self) -> bool:
        if self._episodes_to_skip > 0:
            self._episodes_to_skip -= self.locals["dones"].sum()
        return self._going

    def _save(self) -> None:
        run, config = self._run, self._run.config
        with replacing(run.folder / CHECKPOINT_FILE) as partial:
            self.model.save(partial)
        arrays = {name: tensor.cpu().numpy() for name, tensor in self.model.policy.state_dict().items()}
        terms = (config.env_id, config.options, config.agent, config.settings)
        write_weights(run.weights, Weights(*terms, arrays, config.observation))


def _restore(model: BaseAlgorithm, checkpoint: Path) -> None:
    """Restore a model from tensors and JSON values. Stable-baselines3's `load` would unpickle the rest."""
    try:
        with zipfile.ZipFile(checkpoint) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_WEIGHTS_BYTES:
                raise ValueError(f"it is over the limit of {MAX_WEIGHTS_BYTES // 10**9} GB")
            data = json.loads(archive.read("data"))
            parameters = {
                name: torch.load(io.BytesIO(archive.read(f"{name}.pth")), model.device, weights_only=True)
                for name in model.get_parameters()
            }
        model.set_parameters(parameters)
        for name in filter(vars(model).__contains__, _COUNTERS):
            setattr(model, name, checks.whole_number(name, data[name], 0))
    except pickle.UnpicklingError as error:  # Its message advises loading the file unsafely.
        raise ValueError(
            f"{checkpoint} cannot be resumed: it is damaged, or holds more than tensors"
        ) from error
    except Exception as error:  # A damaged archive can raise anything.
        raise ValueError(f"{checkpoint} cannot be resumed: {error}") from error


def train_model(
    run: Run,
    algorithm: type[BaseAlgorithm],
    policy_for: PolicyChooser,
    keep_going: Callable[[Progress], bool],
    device: str,
    on_share: Callable[[Any, float], None] = lambda model, share: None,
    log_interval: int = 1,
) -> None:
    """Train until the budget is spent or `keep_going` says no. A run with a checkpoint goes on from it."""
    checkpoint, env = run.checkpoint(CHECKPOINT_FILE), make_env(run.config)
    model = new_model(algorithm, policy_for, run.config, env, device)
    if isinstance(match := env.unwrapped, MatchVecEnv):
        match.opponent = model
    if checkpoint:
        _restore(model, checkpoint)
    elif initial := run.initial_weights():
        load_arrays(model.policy, initial, match.get_attr("game", 0)[0])
    run.rewind(model.num_timesteps)
    # A resumed run gets new episodes, and new draws.
    model.set_random_seed(training_seed(run.config.seed, model.num_timesteps) % 2**32)
    native: Any = env.unwrapped
    native.seed(run.config.seed, model.num_timesteps)
    model.set_logger(configure(str(run.folder / "tensorboard"), ["tensorboard"]))
    try:
        keeper = _RunKeeper(run, keep_going, on_share)
        with sharing_cores():
            model.learn(2**62, keeper, log_interval, reset_num_timesteps=False)
    finally:
        model.logger.close()
