"""The TRL examples at a tiny size, and a real model behind a real server on loopback."""

import json
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import ROOT, environment, run, run_python

from swipegym import ChatModel, evaluate, make_puzzles

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def no_telemetry(monkeypatch):
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")


MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# A very small model with a real tokenizer. With a reply, it learns to say that whatever it is asked.
TINY = """
import torch
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM
from trl.chat_template_utils import qwen3_chat_template

torch.manual_seed(0)
tokenizer = AutoTokenizer.from_pretrained({model!r})
ids = dict(eos_token_id=tokenizer.eos_token_id, pad_token_id=tokenizer.pad_token_id)
model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), hidden_size=64, intermediate_size=128,
    num_hidden_layers=2, num_attention_heads=2, max_position_embeddings=4096, **ids))
if reply := {reply!r}:
    tokenizer.chat_template = qwen3_chat_template
    lead, answer = (tokenizer(each).input_ids for each in ("</think>\\n\\n", reply + tokenizer.eos_token))
    optimizer = torch.optim.Adam(model.parameters(), 0.003)
    for step in range(500):
        noise = torch.randint(len(tokenizer), (2, torch.randint(1, 5 + 2 * max(step - 200, 0), ()).item()))
        tokens = torch.cat([noise, torch.tensor([lead + answer] * 2)], 1)
        logits = model(tokens[:, :-1], logits_to_keep=len(answer)).logits
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(logits.flatten(0, 1), torch.tensor(answer * 2)).backward()
        optimizer.step()
    model.lm_head.weight.data *= 5  # So that sampling does not garble the reply.
model.save_pretrained("tiny"), tokenizer.save_pretrained("tiny")
"""


def test_datasets_loads_a_puzzle_file_whole(tmp_path):
    rows = make_puzzles("words", 30, out=tmp_path / "words.jsonl")
    code = """
        import json, datasets
        print(json.dumps(datasets.load_dataset("json", data_files="words.jsonl", split="train").to_list()))
    """
    loaded = json.loads(run_python(code, cwd=tmp_path, HF_DATASETS_CACHE=tmp_path))
    assert [row.pop("values") for row in loaded] == [pytest.approx(row.pop("values")) for row in rows]
    assert loaded == rows


def test_the_fine_tuning_example_runs_and_teaches_the_format(tmp_path):
    arguments = "words --out tuned --examples 48 --grpo-steps 2 --tests 6 --layers 4"
    printed = run(
        ROOT / "examples" / "train_with_trl.py",
        *arguments.split(),
        cwd=tmp_path,
        HF_DATASETS_CACHE=tmp_path,
        OMP_NUM_THREADS=2,
    ).stdout
    before, *after = map(float, re.findall(r"readable +([\d.]+)%", printed))
    assert (
        before < 50 < min(after) and len(after) == 2 and (tmp_path / "tuned" / "model.safetensors").exists()
    )


def test_the_tool_example_plays_the_moves_that_the_model_calls_for(tmp_path):
    call = '<tool_call>\n{"name": "move", "arguments": {"direction": "left"}}\n</tool_call>'
    run_python(TINY.format(model=MODEL, reply=call), cwd=tmp_path)
    arguments = "--model tiny --out tuned --steps 2 --moves 3"
    printed = run(ROOT / "examples" / "trl_tools.py", *arguments.split(), cwd=tmp_path).stdout
    assert max(map(float, re.findall(r"call_frequency': '?([\d.]+)", printed))) >= 1
    assert "rewards/Game2048/mean" in printed and not re.search(r"failure_frequency': '?1", printed)


def test_a_real_server_is_asked_once_for_each_move(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--dtype", "float32"]
    with subprocess.Popen(
        [*command, "--host", "127.0.0.1", "--port", str(port)], env=environment()
    ) as server:
        try:
            while server.poll() is None:
                with socket.socket() as knock:
                    if not knock.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.5)
            model = ChatModel(MODEL, f"http://127.0.0.1:{port}/v1", max_tokens=8, concurrency=2)
            terms = {"episodes": 2, "max_episode_steps": 2, "transcripts": tmp_path / "t.jsonl"}
            result = evaluate("2048", model, **terms)
        finally:
            server.kill()
    assert (
        result["tokens"]["requests"] == 4
        and result["tokens"]["prompt"] > 600
        and result["tokens"]["reply"] > 3
    )
    assert evaluate("2048", model, **terms) == result, (
        "the server has gone, and the transcript has every reply"
    )
