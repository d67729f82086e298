"""Human mode and `swipegym play`, in a real window with real drags, clicks and keys."""

import gzip
import json
import math
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest
from desktop import App, eventually, linux_only, virtual_display
from harness import environment, example, run

from swipegym.agents import load
from swipegym.agents.evaluation.episodes import play_one
from swipegym.envs.registry import make_game
from swipegym.envs.replays.file import read_replay, write_replay
from swipegym.render.camera import Camera
from swipegym.render.games.bubble_shooter.view import CANNON
from swipegym.render.games.twenty48.cards import CARD
from swipegym.render.inspector.panel import AGENT
from swipegym.render.play import home
from swipegym.render.play.choices import Menu
from swipegym.render.play.inspector import BUTTONS
from swipegym.render.play.saves import Saves, slot_for
from swipegym.render.stage import make_view

pytestmark = linux_only

UP, RIGHT, DOWN, LEFT = range(4)
PLACES = home.pages()[0].places
LOOP = """
import json, sys, numpy as np, gymnasium as gym, swipegym.envs
env = gym.make(sys.argv[1], render_mode="human", **json.loads(sys.argv[2]))
env.reset(seed=0, options=json.loads(sys.argv[3]))
print("ready")
while (action := env.unwrapped.wait_for_action()) is not None:
    _, _, terminated, truncated, info = env.step(action)
    shown = {"action": np.asarray(action).item(), "score": info["score"], "cause": info["cause"] or None}
    print(json.dumps(shown))
    if terminated or truncated:
        env.reset()
env.close(), env.close()
"""
# Every swipe is legal on it for a good while.
OPEN_BOARD = np.diag([0, 1, 3, 5, 7, 0]).tolist()
PLAY = ("-m", "swipegym.scripts", "play")


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


def loop(display, env_id, board=None, window=(405, 720), **options):
    app = App(
        display, "-c", LOOP, env_id, json.dumps(options), json.dumps(board and {"board": board}), size=window
    )
    assert app.line() == "ready"
    app.window()
    return app


def move(app):
    return json.loads(app.line())


def row(index, count, has_line=False, is_ending=False):
    return Menu("", "line" * (has_line or is_ending), [None] * count, {"": ""} if is_ending else {}).rects[
        index
    ]


def menu_is_open(app, theme, count, has_line=False, is_ending=False):
    first = row(0, count, has_line, is_ending)
    return app.shows((first.x - 100, first.y + 8), theme.button)


def saved(name, **options):
    game = make_game(name, **options)
    with closing(Saves()) as saves:
        slot = slot_for(name, game)
        return saves.episode_in_progress(slot), saves.best_score(slot), saves.switches()


def moves_saved(name, **options):
    replay = saved(name, **options)[0]
    return replay.actions if replay else []


@pytest.mark.parametrize(
    "env_id",
    ["swipegym/2048-v0", "swipegym/Words-v0", "swipegym/BlackToWhite-v1", "swipegym/BlackToWhiteGrid-v0"],
)
def test_drags_and_keys_swipe_and_none_is_lost(display, env_id):
    with loop(display, env_id, **({} if "Black" in env_id else {"board": OPEN_BOARD, "size": 6})) as app:
        app.drag(0, 20), app.drag(-20, 0)
        app.drag(40, 10)
        assert move(app)["action"] == RIGHT, "the short drags did nothing"
        app.drag(-30, 40), app.drag(-100, 0), app.drag(5, -40)
        app.keys("Right", "s", "a", "Up", "d", "Down", "Left", "w")
        assert [move(app)["action"] for _ in range(11)] == [DOWN, LEFT, UP, *[RIGHT, DOWN, LEFT, UP] * 2]
        app.keys("Escape")
        assert app.ends() == (0, "")


def aim_at(point):
    return math.atan2(point[0] - CANNON[0], CANNON[1] - point[1]) / math.radians(80)


