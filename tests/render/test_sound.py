"""The synthesised music and effects."""

import numpy as np
import pytest

from swipegym.agents import load
from swipegym.agents.evaluation.episodes import play_one
from swipegym.envs.registry import make_game
from swipegym.render.camera import Camera
from swipegym.render.sound import effects, library
from swipegym.render.sound.cues import Tune
from swipegym.render.sound.synthesis import RATE
from swipegym.render.stage import make_view


@pytest.mark.parametrize("name", ["2048", "words", "black-to-white-grid", "bubble-shooter"])
def test_music_is_a_long_varied_loop_that_neither_clips_nor_clicks(name):
    music = library.music(make_view(make_game(name)).music) / library.FULL_SCALE
    assert len(music) / RATE >= 20
    assert 0.2 < np.abs(music).max() < 0.6
    seconds = music[: len(music) // RATE * RATE, 0].reshape(-1, RATE)
    assert seconds.std(axis=1).min() > 0.01, "no silent stretch"
    pitches = np.abs(np.fft.rfft(seconds, axis=1))[:, 250:1500].argmax(axis=1) + 250
    assert len(set(np.round(12 * np.log2(pitches / 440)))) >= 7, "a tune"
    # A click is a jump in the slope, so it stands out in the second difference.
    kinks = np.abs(np.diff(np.concatenate([music[-2000:], music[:2000]]), 2, axis=0)).max(axis=1)
    assert kinks[1997:2001].max() <= np.delete(kinks, range(1997, 2001)).max()


def test_cached_music_is_reused_and_a_damaged_cache_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path)
    made = []
    tone = Tune("tone", lambda: made.append(1) or np.full((9, 2), 0.5))
    load_tone = library.music.__wrapped__
    assert (load_tone(tone) == load_tone(tone)).all() and len(made) == 1
    next(tmp_path.rglob("*.npy")).write_bytes(b"")
    assert load_tone(tone).shape == (9, 2) and len(made) == 2


def test_a_tune_is_made_again_when_its_source_changes(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path)
    for filename in (tmp_path / "tunes.py", "<a notebook's cell>"):
        for loudness in (0, 1):
            code = f"lambda: np.full((9, 2), {loudness})"
            (tmp_path / "tunes.py").write_text(code)
            tone = Tune("tone", eval(compile(code, filename, "eval")))
            assert library.music(tone).max() == loudness * library.FULL_SCALE


def level(sound, low):
    """In decibels, of what is above a pitch, in each 50 ms."""
    spectrum = np.fft.rfft(sound := np.pad(sound, (0, RATE // 10)))
    spectrum[np.fft.rfftfreq(len(sound), 1 / RATE) < low] = 0
    energy = np.cumsum(np.fft.irfft(spectrum) ** 2)
    return 10 * np.log10((energy[RATE // 20 :] - energy[: -RATE // 20]) / (RATE // 20) + 1e-12)


@pytest.mark.parametrize("name", ["2048", "words", "black-to-white-grid", "bubble-shooter", "bubble-versus"])
def test_every_effect_stands_clear_of_the_music_on_a_small_speaker(name):
    replay = play_one(load(name, "greedy"), 0, 400)
    stage, cues = Camera(replay.game).stage, {(effects.TAP, 0, 1.0)}
    if replay.game.players > 1:
        stage.view.take_seat(0)  # The opponent's sounds are softer.
    stage.show(replay.start[0])
    for move in replay.moves():
        cues |= {(cue.sound, cue.variant, cue.gain) for cue in stage.play(move, 0) + stage.nudge(0, 0)}
    music = np.median(level(library.music(stage.view.music).mean(axis=1) / library.FULL_SCALE, 400))
    margins = {cue: level(cue[2] * library.effect(*cue[:2]), 400).max() - music for cue in cues}
    quiet = {cue: round(db, 1) for cue, db in margins.items() if db < 6}
    assert len(cues) > 4 and not quiet


@pytest.mark.parametrize("tile", [2, 6, 11])
def test_a_merge_is_crisp(tile):
    sound = library.effect(effects.MERGE, tile)
    assert level(sound, 3000).max() > level(sound, 0).max() - 12
