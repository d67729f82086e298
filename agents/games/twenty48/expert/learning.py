"""Learns the network by TD(λ), a stage at a time, with the endgames playing wherever they can.

A stage is the 230 or so moves in which the tiles' sum rises by 512. Its number's bits are the tiles from 512
up that a tidy board then holds. The more of them, the less room there is, and the more it is practised.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from .....envs.compiling import from_python, rule
from .....envs.compiling.intrinsics import count_bits, nth_bit, prefetch
from .....envs.game import Game
from .....envs.state.records import Record, record_type
from .....envs.state.stream import draw, draw_two, seeded_rngs
from ..ntuple.learning import apart, update
from .bitboards import empty_cells, layer_of, row_slides, swiped, tile_at
from .endgame_file import solved_endgames
from .endgames import NO_ADVICE, Endgames, advised_swipe
from .network import DISCOUNT, FEATURES, SIZE, locate, logit_at, risk_of

_SWIPES = 4
_STAGES, _SMALLEST_LARGE = 64, 9
_LAYERS_IN_A_STAGE = 2 ** (_SMALLEST_LARGE - 1)
# By then a stage's last large tile has been made and merged.
_LAYERS_TO_SETTLE = 48
_PRACTICE_FOR_A_TILE = 1.8
_STARTS_KEPT, _MADE_UP_PERCENT = 512, 30
_MOVES_BETWEEN_UPDATES = 32
_PLAYER = record_type([("stream", "u8"), ("moves", "i8"), ("fours", "i8"), ("board", "i8")])


class _Shared(NamedTuple):
    """What all threads share, with no locks."""

    weights: np.ndarray
    coherence: np.ndarray
    slides: np.ndarray
    bag: np.ndarray
    stages: np.ndarray
    """Each stage, repeated in proportion to how often it should be practised."""
    starts: np.ndarray
    """For each stage, a ring of the latest boards that play brought to it."""
    arrivals: np.ndarray
    trace: np.float32


@rule
def _spawn(player: Record, bag: np.ndarray) -> int:
    empty = empty_cells(player.board)
    nth, pick = draw_two(player, count_bits(empty), len(bag))
    player.board |= np.int64(bag[pick]) << nth_bit(empty, nth)
    player.fours += bag[pick] - 1
    return int(bag[pick])


@rule
def _make_up_start(player: Record, stage: int, bag: np.ndarray) -> None:
    """Invent a board for a stage: large tiles in falling order from a corner, and small tiles around them."""
    player.board = upper = lower = 0
    for tile in range(_SMALLEST_LARGE + 5, _SMALLEST_LARGE - 1, -1):
        if stage >> tile - _SMALLEST_LARGE & 1:
            on_top = upper < 3 and (upper == lower or draw(player, 4) > 0)
            player.board |= tile << 4 * (upper if on_top else 4 + lower)
            upper, lower = upper + on_top, lower + (not on_top)
    for tile in (4, 3):
        player.board |= tile << nth_bit(empty_cells(player.board), draw(player, 3))
    for _ in range(3):
        _spawn(player, bag)


@rule
def _large_tiles_differ(board: int) -> bool:
    present = repeated = 0
    for cell in range(16):
        repeated |= present & 1 << tile_at(board, cell)
        present |= 1 << tile_at(board, cell)
    return not repeated >> _SMALLEST_LARGE


@rule
def _best_swipe(board: int, afters: Any, shared: _Shared, endgames: Endgames, places: np.ndarray) -> Any:
    """Return the best swipe and its logit. The swipe is -1 if the episode is lost."""
    advised, best, least = advised_swipe(board, endgames), -1, np.float32(np.inf)
    for swipe in range(_SWIPES):
        if afters[swipe] != board and advised in (swipe, NO_ADVICE):
            locate(afters[swipe], places[swipe])
            for place in places[swipe]:
                prefetch(shared.weights, place)
    for swipe in range(_SWIPES):
        if afters[swipe] != board and advised in (swipe, NO_ADVICE):
            logit = logit_at(shared.weights, places[swipe])
            best, least = (swipe, logit) if logit < least else (best, least)
    return best, least


@rule
def _update_backwards(path: np.ndarray, target: Any, rate: Any, shared: _Shared) -> None:
    """Update weights along a path. Errors are scaled by the outcome's spread, so small risks count too."""
    one = np.float32(1)
    for index in range(len(path) - 1, -1, -1):
        risk = risk_of(logit_at(shared.weights, path[index]))
        error = (target - risk) / np.sqrt(max(risk * (one - risk), np.float32(1e-4)))
        update(
            shared.weights,
            shared.coherence,
            path[index],
            min(max(error, np.float32(-3)), np.float32(3)),
            rate,
        )
        target = DISCOUNT * (risk + shared.trace * (target - risk))


