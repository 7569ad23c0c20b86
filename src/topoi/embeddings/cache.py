"""Vectors kept on disk by encoder and text, so that no text is encoded twice. The texts themselves are not kept."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import numpy as np

from topoi import checks

LOCK_TIMEOUT = 10  # Seconds to wait for another process's write.


def cache_folder() -> Path:
    if chosen := os.environ.get("TOPOI_CACHE"):
        return Path(os.path.expanduser(chosen))
    return checks.extra("platformdirs", "embeddings").user_cache_path("topoi", appauthor=False)


class VectorCache:
    """One SQLite file for each encoder. If it cannot be read or written, the vectors are simply computed."""

    def __init__(self, encoder: str, width: int) -> None:
        self._path = cache_folder() / f"vectors-{_key(encoder).hex()}.sqlite"
        self._width = width
        self._database: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        with self._or_give_up():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._path.exists():
                self._path.touch(mode=0o600)  # Vectors give away much of what their texts say.
            self._database = sqlite3.connect(self._path, timeout=LOCK_TIMEOUT)
            self._database.execute("PRAGMA page_size = 16384")  # Wastes little room between vectors.
            self._database.execute("CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, vector BLOB)")
        return self

    def __exit__(self, *exception: object) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def vectors(self, texts: Sequence[str], compute: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        """The vectors of a batch of texts. Those that had to be computed are on disk when this returns."""
        keys = [_key(text) for text in texts]
        known = self._read(keys)
        vectors = np.empty((len(texts), self._width), "<f4")
        missing = []
        for row, key in enumerate(keys):
            if key in known:
                vectors[row] = np.frombuffer(known[key], "<f4")
            else:
                missing.append(row)
        if missing:
            vectors[missing] = compute([texts[row] for row in missing])
            self._write([(keys[row], vectors[row].tobytes()) for row in missing])
        return vectors

    def _read(self, keys: list[bytes]) -> dict[bytes, bytes]:
        if self._database:
            places = ",".join("?" * len(keys))
            query = f"SELECT text, vector FROM vectors WHERE text IN ({places}) AND length(vector) = ?"
            with self._or_give_up():
                return dict(self._database.execute(query, [*keys, 4 * self._width]))
        return {}

    def _write(self, rows: list[tuple[bytes, bytes]]) -> None:
        if self._database:
            with self._or_give_up(), self._database:
                self._database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)

    @contextmanager
    def _or_give_up(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self.__exit__()
            if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                with suppress(OSError):
                    self._path.unlink()  # The next run starts a sound one.


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()[:16]
