"""`swipegym collect`."""

from typing import Annotated

import typer

from ..arguments import AgentName, Depth, GameName, GameOptions, Import, Seconds, parse_pairs


def collect(
    game: GameName,
    agent: AgentName,
    dataset: Annotated[str, typer.Option(metavar="NAMESPACE/GAME/NAME-v0", help="Its id in Minari.")],
    episodes: Annotated[int, typer.Option(help="How many games to play.")] = 1000,
    seed: Annotated[int, typer.Option(help="Which set of games. No evaluation has any of them.")] = 0,
    depth: Depth = None,
    seconds: Seconds = None,
    option: GameOptions = None,
    module: Import = None,
) -> None:
    """Write an agent's games as a Minari dataset."""
    from ...agents import datasets

    written = datasets.collect(game, agent, dataset, episodes, seed, parse_pairs(option), depth, seconds)
    folder = written.storage.data_path.parent
    print(f"Wrote {written.total_steps:,} moves of {written.total_episodes:,} games in {folder}")
