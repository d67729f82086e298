"""The parts that the Gymnasium and PettingZoo envs share: options, states, rendering and `help(env)`."""

import inspect
from collections.abc import Iterable, Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike
from pettingzoo.utils.conversions import parallel_to_aec_wrapper

from .. import checks
from ..batch import Batch
from ..game import Game
from ..registry import create_game, resolve
from ..state.describer import describer_of
from ..state.starts import check_options, start_keys
from .array_conversion import extend_array_conversion
from .display import Display
from .help_text import InstanceDoc, help_text, option_defaults
from .notebook import show_through_wrappers
from .observations import PIXEL_OPTIONS, make_observer

# This module is imported before any env is made or unpickled, but not when the games are registered.
extend_array_conversion()


def help_for(env: object, /, *fixed: str, **defaults: Any) -> str | None:
    """Build the text of `help(env)`.

    Args:
        env: An env, or a wrapper around one.
        *fixed: The options to leave out, because the user cannot set them.
        **defaults: Any defaults that differ from the env class's own.

    Returns:
        The text, or None if `env` is, or wraps, another library's env.
    """
    if not isinstance(base := getattr(env, "unwrapped", None), BatchEnv):
        return None
    unused = ["rules", *fixed, *("illegal_reward", "illegal_move") * (base.game.players > 1)]
    if "pixels" not in base._describer.renderers:
        unused += PIXEL_OPTIONS
    options = option_defaults(type(base)) | _SHARED_OPTIONS | defaults
    options = {name: default for name, default in options.items() if name not in unused}
    spec = env.spec if isinstance(env, gym.Wrapper) else None
    time_limit = spec.max_episode_steps if spec else base.batch.max_episode_steps
    return help_text(type(base), base.batch, base._observer, time_limit, options)


class BatchEnv:
    """The base class of every env. It takes the options that all games share.

    `help(env)` describes the game that an env plays.

    Args:
        obs_type: The form of an observation. "cells" is a flat integer array of the cells in row order, then
            the game's extras. "onehot" is a flat one-hot encoding of "cells". "planes" has a channel for each
            value of a cell and of each extra. "pixels" is a small image. "text" is a prompt for a language
            model, and `step` then takes the model's reply. "vision" is a dict of an "image" of the board and
            a "prompt" without the board. A game may lack some of these, or add others.
        pixel_size: The width and height of a "pixels" observation, from 8 to 512. None means 64.
        grayscale: Whether a "pixels" observation has one channel instead of three.
        themes: The numbers of the visual themes of "pixels" observations. Each episode uses one of them,
            chosen uniformly. None means theme 0, the game's own.
        conversation: Whether only an episode's first prompt has the rules, for a model that is shown the
            earlier turns. By default, every prompt stands on its own.
        illegal_reward: The reward for an illegal move. It is not added to the score.
        illegal_move: What an illegal move does. "ignore" leaves the board unchanged, and "terminate" ends the
            episode. "random" plays a random legal move instead, and `info` then has "illegal_move" and
            "played_action". None means "ignore".
        render_mode: "rgb_array", "ansi", "human" or None.
        render_size: The width and height of a rendered frame, each from 16 to 4,096. None means the game's
            own size, which is (360, 640) for one board.
        render_symbols: Whether to mark each colour with a shape too.

    Attributes:
        game: The game, with its options.
        batch: The `Batch` that holds the env's states.
    """

    _replaces_illegal = False

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        InstanceDoc.install(cls, help_for)

    def _set_up(
        self,
        rules: str | type[Game],
        batch_options: Mapping[str, Any],
        /,
        *,
        obs_type: str = "cells",
        pixel_size: int | None = None,
        grayscale: bool | None = None,
        themes: Iterable[int] | None = None,
        conversation: bool | None = None,
        illegal_reward: float = 0.0,
        illegal_move: str | None = None,
        render_mode: str | None = None,
        render_size: tuple[int, int] | None = None,
        render_symbols: bool = False,
        **game_options: Any,
    ) -> None:
        self.game: Any = create_game(rules, game_options, also_known=[*_SHARED_OPTIONS])
        self._describer = describer_of(self.game)
        self._observer: Any = make_observer(
            self.game,
            obs_type,
            pixel_size=pixel_size,
            grayscale=grayscale,
            themes=themes,
            conversation=conversation,
        )
        self._display = Display(self.game, render_mode, render_size, render_symbols)
        self._is_text = self._observer.is_text
        illegal = {"illegal_reward": illegal_reward, "illegal_move": illegal_move}
        batch = Batch(self.game, takes_no_move=self._is_text, **illegal, **batch_options)
        self.batch, self._replaces_illegal = self._display.attach(batch), batch.replaces_illegal
        self.metadata: dict[str, Any] = dict(self._display.metadata)
        self.render_mode = self._display.mode

    def _repr_html_(self) -> str:
        """Show the current position in a notebook, whatever the render mode."""
        return resolve("swipegym.render.notebook:env_html")(self.batch, self._display.symbols)

    @property
    def causes(self) -> dict[int, str]:
        """The name of each value of `info["ending"]`."""
        return dict(self._describer.causes)

    def start_options(self, options: Mapping[str, Any] | None, *more_keys: str) -> dict[str, Any]:
        """Check the `options` of `reset`, and convert them for `Batch.reset`.

        Args:
            options: The options that were passed to `reset`.
            *more_keys: Other keys that are allowed. They are left out of the result.

        Returns:
            The options, with a "onehot" or "planes" observation converted to "cells".
        """
        known = check_options(options, *start_keys(self.game), *more_keys)
        return self._observer.as_cells({name: known[name] for name in known if name not in more_keys})

    def set_starts(self, starts: ArrayLike | None, weights: ArrayLike | None = None) -> None:
        """Start every later episode, including autoresets, from a pool of positions.

        Episodes in progress continue. A position passed to `reset` overrides the pool.

        Args:
            starts: Up to 1,048,576 observations, or states from `get_state`. None restores the game's usual
                start.
            weights: The relative probability of each start. By default, all are equally likely.
        """
        self.batch.set_starts(self._observer.as_cells({"observation": starts})["observation"], weights)


