"""Records `greedy` playing Words, with every `info`, as a Minari dataset, and reads it back."""

import gymnasium as gym
import minari

from swipegym.agents import load

ENV_ID, DATASET = "swipegym/Words-v0", "swipegym/words/greedy-v0"

agent, env = load(ENV_ID, "greedy"), minari.DataCollector(gym.make(ENV_ID), record_infos=True)
agent.seed(0)
for seed in range(5):
    (obs, info), over = env.reset(seed=seed), False
    while not over:
        obs, _, terminated, truncated, info = env.step(
            agent.predict(obs, action_masks=info["action_mask"])[0]
        )
        over = terminated or truncated
env.create_dataset(DATASET, eval_env=ENV_ID, algorithm_name="greedy", description="Five games of Words.")

for episode in minari.load_dataset(DATASET):
    print(f"{episode.rewards.sum():.0f} points, {episode.infos['cause'][-1].decode()}")
