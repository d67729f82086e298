"""What tells a player that something has happened, in pictures and in sound."""

import colorsys
from unittest import mock

import numpy as np
import pytest
from harness import load_pair

from swipegym.agents import load
from swipegym.agents.evaluation.episodes import play_one
from swipegym.envs.batch import Batch
from swipegym.envs.registry import make_game
from swipegym.envs.replays.replay import play_move
from swipegym.render.camera import Camera, _painter
from swipegym.render.controls import Input
from swipegym.render.games.black_to_white.motion import blocked_lanes
from swipegym.render.games.bubble_shooter import view as bubble_shooter
from swipegym.render.sound import effects
from swipegym.render.stage import make_view

UP, RIGHT, DOWN, LEFT = range(4)


def staged(name, *rows, best=0, **options):
    batch = Batch(game := make_game(name, **options))
    board = np.zeros(game.board_shape, int)
    board[: len(rows)] = rows
    batch.reset(0, {"board": board})
    camera = Camera(game)
    camera.stage.best = best
    camera.stage.show(batch.states.copy()[0])
    return batch, camera


def reddish(frame):
    return np.argwhere(frame[160:520, :, 0].astype(int) - frame[160:520, :, 2] > 150)


@pytest.mark.parametrize(("action", "way"), [(LEFT, (0, -1)), (UP, (-1, 0))])
def test_a_blocked_swipe_nudges_the_tiles_its_way(action, way):
    _, camera = staged("2048", [6, 0, 0, 0])
    still = camera.frame(0)
    assert [cue.sound.name for cue in camera.stage.nudge(action, 1.0)] == ["thud"]
    moved = reddish(camera.frame(1.04)).mean(axis=0) - reddish(still).mean(axis=0)
    assert moved @ way > 5
    assert (camera.frame(2.0) == still).all()


@pytest.mark.parametrize("name", ["2048", "words", "2048-3d", "black-to-white", "bubble-shooter", "duel"])
def test_opening_pieces_arrive(name):
    (batch := Batch(make_game(name))).reset(0)
    camera = Camera(batch.game, (90, 160))
    still = camera.still(batch.states[0]).astype(int)
    camera.stage.show(batch.states[0], opens_at=1.0)
    missing = [np.abs(camera.frame(1 + time) - still).sum() for time in (0, 0.25, 0.6)]
    assert missing[0] > missing[1] > missing[2] == 0


def test_a_new_best_is_told_once():
    batch, camera = staged("2048", [2, 2, 3, 4], best=10)
    sounds = [
        [cue.sound.name for cue in camera.stage.play(play_move(batch, LEFT), 9.0 * n)] for n in range(3)
    ]
    assert ["cascade" in each for each in sounds] == [False, True, False]


def test_a_nearly_full_board_warns_as_it_fills():
    batch, camera = staged("2048", [0, 3, 4, 5], [0, 4, 5, 3], [0, 5, 3, 4], [7, 8, 9, 7])
    calm = len(reddish(camera.frame(0)))
    cues = [camera.stage.play(play_move(batch, action), 0) for action in (LEFT, RIGHT)]
    assert [sum(cue.sound == effects.DANGER for cue in each) for each in cues] == [1, 0]
    assert len(reddish(camera.frame(9))) > calm + 1000


def test_a_level_and_a_new_best_are_announced_in_turn_and_cover_nothing():
    batch, camera = staged("black-to-white-grid", [1, 1, 0, 0, 0], best=5)
    batch.states["cleared"] = 19
    camera.stage.play(play_move(batch, DOWN), 0)
    level, best, after = (camera.frame(camera.stage.rests_at + age) for age in (1.2, 3, 6))
    box, widths = camera.stage.view.message_box, []
    for frame in (level, best):
        changed = np.argwhere((frame != after).any(axis=2))
        assert all(box._replace(height=box.height + 2).holds(x, y) for y, x in changed)
        widths.append(np.ptp(changed[:, 1]))
    assert widths[0] > 250 > 100 > widths[1] > 60


@pytest.mark.parametrize("name", ["black-to-white", "black-to-white-grid"])
def test_a_lane_with_no_room_is_marked(name):
    stack = [[1 + row % 2, 0, 0, 3 + row % 2, 0] for row in range(5)]
    stack[0][3] = 0
    batch, camera = staged(name, *stack)
    assert blocked_lanes(batch.states[0]) == [True, False, False, False, False]
    assert [camera.frame(0)[192, 180 + 60 * lane - 15, 0] > 200 for lane in range(-2, 3)] == [
        True,
        *[False] * 4,
    ]


@pytest.mark.parametrize("name", ["black-to-white", "black-to-white-grid"])
def test_no_tile_pokes_through_the_box(name):
    replay = play_one(load(name, "random"), 3, 400)
    camera = Camera(replay.game)
    camera.stage.show(replay.start[0])
    white = np.argwhere(camera.frame(0)[202:545, :, 0] > 240)
    (top, left), (bottom, right) = np.add(white.min(axis=0), (202, 0)), np.add(white.max(axis=0), (202, 0))
    for move in [*replay.moves()][-40:-1]:
        outside = camera.still(move.after)[..., 0].copy()
        outside[top - 1 : bottom + 2, left - 1 : right + 2] = 0
        assert outside[202:540].max() < 90, "only the frame's glow"


