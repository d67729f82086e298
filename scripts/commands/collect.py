"""`swipegym collect`."""

from typing import Annotated

import typer

from ..arguments import AgentName, Depth, GameName, GameOptions, Import, Seconds, parse_options


def collect(
    game: GameName,
    agent: AgentName,
    dataset: Annotated[str, typer.Option(metavar="NAMESPACE/GAME/NAME-v0", help="Its id in Minari.")],
    episodes: Annotated[int, typer.Option(help="How many episodes to play.")] = 1000,
    seed: Annotated[int, typer.Option(help="Which set of episodes. No evaluation has any of them.")] = 0,
    depth: Depth = None,
    seconds: Seconds = None,
    action_values: Annotated[
        bool, typer.Option("--action-values", help="Store the agent's action values.")
    ] = False,
    option: GameOptions = None,
    module: Import = None,
) -> None:
    """Write an agent's episodes as a Minari dataset."""
    from ...agents import datasets

    options = parse_options(option, datasets.collect)
    written = datasets.collect(
        game,
        agent,
        dataset,
        episodes,
        seed,
        depth=depth,
        seconds=seconds,
        action_values=action_values,
        **options,
    )
    folder = written.storage.data_path.parent
    print(f"Wrote {written.total_steps:,} moves of {written.total_episodes:,} episodes in {folder}")
