"""`swipegym replay`."""

from pathlib import Path
from typing import Annotated

import typer

from ...envs.system.files import check_new_file
from ..arguments import Force, Fps, Import, Size, Speed, Symbols, parse_size


def replay(
    file: Annotated[Path, typer.Argument(help="A replay file.")],
    out: Annotated[Path | None, typer.Option(help="Write an .mp4 or .gif, and open no window.")] = None,
    size: Size = None,
    fps: Fps = None,
    speed: Speed = 1.0,
    symbols: Symbols = False,
    force: Force = False,
    module: Import = None,
) -> None:
    """Show a replay, or turn it into a video."""
    from ...envs.batch import Batch
    from ...envs.replays.file import read_replay
    from ...render.play.loading import warm_up
    from ...render.stage import make_view
    from ...render.video import VideoWriter
    from ..human import in_a_window, window_for
    from ..recording import write_video

    if out:
        check_new_file(out, force)
    _, recorded = read_replay(file)
    if out:
        writer = VideoWriter(out, parse_size(size), fps, speed, symbols, make_view(recorded.game).screens)
        write_video(writer, recorded)
        return print(f"Recorded {len(recorded.actions):,} moves in {out}")
    with window_for(lambda: warm_up(recorded.game)) as (frontend, _):
        if frontend.window.closed:
            return
        batch = in_a_window(Batch(recorded.game), symbols, frontend=frontend, speed=speed)
        screen = batch.screen()
        while not screen.closed:  # New Game starts it again.
            batch.restore(recorded.start)
            screen.explain_watching()
            for move in recorded.moves():
                screen.play(move)
                if screen.closed or screen.take_new_game_request():
                    break
            else:
                screen.linger("The end. N plays it again.")
