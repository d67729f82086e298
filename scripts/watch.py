"""`swipegym watch`."""

from contextlib import closing
from typing import Annotated

import typer

from ..envs.registry import find_spec
from .arguments import AgentName, Depth, GameName, GameOptions, Think, Versus
from .players import load_players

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
) -> None:
    """Watch an agent play. Space pauses, and the arrows or + and - change the speed."""
    from ..envs.watched import WatchedBatch
    from ..render.play.desk import Desk

    env_id, player = load_players(game, agent, versus, option, depth, think)
    batch = WatchedBatch(player.game, max_episode_steps=find_spec(env_id).max_episode_steps)
    if seed is not None:
        player.seed(seed)
    with closing(Desk()) as desk:
        screen = batch.screen(desk=desk, speed=speed)
        step = batch.reset(seed)
        screen.explain_watching()
        while not screen.closed:
            step = batch.step(player.predict(step.seen, action_masks=step.masks)[0])
            if step.terminated[0] or step.truncated[0]:
                step = batch.reset()
