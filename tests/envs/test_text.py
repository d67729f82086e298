"""`obs_type="text"`, with scripted replies."""

import copy
import re
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from harness import every_id, example

from swipegym import Simulator, prompt_for, read_move
from swipegym.agents import evaluate, make_vec_env
from swipegym.envs.adapters.replies import MoveReader
from swipegym.envs.conformance.random_play import assert_same

ID, GRID, BUBBLES = "swipegym/2048-v0", "swipegym/BlackToWhiteGrid-v0", "swipegym/BubbleShooter-v0"


def test_a_prompt_has_the_rules_the_goal_the_board_and_the_legal_moves():
    env = gym.make(ID, obs_type="text", size=3)
    first, _ = env.reset(seed=0, options={"board": [[1, 1, 0], [7, 0, 0], [0, 0, 0]]})
    rules, *rest = first.split("\n\n")
    assert rules.startswith("You are playing 2048. ") and "2 and 2 make 4" in rules
    assert rest == [
        "score: 0\n  2   2   .\n128   .   .\n  .   .   .",
        "Legal moves: right, down, left.\nReply with one of them between <move> and </move>.",
    ]
    assert "Your goal is" in rules and env.step("left")[0].startswith(f"{rules}\n\nscore: 4\n")


def test_in_a_conversation_only_the_first_prompt_has_the_rules():
    env, alone = (gym.make(ID, obs_type="text", conversation=each) for each in (True, None))
    assert env.reset(seed=0)[0] == alone.reset(seed=0)[0]
    assert env.step("left")[0] == alone.step("left")[0].partition("\n\n")[2]


def test_words_prompt_has_the_true_values_and_a_true_example():
    env = gym.make("swipegym/Words-v0", obs_type="text")
    board = np.zeros((5, 5), int)
    board[0, 1:] = [ord(letter) - 64 for letter in "SEAT"]
    prompt = env.reset(seed=0, options={"board": board})[0]
    assert "SEAT scores both SEAT and EAT" in prompt and "5 for K; 8 for J X; 10 for Q Z" in prompt
    _, reward, _, _, info = env.step("left")
    assert (reward, sorted(info["words"].upper().split())) == (4 + 10 + 3, ["EAT", "SEAT"])


def test_bubble_shooters_prompt_is_short_and_shows_the_cannon():
    prompt = gym.make(BUBBLES, obs_type="text").reset(seed=0)[0]
    assert "R red" in prompt and "          /\\\n" in prompt and prompt.count("°") < 10


def test_info_says_what_became_of_each_reply():
    env = gym.make(ID, obs_type="text")
    infos = [env.reset(seed=0, options={"board": [[1, 0, 0, 0]] + [[0] * 4] * 3})[1]]
    infos += [env.step(reply)[4] for reply in ("up", "hmm", "<move>down</move>")]
    said = [(info["move"], info["unreadable"], info["illegal"]) for info in infos]
    assert said == [(-1, False, False), (0, False, True), (-1, True, False), (2, False, False)]


@every_id
@pytest.mark.parametrize("obs_type", ["text", "vision"])
def test_an_observation_gives_the_envs_own_prompt(env_id, obs_type):
    cells, text = gym.make(env_id), gym.make(env_id, obs_type=obs_type)
    (obs, info), _ = cells.reset(seed=1), text.reset(seed=1)
    reply = f"<move>{text.unwrapped.game.action_names[info['action_mask'].argmax()]}</move>"
    obs, _, _, _, info = cells.step(read_move(env_id, reply))
    made, shown = prompt_for(env_id, obs, info["score"], obs_type=obs_type), text.step(reply)[0]
    if env_id != BUBBLES:  # An observation has the shots left only roughly.
        assert_same(made, shown)
    assert "score:" not in prompt_for(env_id, [obs, obs])[1] and read_move(env_id, "hmm") == -1


@every_id
def test_a_picture_shows_every_cell_and_its_prompt_shows_none(env_id):
    simulator = Simulator(env_id, 0, obs_type="vision")
    obs = simulator.observe(states := simulator.reset(1), "cells")[0]
    first, text = simulator.observe(states)[0], simulator.observe(states, "text")[0]
    assert " . " in text and " . " not in first["prompt"] and "Legal moves" in first["prompt"]
    for cell in np.flatnonzero(obs[: simulator.game.cell_count])[-3:]:
        (other := obs.copy())[cell] = obs[cell] % 3 + 1
        assert (prompt_for(env_id, other, obs_type="vision")["image"] != first["image"]).sum() > 1000


@pytest.mark.parametrize(
    ("env_id", "reply", "why"),
    [
        (ID, "up", "Your last move, up, was not legal"),
        (ID, "pass", "named no move"),
        (GRID, "pass", "named no move"),
    ],
)
def test_a_refused_reply_is_an_illegal_move_and_the_next_prompt_says_why(env_id, reply, why):
    env = gym.make(env_id, obs_type="text", illegal_reward=-2).unwrapped
    board = np.zeros(env.game.board_shape, int)
    board[0, 0] = 1
    env.reset(seed=0, options={"board": board})
    untouched = copy.deepcopy(env)
    prompt, reward, *_ = env.step(reply)
    assert (why in prompt.split("\n\n")[1], reward) == (True, -2)
    assert_same(env.step("down"), untouched.step("down"))
    assert [env.step("hmm")[3] for _ in range(64)] == [False] * 63 + [True]
    strict = gym.make(env_id, obs_type="text", illegal_move="terminate")
    strict.reset(seed=0)
    assert strict.step("hmm")[0].endswith("The game is over: illegal_move.")


