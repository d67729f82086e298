"""`evaluate`, `watch` and `record` with users' own agents."""

import json
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
import torch
from harness import run

import swipegym.envs.versus  # noqa: F401
from swipegym.agents import evaluate, load, make_vec_env
from swipegym.agents.agent import Agent
from swipegym.envs.registry import find_spec, make_game
from swipegym.envs.replays.file import read_replay

GRID = "black-to-white-grid"


def by_its_bytes(observations, masks):
    """Any difference in an observation is likely to change the move."""
    sums = [sum(np.asarray(each).tobytes()[::3]) for each in observations]
    return [np.flatnonzero(mask)[total % mask.sum()] for total, mask in zip(sums, masks, strict=True)]


def own_loop(name, seed, choose, **options):
    env = gym.make(find_spec(name), **options)
    (observation, info), over = env.reset(seed=seed), False
    while not over:
        observation, _, terminated, truncated, info = env.step(
            choose([observation], info["action_mask"][None] == 1)[0]
        )
        over = terminated or truncated
    return info["score"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("2048", {}),
        ("2048", {"obs_type": "onehot", "size": 3}),
        ("words", {"obs_type": "planes"}),
        (GRID, {"obs_type": "pixels", "themes": range(9), "grayscale": True, "start_level": 7}),
        ("black-to-white", {"obs_type": "bodies", "start_level": 8}),
        ("black-to-white", {"obs_type": "pixels", "max_episode_steps": 15}),
    ],
)
def test_a_function_scores_as_in_its_own_loop(name, options):
    result = evaluate(name, by_its_bytes, 5, batch_size=3, **options)
    assert result["scores"] == [own_loop(name, seed, by_its_bytes, **options) for seed in result["seeds"]]
    assert json.loads(json.dumps(result)) == result
    assert (result["agent"], result["observation"]["obs_type"]) == (
        "by_its_bytes",
        options.get("obs_type", "cells"),
    )


def test_an_aim_is_any_number():
    def aim(observations, masks=None):
        return np.array([[np.sum(each) % 20 / 10 - 1] for each in observations], np.float32)

    result = evaluate("bubble-shooter", aim, 4, continuous=True)
    assert result["scores"] == [
        own_loop("bubble-shooter", seed, aim, continuous=True) for seed in result["seeds"]
    ]


class HandsItsStateBack:
    """Its state is nested, with the batch on an inner axis."""

    def predict(self, observations, state=None, action_masks=None):
        totals = observations.sum(axis=1) + (0 if state is None else state["h"][0][0].numpy())
        return by_its_bytes(totals, action_masks), {"h": (torch.tensor(totals)[None],)}


class KeepsItsState:
    def predict(self, observations, episode_start, masks):
        self.totals = observations.sum(axis=1) + (0 if episode_start.all() else self.totals)
        return by_its_bytes(self.totals, masks | ~masks.any(axis=1, keepdims=True))


def remembering():
    sums = []
    return lambda observations, masks: sums.append(observations[0].sum()) or by_its_bytes([sum(sums)], masks)


@pytest.mark.parametrize("agent", [HandsItsStateBack, KeepsItsState])
def test_a_recurrent_agent_remembers_each_game_though_they_end_apart(agent):
    result = evaluate("2048", agent(), 7, batch_size=4)
    assert result["scores"] == [own_loop("2048", seed, remembering()) for seed in result["seeds"]]
    assert result["scores"] != evaluate("2048", by_its_bytes, 7)["scores"]


def test_own_agents_meet_in_a_match_as_they_do_in_pettingzoo():
    def planes(observations, masks):
        assert observations.shape[1:] == (15, 3, 3)
        return by_its_bytes(observations, masks)

    planes.obs_type = "planes"
    result = evaluate("2048", HandsItsStateBack(), 8, versus=planes, size=3)
    for seed, seat, score in zip(result["seeds"], result["seats"], result["scores"], strict=True):
        envs = [
            pettingzoo.make("aec", "swipegym/Duel-v0", size=3, obs_type=each) for each in ("cells", "planes")
        ]
        players, _ = (remembering(), planes), [env.reset(seed=seed) for env in envs]
        while not envs[0].last()[2]:
            mover = envs[0].agent_selection != f"player_{seat}"
            obs = envs[mover].last()[0]
            action = players[mover](obs["observation"][None], obs["action_mask"][None] == 1)[0]
            envs[0].step(action), envs[1].step(action)
        assert envs[0].infos[f"player_{seat}"]["score"] == score
    assert (result["game"], result["rival"]) == ("swipegym/Duel-v0", "planes")


