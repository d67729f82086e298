"""The two-player games, through PettingZoo."""

import copy
import pickle
from functools import partial

import fibonacci  # noqa: F401
import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded
from harness import load_pair
from pettingzoo import test as zoo_tests
from pettingzoo.test import state_test

import swipegym.envs.versus  # noqa: F401
from swipegym.agents import load
from swipegym.agents.evaluation.episodes import play_one
from swipegym.envs.conformance.random_play import assert_same
from swipegym.envs.registry import make_game
from swipegym.envs.replays.file import decode, encode

DUEL, ADVERSARIAL, BUBBLES = (f"swipegym/{name}-v0" for name in ("Duel", "Adversarial2048", "BubbleVersus"))
UP, RIGHT, DOWN, LEFT = range(4)
STRAIGHT_UP = 40
DUELS = ["2048", "words", "black-to-white", "black-to-white-grid", "fibonacci"]
CASES = [
    *((DUEL, {"game": game}) for game in DUELS),
    (ADVERSARIAL, {}),
    (BUBBLES, {}),
    (BUBBLES, {"continuous": True, "reward": "margin"}),
]
every_match = pytest.mark.parametrize(("env_id", "options"), CASES, ids=lambda part: str(part).strip("{}"))
aec, parallel = partial(pettingzoo.make, "aec"), partial(pettingzoo.make, "parallel")


def turns(env, most=10**6, seed=0):
    """Random legal play. Yields each agent's `last()` with the action that it then takes."""
    for agent in env.possible_agents:
        env.action_space(agent).seed(seed)
    for agent in env.agent_iter(most):
        last = env.last()
        action = None if any(last[2:4]) else env.action_space(agent).sample(last[0].get("action_mask"))
        env.step(action)
        yield agent, last, action


def totals(env):
    rewards = dict.fromkeys(env.possible_agents, 0.0)
    for agent, last, _ in turns(env):
        rewards[agent] += last[1]
    return [*rewards.values()], last[4]


@every_match
def test_pettingzoos_checks_pass_without_warnings(env_id, options):
    zoo_tests.api_test(aec(env_id, **options), 300)
    zoo_tests.seed_test(partial(aec, env_id, **options))
    zoo_tests.render_test(partial(aec, env_id, render_size=(64, 64), **options))
    state_test.__globals__["test_state"](aec(env_id, **options), 10)
    if env_id == BUBBLES:
        zoo_tests.parallel_api_test(parallel(env_id, **options))
        zoo_tests.parallel_seed_test(partial(parallel, env_id, **options))
        state_test(aec(env_id, **options), parallel(env_id, **options))


@every_match
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_in_mid_game_goes_on_identically(env_id, options, duplicate):
    env = aec(env_id, render_mode="rgb_array", render_size=(64, 64), **options)
    env.reset(seed=0)
    list(turns(env, 7))
    env.render()
    twin = duplicate(env)
    assert_same(list(turns(twin, 30)), list(turns(env, 30)))
    assert_same(twin.render(), env.render())


@every_match
def test_a_replay_comes_back_exactly(env_id, options):
    replay = play_one(load_pair(env_id, "random", "greedy", **options), 0, 21)
    assert_same(decode(encode(env_id, replay), "it")[1].last, replay.last)


@every_match
def test_an_observation_holds_all_that_an_agent_needs_to_plan(env_id, options):
    env, agent = aec(env_id, **options), load(env_id, "greedy", **options)
    env.reset(seed=1)
    for _, (observation, _, terminated, *_), _ in turns(env, 12):
        assert not terminated
        assert_same(
            agent.planner.observe(agent.planner.from_observations(observation["observation"][None]))[0],
            observation["observation"],
        )


