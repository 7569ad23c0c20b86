"""What inference sees of documents: their counts, and whatever features their prior depends on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from topoi.engine import matrices
from topoi.storage.scratch import Scratch


@dataclass(frozen=True, eq=False)
class Batch:
    counts: sparse.csr_matrix  # Documents x words.
    features: np.ndarray | None = None  # Documents x features.
    embeddings: np.ndarray | None = None  # Documents x dimensions, about their mean and of length one.
    is_multilingual: bool = False
    polarities: np.ndarray | None = None  # For each word: 1 if it only praises, -1 if it only complains, or else 0.

    def __len__(self) -> int:
        return int(self.counts.shape[0])

    def __getitem__(self, rows: slice | np.ndarray) -> "Batch":
        """Some of the documents. A slice copies nothing, so a batch on the disk stays there."""
        features = None if self.features is None else self.features[rows]
        embeddings = None if self.embeddings is None else self.embeddings[rows]
        if isinstance(rows, slice):
            start, stop, _ = rows.indices(len(self))
            counts = matrices.rows_of(self.counts, start, stop)
        else:
            counts = matrices.rows_at(self.counts, rows)
        return replace(self, counts=counts, features=features, embeddings=embeddings)

    @property
    def n_words(self) -> int:
        """The size of the vocabulary."""
        return int(self.counts.shape[1])

    @cached_property
    def lengths(self) -> np.ndarray:
        return matrices.row_totals(self.counts)

    @cached_property
    def word_totals(self) -> np.ndarray:
        return matrices.column_totals(self.counts)

    def followed_by(self, other: "Batch", scratch: Scratch) -> "Batch":
        """With more documents, which have features and embeddings if these do."""

        def joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
            whole = scratch.zeros((len(first) + len(second), *first.shape[1:]), first.dtype)
            return np.concatenate([first, second], out=whole, casting="unsafe")

        own, more = self.counts, other.counts
        starts = np.append(own.indptr, more.indptr[1:] + np.int64(own.indptr[-1]))
        counts = matrices.csr_of(joined(own.data, more.data), joined(own.indices, more.indices), starts, self.n_words)
        features, embeddings = (
            None if first is None or second is None else joined(first, second)
            for first, second in [(self.features, other.features), (self.embeddings, other.embeddings)]
        )
        return replace(self, counts=counts, features=features, embeddings=embeddings)

    def parts(self) -> Iterator["Batch"]:
        """Consecutive documents, in parts of a bounded size. The cuts depend on the counts alone."""
        return (self[rows] for rows, _ in matrices.parts_of(self.counts))
