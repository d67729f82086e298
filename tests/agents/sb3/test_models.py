"""Users' own stable-baselines3 and sb3-contrib models, and the networks' sampling and devices."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from harness import load_pair
from sb3_contrib import ARS, QRDQN, TQC, TRPO, CrossQ, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DDPG, DQN, PPO, SAC, TD3
from stable_baselines3.common.vec_env import VecCheckNan, VecNormalize

from swipegym.agents import load, make_vec_env
from swipegym.agents.actor import Actor
from swipegym.agents.evaluation.protocol import score_agent
from swipegym.agents.sb3.aim_policy import Underside
from swipegym.agents.training.trainers import settings_for, trainer
from swipegym.envs.adapters.observations import make_observer
from swipegym.envs.batch import Batch
from swipegym.envs.conformance.random_play import play
from swipegym.envs.registry import make_game

ID, GRID, BUBBLES = "swipegym/2048-v0", "swipegym/BlackToWhiteGrid-v0", "swipegym/BubbleShooter-v0"
BUFFER = {"buffer_size": 9}
DISCRETE = [
    (PPO, {}),
    (A2C, {}),
    (TRPO, {}),
    (MaskablePPO, {}),
    (RecurrentPPO, {}),
    (ARS, {"zero_policy": False}),
    (DQN, BUFFER),
    (QRDQN, BUFFER),
]
CONTINUOUS = [
    (PPO, {"use_sde": True}),
    (RecurrentPPO, {}),
    (SAC, {"use_sde": True, **BUFFER}),
    *((each, BUFFER) for each in (TD3, DDPG, TQC, CrossQ)),
]


def new_model(algorithm, env, **settings):
    recurrent = algorithm is RecurrentPPO
    sizes = {"net_arch": [8]} | ({"lstm_hidden_size": 6, "n_lstm_layers": 2} if recurrent else {})
    return algorithm(
        "MlpLstmPolicy" if recurrent else "MlpPolicy", env, policy_kwargs=sizes, seed=0, **settings
    )


def over_models(cases):
    return pytest.mark.parametrize(("algorithm", "settings"), cases, ids=[case[0].__name__ for case in cases])


def own_loop(model, env, seed):
    """As the libraries' manuals have it."""
    (observation, info), state, over = env.reset(seed=seed), None, False
    while not over:
        action, state = model.predict(observation, state, deterministic=True)
        observation, _, terminated, truncated, info = env.step(action)
        over = terminated or truncated
    return info["score"]


def assert_it_scores_as_in_its_own_loop(path, env, algorithm, settings):
    (model := new_model(algorithm, env, **settings)).save(path)
    agent = load(env.spec.id, path, **env.unwrapped.game.options)
    result = score_agent(agent, 3, max_steps=env.spec.max_episode_steps)
    assert result["scores"] == [own_loop(model, env, seed) for seed in result["seeds"]]


@over_models(DISCRETE)
def test_a_discrete_model_plays_through_its_own_predict_and_only_legal_moves(tmp_path, algorithm, settings):
    assert_it_scores_as_in_its_own_loop(
        tmp_path / "grid.zip", gym.make(GRID, obs_type="planes", max_episode_steps=60), algorithm, settings
    )
    agent, batch = (
        load(ID, new_model(algorithm, gym.make(ID, obs_type="planes"), **settings)),
        Batch(make_game(ID), 40),
    )
    obs, masks = batch.reset(0).obs, np.ones((40, 4), bool)
    favourites = agent.predict(obs, action_masks=masks)[0]
    masks[np.arange(40), favourites] = False
    seconds = {tuple(agent.predict(obs, action_masks=masks)[0]) for _ in range(3)}
    assert len(seconds) == 1, "its second choice, not a random one"
    for actions in (*seconds, agent.predict(obs, action_masks=masks, deterministic=False)[0]):
        assert masks[np.arange(40), actions].all()


@over_models(CONTINUOUS)
def test_a_continuous_model_plays_through_its_own_predict(tmp_path, algorithm, settings):
    env = gym.make(BUBBLES, continuous=True, obs_type="planes")
    assert_it_scores_as_in_its_own_loop(tmp_path / "aim.zip", env, algorithm, settings)


def test_a_model_behind_vecnormalize_is_given_normalised_observations_or_refused(tmp_path):
    for norm_obs in (False, True):
        envs = VecNormalize(make_vec_env(GRID, 8, seed=0, obs_type="onehot"), norm_obs=norm_obs)
        (model := new_model(PPO, envs, n_steps=8, n_epochs=1).learn(64)).save(tmp_path / f"{norm_obs}.zip")
    env = gym.make(GRID, obs_type="onehot")
    normalised = gym.wrappers.TransformObservation(env, envs.normalize_obs, None)
    result = score_agent(load(GRID, model), 3)
    assert [
        [own_loop(model, each, seed) for seed in result["seeds"]] == result["scores"]
        for each in (normalised, env)
    ] == [True, False]
    assert load(GRID, tmp_path / "False.zip").observer.options == {"obs_type": "onehot"}
    with pytest.raises(ValueError, match="learnt from normalised observations"):
        load(GRID, tmp_path / "True.zip")