@rule
def _lasts_through(
    stage: int, player: Record, rate: Any, shared: _Shared, endgames: Endgames, places: Any
) -> bool:
    layer, path, length = layer_of(player.board), places[_SWIPES:], 0
    while True:
        afters = swiped(player.board, shared.slides)
        best, logit = _best_swipe(player.board, afters, shared, endgames, places)
        over = best < 0 or layer >= (stage + 1) * _LAYERS_IN_A_STAGE + _LAYERS_TO_SETTLE
        if over or length == len(path):
            _update_backwards(
                path[:length], np.float32(1) if best < 0 else DISCOUNT * risk_of(logit), rate, shared
            )
            length = 0
        if over:
            return best >= 0
        for feature in range(FEATURES):
            path[length, feature] = places[best, feature]
            prefetch(shared.coherence, places[best, feature])
        player.board, player.moves, length = afters[best], player.moves + 1, length + 1
        layer += _spawn(player, shared.bag)


@rule
def _score(player: Record) -> int:
    """Work out the score from the board: each tile was merged from 2s, except for the 4s that spawned."""
    score = -4 * player.fours
    for cell in range(16):
        score += max(tile_at(player.board, cell) - 1, 0) << tile_at(player.board, cell)
    return score


@from_python
@rule
def _learn(
    moves: int, rate: Any, shared: _Shared, endgames: Endgames, players: Any, places: np.ndarray
) -> int:
    """Play and learn. It begins with a whole episode, up to the last stage, and returns its score."""
    player, stage, score = players[0], _STAGES - 1, -1
    player.board = player.moves = player.fours = 0
    player.board = np.int64(shared.bag[draw(player, len(shared.bag))]) << 4 * draw(player, 16)
    player.fours = layer_of(player.board) - 1
    _spawn(player, shared.bag)
    while score < 0 or player.moves < moves:
        lasted = _lasts_through(stage, player, rate, shared, endgames, places)
        score = _score(player) if score < 0 else score
        # Only some untidy boards are kept, or the late stages would inherit little else.
        if lasted and stage + 1 < _STAGES and (_large_tiles_differ(player.board) or not draw(player, 4)):
            shared.starts[stage + 1, shared.arrivals[stage + 1] % _STARTS_KEPT] = player.board
            shared.arrivals[stage + 1] += 1
        stage = shared.stages[draw(player, len(shared.stages))]
        if shared.arrivals[stage] and draw(player, 100) >= _MADE_UP_PERCENT:
            player.board = shared.starts[stage, draw(player, min(shared.arrivals[stage], _STARTS_KEPT))]
        else:
            _make_up_start(player, stage, shared.bag)
    return score


class Learner:
    moves_between_reports = 1_000_000

    def __init__(self, game: Game, largest_goal: int, trace: float) -> None:
        self.weights, self.coherence = np.zeros(SIZE, np.float32), np.zeros((SIZE, 2), np.float32)
        practice = _PRACTICE_FOR_A_TILE ** np.bitwise_count(np.arange(_STAGES)).astype(float)
        stages = np.repeat(np.arange(_STAGES), np.round(10 * practice).astype(int))
        starts = np.zeros((_STAGES, _STARTS_KEPT), np.int64), np.zeros(_STAGES, np.int64)
        self._rest = row_slides(game), game.tables["bag"][0], stages, *starts, np.float32(trace)
        self._endgames = solved_endgames(game, largest_goal)
        self._players: list[tuple[np.ndarray, np.ndarray]] = []

    def start_episodes(self, threads: int, seed: int) -> None:
        rows = _SWIPES + _MOVES_BETWEEN_UPDATES
        self._players = [(apart(1, _PLAYER), apart(rows, (np.uint32, FEATURES))) for _ in range(threads)]
        for (player, _), stream in zip(self._players, seeded_rngs(seed, threads, None), strict=True):
            player["stream"] = stream
        self._play(self._players[0], 0, 0.0)  # Compiles before any thread needs it.

    def _play(self, player: tuple[np.ndarray, np.ndarray], moves: int, rate: float) -> int:
        shared = _Shared(self.weights, self.coherence, *self._rest)
        return _learn(moves, np.float32(rate), shared, self._endgames, *player)

    def learn(self, moves_each: int, rate: float) -> tuple[int, int]:
        """Make about this many moves in each thread. Return the number and total score of whole episodes."""
        with ThreadPoolExecutor(len(self._players)) as pool:
            scores = [*pool.map(lambda player: self._play(player, moves_each, rate), self._players)]
        return len(scores), sum(scores)
