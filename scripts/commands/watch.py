"""`swipegym watch`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from ..arguments import AgentName, Depth, GameName, GameOptions, Import, Seconds, Speed, Versus, parse_options

if TYPE_CHECKING:
    from ...agents.actor import Actor
    from ...agents.players import Players
    from ...envs.batch import Step


def watch(
    game: GameName,
    agent: AgentName,
    versus: Versus = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The first episode's seed.")] = None,
    speed: Speed = 1.0,
    depth: Depth = None,
    seconds: Seconds = None,
    option: GameOptions = None,
    module: Import = None,
) -> None:
    """Watch an agent play. Space pauses, and the arrows or + and - change the speed."""
    import numpy as np

    from ...envs.batch import Batch
    from ...render.play.loading import warm_up
    from ..human import in_a_window, window_for

    rng, only_env = np.random.default_rng(seed), np.arange(1)

    def act(actor: "Actor", batch: Batch, step: "Step") -> np.ndarray:
        return actor.act(
            only_env, step.obs, step.masks, rng.integers(2**64, size=1, dtype="u8"), batch.states
        )

    def prepare() -> "tuple[Players, Actor]":
        from ...agents.actor import Actor, by_seat
        from ...agents.custom import CustomAgent
        from ...agents.players import load_players

        players = load_players(game, agent, versus, parse_options(option), depth, seconds)
        warm_up(players.agents.game)
        # A user's own agent has nothing of ours to compile, and may count its calls.
        if not any(isinstance(each, CustomAgent) for each in by_seat(players.agents)):
            trial, actor = Batch(players.agents.game), Actor(players.agents, 1)
            step = trial.reset(0)
            for _ in range(trial.game.players):
                step = trial.step(act(actor, trial, step))
        return players, Actor(players.agents, 1)

    with window_for(prepare) as (frontend, prepared):
        if not prepared:
            return
        (_, agents, limit), actor = prepared
        games = Batch(agents.game, max_episode_steps=limit, takes_no_move=True)
        batch = in_a_window(games, frontend=frontend, speed=speed)
        screen = batch.screen()
        step = batch.reset(seed)
        screen.explain_watching()
        while not screen.closed:
            choose = partial(act, actor, games, step)
            actions = choose() if depth is seconds is None else screen.meanwhile(choose)
            if actions is None:
                break
            step = batch.step(actions)
            if step.terminated[0] or step.truncated[0]:
                step = batch.reset()
                actor.restart(only_env)
