"""Any stable-baselines3 or sb3-contrib model or policy as an agent, played through its own `predict`."""

import inspect
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import Env, Space, spaces
from sb3_contrib import ARS, QRDQN, TQC, CrossQ, MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO, SAC, TD3
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.vec_env import VecTransposeImage

from ...envs import checks
from ...envs.adapters.observations import Observer, make_observer, obs_types
from ...envs.game import Game
from ...envs.state.describer import describer_of
from ...envs.state.stream import scramble
from ...envs.system.blame import call_users_code
from ..agent import Agent, Turn
from ..matches import OwnBoardAgent, playable_as
from ..scripted import any_of
from ..training.weights import Weights
from ..wrapping import EpisodeEnv, Wrappers, masks_fit_actions, wrap
from .afterstate_policy import AfterstatePolicy
from .policy_choice import PolicyChooser, policy_space
from .threads import sharing_cores
from .training_wrappers import refuse_dropped_wrappers

# A file does not name its algorithm. A2C and TRPO have PPO's policies, and DDPG has TD3's.
_ALGORITHMS = (RecurrentPPO, MaskablePPO, PPO, QRDQN, DQN, CrossQ, TQC, SAC, TD3, ARS)
# Playing needs no buffers, and a saved seed would reseed the caller's own generators.
_FOR_PLAY = {"buffer_size": 1, "n_envs": 1, "seed": None}
_OUTPUT_LAYERS = ("action_net", "q_net", "quantile_net")
_ILLEGAL = -1e30


def _normaliser_of(model: Any) -> Any:
    """Find the model's VecNormalize. A saved model has lost its own, and would score falsely low."""
    if not isinstance(model, BaseAlgorithm):
        return None
    normaliser, last = model.get_vec_normalize_env(), model._last_obs
    was_wrapped = model._last_original_obs is not None and isinstance(last, np.ndarray)
    if normaliser is None and was_wrapped and last[0] not in model.observation_space:  # pyright: ignore
        raise ValueError(
            "the model learnt from normalised observations: load it with its VecNormalize as `env`, and pass "
            "that model, or name it as MODULE:NAME"
        )
    return normaliser


class NetworkAgent(Agent):
    """Plays a model's moves, and only legal ones: where `predict` takes no masks, its output is masked."""

    batch_size = 250  # A network's sums depend on its batch, so that must not depend on the machine.

    def __init__(
        self, game: Game, model: Any, observation: Mapping[str, Any], exploration: float = 0.0
    ) -> None:
        super().__init__(game, **observation)
        self.model, self.policy, self._exploration = model, getattr(model, "policy", model), exploration
        self._takes_masks = "action_masks" in inspect.signature(model.predict).parameters
        self.masks_fit = isinstance(model.action_space, spaces.Discrete)
        """False where the masks are not those of the model's own actions, as behind some wrappers."""
        self._normaliser = _normaliser_of(model)
        layers, _, width = getattr(self.policy, "lstm_hidden_state_shape", (0, 1, 0))
        self._memory_shape, self.recurrent_size = (2, layers, width), 2 * layers * width
        if isinstance(self.policy, AfterstatePolicy):
            self.values_are = "points"
        elif hasattr(self.policy, "q_net"):
            self.values_are = "scaled points"
        elif hasattr(self.policy, "get_distribution") and not self.recurrent_size:
            self.values_are = "probabilities"

    def _normalised(self, obs: Any) -> Any:
        normaliser = self._normaliser
        return normaliser.normalize_obs(obs) if normaliser is not None and normaliser.norm_obs else obs

    def rank(self, turn: Turn) -> np.ndarray:
        self.policy.set_training_mode(False)
        with sharing_cores(), torch.no_grad():
            obs = self.policy.obs_to_tensor(self._normalised(turn.obs))[0]
            if self.values_are != "probabilities":
                values = self.policy.points if self.values_are == "points" else self.policy.q_net
                return values(obs).double().numpy(force=True)
            logits = self.policy.get_distribution(obs).distribution.logits.double().cpu()
            return logits.masked_fill(torch.from_numpy(~turn.masks), _ILLEGAL).softmax(1).numpy()

    def act(self, turn: Turn) -> np.ndarray:
        observations, masks, keys, _, memory, deterministic = turn
        observations = self._normalised(observations)
        # A Q-network has no policy to draw from. As in training, it then explores at its rate.
        exploration = 0.0 if deterministic else getattr(self.model, "exploration_rate", self._exploration)
        keywords: dict[str, Any] = {"deterministic": deterministic or exploration > 0}
        if memory.size:
            keywords["state"] = tuple(memory.reshape(-1, *self._memory_shape).transpose(1, 2, 0, 3).copy())
        with sharing_cores(), ExitStack() as changes:
            if not keywords["deterministic"]:
                changes.enter_context(torch.random.fork_rng(devices=[]))
                torch.default_generator.manual_seed(int(keys[0]))
            if self._takes_masks:
                keywords["action_masks"] = masks
            elif self.masks_fit:
                self._mask_outputs(masks, changes)
            actions, state = call_users_code(self.model.predict, observations, **keywords)
        if memory.size:
            memory[:] = np.transpose(state, (2, 0, 1, 3)).reshape(memory.shape)
        if not self.masks_fit:
            return actions
        at_random = ~masks[np.arange(len(masks)), actions] | (scramble(keys) / 2**64 < exploration)
        return np.where(at_random, any_of(masks, keys), actions) if at_random.any() else actions

    def _mask_outputs(self, masks: np.ndarray, changes: ExitStack) -> None:
        def mask(layer: Any, inputs: Any, output: torch.Tensor) -> torch.Tensor:
            illegal = torch.as_tensor(~masks, device=output.device)
            return output.masked_fill(illegal if output.ndim == 2 else illegal[:, None], _ILLEGAL)

        for name in _OUTPUT_LAYERS:
            if layer := getattr(self.policy, name, None):
                changes.enter_context(layer.register_forward_hook(mask))


