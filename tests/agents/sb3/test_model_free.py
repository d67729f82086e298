"""`ppo` and `dqn`: their networks, their settings and their masks."""

import inspect
import json
import math
import re
import sys
from functools import partial
from pathlib import Path
from traceback import walk_stack

import gymnasium as gym
import numpy as np
import pytest
import torch
from harness import ROOT, example
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecEnvWrapper, VecNormalize

from swipegym.agents import evaluate, load, make_vec_env
from swipegym.agents.profiles import profile_of
from swipegym.agents.sb3 import ppo
from swipegym.agents.sb3.masked_dqn import MaskedDQN
from swipegym.agents.sb3.networks import parts
from swipegym.agents.sb3.policies import BinnedPolicy, NetworkPolicy, QPolicy
from swipegym.agents.training.trainers import settings_for
from swipegym.envs.adapters.observations import make_observer
from swipegym.envs.batch import Batch
from swipegym.envs.bubble_shooter import field
from swipegym.envs.compiling import fingerprint, rule
from swipegym.envs.conformance.random_play import play
from swipegym.envs.registry import find_spec, make_game

GRID, BUBBLES = "black-to-white-grid", "bubble-shooter"
GAMES = ["2048", "words", GRID, BUBBLES]
QUICK = "--steps 128 --set n_envs=8 --set batch_size=64 --episodes 2 --no-video --out run"


def random_network(name, choice=None):
    game = make_game(name)
    network = profile_of(game).network(make_observer(game).space(), choice)
    torch.manual_seed(0)
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.3)
    return lambda obs: [part.detach().numpy() for part in network(torch.tensor(np.array(obs)))]


def met(name):
    return np.array([result[0] for _, result in play(gym.make(find_spec(name)), 60) if not result[2]])


def rules_within(loop):
    """The functions of `envs` that a compiled loop reaches, but for the compiler's own and a hash."""
    names = re.findall(rb"swipegym\.envs\.[\w.]+", b" ".join(fingerprint._describe(loop, set(), False)))
    return {name for name in names if b".compiling." not in name and not name.endswith(b".scramble")}


def rules_called_by(work):
    """Any compiled code, or function of a batch or a game, but for a board's layout and a network's loops."""
    called, envs, layout = (
        set(),
        str(ROOT / "envs"),
        ("boards.py", "checks.py", "game.py", "game_options.py", "registry.py"),
    )

    def note(frame, event, _):
        file, name = frame.f_code.co_filename, frame.f_code.co_qualname
        describes = file.endswith((*layout, "observations.py", "describer.py")) or "neighbour_table" in name
        if event == "call" and file.startswith(envs) and not describes:
            launches = (each for each, _ in walk_stack(frame) if each.f_code.co_filename == parts.__file__)
            if not (launch := next(launches, None)):
                called.add(name)
            elif name == "from_python.<locals>.call":
                called.update(rules_within(launch.f_locals["span"]))

    work()  # Compiling is very slow under a profiler.
    sys.setprofile(note)
    try:
        work()
    finally:
        sys.setprofile(None)
    return called


@rule
def peeks(part, parts, outputs):
    outputs[0] = field.centre(0, 0, 0)[0]


def test_a_call_of_a_rule_is_noticed_however_it_is_made():
    cells, batch, loop = np.zeros(165, np.uint8), Batch(make_game(BUBBLES)), parts.in_parts(peeks)
    batch.reset(0)
    for work in (lambda: field.fly(cells, 0, 0, 0.5, None), lambda: field.centre(0, 0, 0), batch.afterstates):
        assert rules_called_by(work)
    assert rules_called_by(lambda: loop(1, np.zeros(1))) == {b"swipegym.envs.bubble_shooter.field.centre"}


