"""Gymnasium wrappers around an evaluation's envs, and what a wrapper does to observations and actions."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from ..envs import checks
from ..envs.adapters.observations import Observer
from ..envs.adapters.single import GameEnv
from ..envs.batch import Batch
from ..envs.game import NO_MOVE
from ..envs.system.blame import call_users_code

Wrappers = Sequence[Callable[[gym.Env], gym.Env]]
"""Wrapper classes, or functions that wrap an env, with the innermost first."""
OBSERVATIONS, ACTIONS, UNKNOWN = "observations", "actions", "unknown"
TRIAL_MOVES = 40
# They only watch or cut an episode, and a trial of some of them would write to the user's files.
_HARMLESS = (
    *("DataCollector", "HumanRendering", "Monitor", "OrderEnforcing", "PassiveEnvChecker"),
    *("RecordEpisodeStatistics", "RecordVideo", "RenderCollection", "TimeLimit"),
)


class EpisodeEnv(GameEnv):
    """The env under the wrappers. It plays one episode of one seed, and notes the moves that reach it."""

    def __init__(
        self, observer: Observer, seed: int, max_steps: int | None = None, start: Any = None
    ) -> None:
        super().__init__(type(game := observer.game), render_mode="rgb_array", **game.options)
        # A copy shares the sprites of pixel observations, which take long to draw.
        self._observer, self._is_text, self._episode_seed = copy.copy(observer), observer.is_text, seed
        self._start = None if start is None else {"observation": start}
        self.observation_space, self.action_space = observer.space(), observer.action_space()
        self.batch = Batch(
            self.game, max_episode_steps=max_steps, when_over="wait", takes_no_move=observer.is_text
        )
        self.moves: list[np.ndarray] = []
        """For each move, the "cells" observation before it and then its action."""
        self.illegal_moves = self.unreadable_replies = 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        if not self.moves:
            return super().reset(seed=self._episode_seed, options=self._start or options)
        if not self.batch.states["ending"][0]:
            raise ValueError("a wrapper reset its env in mid-episode, but an evaluation plays whole episodes")
        return self._observe(self.batch.look())

    def step(self, action: Any) -> Any:
        before, result = self.batch.states.copy()[0], super().step(action)
        if not before.ending:
            played = self._observer.read_replies([action], 1) if self._is_text else action
            self.moves.append(np.concatenate([before.cells, before.extras, np.ravel(played)]))
            if self.batch.states["illegal_streak"][0]:
                self.illegal_moves += 1
                self.unreadable_replies += self.moves[-1][-1] == NO_MOVE
        return result


def wrap(env: gym.Env, wrappers: Wrappers) -> gym.Env:
    if not (isinstance(wrappers, Sequence) and all(map(callable, wrappers))):
        raise ValueError(
            f"wrappers must be a list of functions that wrap an env, not {checks.show(wrappers)}"
        )
    for wrapper in wrappers:
        inner, env = env, call_users_code(wrapper, env)
        if not isinstance(env, gym.Env) or env.unwrapped is not inner.unwrapped:
            raise ValueError(f"each of wrappers must wrap one Gymnasium env, but one gave {checks.show(env)}")
    for layer in layers_of(env):
        if isinstance(layer, gym.wrappers.NormalizeObservation) and layer.update_running_mean:
            raise ValueError(
                "NormalizeObservation would start its statistics afresh in each episode: give it the "
                "`obs_rms` from training, and set its `update_running_mean` to False"
            )
    return env


def layers_of(env: Any) -> Iterator[gym.Wrapper]:
    """Yield an env's wrappers, from the outermost in."""
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env


def effect_of_class(wrapper_class: type[gym.Wrapper]) -> str | None:
    """Return what a class of wrapper changes: `OBSERVATIONS`, `ACTIONS`, `UNKNOWN`, or `None` for neither."""
    if issubclass(wrapper_class, gym.ActionWrapper):
        return ACTIONS
    if issubclass(wrapper_class, gym.ObservationWrapper):
        return OBSERVATIONS
    library = wrapper_class.__module__.partition(".")[0]
    if wrapper_class.__name__ in _HARMLESS and library in ("gymnasium", "minari", "stable_baselines3"):
        return None
    passes_through = wrapper_class.step in (gym.Wrapper.step, gym.RewardWrapper.step)
    return None if passes_through and wrapper_class.reset is gym.Wrapper.reset else UNKNOWN


def effect_of(wrapper: gym.Wrapper) -> str | None:
    """As `effect_of_class`. Where the class does not tell, a copy plays a few moves beside a bare env."""
    if (effect := effect_of_class(type(wrapper))) != UNKNOWN:
        return effect
    if wrapper.action_space != wrapper.env.action_space:
        return ACTIONS
    try:
        inner, bare = (copy.deepcopy(wrapper.unwrapped) for _ in range(2))
        return _try_out(copy.deepcopy(wrapper, {id(wrapper.env): inner}), bare)
    except Exception:  # A user's wrapper can raise anything, or hold what cannot be copied.
        return UNKNOWN


def _try_out(wrapped: Any, bare: Any) -> str | None:
    same_obs = np.array_equal(wrapped.reset(seed=0)[0], bare.reset(seed=0)[0])
    bare.action_space.seed(0)
    for _ in range(TRIAL_MOVES):
        action = bare.action_space.sample()
        ours, theirs = wrapped.step(copy.copy(action)), bare.step(action)
        if wrapped.unwrapped.get_state() != bare.get_state():
            return ACTIONS
        same_obs &= np.array_equal(ours[0], theirs[0])
        if any(ours[2:4]) or any(theirs[2:4]):
            break
    return None if same_obs else OBSERVATIONS


def masks_fit_actions(env: gym.Env) -> bool:
    """Return whether `action_masks()` describes the outermost actions, as it does unless they are changed."""
    for layer in layers_of(env):
        if "action_masks" in dir(layer):
            return True
        if effect_of(layer) in (ACTIONS, UNKNOWN):
            return False
    return True
