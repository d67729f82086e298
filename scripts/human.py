"""Puts a game, the window and the hint's agent together, for the commands and for `render_mode="human"`."""

import signal
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from ..envs.batch import Batch
from ..envs.game import Game
from ..envs.system.notices import on_first_use
from ..render.gl.context import has_display
from ..render.play import background
from ..render.play.background import Result
from ..render.play.frontend import Frontend
from ..render.play.live import LiveBatch, OffScreen
from ..render.play.loading import loading, warm_up
from ..render.play.screen import Screen


def _adviser(game: Game) -> Any:
    from ..agents.loading import hint_agent  # Only once a hint is asked for.

    return hint_agent(game)


def _open_screen(game: Game, symbols: bool, **options: Any) -> Screen | OffScreen:
    if not (options or has_display()):
        return OffScreen(game, symbols)
    warm_up(game)
    return Screen(game, _adviser, symbols=symbols, **options)


@contextmanager
def window_for(prepare: Callable[[], Result]) -> Iterator[tuple[Frontend, Result | None]]:
    """Open a command's window at once. Give it with what `prepare` returned, or None if it closed first."""
    if not has_display():
        prepare()  # A mistake in the command is named before the lack of a display is.
    try:
        with closing(Frontend()) as frontend, on_first_use(lambda *_: None):  # The window says so itself.
            yield frontend, loading(frontend.window, prepare)
    except KeyboardInterrupt:
        background.exit_if_working(128 + signal.SIGINT)
        raise
    except SystemExit as stop:
        background.exit_if_working(stop.code if isinstance(stop.code, int) else 1)
        raise
    background.exit_if_working(0)


def in_a_window(batch: Batch, symbols: bool = False, **options: Any) -> LiveBatch:
    """Put a batch in a window, for `render_mode="human"`."""
    return LiveBatch(batch, partial(_open_screen, symbols=symbols, **options))