@pytest.mark.parametrize(
    ("name", "choice"),
    [
        *((name, None) for name in GAMES),
        *zip(GAMES, ["cornered", "ngrams", "like_pairs", "landings"], strict=True),
    ],
)
@pytest.mark.parametrize("policy", [NetworkPolicy, QPolicy])
def test_a_network_calls_no_rule_and_scores_each_row_by_itself(name, choice, policy):
    obs, game = met(name), make_game(name)
    observer = make_observer(game)
    new_policy = partial(
        policy, observer.space(), observer.action_space(), lambda _: 0.0, game=game, network=choice
    )
    # This imports its module, and `landings` tabulates the field's geometry, before any board is seen.
    network = random_network(name, choice)
    assert rules_called_by(lambda: new_policy().predict(obs)) == set()
    for together, alone in zip(network(obs), network(obs[7:8]), strict=True):
        assert together.std() > 0
        assert alone == pytest.approx(together[7:8], rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("choice", ["line_pairs", "like_pairs"])
def test_black_to_whites_network_is_the_same_with_patterns_renamed(choice):
    network, obs = random_network(GRID, choice), met(GRID)
    renamed = np.column_stack([-obs[:, :25] % 9, obs[:, 25:]])
    assert all(map(np.array_equal, network(obs), network(renamed)))


@pytest.mark.parametrize(
    ("name", "first", "tuned"), [("words", "trigrams", "ngrams"), (GRID, "line_pairs", "like_pairs")]
)
def test_ppo_trains_the_tuned_network_and_a_model_that_names_none_keeps_the_first(name, first, tuned):
    game, duel = make_game(name), make_game("duel", game=name)
    settings, asked = settings_for("ppo", game, {}), settings_for("ppo", game, {"network": first})
    assert (settings["network"], asked["network"]) == (tuned, first)
    # The tuned network's hyperparameters reach no other network.
    others = [asked, settings_for("ppo", game, {"network": "mlp"}), settings_for("ppo", game, {}, "pixels")]
    assert settings["gae_lambda"] not in {
        each["gae_lambda"] for each in (*others, settings_for("ppo", duel, {}))
    }
    profile, space = profile_of(game), make_observer(game).space()
    unnamed, board = profile.network(space), profile_of(duel).network(make_observer(duel).space()).board
    assert type(unnamed) is type(board) is profile.networks_for(space)[first]


def test_bubble_shooters_network_is_the_same_in_a_mirror_and_with_colours_renamed():
    network, obs = random_network(BUBBLES), met(BUBBLES)
    other = obs.copy()
    other[:, :165], other[:, 167] = (
        obs[:, :165].reshape(-1, 15, 11)[..., ::-1].reshape(-1, 165),
        1 - obs[:, 167],
    )
    other[:, :167] = -other[:, :167] % 7
    (scores, values), (mirrored, same) = network(obs), network(other)
    assert (mirrored[:, ::-1], same) == (pytest.approx(scores, abs=1e-4), pytest.approx(values, abs=1e-4))


@pytest.mark.parametrize(
    ("name", "agent", "steps", "gain"),
    [
        (BUBBLES, "ppo", 80_000, 10),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                ("2048", "ppo", 1_000_000, 2),
                ("words", "ppo", 500_000, 2),
                (GRID, "ppo", 500_000, 1.5),
                (f"{BUBBLES} -o continuous=true", "ppo", 100_000, 10),
                ("2048 -o obs_type=pixels", "ppo", 1_200_000, 1.2),
                ("2048 --set network=cornered", "ppo", 3_000_000, 2),
                (f"{BUBBLES} --set network=landings", "ppo", 300_000, 10),
                ("words", "dqn", 300_000, 2),
                ("2048", "afterstate", 500_000, 2),
            ]
        ),
    ],
)
def test_a_learner_beats_its_untrained_self_and_random(swipegym, name, agent, steps, gain):
    def score(folder, budget):
        swipegym(f"train {name} --agent {agent} --steps {budget} --episodes 60 --no-video --out {folder}")
        return json.loads(Path(folder, "evaluation.json").read_text())["mean_score"]

    untrained = score("before", "1 --set learning_rate=0 --set n_envs=64")
    assert score("after", steps) > gain * max(untrained, evaluate(name.split()[0], "random")["mean_score"])


