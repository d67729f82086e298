"""`swipegym replay`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...envs.system.files import check_new_file
from ..arguments import Force, Fps, Import, JudgeName, Overlay, Size, Speed, Symbols, parse_size

if TYPE_CHECKING:
    from ...render.inspector.timeline import Timeline


def replay(
    file: Annotated[Path, typer.Argument(help="A replay file.")],
    judge: JudgeName = None,
    out: Annotated[Path | None, typer.Option(help="Write an .mp4 or .gif, and open no window.")] = None,
    overlay: Overlay = False,
    size: Size = None,
    fps: Fps = None,
    speed: Speed = 1.0,
    symbols: Symbols = False,
    force: Force = False,
    module: Import = None,
) -> None:
    """Show a replay in the inspector, or turn it into a video."""
    from ...envs.replays.file import read_replay
    from ...render.inspector.timeline import Timeline
    from ...render.play.inspector import Inspector
    from ...render.play.loading import warm_up
    from ..human import window_for
    from ..judges import load_judge
    from ..videos import Video
    from .inspector_loop import run_inspector

    if out:
        check_new_file(out, force)
    env_id, recorded = read_replay(file)
    if out:
        judging = load_judge(env_id, recorded.game, judge)
        Video(out, recorded.game, 1, parse_size(size), fps, speed, symbols, overlay, judging).write(
            [recorded]
        )
        return print(f"Recorded {len(recorded.actions):,} moves in {out}")

    def prepare() -> "Timeline":
        warm_up(recorded.game)
        return Timeline(recorded, load_judge(env_id, recorded.game, judge)).begin()

    with window_for(prepare) as (frontend, timeline):
        if timeline:
            run_inspector(frontend, Inspector(frontend, timeline, symbols=symbols, speed=speed), env_id)