class OneGameEnv(BatchEnv):
    """The base class of the envs that play one episode at a time."""

    def get_state(self, include_rng: bool = False) -> np.ndarray:
        """Copy the env's state, for `set_state`.

        Args:
            include_rng: Whether to include the random number generator. Restoring such a state repeats the
                episode exactly, so a planner should leave the generator out.

        Returns:
            A structured array with no dimensions.
        """
        return self.batch.get_state(include_rng).reshape(())

    def render(self) -> np.ndarray | str | None:
        """Render the current position.

        Returns:
            An RGB array of shape (height, width, 3) for `render_mode="rgb_array"`, a string for "ansi", and
            otherwise None.
        """
        self.batch.require_started()
        return self._display.render(self.batch.states[0])

    def close(self) -> None:
        """Close the env's window, if it has one. Closing twice is safe."""
        self._display.close()


class Reseeding(BatchEnv):
    """A base class that seeds the episodes' RNGs from Gymnasium's `np_random`."""

    _np_random: np.random.Generator | None
    _np_random_seed: int | None

    @property
    def np_random(self) -> np.random.Generator:
        """Gymnasium's random number generator.

        It seeds the RNG of every episode when it is assigned, and at a first `reset` that has no seed.
        """
        return super().np_random  # pyright: ignore[reportAttributeAccessIssue]

    @np_random.setter
    def np_random(self, value: np.random.Generator) -> None:
        if not isinstance(value, np.random.Generator):
            raise ValueError(f"np_random must be a numpy Generator, not {checks.show(value)}")
        self._np_random, self._np_random_seed = value, -1
        self.batch.reseed(value)

    def _seed_once(self) -> None:
        if not self.batch.seeded:
            self.batch.reseed(self.np_random)


show_through_wrappers(BatchEnv)
_SHARED_OPTIONS = inspect.getfullargspec(BatchEnv._set_up).kwonlydefaults or {}

# `make` returns an env inside these wrappers, and has no hook that runs after it adds them.
for _wrapper in (
    gym.wrappers.PassiveEnvChecker,
    gym.wrappers.OrderEnforcing,
    gym.wrappers.TimeLimit,
    gym.wrappers.RenderCollection,
    parallel_to_aec_wrapper,
):
    InstanceDoc.install(_wrapper, help_for)
