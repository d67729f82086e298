"""The bitboards, the solver and its file."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from harness import environment
from hypothesis import given
from hypothesis import strategies as st
from references import Twenty48

from swipegym.agents.games.twenty48.expert import bitboards, endgame_file, endgames, solver
from swipegym.envs.compiling import from_python
from swipegym.envs.registry import make_game
from swipegym.envs.system.notices import on_first_use

GAME, GOAL = make_game("2048"), 5
REFERENCE, SLIDES, NUMBERING = Twenty48(GAME), bitboards.row_slides(GAME), endgames.numbering()
FREE = [3, *range(7, 16)]
swiped, place_of, advised_swipe = map(
    from_python, (bitboards.swiped, endgames.place_of, endgames.advised_swipe)
)


def packed(board):
    return int(bitboards.packed(board.ravel()))


def with_free_tiles(tiles, goal=GOAL):
    board = np.array([14, 13, 11, 0, 12, 8, goal, *[0] * 9])
    board[FREE] = tiles
    return board.reshape(4, 4)


def layer_of(board):
    return sum(2**tile for tile in board.ravel()[FREE].tolist() if tile) // 2


def place_in_layer(board):
    return place_of(packed(board), int(board[1, 2]), layer_of(board), NUMBERING)


@pytest.fixture(scope="module")
def risks():
    """By goal and layer."""
    found = {GOAL: [], GOAL + 1: []}
    with ThreadPoolExecutor(2) as pool:
        for goal, layer, _ in solver.solve(range(GOAL, GOAL + 2), NUMBERING, SLIDES, 0.1, pool, 3):
            found[goal].insert(0, layer.copy())
    return found


def stored_risk(board, risks):
    beyond = 2 * layer_of(board) > 2 ** board[1, 2] + endgames.SLACK
    return 1 if beyond else risks[board[1, 2]][layer_of(board)][place_in_layer(board)]


def over_spawns(board, risk_of):
    outcomes = []
    for cell in np.argwhere(board == 0):
        for tile, probs in ((1, 0.9), (2, 0.1)):
            (spawned := board.copy())[tuple(cell)] = tile
            outcomes.append(probs * risk_of(spawned))
    return 2 * np.mean(outcomes)


def plain_risks(board, risks):
    """Of each swipe, from the rules and the stored risks of later layers."""
    goal = board[1, 2]

    def before_spawn(after):
        return over_spawns(after, lambda spawned: stored_risk(spawned, risks))

    def merging(spawned):
        afters = (REFERENCE.slide(spawned, action)[0] for action in range(4))
        blocks = with_free_tiles(0, goal + 1)[:2, :3]
        return min(before_spawn(after) for after in afters if (after[:2, :3] == blocks).all())

    for action in range(4):
        after = REFERENCE.slide(board, action)[0]
        if (after == board).all() or (after[:2, :3] != board[:2, :3]).any():
            yield 1.0
        elif goal in (after[1, 3], after[2, 2]):
            yield over_spawns(after, merging) if goal + 1 in risks else 0.0
        else:
            yield 1.0 if goal in after.ravel()[FREE] else before_spawn(after)


def positions(count, goal=GOAL):
    boards = (
        with_free_tiles(each, goal) for each in np.random.default_rng(0).integers(goal, size=(count, 10))
    )
    return [board for board in boards if layer_of(board) < endgames.layer_count(goal)]


@given(st.lists(st.sampled_from([0, 0, 1, 1, 2, 7, 14]), min_size=16, max_size=16))
def test_bitboards_slide_as_the_game_does(cells):
    board = np.reshape(cells, (4, 4))
    assert [*swiped(packed(board), SLIDES)] == [packed(REFERENCE.slide(board, a)[0]) for a in range(4)]


def test_each_position_of_a_layer_has_a_place_of_its_own(risks):
    tiles = np.indices((GOAL,) * 10, np.int8).reshape(10, -1)
    layers = (1 << tiles >> 1).sum(axis=0, dtype=np.int8)
    assert [*map(len, risks[GOAL])] == np.bincount(layers)[: len(risks[GOAL])].tolist()
    places = [place_in_layer(with_free_tiles(each)) for each in tiles[:, layers == 6].T]
    assert sorted(places) == [*range(len(risks[GOAL][6]))]


@pytest.mark.parametrize("goal", [GOAL, GOAL + 1])
def test_each_risk_is_that_of_the_best_swipe(risks, goal):
    found = [stored_risk(board, risks) for board in positions(500, goal)]
    assert found == pytest.approx([min(plain_risks(each, risks)) for each in positions(500, goal)], abs=1e-6)
    assert sum(0.001 < risk < 0.999 for risk in found) > 100


def test_the_stored_advice_is_the_best_swipe_in_any_corner(risks):
    solved, advised = endgame_file.solved_endgames(GAME, 2 * 2**GOAL), 0
    for number, board in enumerate(positions(200)):

        def image(board, number=number):
            return np.rot90(board.T if number & 4 else board, number % 4)

        swipe, of_each = advised_swipe(packed(image(board)), solved), [*plain_risks(board, risks)]
        assert (swipe == endgames.NO_ADVICE) == (min(of_each) > solver.MOST_RISK + 1e-7)
        if swipe != endgames.NO_ADVICE:
            best = [image(REFERENCE.slide(board, a)[0]) for a in range(4) if of_each[a] < min(of_each) + 1e-6]
            assert packed(REFERENCE.slide(image(board), swipe)[0]) in map(packed, best)
            advised += 1
    assert advised > 100


@pytest.mark.parametrize(
    ("cell", "tile"), [(5, GOAL), (5, 12), (5, GOAL - 1), (6, GOAL + 1), (6, GOAL - 1), (15, GOAL), (15, 15)]
)
def test_there_is_no_advice_outside_the_solved_endgames(cell, tile):
    solved, board = (
        endgame_file.solved_endgames(GAME, 2**GOAL),
        with_free_tiles([1, 2, 3, 2, 1, 1, 0, 0, 1, 0]),
    )
    assert advised_swipe(packed(board), solved) != endgames.NO_ADVICE
    board.flat[cell] = tile
    assert advised_swipe(packed(board), solved) == endgames.NO_ADVICE


@pytest.mark.parametrize("damage", [lambda whole: whole[:-9], lambda whole: b"\x7f" + whole[1:]])
def test_a_damaged_file_is_solved_again(damage, empty_cache):
    whole = endgame_file.solved_endgames(GAME, 2**GOAL).advice.tobytes()
    next(empty_cache.rglob("advice")).write_bytes(damage(whole))
    assert endgame_file.solved_endgames(GAME, 2**GOAL).advice.tobytes() == whole


def test_solving_tells_how_far_it_has_got(empty_cache):
    shares = []
    with on_first_use(lambda work, share: shares.extend([share] * ("endgames" in work))):
        endgame_file.solved_endgames(GAME, 2**GOAL)
    assert shares == sorted(shares)
    assert shares[0] < 0.1 and shares[-1] == 1


@pytest.mark.slow
def test_after_a_kill_one_of_two_processes_solves_it_and_nothing_is_left(empty_cache):
    code = """if True:
        from swipegym.agents.games.twenty48.expert.endgame_file import solved_endgames
        from swipegym.envs.registry import make_game
        from swipegym.envs.system.notices import on_first_use
        works = {}
        with on_first_use(works.__setitem__):
            advice = solved_endgames(make_game("2048"), 128).advice
        print(any("solving" in work for work in works), advice.sum())
    """

    def start():
        return subprocess.Popen(
            [sys.executable, "-c", code], env=environment(), stdout=subprocess.PIPE, text=True
        )

    with start() as killed:
        while not any(path.stat().st_size for path in empty_cache.rglob(".advice.*")):
            assert killed.poll() is None
            time.sleep(0.05)
        killed.kill()
    with start() as first, start() as second:
        solved, sums = zip(*(each.communicate()[0].split() for each in (first, second)), strict=True)
    assert sorted(solved) == ["False", "True"]
    assert sums[0] == sums[1]
    assert {path.name for path in empty_cache.rglob("*") if path.is_file()} <= {"advice", ".lock"}
