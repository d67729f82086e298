"""One game's stay in the window of `swipegym play`, over any number of rounds, with saves around it."""

import time
from pathlib import Path
from typing import Any, NamedTuple

from ..agents.agent import Agent
from ..envs.batch import Batch
from ..envs.game import PLAYING, Game
from ..envs.registry import short_name
from ..envs.replay import Move, Replay, play_move
from ..envs.replay_file import write_replay
from ..envs.watched import WatchedBatch
from ..render.play.desk import Desk
from ..render.play.saves import data_folder, free_path, slot_for
from ..render.stage import make_view


class Terms(NamedTuple):
    env_id: str
    rules: Game
    timed: bool = False
    rival: Agent | None = None
    rival_name: str = ""
    seat: int | None = None
    """The person's."""

    @property
    def slot(self) -> str:
        against = f" in seat {self.seat} against {self.rival_name}" if self.rival else ""
        return slot_for(self.env_id, self.rules) + " timed" * self.timed + against

    def check(self) -> None:
        """Before a window opens."""
        if make_view(self.rules).hesitation_action is None and self.timed:
            raise ValueError(f"{self.rules.title} has no timed play: --timed is for Black To White")
        if self.rival:
            trial = Batch(self.rules)  # Compiling now keeps the window answering.
            play_move(trial, self.rivals_action(trial.reset(0).seen))

    def rivals_action(self, seen: Any) -> float:
        assert self.rival
        actions = self.rival.predict(seen)[0]
        return (actions if self.rival.game.continuous else self.rules.from_twin(actions)).item()


class Sitting:
    def __init__(self, desk: Desk, terms: Terms) -> None:
        self._saves, self._terms = desk.saves, terms
        self._batch = WatchedBatch(terms.rules, when_over="refuse")
        self._screen = self._batch.screen(
            desk=desk,
            best=self._saves.best_score(terms.slot),
            timed=terms.timed,
            on_move=self._on_move,
            save_replay=self._save_replay,
            can_leave=True,
            seat=terms.seat,
        )

    def run(self, seed: int | None, replay_path: Path | None) -> None:
        batch = self._batch
        if seed is None and (saved := self._saves.game_in_progress(self._terms.slot)):
            self._replay = saved
            batch.restore(saved.last)
        else:
            self._new_game(seed)
        self._played = self._replay
        batch.warm_up()
        try:
            while (action := self._next_action()) is not None:
                batch.step([action])
                if batch.states["ending"][0] != PLAYING:
                    self._new_game(None)
                    self._save()
        finally:
            if replay_path:
                write_replay(replay_path, self._terms.env_id, self._played)

    def _next_action(self) -> float | None:
        terms, screen = self._terms, self._screen
        if terms.rival and self._batch.states["turn"][0] != terms.seat and not screen.closed:
            screen.pause_for(screen.stage.view.reply_seconds)
            return terms.rivals_action(self._batch.look().seen)
        return screen.wait_for_action()

    def _new_game(self, seed: int | None) -> None:
        self._batch.reset(seed)
        self._replay = Replay(self._terms.rules, self._batch.states)

    def _save(self) -> None:
        self._saves.save_game(self._terms.slot, self._terms.env_id, self._replay)

    def _on_move(self, move: Move) -> None:
        self._played = self._replay
        self._replay.add(move.action, self._batch.states)
        self._save()

    def _save_replay(self) -> str:
        stem = f"{short_name(self._terms.env_id)}-{time.strftime('%Y-%m-%d')}"
        path = free_path(data_folder() / "replays", stem, ".replay")
        try:
            write_replay(path, self._terms.env_id, self._replay)
        except OSError as error:
            return f"Not saved: {error.strerror}"
        print(f"Saved {path}", flush=True)
        return f"Saved {path.name}"
