"""`swipegym play`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...envs.registry import make_game, players_of
from ...envs.system.files import check_new_file
from ..arguments import AnyGame, Depth, Force, GameOptions, Import, Think, Versus, parse_pairs
from ..players import resolve_game

if TYPE_CHECKING:
    from ...envs.game import Game
    from .play_loop import Setup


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
    from ...agents.loading import OURS
    from ...render.play.frontend import Frontend
    from ...render.play.menus import home
    from .play_loop import PlayLoop, Setup

    def setup_for(name: str, pairs: list[str] | None = None, timed: bool = False) -> Setup:
        env_id, options = resolve_game(name, versus, parse_pairs(pairs))
        if players_of(env_id) > 1:
            setup = _match_setup(env_id, options, versus or f"{OURS}search", int(second), depth, think)
        elif second or depth is not None or think is not None:
            raise ValueError("--second, --depth and --think need a rival: add --versus AGENT")
        else:
            setup = Setup(env_id, _rules_for_people(env_id, options))
        (setup := setup._replace(timed=timed)).check()
        return setup

    if save_replay:
        check_new_file(save_replay, force)
    if game is None and (option or timed):
        raise ValueError("--option and --timed need a GAME")
    first = None if game is None else setup_for(game, option, timed)
    with closing(Frontend()) as frontend:
        if first:
            PlayLoop(frontend, first).run(seed, save_replay)
        place = 0
        while not frontend.window.closed:
            alone = [Setup(entry.env_id, _rules_for_people(entry.env_id, {})) for entry in home.ENTRIES]
            bests = [frontend.saves.best_score(setup.slot) for setup in alone]
            if (place := home.choose_game(frontend, bests, place or 0)) is not None:
                setup = alone[place] if game else setup_for(alone[place].env_id)
                PlayLoop(frontend, setup).run(seed, save_replay)


def _rules_for_people(env_id: str, options: dict[str, Any]) -> "Game":
    """People aim continuously."""
    rules = make_game(env_id, **options)
    return make_game(env_id, **{"continuous": True, **options}) if "continuous" in rules.options else rules


def _match_setup(
    env_id: str, options: dict[str, Any], name: str, seat: int, depth: int | None, think: float | None
) -> "Setup":
    from ...agents.loading import OURS, load
    from .play_loop import Setup

    rival = load(env_id, name, depth=depth, seconds=think, **options)
    rules = _rules_for_people(
        env_id, options | {k: v for k, v in rival.game.options.items() if k != "continuous"}
    )
    return Setup(env_id, rules, rival=rival, rival_name=name.removeprefix(OURS), seat=seat)