def test_aim_follows_the_pointer_and_keys_in_a_window_of_any_shape(display):
    with loop(display, "swipegym/BubbleShooter-v0", continuous=True) as app:
        app.xdotool("mousemove", *app.pixel(180, 100))
        app.keys("Left", "Left", "space")
        assert move(app)["action"] == pytest.approx(-2 / 80, abs=0.002)
        app.drag(-90, -45, start=(300, 400))
        assert move(app)["action"] == pytest.approx(aim_at((220, 360)), abs=0.01)
        theme = make_view(make_game("bubble-shooter")).theme
        for size in ((900, 500), (300, 900)):
            app.resize(*size)
            eventually(lambda: app.shows((323, 618), theme.button) and app.shows((37, 618), theme.button))
            assert app.picture()[2, 2] == pytest.approx(255 * np.array(theme.page[:3]), abs=1)
            app.click((60, 250))
            assert move(app)["action"] == pytest.approx(aim_at((60, 250)), abs=0.01)
        app.press_close_button()
        assert app.ends() == (0, "")


@pytest.mark.parametrize("scale", [1.25, 2])
@pytest.mark.slow
def test_swipes_buttons_and_aim_on_a_scaled_display(display, scale):
    def set_resources(text):
        subprocess.run(
            ["xrdb", "-nocpp", "-load"], input=text, text=True, env=environment(DISPLAY=display), check=True
        )

    size = (round(405 * scale), round(720 * scale))
    set_resources(f"Xft.dpi: {round(96 * scale)}\n")
    try:
        with loop(display, "swipegym/BlackToWhiteGrid-v0", window=size) as app:
            app.drag(round(27 * scale), 0), app.drag(-round(33 * scale), 0)
            assert move(app)["action"] == LEFT
            view = make_view(make_game("black-to-white-grid"))
            app.click(view.buttons["pause"])
            eventually(lambda: menu_is_open(app, view.theme, 4))
        with loop(display, "swipegym/BubbleShooter-v0", window=size) as app:
            app.click((300, 250))
            assert move(app)["action"] == round(40 + 40 * aim_at((300, 250)))
    finally:
        set_resources("Xft.dpi: 96\n")


def test_keep_playing_goes_on_past_2048_and_play_again_restarts(display):
    theme = make_view(make_game("2048")).theme
    with loop(display, "swipegym/2048-v0", [[10, 10, 0, 0], *[[0] * 4] * 3]) as app:
        app.keys("Left")
        eventually(lambda: menu_is_open(app, theme, 2, has_line=True))
        time.sleep(0.6)
        app.click(row(0, 2, has_line=True))
        assert move(app) == {"action": LEFT, "score": 2048, "cause": None}
        app.keys("Down")
        assert move(app) == {"action": DOWN, "score": 2048, "cause": None}
    with loop(display, "swipegym/2048-v0", [[0, 3, 4, 5], [6, 7, 8, 9], [3, 4, 5, 6], [7, 8, 9, 3]]) as app:
        app.keys("Left")
        eventually(lambda: menu_is_open(app, theme, 2, is_ending=True))
        time.sleep(0.6)
        app.click(row(1, 2, is_ending=True))
        eventually(
            lambda: app.shows((8, 8), theme.page, 1) and not menu_is_open(app, theme, 2, is_ending=True)
        )
        app.keys("Escape", "Up")
        eventually(lambda: menu_is_open(app, theme, 2, is_ending=True))
        app.keys("Return")
        assert move(app)["cause"] == "no_moves"


