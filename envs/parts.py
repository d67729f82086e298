"""The options that every interface takes, and the parts that they configure."""

import inspect
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from . import checks
from .batch import Batch
from .display import Display
from .game import Game
from .observers import Observer, make_observer
from .registry import game_class
from .starts import check_options, start_keys
from .watched import WatchedBatch


class Parts(NamedTuple):
    batch: Batch
    observer: Observer
    display: Display


def assemble(
    rules: str | type[Game],
    batch_options: Mapping[str, Any],
    /,
    *,
    obs_type: str = "cells",
    illegal_reward: float = 0.0,
    illegal_move: str | None = None,
    render_mode: str | None = None,
    render_size: tuple[int, int] | None = None,
    render_symbols: bool = False,
    **game_options: Any,
) -> Parts:
    game = game_class(rules).create(game_options, also_known=SHARED_OPTIONS)
    observer, display = make_observer(game, obs_type), Display(game, render_mode, render_size, render_symbols)
    batch_type = WatchedBatch if render_mode == "human" else Batch
    batch = batch_type(game, illegal_reward=illegal_reward, illegal_move=illegal_move, **batch_options)
    if isinstance(batch, WatchedBatch):
        batch.symbols = render_symbols
    return Parts(batch, observer, display)


SHARED_OPTIONS = inspect.getfullargspec(assemble).kwonlyargs


def action_space(game: Game) -> spaces.Space:
    if game.continuous:
        return spaces.Box(-1.0, 1.0, (1,), np.float32)
    return spaces.Discrete(len(game.action_names))


class BatchEnv:
    """What Gymnasium's single and vector envs do alike."""

    batch: Batch
    _observer: Observer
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

    def start_options(self, options: Any, *more_keys: str) -> dict[str, Any]:
        """The batch's, with an observation of the env's own type turned into cells."""
        known = check_options(options, *start_keys(self.batch.game), *more_keys)
        return self._observer.as_cells({name: known[name] for name in known if name not in more_keys})


def ending_infos(game: Game, states: np.ndarray) -> list[dict[str, Any]]:
    """For each finished game, why it ended and how far it got."""
    columns = {name: values.tolist() for name, values in game.progress(states).items()}
    columns["cause"] = [game.ending_name(code) for code in states["ending"].tolist()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
