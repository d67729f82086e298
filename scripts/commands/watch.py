"""`swipegym watch`."""

import itertools
import random
from typing import TYPE_CHECKING, Annotated

import typer

from ..arguments import (
    AgentName,
    Depth,
    GameName,
    GameOptions,
    Import,
    JudgeName,
    Seconds,
    Speed,
    Versus,
    parse_options,
)

if TYPE_CHECKING:
    from ...agents.players import Players
    from ...render.inspector.timeline import Judge, Timeline

# A seed that is picked at random should be short enough to type again.
_RANDOM_SEEDS = 1_000_000


def watch(
    game: GameName,
    agent: AgentName,
    versus: Versus = None,
    judge: JudgeName = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The first episode's seed.")] = None,
    speed: Speed = 1.0,
    depth: Depth = None,
    seconds: Seconds = None,
    option: GameOptions = None,
    module: Import = None,
) -> None:
    """Watch an agent play, and see its values. Pause, step, scrub the timeline, or take over by hand."""
    from ...render.play.inspector import Exit, Inspector
    from ...render.play.loading import warm_up
    from ..human import window_for

    seeds = itertools.count(random.randrange(_RANDOM_SEEDS) if seed is None else seed)

    def next_episode(players: "Players", judging: "Judge | None") -> "Timeline":
        from ...agents.evaluation.episodes import start_episode
        from ...render.inspector.timeline import Timeline

        replay, upcoming = start_episode(players.agents, next(seeds), players.max_steps, players.names, True)
        return Timeline(replay, judging, upcoming)

    def prepare() -> "tuple[Players, Timeline]":
        from ...agents.players import load_players
        from ..judges import load_judge

        players = load_players(game, agent, versus, parse_options(option), depth, seconds)
        timeline = next_episode(players, load_judge(players.env_id, players.agents.game, judge))
        warm_up(players.agents.game)
        return players, timeline.begin()

    with window_for(prepare) as (frontend, prepared):
        if not prepared:
            return
        from ...agents.actor import by_seat
        from .inspector_loop import run_inspector

        players, timeline = prepared
        while True:
            inspector = Inspector(frontend, timeline, speed=speed, is_live=True)
            if run_inspector(frontend, inspector, players.env_id, by_seat(players.agents)) == Exit.LEFT:
                break
            timeline, speed = next_episode(players, timeline.judge), inspector.playback.speed
