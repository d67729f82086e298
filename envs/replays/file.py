"""The replay format: one gzipped JSON object, described in docs/playing.md."""

import gzip
import io
import json
import math
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from .. import checks
from ..batch import Batch
from ..game import Game
from ..registry import from_saved
from ..system.files import replacing
from .replay import Replay

FORMAT, FORMAT_VERSION = "swipegym-replay", 2
MAX_BYTES = 200_000_000
MAX_MOVES = 1_000_000
_WORKED_OUT = ("legal", "stage")


class NewerFormatError(ValueError):
    """The replay has a later format than this version of swipegym reads."""


def _fields(states: np.ndarray) -> dict[str, Any]:
    """Convert a state to JSON values. Fields of zeros are left out, so a field added later reads as zero."""
    fields = {}
    for name in states.dtype.names or ():
        if states[name].dtype.names:
            fields[name] = [_fields(board) for board in states[name][0, :, None]]
        elif name not in _WORKED_OUT and states[name].any():
            fields[name] = states[name][0].tolist()
    return fields


def _fill(states: np.ndarray, fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        field = states[checks.one_of("a state's field", name, states.dtype.names or ())][0, ...]
        if field.dtype.names:
            for board, its_fields in zip(field[:, None], value, strict=True):
                _fill(board, its_fields)
            continue
        field[...] = value
        if field.tolist() != value:
            raise ValueError(f"a state's {name} cannot be {checks.show(value)}")


def _states(game: Game, fields: dict[str, Any]) -> np.ndarray:
    _fill(states := np.zeros(1, game.state_type), fields)
    batch = Batch(game)
    batch.restore(states)
    return batch.states


def _rounded(value: float) -> float | None:
    return float(f"{value:.7g}") if math.isfinite(value) else None


def encode(env_id: str, replay: Replay) -> bytes:
    """Return the contents of a replay's file."""
    content = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "game": env_id,
        "options": replay.game.options,
        "start": _fields(replay.start),
        "actions": replay.actions,
        "rests": [_fields(states) for states in replay.rests],
        "score": int(replay.last["score"][0]),
        "players": replay.players,
        "seed": replay.seed,
        "values": {move: [*map(_rounded, values.tolist())] for move, values in replay.values.items()},
        "values_are": replay.values_are,
    }
    return gzip.compress(json.dumps(content, separators=(",", ":")).encode(), compresslevel=4, mtime=0)


def decode(data: bytes, name: str) -> tuple[str, Replay]:
    """Read a file's contents, and check them by playing every move. Return the game's id and the replay."""
    try:
        text = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        if len(text) > MAX_BYTES:
            raise ValueError(f"it holds over {MAX_BYTES // 10**6} MB")
        content = json.loads(text)
        checks.one_of("its format", content["format"], [FORMAT])
        if checks.whole_number("format_version", content["format_version"], 1) > FORMAT_VERSION:
            version = content["format_version"]
            raise NewerFormatError(
                f"{name} has format version {version}, and this swipegym reads {FORMAT_VERSION}"
            )
        return content["game"], _rebuild(content)
    except NewerFormatError:
        raise
    except gzip.BadGzipFile as error:
        raise ValueError(f"{name} is damaged, or is not a replay: {error}") from error
    except KeyError as error:
        raise ValueError(f"{name} is an incomplete replay: it has no {error}") from error
    except (
        ValueError,
        TypeError,
        AttributeError,
        OverflowError,
        EOFError,
        RecursionError,
        zlib.error,
    ) as error:
        raise ValueError(f"{name} cannot be replayed: {error}") from error


def _rebuild(content: dict[str, Any]) -> Replay:
    game = from_saved(content["game"], content["options"])
    actions, rests = content["actions"], content["rests"]
    checks.whole_number("its number of moves", len(actions), 0, MAX_MOVES)
    if len(rests) != (0 if game.compiled else len(actions)):
        raise ValueError(f"it has {len(actions)} moves but {len(rests)} resting states")
    replay, batch = Replay(game, _states(game, content["start"])), Batch(game, when_over="refuse")
    batch.restore(replay.start)
    for index, action in enumerate(actions):
        if batch.states["ending"][0]:
            raise ValueError(f"its episode is over after {index} of its {len(actions)} moves")
        if rests:
            checks.whole_number("an action", action, 0, len(game.action_names) - 1)
            batch.restore(_states(game, rests[index]))
        else:
            batch.step([action])
        replay.add(action, batch.states)
    if replay.last["score"][0] != content["score"]:
        raise ValueError(f"its moves score {replay.last['score'][0]}, not {checks.show(content['score'])}")
    if content["format_version"] > 1:
        _read_players(replay, content)
    return replay


def _read_players(replay: Replay, content: dict[str, Any]) -> None:
    """Read who played, and their action values."""
    game, seed, kinds = replay.game, content["seed"], content["values_are"]
    replay.seed = None if seed is None else checks.whole_number("its seed", seed, 0)
    for key, allowed in (("players", str), ("values_are", str | None)):
        each_seat = content[key]
        fits = isinstance(each_seat, list) and len(each_seat) in (0, game.players)
        if not (fits and all(isinstance(each, allowed) for each in each_seat)):
            raise ValueError(f"its {key} must be text for each seat, not {checks.show(each_seat)}")
    replay.players, replay.values_are = tuple(content["players"]), tuple(kinds)
    for move, row in content["values"].items():
        values = np.nan_to_num(np.array(row, float), nan=-np.inf, posinf=-np.inf, neginf=-np.inf)
        if values.shape != (len(game.action_names),) or game.continuous or not kinds:
            raise ValueError(f"its values for move {checks.show(move)} do not fit the game's actions")
        replay.values[checks.whole_number("a move with values", int(move), 0, len(replay.actions) - 1)] = (
            values
        )


def write_replay(path: Path, env_id: str, replay: Replay) -> None:
    """Save a replay. If the write fails, an existing file is left as it was.

    Args:
        path: The file to write.
        env_id: The id of the replay's game.
        replay: The replay.
    """
    with replacing(path) as partial:
        partial.write_bytes(encode(env_id, replay))


def read_replay(path: Path) -> tuple[str, Replay]:
    """Load a replay, and check it by playing every move.

    Args:
        path: The file to read.

    Returns:
        The id of the replay's game, and the replay.

    Raises:
        ValueError: The file is damaged, is not a replay, or names a game that is not registered.
    """
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is over {MAX_BYTES // 10**6} MB, so it is not a replay")
    return decode(path.read_bytes(), str(path))
