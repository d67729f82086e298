"""Recorded videos, decoded again."""

import pkgutil
from importlib import import_module
from pathlib import Path

import av
import numpy as np
import pytest
from desktop import linux_only
from harness import run_python
from PIL import Image

import swipegym
from swipegym.agents import load
from swipegym.agents.evaluation.episodes import play_one
from swipegym.envs.batch import Batch
from swipegym.envs.registry import make_game
from swipegym.envs.replays.replay import Replay
from swipegym.render import games
from swipegym.render.camera import Camera
from swipegym.render.scenes import EpisodeScene, GridScene
from swipegym.render.sound import effects, library
from swipegym.render.sound.cues import Effect
from swipegym.render.sound.synthesis import RATE
from swipegym.render.stage import make_view
from swipegym.render.video import VideoWriter


def scripted(name, rows, actions, **options):
    game = make_game(name, **options)
    board = np.zeros(game.board_shape, int)
    board[: len(rows)] = rows
    batch = Batch(game)
    batch.reset(0, {"board": board})
    replay = Replay(game, batch.states)
    replay.actions = actions
    return replay


def decode(path):
    """The frames, and the left channel with its first sample at time 0."""
    with av.open(path) as file:
        frames = [frame.to_ndarray(format="rgb24").astype(int) for frame in file.decode(video=0)]
    with av.open(path) as file:
        return frames, np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])


def effects_heard(sound, game):
    music = library.music(make_view(game).music)[:, 0]
    return sound - music.take(np.arange(len(sound)), mode="wrap") / library.FULL_SCALE


