"""`versus.make_vec`, and `info` as other libraries need it."""

import copy
import re
from itertools import pairwise

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from harness import every_id

from swipegym.agents import load
from swipegym.envs.bubble_shooter.field import CELLS, COLUMNS, ROWS
from swipegym.envs.bubble_shooter.rules import NEXT, STAGGER
from swipegym.envs.conformance.random_play import assert_same, random_actions, results
from swipegym.envs.game import ILLEGAL_MOVE
from swipegym.envs.versus import make_vec
from swipegym.envs.wrappers import MaskInObservation

DUEL, ADVERSARIAL, BUBBLES = (f"swipegym/{name}-v0" for name in ("Duel", "Adversarial2048", "BubbleVersus"))
STREAM_STRIDE = 0x9E3779B97F4A7C15
IN_TURN = [
    (DUEL, {"max_cycles": 30}),
    (DUEL, {"game": "words", "reward": "margin", "obs_type": "planes", "max_cycles": 20}),
    (DUEL, {"game": "black-to-white", "reward": "margin", "max_cycles": 4}),
    (ADVERSARIAL, {"obs_type": "planes"}),
]


def assert_told_alike(info, env, infos):
    for seat, theirs in enumerate(infos.values()):
        assert {key: info[key][env] for key in theirs} | {"score": info["score"][env, seat]} == theirs


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize(("env_id", "options"), IN_TURN)
def test_it_equals_pettingzoo_move_for_move(env_id, options, mode):
    envs, rng = make_vec(env_id, 3, autoreset_mode=mode, **options), np.random.default_rng(0)
    singles, endings = [pettingzoo.make("aec", env_id, **options) for _ in range(3)], []
    observations, info = envs.reset(seed=5)
    for env, single in enumerate(singles):
        single.reset(seed=5 + env)
    while len(endings) < 12:
        assert observations in envs.observation_space
        for env, single in enumerate(singles):
            mover = single.possible_agents[info["turn"][env]]
            assert mover == single.agent_selection or info["ending"][env] == ILLEGAL_MOVE
            assert_same(
                single.observe(mover),
                {"observation": observations[env], "action_mask": info["action_mask"][env]},
            )
            assert_told_alike(info, env, single.infos)
        actions = random_actions(envs.single_action_space, info["action_mask"], rng, illegal_share=0.01)
        observations, rewards, terminated, truncated, info = (envs := copy.deepcopy(envs)).step(actions)
        for env, single in enumerate(singles):
            single.reset() if single.last()[2] else single.step(actions[env])
            assert (rewards[env].tolist(), terminated[env], truncated[env]) == (
                [*single.rewards.values()],
                *single.last()[2:4],
            )
            endings += [single.last()[4]["ending"]] * int(terminated[env])
            if terminated[env] and mode == "SameStep":
                mover = single.possible_agents[info["final_info"]["turn"][env]]
                assert_same(info["final_obs"][env], single.observe(mover)["observation"])
                assert_told_alike(info["final_info"], env, single.infos)
                single.reset()
    assert env_id != ADVERSARIAL or "illegal_move" in map(envs.causes.get, endings)


@pytest.mark.parametrize("options", [{"reward": "margin", "obs_type": "planes"}, {"continuous": True}])
def test_two_of_its_steps_are_a_round_of_bubble_versus(options):
    envs, single = make_vec(BUBBLES, 2, **options), pettingzoo.make("parallel", BUBBLES, **options)
    first, obs = envs.reset(seed=0)[0], single.reset(seed=1)[0]
    envs.action_space.seed(0)
    while single.agents:
        actions = [envs.action_space.sample() for _ in range(2)]
        second, early, *_ = envs.step(actions[0])
        assert_same([first[1], second[1]], [each["observation"] for each in obs.values()])
        first, rewards, terminated, _, info = envs.step(actions[1])
        obs, theirs, over, _, infos = single.step({"player_0": actions[0][1], "player_1": actions[1][1]})
        assert (early[1].tolist(), rewards[1].tolist(), terminated[1]) == (
            [0, 0],
            [*theirs.values()],
            over["player_0"],
        )
        assert_told_alike(info, 1, infos)


