"""`swipegym evaluate`."""

import json
from typing import Annotated, Any

import typer

from ..envs.registry import find_spec
from .arguments import AgentName, AsJson, GameName, GameOptions, parse_pairs, progress_bar


def evaluate(
    game: GameName,
    agent: AgentName,
    episodes: Annotated[int, typer.Option(help="How many games to play.")] = 1000,
    seed: Annotated[
        int | None, typer.Option(help="The first game's. By default, far from any run's.")
    ] = None,
    option: GameOptions = None,
    as_json: AsJson = False,
) -> None:
    """Play whole games with an agent, and report its scores."""
    result = score(game, agent, episodes, seed, parse_pairs(option))
    print(json.dumps(result) if as_json else describe(result))


def score(game: str, agent: str, episodes: int, seed: int | None, options: dict[str, Any]) -> dict[str, Any]:
    from ..agents import evaluation, load

    spec, player = find_spec(game), load(game, agent, **options)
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
