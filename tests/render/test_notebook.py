"""What a notebook shows for envs and replays."""

import json

import av
import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from harness import ROOT, embedded, run_python
from PIL import Image

import swipegym
from swipegym.render import camera
from swipegym.render.gl.context import RenderError

GAME = "swipegym/2048-v0"


@pytest.mark.parametrize("render_mode", [None, "ansi", "rgb_array"])
def test_an_env_shows_its_position_and_does_not_change(render_mode):
    env = gym.make(GAME, render_mode=render_mode).unwrapped
    assert "call reset()" in env._repr_html_() and not env.batch.seeded
    (filmed := gym.make(GAME, render_mode="rgb_array")).reset(seed=0)
    env.reset(seed=0)
    before = env.get_state(include_rng=True), env.np_random.bit_generator.state
    (picture,) = embedded(env._repr_html_())
    assert np.array_equal(Image.open(picture), filmed.render())
    assert before == (env.get_state(include_rng=True), env.np_random.bit_generator.state)


def test_a_vector_env_shows_its_first_few_envs():
    (envs := gym.make_vec(GAME, 1000)).reset(seed=0)
    (sb3_envs := swipegym.make_vec_env(GAME, 1000, seed=0)).reset()
    for html in (envs._repr_html_(), sb3_envs._repr_html_()):
        assert len({each.read() for each in embedded(html)}) == 4 and "4 of 1,000 envs" in html


def test_ipython_looks_through_wrappers_and_leaves_other_envs_alone():
    code = """
        import sys, swipegym, gymnasium as gym, pettingzoo
        gym.make("swipegym/2048-v0")
        assert not {"IPython", "pyglet", "torch"} & sys.modules.keys()
    """
    run_python(code)
    code = """
        from IPython.core.interactiveshell import InteractiveShell
        import gymnasium as gym, pettingzoo, swipegym

        class Own(gym.Wrapper):
            def _repr_html_(self):
                return "its own"

        formatter = InteractiveShell.instance().display_formatter
        ours = [
            gym.wrappers.FlattenObservation(gym.make("swipegym/2048-v0")),
            gym.wrappers.vector.RecordEpisodeStatistics(gym.make_vec("swipegym/2048-v0", 2)),
            pettingzoo.make("aec", "swipegym/BubbleVersus-v0"),
            pettingzoo.make("parallel", "swipegym/BubbleVersus-v0"),
        ]
        for env in ours:
            env.reset(seed=0)
            assert "image/png" in formatter.format(env)[0]["text/html"]
        assert [*formatter.format(gym.make("CartPole-v1"))[0]] == ["text/plain"]
        assert [*formatter.format(pettingzoo.AECEnv())[0]] == ["text/plain"]
        for name in ("CartPole-v1", "swipegym/2048-v0"):
            assert formatter.format(Own(gym.make(name)))[0]["text/html"] == "its own"
    """
    assert run_python(code) == ""


@pytest.mark.parametrize(
    ("game", "steps"),
    [("2048", 1), ("2048", 500), pytest.param("black-to-white", 300, marks=pytest.mark.slow)],
)
def test_a_replay_is_a_short_video_that_ends_where_the_episode_does(game, steps, monkeypatch):
    monkeypatch.setattr("swipegym.render.notebook._LONGEST_SECONDS", 0.5)
    monkeypatch.setattr("swipegym.render.notebook._FPS", 5)
    replay = swipegym.record(game, "random", steps=steps, **{"size": 6} if game == "2048" else {})
    html = replay._repr_html_()
    with av.open(embedded(html)[0]) as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    still = camera.Camera(replay.game).still(replay.last[0]).astype(int)
    assert np.abs(frames[-1] - still).mean() < 2.5 and np.abs(frames[0] - still).mean() > 0
    assert len(frames) < 30 and ("shows the last" in html) == (steps > 1)


def test_without_opengl_the_board_is_shown_as_text(monkeypatch):
    def refuse():
        raise RenderError("cannot start <OpenGL>")

    monkeypatch.setattr(camera, "use_hidden_context", refuse)
    (env := pettingzoo.make("aec", "swipegym/Duel-v0", render_mode="ansi")).reset(seed=0)
    assert env.render() in env._repr_html_()
    replay = swipegym.record(GAME, "random", steps=20)
    html = replay._repr_html_()
    assert f"score {replay.last['score'][0]}" in html and "cannot start &lt;OpenGL&gt;" in html


def test_the_quickstart_is_stored_without_outputs():
    cells = json.loads((ROOT / "examples" / "quickstart.ipynb").read_bytes())["cells"]
    assert cells and not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)
