"""Plays a game with bounds checks, and checks its state after every move, to locate a rule's mistake."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from .. import checks
from ..batch import Batch
from ..compiling import RuleError
from ..game import Game
from ..state.actions import random_legal_actions
from ..state.reader import reader_of

# The numbers of envs, of moves from the usual start, and of moves from each round of random boards.
_COMPILED_PLAY, _PYTHON_PLAY = (128, 600, 8), (2, 40, 2)
_ROUNDS_OF_ODD_BOARDS = 16
_MOVES_BETWEEN_CLOSE_LOOKS = 8


@contextmanager
def _watching(batch: Batch, when: str) -> Iterator[None]:
    """Turn a fault in the block into `RuleError`. A bad value comes first, as it may cause a bad index."""
    fault = None
    try:
        yield
    except (IndexError, OverflowError) as error:
        fault = error
    states = batch.states.copy()
    states["stage"] = 0
    try:
        reader_of(batch.game).checker.check(states)
        checks.within("the state's legal", states["legal"], 0, 1)
    except ValueError as error:
        fault = error
    if fault:
        raise RuleError(f"{when}, {fault}") from None


def _play(batch: Batch, moves: int, rng: np.random.Generator) -> None:
    game = batch.game
    for move in range(moves):
        masks = batch.states["legal"]
        if not masks[batch.states["ending"] == 0].any(axis=1).all():
            raise RuleError("`judge` leaves no legal action, but does not end the episode")
        aims = rng.uniform(-1, 1, len(masks))
        actions = aims if game.continuous else random_legal_actions(masks, rng)
        if move % _MOVES_BETWEEN_CLOSE_LOOKS == 0 and not game.continuous:
            with _watching(batch, "in `act`"):
                after = batch.act_every_way()[0]["cells"]
            if after.max(initial=0) >= game.cell_values:
                raise RuleError(
                    f"`act` puts {after.max()} in a cell, which holds from 0 to {game.cell_values - 1}"
                )
        before = batch.part(np.array([move % len(masks)]))
        with _watching(batch, "after a move"):
            batch.step(actions)
            before.events(actions[move % len(masks)])


def _odd_states(game: Game, count: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield states with random boards. Users can start from any board, even one that play never reaches."""
    single = Batch(game, checked=True)
    for seed in rng.integers(2**32, size=count).tolist():
        values = rng.integers(game.cell_values, size=rng.integers(1, 6))
        board = rng.choice([0, *values], game.board_shape)
        with _watching(single, "in `start` or `judge`, from a user's board"):
            try:
                single.reset(seed, {"board": board, **dict.fromkeys(reader_of(game).board_extras, 0)})
            except RuleError:
                raise
            except ValueError:  # The game's reader refuses the board.
                single.reset(seed)
        yield single.states.copy()


def play_guarded(game: Game) -> None:
    """Play random moves from the usual start and from random boards, and raise `RuleError` on a fault."""
    envs, moves, odd_moves = _COMPILED_PLAY if game.compiled else _PYTHON_PLAY
    batch, rng = Batch(game, envs, checked=True), np.random.default_rng(0)
    with _watching(batch, "in `start` or `judge`"):
        batch.reset(0)
    _play(batch, moves, rng)
    for _ in range(_ROUNDS_OF_ODD_BOARDS):
        batch.restore(np.concatenate([*_odd_states(game, envs, rng)], dtype=game.state_type))
        _play(batch, odd_moves, rng)
