"""Turns a command's GAME, --agent and --versus into a game's id and whoever plays it."""

from typing import TYPE_CHECKING, Any

from ..envs.registry import find_spec, make_game, players_of, with_rival
from .arguments import find_users_module, parse_pairs

if TYPE_CHECKING:
    from ..agents.evaluation.protocol import Players


def _with_game_as_text(options: dict[str, Any]) -> dict[str, Any]:
    """As JSON, 2048 is a number."""
    return options | {"game": find_users_module(str(options["game"]))} if "game" in options else options


def resolve_game(game: str, versus: str | None, options: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The id and its options, which the game has accepted."""
    env_id, options = find_spec(game).id, _with_game_as_text(options)
    if versus is not None and players_of(env_id) == 1:
        env_id, options = with_rival(env_id, options)
    make_game(env_id, **options)
    return env_id, options


def load_players(
    game: str, agent: str, versus: str | None, pairs: list[str] | None, depth: int | None, think: float | None
) -> "Players":
    from ..agents.evaluation import protocol

    return protocol.load_players(game, agent, versus, _with_game_as_text(parse_pairs(pairs)), depth, think)
