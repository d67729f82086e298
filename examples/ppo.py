"""PPO with action masks in one file, on `gym.make_vec`: `python ppo.py [ID] [STEPS]`. It needs only torch."""

import sys

import gymnasium as gym
import numpy as np
import torch
from torch import nn

import swipegym.envs  # noqa: F401

ENV_ID = sys.argv[1] if sys.argv[1:] else "swipegym/2048-v0"
STEPS = int(sys.argv[2]) if sys.argv[2:] else 1_000_000
NUM_ENVS, ROLLOUT, MINIBATCH = 512, 16, 1024
LEARNING_RATE, GAMMA, GAE_LAMBDA, CLIP, ENTROPY, REWARD_SCALE = 0.002, 0.99, 0.8, 0.2, 0.01, 0.02

torch.manual_seed(0)
envs = gym.make_vec(ENV_ID, NUM_ENVS, obs_type="onehot", autoreset_mode="SameStep")
inputs, choices = envs.single_observation_space.shape[0], envs.single_action_space.n
network = nn.Sequential(
    nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, choices + 1)
)
optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)


def policy_and_value(obs, masks):
    outputs = network(torch.as_tensor(obs))
    logits = outputs[:, :-1].masked_fill(torch.as_tensor(masks) == 0, -1e8)
    return torch.distributions.Categorical(logits=logits), outputs[:, -1]


@torch.no_grad()
def mean_score():
    """Of each env's first game, on seeds that training never meets."""
    (obs, info), scores = envs.reset(seed=10**9), np.full(NUM_ENVS, np.nan)
    while np.isnan(scores).any():
        obs, *_, info = envs.step(policy_and_value(obs, info["action_mask"])[0].sample().numpy())
        if "final_info" in info:
            scores = np.where(np.isnan(scores) & info["_final_info"], info["final_info"]["score"], scores)
    return scores.mean()


@torch.no_grad()
def collect(obs, info):
    rows = []
    for _ in range(ROLLOUT):
        inputs, masks = torch.as_tensor(obs), torch.as_tensor(info["action_mask"])
        policy, values = policy_and_value(inputs, masks)
        actions = policy.sample()
        obs, rewards, terminated, truncated, info = envs.step(actions.numpy())
        rewards = torch.as_tensor(rewards).float().sqrt() * REWARD_SCALE
        if (cut := truncated & ~terminated).any():  # An episode that a limit cut would have gone on scoring.
            rewards[cut] += GAMMA * network(torch.as_tensor(np.stack(info["final_obs"][cut])))[:, -1]
        rows.append(
            (
                inputs,
                masks,
                actions,
                policy.log_prob(actions),
                values,
                rewards,
                torch.as_tensor(~(terminated | truncated)),
            )
        )
    *columns, values, rewards, going_on = map(torch.stack, zip(*rows, strict=True))
    advantages, advantage, following = torch.empty_like(values), 0, network(torch.as_tensor(obs))[:, -1]
    for step in reversed(range(ROLLOUT)):
        advantage = (
            rewards[step] - values[step] + GAMMA * going_on[step] * (following + GAE_LAMBDA * advantage)
        )
        advantages[step], following = advantage, values[step]
    return obs, info, [column.flatten(0, 1) for column in (*columns, advantages, advantages + values)]


def update(obs, masks, actions, old_log_probs, advantages, returns):
    policy, values = policy_and_value(obs, masks)
    ratio = (policy.log_prob(actions) - old_log_probs).exp()
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    gain = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
    optimizer.zero_grad()
    ((values - returns) ** 2 - gain - ENTROPY * policy.entropy()).mean().backward()
    nn.utils.clip_grad_norm_(network.parameters(), 0.5)
    optimizer.step()


print(f"untrained: {mean_score():.0f}")
obs, info = envs.reset(seed=0)
for done in range(0, STEPS, NUM_ENVS * ROLLOUT):
    optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / STEPS)
    obs, info, columns = collect(obs, info)
    for chosen in torch.randperm(NUM_ENVS * ROLLOUT).split(MINIBATCH):
        update(*(column[chosen] for column in columns))
print(f"trained: {mean_score():.0f}")