def test_nothing_shows_the_first_aim_before_the_second():
    envs = make_vec(BUBBLES, 81, render_mode="ansi")
    envs.reset(seed=[0] * 81)
    observations, rewards, *_, info = envs.step(np.arange(81))
    whole = envs.get_state(include_rng=True)
    for shown in (
        observations,
        rewards,
        *info.values(),
        envs.get_state(),
        np.array(envs.render()),
        envs.batch.act_every_way()[1],
    ):
        assert len({row.tobytes() for row in shown}) == 1
    envs.set_state(envs.get_state())
    after = envs.step(np.zeros(81, int))
    assert len({row.tobytes() for row in after[0]}) > 5
    envs.set_state(whole)
    assert_same(envs.step(np.zeros(81, int)), after)


def from_a_seed(envs):
    envs.reset(seed=0)


def after_an_episode(envs):
    envs.reset(seed=0), envs.reset()


def from_a_board(envs):
    board = envs.reset(seed=0)[0][0, :CELLS].reshape(ROWS, COLUMNS)
    envs.reset(options={"board": board, "stagger": 0})


def from_an_observation(envs):
    envs.reset(options={"observation": envs.reset(seed=0)[0][0]})


def from_a_state(envs):
    envs.reset(seed=0)
    envs.set_state(envs.get_state()[0])


def with_a_new_generator(envs):
    envs.reset(seed=0)
    envs.np_random = np.random.default_rng(0)


def after_an_autoreset(envs):
    envs.reset(seed=0)
    states = envs.get_state()
    states["cycles_left"] = 1
    envs.set_state(states)
    assert [envs.step(np.zeros(envs.num_envs, int))[2].all() for _ in range(3)] == [False, True, False]


STARTS = [
    from_a_seed,
    after_an_episode,
    after_an_autoreset,
    from_a_board,
    from_an_observation,
    from_a_state,
    with_a_new_generator,
]


def colours_drawn(envs, rounds=12):
    """For each match and seat, the colours that its board drew, in order, and the round of each draw."""
    colours, when = np.zeros((2, envs.num_envs, 2, rounds * (COLUMNS + 1)), int)
    counts, rng = np.zeros((envs.num_envs, 2), int), np.random.default_rng(0)
    playing, before = np.ones(envs.num_envs, bool), envs.get_state()["boards"]
    for nth in range(rounds):
        for _ in range(2):
            playing &= ~envs.step(rng.integers(81, size=envs.num_envs))[2]
        boards = envs.get_state()["boards"]
        for env, seat in np.argwhere(np.column_stack([playing, playing])):
            extras, count = boards["extras"][env, seat], counts[env, seat]
            pushed = extras[STAGGER] != before["extras"][env, seat, STAGGER]
            new = [*boards["cells"][env, seat, : COLUMNS * pushed], extras[NEXT]]
            colours[env, seat, count : count + len(new)], when[env, seat, count : count + len(new)] = new, nth
            counts[env, seat] += len(new)
        before = boards
    return colours, when


@pytest.mark.parametrize("start", STARTS)
def test_the_opponents_board_predicts_coming_bubbles_no_better_than_chance(start):
    """A board that gains a row is then 11 draws ahead. The guess is that the other board draws the same."""
    start(envs := make_vec(BUBBLES, 500))
    colours, when = colours_drawn(envs)
    guesses, chance = colours[:, ::-1], 1 / envs.game.base.tables["colours"][0, 0]
    seen_in_time = (colours > 0) & (guesses > 0) & (when[:, ::-1] < when)
    assert seen_in_time.sum() > 3000
    assert (guesses == colours)[seen_in_time].mean() == pytest.approx(chance, abs=0.03)
    # Nor does another match tell anything.
    both = (colours[1:] > 0) & (colours[:-1] > 0)
    assert (colours[1:] == colours[:-1])[both].mean() == pytest.approx(chance, abs=0.03)


@pytest.mark.parametrize("start", STARTS)
def test_the_boards_and_the_arrivals_draw_from_streams_that_never_meet(start):
    start(envs := make_vec(BUBBLES, 20))
    for _ in range(2):
        envs.step(np.zeros(20, int))
    states = envs.get_state(include_rng=True)
    rngs = [*states["stream"].tolist(), *states["boards"]["stream"].ravel().tolist()]
    places = sorted(stream * pow(STREAM_STRIDE, -1, 2**64) % 2**64 for stream in rngs)
    assert min(later - earlier for earlier, later in pairwise(places)) > 10**9


