"""Users' own games: their options and their names."""

import copy
import json
import pickle
import sys
from pathlib import Path

import gymnasium as gym
import pytest

from swipegym.envs import register
from swipegym.envs.registry import create_game, find_spec, make_game
from swipegym.envs.replays.file import read_replay
from swipegym.envs.twenty48 import Twenty48
from swipegym.render.play.saves import slot_for


@pytest.fixture(autouse=True)
def own_registrations():
    before, modules = set(gym.registry), set(sys.modules)
    yield
    for env_id in gym.registry.keys() - before:
        del gym.registry[env_id]
    for name in {"mine", "other"} - modules:
        sys.modules.pop(name, None)


class Adds(Twenty48):
    def __init__(self, fours=1, **options):
        self.spawn_weights = {2: 9, 4: fours}
        super().__init__(**options)


class Hides(Adds):
    def __init__(self, fours=1):
        super().__init__(fours)


class Fixes(Adds):
    def __init__(self, **options):
        super().__init__(size=3, **options)


class Derives(Adds):
    def __init__(self, size=2, *, fours=3):
        super().__init__(2 * fours, size=size + 1)


@pytest.mark.parametrize(
    ("game", "options"),
    [
        (lambda: Adds(5), {"size": 4, "stop_at": None, "fours": 5}),
        (lambda: Adds(size=3), {"size": 3, "stop_at": None}),
        (lambda: Hides(fours=7), {"fours": 7}),
        (lambda: Fixes(fours=7), {"stop_at": None, "fours": 7}),
        (lambda: Derives(), {}),
        (lambda: Derives(3, fours=1), {"size": 3, "fours": 1}),
    ],
)
def test_options_are_the_arguments_that_make_a_game_again(game, options):
    game = game()
    assert game.options == options
    for twin in (pickle.loads(pickle.dumps(game)), copy.copy(game), create_game(type(game), options)):
        assert (twin.options, twin.tables.tobytes()) == (options, game.tables.tobytes())


@pytest.mark.parametrize("game", [Adds, Hides])
def test_a_variant_at_its_defaults_keeps_the_key_of_its_saves(game):
    assert slot_for("mine/Mine-v0", game()) == 'mine/Mine-v0 {"size": 4, "stop_at": null}'
    assert slot_for("mine/Mine-v0", game(2)) != slot_for("mine/Mine-v0", game())


def test_an_unknown_option_is_named_through_a_variants_own_constructor():
    with pytest.raises(ValueError, match="no option 'colour'; it has size, stop_at"):
        create_game(Adds, {"colour": 1})


def test_a_variants_option_reaches_runs_replays_and_duels(swipegym):
    register("mine/Adds-v0", Adds)
    swipegym("train adds -o fours=90 --steps 16 --set n_envs=2 --episodes 2 --no-video --out run")
    assert json.loads(Path("run/config.json").read_text())["options"]["fours"] == 90
    swipegym("record adds --agent run --steps 20 --out alone.replay")
    swipegym("record adds -o fours=90 --agent random --versus random --steps 20 --out duel.replay")
    for name in ("alone", "duel"):
        game = read_replay(Path(f"{name}.replay"))[1].game
        assert getattr(game, "base", game).spawn_weights == {2: 9, 4: 90}


MODULE = """
from swipegym.envs import register
from swipegym.envs.twenty48 import Twenty48

class Mine(Twenty48):
    pass

for name in {}:
    register(f"{{__name__}}/{{name}}", Mine)
"""


def test_a_name_means_one_game_or_is_refused(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(MODULE.format(["Mine-v0", "Mine-v10", "Mine-v9", "2048-v0"]))
    (tmp_path / "other.py").write_text(MODULE.format(["Mine-v0"]))
    monkeypatch.syspath_prepend(tmp_path)
    for name, env_id in [
        ("mine:2048", "mine/2048-v0"),
        ("mine:mine", "mine/Mine-v10"),
        ("mine:mine/mine-v9", "mine/Mine-v9"),
        ("other:mine", "other/Mine-v0"),
        ("swipegym.envs:2048", "swipegym/2048-v0"),
        ("swipegym/2048-v0", "swipegym/2048-v0"),
    ]:
        assert find_spec(name).id == env_id
    for name, message in [
        ("2048", "could be swipegym/2048-v0 or mine/2048-v0"),
        ("mine", "could be .* or other/Mine-v0"),
        ("other:words", r"unknown game 'other:words'; those of .*other\.py are"),
    ]:
        with pytest.raises(ValueError, match=message):
            find_spec(name)
    assert make_game("duel").base_id == make_game("adversarial-2048").base_id == "swipegym/2048-v0"
