"""The inspector in a command's window, with the detour in which a person takes over."""

from collections.abc import Sequence
from functools import partial

from ...agents.agent import Agent
from ...agents.loading import OURS, load
from ...envs.replays.replay import Replay
from ...render.inspector.timeline import Timeline
from ...render.play.frontend import Frontend
from ...render.play.inspector import Exit, Inspector
from ...render.play.loading import loading
from ..judges import usual_judge
from .play_loop import Practice, Setup


def run_inspector(
    frontend: Frontend, inspector: Inspector, env_id: str, agents: Sequence[Agent | None] = (None, None)
) -> Exit:
    """Run the inspector until the person leaves it or wants another episode.

    Args:
        frontend: The window and sound to use.
        inspector: The inspector.
        env_id: The id of its game.
        agents: The agent in each seat, who answers a person that takes over the other seat. Where there is
            none, `search` does.

    Returns:
        Why the inspector stopped.
    """
    while (reason := inspector.run()) == Exit.TAKE_OVER:
        timeline, position = inspector.timeline, inspector.scene.position
        start = timeline.replay.until(position, timeline.states[position])
        if setup := loading(
            frontend.window, partial(_setup, env_id, start, timeline.mover(position), agents)
        ):
            Practice(frontend, setup, start).run()
    return reason


def _setup(env_id: str, start: Replay, seat: int, agents: Sequence[Agent | None]) -> Setup:
    setup = Setup(env_id, start.game)
    if start.game.players > 1:
        name = start.players[1 - seat] if agents[1 - seat] else "search"
        opponent = agents[1 - seat] or load(env_id, OURS + name, **start.game.options)
        setup = setup._replace(opponent=opponent, opponent_name=name, seat=seat)
    setup.get_ready()
    return setup


def review(frontend: Frontend, setup: Setup, replay: Replay) -> None:
    """Show a person the worst moves of the episode that they have just played."""
    timeline = loading(
        frontend.window,
        lambda: Timeline(replay, setup.judge or usual_judge(replay.game), judged_seat=setup.seat).begin(),
    )
    if timeline:
        agents = [None if seat == setup.seat else setup.opponent for seat in range(2)]
        run_inspector(frontend, Inspector(frontend, timeline, is_review=True), setup.env_id, agents)
