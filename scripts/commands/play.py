"""`swipegym play`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...envs.registry import find_spec, make_game, players_of, with_opponent
from ...envs.system.files import check_new_file
from ..arguments import AnyGame, Depth, Force, GameOptions, Import, JudgeName, Seconds, Versus, parse_options

if TYPE_CHECKING:
    from ...envs.game import Game
    from ...render.play.home import Page
    from .play_loop import Setup

_LEVELS = ("Easy", "Medium", "Hard")


def play(
    game: AnyGame = None,
    versus: Versus = None,
    second: Annotated[
        bool, typer.Option("--second", help="The opponent moves first. In adversarial-2048, you place.")
    ] = False,
    judge: JudgeName = None,
    depth: Depth = None,
    seconds: Seconds = None,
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
    from ...render.play.home import Home, pages
    from ...render.play.loading import loading
    from ..human import window_for

    def setup_for(
        name: str, options: dict[str, Any], second: bool, asked: bool, level: str = "Hard"
    ) -> "Setup":
        """Set a game up. The command's opponent applies only to the game that the command `asked` for."""
        from ...agents.loading import OURS
        from ...agents.profiles import profile_of
        from ..judges import load_judge
        from .play_loop import Setup

        opponent, limits = (versus, (depth, seconds)) if asked else (None, (None, None))
        env_id = find_spec(name).id
        if opponent is not None and players_of(env_id) == 1:
            env_id, options = with_opponent(env_id, options)
        rules = make_game(env_id, **options)  # So that no option is taken for an argument of `load`.
        if players_of(env_id) > 1:
            ours, own_depth = profile_of(rules).opponents[level]
            limits = (own_depth, None) if own_depth else limits
            setup = _match_setup(env_id, options, opponent or OURS + ours, int(second), *limits)
            if own_depth:  # Each level keeps its own saved episode.
                setup = setup._replace(opponent_name=f"{ours} depth {own_depth}")
        elif second or limits != (None, None):
            raise ValueError("--second, --depth and --seconds need an opponent: add --versus AGENT")
        else:
            setup = Setup(env_id, _rules_for_people(env_id, options))
        judging = load_judge(env_id, setup.rules, judge if asked else None)
        (setup := setup._replace(timed=timed and asked, judge=judging)).get_ready()
        return setup

    def run(setup: "Setup | None") -> None:
        if setup:
            from .inspector_loop import review
            from .play_loop import PlayLoop

            PlayLoop(frontend, setup, partial(review, frontend, setup)).run(seed, save_replay)

    if save_replay:
        check_new_file(save_replay, force)
    if game is None and (option or timed or judge):
        raise ValueError("--option, --timed and --judge need a GAME")
    with window_for(lambda: setup_for(game, parse_options(option), second, True) if game else None) as (
        frontend,
        first,
    ):
        run(first)
        window = frontend.window
        if not (menu := loading(window, pages)):
            return
        home, slots = Home(frontend, menu), loading(window, partial(_slots, menu)) or {}
        while card := home.choose(bests := {name: frontend.saves.best_score(slots[name]) for name in slots}):
            seat, level = bool(card.seat) or (second and not game), "Hard"
            if players_of(card.env_id) > 1 and (game or (versus, depth, seconds) == (None, None, None)):
                level = home.choose_level(card, _LEVELS, bests)
            if level:
                run(
                    loading(
                        window, partial(setup_for, card.env_id, dict(card.options), seat, not game, level)
                    )
                )


def _slots(pages: "list[Page]") -> dict[str, str]:
    """Find where each one-player game's best score is saved."""
    from ...render.play.saves import slot_for

    names = [card.env_id for page in pages for card in page.cards if players_of(card.env_id) == 1]
    return {name: slot_for(name, _rules_for_people(name, {})) for name in names}


def _rules_for_people(env_id: str, options: dict[str, Any]) -> "Game":
    """Make a game for people to play, with continuous aim where it has that."""
    rules = make_game(env_id, **options)
    return make_game(env_id, **{"continuous": True, **options}) if "continuous" in rules.options else rules


def _match_setup(
    env_id: str, options: dict[str, Any], name: str, seat: int, depth: int | None, seconds: float | None
) -> "Setup":
    from ...agents.loading import OURS, load
    from .play_loop import Setup

    opponent = load(env_id, name, depth=depth, seconds=seconds, **options)
    rules = _rules_for_people(
        env_id, options | {k: v for k, v in opponent.game.options.items() if k != "continuous"}
    )
    return Setup(env_id, rules, opponent=opponent, opponent_name=name.removeprefix(OURS), seat=seat)
