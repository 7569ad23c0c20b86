"""Variational EM for the correlated topic model."""

from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import softmax

from topoi.engine.expectation import FLOOR, Rows
from topoi.engine.vectors import aligned_copy, aligned_zeros
from topoi.inference import plsa
from topoi.inference.blocks import Block, Saved, Sums
from topoi.inference.threads import Threads
from topoi.kernels import correlated

TYPICAL_STEPS = 40  # That a document takes to settle.
SHARE_LEFT_OUT = 1e-4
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
        given = correlated.Given.of(weights, self.mean, self.covariance)
        precision = given.precision
        self._word_counts, bound, n_documents, *moments = self.blocks.run(_expect, given)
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
    rows, lengths = Rows.of(counts), counts.sum(axis=1).A
    given = correlated.Given.of(aligned_copy(np.maximum(topic_word.T, FLOOR)), mean, covariance)
    best_shares, best_bounds = np.zeros((len(lengths), len(mean))), np.full(len(lengths), -np.inf)

    def settle_from(means: np.ndarray, expected: np.ndarray) -> None:
        posteriors = np.stack([means, 1 / (expected + given.precision.diagonal())], axis=1)
        bounds = np.empty(len(lengths))
        settle = partial(correlated.settle_documents, rows, given, posteriors, bounds)
        threads.map(settle, len(lengths), TYPICAL_STEPS * _work(counts, len(mean)))
        better = bounds > best_bounds
        best_bounds[better] = bounds[better]
        best_shares[better] = softmax(posteriors[better, 0] + posteriors[better, 1] / 2, axis=1)

    # The bound can have several peaks. Look where the prior points, where the words do, and at one topic alone.
    settle_from(np.broadcast_to(mean, best_shares.shape), np.zeros_like(best_shares))
    by_words = plsa.fold_in(counts, topic_word, plsa.START_ALPHA, threads)
    settle_from(np.log(by_words), by_words * lengths)
    main_topic = np.where(best_shares == best_shares.max(axis=1, keepdims=True), 1, SHARE_LEFT_OUT)
    settle_from(np.log(main_topic), main_topic * lengths)
    return best_shares


def _from_counts(block: Block, expected: np.ndarray, threads: Threads, n_topics: int) -> tuple[np.ndarray, Sums]:
    smoothed = expected[:, :n_topics].astype(float) + plsa.START_ALPHA
    centres = np.log(smoothed)
    posteriors = np.stack([centres - centres.mean(axis=1, keepdims=True), 1 / (smoothed + 1)], axis=1)
    return posteriors, _moments(block, posteriors)


def _expect(block: Block, posteriors: np.ndarray, threads: Threads, given: correlated.Given) -> tuple[np.ndarray, Sums]:
    weights, scores = aligned_zeros(len(block), len(given.mean), np.float32), np.zeros(len(block))
    step = partial(correlated.step_documents, block.by_document, given, posteriors, weights, scores)
    threads.map(step, len(block), 2 * _work(block.counts, len(given.mean)))
    word_counts = block.word_counts(weights, given.word_weights, threads)
    return posteriors, (word_counts, float(scores.sum()), *_moments(block, posteriors))


def _moments(block: Block, posteriors: np.ndarray) -> Sums:
    """An empty document says nothing of how topics go together, and its posterior would say that they do not."""
    centres, spreads = posteriors[block.lengths > 0].transpose(1, 0, 2)
    return len(centres), centres.sum(axis=0), centres.T @ centres + np.diag(spreads.sum(axis=0))


def _work(counts: sparse.csr_matrix, n_topics: int) -> int:
    return int((counts.nnz + counts.shape[0] * n_topics) * (n_topics + 30))
