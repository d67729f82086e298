"""`swipegym evaluate`."""

import json
import sys
from contextlib import nullcontext, redirect_stdout
from typing import Annotated, Any

import typer

from ...envs import checks
from ...envs.system.figures import rounded, with_margin
from ..arguments import AgentName, AsJson, Depth, GameName, GameOptions, Import, Think, Versus
from ..players import load_players


def evaluate(
    game: GameName,
    agent: AgentName,
    versus: Versus = None,
    episodes: Annotated[int, typer.Option(help="How many games to play.")] = 1000,
    seed: Annotated[
        int, typer.Option(help="Which set of games. The leaderboard's is 0, and no two share a game.")
    ] = 0,
    depth: Depth = None,
    think: Think = None,
    option: GameOptions = None,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on this Ray cluster.")] = None,
    batch_size: Annotated[
        int | None, typer.Option(help="The most episodes to play at once: 1,000, or 250 for a network.")
    ] = None,
    as_json: AsJson = False,
    module: Import = None,
) -> None:
    """Play whole games with an agent, and report its scores, or its win rate against a rival."""
    from ...agents.evaluation.protocol import evaluate_players

    with redirect_stdout(sys.stderr) if as_json else nullcontext():  # A user's agent may print.
        players = load_players(game, agent, versus, option, depth, think)
        result = evaluate_players(players, agent, versus, episodes, seed, ray, batch_size)
    print(json.dumps(result) if as_json else describe(result))


def describe(result: dict[str, Any]) -> str:
    who = result["agent"]
    if "rival" in result:
        who += f" against {result['rival']}"
        facts = {
            "win rate": "{:.1%} ({:.1%} to {:.1%}, 95%)".format(result["win_rate"], *result["win_rate_95"]),
            "drawn, lost": f"{result['draw_rate']:.1%}, {result['loss_rate']:.1%}",
            "mean score": f"{rounded(result['mean_score'])} to {rounded(result['rival_mean_score'])}",
        }
    else:
        margin = result["margin_95"]
        facts = {
            "mean score": with_margin(result["mean_score"], margin) + ("" if margin is None else " (95%)"),
            "median, best": f"{rounded(result['median_score'])}, {result['max_score']:,}",
        }
    if "optimal_score" in result:
        facts["of optimal"] = f"{result['optimal_score_share']:.1%} of {result['optimal_score']:,.1f}"
        facts["optimal moves"] = f"{result['optimal_move_share']:.1%}"
        facts["mean regret"] = (
            f"{result['mean_regret']:,.3f} a move, {result['mean_game_regret']:,.1f} a game"
        )
    facts["mean steps"] = f"{result['mean_steps']:,.1f}"
    for key, shares in result.items():
        if key.endswith("_shares"):
            name = key.removesuffix("_shares").replace("_", " ")
            facts[name] = ", ".join(f"{value}: {share:.1%}" for value, share in shares.items())
    if result.get("illegal_share") or "unreadable_share" in result:
        facts["illegal"] = f"{result['illegal_share']:.1%} of the moves"
    if "unreadable_share" in result:
        facts["unreadable"] = f"{result['unreadable_share']:.1%} of the replies"
    if limit := result["max_episode_steps"]:
        cut = result["cause_shares"].get("time_limit", 0.0)
        facts["time limit"] = f"{limit:,} moves, which cut {cut:.1%} of the games"
    observation = {} if result["observation"]["obs_type"] == "cells" else result["observation"]
    if options := result["options"] | observation:
        facts["options"] = ", ".join(f"{name}={checks.show(value)}" for name, value in options.items())
    heading = f"{who} on {result['game']}: {result['episodes']:,} games of seed {result['seed']}"
    return "\n".join([heading, *(f"  {name:<14}{fact}" for name, fact in facts.items())])
