"""The `search` and `ntuple` agents."""

import json

import gymnasium as gym
import numpy as np
import pytest
from harness import run_python
from hypothesis import given
from hypothesis import strategies as st
from references import Twenty48

from swipegym.agents import load
from swipegym.agents.evaluation.episodes import play_out
from swipegym.agents.evaluation.protocol import score_agent
from swipegym.agents.games.twenty48.ntuple import network, trainer
from swipegym.agents.games.twenty48.ntuple.learning import Learner
from swipegym.agents.games.twenty48.ntuple.player import downgrade
from swipegym.agents.loading import SHIPPED, hint_agent
from swipegym.agents.scripted import RandomAgent
from swipegym.agents.training.flat_weights import spread, squeeze
from swipegym.agents.training.runs import COMPACT_FILE, Config, Run
from swipegym.envs.batch import Batch
from swipegym.envs.conformance.random_play import play
from swipegym.envs.registry import make_game

ID = "swipegym/2048-v0"
TUPLES = trainer.default_settings(make_game(ID))["tuples"]


@pytest.fixture(scope="module")
def shipped():
    return load(ID, "ntuple")


def plain_value(agent, board):
    """The sum over tuples and symmetries, with each index interleaved bit by bit."""
    value = 0.0
    for table, cells in enumerate(TUPLES):
        for image in (np.rot90(side, turns).ravel() for side in (board, board.T) for turns in range(4)):
            tiles = np.minimum(image[cells], 15).tolist()
            planes = [sum((tile >> bit & 1) << place for place, tile in enumerate(tiles)) for bit in range(4)]
            value += agent._weights[table * network._TABLE_SIZE + np.dot(planes, network._BIT_STRIDES)]
    return max(value, 0)


def plain_expectimax(agent, board, depth):
    reference, values = Twenty48(agent.game), []
    for action in range(4):
        after, value = reference.slide(board, action)
        if (after == board).all():
            value = -np.inf
        elif depth == 1:
            value += plain_value(agent, after)
        else:
            for cell in (empty := np.argwhere(after == 0)):
                for tile, probs in ((1, 0.9), (2, 0.1)):
                    spawned = after.copy()
                    spawned[tuple(cell)] = tile
                    value += probs / len(empty) * max(*plain_expectimax(agent, spawned, depth - 1), 0)
        values.append(value)
    return values


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_the_compiled_search_matches_a_plain_expectimax(shipped, depth, monkeypatch):
    monkeypatch.setattr(shipped, "min_prob", 0)
    monkeypatch.setattr(shipped, "margin", np.inf)
    boards = [
        [[16, 9, 8, 7], [3, 4, 5, 6], [2, 1, 3, 1], [1, 2, 2, 3]],
        [[5, 4, 3, 2], [1, 2, 4, 5], [3, 5, 2, 1], [0, 1, 3, 2]],
    ]
    for board in map(np.array, boards):
        values = shipped._values(shipped.roots(board.reshape(1, 16)), depth)[0]
        assert values == pytest.approx(plain_expectimax(shipped, board, depth), rel=1e-5)


def test_the_margin_leaves_out_only_what_the_network_thinks_much_worse(shipped):
    obs = np.array([result[0] for _, result in play(gym.make(ID), 100) if not result[2]])
    roots = shipped.roots(obs)
    glance, searched = shipped._values(roots, 1), shipped._values(roots, 3)
    close = glance >= glance.max(axis=1, keepdims=True) - shipped.margin
    contested = close.sum(axis=1) > 1
    assert 0 < contested.sum() < len(obs)
    assert (np.isfinite(searched) == close)[contested].all()
    assert (searched == glance)[~contested].all(), "a clear choice needs no search"


@given(st.lists(st.sampled_from([0, 1, 2, 5, *range(7, 17)]), min_size=16, max_size=16))
def test_downgrading_keeps_the_order_of_tiles_and_so_the_legal_moves(cells):
    downgrade(lowered := np.array([cells], np.int16), 12, 8)
    assert np.array_equal(*(np.sign(np.subtract.outer(board, board)) for board in (cells, lowered[0])))
    assert lowered.max() <= 12 or set(range(8, lowered.max())) <= set(lowered[0])
    assert all(old == new for old, new in zip(cells, lowered[0], strict=True) if old < 8 or max(cells) <= 12)


def test_no_two_patterns_share_a_weight():
    spread = network._SPREAD[:16].astype(np.int64)
    places = sum(np.ix_(*[spread << cell for cell in range(6)])).ravel()
    assert np.bincount(places).max() == 1
    assert places.max() < network._TABLE_SIZE


@given(st.dictionaries(st.integers(0, 3000), st.integers(1, 999)))
def test_sparse_weights_come_back_whole(entries):
    places = np.array(sorted(entries), int)
    arrays = squeeze(places, weights=np.array([entries[place] for place in places], np.float16))
    dense = spread(arrays["gaps"], arrays["weights"], 3001)
    assert {place: dense[place] for place in np.flatnonzero(dense)} == entries


