"""`swipegym evaluate`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..envs.registry import find_spec
from .arguments import AgentName, AsJson, Depth, GameName, GameOptions, Think, parse_pairs, progress_bar

if TYPE_CHECKING:
    from ..agents.agent import Agent


def evaluate(
    game: GameName,
    agent: AgentName,
    episodes: Annotated[int, typer.Option(help="How many games to play.")] = 1000,
    seed: Annotated[
        int | None, typer.Option(help="The first game's. By default, far from any run's.")
    ] = None,
    depth: Depth = None,
    think: Think = None,
    option: GameOptions = None,
    as_json: AsJson = False,
) -> None:
    """Play whole games with an agent, and report its scores."""
    from ..agents import load

    player = load(game, agent, depth=depth, seconds=think, **parse_pairs(option))
    result = score(game, agent, player, episodes, seed)
    print(json.dumps(result) if as_json else describe(result))


def score(game: str, agent: str, player: "Agent", episodes: int, seed: int | None = None) -> dict[str, Any]:
    from ..agents import evaluation

    spec = find_spec(game)
    seed = evaluation.EVALUATION_SEED if seed is None else seed
    with progress_bar() as bar:
        task = bar.add_task("evaluating", total=episodes, note="")
        result = evaluation.evaluate(
            player, episodes, seed, spec.max_episode_steps, lambda n: bar.advance(task, n)
        )
    return {"game": spec.id, "agent": agent, **result}


def describe(result: dict[str, Any]) -> str:
    margin = "" if result["margin_95"] is None else f" ± {result['margin_95']:,.0f} (95%)"
    lines = [
        f"{result['agent']} on {result['game']}: {result['episodes']:,} games from seed {result['seed']}",
        f"  mean score    {result['mean_score']:,.0f}{margin}",
        f"  median, best  {result['median_score']:,.0f}, {result['max_score']:,}",
        f"  mean steps    {result['mean_steps']:,.1f}",
    ]
    for key, shares in result.items():
        if key.endswith("_shares"):
            name = key.removesuffix("_shares").replace("_", " ")
            lines.append(
                f"  {name:<14}" + ", ".join(f"{value}: {share:.1%}" for value, share in shares.items())
            )
    return "\n".join(lines)
