"""What the frames show."""

from unittest import mock

import av
import gymnasium as gym
import numpy as np
import pytest
from gymnasium.wrappers import AddRenderObservation, RecordVideo, vector
from harness import every_id, load_pair
from stable_baselines3.common.vec_env import VecVideoRecorder

from swipegym.agents import load, make_vec_env
from swipegym.agents.evaluation.episodes import play_one
from swipegym.agents.players import load_players
from swipegym.envs.registry import make_game
from swipegym.envs.replays.replay import play_move
from swipegym.envs.state.reader import reader_of
from swipegym.render.camera import Camera, render_frame
from swipegym.render.drawing import widgets
from swipegym.render.games.black_to_white.motion import BoxMotion, resting_cubes
from swipegym.render.games.bubble_shooter import view as bubble_shooter
from swipegym.render.games.bubble_shooter.colours import CANDY
from swipegym.render.stage import Stage, make_view

TILE_COLOURS = "eee4da ede0c8 f2b179 f59563 f67c5f f65e3b edcf72 edcc61 edc850 edc53f edc22e 3c3a32 3c3a32"
GOLDS = range(6, 11)


def picture(env_id, board, **options):
    env = gym.make(env_id, render_mode="rgb_array", **options)
    env.reset(
        seed=0, options={"board": board, **dict.fromkeys(reader_of(env.unwrapped.game).board_extras, 0)}
    )
    return env.render().astype(int), make_view(env.unwrapped.game)


def at(frame, point):
    return frame[round(point[1]), round(point[0])]


def rgb(code):
    return list(bytes.fromhex(code))


def test_2048_shows_each_tile_in_its_colour_at_its_place():
    frame, view = picture("swipegym/2048-v0", np.append(np.arange(1, 14), [0] * 3).reshape(4, 4))
    assert frame.shape == (640, 360, 3)
    assert frame[3, 3].tolist() == rgb("faf8ef")
    for cell, code in enumerate(TILE_COLOURS.split()):
        x, y = view.layout.face_centre(cell)
        if cell not in GOLDS:
            assert at(frame, (x, y - 22)) == pytest.approx(rgb(code), abs=1)
        face = frame[round(y) - 8 : round(y) + 8, round(x) - 20 : round(x) + 20].reshape(-1, 3)
        assert np.abs(face - rgb("776e65" if cell < 2 else "f9f6f2")).sum(axis=1).min() < 30, "its number"
    assert at(frame, view.layout.floor_centre(15)) == pytest.approx(rgb("cdc1b4"), abs=1)
    corners = np.array([view.layout.face_centre(cell) for cell in (0, 3, 12)])
    assert corners[1, 0] - corners[0, 0] > 200 and corners[2, 1] - corners[0, 1] > 150


def test_words_shows_different_letters_on_cream_tiles():
    frame, view = picture("swipegym/Words-v0", [[9, 23, 0, 0, 0], *[[0] * 5] * 4])
    ink = []
    for cell in range(3):
        x, y = map(round, view.layout.face_centre(cell))
        ink.append((np.abs(frame[y - 18 : y + 10, x - 20 : x + 12] - rgb("5c4b3a")).sum(axis=2) < 60).sum())
    assert ink[1] > 2 * ink[0] > ink[2] == 0, "W has more ink than I"
    assert at(frame, np.add(view.layout.face_centre(0), (-14, 5))) == pytest.approx(rgb("fbeed2"), abs=2)


@pytest.mark.parametrize("env_id", ["swipegym/BlackToWhite-v0", "swipegym/BlackToWhiteGrid-v0"])
def test_black_to_white_is_strictly_grey_with_a_pattern_on_each_tile(env_id):
    frame, view = picture(env_id, [*[[0] * 5] * 4, [2, 0, 5, 0, 0]])
    assert (np.ptp(frame, axis=2) == 0).all()
    env = gym.make(env_id).unwrapped
    env.reset(options={"board": [*[[0] * 5] * 4, [2, 0, 5, 0, 0]]})
    ring, square = map(view.face_centre, resting_cubes(env.batch.states[0]).values())
    assert ring[0] < square[0] and ring[1] > 420
    assert [at(frame, point)[0] > 200 for point in (ring, np.add(ring, (12, 0)), square)] == [
        True,
        False,
        False,
    ]
    assert frame[300, 180, 0] == 0


@pytest.mark.parametrize("symbols", [False, True])
def test_bubbles_show_their_colours_and_symbols(symbols):
    board = np.zeros((15, 11), int)
    board[:2, :6] = np.arange(1, 7)
    frame, _ = picture("swipegym/BubbleShooter-v0", board, render_symbols=symbols)
    candy = np.array([colour[:3] for colour in CANDY.values()]) * 255
    for cell in np.flatnonzero(board):
        x, y = bubble_shooter.PLACES[0][cell]
        assert np.abs(candy - at(frame, (x + 3, y - 10))).sum(axis=1).argmin() + 1 == board.flat[cell]
        middle = frame[round(y) - 5 : round(y) + 5, round(x) - 5 : round(x) + 5]
        assert (middle.max(axis=2).min() < 130) == symbols


