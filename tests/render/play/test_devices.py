"""Live sound into a real driver, and gamepads against pyglet's controller interface."""

import itertools
import subprocess
import time

import numpy as np
from desktop import App, eventually
from harness import environment, run_python

from swipegym.render.sound import effects, library
from swipegym.render.sound.music import LO_FI
from swipegym.render.sound.synthesis import RATE


def best_match(sound, sample):
    """How like a sample a recording is at its likest, from 0 to 1."""
    size = len(sound) + len(sample)
    match = np.fft.irfft(np.fft.rfft(sound, size) * np.fft.rfft(sample, size).conj(), size)
    energy = np.cumsum(sound**2)
    likeness = match[: len(sound) - len(sample)] / np.sqrt(
        energy[len(sample) :] - energy[: -len(sample)] + 1e3
    )
    return likeness.max() / np.linalg.norm(sample)


def test_music_and_effects_reach_pulseaudio(display, tmp_path):
    music = library.music(LO_FI)[: 2 * RATE, 0].astype(float)
    socket, recording = tmp_path / "socket", tmp_path / "heard.raw"
    private = {
        "PULSE_SERVER": f"unix:{socket}",
        "XDG_DATA_HOME": tmp_path,
        "HOME": tmp_path,
        "XDG_RUNTIME_DIR": tmp_path,
    }
    modules = ["module-null-sink rate=44100", f"module-native-protocol-unix auth-anonymous=1 socket={socket}"]
    start = [
        "pulseaudio",
        "-n",
        "--daemonize=no",
        "--exit-idle-time=-1",
        *(f"--load={each}" for each in modules),
    ]
    record = ["parec", "--device=null.monitor", "--format=s16le", "--rate=44100", "--latency-msec=30"]
    quiet = {"env": environment(**private), "stderr": subprocess.DEVNULL}

    def heard():
        data = recording.read_bytes()
        return np.frombuffer(data[: len(data) // 4 * 4], np.int16)[::2].astype(float)

    with subprocess.Popen(start, **quiet) as server, recording.open("wb") as file:
        try:
            eventually(socket.exists)
            with (
                subprocess.Popen(record, stdout=file, **quiet) as recorder,
                App(display, "-m", "swipegym.scripts", "play", "2048", "--seed", 0, **private) as app,
            ):
                try:
                    app.window("2048")
                    eventually(lambda: np.count_nonzero(heard()) > 2 * RATE)
                    pieces = [best_match(heard(), piece) for piece in np.split(music, 10)]
                    assert np.median(pieces) > 0.99
                    app.keys("m")
                    eventually(lambda: not heard()[-RATE // 2 :].any())
                    silence, swipes = len(heard()), itertools.cycle(["Left", "Right"])

                    def swipe_is_heard():
                        app.keys(next(swipes))
                        time.sleep(0.6)
                        return best_match(heard()[silence:], library.effect(effects.SLIDE, 0)) > 0.9

                    eventually(swipe_is_heard)
                    app.keys("Escape")
                    assert app.ends() == (0, "")
                finally:
                    recorder.terminate()
        finally:
            server.terminate()


GAMEPAD = """
from unittest import mock
import gymnasium as gym, swipegym.envs
env = gym.make("swipegym/2048-v0", render_mode="human").unwrapped
env.reset(seed=0, options={"board": [[1, 1, 0, 0], [0] * 4, [0] * 4, [0] * 4]})
from pyglet.input import Controller
from pyglet.math import Vec2

pad = Controller(mock.Mock(get_controls=list), {"name": "test", "guid": "0"})
pad.rumble_play_weak = mock.create_autospec(pad.rumble_play_weak)
env.batch.screen()._window.gamepads.connect(pad)
for direction in ((-1, 0), (0, 0), (0, -1), (0, 0)):
    pad.dispatch_event("on_dpad_motion", pad, Vec2(*direction))
for _ in range(2):
    print(action := env.wait_for_action())
    env.step(action)
    print(pad.rumble_play_weak.call_args_list[:1])
env.close()
print(pad.device.open.called, pad.device.close.called)
"""


def test_the_dpad_swipes_and_a_merge_rumbles(display, tmp_path):
    lines = run_python(GAMEPAD, DISPLAY=display, XDG_DATA_HOME=tmp_path).splitlines()
    assert lines == ["3", "[call(0.5, 0.05)]", "2", "[call(0.5, 0.05)]", "True True"]


def test_rgb_array_opens_no_sound_device():
    code = """
        import sys, gymnasium as gym, swipegym.envs
        env = gym.make("swipegym/2048-v0", render_mode="rgb_array")
        env.reset(), env.step(0), env.render()
        print({"pyglet.media", "pyglet.input"} & set(sys.modules))
    """
    assert run_python(code) == "set()"
