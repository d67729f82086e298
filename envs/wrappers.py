"""Wrappers for libraries whose policies cannot read `info`."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces


class MaskInObservation(gym.ObservationWrapper, gym.utils.RecordConstructorArgs):
    """A wrapper whose observation is a dict of the env's observation and its boolean action mask.

    Args:
        env: A single env with discrete actions.
        keys: The dict's keys for the observation and for the mask.

    Raises:
        ValueError: The env's actions are not discrete.
    """

    def __init__(self, env: gym.Env, keys: tuple[str, str] = ("observation", "action_mask")) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, keys=keys)
        gym.ObservationWrapper.__init__(self, env)
        if not isinstance(env.action_space, spaces.Discrete):
            raise ValueError(f"only discrete actions have a mask, not {env.action_space}")
        self._keys, mask = keys, spaces.Box(0, 1, (int(env.action_space.n),), bool)  # pyright: ignore
        self.observation_space = spaces.Dict(dict(zip(keys, (env.observation_space, mask), strict=True)))

    def observation(self, observation: np.ndarray) -> dict[str, Any]:
        """Pair an observation with the current action mask.

        Args:
            observation: The wrapped env's observation.

        Returns:
            A dict of the observation and the mask.
        """
        return {self._keys[0]: observation, self._keys[1]: self.env.get_wrapper_attr("action_masks")()}