def from_weights(game: Game, weights: Weights, policy_for: PolicyChooser) -> NetworkAgent:
    observer = make_observer(game, **weights.observation)
    space = policy_space(observer.space(), weights.settings)
    policy_class, options = policy_for(game, space, weights.settings)
    if weights.settings.get("use_sde"):  # In training, PPO passes it on.
        options["use_sde"] = True
    policy = policy_class(space, observer.action_space(), lambda _: 0.0, **options)
    load_arrays(policy, weights, game)
    exploration = weights.settings.get("final_exploration", 0.0)
    return NetworkAgent(game, policy, observer.options, exploration)


def load_arrays(policy: torch.nn.Module, weights: Weights, game: Game) -> None:
    if not all(np.isfinite(array).all() for array in weights.arrays.values()):
        raise ValueError("its weights are not all finite")
    try:
        policy.load_state_dict({name: torch.tensor(array) for name, array in weights.arrays.items()})
    except RuntimeError as error:
        shown = [checks.show(options) for options in (weights.options, game.options)]
        raise ValueError("it was trained with {}, and does not fit {}".format(*shown)) from error


def _observer_for(game: Game, space: Space) -> Observer | None:
    if is_image_space(space) and "pixels" in describer_of(game).renderers:
        shape: Any = space.shape
        pictures = make_observer(game, "pixels", pixel_size=shape[1], grayscale=1 in shape)
        return pictures if sorted(shape) == sorted(pictures.space().shape or ()) else None
    observers = (make_observer(game, name) for name in obs_types(game))
    return next((observer for observer in observers if observer.space() == space), None)


def _wrapped_env_for(
    game: Game, model: Any, observation: Mapping[str, Any], wrappers: Wrappers
) -> tuple[Observer, Env]:
    """Find the type of observation that has the model's spaces once it is wrapped. "cells" comes first."""
    candidates = [observation] if observation else [{"obs_type": name} for name in obs_types(game)]
    if pictures := not observation and _observer_for(game, model.observation_space):
        candidates.append(pictures.options)
    errors: list[Exception] = []
    for options in candidates:
        observer = make_observer(game, **options)
        try:
            env = wrap(EpisodeEnv(observer, 0), wrappers)
            env.reset()
        except Exception as error:  # A wrapper may take only some types of observation.
            errors.append(error)
            continue
        space: Any = env.observation_space
        as_trained = [space, VecTransposeImage.transpose_space(space)] if is_image_space(space) else [space]
        if model.observation_space in as_trained and model.action_space == env.action_space:
            return observer, env
    if len(errors) == len(candidates):
        raise errors[0]
    shown = " and ".join(map(checks.show, (model.observation_space, model.action_space)))
    raise ValueError(f"the model was trained on {shown}, which these wrappers do not give: set its obs_type")


def from_model(
    game: Any, model: Any, observation: Mapping[str, Any], wrappers: Wrappers | None, name: str = "the model"
) -> Agent:
    """Make an agent of a model. A one-player model can play in a match too."""
    if wrappers:
        observer, env = _wrapped_env_for(game, model, observation, wrappers)
        refuse_dropped_wrappers(model, env)
        agent = NetworkAgent(game, model, observer.options)
        agent.masks_fit &= masks_fit_actions(env)
        return agent
    refuse_dropped_wrappers(model, None if wrappers is None else Env())
    own = (model.observation_space, model.action_space)
    for known in playable_as(game):
        if (observer := _observer_for(known, own[0])) and own[1] == observer.action_space():
            agent = NetworkAgent(known, model, observer.options)
            agent.show_themes(observation.get("themes"))
            return agent if known is game else OwnBoardAgent(game, agent)
    raise ValueError(
        f"{name} was trained on {' and '.join(map(checks.show, own))}, which are not {game.title}'s "
        "observations and actions: if it was trained behind wrappers, pass them to evaluate in `wrappers`"
    )


def from_zip(game: Game, path: Path, observation: Mapping[str, Any], wrappers: Wrappers | None) -> Agent:
    """This unpickles the file, which can run any code, so it is done only for a path that a user gave."""
    try:
        policy_class = (load_from_zip_file(path, device="cpu")[0] or {})["policy_class"]
        fitting = [
            each for each in _ALGORITHMS if issubclass(policy_class, tuple(each.policy_aliases.values()))
        ]
        if not fitting:
            raise ValueError(f"no algorithm of theirs has a {policy_class.__name__}")
        model = fitting[0].load(path, device="cpu", custom_objects=_FOR_PLAY)
    except Exception as error:  # A damaged pickle can raise anything.
        raise ValueError(f"{path} is not a stable-baselines3 model that can be loaded: {error}") from error
    return from_model(game, model, observation, wrappers, str(path))
