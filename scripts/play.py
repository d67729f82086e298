"""`swipegym play`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..envs.files import check_new_file
from ..envs.registry import MATCHES, make_game
from .arguments import AnyGame, Depth, Force, GameOptions, Import, Think, Versus, parse_pairs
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
    seed: Annotated[
        int | None, typer.Option(min=0, help="Start a new game with this seed. Your saved game stays.")
    ] = None,
    save_replay: Annotated[Path | None, typer.Option(help="Keep the last game played in this file.")] = None,
    option: GameOptions = None,
    force: Force = False,
    module: Import = None,
) -> None:
    """Play by hand: swipe or drag, or use the arrow keys, WASD or a gamepad. No GAME gives a menu."""
    from ..agents.loading import OURS
    from ..render.play import home
    from ..render.play.desk import Desk
    from .sitting import Sitting, Terms

    def terms_for(name: str, pairs: list[str] | None = None, timed: bool = False) -> Terms:
        env_id, options = resolve_game(name, versus, parse_pairs(pairs))
        if env_id in MATCHES:
            terms = _match_terms(env_id, options, versus or f"{OURS}search", int(second), depth, think)
        elif second or depth is not None or think is not None:
            raise ValueError("--second, --depth and --think need a rival: add --versus AGENT")
        else:
            terms = Terms(env_id, _rules_for_people(env_id, options))
        (terms := terms._replace(timed=timed)).check()
        return terms

    if save_replay:
        check_new_file(save_replay, force)
    if game is None and (option or timed):
        raise ValueError("--option and --timed need a GAME")
    first = None if game is None else terms_for(game, option, timed)
    with closing(Desk()) as desk:
        if first:
            Sitting(desk, first).run(seed, save_replay)
        place = 0
        while not desk.window.closed:
            alone = [Terms(entry.env_id, _rules_for_people(entry.env_id, {})) for entry in home.ENTRIES]
            bests = [desk.saves.best_score(terms.slot) for terms in alone]
            if (place := home.choose_game(desk, bests, place or 0)) is not None:
                terms = alone[place] if game else terms_for(alone[place].env_id)
                Sitting(desk, terms).run(seed, save_replay)


def _rules_for_people(env_id: str, options: dict[str, Any]) -> "Game":
    """People aim continuously."""
    rules = make_game(env_id, **options)
    return make_game(env_id, **{"continuous": True, **options}) if "continuous" in rules.options else rules


def _match_terms(
    env_id: str, options: dict[str, Any], name: str, seat: int, depth: int | None, think: float | None
) -> "Terms":
    from ..agents.loading import OURS, load
    from .sitting import Terms

    rival = load(env_id, name, depth=depth, seconds=think, **options)
    rules = _rules_for_people(
        env_id, options | {k: v for k, v in rival.game.options.items() if k != "continuous"}
    )
    return Terms(env_id, rules, rival=rival, rival_name=name.removeprefix(OURS), seat=seat)