def test_other_shapes_are_letterboxed_not_stretched():
    board = np.arange(16).reshape(4, 4)
    portrait, square = (
        picture("swipegym/2048-v0", board, render_size=size)[0] for size in ((360, 640), (640, 640))
    )
    assert np.abs(square[:, 140:500] - portrait).max() <= 2
    assert (square[:, :100] == square[:, :1]).all() and square[0, 0].tolist() == rgb("faf8ef")


@every_id
def test_a_move_begins_and_ends_on_the_still_pictures_and_moves_between_them(env_id):
    replay = play_one(load(env_id, "greedy"), 1, 12)
    camera = Camera(replay.game, (180, 320))
    camera.stage.show(replay.start[0])
    for index, move in enumerate(replay.moves()):
        before, now = camera.frame(10.0 * index).astype(int), 10.0 * index
        camera.stage.play(move, now)
        assert np.abs(camera.frame(now) - before).mean() < 0.2
        camera.stage._flourishes = []
        seconds = camera.stage.rests_at - now
        frames = [
            camera.frame(now + seconds * share).astype(int) for share in (0.1, 0.2, 0.4, 0.6, 0.999, 1.0)
        ]
        assert np.abs(frames[-1] - frames[-2]).mean() < 0.5
        assert len({frame.tobytes() for frame in frames}) >= 4


def test_2048_tiles_glide_grow_and_swell():
    env = gym.make("swipegym/2048-v0").unwrapped
    env.reset(seed=0, options={"board": [[0] * 4, [5, 0, 0, 5], [0] * 4, [0] * 4]})
    camera = Camera(env.game, (360, 640))
    camera.stage.show(env.batch.get_state()[0])
    camera.stage.play(play_move(env.batch, 3), 0.0)
    camera.stage._flourishes = []

    def reddish(time):
        frame = camera.frame(time)[200:480].astype(int)
        return np.nonzero(frame[..., 0] - frame[..., 2] > 110)[1]

    rights = [reddish(time).max() for time in (0, 0.03, 0.06, 0.099)]
    assert rights == sorted(rights, reverse=True) and rights[0] - rights[-1] > 200
    widest = max(np.ptp(reddish(time)) for time in np.arange(0.1, 0.3, 0.02))
    assert widest / np.ptp(reddish(0.3)) == pytest.approx(1.2, abs=0.03)


def test_the_physics_animation_is_the_motion_that_pymunk_computed():
    replay = play_one(load("black-to-white", "random"), 0, 30)
    before = replay.start[0]
    for move in replay.moves():
        cubes, _ = BoxMotion(before, move.events).at(99)
        rest = resting_cubes(before := move.after)
        assert cubes.keys() == rest.keys()
        assert [cubes[body][:3] for body in rest] == [
            pytest.approx(rest[body][:3], abs=0.01) for body in rest
        ]


@every_id
def test_buttons_are_big_enough_to_touch(env_id):
    assert all(min(rect.width, rect.height) >= 44 for rect in make_view(make_game(env_id)).buttons.values())


@every_id
def test_pixel_observations(env_id):
    env = AddRenderObservation(gym.make(env_id, render_mode="rgb_array", render_size=(84, 84)))
    first, _ = env.reset(seed=0)
    later = [env.step(action)[0] for action in (1, 2, 3, 0)][-1]
    assert (first.shape, first in env.observation_space, (first != later).any()) == ((84, 84, 3), True, True)


