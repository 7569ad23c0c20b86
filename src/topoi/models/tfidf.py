"""Weights that make telling words count for more than common ones."""

from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import xlogy
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import TfidfTransformer

from topoi import checks
from topoi.core import inputs
from topoi.core.estimator import NotFittedError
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
    """Documents as sparse vectors of weighted words. It is a baseline, with no topics.

    Args:
        weighting: How counts are weighted: `"tfidf"`, `"log-entropy"` or `"counts"`.

    Attributes:
        vocabulary_: The words, in the order of the columns.
        word_weights_: The global weight of each, such as its inverse document frequency.
        recipe_: The `Recipe` by which raw text is cleaned, or None if it was fitted on counts.
        reading_: Which columns of a table held the text, so that another table is read the same way.

    References:
        Salton and Buckley (1988). Term-weighting approaches in automatic text retrieval. Information Processing and
        Management 24.

    Example:
        >>> vectors = topoi.TfIdf().fit_transform(topoi.example_corpus())
        >>> vectors.shape[0]
        120
    """

    def __init__(self, weighting: str = "tfidf") -> None:
        self.weighting = weighting

    def fit(self, X: AnyDocuments, y: object = None) -> Self:
        """Learn the vocabulary, and each word's weight.

        Args:
            X: The documents: a `Corpus`, a data frame, raw strings, lists of words or a matrix of counts.
            y: Ignored.

        Returns:
            The model itself, fitted.

        Example:
            >>> model = topoi.TfIdf().fit([["common", "rare"], ["common"]])
            >>> model.word_weights_.round(2).tolist()
            [1.0, 1.41]
        """
        checks.one_of("weighting", self.weighting, WEIGHTINGS)
        corpus = inputs.as_corpus(X)
        inputs.require_words(corpus)
        self.word_weights_ = word_weights(corpus.counts, self.weighting)
        self.vocabulary_ = corpus.vocabulary
        self.recipe_ = corpus.recipe
        self.reading_ = corpus.reading
        return self

    def transform(self, X: AnyDocuments) -> sparse.csr_matrix:
        """Weight the words of documents.

        Args:
            X: The documents. Raw text is cleaned as the training documents were.

        Returns:
            A sparse matrix of documents x words. Its rows have length one, unless the weighting is `"counts"`.

        Example:
            >>> model = topoi.TfIdf().fit([["common", "rare"], ["common"]])
            >>> model.transform([["rare"]]).toarray().tolist()
            [[0.0, 1.0]]
        """
        columns = Columns(list(self.get_feature_names_out()), self.recipe_)
        batch = inputs.in_vocabulary(inputs.read_like(X, self.reading_), columns, type(self).__name__)
        return weighted(batch.counts, self.weighting, self.word_weights_)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Name the columns of `transform`, for scikit-learn's pipelines.

        Args:
            input_features: Ignored.

        Returns:
            The words of `vocabulary_`, as an array.

        Example:
            >>> topoi.TfIdf().fit([["common", "rare"]]).get_feature_names_out().tolist()
            ['common', 'rare']
        """
        if not hasattr(self, "vocabulary_"):
            raise NotFittedError("This TfIdf is not fitted yet. Call fit first.")
        return np.array(self.vocabulary_, object)
