"""Best scores, settings and games in progress, in the user's data folder.

They are one SQLite file, so each write is atomic and several windows can share it. Writes go to a thread, so
a slow disk delays no frame.

A slot holds any number of games. Each save is a row with a new id, in place of the row that its window last
read or wrote, so no window can replace or delete what another has played.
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

from ...envs.game import Game
from ...envs.replays import file as replay_file
from ...envs.replays.replay import Replay
from ...envs.state.game_options import all_options
from ...envs.system.files import free_path

FORMAT_VERSION = 2
# The statements that bring a file from each version to the next. A new file is version 0.
_MIGRATIONS = (
    (
        "CREATE TABLE IF NOT EXISTS switches (name TEXT PRIMARY KEY, is_on INTEGER NOT NULL)",
        "CREATE TABLE IF NOT EXISTS best_scores (slot TEXT PRIMARY KEY, score INTEGER NOT NULL)",
        "CREATE TABLE IF NOT EXISTS games (slot TEXT PRIMARY KEY, replay BLOB NOT NULL)",
    ),
    (
        "ALTER TABLE games RENAME TO games_1",
        """CREATE TABLE games (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            slot TEXT NOT NULL, seeded INTEGER NOT NULL, replay BLOB NOT NULL
        )""",
        "INSERT INTO games (slot, seeded, replay) SELECT slot, 0, replay FROM games_1",
        "DROP TABLE games_1",
    ),
)
_RAISE_BEST = """
    INSERT INTO best_scores VALUES (?, ?)
    ON CONFLICT (slot) DO UPDATE SET score = excluded.score WHERE score < excluded.score
"""
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def data_folder() -> Path:
    return platformdirs.user_data_path("swipegym", appauthor=False)


def slot_for(env_id: str, game: Game) -> str:
    """Each set of options has its own best score and game in progress."""
    return f"{env_id} {json.dumps(all_options(game), sort_keys=True)}"


class Saves:
    def __init__(self) -> None:
        self.path = data_folder() / "saves.sqlite"
        self.notices: list[str] = []
        """Short forms of the messages so far, for the window to show."""
        self._usable = True
        self._own_rows: dict[str, int] = {}
        self._unwritten: dict[str, Replay] = {}
        self._worker = ThreadPoolExecutor(1, "swipegym-saves")

    def _tell(self, notice: str, message: str) -> None:
        self.notices.append(notice)
        print(f"swipegym: {message}", file=sys.stderr)

    def _execute(self, statement: str, *values: Any) -> list[Any]:
        return self._transact([(statement, *values)])

    def _transact(self, statements: list[tuple[Any, ...]], may_retry: bool = True) -> list[Any]:
        """All of them or none, each with its values. Returns the rows of the last."""
        if not self._usable:
            return []
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=10, isolation_level=None)) as database:
                database.execute("BEGIN IMMEDIATE")
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > FORMAT_VERSION:
                    raise OSError(
                        f"it has format version {version}, and this swipegym reads {FORMAT_VERSION}"
                    )
                if version != FORMAT_VERSION:
                    for statement in itertools.chain(*_MIGRATIONS[max(version, 0) :]):
                        database.execute(statement)
                    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                rows = [database.execute(statement, values).fetchall() for statement, *values in statements]
                database.execute("COMMIT")
                return rows[-1]
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 255
            if may_retry and not isinstance(error, OSError) and code in _DAMAGE:
                aside = self.path.rename(free_path(self.path.parent, "saves-damaged", ".sqlite"))
                self._tell(
                    "A damaged save was set aside.", f"{self.path} was damaged ({error}), and is now {aside}"
                )
                return self._transact(statements, may_retry=False)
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
        """The last one played. One that was begun with a seed comes only if there is no other."""
        return self._in_turn(self._take_game, slot, "seeded, id DESC")

    def has_another_game(self, slot: str) -> bool:
        query = "SELECT 1 FROM games WHERE slot = ? AND id != ?"
        return bool(self._in_turn(lambda: self._execute(query, slot, self._own_rows.get(slot, 0))))

    def another_game(self, slot: str) -> Replay | None:
        """Each in turn. The game that was being played stays saved."""
        return self._in_turn(lambda: self._take_game(slot, f"id <= {self._own_rows.get(slot, 0)}, id"))

    def _take_game(self, slot: str, order: str) -> Replay | None:
        self._own_rows.pop(slot, None)
        for row, data in self._execute(
            f"SELECT id, CAST(replay AS BLOB) FROM games WHERE slot = ? ORDER BY {order}", slot
        ):
            try:
                env_id, replay = replay_file.decode(data or b"", "the saved game")
                if not slot.startswith(slot_for(env_id, replay.game)):
                    raise ValueError("the saved game is of another kind")
            except replay_file.NewerFormatError as error:
                self._tell("A saved game needs a later swipegym.", f"{error}, so it is left as it is")
            except ValueError as error:
                (aside := free_path(self.path.parent, "game-damaged", ".replay")).write_bytes(data or b"")
                self._execute("DELETE FROM games WHERE id = ?", row)
                self._tell("A damaged save was set aside.", f"{error}. It is now {aside}")
            else:
                self._own_rows[slot] = row
                return replay
        return None

    def begin_apart(self, slot: str) -> None:
        """What is saved next is a game of its own, beside any that this window has played before."""
        self._in_turn(self._own_rows.pop, slot, None)

    def save_game(self, slot: str, env_id: str, replay: Replay, seeded: bool = False) -> None:
        """In place of this window's last. Its score counts toward the best. Only a game under way is kept."""
        self._unwritten[slot] = replay.snapshot()
        score = int(replay.last["score"][0])
        self._worker.submit(self._execute, _RAISE_BEST, slot, score)
        self._worker.submit(self._write_game, slot, env_id, seeded)

    def _write_game(self, slot: str, env_id: str, seeded: bool) -> None:
        replay = self._unwritten.pop(slot, None)  # Moves that came faster than the disk share one write.
        if replay is None:
            return
        statements: list[tuple[Any, ...]] = [("DELETE FROM games WHERE id = ?", self._own_rows.pop(slot, 0))]
        if replay.actions and not replay.last["ending"][0]:
            insert = "INSERT INTO games (slot, seeded, replay) VALUES (?, ?, ?)"
            statements += [
                (insert, slot, seeded, replay_file.encode(env_id, replay)),
                ("SELECT last_insert_rowid()",),
            ]
        for (row,) in self._transact(statements):
            self._own_rows[slot] = row

    def close(self) -> None:
        self._worker.shutdown()
