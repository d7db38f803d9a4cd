"""Hidden states on disk, in float16: one SQLite file per encoder, one row per window.

The file is named after the weights, and a row's key is a hash of its token ids, which stand for
the tokenizer, the length and the text together. Transactions make each write atomic, whatever else
uses the file or kills the run. Any row may vanish at any time: a reader then encodes it again.
"""

import hashlib
import os
import shutil
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Self

import numpy as np

from mltc_tf.errors import InputError

_FILES = "[0-9a-f]" * 32 + ".sqlite"
_SPARE_BYTES = 2e9  # of the disk, left for checkpoints and everything else
_IN_USE_SECONDS = 600
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)


class CacheFull(InputError):
    """The budget or the disk has no room for more states."""


class StateCache:
    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def all_in(cls, folder: Path) -> list[Self]:
        """The least recently used first."""
        return sorted(map(cls, folder.glob(_FILES)), key=cls.last_used)

    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def last_used(self) -> float:
        return self.path.stat().st_mtime

    def encoder(self) -> str:
        return self._select("name", "encoder", "true", [[]])[0] or "unknown"

    def windows(self) -> int:
        return self._select("count(*)", "states", "true", [[]])[0] or 0

    def has(self, windows: Iterable[np.ndarray]) -> list[bool]:
        return list(map(bool, self._select("1", "states", "key = ?", _keys(windows))))

    def read(self, windows: list[np.ndarray]) -> list[np.ndarray | None]:
        values = self._select("value", "states", "key = ?", _keys(windows))
        if any(values):
            with suppress(OSError):
                self.path.touch(mode=0o600)  # marks it as in use
        return [
            value and np.frombuffer(value, "<f2").reshape(len(window), -1)
            for window, value in zip(windows, values, strict=True)
        ]

    def write(
        self, encoder: str, windows: list[np.ndarray], states: list[np.ndarray], budget: float
    ) -> None:
        values = [window_states.astype("<f2").tobytes() for window_states in states]
        if sum(map(len, values)) > self.room(budget):
            raise CacheFull
        self.path.touch(mode=0o600)  # texts can be partly recovered from their states
        with self._transaction() as database:
            database.execute("PRAGMA page_size = 8192")
            database.execute("BEGIN IMMEDIATE")
            database.execute("CREATE TABLE IF NOT EXISTS states (key BLOB PRIMARY KEY, value BLOB)")
            database.execute("CREATE TABLE IF NOT EXISTS encoder (name TEXT PRIMARY KEY)")
            database.execute("INSERT OR IGNORE INTO encoder VALUES (?)", [encoder])
            rows = [(*key, value) for key, value in zip(_keys(windows), values, strict=True)]
            database.executemany("INSERT OR IGNORE INTO states VALUES (?, ?)", rows)

    def room(self, budget: float) -> float:
        """The bytes that may still be added to the folder."""
        folder = self.path.parent
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        used = sum(cache.size() for cache in self.all_in(folder))
        return max(0, min(budget - used, shutil.disk_usage(folder).free - _SPARE_BYTES))

    def make_room(self, wanted: float, held: float, budget: float) -> float:
        """Empties idle files, oldest first, until `wanted` bytes fit. Returns those still short.

        This file goes too if it mostly holds other texts than the `held` bytes of this run's.
        """
        for cache in self.all_in(self.path.parent):
            idle = time.time() - cache.last_used() > _IN_USE_SECONDS
            is_own = cache.path == self.path
            if wanted > self.room(budget) and idle and not (is_own and held > self.size() / 2):
                cache.clear()
                wanted += held * is_own
        return max(0, wanted - self.room(budget))

    def clear(self) -> None:
        """Cuts the file to nothing under SQLite's lock, which needs no free space to succeed."""
        with closing(sqlite3.connect(self.path, timeout=600)) as database:
            with suppress(sqlite3.DatabaseError):  # a damaged file has no lock to wait for
                database.execute("BEGIN EXCLUSIVE")
            os.truncate(self.path, 0)

    def _select(self, what: str, table: str, where: str, parameters: Iterable[list[bytes]]) -> list:
        """For each set of parameters, the value found, or None."""
        if self.path.exists():
            with self._transaction() as database:
                database.execute("BEGIN")
                if (table,) in database.execute("SELECT name FROM sqlite_master").fetchall():
                    query = f"SELECT {what} FROM {table} WHERE {where}"
                    found = (database.execute(query, values).fetchone() for values in parameters)
                    return [row and row[0] for row in found]
        return [None for _ in parameters]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """A connection for each use, because the pipeline reads from its own thread."""
        try:
            with closing(sqlite3.connect(self.path, timeout=600)) as database, database:
                yield database
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode in _NO_ROOM:
                raise CacheFull(f"The disk of {self.path} is full. Free some space.") from None
            raise InputError(
                f"The embedding cache {self.path} cannot be used ({error}). Empty it with "
                "`python -m mltc_tf.cache --clear`, or set MLTC_CACHE_DIR to another folder."
            ) from None


def _keys(windows: Iterable[np.ndarray]) -> Iterator[list[bytes]]:
    return ([hashlib.blake2b(w.astype("<i4").tobytes(), digest_size=16).digest()] for w in windows)
