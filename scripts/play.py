"""`swipegym play`: the env's own human mode, with saves around it."""

import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import gymnasium as gym
import typer

from ..envs.registry import find_spec, make_game, short_name
from .arguments import GameOptions, parse_pairs

if TYPE_CHECKING:
    from ..envs.game import Game
    from ..envs.replay import Move
    from ..render.play.desk import Desk


def play(
    game: Annotated[str | None, typer.Argument(metavar="[GAME]", help="By default, a menu of games.")] = None,
    timed: Annotated[
        bool, typer.Option("--timed", help="Black To White: wait too long, and Down is played.")
    ] = False,
    seed: Annotated[int | None, typer.Option(min=0, help="Start a new game with this seed.")] = None,
    save_replay: Annotated[Path | None, typer.Option(help="Keep the last game played in this file.")] = None,
    option: GameOptions = None,
) -> None:
    """Play by hand: swipe or drag, or use the arrow keys, WASD or a gamepad."""
    from ..render.play import home
    from ..render.play.desk import Desk
    from ..render.stage import make_view

    if game is None and (option or timed):
        raise ValueError("--option and --timed need a GAME")
    env_id = game and find_spec(game).id
    rules = env_id and _rules_for_people(env_id, parse_pairs(option))
    if rules and make_view(rules).hesitation_action is None and timed:
        raise ValueError(f"{rules.title} has no timed play: --timed is for Black To White")
    with closing(Desk()) as desk:
        if env_id and rules:
            _Sitting(desk, env_id, rules, timed).run(seed, save_replay)
        place = 0
        while not desk.window.closed:
            games = [(entry.env_id, _rules_for_people(entry.env_id, {})) for entry in home.ENTRIES]
            bests = [desk.saves.best_score(_slot(*each, timed=False)) for each in games]
            if (place := home.choose_game(desk, bests, place or 0)) is not None:
                _Sitting(desk, *games[place], timed=False).run(seed, save_replay)


def _rules_for_people(env_id: str, options: dict[str, Any]) -> "Game":
    """People aim continuously."""
    rules = make_game(env_id, **options)
    return make_game(env_id, **{"continuous": True, **options}) if "continuous" in rules.options else rules


def _slot(env_id: str, rules: "Game", timed: bool) -> str:
    from ..render.play.saves import slot_for

    return slot_for(env_id, rules.options) + " timed" * timed


class _Sitting:
    """One game's stay in the window, over any number of rounds."""

    def __init__(self, desk: "Desk", env_id: str, rules: "Game", timed: bool) -> None:
        self._saves, self._env_id, self._slot = desk.saves, env_id, _slot(env_id, rules, timed)
        self._env: Any = gym.make(
            env_id, render_mode="human", max_episode_steps=-1, **rules.options
        ).unwrapped
        best = self._saves.best_score(self._slot)
        options = {"on_move": self._on_move, "save_replay": self._save_replay, "can_leave": True}
        self._env.batch.screen(desk=desk, best=best, timed=timed, **options)

    def run(self, seed: int | None, replay_path: Path | None) -> None:
        from ..envs.replay_file import write_replay

        env = self._env
        if seed is None and (saved := self._saves.game_in_progress(self._slot)):
            self._replay = self._played = saved
            env.set_state(saved.last)
        else:
            self._new_game(seed)
            self._played = self._replay
        env.batch.warm_up()
        try:
            while (action := env.wait_for_action()) is not None:
                if any(env.step(action)[2:4]):
                    self._new_game(None)
                    self._saves.save_game(self._slot, self._env_id, self._replay)
        finally:
            if replay_path:
                write_replay(replay_path, self._env_id, self._played)

    def _new_game(self, seed: int | None) -> None:
        from ..envs.replay import Replay

        self._env.reset(seed=seed)
        self._replay = Replay(self._env.game, self._env.batch.get_state())

    def _on_move(self, move: "Move") -> None:
        self._played = self._replay
        self._replay.add(move.action, self._env.batch.states)
        self._saves.save_game(self._slot, self._env_id, self._replay)

    def _save_replay(self) -> str:
        from ..envs.replay_file import write_replay
        from ..render.play.saves import data_folder, free_path

        path = free_path(
            data_folder() / "replays", f"{short_name(self._env_id)}-{time.strftime('%Y-%m-%d')}", ".replay"
        )
        try:
            write_replay(path, self._env_id, self._replay)
        except OSError as error:
            return f"Not saved: {error.strerror}"
        print(f"Saved {path}", flush=True)
        return f"Saved {path.name}"
