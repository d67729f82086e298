"""A growing JSON Lines file of prompts and replies. docs/language-models.md has its format."""

import hashlib
import itertools
import json
import os
import re
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from filelock import FileLock, Timeout

from ...envs import checks
from ...envs.game import NO_MOVE
from ..actor import act_of
from ..agent import Agent, Turn, read_answer
from .model_agent import ModelAgent
from .server import Reply

FORMAT, VERSION = "swipegym-transcripts", 1
FOLDER = Path("runs", "transcripts")
_FINISHED = {"finished": True}
_IDENTITY = ("episode", "seat", "is_opponent", "turn", "prompt", "image")


def _line(row: Mapping[str, Any]) -> bytes:
    return json.dumps(row).encode() + b"\n"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _identity(row: Mapping[str, Any]) -> str:
    return _digest(json.dumps([row.get(name) for name in _IDENTITY]).encode())


def _is_finished(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 2 * len(_line(_FINISHED)), 0))
        return file.read().rstrip().endswith(_line(_FINISHED).rstrip())


def _default_path(header: Mapping[str, Any], models: Sequence[ModelAgent]) -> Path:
    """Find the same evaluation's unfinished file, or a new one. A finished model's name may be used again."""
    name = "-".join(re.findall(r"[a-z0-9]+", f"{header['game'].partition('/')[2]} {header['agent']}".lower()))
    digest = _digest(json.dumps([header, [each.chat_model.base_url for each in models]]).encode())
    paths = (FOLDER / f"{name[:80]}-{digest[:8]}-{number}.jsonl" for number in itertools.count(1))
    return next(path for path in paths if not (path.exists() and _is_finished(path)))


def _check_header(path: Path, line: bytes, header: Mapping[str, Any]) -> None:
    try:
        found = dict(json.loads(line))
    except (ValueError, TypeError):
        found = {}
    if found.get("format") != FORMAT:
        raise ValueError(f"{path} exists, and is not a transcript: name a new file")
    for name, value in header.items():
        if found.get(name) != value:
            was, now = checks.show(found.get(name)), checks.show(value)
            raise ValueError(f"{path} has the {name} {was}, and not {now}: name a new file")


def _resume(path: Path, file: IO[bytes], header: Mapping[str, Any]) -> dict[str, Reply]:
    """Read any replies that an earlier evaluation saved, and make the file ready for more."""
    file.seek(0)
    if last := file.readline():
        _check_header(path, last, header)
    else:
        file.write(last := _line(header))
    replies = {}
    for number, line in enumerate(file, 2):
        try:
            if line.strip() and (row := json.loads(line)) != _FINISHED:
                replies[_identity(row)] = Reply(*(row[name] for name in Reply._fields))
        except (ValueError, KeyError, TypeError, AttributeError):
            if line.endswith(b"\n"):
                raise ValueError(f"line {number} of {path} is damaged: delete that line") from None
            file.truncate(file.tell() - len(line))  # The evaluation was killed as it wrote this line.
        else:
            last = line
    file.write(b"\n" * (not last.endswith(b"\n")))
    file.flush()
    return replies


class Transcript:
    """Records the turns of each agent that reads prompts. A served model is never asked a turn twice."""

    def __init__(self, path: Path, file: IO[bytes], agent: Agent, saved: dict[str, Reply]) -> None:
        self.path, self._file, self._agent, self._saved = path, file, agent, saved
        self._tokens, self._lock = {"requests": 0, "prompt": 0, "reply": 0}, threading.Lock()

    def _count(self, reply: Reply) -> None:
        for name, count in zip(self._tokens, (1, reply.prompt_tokens, reply.reply_tokens), strict=True):
            self._tokens[name] += count or 0

    def summary(self) -> dict[str, Any]:
        """Return the keys that the transcript adds to a result."""
        model = {"sampling": self._agent.chat_model.sampling} if isinstance(self._agent, ModelAgent) else {}
        return {"transcripts": str(self.path), **model} | (
            {"tokens": self._tokens} if self._tokens["requests"] else {}
        )

    def ask(self, episodes: Sequence[int], agent: Agent, turn: Turn, seat: int, turns: np.ndarray) -> Any:
        """Get an agent's replies and save them. `episodes` names each env, and `turns` numbers each row."""
        observer: Any = agent.observer
        masks, rows = turn.masks.copy(), []
        for env, number, obs in zip(turn.envs.tolist(), turns.tolist(), turn.obs, strict=True):
            shown = (
                {"prompt": obs} if isinstance(obs, str) else obs | {"image": _digest(obs["image"].tobytes())}
            )
            who = {"seat": seat, "is_opponent": agent is not self._agent}
            rows.append({"episode": episodes[env], **who, "turn": number, **shown})

        def save(index: int, reply: Reply) -> None:
            action = observer.read(reply.reply)
            move = None if action == NO_MOVE else agent.game.action_names[action]
            verdict = {"move": move, "illegal": move is not None and not masks[index, action]}
            with self._lock:
                self._file.write(_line(rows[index] | reply._asdict() | verdict))
                self._file.flush()
                if isinstance(agent, ModelAgent):
                    self._count(reply)

        if isinstance(agent, ModelAgent):
            found = {index: self._saved.get(_identity(row)) for index, row in enumerate(rows)}
            known = {index: reply for index, reply in found.items() if reply}
            for reply in known.values():
                self._count(reply)
            return agent.converse(turn, {index: reply.reply for index, reply in known.items()}, save)
        read_answer(agent, answer := act_of(agent)(turn), len(rows))
        for index, reply in enumerate(answer):
            save(index, Reply(str(reply)))
        return answer


@contextmanager
def transcribing(
    path: str | os.PathLike[str] | None, agents: Sequence[Agent], terms: Mapping[str, Any], most: int | None
) -> Iterator[Transcript | None]:
    """Open an evaluation's transcript, which only a served model has by default.

    Args:
        path: The file that the user named.
        agents: The agent that is scored, and then any opponent.
        terms: All that an earlier transcript must share for its replies to be used again.
        most: The most turns that one agent can have, or None for no limit.
    """
    models = [each for each in agents if isinstance(each, ModelAgent)]
    if path is None and not models:
        yield None
        return
    if not any(each.observer.is_text for each in agents):
        raise ValueError('transcripts are of prompts and replies, so they need obs_type="text" or "vision"')
    settings = {
        "observation": agents[0].observer.options,
        "sampling": [each.chat_model.sampling for each in models],
    }
    header = json.loads(json.dumps({"format": FORMAT, "version": VERSION, **terms, **settings}))
    path = _default_path(header, models) if path is None else Path(path)
    # The replies of a user's own function cannot be used again, since the function may have changed.
    if path.is_file() and path.stat().st_size and sum(each.observer.is_text for each in agents) > len(models):
        raise FileExistsError(f"{path} exists, and only a served model can resume: name a new file")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path.with_name(f".{path.name}.lock")).acquire(timeout=0)
    except Timeout:
        raise BlockingIOError(f"another evaluation is writing to {path}") from None
    with lock, path.open("a+b") as file:
        saved = _resume(path, file, header)
        if models:
            limit = "any number of" if most is None else f"up to {most * len(models):,}"
            reused = f", and the {len(saved):,} replies that it has are not asked for again" * bool(saved)
            print(f"This may make {limit} requests. They are saved in {path}{reused}.", file=sys.stderr)
        yield Transcript(path, file, agents[0], saved)
        file.write(_line(_FINISHED))
