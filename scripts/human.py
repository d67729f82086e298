"""Puts a game, the window and the hint's agent together, for the commands and for `render_mode="human"`."""

from functools import partial
from typing import Any

from ..envs.batch import Batch
from ..envs.game import Game
from ..render.gl.context import has_display
from ..render.play.live import LiveBatch, OffScreen
from ..render.play.screen import Screen


def _adviser(game: Game) -> Any:
    from ..agents.loading import best_agent  # Only once a hint is asked for.

    return best_agent(game)


def _open_screen(game: Game, symbols: bool, **options: Any) -> Screen | OffScreen:
    return (
        Screen(game, _adviser, symbols=symbols, **options)
        if options or has_display()
        else OffScreen(game, symbols)
    )


def in_a_window(batch: Batch, symbols: bool = False, **options: Any) -> LiveBatch:
    """`options` are the `Screen`'s."""
    return LiveBatch(batch, partial(_open_screen, symbols=symbols, **options))
