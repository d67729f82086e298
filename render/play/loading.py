"""What a window shows while a game gets ready."""

import math
import time
from collections.abc import Callable

import numpy as np

from ...envs.batch import Batch
from ...envs.game import Game
from ...envs.replays.replay import play_move
from ...envs.state.actions import random_legal_actions
from ...envs.system.notices import on_first_use
from ..drawing import emblems
from ..drawing.canvas import Canvas
from ..drawing.colours import WHITE, faded
from ..drawing.geometry import WIDTH, Space
from ..stage import make_view
from . import background, home
from .background import Result
from .devices.window import Window

_TRIAL_MOVES = 24
_BAR_MARGIN = 80


def warm_up(game: Game) -> None:
    """Play a few trial moves, so that nothing has to compile or load once a person is playing.

    Args:
        game: The game that a window is about to show.
    """
    batch, rng, view = Batch(game), np.random.default_rng(0), make_view(game)
    batch.reset(0)
    view.prepare(batch.states[0])
    for _ in range(_TRIAL_MOVES):  # Some rules are compiled only when a move first needs them.
        masks = batch.restore(batch.states).masks[0]
        play_move(batch, 0.0 if game.continuous else int(random_legal_actions(masks, rng)))


def loading(window: Window, work: Callable[[], Result]) -> Result | None:
    """Show the loading screen while work runs on a thread. Every input but Esc is dropped.

    Args:
        window: The window to draw in.
        work: The function to run.

    Returns:
        The function's result, or None if the window was closed first.
    """
    if window.closed:
        return None
    works: list[tuple[str, float | None]] = []

    def draw(canvas: Canvas) -> None:
        for index, paint in enumerate(emblems.BLOCK_COLOURS):
            hop = max(math.sin(5 * time.perf_counter() - 0.7 * index), 0) ** 2
            space = Space.from_above((WIDTH / 2 + 52 * (index - 1.5), 300 - 26 * hop))
            canvas.block(space, (0, 0, 0), (38, 38, 14), paint, radius=8, chamfer=2)
        name, share_done = works[-1] if works else ("getting ready", None)
        canvas.text(name.capitalize(), (WIDTH / 2, 370), 20, WHITE)
        if share_done is None:
            lines = ("This happens only once,", "and can take a minute.") if works else ()
        else:
            lines = ("This happens only once.",)
            for share, colour in ((1, faded(WHITE, 0.2)), (share_done, WHITE)):
                right = _BAR_MARGIN + share * (WIDTH - 2 * _BAR_MARGIN)
                canvas.line((_BAR_MARGIN, 432), (right, 432), 6, colour)
        for row, line in enumerate(lines):
            canvas.text(line, (WIDTH / 2, 404 + 22 * row), 15, faded(WHITE, 0.7))

    with on_first_use(lambda *work: works.append(work)):
        window.show(home.BLANK, draw)
        future = background.begin(work, daemon=True)
        while not window.closed:
            window.wait_for_frame()
            done = future.done()
            if any(event.kind == "escape" for event in window.poll()):
                window.close()
            elif done and not window.closed:
                return future.result()
            window.show(home.BLANK, draw)
    return None
