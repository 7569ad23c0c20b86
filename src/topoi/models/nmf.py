"""Non-negative matrix factorisation (Lee and Seung, 1999): weighted counts X as W H, by least squares."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import non_negative_factorization
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.corpus.corpus import Corpus
from topoi.engine.job import Job
from topoi.inference.threads import Threads
from topoi.kernels.least_squares import solve_non_negative
from topoi.models import weighting
from topoi.models.base import TopicModel


class NMF(TopicModel):
    """Non-negative matrix factorisation. It suits short texts.

    The rows of H and W are scaled to sum to one, so they read like probabilities, but they have no likelihood.
    `trace_` is minus the squared error.

    Args:
        weighting: `"tfidf"`, `"log-entropy"` or `"counts"`.

    The other arguments are those of `LDA`.
    """

    is_probabilistic = False

    def __init__(
        self,
        n_topics: int | None = None,
        *,
        weighting: str = "tfidf",
        max_iter: int = 500,
        tol: float | None = 1e-6,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.weighting = weighting
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _check_settings(self) -> None:
        super()._check_settings()
        checks.one_of("weighting", self.weighting, weighting.WEIGHTINGS)

    def _fit(self, corpus: Corpus, job: Job) -> None:
        self.word_weights_ = weighting.word_weights(corpus.counts, self.weighting)
        matrix = weighting.weighted(corpus.counts, self.weighting, self.word_weights_)
        size, topics = np.sum(matrix.data**2), job.start
        amounts = None if topics is None else _amounts(matrix, topics, job.threads)
        first = "nndsvda" if job.n_topics <= min(matrix.shape) else "random"

        def step() -> float:
            nonlocal amounts, topics
            settings = {"init": first if topics is None else "custom", "random_state": job.seed % 2**32}
            with warnings.catch_warnings(action="ignore"):  # That one pass does not converge.
                amounts, topics, _ = non_negative_factorization(
                    matrix, amounts, topics, job.n_topics, max_iter=1, **settings
                )
            explained = 2 * np.sum(amounts * (matrix @ topics.T)) - np.sum((amounts.T @ amounts) * (topics @ topics.T))
            return float(min(explained - size, -1e-9 * size))  # An exact fit leaves only rounding, which never settles.

        self._set_trace(*job.climb(step, "Factorising"))
        assert amounts is not None and topics is not None
        sizes = corpus.lengths @ _shares(amounts, topics)
        self._set_topics(normalize(topics, "l1").T * sizes, 0)

    def _transform(self, counts: sparse.csr_matrix, threads: Threads) -> np.ndarray:
        matrix = weighting.weighted(counts, self.weighting, self.word_weights_)
        return _shares(_amounts(matrix, self.topic_word_, threads), self.topic_word_)


def _amounts(matrix: sparse.csr_matrix, topics: np.ndarray, threads: Threads) -> np.ndarray:
    gram, targets = topics @ topics.T, np.ascontiguousarray(matrix @ topics.T)
    amounts = np.zeros_like(targets)

    def solve(start: int, stop: int) -> None:
        solve_non_negative(gram, targets[start:stop], amounts[start:stop])

    threads.map(solve, len(amounts), 20 * len(amounts) * gram.size)
    return amounts


def _shares(amounts: np.ndarray, topics: np.ndarray) -> np.ndarray:
    """Each topic's part of the document's total weight. With no weight at all, they are even."""
    return normalize(amounts * topics.sum(axis=1) + 1e-12, "l1")
