"""Rendering with and without a display, and in workers and threads."""

import gc

import gymnasium as gym
import numpy as np
import pytest
from desktop import linux_only
from harness import run, run_python

from swipegym.envs.conformance.random_play import play
from swipegym.render import camera

ID = "swipegym/2048-v0"
RENDER = """
import os, sys, threading, numpy as np, gymnasium as gym, swipegym.envs
def make():
    return gym.make("swipegym.envs:swipegym/2048-v0", render_mode="rgb_array")
def frame():
    env = make()
    env.reset(seed=0)
    return env.render()
"""


def first_frame(**options):
    env = gym.make(ID, render_mode="rgb_array", **options)
    env.reset(seed=0)
    return env.render()


def test_a_display_a_dead_one_and_none_give_the_same_picture(display, tmp_path):
    code = RENDER + "np.save('frame', frame()); print(sys.modules['pyglet'].options.headless)"
    for name, headless in ((display, "False"), (":4321", "True")):
        assert run_python(code, cwd=tmp_path, DISPLAY=name) == headless
        assert np.abs(np.load(tmp_path / "frame.npy") - first_frame().astype(int)).max() <= 2


def test_gl_waits_for_the_first_frame():
    code = "env = make(); env.reset(); env.step(0); env.close(); print('pyglet' in sys.modules)"
    assert run_python(RENDER + code) == "False"


@linux_only
def test_missing_gl_names_the_packages():
    done = run("-c", RENDER + "frame()", check=False, __EGL_VENDOR_LIBRARY_FILENAMES="/nowhere.json")
    assert "RenderError" in done.stderr
    assert "apt-get install libegl1" in done.stderr


@pytest.mark.parametrize(
    "context", [pytest.param("fork", marks=linux_only), "spawn", pytest.param("forkserver", marks=linux_only)]
)
def test_workers_render(context, tmp_path):
    code = f"""
if __name__ == "__main__":
    envs = gym.vector.AsyncVectorEnv([make], context="{context}")
    envs.reset(seed=0)
    print((envs.render()[0] == frame()).all())
    envs.close()
"""
    (tmp_path / "workers.py").write_text(RENDER + code)
    assert run(tmp_path / "workers.py").stdout.strip() == "True"


@linux_only
def test_a_second_thread_and_a_later_fork_are_refused():
    code = """
def attempt():
    try:
        frame()
    except RuntimeError as error:
        print(error, flush=True)
frame()
thread = threading.Thread(target=attempt)
thread.start(), thread.join()
if not os.fork():
    attempt(), os._exit(0)
os.wait()
"""
    in_thread, in_child = run_python(RENDER + code).splitlines()
    assert "one thread only" in in_thread
    assert "'spawn' or 'forkserver'" in in_child


def test_envs_render_in_turn_and_outlive_each_other():
    expected = first_frame()
    for side in range(20, 50):  # More sizes than the painter keeps.
        assert first_frame(render_size=(side, 60)).shape == (60, side, 3)
        gc.collect()
    assert (first_frame() == expected).all()
    assert len(camera._painter()._targets) <= 12


def test_a_frame_too_fine_for_the_atlas_is_still_drawn():
    board = np.arange(16).reshape(4, 4)
    frames = []
    for size in ((2160, 3840), (360, 640)):
        env = gym.make(ID, render_mode="rgb_array", render_size=size)
        env.reset(options={"board": board})
        frames.append(env.render())
    assert np.abs(frames[0].reshape(640, 6, 360, 6, 3).mean(axis=(1, 3)) - frames[1]).mean() < 2


@pytest.mark.slow
@linux_only
def test_memory_levels_off_over_10000_frames_and_200_envs():
    def megabytes():
        with open("/proc/self/statm") as file:  # noqa: PTH123
            return int(file.read().split()[1]) * 4096 / 1e6

    for cycle in range(240):
        if cycle == 40:
            settled = megabytes()
        env = gym.make(ID, render_mode="rgb_array")
        for _ in play(env, 50, seed=cycle):
            env.render()
        env.close()
    assert megabytes() - settled < 15
