"""A person playing one game in a window: with saves in `swipegym play`, and without after taking over."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...agents.agent import Agent
from ...agents.profiles import profile_of
from ...envs.batch import Batch
from ...envs.game import PLAYING, Game
from ...envs.registry import short_name
from ...envs.replays.file import write_replay
from ...envs.replays.replay import Move, Replay
from ...envs.system.files import free_path
from ...render.inspector.timeline import Judge
from ...render.play.frontend import Frontend
from ...render.play.loading import warm_up
from ...render.play.saves import data_folder, slot_for
from ...render.stage import make_view
from ..human import in_a_window


class Setup(NamedTuple):
    env_id: str
    rules: Game
    timed: bool = False
    opponent: Agent | None = None
    opponent_name: str = ""
    seat: int | None = None
    """The person's seat."""
    judge: Judge | None = None
    """Who judges the moves in a review, in place of the game's usual judge."""

    @property
    def slot(self) -> str:
        against = f" in seat {self.seat} against {self.opponent_name}" if self.opponent else ""
        return slot_for(self.env_id, self.rules) + " timed" * self.timed + against

    @property
    def players(self) -> tuple[str, ...]:
        """The name of the player in each seat."""
        if not self.opponent:
            return ("You",)
        return (self.opponent_name, "You") if self.seat else ("You", self.opponent_name)

    def get_ready(self) -> None:
        """Check the setup, and do all its compiling, before the board shows."""
        if make_view(self.rules).hesitation_action is None and self.timed:
            raise ValueError(f"{self.rules.title} has no timed play, so it takes no --timed")
        warm_up(self.rules)
        if self.opponent:
            self.opponent_action(Batch(self.rules).reset(0).obs)

    def opponent_action(self, obs: Any, memory: Any = None) -> tuple[float, Any]:
        assert self.opponent
        actions, memory = self.opponent.predict(obs, memory)
        return (
            actions if self.opponent.game.continuous else profile_of(self.rules).from_twin(actions)
        ).item(), memory


class _Loop:
    """Takes a person's moves and the opponent's replies in a window, and keeps the episode's replay."""

    _replay: Replay

    def __init__(self, frontend: Frontend, setup: Setup, **screen_options: Any) -> None:
        self._setup = setup
        self._batch = in_a_window(
            Batch(setup.rules, when_over="refuse"),
            frontend=frontend,
            timed=setup.timed,
            on_move=self._on_move,
            save_replay=self._save_replay,
            can_leave=True,
            seat=setup.seat,
            **screen_options,
        )
        self._screen = self._batch.screen()
        self._screen.stage.view.name_players(setup.players)

    def _next_action(self) -> float | None:
        setup, screen = self._setup, self._screen
        if setup.opponent and self._batch.states["turn"][0] != setup.seat and not screen.closed:
            screen.pause_for(screen.stage.view.reply_seconds)
            thinking = partial(setup.opponent_action, self._batch.look().obs, self._opponent_state)
            action, self._opponent_state = screen.meanwhile(thinking) or (None, None)
            return action
        return screen.wait_for_action()

    def _begin(self, saved: Replay | None, seed: int | None = None) -> None:
        if saved:
            self._batch.restore(saved.last)
        else:
            self._batch.reset(seed)
        self._replay, self._opponent_state = saved or Replay(self._setup.rules, self._batch.states), None
        self._replay.players, self._replay.seed = self._setup.players, saved.seed if saved else seed

    def _on_move(self, move: Move) -> None:
        self._replay.add(move.action, self._batch.states)

    def _save_replay(self) -> str:
        stem = f"{short_name(self._setup.env_id)}-{time.strftime('%Y-%m-%d')}"
        path = free_path(data_folder() / "replays", stem, ".replay")
        try:
            write_replay(path, self._setup.env_id, self._replay)
        except OSError as error:
            return f"Not saved: {error.strerror}"
        print(f"Saved {path}", flush=True)
        return f"Saved {path.name}"


class Practice(_Loop):
    """Play from the end of a replay, as often as the person likes. It saves no episode and no best score."""

    def __init__(self, frontend: Frontend, setup: Setup, start: Replay) -> None:
        super().__init__(frontend, setup, is_detour=True)
        self._start, start.values = start, {}  # They would be taken for the person's own.

    def run(self) -> None:
        self._begin(self._start.snapshot())
        while (action := self._next_action()) is not None:
            self._batch.step([action])
            if self._batch.states["ending"][0] != PLAYING:
                self._begin(self._start.snapshot())


class PlayLoop(_Loop):
    """Play that is saved after every move. `review` shows a finished episode in the inspector."""

    def __init__(self, frontend: Frontend, setup: Setup, review: Callable[[Replay], object]) -> None:
        self._saves = saves = frontend.saves
        super().__init__(
            frontend,
            setup,
            best=saves.best_score(setup.slot),
            other_episode=(lambda: saves.has_another_episode(setup.slot), self._ask_for_another),
            review=lambda: review(self._replay),
        )

    def run(self, seed: int | None, replay_path: Path | None) -> None:
        batch, slot = self._batch, self._setup.slot
        self._seeded, self._wants_another = seed is not None, False
        self._saves.begin_separate_episode(slot)
        self._begin(None if self._seeded else self._saves.episode_in_progress(slot), seed)
        self._played = self._replay
        try:
            while (action := self._next_action()) is not None:
                batch.step([action])
                if self._wants_another:
                    self._seeded = self._wants_another = False
                    self._begin(self._saves.another_episode(slot))
                elif batch.states["ending"][0] != PLAYING:
                    self._begin(None)
                    self._save()
        finally:
            if replay_path and self._played.actions:
                write_replay(replay_path, self._setup.env_id, self._played)

    def _ask_for_another(self) -> None:
        self._wants_another = True

    def _save(self) -> None:
        self._saves.save_episode(self._setup.slot, self._setup.env_id, self._replay, self._seeded)

    def _on_move(self, move: Move) -> None:
        super()._on_move(move)
        self._played = self._replay
        self._save()
