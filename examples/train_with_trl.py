"""Fine-tune a language model on puzzles with TRL: supervised, and then by GRPO on the judge's values.

python examples/train_with_trl.py 2048 --out tuned
"""

import argparse
from pathlib import Path

import torch
from datasets import load_dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

import swipegym

LONGEST_REPLY, BATCH_SIZE = 16, 4
# The defaults suit a CPU. On a GPU, train every layer, with more puzzles and a larger model.
SHARED = {"bf16": False, "gradient_checkpointing": False, "save_strategy": "no", "report_to": "none"}


def as_chat(row):
    return {
        "prompt": [{"role": "user", "content": row["prompt"]}],
        "completion": [{"role": "assistant", "content": row["completion"]}],
    }


def report(stage, model, tokenizer, puzzles):
    def reply(prompt):
        chat = [{"role": "user", "content": prompt}]
        tokens = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")
        output = model.generate(
            **tokens.to(model.device), max_new_tokens=LONGEST_REPLY, do_sample=False, use_cache=True
        )
        return tokenizer.decode(output[0, tokens["input_ids"].shape[1] :], skip_special_tokens=True)

    model.eval()
    result = swipegym.evaluate_puzzles(puzzles, lambda prompts: [*map(reply, prompts)], obs_type="text")
    print(f"{stage}: {result}", flush=True)


def main(game, name, out, examples, grpo_steps, tests, layers):
    train, test = out / "train.jsonl", out / "test.jsonl"
    swipegym.make_puzzles(game, examples + grpo_steps, "train", out=train)
    swipegym.make_puzzles(game, tests, "test", out=test)
    puzzles = load_dataset("json", data_files=str(train), split="train").map(as_chat)
    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32),
        AutoTokenizer.from_pretrained(name),
    )
    model.requires_grad_(False).model.layers[-layers:].requires_grad_(True)
    report("before", model, tokenizer, test)

    shared = SHARED | {"output_dir": out, "per_device_train_batch_size": BATCH_SIZE}
    shared["use_cpu"] = not torch.cuda.is_available()
    settings = SFTConfig(learning_rate=5e-4, num_train_epochs=1, warmup_steps=5, **shared)
    lessons = puzzles.take(examples).select_columns(["prompt", "completion"])
    SFTTrainer(model, settings, train_dataset=lessons, processing_class=tokenizer).train()
    report("after supervised training", model, tokenizer, test)

    settings = GRPOConfig(
        learning_rate=1e-5,
        max_steps=grpo_steps,
        num_generations=BATCH_SIZE,
        max_completion_length=LONGEST_REPLY,
        **shared,
    )
    rewards, problems = [swipegym.format_reward, swipegym.value_reward], puzzles.skip(examples)
    GRPOTrainer(
        model, rewards, settings, problems.select_columns(["prompt", "values"]), processing_class=tokenizer
    ).train()
    report("after GRPO", model, tokenizer, test)
    model.save_pretrained(out)
    tokenizer.save_pretrained(out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Fine-tune a language model on a game's puzzles.")
    parser.add_argument("game")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--out", type=Path, required=True, help="A folder for the puzzles and the new model.")
    parser.add_argument("--examples", type=int, default=800, help="How many puzzles to learn the answers of.")
    parser.add_argument("--grpo-steps", type=int, default=20)
    parser.add_argument("--tests", type=int, default=100, help="How many held-out puzzles to score on.")
    parser.add_argument("--layers", type=int, default=12, help="How many of the last layers to train.")
    main(*vars(parser.parse_args()).values())
