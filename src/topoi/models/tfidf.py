"""Weights that make telling words count for more than common ones."""

from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import xlogy
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import TfidfTransformer

from topoi import checks
from topoi.core import inputs
from topoi.core.fit import NotFittedError
from topoi.core.inputs import AnyDocuments
from topoi.engine import matrices
from topoi.text.vocabulary.lookup import Columns

WEIGHTINGS = ("tfidf", "log-entropy", "counts")


def word_weights(counts: sparse.csr_matrix, weighting: str) -> np.ndarray:
    """Each word's global weight."""
    n_documents, n_words = counts.shape
    if weighting == "tfidf":
        return TfidfTransformer().fit(counts).idf_
    if weighting == "log-entropy":
        shares = counts.data / np.bincount(counts.indices, counts.data, n_words)[counts.indices]
        return 1 + np.bincount(counts.indices, xlogy(shares, shares), n_words) / np.log(n_documents + 1)
    return np.ones(n_words)


def weighted(counts: sparse.csr_matrix, weighting: str, word_weights: np.ndarray) -> sparse.csr_matrix:
    """Local times global weights. Unless they are raw counts, rows have length one."""
    matrix = counts.astype(float)
    matrix.data = (np.log1p(matrix.data) if weighting == "log-entropy" else matrix.data) * word_weights[matrix.indices]
    return matrix if weighting == "counts" else matrices.with_unit_rows(matrix)


class TfIdf(TransformerMixin, BaseEstimator):
    """Documents as sparse vectors of weighted words: a baseline, with no topics.

    Args:
        weighting: `"tfidf"`, `"log-entropy"` or `"counts"`.
    """

    def __init__(self, weighting: str = "tfidf") -> None:
        self.weighting = weighting

    def fit(self, X: AnyDocuments, y: object = None) -> Self:
        checks.one_of("weighting", self.weighting, WEIGHTINGS)
        corpus = inputs.as_corpus(X)
        inputs.require_words(corpus)
        self.word_weights_ = word_weights(corpus.counts, self.weighting)
        self.vocabulary_ = corpus.vocabulary
        self.recipe_ = corpus.recipe
        self.reading_ = corpus.reading
        return self

    def transform(self, X: AnyDocuments) -> sparse.csr_matrix:
        columns = Columns(list(self.get_feature_names_out()), self.recipe_)
        batch = inputs.in_vocabulary(inputs.read_like(X, self.reading_), columns, type(self).__name__)
        return weighted(batch.counts, self.weighting, self.word_weights_)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        if not hasattr(self, "vocabulary_"):
            raise NotFittedError("This TfIdf is not fitted yet. Call fit first.")
        return np.array(self.vocabulary_, object)
