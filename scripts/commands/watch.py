"""`swipegym watch`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..arguments import AgentName, Depth, GameName, GameOptions, Import, Think, Versus
from ..players import load_players

if TYPE_CHECKING:
    from ...agents.agent import Agent
    from ...agents.evaluation.protocol import Players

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
    from ...render.play.loading import warm_up
    from ..human import in_a_window, window_for

    def act(player: "Agent", batch: Any, step: Any, memory: Any) -> Any:
        from ...agents.agent import Turn

        return player.act(Turn(step.seen, step.masks != 0, player.new_keys(1), memory, batch.states))

    def prepare() -> "Players":
        from ...agents.outside import OutsideAgent

        players = load_players(game, agent, versus, option, depth, think)
        warm_up(players.agent.game)
        # A user's own agent has nothing of ours to compile, and may count its calls.
        if not any(
            isinstance(each, OutsideAgent) for each in getattr(players.agent, "agents", [players.agent])
        ):
            trial = Batch(players.agent.game, 1)
            step, memory = trial.reset(0), players.agent.new_memory(1)
            for _ in range(trial.game.players):
                step = trial.step(act(players.agent, trial, step, memory))
        return players

    with window_for(prepare) as (frontend, players):
        if not players:
            return
        _, player, limit = players
        if seed is not None:
            player.seed(seed)
        games = Batch(player.game, max_episode_steps=limit, takes_no_move=True)
        batch = in_a_window(games, frontend=frontend, speed=speed)
        screen = batch.screen()
        step = batch.reset(seed)
        screen.explain_watching()
        memory = player.new_memory(1)
        while not screen.closed:
            choose = partial(act, player, games, step, memory)
            actions = choose() if depth is think is None else screen.meanwhile(choose)
            if actions is None:
                break
            step = batch.step(actions)
            if step.terminated[0] or step.truncated[0]:
                step, memory = batch.reset(), player.new_memory(1)
