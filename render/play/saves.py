"""Best scores, switches and episodes in progress, in the user's data folder.

They are in one SQLite file, so each write is atomic and several windows can share it. Writes go to a thread,
so a slow disk delays no frame.

A slot holds any number of episodes. Each save is a row with a new id, in place of the row that its window
last read or wrote, so no window can replace or delete what another has played.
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
from .background import Result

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
    """Return the folder that holds the user's saves and replays."""
    return platformdirs.user_data_path("swipegym", appauthor=False)


def slot_for(env_id: str, game: Game) -> str:
    """Name the slot in which a game is saved. Each set of options has its own slot.

    Args:
        env_id: The game's full id.
        game: The game, with its options.

    Returns:
        The key of the game's best score and episodes in progress.
    """
    return f"{env_id} {json.dumps(all_options(game), sort_keys=True)}"


class Saves:
    """One window's access to the saves.

    A damaged file is set aside, and play goes on without saving if the file cannot be used. Either is
    reported on standard error and in `notices`.
    """

    def __init__(self) -> None:
        self.path = data_folder() / "saves.sqlite"
        self.notices: list[str] = []
        """Short forms of the messages so far, for the window to show."""
        self._usable = True
        self._own_rows: dict[str, int] = {}
        self._unwritten: dict[str, Replay] = {}
        self._worker = ThreadPoolExecutor(1, "swipegym-saves")

    def _notify(self, notice: str, message: str) -> None:
        self.notices.append(notice)
        print(f"swipegym: {message}", file=sys.stderr)

    def _execute(self, statement: str, *values: Any) -> list[Any]:
        return self._transact([(statement, *values)])

    def _transact(self, statements: list[tuple[Any, ...]], may_retry: bool = True) -> list[Any]:
        """Run statements, each with its values, in one transaction, and return the rows of the last."""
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
                self._notify(
                    "A damaged save was set aside.", f"{self.path} was damaged ({error}), and is now {aside}"
                )
                return self._transact(statements, may_retry=False)
            self._usable = False
            message = f"playing without saving, since {self.path} cannot be used: {error}"
            self._notify("Playing without saving.", message)
            return []

    def _after_writes(self, job: Callable[..., Result], *arguments: Any) -> Result:
        """Run a job after every write that is already queued, and return its result."""
        return self._worker.submit(job, *arguments).result()

    def switches(self) -> dict[str, bool]:
        """Read the person's settings.

        Returns:
            Whether each switch that has ever been set is on.
        """
        rows = self._after_writes(self._execute, "SELECT name, is_on FROM switches")
        return {name: bool(on) for name, on in rows}

    def set_switch(self, name: str, on: bool) -> None:
        """Save a setting.

        Args:
            name: The switch's name.
            on: Whether the switch is on.
        """
        self._worker.submit(self._execute, "INSERT OR REPLACE INTO switches VALUES (?, ?)", name, on)

    def best_score(self, slot: str) -> int:
        """Read a slot's best score.

        Args:
            slot: The slot, from `slot_for`.

        Returns:
            The best score, or 0 if there is none.
        """
        rows = self._after_writes(
            self._execute, "SELECT CAST(score AS INTEGER) FROM best_scores WHERE slot = ?", slot
        )
        return (rows[0][0] or 0) if rows else 0

    def episode_in_progress(self, slot: str) -> Replay | None:
        """Resume the slot's latest episode. One that began with a seed is taken only if there is no other.

        Args:
            slot: The slot, from `slot_for`.

        Returns:
            The episode so far, or None if the slot has none.
        """
        return self._after_writes(self._take_episode, slot, "seeded, id DESC")

    def has_another_episode(self, slot: str) -> bool:
        """Look for a saved episode other than the one that this window is playing.

        Args:
            slot: The slot, from `slot_for`.

        Returns:
            Whether the slot has such an episode.
        """
        query = "SELECT 1 FROM games WHERE slot = ? AND id != ?"
        return bool(self._after_writes(lambda: self._execute(query, slot, self._own_rows.get(slot, 0))))

    def another_episode(self, slot: str) -> Replay | None:
        """Resume the slot's next episode in turn. The episode that was being played stays saved.

        Args:
            slot: The slot, from `slot_for`.

        Returns:
            The episode so far, or None if the slot has none.
        """
        return self._after_writes(
            lambda: self._take_episode(slot, f"id <= {self._own_rows.get(slot, 0)}, id")
        )

    def _take_episode(self, slot: str, order: str) -> Replay | None:
        self._own_rows.pop(slot, None)
        for row, data in self._execute(
            f"SELECT id, CAST(replay AS BLOB) FROM games WHERE slot = ? ORDER BY {order}", slot
        ):
            try:
                env_id, replay = replay_file.decode(data or b"", "the saved game")
                if not slot.startswith(slot_for(env_id, replay.game)):
                    raise ValueError("the saved game is of another kind")
            except replay_file.NewerFormatError as error:
                self._notify("A saved game needs a later swipegym.", f"{error}, so it is left as it is")
            except ValueError as error:
                (aside := free_path(self.path.parent, "game-damaged", ".replay")).write_bytes(data or b"")
                self._execute("DELETE FROM games WHERE id = ?", row)
                self._notify("A damaged save was set aside.", f"{error}. It is now {aside}")
            else:
                self._own_rows[slot] = row
                return replay
        return None

    def begin_separate_episode(self, slot: str) -> None:
        """Make the next save a new episode, which does not replace the one that this window last saved.

        Args:
            slot: The slot, from `slot_for`.
        """
        self._after_writes(self._own_rows.pop, slot, None)

    def save_episode(self, slot: str, env_id: str, replay: Replay, seeded: bool = False) -> None:
        """Save an episode in place of this window's last save, and raise the best score to its score.

        An episode that is over, or has no moves, only removes the last save.

        Args:
            slot: The slot, from `slot_for`.
            env_id: The game's full id.
            replay: The episode so far.
            seeded: Whether the episode began with a seed that the person chose.
        """
        self._unwritten[slot] = replay.snapshot()
        score = int(replay.last["score"][0])
        self._worker.submit(self._execute, _RAISE_BEST, slot, score)
        self._worker.submit(self._write_episode, slot, env_id, seeded)

    def _write_episode(self, slot: str, env_id: str, seeded: bool) -> None:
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
        """Wait for every write to finish."""
        self._worker.shutdown()
