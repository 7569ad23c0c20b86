"""EM and collapsed Gibbs sampling for the mixture of unigrams."""

import numpy as np
from scipy import sparse
from scipy.special import gammaln, logsumexp

from topoi.engine.expectation import Rows
from topoi.inference.dirichlet import Histogram
from topoi.inference.threads import Threads
from topoi.kernels import mixture


def posteriors(counts: sparse.csr_matrix, topic_word: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """p(z | d) for each document, and the log-likelihood of all."""
    joint = counts @ np.log(topic_word.T) + np.log(weights)
    marginals = logsumexp(joint, axis=1, keepdims=True)
    return np.exp(joint - marginals), float(marginals.sum())


class Estimate:
    """Expected counts of words and of documents in each topic."""

    def __init__(self, counts: sparse.csr_matrix, memberships: np.ndarray, alpha: float, beta: float) -> None:
        self.counts, self.alpha, self.beta = counts, alpha, beta
        self.tally(memberships)

    @property
    def topic_word(self) -> np.ndarray:
        return ((self.word_counts + self.beta) / (self.word_counts + self.beta).sum(axis=0)).T

    @property
    def weights(self) -> np.ndarray:
        return (self.document_counts + self.alpha) / (self.document_counts + self.alpha).sum()

    def tally(self, memberships: np.ndarray) -> None:
        self.word_counts = self.counts.T @ memberships
        self.document_counts = memberships[np.diff(self.counts.indptr) > 0].sum(axis=0)

    def step(self) -> float:
        """One pass of EM. Returns the log-likelihood of the parameters that went in, plus that of the pseudo-counts."""
        topic_word, weights = self.topic_word, self.weights
        memberships, log_likelihood = posteriors(self.counts, topic_word, weights)
        self.tally(memberships)
        return log_likelihood + float(self.beta * np.log(topic_word).sum() + self.alpha * np.log(weights).sum())


class Chain:
    """A topic for each document. Each draw depends on the last, so one thread makes them all."""

    def __init__(self, counts: sparse.csr_matrix, topics: np.ndarray, n_topics: int, alpha: float, beta: float) -> None:
        self.alpha, self.beta = alpha, beta
        self._rows = Rows.of(counts, np.int32)
        members = np.eye(n_topics, dtype=np.int32)[topics] * (np.diff(counts.indptr) > 0)[:, None]
        word_counts = np.ascontiguousarray(counts.T @ members, np.int32)
        self.state = mixture.State(topics.astype(np.int64), members.sum(axis=0), word_counts, word_counts.sum(axis=0))
        self._log_gammas = gammaln(np.arange(word_counts.sum(axis=1).max() + 1) + beta)

    def sweep(self, key: np.uint64) -> None:
        settings = self._rows, self.state, self.alpha, self.beta, self._log_gammas, key
        work = 5 * len(self._rows.counts) * len(self.state.topic_totals)
        Threads(1).map(lambda start, stop: mixture.resample(*settings, start, stop), len(self.state.topics), work)

    def log_likelihood(self) -> float:
        """log p(w, z), with the topics and their weights integrated out."""
        _, documents, word_counts, totals = self.state
        of_topics = Histogram.of_totals(documents).log_rising(self.alpha)
        of_topics -= Histogram.of_totals(documents.sum(keepdims=True)).log_rising(self.alpha * len(documents))
        of_words = float(np.sum(self._log_gammas[word_counts] - self._log_gammas[0]))
        return of_topics + of_words - Histogram.of_totals(totals).log_rising(self.beta * len(word_counts))
