"""Served models and transcripts, against a mock server."""

import base64
import io
import json
import pickle
import shutil
import signal
import threading
import time
import traceback
from pathlib import Path

import numpy as np
import pytest
from chat_server import completion, first_legal, playing, prompt_of, serving
from harness import ROOT, started
from PIL import Image

from swipegym import ChatModel, compare, evaluate, prompt_for

KEY = "sk-secret-0123456789"
SMALL = {"episodes": 4, "shape": (2, 3)}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


def scripted(**terms):
    return evaluate("2048", lambda obs, masks: masks.argmax(axis=1), **terms)


def rows_of(path):
    return [row for row in map(json.loads, Path(path).read_text().splitlines()) if "prompt" in row]


def test_a_model_plays_whole_episodes_and_is_never_sent_a_finished_one(capsys):
    with serving() as server:
        result = evaluate("2048", ChatModel("mock", server.url, max_tokens=9), **SMALL)
    moves, rows = result["mean_steps"] * 4, rows_of(result["transcripts"])
    assert result["scores"] == scripted(**SMALL)["scores"] and len({*result["scores"]}) > 1
    assert len(server.requests) == len(rows) == moves
    assert result["tokens"] == {"requests": moves, "prompt": 100 * moves, "reply": 7 * moves}
    assert {(each["model"], each["max_tokens"], len(each["messages"])) for each in server.requests} == {
        ("mock", 9, 1)
    }
    assert {row["episode"] for row in rows} == {*result["seeds"]} and rows[0]["move"] in rows[0]["reply"]
    assert "up to 800 requests" in capsys.readouterr().err and "requests" in repr(result)
    assert "mock" in repr(compare(result, scripted(max_episode_steps=200, **SMALL)))


def test_requests_run_at_once_up_to_the_limit():
    together, open_now, most = threading.Barrier(3, timeout=20), [], []

    def answer(number, body):
        open_now.append(number)
        most.append(len(open_now))
        together.wait()
        open_now.remove(number)
        return playing(number, body)

    with serving(answer) as server:
        evaluate("2048", ChatModel("mock", server.url, concurrency=3, retries=0), 6, max_episode_steps=2)
    assert max(most) == 3


@pytest.mark.parametrize(
    "failure",
    [(500, {}), (429, {}), (0, ""), (200, "<html>"), (200, {"error": "busy"}), completion("up", "error")],
)
def test_a_failed_request_is_retried_and_is_never_a_move(failure):
    terms = SMALL | {"max_episode_steps": 4}
    with serving(lambda number, body: failure if number in (2, 7) else playing(number, body)) as server:
        result = evaluate("2048", ChatModel("mock", server.url), **terms)
    assert result["scores"] == scripted(**terms)["scores"] and result["unreadable_share"] == 0
    assert len(server.requests) == result["tokens"]["requests"] + 2


def test_a_reply_that_was_cut_off_while_thinking_is_unreadable():
    with serving(lambda *_: completion(None, "length")) as server:
        result = evaluate("2048", ChatModel("mock", server.url), 1, max_episode_steps=3)
    assert result["unreadable_share"] == 1 and rows_of(result["transcripts"])[0]["finish_reason"] == "length"


@pytest.mark.parametrize(
    "terms", [SMALL, {"episodes": 2, "versus": "greedy", "max_cycles": 9, "conversation": True}]
)
def test_an_evaluation_resumes_without_paying_twice(terms):
    with serving(lambda number, body: (400, {}) if number == 11 else playing(number, body)) as server:
        with pytest.raises(ConnectionError, match="400"):
            evaluate("2048", model := ChatModel("mock", server.url), **terms)
        (path,) = Path("runs/transcripts").glob("2048*.jsonl" if "shape" in terms else "duel*.jsonl")
        with path.open("a") as file:
            file.write('{"episode": 200, "pro')
        resumed = evaluate("2048", model, **terms)
        asked = [json.dumps(each["messages"]) for each in server.requests]
        assert len(asked) - 1 == len(rows_of(path)) == resumed["tokens"]["requests"]
        afresh = evaluate("2048", model, **terms)
    assert afresh["transcripts"] != resumed["transcripts"], "the name may by now be another model's"
    assert afresh["scores"] == resumed["scores"]
    assert {json.dumps(each["messages"]) for each in server.requests[len(asked) :]} == {*asked}


def test_ctrl_c_saves_the_replies_that_were_on_their_way(tmp_path, swipegym):
    def slowly(number, body):
        time.sleep(0.5 * (number > 4))
        return playing(number, body)

    with serving(slowly) as server:
        command = f"evaluate 2048 --model mock --base-url {server.url} --episodes 4 --transcripts t.jsonl"
        with started(command, tmp_path) as process:
            while len(server.requests) < 8 and process.poll() is None:
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
            process.wait(60)
        assert len(rows_of("t.jsonl")) == len(server.requests) >= 8
        paid, server.answer = len(server.requests), playing
        result = json.loads(swipegym(f"{command} -o max_episode_steps=20 --json"))
    assert paid < len(server.requests) == result["tokens"]["requests"] == 80


