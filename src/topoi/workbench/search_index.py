"""Which documents hold a phrase, by SQLite's full-text index.

The page parses a query and finds its forms, in query.js. A report then scans its own texts, in packed.js. This
stands in for that scan, since a browser cannot hold the workbench's two million documents.
"""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing

import numpy as np

from topoi.corpus import disk_reader
from topoi.corpus.corpus import Corpus
from topoi.errors import FileError
from topoi.report.catalogue import Records, records_of

PLACES = ("text", "fields")
ROWS_AT_ONCE = 5000

# These scripts have no spaces, or join endings to words, so each character stands alone. So it is in vocabulary.js.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_TABLE = """create virtual table words using fts5(
    text, fields, content='', columnsize=0, tokenize="unicode61 remove_diacritics 0 categories 'L* N* M*'"
)"""


class SearchIndex:
    """It lies in the store, under a name that changes with the documents."""

    def __init__(self, corpus: Corpus) -> None:
        assert corpus.folder is not None
        sums = disk_reader.read_header(corpus.folder)["crc32"]
        self._corpus = corpus
        self._path = corpus.folder / f".index-{sums['texts.bin']}-{sums[disk_reader.LABELS]}.sqlite"
        if not self._path.exists():
            for stale in corpus.folder.glob(".index-*"):
                stale.unlink()
            self._build()

    def rows_with(self, phrases: Sequence[str], place: str) -> list[int]:
        """Those with any of the phrases in this place. One that ends in * takes any ending."""
        found: set[int] = set()
        with closing(sqlite3.connect(self._path)) as database:
            for phrase in phrases:
                stem = phrase.rstrip("*")
                if any(map(str.isalnum, stem)):
                    quoted = _spaced(stem).replace('"', " ").replace("\0", " ")
                    query = f'{place}: "{quoted}"{"" if stem == phrase else " *"}'
                    rows = [row for (row,) in database.execute("select rowid from words(?)", [query])]
                else:  # The index has nothing for signs alone.
                    rows = list(range(len(self._corpus)))
                found.update(rows if _is_plain(stem) else self._spelling(rows, stem, place))
        return sorted(found)

    def _spelling(self, rows: list[int], phrase: str, place: str) -> Iterator[int]:
        """The index knows no signs, so to it `C++` is `C`. The text itself decides."""
        pattern = re.compile(r"[\W_]+".join(map(re.escape, phrase.split())), re.IGNORECASE)
        for part, records in self._records(np.array(rows, int)):
            texts = records["texts"] if place == "text" else map("\n".join, records["fields"])
            yield from (row for row, text in zip(part, texts, strict=True) if pattern.search(text))

    def _build(self) -> None:
        unfinished = self._path.with_suffix(".tmp")
        try:
            with closing(sqlite3.connect(unfinished)) as database, database:
                database.execute("pragma journal_mode = off")
                database.execute(_TABLE)
                for rows, records in self._records(np.arange(len(self._corpus))):
                    fields = map(_spaced, map("\n".join, records["fields"]))
                    entries = zip(rows, map(_spaced, records["texts"]), fields, strict=True)
                    database.executemany("insert into words(rowid, text, fields) values (?, ?, ?)", entries)
        except sqlite3.Error as error:
            raise FileError(f"Cannot write the index {self._path}: {error}. Check the disk.") from error
        unfinished.rename(self._path)

    def _records(self, rows: np.ndarray) -> Iterator[tuple[list[int], Records]]:
        for first in range(0, len(rows), ROWS_AT_ONCE):
            part = rows[first : first + ROWS_AT_ONCE]
            yield part.tolist(), records_of(self._corpus, part)


def _is_plain(phrase: str) -> bool:
    return "".join(phrase.split()).isalnum() and (len(phrase) == 1 or not _UNSPACED.search(phrase))


def _spaced(text: str) -> str:
    if text.isascii():
        return text
    valid = text.encode(errors="replace").decode()
    return _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", valid)