def test_every_button_works(display):
    env_id, view = "swipegym/2048-v0", make_view(make_game("2048"))
    with App(display, *PLAY) as app:
        app.window()
        eventually(lambda: app.shows((320, PLACES[0].y + 30), view.theme.page))
        app.click(PLACES[0])
        app.window("2048")
        eventually(lambda: app.shows((180, view.message_box.y + 11), view.theme.ink))  # The how-to.
        app.keys(*["Left", "Down", "Right", "Up"] * 4)
        eventually(lambda: saved(env_id)[1] and not app.shows((180, view.message_box.y + 11), view.theme.ink))

        app.click(view.buttons["hint"])
        eventually(lambda: app.shows(np.add(view.buttons["hint"][:2], (0, -24.5)), view.theme.ink))

        def choose(index):
            eventually(
                lambda: (
                    menu_is_open(app, view.theme, 6)
                    or app.shows(np.add(row(0, 6)[:2], (0, -38)), view.theme.panel)
                )
            )
            app.click(row(index, 6))

        app.click(view.buttons["pause"])
        choose(2), choose(3)
        eventually(lambda: saved(env_id)[2].items() >= {"music": False, "effects": False}.items())
        choose(4)
        path = app.line().removeprefix("Saved ")
        assert read_replay(Path(path))[1].actions == moves_saved(env_id)
        choose(0)

        played, best, _ = saved(env_id)
        for answer in (0, 1):
            app.click(view.buttons["new_game"])
            eventually(lambda: menu_is_open(app, view.theme, 2, has_line=True))
            assert moves_saved(env_id) == played.actions
            app.click(row(answer, 2, has_line=True))
            eventually(lambda: not menu_is_open(app, view.theme, 2, has_line=True))
        eventually(lambda: not moves_saved(env_id))
        assert saved(env_id)[1] == best == played.last["score"][0]

        app.keys("p")
        choose(5)
        eventually(lambda: app.shows((320, PLACES[2].y + 30), (0, 0, 0)))
        app.keys("Up", "Left", "Up", "Return")
        app.window("Bubble")
        app.keys("p", "Down", "Down", "Down", "Down", "Return")
        eventually(lambda: saved(env_id)[2].get("symbols"))
        app.keys("Escape", "Escape")
        assert app.ends() == (0, "")


@pytest.mark.parametrize(
    ("env_id", "stop"),
    [
        ("swipegym/2048-v0", "SIGKILL"),
        ("swipegym/Words-v0", "SIGINT"),
        ("swipegym/BlackToWhite-v0", "SIGKILL"),
        ("swipegym/BubbleShooter-v0", None),
    ],
)
def test_reopening_resumes_the_game(display, tmp_path, env_id, stop):
    options = {"continuous": True} if "Bubble" in env_id else {}
    keys = ["space"] * 2 if options else ["Left", "Down", "Right"]
    with App(display, *PLAY, env_id, "--seed", 3) as app:
        app.window(" - swipegym")
        app.keys(*keys)
        eventually(lambda: len(moves_saved(env_id, **options)) == len(keys))
        if stop:
            app.process.send_signal(signal.Signals[stop])
        else:
            app.press_close_button()
        assert "Traceback" not in app.ends()[1]
    before = saved(env_id, **options)[0]
    with App(display, *PLAY, env_id, "--save-replay", tmp_path / "game.replay") as app:
        app.window(" - swipegym")
        app.keys("Up")
        eventually(lambda: len(moves_saved(env_id, **options)) == len(keys) + 1)
        app.keys("Escape")
        assert app.ends() == (0, "")
    after = read_replay(tmp_path / "game.replay")[1]
    assert [move.after for move in after.moves()][-2] == before.last[0]


def test_a_seeded_game_and_an_idle_window_cost_no_saved_game_or_replay(display, tmp_path):
    env_id, view = "swipegym/BlackToWhiteGrid-v0", make_view(make_game("black-to-white-grid"))
    with closing(Saves()) as saves:
        saves.save_episode(
            slot_for(env_id, view.game), env_id, first := play_one(load(env_id, "greedy"), 5, 9)
        )
    (path := tmp_path / "mine.replay").write_text("mine")
    with App(display, *PLAY, env_id, "--seed", 1, "--save-replay", path, "--force") as app:
        app.window(" - swipegym")
        app.keys("p")
        eventually(lambda: menu_is_open(app, view.theme, 7))
        app.process.terminate()
        assert app.ends() == (128 + signal.SIGTERM, "")
    assert path.read_text() == "mine"
    with App(display, *PLAY, env_id, "--seed", 1) as app:
        app.window(" - swipegym")
        app.keys("Left")
        eventually(lambda: not app.shows((180, view.message_box.y + 11), view.theme.ink) and saved(env_id)[2])
        app.keys("p")
        eventually(lambda: menu_is_open(app, view.theme, 7))
        assert moves_saved(env_id) == first.actions
        app.click(row(4, 7))
        eventually(lambda: not menu_is_open(app, view.theme, 7))
        app.keys("Up")
        eventually(lambda: moves_saved(env_id) == [*first.actions, UP])
    with closing(Saves()) as saves:
        assert saves.another_episode(slot_for(env_id, view.game)).actions == [LEFT]