def test_no_key_reaches_a_file_or_an_error_and_only_our_own_is_sent(monkeypatch, capsys, caplog):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "meant-for-another")
    with serving() as server:
        evaluate("2048", ChatModel("mock", server.url), 1, max_episode_steps=1)
    assert "meant-for-another" not in str(server.requests)
    monkeypatch.setenv("SWIPEGYM_API_KEY", f"{KEY}\n")
    caplog.set_level("DEBUG")
    answers = [completion(f"You sent {KEY}"), (401, {"error": {"message": f"Wrong key {KEY}"}})]
    with serving(lambda number, body: answers[number > 1]) as server, pytest.raises(ConnectionError) as error:
        evaluate("2048", model := ChatModel("mock", server.url), 1)
    assert server.requests[0]["headers"]["authorization"] == f"Bearer {KEY}" and "Wrong key" in str(
        error.value
    )
    written = [path.read_text() for path in Path().rglob("*") if path.is_file()]
    shown = [*traceback.format_exception(error.value), *capsys.readouterr(), caplog.text, repr(model)]
    assert KEY not in str([*written, *shown, pickle.dumps(model)]) and "You sent" in str(written)


def test_a_dummy_key_does_not_garble_a_reply(monkeypatch):
    monkeypatch.setenv("SWIPEGYM_API_KEY", "o")
    with serving() as server:
        assert (
            evaluate("2048", ChatModel("mock", server.url), 1, max_episode_steps=2)["unreadable_share"] == 0
        )


def test_a_conversation_keeps_its_first_turn_and_its_latest():
    with serving() as server:
        evaluate("2048", ChatModel("mock", server.url), 1, max_episode_steps=15, conversation=True)
    last = server.requests[-1]["messages"]
    assert [len(each["messages"]) for each in server.requests] == [*range(1, 24, 2), 23, 23, 23]
    assert ["You are playing" in each["content"] for each in last] == [True] + [False] * 22
    assert last[-2]["content"] == first_legal(prompt_of(server.requests[-2]))


def test_a_vision_model_is_sent_the_picture():
    board = [1, 2, 3] + [0] * 13
    with serving() as server:
        evaluate(
            "2048", ChatModel("mock", server.url), 1, starts=[board], max_episode_steps=1, obs_type="vision"
        )
    url = server.requests[0]["messages"][0]["content"][0]["image_url"]["url"]
    sent = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
    assert np.array_equal(sent, prompt_for("2048", board, obs_type="vision")["image"])


def test_a_function_has_transcripts_too_and_none_is_overwritten():
    def model(prompts):
        return ["up" if "nothing changed" not in each else first_legal(each) for each in prompts]

    result = evaluate("2048", model, obs_type="text", transcripts="t.jsonl", **SMALL)
    assert np.mean([row["illegal"] for row in rows_of("t.jsonl")]) == pytest.approx(result["illegal_share"])
    assert result["illegal_share"] > 0 and "tokens" not in result
    with pytest.raises(FileExistsError, match="name a new file"):
        evaluate("2048", model, obs_type="text", transcripts="t.jsonl", **SMALL)


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_conversational_agent_is_given_no_finished_episode(has_ids):
    conversations, sizes = [], []

    def note(prompts, starts, ids):
        conversations.extend([] for start in starts if start)
        for prompt, number in zip(prompts, ids, strict=True):
            conversations[number].append(prompt)
        sizes.append(len(prompts))
        return [*map(first_legal, prompts)]

    class WithIds:
        def predict(self, prompts, episode_start, episode_ids):
            return note(prompts, episode_start, episode_ids)

    class ByRow:
        def predict(self, prompts, episode_start):
            return note(prompts, episode_start, [-1])

    agent = WithIds() if has_ids else ByRow()
    result = evaluate("2048", agent, obs_type="text", conversation=True, batch_size=3, **SMALL)
    assert sum(sizes) == 4 * result["mean_steps"] and max(sizes) == (3 if has_ids else 1)
    assert [sum("You are playing" in each for each in own) for own in conversations] == [1] * 4


def test_a_stored_transcript_of_version_1_resumes():
    path = shutil.copy(ROOT / "tests" / "stored" / "transcripts-1.jsonl", "t.jsonl")
    with serving() as server:
        result = evaluate("2048", ChatModel("mock", server.url), 1, max_episode_steps=4, transcripts=path)
    assert (len(server.requests), result["tokens"]["requests"]) == (1, 4)


def test_mistakes_are_named_and_cost_nothing(swipegym, monkeypatch):
    Path("notes.txt").write_text("my notes")
    with serving() as server:
        evaluate("2048", ChatModel("mock", server.url), 1, max_episode_steps=1, transcripts="t.jsonl")
        for call, message in [
            (lambda: evaluate("2048", ChatModel("other", server.url), transcripts="t.jsonl"), "agent 'mock'"),
            (
                lambda: evaluate("2048", ChatModel("mock", server.url), transcripts="notes.txt"),
                "not a transcript",
            ),
            (lambda: evaluate("2048", ChatModel("mock", server.url), obs_type="cells"), "obs_type"),
            (lambda: evaluate("2048", ChatModel("mock", server.url), ray="auto"), "ray"),
            (lambda: evaluate("2048", "random", transcripts="new.jsonl"), "prompts and replies"),
            (lambda: ChatModel("mock", "localhost:8000"), "must begin with http"),
            (lambda: ChatModel("mock", f"{server.url}?key={KEY}"), "no user, password or query: put"),
        ]:
            with pytest.raises(ValueError, match=message):
                call()
    assert len(server.requests) == 1 and Path("notes.txt").read_text() == "my notes"
    assert "no default server" in swipegym("evaluate 2048 --model mock", fails=True)
