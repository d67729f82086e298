"""Play 2048 through a tool, with the `environment_factory` of TRL's GRPO.

python examples/trl_tools.py --model Qwen/Qwen3-0.6B --out tuned
"""

import argparse

import gymnasium as gym
import torch
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from swipegym.envs.adapters.replies import HOW_TO_REPLY  # This registers the ids too.


class Game2048:
    """TRL makes one for each rollout, and offers the model each public method as a tool."""

    def __init__(self):
        self._env = gym.make("swipegym/2048-v0", obs_type="text", conversation=True)

    def reset(self, seed, **row):
        """Every rollout of a row has the same seed, so the rollouts differ only by the model's moves."""
        prompt, self._info = self._env.reset(seed=seed)
        return self._for_tools(prompt)

    def move(self, direction: str) -> str:
        """Slide the tiles.

        Args:
            direction: up, right, down or left.

        Returns:
            The new board, and the legal moves.
        """
        if self._info["ending"]:
            return "The game is over."
        prompt, _, _, _, self._info = self._env.step(str(direction))
        return self._for_tools(prompt)

    def get_reward(self):
        return float(self._info["score"])

    def _for_tools(self, prompt):
        return prompt.replace(HOW_TO_REPLY, "Call the tool `move` with one of them.")


def main(model, out, steps, moves):
    episodes = Dataset.from_list(
        [{"prompt": [{"role": "user", "content": ""}], "seed": seed} for seed in range(steps)]
    )
    settings = GRPOConfig(
        out,
        max_steps=steps,
        per_device_train_batch_size=4,
        num_generations=4,
        max_tool_calling_iterations=moves,
        max_completion_length=160 * moves,
        chat_template_kwargs={"enable_thinking": False},
        logging_steps=1,
        report_to="none",
        use_cpu=not torch.cuda.is_available(),
        bf16=torch.cuda.is_available(),
    )
    trainer = GRPOTrainer(model, args=settings, train_dataset=episodes, environment_factory=Game2048)
    trainer.train()
    trainer.save_model(out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train a model by GRPO to play 2048 through a tool.")
    parser.add_argument("--model", required=True, help="A model whose chat template can call tools.")
    parser.add_argument("--out", required=True, help="A folder for the new model.")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--moves", type=int, default=20, help="The most moves in a rollout.")
    main(*vars(parser.parse_args()).values())