def test_loading_a_model_does_not_reseed_its_caller(tmp_path):
    new_model(PPO, gym.make(ID)).save(tmp_path / "model.zip")
    draws = [load(ID, tmp_path / "model.zip") and torch.rand(1).item() for _ in range(2)]
    assert draws[0] != draws[1]


def test_a_recurrent_model_remembers_each_game_alone_and_in_a_match():
    model = new_model(RecurrentPPO, env := gym.make(GRID, obs_type="planes"))
    agent, obs = load(GRID, model), np.array([result[0] for _, result in play(env, 2)])
    _, memory = agent.predict(obs)
    later = agent.predict(obs, memory, np.array([True, False]))[1]
    assert (later == memory).all(axis=1).tolist() == [True, False]
    pair = load_pair("duel", model, model, game=GRID)
    step, actor = (batch := Batch(pair.game, 2)).reset(0), Actor(pair, 2)
    actor.act(np.arange(2), step.obs, step.masks, agent.new_keys(2), batch.states)
    assert [seat.any() for seat in actor._recurrent] == [True, False]


@pytest.mark.parametrize("env_id", [ID, "duel"])
def test_a_network_draws_from_its_policy_when_asked_and_by_its_seed(env_id):
    agent = load(env_id, "afterstate")
    policy = getattr(agent, "agent", agent).policy
    policy.log_sharpness.data -= 4
    obs = Batch(agent.game).reset(0).obs.repeat(3000, axis=0)

    def drawn(seed):
        agent.seed(seed)
        return agent.predict(obs, deterministic=False)[0]

    probs = policy.get_distribution(torch.tensor(obs[:1, :16])).distribution.probs[0].tolist()
    assert max(probs) < 0.9
    assert np.bincount(drawn(0), minlength=4) / 3000 == pytest.approx(probs, abs=0.03)
    assert (drawn(0) == drawn(0)).all() and (drawn(0) != drawn(1)).any()
    assert set(agent.predict(obs)[0]) == {np.argmax(probs)}


def test_a_q_network_explores_at_its_rate_when_asked():
    model = new_model(DQN, gym.make(GRID), **BUFFER)
    model.exploration_rate, agent = 0.4, load(GRID, model)
    agent.seed(0)
    obs = Batch(agent.game).reset(0).obs.repeat(3000, axis=0)
    changed = agent.predict(obs, deterministic=False)[0] != agent.predict(obs)[0]
    assert changed.mean() == pytest.approx(0.4 * 3 / 4, abs=0.03)


def test_an_opponent_is_whatever_load_takes():
    env = make_vec_env("duel", 4, seed=0, game="words")
    live, alone = (
        new_model(MaskablePPO, env),
        new_model(RecurrentPPO, gym.make("swipegym/Words-v0", obs_type="planes")),
    )
    for opponent in ("greedy", live, alone, load("words", "greedy"), "random"):
        env.opponent = opponent
        env.reset()
        for _ in range(30):
            *_, infos = env.step(np.argmax(env.env_method("action_masks"), axis=1))
            assert "illegal_move" not in [info.get("cause") for info in infos]
    VecCheckNan(env).set_attr("opponent", live)
    assert env.opponent.model is live
    for wrong, message in [
        (7, "an agent is a name"),
        ("nobody", "no agent"),
        (load(ID, "random"), "cannot play"),
    ]:
        with pytest.raises(ValueError, match=message):
            env.opponent = wrong
        assert env.opponent.model is live


class OneDevice(torch.overrides.TorchFunctionMode):
    """Refuses to mix devices, as a GPU does. The `meta` device, which stands in for one, is laxer."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        tensors = [each for each in (*args, *(kwargs or {}).values()) if torch.is_tensor(each) and each.ndim]
        assert function.__name__ == "to" or len({each.device for each in tensors}) <= 1, function
        return function(*args, **kwargs or {})


@pytest.mark.parametrize(
    "name", ["2048", "words", "black-to-white-grid", "bubble-shooter", "adversarial-2048"]
)
@pytest.mark.parametrize("agent", ["ppo", "afterstate"])
def test_a_policy_follows_its_device(name, agent, monkeypatch):
    def numpy(tensor, force=False, real=torch.Tensor.numpy):
        """As from a GPU, a copy must be forced. A meta tensor has no numbers, so ones stand in."""
        return real(
            torch.ones(tensor.shape, dtype=tensor.dtype) if tensor.is_meta and force else tensor, force=force
        )

    monkeypatch.setattr(torch.Tensor, "numpy", numpy)
    observer = make_observer(game := make_game(name))
    spaces = (observer.space(), observer.action_space())
    policy_class, options = trainer(agent, game).policy_for(game, spaces[0], settings_for(agent, game, {}))
    policy, obs = policy_class(*spaces, lambda _: 0.0, **options).to("meta"), Batch(game, 3).reset(0).obs
    given = torch.tensor(obs).to("meta")
    with OneDevice():
        results = policy.evaluate_actions(given, torch.zeros(3, dtype=int, device="meta"))
        if name == "bubble-shooter":
            results += (Underside(spaces[0])(torch.tensor(obs).to("meta")),)
    assert {each.device.type for each in results} == {"meta"}
    grads = torch.autograd.grad(results[0].sum() + results[1].sum(), [*policy.parameters()])
    assert {each.device.type for each in grads} == {"meta"}
