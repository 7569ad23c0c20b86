"""Variational EM for the correlated topic model."""

import numpy as np
from scipy import sparse
from scipy.special import softmax

from topoi.inference import plsa
from topoi.inference.blocks import Block, Saved, Sums
from topoi.inference.threads import Threads
from topoi.kernels import correlated
from topoi.kernels.expectation import FLOOR
from topoi.kernels.vectors import aligned_copy

STEPS_IN_PASS, FOLD_IN_STEPS, SETTLED = 1, 100, 1e-3
PRIOR_DOCUMENTS = 2.0  # The covariance is estimated as if so many more documents had had the identity.


class Estimate(Saved):
    """Topics and the normal prior, which each `step` improves."""

    SAVED = ("_word_counts", "mean", "covariance")

    def __init__(self, start: plsa.Estimate, beta: float) -> None:
        self.blocks, self.beta, self.n_topics = start.blocks, beta, start.n_topics
        self._word_counts = aligned_copy(start.word_counts)
        self._maximise(*self.blocks.run(_from_counts, self.n_topics))

    @property
    def word_counts(self) -> np.ndarray:
        return self._word_counts[:, : self.n_topics].astype(float)

    def step(self) -> float:
        """One pass. Returns the bound for the topics and prior that went in, plus the log of their own priors."""
        weights = plsa.word_weights(self._word_counts, self.n_topics, self.beta, self.blocks.threads)
        precision = np.linalg.inv(self.covariance)
        self._word_counts, bound, n_documents, *moments = self.blocks.run(_expect, weights, self.mean, precision)
        bound += (n_documents + PRIOR_DOCUMENTS) * np.linalg.slogdet(precision)[1] / 2
        bound += plsa.pseudo_likelihood(self.beta, weights, self.n_topics) - PRIOR_DOCUMENTS * precision.trace() / 2
        self._maximise(n_documents, *moments)
        return float(bound)

    def _maximise(self, n_documents: int, sums: np.ndarray, squares: np.ndarray) -> None:
        self.mean = sums / n_documents
        scatter = squares - n_documents * np.outer(self.mean, self.mean) + PRIOR_DOCUMENTS * np.eye(self.n_topics)
        self.covariance = scatter / (n_documents + PRIOR_DOCUMENTS)


def fold_in(
    counts: sparse.csr_matrix, topic_word: np.ndarray, mean: np.ndarray, covariance: np.ndarray, threads: Threads
) -> np.ndarray:
    """Each document's expected shares, with the topics and the prior held fixed."""
    block, weights, precision = Block(counts), aligned_copy(np.maximum(topic_word.T, FLOOR)), np.linalg.inv(covariance)
    posteriors = np.repeat([[mean, 1 / (1 + precision.diagonal())]], len(block), axis=0)
    block.update(correlated.update_documents, threads, weights, mean, precision, FOLD_IN_STEPS, SETTLED, posteriors)
    return softmax(posteriors[:, 0] + posteriors[:, 1] / 2, axis=1)


def _from_counts(block: Block, expected: np.ndarray, threads: Threads, n_topics: int) -> tuple[np.ndarray, Sums]:
    smoothed = expected[:, :n_topics].astype(float) + plsa.START_ALPHA
    centres = np.log(smoothed)
    posteriors = np.stack([centres - centres.mean(axis=1, keepdims=True), 1 / (smoothed + 1)], axis=1)
    return posteriors, _moments(posteriors)


def _expect(
    block: Block,
    posteriors: np.ndarray,
    threads: Threads,
    word_weights: np.ndarray,
    mean: np.ndarray,
    precision: np.ndarray,
) -> tuple[np.ndarray, Sums]:
    arguments = word_weights, mean, precision, STEPS_IN_PASS, 0.0, posteriors
    weights, score = block.update(correlated.update_documents, threads, *arguments)
    return posteriors, (block.word_counts(weights, word_weights, threads), score, *_moments(posteriors))


def _moments(posteriors: np.ndarray) -> Sums:
    centres, spreads = posteriors[:, 0], posteriors[:, 1]
    return len(centres), centres.sum(axis=0), centres.T @ centres + np.diag(spreads.sum(axis=0))