@pytest.mark.parametrize(("game", "size"), [("2048", "297x528"), ("bubble-versus", "440x391")])
def test_the_window_fits_a_small_screen(game, size):
    code = f"""
from swipegym.envs.registry import make_game
from swipegym.render.stage import Stage
from swipegym.render.play.devices.window import Window
window = Window()
window.show(Stage(make_game("{game}")).backdrop, lambda canvas: None)
print("shown"), __import__("time").sleep(90)
"""
    with virtual_display("500x600") as small, App(small, "-c", code) as app:
        assert app.line() == "shown"
        eventually(lambda: size.encode() in app.xdotool("getwindowgeometry", app.window()), 10)


def test_a_window_leaves_ctrl_c_to_python_though_pyglet_takes_it_on_a_mac(display):
    code = """
import signal, sys
def as_on_a_mac(event, details):
    if event == "exec" and details[0].co_filename.endswith("pyglet/app/__init__.py"):
        print("taken"), signal.signal(signal.SIGINT, print), signal.signal(signal.SIGTERM, print)
sys.addaudithook(as_on_a_mac)
from swipegym.render.play.devices.window import Window
Window()
print(print in (signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)))
"""
    assert run("-c", code, DISPLAY=display).stdout.split() == ["taken", "False"]


def test_timed_play_plays_down_for_you(display):
    def actions():
        with closing(Saves()) as saves:
            replay = saves.episode_in_progress(
                slot_for("swipegym/BlackToWhiteGrid-v0", make_game("black-to-white-grid")) + " timed"
            )
        return replay.actions if replay else []

    with App(display, *PLAY, "black-to-white-grid", "--timed") as app:
        app.window(" - swipegym")
        app.keys("Left")
        eventually(lambda: actions()[:2] == [LEFT, DOWN])


def inspecting(display, *arguments):
    app = App(display, "-m", "swipegym.scripts", *arguments, size=(810, 720))
    app.screens = 2
    return app


def panel_shows(app):
    pause = BUTTONS["pause"]
    return app.shows((pause.x + 180 - 17, pause.y), AGENT)


def test_watch_pauses_on_the_board_and_taking_over_saves_nothing(display):
    def board():
        return app.picture()[220:560, :405]

    def changes():
        first = board()
        time.sleep(0.5)
        return (board() != first).any()

    with closing(Saves()) as saves:
        mine = play_one(load("2048", "random", size=6), 5, 4)
        saves.save_episode(slot_for("swipegym/2048-v0", mine.game), "swipegym/2048-v0", mine)
    before = saved("swipegym/2048-v0", size=6)
    with inspecting(display, "watch", "2048", "--agent", "greedy", "--seed", 0, "-o", "size=6") as app:
        app.window("2048")
        eventually(changes)
        app.keys("9", "0", "Return")
        eventually(lambda: not changes())
        states = [*play_one(load("2048", "greedy", size=6), 0, 91).positions()][-3:]
        stills = [Camera(mine.game, (405, 720)).still(each[0])[220:560] for each in states]
        before_it, at_it, after_it = (np.abs(board() - still).mean() for still in stills)
        assert 2 * at_it < min(before_it, after_it)
        app.keys("t")
        eventually(lambda: not panel_shows(app))
        time.sleep(0.5)
        app.keys("Left", "Down", "Right", "Up", "p")
        app.screens, app.size = 1, (405, 720)
        eventually(lambda: menu_is_open(app, make_view(mine.game).theme, 6))
        app.click(row(4, 6))
        mixed = read_replay(Path(app.line().removeprefix("Saved ")))[1]
        assert len(mixed.actions) > 90 and [*mixed.positions()][89] == states[1]
        app.click(row(5, 6))
        app.screens, app.size = 2, (810, 720)
        eventually(lambda: panel_shows(app))
        app.keys("space")
        eventually(changes)
        app.keys("Escape")
        assert app.ends() == (0, "")
    after = saved("swipegym/2048-v0", size=6)
    assert (after[0].actions, after[1]) == (mine.actions, before[1])


