"""The regression behind each document's own prior. It reads only the document, so a new one needs no neighbours."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfTransformer

from topoi.clustering.membership_regression import Regression, logistic, on_embeddings
from topoi.engine import matrices
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.storage.values import storable

# In a few words, one that is rare would decide alone who the neighbours are. So rarity counts for less there.
LENGTHS = (5, 20)
POWERS_OF_RARITY = (0.5, 1.0)
EVALUATIVE_WEIGHT = 0.6


@storable
@dataclass(frozen=True, eq=False)
class WordWeights:
    """TF-IDF with logarithmic counts.

    All words of praise count as one light word, and so do all words of complaint. A document then lies with those on
    its subject, and only documents that name none are brought together by their praise.
    """

    rarities: np.ndarray
    columns: np.ndarray | None = None  # The word that each one counts as.

    @classmethod
    def of(cls, batch: Batch) -> Self:
        power = np.interp(np.median(batch.lengths), LENGTHS, POWERS_OF_RARITY)
        if batch.polarities is None or not batch.polarities.any():
            return cls(_rarities(batch.counts, power))
        columns = np.arange(batch.n_words, dtype=np.int32)
        for polarity in (1, -1):
            is_alike = batch.polarities == polarity
            columns[is_alike] = is_alike.argmax()
        rarities = _rarities(_pooled(batch.counts, columns), power)[columns]
        rarities[batch.polarities != 0] *= EVALUATIVE_WEIGHT
        return cls(rarities, columns)

    def vectors(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        """Words that joined the vocabulary later have no weight."""
        vectors = counts.copy() if counts.shape[1] <= len(self.rarities) else counts[:, : len(self.rarities)]
        if self.columns is not None:
            vectors = _pooled(vectors, self.columns)
        values = vectors.data.astype(np.float32)
        damped = np.minimum(values, 1) + np.log(np.maximum(values, 1))  # A count may be a fraction.
        vectors.data = damped * self.rarities[vectors.indices]
        return matrices.with_unit_rows(vectors)


def _rarities(counts: sparse.csr_matrix, power: float) -> np.ndarray:
    return (TfidfTransformer().fit(counts).idf_ ** power).astype(np.float32)


def _pooled(counts: sparse.csr_matrix, columns: np.ndarray) -> sparse.csr_matrix:
    pooled = sparse.csr_matrix((counts.data.copy(), columns[counts.indices], counts.indptr.copy()), counts.shape)
    pooled.sum_duplicates()
    return pooled


@storable
@dataclass(frozen=True, eq=False)
class TopicRegression:
    """A regression of the memberships that neighbourhoods gave, on each document's own words."""

    word_weights: WordWeights
    coefficients: np.ndarray  # Words x topics.
    offsets: np.ndarray
    usual: np.ndarray  # The mean membership.
    of_embeddings: np.ndarray | None = None  # Dimensions of the embeddings x topics.

    @classmethod
    def trained(
        cls,
        sample: Batch,
        memberships: np.ndarray,
        threads: Threads,
        regression: Regression = logistic,
        word_weights: WordWeights | None = None,
    ) -> Self:
        word_weights = word_weights or WordWeights.of(sample)
        coefficients, offsets = regression(word_weights.vectors(sample.counts), memberships.astype(np.float32), threads)
        of_embeddings = None if sample.embeddings is None else on_embeddings(sample.embeddings, memberships)
        return cls(word_weights, coefficients, offsets, memberships.mean(axis=0, dtype=float), of_embeddings)

    def shares_of(self, batch: Batch) -> np.ndarray:
        """Documents x topics; each row sums to one."""
        scores = self.word_weights.vectors(batch.counts) @ self.coefficients + self.offsets
        if self.of_embeddings is not None and batch.embeddings is not None:
            # Unlike BLAS, einsum gives a row the same bits alone.
            scores += np.einsum("nd,dk->nk", batch.embeddings, self.of_embeddings)
        return softmax(scores, axis=1)

    def reordered(self, order: np.ndarray) -> Self:
        coefficients = np.ascontiguousarray(self.coefficients[:, order])
        of_embeddings = None if self.of_embeddings is None else np.ascontiguousarray(self.of_embeddings[:, order])
        return type(self)(self.word_weights, coefficients, self.offsets[order], self.usual[order], of_embeddings)
