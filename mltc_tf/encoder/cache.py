"""Hidden states on disk, in float16: one SQLite file per encoder, one row per window.

The file is named after the weights, and a row's key is a hash of its token ids, which stand for
the tokenizer, the length and the text together. Transactions make each write atomic, so a run that
is killed resumes where it stopped.
"""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from mltc_tf.errors import InputError


class StateCache:
    def __init__(self, folder: Path, fingerprint: str) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path = folder / f"{fingerprint}.sqlite"
        self.path.touch(mode=0o600)  # texts can be partly recovered from their states
        with self._transaction() as database:
            database.execute("PRAGMA page_size = 8192")
            database.execute("CREATE TABLE IF NOT EXISTS states (key BLOB PRIMARY KEY, value BLOB)")

    def missing(self, windows: Iterable[np.ndarray]) -> list[np.ndarray]:
        """Those without stored states, each once."""
        distinct = {_key(window): window for window in windows}
        with self._transaction() as database:
            query = "SELECT 1 FROM states WHERE key = ?"
            return [
                w for key, w in distinct.items() if not database.execute(query, [key]).fetchall()
            ]

    def write(self, entries: Iterable[tuple[np.ndarray, np.ndarray]]) -> None:
        rows = [(_key(ids), states.astype("<f2").tobytes()) for ids, states in entries]
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO states VALUES (?, ?)", rows)

    def read(self, windows: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        with self._transaction() as database:
            for window in windows:
                query = "SELECT value FROM states WHERE key = ?"
                [(value,)] = database.execute(query, [_key(window)]).fetchall()
                yield np.frombuffer(value, "<f2").reshape(len(window), -1)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """A connection for each use, because tf.data reads from its own threads."""
        try:
            with closing(sqlite3.connect(self.path, timeout=600)) as database, database:
                yield database
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"The embedding cache {self.path} cannot be used ({error}). Free some disk space, "
                "delete the file, or set MLTC_CACHE_DIR to another folder."
            ) from None


def _key(window: np.ndarray) -> bytes:
    return hashlib.blake2b(window.astype("<i4").tobytes(), digest_size=16).digest()
