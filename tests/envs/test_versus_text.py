"""Text and vision in the two-player games."""

import numpy as np
import pettingzoo
import pytest

from swipegym import evaluate
from swipegym.envs.versus import make_vec

DUEL, BUBBLES, ADVERSARIAL = (f"swipegym/{name}-v0" for name in ("Duel", "BubbleVersus", "Adversarial2048"))


def first_legal(prompt):
    return prompt.partition("Legal moves: ")[2].split(",")[0].split(".")[0]


def made(env_id, api="aec", **options):
    (env := pettingzoo.make(api, env_id, **options)).reset(seed=0)
    return env


@pytest.mark.parametrize("env_id", [DUEL, BUBBLES, ADVERSARIAL])
@pytest.mark.parametrize("obs_type", ["text", "vision"])
def test_replies_play_the_match_that_actions_do(env_id, obs_type):
    text, cells = made(env_id, obs_type=obs_type, max_cycles=6), made(env_id, max_cycles=6)
    for agent, _ in zip(text.agent_iter(), cells.agent_iter(), strict=True):
        (obs, reward, over, *_), (plain, same_reward, *_) = text.last(), cells.last()
        assert obs in text.observation_space(agent) and reward == same_reward
        text.step(None if over else first_legal(obs if obs_type == "text" else obs["prompt"]))
        cells.step(None if over else plain["action_mask"].argmax())
    assert text.unwrapped.get_state() == cells.unwrapped.get_state()


def test_each_seat_is_told_its_own_side(four):
    env = made(ADVERSARIAL, obs_type="text")
    slider, placer = map(env.observe, env.agents)
    assert "You slide" in slider and "Legal moves" in slider
    assert "as low as you can" in placer and placer.endswith("It is the opponent's turn.")
    env = made(four, obs_type="text")
    assert ["Your pieces are X" in env.observe(agent) for agent in env.agents] == [True, False]
    env = made(BUBBLES, "parallel", obs_type="text")
    prompts = env.step({"player_0": "10", "player_1": "90"})[0].values()
    first, second = ([line for line in each.split("\n") if len(line) in (47, 48)] for each in prompts)
    assert first != second and [line[:22].strip() for line in first] == [line[26:].strip() for line in second]


def test_in_a_conversation_each_seat_is_told_the_rules_once():
    env, told = made(DUEL, obs_type="text", conversation=True), []
    for _ in range(4):
        told.append("You are playing" in (prompt := env.last()[0]))
        env.step(first_legal(prompt))
    assert told == [True, True, False, False]


@pytest.mark.parametrize("loser", [0, 1])
def test_an_unreadable_reply_forfeits(loser):
    env = made(BUBBLES, "parallel", obs_type="text")
    *_, infos = env.step({agent: "hmm" if seat == loser else "90" for seat, agent in enumerate(env.agents)})
    said = [(info["winner"], info["move"], info["unreadable"]) for info in infos.values()]
    assert (said[loser], said[1 - loser]) == ((1 - loser, -1, True), (1 - loser, 40, False))


def test_the_vector_env_and_evaluate_take_replies():
    envs = make_vec(DUEL, 2, obs_type="text")
    prompts = envs.reset(seed=0)[0]
    *_, info = envs.step([first_legal(prompts[0]), "hmm"])
    assert (info["winner"].tolist(), info["unreadable"].tolist()) == ([-1, 1], [False, True])
    replies = evaluate(
        "2048", lambda prompts: [*map(first_legal, prompts)], 4, versus="greedy", obs_type="text"
    )
    actions = evaluate("2048", lambda obs, masks: np.argmax(masks, axis=1), 4, versus="greedy")
    assert replies["scores"] == actions["scores"]
