"""`swipegym watch`."""

from contextlib import closing
from typing import Annotated, Any

import gymnasium as gym
import typer

from ..envs.registry import find_spec
from .arguments import AgentName, Depth, GameName, GameOptions, Think, parse_pairs

LiveSpeed = Annotated[float, typer.Option(min=0.05, max=1000, help="How much faster than life it plays.")]


def watch(
    game: GameName,
    agent: AgentName,
    seed: Annotated[int | None, typer.Option(min=0, help="The first game's seed.")] = None,
    speed: LiveSpeed = 1.0,
    depth: Depth = None,
    think: Think = None,
    option: GameOptions = None,
) -> None:
    """Watch an agent play. Space pauses, and the arrows or + and - change the speed."""
    from ..agents import load
    from ..render.play.desk import Desk

    player = load(game, agent, depth=depth, seconds=think, **parse_pairs(option))
    env: Any = gym.make(find_spec(game), render_mode="human", **player.game.options)
    if seed is not None:
        player.seed(seed)
    with closing(Desk()) as desk:
        screen = env.unwrapped.batch.screen(desk=desk, speed=speed)
        observation, info = env.reset(seed=seed)
        screen.explain_watching()
        while not screen.closed:
            action, _ = player.predict(observation, action_masks=info["action_mask"])
            observation, _, terminated, truncated, info = env.step(action)
            if terminated or truncated:
                observation, info = env.reset()
