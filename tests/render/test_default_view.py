"""The view and controls of a game that has none of its own."""

import itertools

import gymnasium as gym
import numpy as np
import pytest
from harness import IDS, example, registered
from toys import Pays

from swipegym.agents import load
from swipegym.agents.evaluation.episodes import play_one
from swipegym.envs.batch import Batch
from swipegym.envs.registry import make_game
from swipegym.render.controls import Input
from swipegym.render.stage import make_view


def view_of(name):
    with example(name) as env_id:
        return make_view(make_game(env_id))


def tap(controls, x, y):
    return [controls.feed(Input(kind, x, y)) for kind in ("press", "release")][-1]


def keys(controls, names):
    return [controls.feed(Input(name)) for name in names.split()][-1]


@pytest.mark.parametrize("name", ["fibonacci", "threes", "collapse"])
def test_each_tile_has_its_own_colour_and_none_is_black(name):
    view = view_of(name)
    colours = np.array([view.look(value).colour[:3] for value in range(1, view.game.cell_values)])
    assert min(np.abs(one - other).sum() for one, other in itertools.combinations(colours, 2)) > 0.1
    assert colours.max(axis=1).min() > 0.6


@pytest.mark.parametrize(
    ("name", "line"),
    [("fibonacci", "1 and 2 make 3"), ("threes", "1 and 2 make 3"), ("collapse", "Tap a cell")],
)
def test_the_how_to_line_is_the_games_own(name, line):
    assert line in view_of(name).how_to


def test_a_tap_plays_the_tile_that_it_is_on():
    view = view_of("collapse")
    controls = view.controls()
    assert [tap(controls, *view.layout.face_centre(cell)[:2]) for cell in range(64)] == [*range(64)]
    assert tap(controls, 180, 20) is None
    controls.feed(Input("press", *view.layout.face_centre(0)[:2]))
    assert controls.feed(Input("release", *view.layout.face_centre(9)[:2])) is None, "it slid off"
    assert keys(controls, "up up left left right down down confirm") == 17


@pytest.mark.parametrize("actions", [2, 5, 7, 13])
def test_every_action_has_a_button(actions):
    controls, played = make_view(Pays(actions)).controls(), set()
    for _ in range(4):
        played |= {tap(controls, x, 610) for x in range(80, 290, 10)}
        played |= {tap(controls, x, 610) for x in ([320] if actions > 6 else [40, 320])}
    assert played - {None} == {*range(actions)}
    assert keys(make_view(Pays(actions)).controls(), "left confirm") == actions - 1


def test_the_extras_are_shown():
    with registered(Pays) as env_id:
        env = gym.make(env_id, render_mode="rgb_array")
    frames = []
    for weather in (0, 1, 2, 0):
        env.reset(options={"observation": [1, 0, 0, 0, 0, 0, weather]})
        frames.append(env.render().tobytes())
    assert (len({*frames}), frames[0]) == (3, frames[3])


@pytest.mark.parametrize("name", [*IDS, "threes", "collapse"])
def test_every_move_has_events_that_its_view_declares_and_a_sound(name):
    if "/" not in name:
        with example(name) as env_id:
            agent = load(env_id, "random")
    else:
        agent = load(name, "random")
    replay, view, batch = play_one(agent, 0, 40), make_view(agent.game), Batch(agent.game)
    batch.restore(replay.start)
    for action in replay.actions:
        before, events = batch.states.copy(), batch.events(action)
        batch.step([action])
        assert set() < {event.kind for event in events} <= {*view.events}
        before, after = (states.view(np.recarray)[0] for states in (before, batch.states))
        assert view.animate(before, action, events, after).cues
