"""`swipegym evaluate`."""

import json
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...envs import checks
from ..arguments import AgentName, AsJson, Depth, GameName, GameOptions, Import, Think, Versus, progress_bar
from ..players import load_players

if TYPE_CHECKING:
    from ...agents.agent import Agent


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
    as_json: AsJson = False,
    module: Import = None,
) -> None:
    """Play whole games with an agent, and report its scores, or its win rate against a rival."""
    env_id, player, limit = load_players(game, agent, versus, option, depth, think)
    result = score(env_id, agent, player, episodes, seed, limit, versus or "random", ray)
    print(json.dumps(result) if as_json else describe(result))


def score(
    env_id: str,
    agent: str,
    player: "Agent",
    episodes: int,
    seed: int,
    limit: int | None,
    rival: str = "",
    ray: str | None = None,
) -> dict[str, Any]:
    from ...agents.evaluation import games as evaluation
    from ...agents.evaluation.cluster import cluster

    with nullcontext(evaluation.play_here) if ray is None else cluster(ray) as play, progress_bar() as bar:
        task = bar.add_task("evaluating", total=episodes, note="")
        result = evaluation.evaluate(player, episodes, seed, limit, lambda n: bar.advance(task, n), play)
    rivalry = {"rival": rival} if "rival_scores" in result else {}
    return {"game": env_id, "agent": agent, **player.search_limits(), **rivalry, **result}


def describe(result: dict[str, Any]) -> str:
    who = result["agent"]
    if "rival" in result:
        who += f" against {result['rival']}"
        facts = {
            "win rate": "{:.1%} ({:.1%} to {:.1%}, 95%)".format(result["win_rate"], *result["win_rate_95"]),
            "drawn, lost": f"{result['draw_rate']:.1%}, {result['loss_rate']:.1%}",
            "mean score": f"{result['mean_score']:,.0f} to {result['rival_mean_score']:,.0f}",
        }
    else:
        margin = "" if result["margin_95"] is None else f" ± {result['margin_95']:,.0f} (95%)"
        facts = {
            "mean score": f"{result['mean_score']:,.0f}{margin}",
            "median, best": f"{result['median_score']:,.0f}, {result['max_score']:,}",
        }
    facts["mean steps"] = f"{result['mean_steps']:,.1f}"
    for key, shares in result.items():
        if key.endswith("_shares"):
            name = key.removesuffix("_shares").replace("_", " ")
            facts[name] = ", ".join(f"{value}: {share:.1%}" for value, share in shares.items())
    if limit := result["max_episode_steps"]:
        facts["time limit"] = f"{limit:,} moves, which cut {share_cut(result):.1%} of the games"
    if options := result["options"]:
        facts["options"] = ", ".join(f"{name}={checks.show(value)}" for name, value in options.items())
    heading = f"{who} on {result['game']}: {result['episodes']:,} games of seed {result['seed']}"
    return "\n".join([heading, *(f"  {name:<14}{fact}" for name, fact in facts.items())])


def share_cut(result: dict[str, Any]) -> float:
    return result["cause_shares"].get("time_limit", 0.0)
