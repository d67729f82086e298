"""`swipegym watch`."""

from contextlib import closing
from typing import Annotated

import typer

from ..arguments import AgentName, Depth, GameName, GameOptions, Import, Think, Versus
from ..players import load_players

LiveSpeed = Annotated[float, typer.Option(min=0.05, max=1000, help="How much faster than life it plays.")]


def watch(
    game: GameName,
    agent: AgentName,
    versus: Versus = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The first game's seed.")] = None,
    speed: LiveSpeed = 1.0,
    depth: Depth = None,
    think: Think = None,
    option: GameOptions = None,
    module: Import = None,
) -> None:
    """Watch an agent play. Space pauses, and the arrows or + and - change the speed."""
    from ...agents.agent import Turn
    from ...envs.batch import Batch
    from ...render.play.frontend import Frontend
    from ..human import in_a_window

    _, player, limit = load_players(game, agent, versus, option, depth, think)
    if seed is not None:
        player.seed(seed)
    with closing(Frontend()) as frontend:
        games = Batch(player.game, max_episode_steps=limit, takes_no_move=True)
        batch = in_a_window(games, frontend=frontend, speed=speed)
        screen = batch.screen()
        step = batch.reset(seed)
        screen.explain_watching()
        memory = player.new_memory(1)
        while not screen.closed:
            step = batch.step(
                player.act(Turn(step.seen, step.masks != 0, player.new_keys(1), memory, games.states))
            )
            if step.terminated[0] or step.truncated[0]:
                step, memory = batch.reset(), player.new_memory(1)
