"""What `import swipegym` offers."""

import inspect
import json
from importlib.metadata import version

import pytest
import typer
from harness import run

import swipegym as api
from swipegym.envs.registry import all_ids, find_spec, resolve
from swipegym.scripts.main import app

COMMANDS = ("train", "evaluate", "compare", "record", "collect", "solve")


def test_the_import_registers_every_id_and_loads_nothing_heavy():
    code = """
import sys, swipegym
assert not {"numba", "torch", "pyglet", "pymunk", "minari", "IPython"} & sys.modules.keys()
import gymnasium, pettingzoo
print(swipegym.__version__, gymnasium.spec("swipegym/Words-v0").name)
print(pettingzoo.spec("aec", "swipegym/Duel-v0").id)
for name in swipegym.__all__:
    getattr(swipegym, name)
assert not {"torch", "minari"} & sys.modules.keys(), "they are in extras"
"""
    assert run("-c", code).stdout.split() == [version("swipegym"), "Words", "swipegym/Duel-v0"]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_options_have_the_names_and_defaults_of_its_functions(name):
    parameters = inspect.signature(getattr(api, name)).parameters
    for option in typer.main.get_command(app).commands[name].params:
        flag = option.opts[0].removeprefix("--").replace("-", "_")
        flag = {
            "game": "game" if name == "compare" else "env_id",
            "option": "options",
            "set": "settings",
        }.get(flag, flag)
        if option.rich_help_panel and flag not in parameters:  # These make the agent.
            assert {"model": "name"}.get(flag, flag) in inspect.signature(api.ChatModel).parameters
        elif flag not in ("json", "import", "puzzles"):
            assert flag in parameters
            assert option.required or parameters[flag].default in (option.default, inspect.Parameter.empty)


@pytest.mark.parametrize("name", ["load", "make_vec_env", *COMMANDS])
def test_no_parameter_hides_an_option_of_a_game(name):
    rules = [resolve(find_spec(env_id).kwargs["rules"]) for env_id in all_ids()]
    options = {option for each in rules for option in inspect.signature(each).parameters} - {"options"}
    parameters = inspect.signature(getattr(api, name)).parameters.keys()
    assert "size" in options and ("options" in parameters) == (name != "compare")
    assert name == "compare" or not options & parameters


def test_results_are_plain_json_with_their_types_keys_and_print_briefly(tmp_path):
    results = [api.evaluate("2048", agent, 300) for agent in ("greedy", "random")]
    typed = [
        (api.Result, results[0]),
        (api.Result, api.evaluate("2048", "greedy", 300, versus="random")),
        (api.Solution, api.solve("2048", size=2)),
        (api.Result, api.evaluate("2048", "random", 300, size=2)),
        (api.Comparison, api.compare(results, out=tmp_path / "plot.png")),
    ]
    for kind, result in typed:
        assert isinstance(result, dict) and json.loads(json.dumps(result)).keys() == result.keys()
        assert kind.__required_keys__ <= result.keys() <= kind.__annotations__.keys()
        assert repr(result) == str(result) and len(repr(result).splitlines()) < 15
        assert len(repr(result)) < 1000
    assert (tmp_path / "plot.png").exists()


def test_record_returns_the_episode_that_evaluate_played_with_the_games_own_options():
    result = api.evaluate("2048", "greedy", 2, size=5)
    replay = api.record("2048", "greedy", seed=result["seeds"][1], size=5)
    assert (replay.game.board_shape, replay.last["score"][0]) == ((5, 5), result["scores"][1])


def test_train_returns_a_run_that_the_other_functions_take(tmp_path):
    folder = api.train("2048", "ntuple", steps=200_000, out=tmp_path / "run", episodes=2, video=False)
    comparison = api.compare({"mine": folder, "random": api.evaluate("2048", "random", 50)})
    (difference,) = comparison["games"]["2048"]["differences"]
    assert (difference["agent"], difference["paired_games"]) == ("mine", 50)
    assert difference["interval_95"][0] > 0