def test_replay_shows_to_the_end_and_stops(display, tmp_path):
    write_replay(path := tmp_path / "a.replay", "swipegym/2048-v0", play_one(load("2048", "random"), 0, None))
    with inspecting(display, "replay", path, "--speed", 64) as app:
        app.window("2048")
        left, top = app.pixel(330, 143)
        # "THE END" is the only yellow in that part of the panel.
        eventually(lambda: (np.abs(app.picture()[top : top + 16, left:] - (255, 214, 10)).max(2) < 30).any())
        app.keys("Escape")
        assert app.ends() == (0, "")


def test_the_game_over_card_leads_to_a_review_and_back(display):
    theme = make_view(make_game("2048")).theme
    with App(display, *PLAY, "2048", "--seed", 1, "-o", "size=3") as app:
        app.window("2048")
        app.keys(*["Left", "Down", "Right", "Up"] * 4)
        eventually(lambda: app.keys("Left", "Up", "Right", "Down") or ending_card_shows(app, theme))
        time.sleep(0.6)
        best = saved("swipegym/2048-v0", size=3)[1]
        app.click(row(2, 5, is_ending=True))
        app.screens, app.size = 2, (810, 720)
        eventually(lambda: panel_shows(app))
        app.keys("Escape")
        app.screens, app.size = 1, (405, 720)
        eventually(lambda: ending_card_shows(app, theme))
        app.press_close_button()
        assert app.ends() == (0, "")
    assert saved("swipegym/2048-v0", size=3)[1] == best > 0


def ending_card_shows(app, theme):
    rows = (row(index, 5, is_ending=True) for index in range(5))
    return all(app.shows((each.x - each.width / 2 - 12, each.y), theme.panel, 3) for each in rows)


def test_closing_a_watched_window_does_not_stop_the_loop(display):
    code = """
import gymnasium as gym, swipegym.envs
envs = gym.make_vec("swipegym/2048-v0", 3, render_mode="human")
envs.reset(seed=0)
print("ready")
while not envs.batch.screen().closed:
    envs.step(envs.action_space.sample())
print(sum(envs.step(envs.action_space.sample())[2].sum() for _ in range(1000)) > 3)
envs.close()
"""
    with App(display, "-c", code) as app:
        assert app.line() == "ready"
        app.press_close_button()
        assert (app.line(), app.ends()) == ("True", (0, ""))


def test_gymnasium_checker_passes_with_a_display(display):
    code = "import gymnasium as gym, swipegym.envs\nfrom gymnasium.utils.env_checker import check_env\n"
    run(
        "-W",
        "error::UserWarning",
        "-c",
        code + "check_env(gym.make('swipegym/Words-v0').unwrapped)",
        DISPLAY=display,
    )


