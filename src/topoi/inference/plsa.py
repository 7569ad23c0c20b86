"""EM for pLSA. It is also the quick first fit from which the other EM models start."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from topoi.engine import matrices
from topoi.engine.expectation import FLOOR, column_sums
from topoi.engine.job import Job
from topoi.engine.vectors import aligned_copy, aligned_zeros, padded_row
from topoi.inference.blocks import Block, Blocks, Saved, Sums
from topoi.inference.threads import Threads
from topoi.kernels import plsa

MOST_STARTS, WORK_FOR_STARTS = 8, 20_000_000  # Cells that one pass of every start may visit.
TRIAL_PASSES, DOCUMENTS_IN_START = 40, 6
START_ALPHA, START_BETA = 0.1, 0.01
FOLD_IN_STEPS, SETTLED = 200, 1e-3


class Estimate(Saved):
    """Expected words x topics counts, which each `step` improves."""

    SAVED = ("_word_counts",)

    def __init__(self, blocks: Blocks, word_counts: np.ndarray, alpha: float, beta: float) -> None:
        self.blocks, self.alpha, self.beta, self.n_topics = blocks, alpha, beta, word_counts.shape[1]
        self._word_counts = aligned_copy(word_counts)

    @property
    def word_counts(self) -> np.ndarray:
        return self._word_counts[:, : self.n_topics].astype(float)

    def step(self) -> float:
        """Update the shares, then the topics under the new shares, which takes fewer passes than both at once.

        Returns the log-likelihood of the parameters that went in, plus that of the pseudo-counts.
        """
        weights = word_weights(self._word_counts, self.n_topics, self.beta, self.blocks.threads)
        self._word_counts, objective = self.blocks.run(_expect, weights, self.n_topics, self.alpha)
        return float(objective + pseudo_likelihood(self.beta, weights, self.n_topics))


def begin(counts: sparse.csr_matrix, job: Job, alpha: float, beta: float) -> Estimate:
    """A random start or, where trials cost next to nothing, the best of several."""
    n_starts = min(WORK_FOR_STARTS // ((counts.nnz + sum(counts.shape)) * (job.n_topics + 30)), MOST_STARTS)
    frequencies, usable = matrices.column_totals(counts)[:, None], np.flatnonzero(np.diff(counts.indptr))
    n_seeds = np.clip(len(usable) // job.n_topics, 1, DOCUMENTS_IN_START)
    given = np.empty((counts.shape[1], 0)) if job.start is None else job.start.T * (frequencies.sum() / job.n_topics)

    def drawn(number: int) -> np.ndarray:
        """Each topic is half the corpus and half a few documents, which saves passes over pure noise."""
        random = job.random(number)
        seeds = normalize(counts[np.resize(random.permutation(usable), job.n_topics * n_seeds)].astype(float), "l1")
        means = sparse.kron(sparse.eye(job.n_topics), np.full((1, n_seeds), 1 / n_seeds)) @ seeds
        noise = random.uniform(0.9, 1.1, (counts.shape[1], job.n_topics))
        word_counts = (means.T.toarray() * frequencies.sum() + frequencies * noise) / (2 * job.n_topics)
        word_counts[:, : given.shape[1]] = given
        return word_counts

    def tried(number: int) -> tuple[float, np.ndarray]:
        trial = Estimate(Blocks(counts, job.threads, job.aside().crew), drawn(number), START_ALPHA, START_BETA)
        return [trial.step() for _ in range(TRIAL_PASSES)][-1], trial.word_counts

    if given.shape[1] == job.n_topics:
        word_counts = given
    else:
        word_counts = drawn(0) if n_starts < 2 else max(map(tried, range(n_starts)), key=lambda trial: trial[0])[1]
    return Estimate(Blocks(counts, job.threads, job.crew), word_counts, alpha, beta)


def warm_up(counts: sparse.csr_matrix, job: Job, n_passes: int) -> Estimate:
    """Rough topics. Sharper updates settle within a few passes, and from random topics they settle badly."""
    estimate = begin(counts, job, START_ALPHA, START_BETA)
    replace(job, max_iter=n_passes, tol=None).climb(estimate.step, "Finding a start", estimate)
    return estimate


def word_weights(word_counts: np.ndarray, n_topics: int, beta: float, threads: Threads) -> np.ndarray:
    """p(w | z), in padded rows like the counts."""
    totals = column_sums(word_counts)[:n_topics] + beta * len(word_counts)
    scales, weights = (
        padded_row(1 / np.maximum(totals, FLOOR)),
        aligned_zeros(len(word_counts), word_counts.shape[1], np.float32),
    )
    threads.map(lambda *rows: plsa.scale_words(word_counts, beta, scales, weights, *rows), len(weights), weights.size)
    return weights


def fold_in(counts: sparse.csr_matrix, topic_word: np.ndarray, alpha: float, threads: Threads) -> np.ndarray:
    """The shares that EM finds with the topics held fixed."""
    n_topics, weights = len(topic_word), aligned_copy(np.maximum(topic_word.T, FLOOR))
    expected = aligned_zeros(counts.shape[0], n_topics, np.float32)
    Block(counts).update(
        plsa.update_documents, threads, weights, *_prior(alpha, n_topics), FOLD_IN_STEPS, SETTLED, expected
    )
    shares = expected[:, :n_topics].astype(float) + alpha + FLOOR
    return shares / shares.sum(axis=1, keepdims=True)


def _expect(
    block: Block, expected: np.ndarray | None, threads: Threads, word_weights: np.ndarray, n_topics: int, alpha: float
) -> tuple[np.ndarray, Sums]:
    expected = aligned_zeros(len(block), n_topics, np.float32) if expected is None else expected
    shares, score = block.update(
        plsa.update_documents, threads, word_weights, *_prior(alpha, n_topics), 1, 0.0, expected
    )
    return expected, (block.word_counts(shares, word_weights, threads), score)


def _prior(alpha: float, n_topics: int) -> tuple[np.ndarray, np.ndarray]:
    return padded_row(np.full(n_topics, alpha)), padded_row(np.ones(n_topics))


def pseudo_likelihood(pseudo_count: float, probabilities: np.ndarray, n_topics: int) -> float:
    return pseudo_count and pseudo_count * plsa.sum_of_logs(probabilities, n_topics)