@every_id
@pytest.mark.parametrize("obs_type", ["text", "vision"])
def test_gymnasiums_checker_passes_and_each_game_has_its_own_rules(env_id, obs_type):
    env = gym.make(env_id, obs_type=obs_type).unwrapped
    with warnings.catch_warnings(action="error"):
        check_env(env, skip_render_check=True)
    assert "The game ends when" in str(env.reset()[0])


def test_a_users_game_is_told_by_its_docstring():
    with example("collapse") as env_id:
        env = gym.make(env_id, obs_type="text")
    prompt, info = env.reset(seed=0)
    assert "from a1 at the top left" in prompt
    assert env.step(f"[{env.unwrapped.game.action_names[info['action_mask'].argmax()].upper()}]")[1] > 0


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("obs_type", ["text", "vision"])
def test_the_vector_env_matches_single_ones(mode, obs_type):
    options = {"obs_type": obs_type, "size": 3, "max_episode_steps": 60}
    native = gym.make_vec(ID, 3, autoreset_mode=mode, **options)
    sync = gym.make_vec(ID, 3, "sync", {"autoreset_mode": mode}, **options)
    assert_same(native.reset(seed=0)[0], sync.reset(seed=0)[0])
    rng, endings = np.random.default_rng(0), 0
    for _ in range(200):
        replies = tuple(rng.choice(["up", "right", "[down]", "left", "no idea"], 3).tolist())
        ours, theirs = native.step(replies), sync.step(replies)
        assert_same([ours[:4], ours[4].get("final_obs")], [theirs[:4], theirs[4].get("final_obs")])
        for key in ("move", "unreadable", "illegal"):
            assert_same(ours[4][key], theirs[4][key])
            if "final_info" in theirs[4]:
                over = theirs[4]["_final_info"]
                assert_same(ours[4]["final_info"][key][over], theirs[4]["final_info"][key][over])
        assert ours[0] in native.observation_space
        endings += ours[2].sum()
    assert endings > 3


@pytest.mark.parametrize("copies", [True, False])
def test_prompts_come_through_the_shared_memory_of_async_vector_env(copies):
    native = gym.make_vec(ID, 2, obs_type="text")
    options = {"context": "spawn", "copy": copies}
    workers = gym.make_vec(f"swipegym.envs:{ID}", 2, "async", options, obs_type="text")
    try:
        first = workers.reset(seed=0)[0]
        assert tuple(first) == (expected := native.reset(seed=0)[0])
        for replies in (["left", "down"], ["hmm", "[up]"]):
            assert tuple(workers.step(replies)[0]) == native.step(replies)[0]
        assert not copies or first == expected
    finally:
        workers.close()


def test_evaluate_reports_the_shares_of_unreadable_and_illegal_replies():
    told = []

    def model(prompts):
        assert type(prompts) is list
        told.extend(prompts)
        replies = []
        for prompt in prompts:
            legal = re.search("Legal moves: (.*)\\.", prompt)[1].split(", ")
            wrong = next((name for name in ("up", "right", "down", "left") if name not in legal), "No idea.")
            replies.append(f"<move>{legal[0]}</move>" if "nothing changed" in prompt else wrong)
        return replies

    result = evaluate(ID, model, 9, obs_type="text")
    assert result["scores"] == evaluate(ID, lambda obs, masks: masks.argmax(axis=1), 9)["scores"]
    shares = [np.mean([why in prompt for prompt in told]) for why in ("named no move", "was not legal")]
    assert [result["unreadable_share"], result["illegal_share"]] == pytest.approx(shares)
    assert (sum(shares), min(shares) > 0.05) == (pytest.approx(0.5), True)


def started(**options):
    (env := gym.make_vec(ID, 2, obs_type="text") if options else gym.make(ID, obs_type="text")).reset(seed=0)
    return env


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: started().step(2), "a reply must be a string, such as '<move>up</move>', not 2"),
        (lambda: started().step("up " * 10**6), "over the limit of 1,000,000"),
        (lambda: started(many=True).step("up"), "a list of 2 replies"),
        (lambda: started(many=True).step(["up", None]), "not None"),
        (lambda: gym.make(BUBBLES, obs_type="text", continuous=True), "needs discrete actions"),
        (lambda: make_vec_env(ID, 2, obs_type="text"), "takes no text"),
        (lambda: gym.make(ID, conversation=True), 'conversation goes with obs_type="text"'),
        (lambda: prompt_for(ID, [1, 2]), "shape"),
        (lambda: read_move(ID, None), "must be a string"),
        (lambda: MoveReader(["a", "A"]), "names differ"),
        (lambda: (envs := gym.make_vec(ID, 1)).reset() and envs.step([-1]), "not -1"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