def find(effect, sound, near, within=0.02):
    """When an effect is best heard near a time, and how loud it is there."""
    first, effect = max(round((near - within) * RATE), 0), effect[: RATE // 8]
    match = np.correlate(sound[first : round((near + within) * RATE) + len(effect)], effect) / (
        effect @ effect
    )
    return (first + match.argmax()) / RATE, match.max()


def test_an_mp4_has_every_frame_upright_and_its_sound_in_step(tmp_path):
    replay = scripted("2048", [[5, 0, 0, 5]], [3, 2, 1])
    VideoWriter(path := tmp_path / "new" / "game.mp4", (360, 640)).write(EpisodeScene(replay))
    frames, sound = decode(path)
    seconds = 0.4 + 3 * 0.3 + 0.8
    assert len(frames) == pytest.approx(seconds * 60, abs=1)
    assert len(sound) / RATE == pytest.approx(seconds, abs=0.04)

    camera = Camera(replay.game, (360, 640))
    for frame, state in ((frames[0], replay.start[0]), (frames[-1], list(replay.moves())[-1].after)):
        assert (
            np.abs(frame - camera.still(state)).mean() < 3 < np.abs(frame[::-1] - camera.still(state)).mean()
        )

    x, y = map(round, camera.stage.view.layout.face_centre(0))
    merged_at = next(index for index, frame in enumerate(frames) if frame[y - 16, x, 2] < 90) / 60
    heard_at, _ = find(
        library.effect(effects.MERGE, 6), effects_heard(sound, replay.game), merged_at, within=0.2
    )
    assert heard_at == pytest.approx(merged_at, abs=1.1 / 60)


def test_an_mp4_can_be_streamed_and_states_its_colours(tmp_path):
    VideoWriter(path := tmp_path / "game.mp4", (36, 64), 5).write(
        EpisodeScene(scripted("2048", [[5, 0, 0, 5]], [3]))
    )
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    with av.open(path) as file:
        codec = file.streams.video[0].codec_context
        assert (codec.color_primaries, codec.color_trc, codec.colorspace, codec.color_range) == (1, 13, 6, 1)


def replays():
    yield scripted("2048", [[10, 10, 0, 0]], [3])
    yield scripted("2048", [[0, 3, 4], [5, 6, 7], [8, 3, 5]], [3], size=3)
    yield scripted("words", [[0, 3, 1, 20, 0], [17, 0, 0, 0, 0]], [3])
    yield scripted("black-to-white", [[1, 0, 0, 0, 1]], [1])
    yield scripted("black-to-white-grid", np.arange(25).reshape(5, 5) % 8 + 1, [1])
    yield play_one(load("bubble-shooter", "greedy", start_level=8), 8, 14)


def test_each_kind_of_effect_is_audible_at_its_event(tmp_path):
    heard = set()
    for replay in replays():
        writer = VideoWriter(tmp_path / "game.mp4", (36, 64), fps=10)
        writer.write(EpisodeScene(replay))
        sound = effects_heard(decode(writer.path)[1], replay.game)
        for cue in (cue for shot in writer.film(EpisodeScene(replay), 10) for cue in shot.cues):
            time, gain = find(library.effect(cue.sound, cue.variant), sound, cue.time)
            if abs(time - cue.time) < 0.002 and gain > 0.7 * cue.gain:
                heard.add(cue.sound)
    names = [each.name for each in pkgutil.walk_packages(games.__path__, f"{games.__name__}.")]
    values = [value for module in (effects, *map(import_module, names)) for value in vars(module).values()]
    assert heard == {value for value in values if isinstance(value, Effect)} - {effects.TAP}


def test_a_gif_keeps_its_colours_and_its_pace(tmp_path):
    replay = scripted("2048", [[5, 0, 0, 5]], [3, 2, 1])
    VideoWriter(path := tmp_path / "game.GIF").write(EpisodeScene(replay))
    with Image.open(path) as gif:
        assert (gif.n_frames, gif.info["duration"], gif.info["loop"]) == (53, 40, 0)
        gif.seek(52)
        last = np.asarray(gif.convert("RGB"), int)
    assert np.abs(last - Camera(replay.game, (270, 480)).still(list(replay.moves())[-1].after)).mean() < 1


def test_a_failed_recording_leaves_the_old_file(tmp_path):
    (path := tmp_path / "game.mp4").write_bytes(b"old")
    with pytest.raises(ValueError, match="not 9"):
        VideoWriter(path, (36, 64)).write(EpisodeScene(scripted("2048", [[5, 0, 0, 5]], [3, 9])))
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def shots(scene, size, fps=2):
    return [shot.picture[..., :3] for shot in VideoWriter(Path("a.mp4"), size, speed=20).film(scene, fps)]


@pytest.mark.parametrize("name", ["2048", "bubble-shooter"])
def test_each_pane_of_a_grid_shows_its_own_episode_and_nothing_else(name):
    replays = [play_one(load(name, "random"), seed, moves) for seed, moves in enumerate((9, 3, 6, 9, 5))]

    def last_frame(*order):
        scenes = [EpisodeScene(replays[index]) for index in order]
        return shots(GridScene(scenes, [""] * 4, (640, 640), columns=2), (640, 640), fps=10)[-1]

    changed = (last_frame(0, 1, 2, 3) != last_frame(0, 4, 2, 3)).any(axis=2)
    assert changed[:320, 320:].sum() == changed.sum() > 300


def test_record_plays_every_agent_on_every_seed(tmp_path):
    video = {"render_size": (320, 180), "fps": 2, "speed": 20}
    replays = swipegym.record(
        "2048", ["random", "greedy"], tmp_path / "a.mp4", seed=5, episodes=2, steps=20, **video
    )
    expected = [(agent, seed) for seed in (5, 6) for agent in ("random", "greedy")]
    assert [(*replay.players, replay.seed) for replay in replays] == expected
    assert [replay.actions for replay in replays] == [
        swipegym.record("2048", agent, seed=seed, steps=20).actions for agent, seed in expected
    ]
    assert decode(tmp_path / "a.mp4")[0][0].shape == (180, 320, 3)


def test_the_overlay_stands_beside_the_game(tmp_path):
    for name, options in (("plain", {}), ("judged", {"judge": "greedy"})):
        swipegym.record("2048", "search", tmp_path / f"{name}.mp4", steps=2, fps=1, **options)
    plain, judged = (decode(tmp_path / f"{name}.mp4")[0][0] for name in ("plain", "judged"))
    assert judged.shape == (800, 900, 3)
    assert np.abs(judged[:, :450] - plain).mean() < 1 and judged[:, 450:].mean() < 90


@pytest.mark.parametrize(
    ("agent", "out", "options", "message"),
    [
        ("random", "a.mp4", {"episodes": 65}, "episodes .* 64"),
        (["random", "greedy"], "a.mp4", {"episodes": 33}, "agents times episodes .* 64"),
        ([], "a.mp4", {}, "agents times episodes"),
        ("random", "a.replay", {"episodes": 2}, "holds one episode"),
        ("random", "a.replay", {"overlay": True}, "are for a video"),
        ("random", "a.mp4", {"episodes": 2, "grid_columns": 3}, "grid_columns"),
        ("random", "a.mp4", {"judge": "random"}, "cannot judge"),
    ],
)
def test_a_video_that_cannot_be_made_is_refused(tmp_path, agent, out, options, message):
    with pytest.raises(ValueError, match=message):
        swipegym.record("2048", agent, tmp_path / out, **options)
    assert not [*tmp_path.iterdir()]


@pytest.mark.slow
@pytest.mark.parametrize(("suffix", "episodes"), [("mp4", None), ("gif", None), ("mp4", 16)])
@linux_only
def test_recording_takes_constant_memory(tmp_path, suffix, episodes):
    code = f"""
        import swipegym
        for moves in (25, 250):
            video = dict(fps=25, episodes={episodes}, force=True)
            replays = swipegym.record("words", "search", "game.{suffix}", seed=2, steps=moves, **video)
            assert len((replays[0] if {episodes} else replays).actions) == moves
            print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
    """
    short, long = map(int, run_python(code, cwd=tmp_path).split())
    assert long - short < 60_000, "kilobytes, where the extra frames alone would take over 500 megabytes"
