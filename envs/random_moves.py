"""`illegal_move="random"`, which plays a random legal move in place of an illegal one."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from .compiling import from_python, rule
from .game import NO_MOVE, PLAYING
from .state.stream import scramble

_KEY = np.uint64(0xD1B54A32D192ED03)


@rule
def _replace_illegal(states: np.ndarray, settings: np.ndarray, played: np.ndarray, notes: Any) -> None:
    """An action that is out of range stays, so that the step refuses it."""
    illegal, noted = notes
    for env in range(len(played)):
        state, action, legal = states[env], played[env], states[env].legal
        moves = state.ending == PLAYING and settings[0].lowest_action <= action < len(legal)
        illegal[env] = moves and (action < 0 or not legal[action])
        if illegal[env]:
            count = 0
            for each in range(len(legal)):
                count += legal[each] != 0
            # The RNG is hashed and not advanced, so the episode is the one that the played actions give.
            bits = scramble(scramble(state.stream ^ _KEY) + np.uint64(state.steps))
            left = np.int64((bits >> np.uint64(32)) * np.uint64(count) >> np.uint64(32))
            for each in range(len(legal)):
                if legal[each]:
                    played[env] = each if left == 0 else played[env]
                    left -= 1
        noted[env] = played[env] if moves else NO_MOVE


@cache
def _compiled_for(state_type: np.dtype) -> Callable[..., None]:
    return from_python(_replace_illegal)


class RandomMoves:
    """Steps a batch as `stepper` does, once each illegal action has been replaced by a legal one."""

    def __init__(self, stepper: Any, states: np.ndarray, settings: np.ndarray) -> None:
        self._stepper, self._replace_illegal = stepper, _compiled_for(states.dtype)
        self._illegal_reward = settings["illegal_reward"].item()
        self.last_moves = {
            "illegal_move": np.zeros(len(states), bool),
            "played_action": np.full(len(states), NO_MOVE),
        }

    def choose(self, states: np.ndarray, settings: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, Any]:
        """Return the actions to play, and what `last_moves` will then hold."""
        played, notes = actions.copy(), (np.empty(len(actions), bool), np.empty_like(actions))
        self._replace_illegal(states, settings, played, notes)
        return played, notes

    def step(self, states: Any, origins: Any, tables: Any, settings: Any, actions: Any, step: Any) -> int:
        played, (illegal, noted) = self.choose(states, settings, actions)
        if (refused := self._stepper.step(states, origins, tables, settings, played, step)) < 0:
            self.last_moves = {"illegal_move": illegal, "played_action": noted}
            if self._illegal_reward:
                step.rewards[illegal] += self._illegal_reward
        return refused

    def forget(self, envs: np.ndarray | slice) -> None:
        """Note that these envs have made no move. The arrays that were handed out do not change."""
        self.last_moves = {key: column.copy() for key, column in self.last_moves.items()}
        self.last_moves["illegal_move"][envs], self.last_moves["played_action"][envs] = False, NO_MOVE
