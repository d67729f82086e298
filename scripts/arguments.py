"""Arguments and output that several subcommands share."""

import inspect
import json
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from ..envs.registry import import_games


def find_users_module(name: str | None) -> str | None:
    """Let a module that the user names be in the current folder, as `python -m` does."""
    if name and ":" in name:
        sys.path.append(str(Path.cwd()))
    return name


def _import(module: str | None) -> None:
    if module:
        find_users_module(f"{module}:")
        import_games(module)


_GAME_HELP = "A name from `swipegym list`, or an id. MODULE:NAME imports a game of your own."
GameName = Annotated[str, typer.Argument(metavar="GAME", help=_GAME_HELP, callback=find_users_module)]
AnyGame = Annotated[str | None, typer.Argument(metavar="[GAME]", help=_GAME_HELP, callback=find_users_module)]
Import = Annotated[
    str | None,
    typer.Option(
        "--import", metavar="MODULE", help="A module that registers a game of your own.", callback=_import
    ),
]
Versus = Annotated[
    str | None,
    typer.Option(
        metavar="AGENT",
        help="The opponent. It turns a one-player GAME into its two-player game.",
        callback=find_users_module,
    ),
]
_AGENT_HELP = "A name from `swipegym list`, a run's folder, or the MODULE:NAME of your own."
AgentName = Annotated[str, typer.Option("--agent", help=_AGENT_HELP, callback=find_users_module)]
AgentNames = Annotated[
    list[str],
    typer.Option(
        "--agent",
        help=f"{_AGENT_HELP} Repeat it to put agents side by side.",
        callback=lambda names: [*map(find_users_module, names)],
    ),
]
AnyAgent = Annotated[str | None, typer.Option("--agent", help=_AGENT_HELP, callback=find_users_module)]
_JUDGE_HELP = "A stronger agent, whose values are shown, and who marks the worst moves."
JudgeName = Annotated[
    str | None, typer.Option("--judge", metavar="AGENT", help=_JUDGE_HELP, callback=find_users_module)
]
ScoreKey = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column or TensorBoard tag with the curves' scores.")
]
Overlay = Annotated[
    bool, typer.Option("--overlay", help="Show the inspector's panel beside the game in a video.")
]
GameOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--option",
        "-o",
        metavar="NAME=VALUE",
        help="A game option, such as size=5, or max_episode_steps or obs_type.",
    ),
]
Depth = Annotated[
    int | None, typer.Option(help="How many moves a searching agent looks ahead; 1 is no search.")
]
Seconds = Annotated[
    float | None,
    typer.Option(help="How long a searching agent may take for a move, in place of a fixed depth."),
]
Size = Annotated[
    str | None,
    typer.Option(
        "--render-size",
        "--size",
        metavar="WxH",
        help="The video's size. The default is 450x800, or 1280x720 for a grid. A GIF is smaller.",
    ),
]
Fps = Annotated[int | None, typer.Option(help="The video's frames a second: 60, or 25 in a GIF.")]
Symbols = Annotated[bool, typer.Option("--symbols", help="Mark each colour with a shape too.")]
Speed = Annotated[float, typer.Option(min=0.05, max=1000, help="How many times faster than life it plays.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def _parse_range(text: str) -> range | None:
    span = re.fullmatch(r"(\d{1,18})\.\.(\d{1,18})", text)
    return range(int(span[1]), int(span[2]) + 1) if span else None


def parse_seeds(text: str) -> Sequence[int]:
    """Read `0..4`, which includes both ends, or `0,3,7`. A lone number could be a count, and is refused."""
    if re.fullmatch(r" *\d+ *(, *\d+ *)+", text):
        return [*map(int, text.split(","))]
    if not (span := _parse_range(text)):
        raise ValueError(f"seeds must be a range such as 0..4, or a list such as 0,3,7, not {text!r}")
    return span


def parse_pairs(pairs: list[str] | None) -> dict[str, Any]:
    """Read NAME=VALUE pairs.

    A value is JSON where it can be, with the constants in any letter case, and else it is text. `0..199`
    means those 200 whole numbers.
    """
    parsed = {}
    for pair in pairs or ():
        name, equals, text = pair.partition("=")
        if not equals:
            raise ValueError(f"expected NAME=VALUE, not {pair!r}")
        if (span := _parse_range(text)) is not None:
            parsed[name] = span
            continue
        try:
            spelt = {"true": "true", "false": "false", "none": "null"}.get(text.lower(), text)
            parsed[name] = json.loads(re.sub(r"^(-?)\.(?=\d)", r"\g<1>0.", spelt))
        except ValueError:
            parsed[name] = text
    return parsed


def parse_options(pairs: list[str] | None, function: Callable[..., Any] | None = None) -> dict[str, Any]:
    """Read the pairs of `-o`. None of them may stand in for one of the function's own parameters."""
    options = parse_pairs(pairs)
    for name, parameter in inspect.signature(function).parameters.items() if function else ():
        if name in options and parameter.kind is not parameter.VAR_KEYWORD:
            raise ValueError(
                f"{name!r} is the command's own option, so -o cannot give it to a game; see --help"
            )
    if "game" in options:  # As JSON, 2048 is a number.
        options["game"] = find_users_module(str(options["game"]))
    return options


def parse_size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    width, _, height = text.lower().partition("x")
    if not (width.isdecimal() and height.isdecimal()):
        raise ValueError(f"size must be WIDTHxHEIGHT, such as 360x640, not {text!r}")
    return int(width), int(height)


def output() -> Console:
    """Make a console on which paths and names from users print as they are, never as markup."""
    return Console(markup=False, highlight=False, emoji=False)