@pytest.mark.parametrize(("coherence", "rate", "trace"), [(True, 1.0, 0.5), (False, 0.1, 0.0)])
def test_it_learns_on_two_threads(coherence, rate, trace):
    learner = Learner(make_game(ID), TUPLES, coherence, trace)
    learner.start_episodes(2, 0)
    learner.learn(700_000, rate)
    games, points = learner.learn(100_000, rate)
    assert points / games > 7000, "random play scores 1,095"


def test_a_run_resumes_from_its_checkpoint_and_its_weights_play(tmp_path):
    settings = trainer.default_settings(make_game(ID)) | {"threads": 1}
    run = Run.create(tmp_path, Config(ID, {}, "ntuple", settings, 0, None, 1_050_000))
    trainer.train(run, lambda progress: progress.steps == 0)
    with Run.resume(tmp_path) as resumed:
        trainer.train(resumed, lambda progress: True)
    assert [row.steps for row in resumed.history] == [1_000_000, 1_050_000]
    assert resumed.history[1].mean_score > resumed.history[0].mean_score
    for path in (tmp_path, tmp_path / COMPACT_FILE):
        assert score_agent(load(ID, path, depth=1), 50)["mean_score"] > 7000


def test_the_shipped_network_is_small_and_plays_at_its_level(shipped):
    assert (SHIPPED / "2048.ntuple.safetensors").stat().st_size <= 12_000_000
    assert score_agent(load(ID, "ntuple", depth=1), 40)["mean_score"] > 100_000
    assert score_agent(shipped, 4, max_steps=1100)["win_rate"] == 1
    assert type(hint_agent(shipped.game)) is type(shipped)


@pytest.mark.parametrize(
    ("name", "games"),
    [
        ("2048", 4),
        ("words", 6),
        ("black-to-white-grid", 200),
        ("bubble-shooter", 4),
        pytest.param("black-to-white-v0", 100, marks=pytest.mark.slow),
    ],
)
def test_search_beats_greedy(name, games):
    greedy = score_agent(load(name, "greedy"), max(games, 60), max_steps=10_000)
    assert (
        score_agent(load(name, "search"), games, max_steps=10_000)["mean_score"] > 1.25 * greedy["mean_score"]
    )


def test_evaluation_tells_an_agent_nothing_of_the_coming_draws():
    """The agent plays its own move in the game that it imagines, and notes the board that it expects."""

    class Prophet(RandomAgent):
        def act(self, turn):
            obs, masks, keys = turn[:3]
            actions = masks.argmax(axis=1)
            boards.append(obs)
            (batch := Batch(self.game, len(obs))).from_observations(obs, self.rngs(keys))
            foreseen.append(batch.step(actions).obs)
            return actions

    def share_foreseen(rngs):
        boards.clear(), foreseen.clear()
        (prophet := Prophet(make_game(ID))).rngs = rngs
        play_out(prophet, range(200), 20)
        return (np.array(boards[1:]) == foreseen[:-1]).all(axis=2).mean()

    def the_envs_own(keys):
        (batch := Batch(make_game(ID), 200)).reset(0)
        for _ in boards[:-1]:
            batch.step(batch.states["legal"].argmax(axis=1))
        return batch.states["stream"]

    boards, foreseen = [], []
    assert share_foreseen(lambda keys: keys) < 0.12
    assert share_foreseen(the_envs_own) == 1, "so a leak would show"


def test_where_a_search_pauses_makes_no_difference():
    agent = load(ID, "search", depth=5)
    obs = np.array([result[0] for _, result in play(gym.make(ID), 12)])
    roots = agent.roots(obs)
    together = agent._values(roots, 5)
    assert np.isfinite(together[roots["legal"] == 1]).all()
    assert together.tolist() == [agent._values(roots[[row]], 5)[0].tolist() for row in range(12)]


def test_a_time_budget_deepens_until_it_is_spent(monkeypatch):
    agent, clock, depths = load(ID, "search", seconds=1.0), [0.0], []

    def search(roots, depth, every):
        depths.append(depth)
        clock[0] += 0.0002 * 10**depth
        return np.zeros((1, 4))

    monkeypatch.setattr(agent, "_values", search)
    monkeypatch.setattr("swipegym.agents.search.searcher.time.perf_counter", lambda: clock[0])
    agent.predict(gym.make(ID).reset(seed=0)[0])
    monkeypatch.undo()
    assert depths == [1, 2, 3]


def test_neither_needs_torch():
    code = """
        import sys, json
        sys.modules["torch"] = None
        from swipegym.agents import load, make_vec_env
        agents = [load("2048", name) for name in ("search", "ntuple")]
        print(json.dumps([agent.predict([1, 1] + [0] * 14)[0].item() for agent in agents]))
        try:
            make_vec_env("2048")
        except ModuleNotFoundError as error:
            print(error)
    """
    actions, error = run_python(code).splitlines()
    assert set(json.loads(actions)) <= {1, 2, 3}
    assert 'install the "train" extra' in error
