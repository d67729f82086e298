"""What every env does alike, whichever library's it is: its options, its states and its pictures."""

import inspect
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .. import checks
from ..batch import Batch
from ..game import Game
from ..registry import create_game, resolve
from ..state.describer import describer_of
from ..state.starts import check_options, start_keys
from .array_conversion import extend_array_conversion
from .display import Display
from .notebook import show_through_wrappers
from .observations import make_observer

# Here, since it is imported before any env is made or unpickled, but not when the games are registered.
extend_array_conversion()


class BatchEnv:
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
        illegal_reward: float = 0.0,
        illegal_move: str | None = None,
        render_mode: str | None = None,
        render_size: tuple[int, int] | None = None,
        render_symbols: bool = False,
        **game_options: Any,
    ) -> None:
        self.game: Any = create_game(rules, game_options, also_known=_SHARED_OPTIONS)
        self._describer = describer_of(self.game)
        self._observer: Any = make_observer(
            self.game, obs_type, pixel_size=pixel_size, grayscale=grayscale, themes=themes
        )
        self._display = Display(self.game, render_mode, render_size, render_symbols)
        self._is_text = self._observer.is_text
        illegal = {"illegal_reward": illegal_reward, "illegal_move": illegal_move}
        batch = Batch(self.game, takes_no_move=self._is_text, **illegal, **batch_options)
        self.batch = self._display.attach(batch)
        self.metadata: dict[str, Any] = dict(self._display.metadata)
        self.render_mode = self._display.mode

    def _repr_html_(self) -> str:
        """Show the current position in a notebook, whatever the render mode."""
        return resolve("swipegym.render.notebook:env_html")(self.batch, self._display.symbols)

    @property
    def causes(self) -> dict[int, str]:
        """The name of each value of `info["ending"]`."""
        return dict(self._describer.causes)

    def start_options(self, options: Any, *more_keys: str) -> dict[str, Any]:
        """The batch's, with an observation of the env's own type turned into cells."""
        known = check_options(options, *start_keys(self.game), *more_keys)
        return self._observer.as_cells({name: known[name] for name in known if name not in more_keys})

    def set_starts(self, starts: Any, weights: Any = None) -> None:
        """Every later episode begins from one of these observations or states, drawn by their weights.

        None undoes it. Games under way go on.
        """
        self.batch.set_starts(self._observer.as_cells({"observation": starts})["observation"], weights)


class OneGameEnv(BatchEnv):
    """Over a batch of one."""

    def get_state(self, include_rng: bool = False) -> np.ndarray:
        """The game as a structured array of no dimensions: without its coming draws, unless `include_rng`."""
        return self.batch.get_state(include_rng).reshape(())

    def render(self) -> Any:
        self.batch.require_started()
        return self._display.render(self.batch.states[0])

    def close(self) -> None:
        self._display.close()


class Reseeding(BatchEnv):
    """Ties the games' streams to Gymnasium's `np_random`."""

    _np_random: np.random.Generator | None
    _np_random_seed: int | None

    @property
    def np_random(self) -> np.random.Generator:
        """The games' own streams are drawn from it when it is assigned, or at a first unseeded reset."""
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
_SHARED_OPTIONS = inspect.getfullargspec(BatchEnv._set_up).kwonlyargs