@pytest.mark.slow
def test_ppo_learns_by_its_policy_loss(swipegym):
    swipegym(f"train {BUBBLES} --steps 80000 --set vf_coef=0 --episodes 20 --no-video --out run")
    assert json.loads(Path("run/evaluation.json").read_text())["mean_score"] > 3000


@pytest.mark.parametrize(("continuous", "algorithm"), [(False, MaskablePPO), (True, PPO)])
def test_ppo_has_every_hyperparameter_of_the_library(continuous, algorithm):
    others = {
        "policy",
        "env",
        "rollout_buffer_class",
        "rollout_buffer_kwargs",
        "policy_kwargs",
        "seed",
        "device",
    }
    others |= {"stats_window_size", "tensorboard_log", "verbose", "_init_setup_model"}
    settings = ppo.default_settings(make_game(BUBBLES, continuous=continuous))
    assert inspect.signature(algorithm).parameters.keys() - settings.keys() == others


def test_hyperparameters_reach_the_model(swipegym):
    given = {
        "target_kl": 0.5,
        "max_grad_norm": 3,
        "normalize_advantage": False,
        "clip_range": 0.1,
        "n_epochs": 2,
    }
    swipegym(f"train 2048 {QUICK} --set clip_range_vf=.3", *(f"--set={name}={given[name]}" for name in given))
    model = MaskablePPO.load("run/checkpoint.zip")
    assert {name: getattr(model, name) for name in given} | {"clip_range": model.clip_range(1)} == given
    assert model.clip_range_vf(1) == 0.3


@pytest.mark.parametrize(
    ("arguments", "shape"),
    [
        ("2048 -o obs_type=onehot", (288,)),
        ("words -o obs_type=planes --agent dqn --set buffer_size=99", (27, 5, 5)),
        ("black-to-white -o obs_type=bodies -o start_level=8 --set n_steps=4", (101,)),
        ("2048 -o obs_type=pixels -o themes=3..5 -o pixel_size=44", (44, 44, 3)),
        ("2048 -o obs_type=pixels -o grayscale=true -o pixel_size=36 --set network=stock", (36, 36, 1)),
        ("2048 -o obs_type=pixels -o pixel_size=36 --agent dqn --set buffer_size=99", (36, 36, 3)),
        ("duel -o obs_type=planes --agent dqn --set buffer_size=99", (22, 4, 4)),
        (f"{BUBBLES} -o continuous=true --set network=stock --set use_sde=true", (171,)),
    ],
)
def test_a_run_on_any_array_plays_from_that_array_and_resumes(swipegym, arguments, shape):
    game = arguments.split()[0]
    swipegym(f"train {arguments} {QUICK}")
    swipegym(f"train {game} --out run --resume --steps 192 --episodes 2 --no-video")
    agent = load(game, "run")
    assert agent.observer.space().shape == shape
    if game != "duel":
        result = evaluate(game, "run", 1, max_episode_steps=30)
        env = gym.make(find_spec(game), max_episode_steps=30, **result["options"], **result["observation"])
        (observation, info), over = env.reset(seed=result["seeds"][0]), False
        while not over:
            action = agent.predict(observation, action_masks=info["action_mask"])[0]
            observation, _, terminated, truncated, info = env.step(action)
            over = terminated or truncated
        assert [info["score"]] == result["scores"]


def test_a_users_game_gets_a_network_too(swipegym):
    with example("collapse") as env_id:
        assert "mean score" in swipegym(f"train {env_id} --agent dqn {QUICK}")


