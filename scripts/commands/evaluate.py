"""`swipegym evaluate`."""

import json
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from ...envs.registry import find_spec
from ..arguments import (
    AnyAgent,
    AsJson,
    Depth,
    GameName,
    GameOptions,
    Import,
    Seconds,
    Versus,
    find_users_module,
    parse_options,
)

_JUDGE_HELP = "Report how often the moves agree with this agent's."


def _for_models(help_text: str, **more: Any) -> Any:
    return typer.Option(help=help_text, rich_help_panel="Language models", **more)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _agent_or_model(agent: str | None, model: str | None, settings: dict[str, Any]) -> Any:
    if (agent is None) == (model is None):
        raise ValueError("give either --agent or --model; see --help")
    if model is None:
        if settings:
            raise ValueError(f"--{min(settings).replace('_', '-')} goes with --model")
        return agent
    if "base_url" not in settings:
        raise ValueError("there is no default server: give --base-url, as in http://localhost:8000/v1")
    from ...agents.chat.server import ChatModel

    return ChatModel(model, **settings)


def _on_puzzles(game: str, path: Path, agent: Any, settings: dict[str, Any]) -> Any:
    from ...agents.puzzles.files import read_puzzles
    from ...agents.puzzles.scoring import evaluate_puzzles

    if others := settings.keys() - {"seed", "obs_type", "depth", "seconds", "transcripts"}:
        raise ValueError(f"a puzzle file has its own positions and options, so it takes no {min(others)}")
    if (own := read_puzzles(path).rows[0]["game"]) != find_spec(game).id:
        raise ValueError(f"{path} has puzzles of {own}, not of {find_spec(game).id}")
    return evaluate_puzzles(path, agent, **settings)


def evaluate(
    game: GameName,
    agent: AnyAgent = None,
    versus: Versus = None,
    judge: Annotated[
        str | None, typer.Option(metavar="AGENT", help=_JUDGE_HELP, callback=find_users_module)
    ] = None,
    episodes: Annotated[
        int | None, typer.Option(help="How many episodes to play: 1,000, or 20 for a language model.")
    ] = None,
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
    puzzles: Annotated[
        Path | None,
        typer.Option(metavar="FILE.jsonl", help="Score one move in each of these puzzles instead."),
    ] = None,
    model: Annotated[str | None, _for_models("A served model, in place of --agent.", metavar="NAME")] = None,
    base_url: Annotated[
        str | None,
        _for_models("Its OpenAI-compatible server. Put any key in SWIPEGYM_API_KEY.", metavar="URL"),
    ] = None,
    concurrency: Annotated[int | None, _for_models("The most requests at once. The default is 8.")] = None,
    max_tokens: Annotated[int | None, _for_models("The most tokens in a reply.")] = None,
    temperature: Annotated[float | None, _for_models("The sampling temperature.")] = None,
    transcripts: Annotated[
        Path | None, _for_models("The file for prompts and replies. By default, one in runs/transcripts.")
    ] = None,
    as_json: AsJson = False,
    module: Import = None,
) -> None:
    """Play whole episodes with an agent, and report its scores, or its win rate against an opponent."""
    from ...agents.evaluation import protocol

    server = _given(
        base_url=base_url, concurrency=concurrency, max_tokens=max_tokens, temperature=temperature
    )
    player = _agent_or_model(agent, model, server)
    settings = _given(episodes=episodes, seed=seed, versus=versus, judge=judge, transcripts=transcripts)
    settings |= _given(depth=depth, seconds=seconds, batch_size=batch_size, ray=ray)
    settings |= parse_options(option, protocol.evaluate)
    with redirect_stdout(sys.stderr) if as_json else nullcontext():  # A user's agent may print.
        result = (
            _on_puzzles(game, puzzles, player, settings)
            if puzzles
            else protocol.evaluate(game, player, **settings)
        )
    print(json.dumps(result) if as_json else result)