def test_play_says_that_it_needs_a_display():
    done = run(*PLAY, "2048", check=False)
    assert (done.returncode, "needs a display" in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_a_duel_is_answered_saved_and_resumed(display):
    slot = slot_for("swipegym/Duel-v0", make_game("duel", game="words")) + " in seat 0 against greedy"

    def moves():
        with closing(Saves()) as saves:
            return getattr(saves.episode_in_progress(slot), "actions", [])

    for key, count in (("Left", 2), ("Up", 4)):
        with App(display, *PLAY, "words", "--versus", "greedy", *(["--seed", 1] * (count == 2))) as app:
            app.window("Words duel")
            app.keys(key)
            eventually(lambda count=count: len(moves()) == count)
            app.keys("Escape")
            assert app.ends() == (0, "")
    assert moves()[::2] == [LEFT, UP]


def played_by_hand(display, tmp_path, arguments, act, moves, screens=1):
    path = tmp_path / "match.replay"
    with App(
        display, *PLAY, *arguments.split(), "--seed", 0, "--save-replay", path, size=(405 * screens, 720)
    ) as app:
        app.screens, window = screens, app.window()
        eventually(lambda: f"{405 * screens}x720".encode() in app.xdotool("getwindowgeometry", window))

        def saved_moves():
            if not (file := tmp_path / "swipegym" / "saves.sqlite").exists():
                return 0
            with closing(sqlite3.connect(file)) as database, suppress(sqlite3.OperationalError):
                for (data,) in database.execute("SELECT replay FROM games"):
                    return len(json.loads(gzip.decompress(data))["actions"])

        act(app, saved_moves)
        eventually(lambda: saved_moves() == moves)
        app.keys("Escape")
        assert app.ends() == (0, "")
    return read_replay(path)[1]


def test_a_person_places_tiles_by_pointer_and_keys(display, tmp_path):
    view = make_view(make_game("adversarial-2048"))

    def place(app, saved_moves):
        eventually(lambda: saved_moves() == 1)
        app.click(view.choices[1]), app.click(view.board.layout.floor_centre(5))
        eventually(lambda: saved_moves() == 3)
        app.keys("Right", "Down", "Down", "Down", "Left", "Up", "Up", "space")

    replay = played_by_hand(display, tmp_path, "adversarial-2048 --second --versus greedy", place, 5)
    assert replay.actions[1::2] == [view.game.placing(5, 1), view.game.placing(10, 0)]


def test_a_person_aims_on_the_left_board_of_a_wide_window(display, tmp_path):
    def shoot(app, _):
        app.click((100 - 180, 200))

    replay = played_by_hand(display, tmp_path, "bubble-shooter --versus greedy", shoot, 2, screens=2)
    assert replay.actions[0] == pytest.approx(aim_at((100, 200)), abs=0.01)


def test_a_tap_game_with_no_view_of_its_own_is_played_by_mouse_and_keys(display):
    board = [
        [1, 1, 2, 3, 4, 2, 1, 1],
        *[[2 + (row + column) % 3 for column in range(8)] for row in range(6)],
        [1] * 8,
    ]
    with example("collapse") as env_id:
        view = make_view(make_game(env_id))
    with loop(display, f"collapse:{env_id}", board) as app:
        app.click(view.layout.face_centre(1))
        assert move(app) == {"action": 1, "score": 2, "cause": None}
        app.keys(*["Down"] * 7, "space")
        assert (move(app)["action"], app.keys("Escape"), app.ends()) == (57, None, (0, ""))


def test_a_cube_is_played_by_mouse_and_keys_from_any_side(display):
    board, view = np.zeros((3, 3, 3), int), make_view(make_game("2048-3d"))
    board[0, 0, 0], board[1, 1, 1], board[2, 2, 2], board[0, 2, 1], board[2, 1, 0] = 5, 7, 9, 11, 13
    with loop(display, "swipegym/2048-3D-v0", board.tolist()) as app:
        actions = []
        for gesture in (
            lambda: app.click(view.buttons["front"]),
            lambda: app.keys("e"),
            lambda: app.keys("q"),
            lambda: app.click(view.buttons["back"]),
            lambda: app.keys("a"),
            lambda: (app.drag(-112, 0, view.layout.dial[:2]), app.drag(60, 0)),
            lambda: (app.click(view.layout.dial), app.drag(60, 0)),
            lambda: app.drag(0, -60),
            lambda: app.drag(-45, 45),
        ):
            gesture()
            actions.append(move(app)["action"])
        assert actions == [4, 5, 4, 5, LEFT, UP, RIGHT, 4, DOWN]
        time.sleep(1)
        before = app.picture()
        app.xdotool("keydown", "j")
        eventually(lambda: (app.picture() != before).any(axis=2).mean() > 0.15)
        app.xdotool("keyup", "j")


@pytest.mark.slow
def test_a_square_of_squares_is_played_by_mouse_and_keys(display):
    view, board = make_view(make_game("2048-4d")), np.zeros((4, 4, 2, 2), int)
    board[1, 1, 0, 0], board[2, 2, 1, 1] = 7, 9
    with loop(display, "swipegym/2048-4D-v0", board.tolist(), shape="4x4x2x2") as app:
        app.keys("a", "d", "w", "s", "Left", "Right")
        assert [move(app)["action"] for _ in range(6)] == [4, 5, 6, 7, LEFT, RIGHT]
        for name in ("west", "east", "north", "south"):
            app.click(view.buttons[name])
            assert view.game.action_names[move(app)["action"]] == name


@pytest.mark.slow
def test_escape_goes_back_one_menu_at_a_time(display):
    theme = make_view(make_game("2048")).theme
    with loop(display, "swipegym/2048-v0", [[1, 1, 0, 0], *[[0] * 4] * 3]) as app:
        app.keys("Left")
        assert move(app)["action"] == LEFT  # With no score yet, New Game would ask nothing.
        app.keys("p")
        eventually(lambda: menu_is_open(app, theme, 4))
        app.click(row(1, 4))
        eventually(lambda: menu_is_open(app, theme, 2, has_line=True))
        app.keys("Escape")
        eventually(lambda: app.shows(np.add(row(1, 4)[:2], (-100, 8)), theme.button))
        app.keys("Escape")
        eventually(lambda: not menu_is_open(app, theme, 4))
        app.keys("Right")
        assert move(app)["action"] == RIGHT
        app.keys("Escape")
        assert app.ends() == (0, "")


@pytest.mark.slow
def test_a_cold_start_animates_drops_early_keys_and_answers_escape(display, tmp_path):
    def changes():
        first = app.picture()
        time.sleep(0.2)
        return (app.picture() != first).any()

    with App(display, *PLAY, "bubble-shooter", "--versus", "search", NUMBA_CACHE_DIR=tmp_path / "a") as app:
        app.window()
        eventually(lambda: app.picture()[445:490].max() > 150)  # It says that this happens once.
        eventually(changes)
        app.keys("Escape")
        assert (app.ends(), [*tmp_path.glob("a/**/_search_each*")]) == ((0, ""), [])
    with App(display, *PLAY, "2048", "--seed", 0, NUMBA_CACHE_DIR=tmp_path / "b") as app:
        app.window()
        app.keys("Left", "Up", "Right")
        app.window("2048")
        app.keys("Down")
        assert eventually(lambda: moves_saved("swipegym/2048-v0")) == [DOWN]


@pytest.mark.slow
def test_the_home_menu_has_matches_and_imported_games(display):
    with App(display, *PLAY, "--import", "fibonacci") as app:
        app.window()
        eventually(lambda: app.shows((320, PLACES[0].y + 30), CARD.colours[0]))
        app.click(home.tabs(3)[1])
        app.process.send_signal(signal.SIGSTOP)  # As on a busy machine, the keys all arrive in one frame.
        app.keys("Return", "Escape", "Return", "Up", "Return")  # Back from the levels, and then Easy.
        app.process.send_signal(signal.SIGCONT)
        app.window("2048 duel")
        app.keys("Left", "Down")
        with closing(Saves()) as saves:
            slot = slot_for("swipegym/Duel-v0", make_game("duel")) + " in seat 0 against random"
            eventually(lambda: saves.episode_in_progress(slot))
        app.keys("p", "Up", "Return")
        eventually(lambda: app.shows((320, PLACES[2].y + 30), (0, 0, 0)))
        app.keys("Right", "Return")
        app.window("2584")