def test_illegal_moves_are_counted_and_not_mended():
    result = evaluate("2048", lambda observations: np.zeros(len(observations), int), 20)
    assert result["cause_shares"] == {"illegal_streak": 1.0}
    assert result["illegal_share"] == pytest.approx(64 / result["mean_steps"])
    assert evaluate("2048", "random", 20)["illegal_share"] == 0
    assert evaluate("duel", lambda obs: [0] * len(obs), 20)["cause_shares"]["illegal_move"] > 0.9


def test_an_agent_that_changes_what_it_is_given_changes_no_game():
    def vandal(observations, masks):
        actions = by_its_bytes(observations, masks)
        observations[:], masks[:] = 0, False
        return actions

    assert evaluate("2048", vandal, 5)["scores"] == evaluate("2048", by_its_bytes, 5)["scores"]


@pytest.mark.parametrize(
    ("agent", "options", "message"),
    [
        (lambda obs, masks: 0, {}, r"batch of 3, .* integer array of shape \(3,\)"),
        (lambda obs, masks: masks * 0.5, {}, "not float64 of shape"),
        (lambda obs, masks: [0, 4, 0], {}, "must be one of 0 .* not 4"),
        (lambda obs, masks: [0, -1, 0], {}, "must be one of 0 .* not -1"),
        (lambda prompts: [0] * 3, {"obs_type": "text"}, "a reply must be a string"),
        (lambda obs, masks, rng: 0, {}, "its 'rng' needs a default"),
        (7, {}, "an agent is a name, a path, a function"),
        ("search", {"obs_type": "pixels"}, "observations are .*cells.*, so it cannot be given .*pixels"),
        ("random", {"themes": [1]}, "themes goes with"),
        (by_its_bytes, {"depth": 2}, "does not search"),
        (by_its_bytes, {"colour": 2}, "no option 'colour'"),
        (by_its_bytes, {"batch_size": 0}, "batch_size must be"),
        ("json:nothing", {}, "has no 'nothing'"),
        ("mine.py:policy", {}, "not its file: mine:policy"),
    ],
)
def test_a_mistake_is_named(agent, options, message):
    with pytest.raises(ValueError, match=message):
        evaluate("2048", agent, 3, **options)


def test_a_function_can_be_an_opponent_but_an_agent_in_lockstep_cannot():
    env = make_vec_env("duel", 4, seed=0, opponent=by_its_bytes)
    assert env.reset()[:, -1].tolist() == [0, 1, 0, 1]
    with pytest.raises(ValueError, match="do not begin together"):
        env.opponent = KeepsItsState()


MINE = """
print("loading")
def first(observations, masks):
    return masks.argmax(axis=1)

class Talker:
    obs_type = "text"
    def predict(self, prompts):
        return [p.split("Legal moves: ")[1].split(",")[0] if "no move," in p else "Hmm." for p in prompts]
"""


def test_commands_take_a_modules_agent(swipegym, monkeypatch):
    monkeypatch.delitem(sys.modules, "my_agents", raising=False)
    Path("my_agents.py").write_text(MINE)
    result = json.loads(swipegym("evaluate 2048 --agent my_agents:first --episodes 9 --json"))
    assert result == evaluate("2048", "my_agents:first", 9)
    assert result["scores"] == evaluate("2048", lambda obs, masks: masks.argmax(axis=1), 9)["scores"]
    assert "unreadable" in swipegym("evaluate 2048 --agent my_agents:Talker --episodes 2")
    assert "win rate" in swipegym("evaluate words --agent greedy --versus my_agents:first --episodes 2")
    for name in ("first", "Talker"):
        swipegym(f"record 2048 --agent my_agents:{name} --seed {result['seeds'][3]} --out {name}.replay")
        assert read_replay(Path(f"{name}.replay"))[1].last["score"] == result["scores"][3]
    assert load("2048", "my_agents:first").predict([0] * 15 + [1])[0] == 0