def test_words_marks_exactly_the_words_that_stand():
    view = make_view(make_game("words", words=["cat", "tent"]))
    cells = [ord(letter) % 32 for letter in "x cat    e    nca  tcat  "]
    assert [cell for cell, tile in view.resting(cells).items() if tile.lift] == [
        2,
        3,
        4,
        9,
        14,
        19,
        20,
        21,
        22,
    ]


def contrast(first, second):
    """The ratio of the web's accessibility guidelines."""
    darker, lighter = sorted(
        ((np.divide(each, 255) + 0.055) / 1.055) ** 2.4 @ (0.2126, 0.7152, 0.0722) for each in (first, second)
    )
    return (lighter + 0.05) / (darker + 0.05)


def test_the_golds_are_shaded_so_that_digits_stand_out_with_no_outline():
    _, camera = staged("2048", [7, 8, 9, 10], [11, 0, 0, 0])
    frame, paints = camera.frame(0).astype(int), []
    for cell in range(5):
        x, y = map(round, camera.stage.view.layout.face_centre(cell))
        face, paint = frame[y - 12 : y + 12, x - 24 : x + 24].reshape(-1, 3), frame[y - 22, x]
        assert contrast(face.max(axis=0), paint) > 1.95, "the original's golds give 1.4 to 1.6"
        assert (face >= paint - 1).all(), "nothing on the face is darker than the tile"
        assert 36 < 360 * colorsys.rgb_to_hsv(*paint)[0] < 48, "it is still gold"
        paints.append(paint.sum())
    assert paints == sorted({*paints}, reverse=True)


@pytest.mark.parametrize("size", [(900, 320), (180, 700)])
@pytest.mark.parametrize("name", ["2048", "words"])
def test_the_background_has_no_edge_in_a_window_of_any_shape(name, size):
    (batch := Batch(make_game(name))).reset(0)
    frame = Camera(batch.game, size).still(batch.states[0]).astype(int)
    for line in (frame[-2], frame[:, 0]):
        assert np.abs(np.diff(line, axis=0)).max() <= 2


def test_a_hint_outlives_the_pointer_and_not_the_shot():
    view = make_view(make_game("bubble-shooter", continuous=True))
    view.draw_hint, view.draw_guide = mock.Mock(), mock.Mock()
    controls, state = view.controls(), object()
    controls.suggest(0.3, 0.0)
    for each in (state, state, object()):
        controls.feed(Input("hover", 20, 200))
        controls.draw(None, each, 0.0)
    assert view.draw_hint.call_args_list == [mock.call(None, state, 0.3)] * 2
    assert view.draw_guide.call_args.args[2] < 0


def test_letting_go_below_the_cannon_fires_nothing():
    controls, (x, y) = make_view(make_game("bubble-shooter")).controls(), bubble_shooter.CANNON
    for start, end, action in (
        ((x, 200), (x + 50, y + 9), None),
        ((x - 70, y + 30),) * 2 + (None,),
        ((9, y + 9), (x, 9), 40),
    ):
        assert [controls.feed(Input(*each)) for each in (("press", *start), ("release", *end))] == [
            None,
            action,
        ]


def test_dropped_bubbles_stay_between_the_walls():
    places = np.array([*map(bubble_shooter.between_walls, np.linspace(-60, 420, 481))])
    assert (places.min(), places.max()) == pytest.approx((26.3, 333.7), abs=1)
    assert np.abs(np.diff(places)).max() <= 1 + 1e-9


def test_bubble_versus_explains_its_bonus():
    replay = play_one(load_pair("bubble-versus", "greedy", "random"), 0, None)
    last, before = replay.last[0], [*replay.moves()][-3].after
    why, scores, shots = make_view(replay.game).ending_line(last).split("\n")
    bonus = int(scores.rpartition(" ")[2].replace(",", ""))
    assert (why, shots) == ("Player 2 crossed the line", f"for {bonus // 80} unused shots")
    assert 0 <= last.scores[0] - before.scores[0] - bonus < 300


def test_a_window_that_keeps_unchanged_runs_shows_what_a_whole_drawing_does():
    replay = play_one(load("bubble-shooter", "greedy"), 0, 1)
    (camera := Camera(replay.game, (90, 160))).still(replay.start[0])
    camera.stage.play(next(replay.moves()), 1.0)
    kept = []
    for now in (0, 0, 0, *np.arange(1, 2.4, 0.04), 0, 0):
        whole, painter = camera.frame(now), _painter()
        with mock.patch.object(painter, "_paint", wraps=painter._paint) as paint:
            painter.present(camera.size, camera.stage.backdrop, lambda c, now=now: camera.stage.draw(c, now))
        with mock.patch.object(painter, "_paint", return_value=painter._paint(*paint.call_args.args)):
            assert (camera.frame(now) == whole).all()
        kept.append(len(painter._kept_runs))
    assert len({*kept}) > 2