@pytest.mark.filterwarnings("ignore:.*Overwriting existing videos")
def test_the_libraries_recorders_write_videos(tmp_path):
    options = {"render_mode": "rgb_array", "render_size": (90, 160)}
    single = RecordVideo(gym.make("swipegym/Words-v0", **options), tmp_path / "single", video_length=5)
    batched = vector.RecordVideo(
        gym.make_vec("swipegym/2048-v0", 4, **options), tmp_path / "vector", video_length=5
    )
    native = make_vec_env("bubble-shooter", 64, render_envs=4, render_size=(90, 160))
    for env in (single, batched, VecVideoRecorder(native, tmp_path / "sb3", lambda step: step == 0, 5)):
        env.reset()
        for step in range(8):
            env.step(np.full(env.num_envs, step % 4) if hasattr(env, "num_envs") else step % 4)
        env.close()
    for name, width in (("single", 90), ("vector", 180), ("sb3", 180)):
        with av.open(next((tmp_path / name).glob("*.mp4"))) as video:
            frames = list(video.decode(video=0))
        assert len(frames) >= 5
        assert (frames[0].width, frames[0].height) == (width, width * 16 // 9)


@pytest.mark.filterwarnings("ignore:.*Overwriting existing videos")
@pytest.mark.parametrize(("envs", "first_only", "size"), [(20, False, (20 * 36 * 64)), (4096, True, 36 * 64)])
def test_gymnasiums_recorder_takes_a_batch_of_any_size(tmp_path, envs, first_only, size):
    batch = gym.make_vec("swipegym/2048-v0", envs, render_mode="rgb_array", render_size=(36, 64))
    recorder = vector.RecordVideo(batch, tmp_path, record_first_only=first_only)
    recorder.reset(seed=0)
    frames, single = (
        batch.render(),
        gym.make("swipegym/2048-v0", render_mode="rgb_array", render_size=(36, 64)),
    )
    recorder.step(np.ones(envs, int))
    recorder.close()
    single.reset(seed=envs - 1)
    assert (frames[-1] == single.render()).all(), "a frame shows the moment at which it was asked for"
    with av.open(next(tmp_path.glob("*.mp4"))) as video:
        assert video.streams.video[0].width * video.streams.video[0].height == size


def test_bubble_versus_draws_each_board_as_it_looks_alone_side_by_side():
    state = play_one(load_pair("bubble-versus", "greedy", "random"), 0, 12).last[0]
    game = make_game("bubble-versus")
    both, alone = Camera(game, (720, 640)).still(state).astype(int), Camera(game.base, (360, 640))
    for seat in range(2):
        side, own, other = both[90:560, 360 * seat :][:, :360], state.boards[seat], state.boards[1 - seat]
        assert (
            np.abs(side - alone.still(own)[90:560]).max()
            <= 2
            < np.abs(side - alone.still(other)[90:560]).max()
        )


@pytest.mark.parametrize("name", ["2048", "words", "black-to-white-grid"])
def test_a_duel_shows_each_score_in_its_own_box(name):
    replay = play_one(load_pair("duel", "random", "random", game=name), 0, 4)
    camera = Camera(replay.game, (360, 640))
    for seat, box in enumerate(camera.stage.view.score_boxes):
        richer = replay.last.copy()[0]
        richer.scores[seat] += 700
        changed = np.argwhere((camera.still(richer) != camera.still(replay.last[0])).any(axis=2))
        assert len(changed) and all(box.holds(x, y) for y, x in changed)


def covered(first, second):
    return np.abs(first.astype(int) - second).max(axis=2) > 24


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in ("2048", "2048-3d", "2048-4d", "words", "black-to-white", "bubble-shooter")),
        *(("duel", {"game": name}) for name in ("2048", "words", "black-to-white-grid")),
        *((name, {}) for name in ("adversarial-2048", "bubble-versus")),
    ],
)
def test_tips_and_hints_cover_nothing(name, options):
    agents = load_players(name, "random", None, options).agents
    state = play_one(agents, 0, 20).last[0]
    camera = Camera(agents.game)
    view, plain = camera.stage.view, camera.still(state)
    for line in view.how_to.splitlines():
        with_tip = render_frame(
            camera.size,
            camera.stage.backdrop,
            lambda canvas, line=line: (
                camera.stage.draw(canvas, 0),
                widgets.note(canvas, view.theme, view.message_box, line),
            ),
        )
        under = plain[covered(with_tip, plain)]
        assert len(under) > 3000 and np.ptp(under, axis=0).max() < 24, "there is only the page under a tip"
    if "bubble" not in name:
        (controls := view.controls()).suggest(0, 0.0)
        with_hint = render_frame(
            camera.size,
            camera.stage.backdrop,
            lambda canvas: (camera.stage.draw(canvas, 0), controls.draw(canvas, state, 0.5)),
        )
        around = view.buttons["hint"]._replace(width=56, height=56)
        changed = np.argwhere(covered(with_hint, plain))
        assert len(changed) > 500 and all(around.holds(x, y) for y, x in changed)


@pytest.mark.parametrize("name", ["duel", "adversarial-2048", "bubble-versus"])
def test_a_match_is_headed_by_its_players_its_rounds_and_the_opponents_last_move(name):
    replay = play_one(load_pair(name, "greedy", "random"), 0, 3)
    (stage := Stage(replay.game)).show(replay.start[0])
    stage.view.take_seat(0)
    stage.view.name_players(["You", "runs/mine"])
    for move in replay.moves():
        stage.play(move, 0.0)
    canvas = mock.MagicMock()
    stage.backdrop.draw(canvas), stage.draw(canvas, 9.0)
    texts = [call.args[0] for call in canvas.text.call_args_list]
    reply = stage.view.name_action(replay.actions[1])
    rounds = {"duel": ["ROUNDS LEFT", "99"], "bubble-versus": ["ROUNDS LEFT", "399"]}.get(
        name, ["ROUND", "2"]
    )
    players = ["YOU (SLIDER)", "RUNS/MINE (PLACER)"] if "adversarial" in name else ["YOU", "RUNS/MINE"]
    assert {*players, *rounds} <= {*texts} and not any("Goal" in text for text in texts)
    told = f"{players[1].lower()} {'aimed at' if 'bubble' in name else 'played'} {reply}"
    assert told in " ".join(texts)


def test_the_ending_card_has_statistics():
    replay = play_one(load("2048", "random"), 0, None)
    (stage := Stage(replay.game)).show(last := replay.last[0])
    stage.draw(canvas := mock.MagicMock(), 0.0)
    moves, top = len(replay.actions), 2 ** int(last.cells.max())
    figures = ["TOP TILE", str(top), "MOVES", str(moves), "POINTS A MOVE", f"{last.score / moves:.1f}"]
    assert [call.args[0] for call in canvas.text.call_args_list][-6:] == figures