def test_a_match_says_how_to_look_ahead_without_afterstates():
    for options in ({}, {"continuous": True}):
        (envs := make_vec(BUBBLES, **options)).reset(seed=0)
        with pytest.raises(ValueError, match="Bubble Versus has no afterstates") as error:
            envs.afterstates()
        advised = re.findall(r"(\w+)\(\)", str(error.value))
        assert advised and all(hasattr(envs, method) for method in advised)


def test_a_state_goes_to_every_match_and_pays_only_what_follows():
    one, many = make_vec(DUEL, reward="margin"), make_vec(DUEL, 4, reward="margin")
    info = one.reset(seed=0)[1]
    while info["score"][0, 0] == info["score"][0, 1] or not info["action_mask"].all():
        info = one.step(info["action_mask"].argmax(axis=1))[-1]
    many.set_state(one.get_state())
    _, rewards, *_, after = many.step(np.arange(4))
    gains = after["score"] - info["score"]
    assert rewards.tolist() == (gains - gains[:, ::-1]).tolist()


def test_planes_start_a_match_and_agents_read_them():
    cells, planes = (make_vec(BUBBLES, 2, obs_type=name) for name in ("cells", "planes"))
    for envs in (cells, planes):
        envs.reset(seed=0)
    obs, marked = (
        [envs.step([aim, 80 - aim]) for aim in range(20, 60, 5)][-1][0] for envs in (cells, planes)
    )
    assert obs[:, -6:-4].any()
    assert_same(planes.reset(options={"observation": marked})[0], marked)
    agent = load(BUBBLES, "greedy")
    assert_same(*[(agent.seed(0), agent.predict(each)[0]) for each in (obs, marked)])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: make_vec("2048", 2), "is for one player"),
        (lambda: make_vec(DUEL, 0), "num_envs must be"),
        (lambda: make_vec(DUEL, 2, obs_type="pixels"), "'planes', 'text', 'vision', not 'pixels'"),
        (lambda: make_vec(DUEL, 2).set_starts([0] * 20), "for one-player games"),
        (lambda: MaskInObservation(gym.make("swipegym/BubbleShooter-v0", continuous=True)), "only discrete"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@every_id
def test_the_vector_env_tells_of_each_ending_with_the_same_keys_at_every_step(env_id):
    envs, rng = (
        gym.make_vec(env_id, 8, max_episode_steps=110, start_level=8)
        if "Black" in env_id
        else gym.make_vec(env_id, 8, max_episode_steps=110),
        np.random.default_rng(0),
    )
    info, game, causes = envs.reset(seed=0)[1], envs.game, set()
    form = {key: (value.shape, value.dtype) for key, value in info.items()}
    for _ in range(250 if "3D" in env_id else 115):
        obs, _, terminated, truncated, info = envs.step(
            random_actions(envs.single_action_space, info["action_mask"], rng)
        )
        assert {key: (value.shape, value.dtype) for key, value in info.items()} == form
        assert ((info["ending"] != 0) == terminated | truncated).all()
        causes |= {envs.causes[code] for code in info["ending"][terminated]}
        if "level" in game.extras:
            assert (info["level"] == obs[:, game.cell_count + [*game.extras].index("level")] + 1).all()
        elif "Words" not in env_id:
            assert info["highest_tile"].tolist() == [game.numbers[top] for top in obs.max(axis=1)]
    assert causes == {game.endings[0]}


def test_an_unknown_option_is_a_type_error_in_pythons_words_too():
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'"):
        gym.make("swipegym/2048-v0", frameskip=1)


def test_the_wrapper_puts_the_mask_in_the_observation():
    env = MaskInObservation(gym.make("swipegym/2048-v0", size=3), keys=("obs", "mask"))
    for (obs, *_, info), (plain, *_) in zip(results(env, 99), results(env.env, 99), strict=True):
        assert_same(obs, {"obs": plain, "mask": info["action_mask"].astype(bool)})
        assert obs in env.observation_space