def test_users_can_give_the_networks_to_their_own_models(tmp_path):
    for algorithm, policy, options in [
        (MaskablePPO, NetworkPolicy, {}),
        (PPO, BinnedPolicy, {"continuous": True}),
        (DQN, QPolicy, {}),
    ]:
        env = make_vec_env(BUBBLES, 2, seed=0, **options)
        sizes = {"buffer_size": 99, "learning_starts": 4} if algorithm is DQN else {"n_steps": 32}
        model = algorithm(policy, env, policy_kwargs={"game": env.game}, **sizes).learn(16)
        model.save(path := tmp_path / f"{algorithm.__name__}.zip")
        results = [evaluate(BUBBLES, each, 2, max_episode_steps=40, **options) for each in (model, path)]
        assert results[0]["scores"] == results[1]["scores"]


def test_a_continuous_policy_draws_from_the_density_that_it_states():
    game = make_game(BUBBLES, continuous=True)
    observer = make_observer(game)
    policy = BinnedPolicy(observer.space(), observer.action_space(), lambda _: 0.0, game=game, network="mlp")
    torch.manual_seed(0), torch.nn.init.normal_(policy.network.heads[-1].bias)
    obs = torch.tensor(met(BUBBLES)[:1]).expand(4000, -1)
    with torch.no_grad():
        actions, _, log_densities = policy(obs)
        assert torch.allclose(policy.evaluate_actions(obs, actions)[1], log_densities)
        aims = torch.linspace(-1.0124, 1.0124, 4000)[:, None]
        _, log_density, entropy = policy.evaluate_actions(obs, aims)
    masses, aims, actions = (log_density.exp() * 2.025 / 4000).numpy(), aims.numpy(), actions.numpy()
    assert masses.sum() == pytest.approx(1, abs=0.01)
    assert masses[aims[:, 0] < 0.3].sum() == pytest.approx((actions < 0.3).mean(), abs=0.03)
    assert entropy[0].item() == pytest.approx(-log_densities.mean().item(), abs=0.05) and entropy[
        0
    ] < math.log(2)


def masked_dqn(**settings):
    env = make_vec_env("2048", 16, seed=0, size=3, illegal_move="terminate", max_episode_steps=40)
    return MaskedDQN(QPolicy, env, policy_kwargs={"game": env.game}, buffer_size=4000, seed=0, **settings)


def test_dqn_explores_among_legal_moves_alone():
    buffer = masked_dqn(learning_starts=500, exploration_final_eps=0.5).learn(2000).replay_buffer
    obs, actions = buffer.observations[: buffer.pos].reshape(-1, 9), buffer.actions[: buffer.pos].ravel()
    legal = load("2048", "random", size=3).roots(obs)["legal"]
    assert legal[np.arange(len(obs)), actions].all() and legal.mean() < 0.9
    assert np.bincount(actions).min() > 200


def test_dqns_target_is_the_best_legal_move_and_nothing_after_the_end():
    model = masked_dqn(learning_starts=10**6, gamma=0.5, max_grad_norm=1e9).learn(1500)
    model.q_net_target.forward = lambda obs: torch.tensor([4.0, 2, 1, 0.5]).expand(len(obs), -1)
    obs, actions, rewards, following, *_ = sample = model.replay_buffer.sample(3000)
    model.replay_buffer.sample = lambda *_: sample
    legal = load("2048", "random", size=3).roots(following.numpy())["legal"]
    best = (legal * [4, 2, 1, 0.5]).max(axis=1)
    assert {0, 2, 4} <= {*best}
    values = model.q_net(obs).gather(1, torch.tensor(actions))[:, 0]
    loss = torch.nn.functional.smooth_l1_loss(values, torch.tensor(rewards + 0.5 * best).float())
    expected = torch.autograd.grad(loss, parameters := [*model.q_net.parameters()])
    model.train(1)
    torch.testing.assert_close([each.grad for each in parameters], [*expected])
    assert model.logger.name_to_value["train/loss"] == pytest.approx(loss.item())


