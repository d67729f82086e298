"""The inspector's timeline, judge and controls, in a window that draws off screen."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest

import swipegym
from swipegym.agents.evaluation.episodes import play_one, start_episode
from swipegym.agents.players import load_players
from swipegym.envs.registry import find_spec
from swipegym.render.camera import render_frame
from swipegym.render.controls import Input
from swipegym.render.inspector import timeline as timeline_module
from swipegym.render.inspector.panel import Opinion, figure
from swipegym.render.inspector.scene import InspectedScene
from swipegym.render.inspector.timeline import WORST_COUNT, Timeline
from swipegym.render.play.inspector import BUTTONS, Exit, Inspector
from swipegym.scripts.judges import load_judge

SIZE = (720, 640)


def timeline_of(name, agent, moves, judge=None, versus=None, seat=None, **options):
    env_id, agents, _, names = load_players(name, agent, versus, options)
    replay = play_one(agents, 0, moves, names, with_values=True)
    (timeline := Timeline(replay, load_judge(env_id, replay.game, judge), judged_seat=seat)).finish()
    return timeline


def inspector_of(timeline, **options):
    window = SimpleNamespace(held=set(), skip_frame=lambda: None, show=lambda backdrop, draw: None)
    quiet = dict.fromkeys(("is_on", "toggle", "toggle_sound", "tap", "play"), lambda *_: False)
    return Inspector(SimpleNamespace(window=window, has_sound=True, **quiet), timeline, **options)


def press(inspector, *kinds):
    for kind in kinds:
        inspector.handle(Input(kind))
    return inspector.scene.position


def click(inspector, x, y):
    for kind in ("press", "release"):
        inspector.handle(Input(kind, x + inspector.scene.panel_shift, y))
    return inspector.scene.position


def picture(scene, position):
    scene.show(position)
    return render_frame(SIZE, scene.backdrop, lambda canvas: scene.draw(canvas, 0.0))


def texts(scene, position, monkeypatch):
    written = []
    with monkeypatch.context() as patch:
        patch.setattr(
            "swipegym.render.drawing.canvas.Canvas.text", lambda _, text, *a, **k: written.append(text)
        )
        picture(scene, position)
    return written


def points_in_line(line):
    runs = itertools.groupby(filter(None, line))
    return sum(len([*run]) // 2 * 2 ** (exponent + 1) for exponent, run in runs)


def test_the_worst_moves_are_those_that_gave_up_most():
    """`greedy` judges by a move's own points, which are easy to count."""
    timeline, losses = timeline_of("2048", "random", None, "greedy"), []
    for state, action in zip(timeline.states, timeline.replay.actions, strict=False):
        board = state["cells"].reshape(4, 4)
        points = [sum(map(points_in_line, lines.tolist())) for lines in (board.T, board) * 2]
        losses.append(max(points) - points[action])
    assert [timeline.verdicts[move].loss for move in range(timeline.last)] == losses
    assert timeline.worst == sorted(range(len(losses)), key=lambda move: -losses[move])[:WORST_COUNT]
    assert timeline_of("2048", "greedy", 60, "greedy").worst == []


def test_a_review_of_a_match_marks_only_the_persons_moves():
    timeline = timeline_of("2048", "random", 80, "greedy", versus="random", seat=1)
    assert {timeline.mover(move) for move in timeline.worst} == {1}


def test_a_continuous_aim_is_judged_as_the_angle_that_does_the_same():
    timeline = timeline_of("bubble-shooter", "greedy", 12, "greedy", continuous=True)
    assert [(each.played is None, each.loss) for each in timeline.verdicts.values()] == [(False, 0)] * 12
    assert timeline_of("bubble-shooter", "random", 12, "greedy", continuous=True).worst


@pytest.mark.parametrize("agent", ["search", "ppo"])
def test_watching_shows_the_episode_that_evaluate_plays(agent):
    result = swipegym.evaluate("2048", agent, episodes=1, max_episode_steps=40)
    replay = play_one(swipegym.load("2048", agent), result["seeds"][0], 40, with_values=True)
    assert replay.last["score"][0] == result["scores"][0]
    assert [replay.values[move][action] for move, action in enumerate(replay.actions)] == [
        values.max() for values in replay.values.values()
    ]


def test_an_episode_is_played_only_so_far_ahead(monkeypatch):
    monkeypatch.setattr(timeline_module, "_MOST_AHEAD", 10)
    replay, upcoming = start_episode(swipegym.load("2048", "greedy"), 0, None)
    (timeline := Timeline(replay, None, upcoming)).work(5, 60.0)
    assert (timeline.last, timeline.is_complete, timeline.has_work(5), timeline.has_work(6)) == (
        15,
        False,
        False,
        True,
    )


