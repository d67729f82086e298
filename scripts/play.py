"""`swipegym play`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..envs.registry import MATCHES, make_game
from .arguments import AnyGame, Depth, GameOptions, Think, Versus
from .players import resolve_game

if TYPE_CHECKING:
    from ..envs.game import Game
    from .sitting import Terms


def play(
    game: AnyGame = None,
    versus: Versus = None,
    second: Annotated[
        bool, typer.Option("--second", help="The rival moves first. In adversarial-2048, you place.")
    ] = False,
    depth: Depth = None,
    think: Think = None,
    timed: Annotated[
        bool, typer.Option("--timed", help="Black To White: wait too long, and Down is played.")
    ] = False,
    seed: Annotated[int | None, typer.Option(min=0, help="Start a new game with this seed.")] = None,
    save_replay: Annotated[Path | None, typer.Option(help="Keep the last game played in this file.")] = None,
    option: GameOptions = None,
) -> None:
    """Play by hand: swipe or drag, or use the arrow keys, WASD or a gamepad. No GAME gives a menu."""
    from ..render.play import home
    from ..render.play.desk import Desk
    from .sitting import Sitting, Terms

    terms = None
    if game is not None:
        env_id, options = resolve_game(game, versus, option)
        if env_id in MATCHES:
            terms = _match_terms(env_id, options, versus or "search", int(second), depth, think)._replace(
                timed=timed
            )
        elif second or depth is not None or think is not None:
            raise ValueError("--second, --depth and --think need a rival: add --versus AGENT")
        else:
            terms = Terms(env_id, _rules_for_people(env_id, options), timed)
        terms.check()
    elif option or timed or versus or second:
        raise ValueError("--option, --timed, --versus and --second need a GAME")
    with closing(Desk()) as desk:
        if terms:
            Sitting(desk, terms).run(seed, save_replay)
        place = 0
        while not desk.window.closed:
            offers = [Terms(entry.env_id, _rules_for_people(entry.env_id, {})) for entry in home.ENTRIES]
            bests = [desk.saves.best_score(offer.slot) for offer in offers]
            if (place := home.choose_game(desk, bests, place or 0)) is not None:
                Sitting(desk, offers[place]).run(seed, save_replay)


def _rules_for_people(env_id: str, options: dict[str, Any]) -> "Game":
    """People aim continuously."""
    rules = make_game(env_id, **options)
    return make_game(env_id, **{"continuous": True, **options}) if "continuous" in rules.options else rules


def _match_terms(
    env_id: str, options: dict[str, Any], name: str, seat: int, depth: int | None, think: float | None
) -> "Terms":
    from ..agents import load
    from .sitting import Terms

    rival = load(env_id, name, depth=depth, seconds=think, **options)
    rules = _rules_for_people(
        env_id, options | {k: v for k, v in rival.game.options.items() if k != "continuous"}
    )
    return Terms(env_id, rules, rival=rival, rival_name=name, seat=seat)
