"""Where the boards lie on screen, what can be seen of them, and how they are steered."""

import sys
from unittest import mock

import numpy as np
import pytest

from swipegym.envs.batch import Batch
from swipegym.envs.registry import make_game
from swipegym.envs.replays.replay import play_move
from swipegym.render.camera import Camera
from swipegym.render.controls import Input
from swipegym.render.play.devices.gamepads import Gamepads
from swipegym.render.stage import make_view

RED = [0xF6, 0x5E, 0x3B]


def faces_in_sight(camera, game, cells):
    """For each cell, whether its whole face shows red when it holds a 64 among these other tiles."""
    layout, state = camera.stage.view.layout, np.zeros(1, game.state_type)
    half = 0.35 * layout.pitch
    corners = np.array([(x, y) for x in (-half, half) for y in (-half, half)]) @ np.reshape(
        layout.space.axes, (2, 2)
    )
    for cell in range(game.cell_count):
        state["cells"] = cells
        state["cells"][0, cell] = 6
        xs, ys = (2 * (corners + layout.face_centre(cell))).astype(int).T
        yield np.abs(camera.still(state[0])[ys, xs].astype(int) - RED).max() < 40


@pytest.mark.parametrize(("turn", "tilt"), [(0, 0), (45, 0), (100, 30), (215, -20)])
@pytest.mark.slow
def test_no_cube_hides_a_number_wherever_the_camera_is(turn, tilt):
    camera = Camera(game := make_game("2048-3d"), (720, 1280))
    camera.stage.view.layout.turn_camera(turn, tilt)
    assert all(faces_in_sight(camera, game, 12))


@pytest.mark.parametrize(
    ("name", "options"), [("2048", {}), ("2048", {"shape": "2x6"}), ("words", {}), ("2048-4d", {})]
)
def test_tiles_sit_in_their_slots_and_inside_the_plate(name, options):
    camera = Camera(game := make_game(name, **options))
    layout, state = camera.stage.view.layout, np.zeros(1, game.state_type)
    for cell in range(game.cell_count):
        (x, y), (floor_x, floor_y) = layout.face_centre(cell), layout.floor_centre(cell)
        assert (x, floor_y - y) == pytest.approx((floor_x, 0.26 * layout.pitch * np.sin(np.pi / 4)))
    assert layout.floor_centre(0)[1] == layout.floor_centre(1)[1], "rows are level"
    empty = camera.still(state[0]).astype(int)
    state["cells"][0, [0, 1, game.board_shape[-1] - 1, -1]] = 5
    tiles = np.abs(camera.still(state[0]) - empty).max(axis=2)[150:525] > 25
    page = np.abs(empty - empty[3, 3]).max(axis=2)[150:525] < 45
    assert tiles.sum() > 2 * layout.pitch**2 * 0.7 and not (tiles & page).any()


def test_a_cubes_layers_stand_upright_with_large_numbers():
    camera = Camera(game := make_game("2048-3d"))
    layout, state = camera.stage.view.layout, np.zeros(1, game.state_type)
    places = np.reshape([*map(layout.face_centre, range(27))], (3, 9, 2))
    assert np.ptp(places[..., 0], axis=0).max() < 1e-6 and (np.diff(places[..., 1], axis=0) > 100).all()
    state["cells"][0, 13] = 10
    for turn in (0, 90):
        layout.turn_camera(turn, 0)
        x, y = map(round, layout.face_centre(13))
        digits = camera.still(state[0])[y - 11 : y + 11, x - 23 : x + 23, 2] > 215
        assert np.ptp(np.nonzero(digits)[0]) >= 13 and np.ptp(np.nonzero(digits)[1]) > 36


def test_pointing_at_a_cell_outlines_those_that_line_up_with_it():
    view = make_view(game := make_game("2048-3d"))
    controls, view.layout.draw_cursor = view.controls(), mock.Mock()
    controls.feed(Input("hover", *view.layout.face_centre(14)))
    controls.draw(None, np.zeros(1, game.state_type)[0], 0.0)
    assert [call.args[3] for call in view.layout.draw_cursor.call_args_list] == [5, 14, 23]


