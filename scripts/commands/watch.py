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
    from ...envs.batch import Batch
    from ...render.play.frontend import Frontend
    from ..human import in_a_window

    _, player, limit = load_players(game, agent, versus, option, depth, think)
    if seed is not None:
        player.seed(seed)
    with closing(Frontend()) as frontend:
        batch = in_a_window(Batch(player.game, max_episode_steps=limit), frontend=frontend, speed=speed)
        screen = batch.screen()
        step = batch.reset(seed)
        screen.explain_watching()
        memory = None
        while not screen.closed:
            actions, memory = player.predict(step.seen, memory, action_masks=step.masks)
            step = batch.step(actions)
            if step.terminated[0] or step.truncated[0]:
                step, memory = batch.reset(), None