def test_keys_step_and_jump_and_the_board_follows():
    inspector = inspector_of(timeline := timeline_of("2048", "greedy", 50))
    assert [press(inspector, key) for key in ("right", "right", "left", "left", "left")] == [1, 2, 1, 0, 0]
    assert not inspector.is_playing
    assert press(inspector, "digit 3", "digit 9", "erase", "digit 7", "confirm") == 37
    assert inspector.scene.stage.state == [*timeline.replay.moves()][36].after
    assert press(inspector, "digit 1", "escape") == 37 and inspector._exit is None
    assert press(inspector, "digit 9", "digit 9", "confirm") == press(inspector, "first", "last") == 50
    assert (press(inspector, "confirm"), inspector.is_playing) == (0, True), "at the end, it plays again"


def test_the_pointer_scrubs_and_presses_buttons():
    inspector = inspector_of(timeline := timeline_of("2048", "random", 100, "greedy"))
    panel = inspector.scene.panel
    far_from_marks = max(range(100), key=lambda move: min(abs(move - worst) for worst in timeline.worst))
    assert click(inspector, panel.x_of(far_from_marks), panel.graph.y) == far_from_marks
    click(inspector, *BUTTONS["first"][:2])
    inspector.handle(Input("press", inspector.scene.panel_shift + 100, panel.graph.y))
    inspector.handle(Input("drag", 5000, 0))
    assert inspector.scene.position == 100
    inspector.handle(Input("release", 5000, 0))
    in_order = sorted(timeline.worst)
    assert [click(inspector, *BUTTONS["back"][:2]) for _ in range(9)] == [*in_order, in_order[0]]
    assert click(inspector, *BUTTONS["front"][:2]) == in_order[-1]


def test_a_finished_episode_cannot_be_taken_over():
    inspector = inspector_of(timeline_of("2048", "random", None))
    press(inspector, "last", "take_over")
    assert inspector._exit is None
    press(inspector, "left", "take_over")
    assert inspector._exit == Exit.TAKE_OVER


def test_a_review_opens_paused_on_the_worst_move():
    inspector = inspector_of(timeline := timeline_of("2048", "random", None, "greedy"), is_review=True)
    inspector.frame()
    assert (inspector.scene.position, inspector.is_playing) == (timeline.worst[0], False)


def test_the_panel_names_the_agent_the_move_and_the_end(monkeypatch):
    scene = InspectedScene(timeline := timeline_of("2048", "greedy", None))
    names, replay = timeline.replay.game.action_names, timeline.replay
    move = next(move for move, values in replay.values.items() if np.isinf(values).any() and values.max() > 4)
    written = texts(scene, move, monkeypatch)
    assert {f"Move {move} of {timeline.last}", f"Last move: {names[replay.actions[move - 1]]}"} < {*written}
    assert {"greedy", "points", "illegal", f"{replay.values[move].max():.0f}"} < {*written}
    assert "THE END" not in written
    assert {"THE END", "No moves left"} < {*texts(scene, timeline.last, monkeypatch)}


def test_bubble_shooter_shows_its_values_as_a_fan():
    timeline = timeline_of("bubble-shooter", "greedy", 3)
    with_fan = picture(InspectedScene(timeline), 1)
    timeline.replay.values.clear()
    rows, columns = np.nonzero((with_fan != picture(InspectedScene(timeline), 1)).any(axis=2)[:, :360])
    assert len(rows) > 2000 and columns.min() < 130 and columns.max() > 230


@pytest.mark.parametrize("name", ["words", "black-to-white", "2048-3d", "adversarial-2048", "bubble-versus"])
def test_every_kind_of_game_can_be_inspected(name):
    versus = "random" if find_spec(name).id.endswith(("Versus-v0", "Adversarial2048-v0")) else None
    scene = InspectedScene(timeline_of(name, "greedy", 4, "greedy", versus))
    assert (picture(scene, 0) != picture(scene, 2)).any(axis=2).mean() > 0.005
    assert all(scene.panel.opinions(move) for move in range(scene.timeline.last))


def test_values_are_written_and_scaled_for_reading():
    cases = [(0.5, "probabilities"), (0.012, "probabilities"), (1e-9, "probabilities"), (-12345.6, "points")]
    assert [figure(*case) for case in cases] == ["50%", "1.2%", "<0.1%", "−12,346"]
    shares = Opinion("", "points", np.array([10.0, -np.inf, 30.0, 15.0]), None).shares()
    np.testing.assert_array_equal(shares, [0, np.nan, 1, 0.25])