@pytest.mark.parametrize("shape", ["2x2", "6x2", "2x6x6", "6x2x2", "4x4x4", "2x2x2x2", "2x2x3x6", "5x4x2x2"])
def test_every_cell_has_its_own_place_on_the_screen(shape):
    layout = make_view(game := make_game("2048", shape=shape)).layout
    places = np.array([layout.face_centre(cell) for cell in range(game.cell_count)])
    assert all(layout.area.holds(*place) for place in places)
    for aim in (layout.floor_centre, layout.face_centre):
        assert [layout.cell_at(*aim(cell)) for cell in range(game.cell_count)] == [*range(game.cell_count)]
    assert sorted(layout.grid.ravel()) == [*range(game.cell_count)]


@pytest.mark.parametrize(
    ("game", "turn"), [("2048-4d", None), *(("2048-3d", turn) for turn in (0, 80, 190, 275))]
)
def test_tiles_go_the_way_that_a_key_and_an_arrow_point(game, turn):
    view = make_view(game := make_game(game))
    if turn:
        view.layout.turn_camera(turn, 0)
    keys = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
    presses = [(Input(key, is_second=second), way) for key, way in keys.items() for second in (False, True)]
    presses += [(Input("front"), (0, -1)), (Input("back"), (0, 1))] if turn is not None else []
    actions, batch = set(), Batch(game)
    for event, way in presses:
        actions.add(action := view.controls().feed(event))
        batch.reset(
            0, options={"board": np.eye(game.cell_count, dtype=int)[[0, -1]].sum(0).reshape(game.board_shape)}
        )
        slides = [
            each for each in play_move(batch, action).events if each.kind == 0 and each.source != each.target
        ]
        moved = np.subtract(*map(view.layout.face_centre, (slides[0].target, slides[0].source)))
        angle = view.layout.arrow(action)[1]
        heading = moved / np.linalg.norm(moved)
        assert heading @ (np.sin(angle), -np.cos(angle)) > 0.999
        # In a stack, the columns recede along a diagonal.
        assert heading @ way > (0.85 if turn is None else 0.55)
        if turn is not None or not event.is_second:
            controls = view.controls()
            controls.feed(Input("press", 180, 300))
            assert controls.feed(Input("drag", 180, 300, tuple(40 * heading))) == action, "a drag that way"
    assert actions == {*range(len(game.action_names))}


def test_a_gamepad_has_the_further_moves_and_the_camera(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyglet.input", mock.Mock())  # The real one needs a display.
    inputs, released, controller = [], [], mock.Mock()
    Gamepads(
        lambda kind, is_second=False: inputs.append(Input(kind, is_second=is_second)), released.append
    ).connect(controller)
    handlers = controller.push_handlers.call_args.kwargs
    for vector in ((-0.4, 0), (-0.7, 0.1), (-0.6, 0), (-0.7, 0.7), (0, 0), (0.1, 0.9), (0, 0)):
        handlers["on_stick_motion"](controller, "leftstick", vector)
    assert [*map(make_view(make_game("2048-4d")).controls().feed, inputs)] == [4, 6]

    inputs.clear()
    view = make_view(make_game("2048-3d"))
    controls = view.controls()
    for button in ("leftshoulder", "rightshoulder"):
        handlers["on_button_press"](controller, button)
    handlers["on_stick_motion"](controller, "rightstick", (-1, 0))
    assert [*map(controls.feed, inputs)] == [4, 5, None]
    controls.hold({inputs[-1].kind}, 0.8)
    assert view.layout.quarter_turns == 1


def test_a_placer_reaches_every_cell_of_a_cube():
    view = make_view(make_game("adversarial-2048", game="2048-3d"))
    view.take_seat(1)
    controls = view.controls()
    for key in ["down"] * 9 + ["right", "up", "right", "right"]:
        controls.feed(Input(key))
    assert view.game.action_names[controls.feed(Input("confirm"))] == "a 4 in cell 26"


def test_a_placer_turns_the_camera_by_its_dial_and_places_nothing():
    view = make_view(make_game("adversarial-2048", game="2048-3d"))
    view.take_seat(1)
    controls, layout = view.controls(), view.board.layout
    (x, y), before = layout.dial[:2], layout.face_centre(0)
    drag = [Input("press", x, y), Input("drag", x - 40, y), Input("release", x - 40, y, (-40, 0))]
    assert [controls.feed(event) for event in drag] == [None] * 3
    assert layout.face_centre(0) != pytest.approx(before, abs=5)
    assert [controls.feed(Input(kind, x, y)) for kind in ("press", "release")] == [None] * 2
    assert layout.face_centre(0) == pytest.approx(before)
