"""Finding a document again, in any order, subset or larger batch. It is known by its id together with its text.

An id that is only a row number says nothing once the rows move, so such a document is known by its text alone. Under an
id of the user's own, a text may have been corrected, and is the same document if it keeps half of its words.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from topoi.corpus import digests
from topoi.corpus.corpus import Corpus
from topoi.io.documents import Id
from topoi.storage.values import storable

# Of a row's own text, and of the whole document's text and words.
DIGESTS = np.dtype([("row", "<u8"), ("document", "<u8"), ("sketch", "u1", digests.SKETCH_BYTES)])
OF_PASSAGES = np.dtype([*DIGESTS.descr, ("row sketch", "u1", digests.SKETCH_BYTES)])
NOT_FOUND = -1


@storable
@dataclass(frozen=True)
class Identity:
    """Of a whole document, or of one passage."""

    id: Id
    is_passage: bool
    is_numbered: bool  # Whether the id is only a row number.
    digest: int | None = None  # A model of 0.2.0 kept none.
    sketch: str = ""  # In hexadecimal.

    def closest(self, sketches: np.ndarray) -> int:
        """Which of these texts has most of the same words, or NOT_FOUND if none has half."""
        own = np.frombuffer(bytes.fromhex(self.sketch), np.uint8)
        if not own.any():
            return NOT_FOUND
        likeness = np.mean(own == sketches, axis=1)
        return int(likeness.argmax()) if likeness.max() >= 0.5 else NOT_FOUND


@dataclass(frozen=True, eq=False)
class Roster:
    """The rows of a corpus, as far as they tell its documents apart."""

    ids: list[Id]
    sources: list[Id] | None
    digests: np.ndarray | None  # Of the type DIGESTS or OF_PASSAGES.

    @classmethod
    def of(cls, corpus: Corpus, with_sketches: bool = True) -> Self:
        found = np.zeros(len(corpus), DIGESTS if corpus.sources is None else OF_PASSAGES)
        roster = cls(corpus.ids, corpus.sources, found)
        sizes = np.diff(roster.bounds)
        found["row"] = found["document"] = corpus._digests
        if corpus.sources is not None and (texts := corpus.texts) is not None:
            whole = ("".join(texts[start:stop]) for start, stop in pairwise(roster.bounds.tolist()))
            found["document"] = np.repeat(digests.of_texts(whole), sizes)
        if with_sketches:
            sketches = digests.sketches(corpus.counts, corpus.vocabulary, roster.bounds[:-1])
            found["sketch"] = np.repeat(sketches, sizes, axis=0)
        if with_sketches and corpus.sources is not None:
            found["row sketch"] = digests.sketches(corpus.counts, corpus.vocabulary, np.arange(len(corpus)))
        return roster

    @cached_property
    def bounds(self) -> np.ndarray:
        """Each document's first row, and then the number of rows."""
        if self.sources is None:
            return np.arange(len(self.ids) + 1)
        changes = [row for row, pair in enumerate(pairwise(self.sources), 1) if pair[0] != pair[1]]
        return np.array([0, *changes, len(self.ids)] if self.ids else [0])

    @cached_property
    def document_ids(self) -> list[Id]:
        return self.ids if self.sources is None else [self.sources[row] for row in self.bounds[:-1].tolist()]

    @cached_property
    def is_numbered(self) -> bool:
        return self.document_ids == list(range(len(self.document_ids)))

    def identity_at(self, row: int, is_passage: bool) -> Identity:
        """Of the passage in a row, or of the document that the row belongs to."""
        id = self._id_at(row, is_passage)
        if self.digests is None:
            return Identity(id, is_passage, self.is_numbered)
        digest = int(self.digests["row" if is_passage else "document"][row])
        sketch = "" if self.is_numbered else self._sketches(is_passage)[row].tobytes().hex()
        return Identity(id, is_passage, self.is_numbered, digest, sketch)

    def rows_from(self, row: int, is_passage: bool) -> slice:
        """Those of the passage in a row, or of the document that starts there."""
        return slice(row, row + 1 if is_passage else int(self.bounds[self.bounds.searchsorted(row, "right")]))

    def first_row_of(self, row: int) -> int:
        """That of the document which a row belongs to."""
        return int(self.bounds[self.bounds.searchsorted(row, "right") - 1])

    def find(self, identities: Sequence[Identity], known: "Roster") -> np.ndarray:
        """The first row of each, or NOT_FOUND. A copy of a text that is a `known` document itself is passed over."""
        rows = np.full(len(identities), NOT_FOUND)
        for is_passage in {identity.is_passage for identity in identities}:
            places = [place for place, identity in enumerate(identities) if identity.is_passage == is_passage]
            rows[places] = self._find([identities[place] for place in places], is_passage, known)
        return rows

    def _find(self, identities: list[Identity], is_passage: bool, known: "Roster") -> list[int]:
        wanted = np.array([identity.digest for identity in identities if identity.digest is not None], np.uint64)
        by_digest = self._rows_by_digest(wanted, is_passage)
        known_by_digest = known._rows_by_digest(wanted, is_passage)
        rows = [by_digest[identity.digest].pop(_key(identity.id), NOT_FOUND) for identity in identities]

        for digest, known_ids in known_by_digest.items():
            for id in known_ids:
                by_digest[digest].pop(id, None)
        for place, identity in enumerate(identities):
            copies = by_digest[identity.digest]
            if rows[place] == NOT_FOUND and copies and (identity.is_numbered or self.is_numbered):
                rows[place] = copies.pop(next(iter(copies)))

        taken = set(rows)
        for place, identity in enumerate(identities):
            if rows[place] == NOT_FOUND and not identity.is_numbered:
                row = self._corrected(identity)
                rows[place] = NOT_FOUND if row in taken else row
        return rows

    def _rows_by_digest(self, wanted: np.ndarray, is_passage: bool) -> defaultdict[int | None, dict[str, int]]:
        """For each of these digests, the rows that have it by their ids."""
        found: defaultdict[int | None, dict[str, int]] = defaultdict(dict)
        if self.digests is not None:
            rows = np.arange(len(self.ids)) if is_passage else self.bounds[:-1]
            own = self.digests["row" if is_passage else "document"]
            for row in rows[np.isin(own[rows], wanted)].tolist():
                found[int(own[row])][_key(self._id_at(row, is_passage))] = row
        return found

    def _corrected(self, identity: Identity) -> int:
        """A correction moves the cuts after it, so a passage may now be any of its document's."""
        id = _key(identity.id)
        if self.digests is None or identity.digest is None:  # There is only the id to go by.
            return (self._rows_by_id if identity.is_passage else self._first_rows_by_id).get(id, NOT_FOUND)
        first = self._first_rows_by_id.get(id.rpartition("#")[0] if identity.is_passage else id)
        if first is None:
            return NOT_FOUND
        rows = self.rows_from(first, is_passage=False) if identity.is_passage else slice(first, first + 1)
        place = identity.closest(self._sketches(identity.is_passage)[rows])
        return NOT_FOUND if place == NOT_FOUND else first + place

    def _sketches(self, is_passage: bool) -> np.ndarray:
        assert self.digests is not None
        return self.digests["row sketch" if is_passage and self.sources is not None else "sketch"]

    @cached_property
    def _rows_by_id(self) -> dict[str, int]:
        return {_key(id): row for row, id in enumerate(self.ids)}

    @cached_property
    def _first_rows_by_id(self) -> dict[str, int]:
        return dict(zip(map(_key, self.document_ids), self.bounds[:-1].tolist(), strict=True))

    def _id_at(self, row: int, is_passage: bool) -> Id:
        return self.ids[row] if is_passage or self.sources is None else self.sources[row]


def _key(id: Id) -> str:
    """An id read from a file is text, and one blank cell turns a column of whole numbers into floats."""
    return str(id).removesuffix(".0").replace(".0#", "#")


def keys_of(corpus: Corpus) -> np.ndarray:
    """Rows x 2: a number for each row's id and text together, and one for its text alone."""
    return np.column_stack([corpus._digests ^ digests.of_texts(map(_key, corpus.ids)), corpus._digests])


def positions(wanted: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Where each number first stands among others, or NOT_FOUND."""
    order = np.argsort(among, kind="stable")
    nearest = order.take(among.searchsorted(wanted, sorter=order), mode="clip")
    return np.where(among[nearest] == wanted, nearest, NOT_FOUND)