def test_progress_shows_on_a_terminal_and_stays_out_of_the_result():
    code = "from swipegym.agents import evaluate; print(evaluate('2048', 'random', 9)['episodes'])"
    done = run("-c", code, TTY_COMPATIBLE=1, FORCE_COLOR=1, TERM="xterm")
    assert (done.stdout, "evaluating" in done.stderr, " moves" in done.stderr) == ("9\n", True, True)


def first_legal(masks):
    assert masks.dtype == bool
    return masks.argmax(axis=1)


class Module(torch.nn.Module):
    def forward(self, obs, temperature=1.0, masks=None):
        return first_legal(masks) * int(temperature)


class Positional:
    def predict(self, obs, legal, temperature=1.0):
        return first_legal(legal) * int(temperature)


@pytest.mark.parametrize(
    "agent",
    [
        lambda obs, legal: first_legal(legal),
        lambda obs, masks=None: first_legal(masks),
        lambda obs, masks=None, /: first_legal(masks),
        lambda obs, *, masks: first_legal(masks),
        lambda obs, temperature=1.0, *, masks=None: first_legal(masks) * int(temperature),
        lambda obs, temperature=1.0, action_masks=None: first_legal(action_masks) * int(temperature),
        lambda obs, temperature=1.0: first_legal(load("2048", "random").action_masks(obs)) * int(temperature),
        lambda *arguments: first_legal(arguments[1]),
        Module(),
        Positional(),
    ],
)
def test_masks_reach_the_parameter_that_is_meant_for_them_and_no_other(agent):
    assert (
        evaluate("2048", agent, 2)["scores"]
        == evaluate("2048", lambda obs, masks: first_legal(masks), 2)["scores"]
    )


def test_a_subclass_of_agent_is_given_nothing_that_holds_a_state():
    class Mine(Agent):
        def act(self, turn):
            for part in turn[:-1]:
                assert part.dtype.names is None and getattr(part.base, "dtype", part.dtype).names is None
            return turn.masks.argmax(axis=1)

    assert evaluate("2048", Mine(make_game("2048")), 2)["mean_score"] > 0
    assert evaluate("duel", Mine(make_game("duel")), 2)["mean_score"] > 0


def test_an_opponent_is_asked_only_about_matches_in_play():
    env, endings = make_vec_env("duel", 6, seed=0, opponent=by_its_bytes, size=2), 0
    env.reset()
    for _ in range(60):
        endings += env.step(np.argmax(env.env_method("action_masks"), axis=1))[2].sum()
    assert endings > 20


@pytest.mark.parametrize(("batch_size", "largest"), [(None, 250), (7, 7), (300, 300)])
def test_batch_size_holds_for_a_model_too(batch_size, largest):
    agent, sizes = load("2048", "ppo"), []
    agent.policy.network.register_forward_pre_hook(lambda _, inputs: sizes.append(len(inputs[0])))
    evaluate("2048", agent, 300, batch_size=batch_size, max_episode_steps=1)
    assert max(sizes) == largest


FAULTY = """
def policy(obs):
    return int("four")

class Agent:
    def __init__(self):
        open("weights.npy")
"""


@pytest.mark.parametrize(
    ("source", "name", "error"),
    [(FAULTY, "policy", ValueError), (FAULTY, "Agent", OSError), ("import absent", "x", ModuleNotFoundError)],
)
def test_an_error_in_a_users_agent_keeps_its_traceback(swipegym, monkeypatch, source, name, error):
    monkeypatch.delitem(sys.modules, "faulty", raising=False)
    Path("faulty.py").write_text(source)
    with pytest.raises(error) as raised:
        swipegym(f"evaluate 2048 --agent faulty:{name} --episodes 1")
    assert Path(raised.traceback[-1].path).name == "faulty.py"
    sys.modules.pop("faulty", None)