@pytest.mark.parametrize("game", DUELS)
@pytest.mark.parametrize("reward", ["win", "margin"])
def test_a_duel_is_the_one_player_game_with_its_points_dealt_in_turn(game, reward):
    duel = aec(DUEL, game=game, reward=reward, max_cycles=40)
    alone = gym.make(duel.game.base_id)
    for seed in (0, None):
        duel.reset(seed=seed)
        (board, info), points, rewards = alone.reset(seed=seed), [0, 0], [0, 0]
        for move, (agent, last, action) in enumerate(turns(duel)):
            seat, (obs, paid, over, _, told) = int(agent[-1]), last
            rewards[seat] += paid
            assert obs["observation"].tolist()[:-2] == [*board, points[seat], points[1 - seat]]
            if not over:
                assert (seat, obs["observation"][-2]) == (move % 2, 40 - move // 2)
                assert_same(obs["action_mask"], info["action_mask"])
                board, earned, _, _, info = alone.step(action)
                points[seat] += earned
        lead = points[0] - points[1]
        assert rewards == ([lead, -lead] if reward == "margin" else [np.sign(lead), -np.sign(lead)])
        assert duel.causes[told["ending"]] == (info["cause"] or "move_cap")
        assert told["winner"] == {1: 0, -1: 1, 0: -1}[np.sign(lead)]


def test_the_placer_picks_the_cell_and_value_and_pays_for_each_merge():
    env = aec(ADVERSARIAL, size=3)
    env.reset(seed=0, options={"board": [[1, 1, 0], [0, 0, 0], [0, 0, 3]]})
    assert np.flatnonzero(env.observe("slider_0")["action_mask"]).tolist() == [UP, RIGHT, DOWN, LEFT]
    assert not env.observe("placer_0")["action_mask"].any()
    env.step(LEFT)
    assert (env.agent_selection, env.rewards) == ("placer_0", {"slider_0": 4, "placer_0": -4})
    free = [4 + 2 * cell + kind for cell in (1, 2, 3, 4, 5, 7, 8) for kind in (0, 1)]
    assert np.flatnonzero(env.last()[0]["action_mask"]).tolist() == free
    env.step(4 + 2 * 5 + 1)
    assert env.state().tolist() == [2, 0, 0, 0, 0, 2, 3, 0, 0, 4, 0, 99_999, 0]
    env.reset(seed=0)
    rewards, info = totals(env)
    assert rewards == [env.state()[9], -env.state()[9]]
    assert (env.causes[info["ending"]], info["winner"]) == ("no_moves", 1)


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        *((DUEL, {"game": game, "reward": pay}) for game in ("2048", "words") for pay in ("win", "margin")),
        (ADVERSARIAL, {}),
    ],
)
def test_an_illegal_action_forfeits_and_pays_no_better_than_the_worst_way_of_playing_on(env_id, options):
    """The opponent searches, and the player who could forfeit plays on at random."""
    env, opponent, forfeits = aec(env_id, **options), load(env_id, "search", depth=2, **options), set()
    for seed in range(4):
        env.reset(seed=seed)
        player, total, offers = env.possible_agents[seed % 2], 0, []
        env.action_space(player).seed(seed), opponent.seed(seed)
        for agent in env.agent_iter():
            observation, reward, over, _, _ = env.last()
            total += reward * (agent == player)
            if agent == player and not over and not observation["action_mask"].all():
                quitter = copy.deepcopy(env)
                quitter.step(observation["action_mask"].argmin())
                assert env.causes[quitter.infos[player]["ending"]] == "illegal_move"
                assert quitter.infos[player]["winner"] == 1 - env.possible_agents.index(player)
                assert sum(quitter.rewards.values()) == 0
                offers.append(total + quitter.rewards[player])
                forfeits.add(player)
            choice = partial(opponent.predict, observation)
            own = partial(env.action_space(agent).sample, observation["action_mask"])
            env.step(None if over else own() if agent == player else choice()[0])
        assert max(offers, default=-np.inf) <= total
    assert len(forfeits) == 2


@pytest.mark.parametrize("game", ["2048", "words", "black-to-white-grid", "fibonacci"])
def test_no_game_scores_more_than_a_forfeit_costs(game):
    agent = load(game, "search", depth=2)
    replay = play_one(agent, 0, 300)
    most = agent.game.rules.most_points(replay.start[0], agent.game.tables[0], len(replay.actions))
    assert 0 < replay.last["score"][0] <= most


def bubble_round(env, first, second):
    return env.step({"player_0": first, "player_1": second})


def test_each_side_shoots_as_it_would_alone_and_sends_what_it_removes_past_three():
    env, alone = parallel(BUBBLES, reward="margin"), gym.make("swipegym/BubbleShooter-v0").unwrapped
    greedy, sent = load(BUBBLES, "greedy"), set()
    greedy.seed(0)
    for seed in range(4):
        observations, _ = env.reset(seed=seed)
        assert_same(*env.get_state()["boards"])
        while env.agents:
            before = env.get_state(include_rng=True)
            actions = [greedy.predict(obs)[0] for obs in observations.values()]
            observations, rewards, *_, infos = bubble_round(env, *actions)
            if not env.agents:
                break
            after, shots, removed = env.get_state(), [], []
            for board, action in zip(before["boards"], actions, strict=True):
                alone.batch.restore(board)
                landed = alone.afterstates().boards[action]
                removed.append(np.count_nonzero(board["cells"]) + 1 - np.count_nonzero(landed))
                shots.append(alone.step(action))
            assert rewards["player_0"] == shots[0][1] - shots[1][1] == -rewards["player_1"]
            for seat, (obs, *_) in enumerate(shots):
                queued = before["queues"][seat] + max(removed[1 - seat] - 3, 0)
                own, old = after["boards"][seat]["cells"].reshape(15, 11), obs[:165].reshape(15, 11)
                arrived = np.argwhere(own != old)
                assert (len(arrived), after["queues"][seat]) == (min(queued, 7), max(queued - 7, 0))
                for row, column in arrived:
                    assert not old[row:, column].any(), "it is on the underside"
                    assert row == 0 or own[row - 1, column]
                assert observations[f"player_{seat}"]["observation"][342:346].tolist() == [
                    *after["scores"][:: 1 - 2 * seat],
                    *after["queues"][:: 1 - 2 * seat],
                ]
                assert infos[f"player_{seat}"]["score"] == after["scores"][seat]
                sent.add(int(queued))
    assert {0, 1, 7} < sent and max(sent) > 7


