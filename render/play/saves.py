"""Best scores, settings and games in progress, in the user's data folder.

They are one SQLite file, so each write is atomic and several windows can share it. Writes go to a thread, so
a slow disk delays no frame.
"""

import itertools
import json
import sqlite3
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import platformdirs

from ...envs import replay_file
from ...envs.game import Game
from ...envs.replay import Replay

FORMAT_VERSION = 1
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS switches (name TEXT PRIMARY KEY, is_on INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS best_scores (slot TEXT PRIMARY KEY, score INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS games (slot TEXT PRIMARY KEY, replay BLOB NOT NULL);
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""
_RAISE_BEST = """
    INSERT INTO best_scores VALUES (?, ?)
    ON CONFLICT (slot) DO UPDATE SET score = excluded.score WHERE score < excluded.score
"""
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def data_folder() -> Path:
    return platformdirs.user_data_path("swipegym", appauthor=False)


def slot_for(env_id: str, game: Game) -> str:
    """Each set of options has its own best score and game in progress."""
    return f"{env_id} {json.dumps({**game.fixed_options, **game.options}, sort_keys=True)}"


def free_path(folder: Path, stem: str, suffix: str) -> Path:
    return next(path for n in itertools.count(1) if not (path := folder / f"{stem}-{n}{suffix}").exists())


class Saves:
    def __init__(self) -> None:
        self.path = data_folder() / "saves.sqlite"
        self.notices: list[str] = []
        """Short forms of the messages so far, for the window to show."""
        self._usable = True
        self._foreign_slots: set[str] = set()
        self._unwritten: dict[str, Replay] = {}
        self._worker = ThreadPoolExecutor(1, "swipegym-saves")

    def _tell(self, notice: str, message: str) -> None:
        self.notices.append(notice)
        print(f"swipegym: {message}", file=sys.stderr)

    def _execute(self, statement: str, *values: Any, may_retry: bool = True) -> list[Any]:
        if not self._usable:
            return []
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=10, isolation_level=None)) as database:
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > FORMAT_VERSION:
                    raise OSError(
                        f"it has format version {version}, and this swipegym reads {FORMAT_VERSION}"
                    )
                if version != FORMAT_VERSION:
                    database.executescript(_SCHEMA)
                return database.execute(statement, values).fetchall()
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 255
            if may_retry and not isinstance(error, OSError) and code in _DAMAGE:
                aside = self.path.rename(free_path(self.path.parent, "saves-damaged", ".sqlite"))
                self._tell(
                    "A damaged save was set aside.", f"{self.path} was damaged ({error}), and is now {aside}"
                )
                return self._execute(statement, *values, may_retry=False)
            self._usable = False
            self._tell(
                "Playing without saving.",
                f"playing without saving, since {self.path} cannot be used: {error}",
            )
            return []

    def _in_turn(self, job: Callable[..., Any], *arguments: Any) -> Any:
        """After every write that was asked for before."""
        return self._worker.submit(job, *arguments).result()

    def switches(self) -> dict[str, bool]:
        return {
            name: bool(on) for name, on in self._in_turn(self._execute, "SELECT name, is_on FROM switches")
        }

    def set_switch(self, name: str, on: bool) -> None:
        self._worker.submit(self._execute, "INSERT OR REPLACE INTO switches VALUES (?, ?)", name, on)

    def best_score(self, slot: str) -> int:
        rows = self._in_turn(
            self._execute, "SELECT CAST(score AS INTEGER) FROM best_scores WHERE slot = ?", slot
        )
        return (rows[0][0] or 0) if rows else 0

    def game_in_progress(self, slot: str) -> Replay | None:
        return self._in_turn(self._read_game, slot)

    def _read_game(self, slot: str) -> Replay | None:
        for (data,) in self._execute("SELECT CAST(replay AS BLOB) FROM games WHERE slot = ?", slot):
            try:
                env_id, replay = replay_file.decode(data or b"", "the saved game")
                if not slot.startswith(slot_for(env_id, replay.game)):
                    raise ValueError("the saved game is of another kind")
                return replay
            except replay_file.NewerFormatError as error:
                self._foreign_slots.add(slot)
                self._tell("This game will not be saved.", f"{error}, so it is left as it is")
            except ValueError as error:
                (aside := free_path(self.path.parent, "game-damaged", ".replay")).write_bytes(data or b"")
                self._execute("DELETE FROM games WHERE slot = ?", slot)
                self._tell("A damaged save was set aside.", f"{error}. It is now {aside}")
        return None

    def save_game(self, slot: str, env_id: str, replay: Replay) -> None:
        """Its score counts toward the best. A finished game is not kept."""
        self._unwritten[slot] = replay.snapshot()
        score = int(replay.last["score"][0])
        self._worker.submit(self._execute, _RAISE_BEST, slot, score)
        self._worker.submit(self._write_game, slot, env_id)

    def _write_game(self, slot: str, env_id: str) -> None:
        replay = self._unwritten.pop(slot, None)  # Moves that came faster than the disk share one write.
        if replay is None or slot in self._foreign_slots:
            return
        if replay.last["ending"][0]:
            self._execute("DELETE FROM games WHERE slot = ?", slot)
        else:
            self._execute(
                "INSERT OR REPLACE INTO games VALUES (?, ?)", slot, replay_file.encode(env_id, replay)
            )

    def close(self) -> None:
        self._worker.shutdown()
