"""`swipegym evaluate`."""

import json
import sys
from contextlib import nullcontext, redirect_stdout
from typing import Annotated, Any

import typer

from ..arguments import (
    AgentName,
    AsJson,
    Depth,
    GameName,
    GameOptions,
    Import,
    Seconds,
    Versus,
    parse_options,
)


def evaluate(
    game: GameName,
    agent: AgentName,
    versus: Versus = None,
    judge: Annotated[
        str | None, typer.Option(metavar="AGENT", help="Report how often the moves agree with this agent's.")
    ] = None,
    episodes: Annotated[int, typer.Option(help="How many episodes to play.")] = 1000,
    seed: Annotated[
        int, typer.Option(help="Which set of episodes. The leaderboard's is 0, and no two sets overlap.")
    ] = 0,
    depth: Depth = None,
    seconds: Seconds = None,
    option: GameOptions = None,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on this Ray cluster.")] = None,
    batch_size: Annotated[
        int | None, typer.Option(help="The most episodes to play at once: 1,000, or 250 for a network.")
    ] = None,
    as_json: AsJson = False,
    module: Import = None,
) -> None:
    """Play whole episodes with an agent, and report its scores, or its win rate against an opponent."""
    from ...agents.evaluation import protocol

    options = parse_options(option, protocol.evaluate)
    limits: dict[str, Any] = {"depth": depth, "seconds": seconds, "batch_size": batch_size, "ray": ray}
    with redirect_stdout(sys.stderr) if as_json else nullcontext():  # A user's agent may print.
        result = protocol.evaluate(
            game, agent, episodes, seed, versus=versus, judge=judge, **limits, **options
        )
    print(json.dumps(result) if as_json else result)