def last_round(first, second, queues=(0, 0), **options):
    """Each side shoots straight up: to "clear" its board, "cross" the line or "stay"."""
    env = parallel(BUBBLES, **options)
    env.reset(seed=0)
    state = env.get_state()
    state["queues"] = queues
    for board, plan in zip(state["boards"], (first, second), strict=True):
        cells = board["cells"].reshape(15, 11)
        cells[:], board["extras"][0] = 0, 1
        cells[: 14 if plan == "cross" else 1] = 1 if plan == "clear" else 2
    env.set_state(state)
    _, rewards, terminations, _, infos = bubble_round(env, STRAIGHT_UP, STRAIGHT_UP)
    assert terminations["player_0"] == terminations["player_1"] == (not env.agents)
    return [*rewards.values()], env.causes[infos["player_0"]["ending"]] or None


@pytest.mark.parametrize(
    ("first", "second", "reward", "cause"),
    [
        ("clear", "stay", 1, "cleared"),
        ("stay", "clear", -1, "cleared"),
        ("cross", "stay", -1, "danger_line"),
        ("clear", "cross", 1, "cleared"),
        ("clear", "clear", 0, "cleared"),
        ("cross", "cross", 0, "danger_line"),
        ("stay", "stay", 0, None),
    ],
)
def test_clearing_wins_before_any_arrive_and_crossing_loses(first, second, reward, cause):
    assert last_round(first, second, queues=(7, 7)) == ([reward, -reward], cause)


def test_at_the_cap_fewer_bubbles_win():
    assert last_round("stay", "stay", queues=(9, 8), max_cycles=1) == ([-1, 1], "move_cap")


def test_losing_early_does_not_save_points():
    assert last_round("cross", "stay", reward="margin") == ([-399 * 80, 399 * 80], "danger_line")


def test_the_first_aim_is_hidden_until_the_second_is_made():
    batch = parallel(BUBBLES).batch
    obs = []
    for aim in (0, 80):
        batch.reset(0)
        obs.append(batch.step([aim]).obs)
    assert_same(*obs)


@every_match
def test_the_cap_ends_every_game(env_id, options):
    env = aec(env_id, max_cycles=2, **options)
    env.reset(seed=0)
    played = list(turns(env))
    assert [action is None for *_, action in played] == [False] * 4 + [True] * 2
    assert env.unwrapped.causes[played[-1][1][4]["ending"]] == "move_cap"


def test_mistakes_are_named_and_change_nothing():
    duel, bubbles = aec(DUEL), parallel(BUBBLES)
    for call in (lambda: duel.step(0), duel.state, lambda: bubble_round(bubbles, 0, 0)):
        with pytest.raises(ResetNeeded):
            call()
    duel.reset(seed=0), bubbles.reset(seed=0)
    states = duel.get_state(True), bubbles.get_state(True)
    for call, message in [
        (lambda: duel.step(4), "not 4"),
        (lambda: duel.step(None), "not None"),
        (lambda: duel.observe("me"), "'player_0', 'player_1', not 'me'"),
        (lambda: duel.reset(seed=-1), "seed must be"),
        (lambda: duel.reset(options={"board": [[1]]}), "board must be"),
        (lambda: duel.set_state(states[1]), "is of Bubble Versus .* would not play alike in 2048 duel"),
        (lambda: bubble_round(bubbles, 0, 81), "not 81"),
        (lambda: bubbles.step({"player_0": 0}), "with the keys"),
        (lambda: aec(DUEL, game="chess"), "unknown game 'chess'"),
        (lambda: aec(DUEL, game=2048), "named by a string"),
        (lambda: aec(DUEL, colour=1), "no option 'colour'"),
        (lambda: aec(DUEL, reward="score"), "'win', 'margin', not 'score'"),
        (lambda: aec(DUEL, max_cycles=0), "max_cycles must be"),
        (lambda: aec(DUEL, illegal_move="ignore"), "forfeits"),
        (lambda: parallel(BUBBLES, max_cycles=401), "from 1 to 400"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
        assert_same((duel.get_state(True), bubbles.get_state(True)), states)


def test_a_strangers_replay_cannot_name_a_module_or_a_file():
    replay = play_one(load_pair(DUEL, "random", "random", game="words"), 0, 2)
    for change, message in (
        ({"game": "this:words"}, "must be one of"),
        ({"words": "/etc/hostname"}, "may not name"),
    ):
        replay.game = make_game(DUEL, game="words")
        replay.game.options = {"game": "swipegym/Words-v0", **change}
        with pytest.raises(ValueError, match=message):
            decode(encode(DUEL, replay), "it")
