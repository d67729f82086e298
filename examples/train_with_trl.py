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

LONGEST_REPLY, BATCH_SIZE, LESSONS_PER_RULES = 16, 4, 10
# The defaults suit a CPU. On a GPU, train every layer, with more puzzles and a larger model.
SHARED = {"bf16": False, "activation_checkpointing": False, "save_strategy": "no", "report_to": "none"}


def as_chat(row, index):
    """Every prompt begins with the same rules, so a lesson is three times as quick without them."""
    prompt = row["prompt"] if index % LESSONS_PER_RULES == 0 else row["prompt"].partition("\n\n")[2]
    return {
        "prompt": [{"role": "user", "content": prompt}],
        "completion": [{"role": "assistant", "content": row["completion"]}],
        "choices": sum(value is not None for value in row["values"].values()),
    }


def report(stage, model, tokenizer, puzzles):
    def language_model(prompts):
        chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
        tokens = tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, padding=True, return_tensors="pt"
        )
        output = model.generate(
            **tokens.to(model.device), max_new_tokens=LONGEST_REPLY, do_sample=False, use_cache=True
        )
        return tokenizer.batch_decode(output[:, tokens["input_ids"].shape[1] :], skip_special_tokens=True)

    model.eval()
    tokenizer.padding_side = "left"
    print(f"{stage}: {swipegym.evaluate_puzzles(puzzles, language_model, obs_type='text')}", flush=True)


def main(game, name, out, examples, grpo_steps, tests, layers):
    train, test = out / "train.jsonl", out / "test.jsonl"
    swipegym.make_puzzles(game, 2 * examples, "train", out=train)
    swipegym.make_puzzles(game, tests, "test", out=test)
    puzzles = load_dataset("json", data_files=str(train), split="train").map(as_chat, with_indices=True)
    puzzles = puzzles.sort("choices")  # A puzzle with an illegal move teaches more than one with none.
    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32),
        AutoTokenizer.from_pretrained(name),
    )
    model.requires_grad_(False).model.layers[-layers:].requires_grad_(True)
    report("before", model, tokenizer, test)

    shared = SHARED | {"output_dir": out, "per_device_train_batch_size": BATCH_SIZE}
    shared["use_cpu"] = not torch.cuda.is_available()
    settings = SFTConfig(
        learning_rate=3e-4,
        num_train_epochs=1,
        warmup_steps=5,
        train_sampling_strategy="group_by_length",
        **shared,
    )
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
    rewards, problems = [swipegym.format_reward, swipegym.value_reward], puzzles.take(examples)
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
    parser.add_argument("--examples", type=int, default=600, help="How many puzzles to learn the answers of.")
    parser.add_argument("--grpo-steps", type=int, default=12)
    parser.add_argument("--tests", type=int, default=100, help="How many held-out puzzles to score on.")
    parser.add_argument("--layers", type=int, default=12, help="How many of the last layers to train.")
    main(*vars(parser.parse_args()).values())