def test_dqn_stores_the_same_transitions_from_lazy_infos():
    class Plain(VecEnvWrapper):
        def reset(self):
            return self.venv.reset()

        def step_wait(self):
            return self.venv.step_wait()

    lazy, plain = (masked_dqn(learning_starts=10**6) for _ in range(2))
    plain.env = Plain(plain.env)
    for model in (lazy, plain):
        model.set_random_seed(0)
        model.learn(5000)
    assert all(map(np.array_equal, lazy.replay_buffer._columns, plain.replay_buffer._columns))
    assert lazy.replay_buffer.full and 0 < lazy.replay_buffer.timeouts.sum() < lazy.replay_buffer.dones.sum()
    assert [each["r"] for each in lazy.ep_info_buffer] == [each["r"] for each in plain.ep_info_buffer]


@pytest.mark.parametrize(("policy", "obs_type"), [(QPolicy, "cells"), ("MlpPolicy", "onehot")])
def test_dqn_plays_legal_moves_for_callers_that_pass_no_masks(policy, obs_type, tmp_path):
    env = make_vec_env("2048", 4, seed=0, obs_type=obs_type, illegal_move="terminate")
    options = {"game": env.game} if policy is QPolicy else None
    (model := MaskedDQN(policy, env, policy_kwargs=options, buffer_size=9, seed=0)).predict(env.reset())
    model.save(tmp_path / "dqn.zip")
    causes = set()
    for each in (model, MaskedDQN.load(tmp_path / "dqn.zip")):
        evaluate_policy(each, env, 8, callback=lambda facts, _: causes.add(facts["info"].get("cause")))
    assert causes == {None, "no_moves"}


def test_dqn_asks_for_masks_that_it_cannot_work_out():
    for env in (
        make_vec_env("2048", 2, obs_type="pixels", pixel_size=36),
        VecNormalize(make_vec_env("2048", 2, obs_type="onehot")),
    ):
        with pytest.raises(ValueError, match="MaskableEvalCallback"):
            MaskedDQN("MlpPolicy", env, buffer_size=9).predict(env.reset())


POLICIES = pytest.mark.parametrize(
    ("algorithm", "policy"), [(MaskablePPO, NetworkPolicy), (PPO, BinnedPolicy), (DQN, QPolicy)]
)


def policy_with(algorithm, policy, **options):
    env = make_vec_env(BUBBLES, 2, continuous=policy is BinnedPolicy)
    sizes = {"buffer_size": 9} if algorithm is DQN else {}
    return algorithm(policy, env, policy_kwargs={"game": env.game, **options}, **sizes).policy


@POLICIES
def test_a_policy_honours_its_optimizer_and_net_arch_after_saving_too(algorithm, policy, tmp_path):
    options = {"optimizer_class": torch.optim.SGD, "optimizer_kwargs": {"momentum": 0.7}, "net_arch": [5, 3]}
    (made := policy_with(algorithm, policy, **options)).save(tmp_path / "policy")
    for each in (made, policy.load(tmp_path / "policy")):
        assert (type(each.optimizer), each.optimizer.defaults["momentum"]) == (torch.optim.SGD, 0.7)
        assert [layer.out_features for layer in each.modules() if hasattr(layer, "out_features")][:2] == [
            5,
            3,
        ]
    assert policy_with(algorithm, policy, optimizer_kwargs={"eps": 0.1}).optimizer.defaults["eps"] == 0.1


def test_a2c_gets_the_rmsprop_that_it_asks_for():
    assert type(policy_with(A2C, BinnedPolicy).optimizer) is torch.optim.RMSprop


@POLICIES
def test_a_policy_refuses_what_it_cannot_honour(algorithm, policy):
    for options, message in [
        ({"activation_fn": torch.nn.Tanh}, "cannot honour activation_fn"),
        ({"features_extractor_kwargs": {"features_dim": 9}}, "cannot honour features_extractor_kwargs"),
        ({"net_arch": {"pi": [8], "vf": [8]}}, "widths of shared layers"),
        ({"net_arch": []}, "widths of shared layers"),
        ({"net_arch": [8], "layers": [9]}, "only one of them"),
    ]:
        with pytest.raises(ValueError, match=message):
            policy_with(algorithm, policy, **options)
    assert isinstance(policy_with(algorithm, policy, activation_fn=torch.nn.ReLU), policy)
