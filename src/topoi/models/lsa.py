"""Latent semantic analysis (Deerwester et al., 1990): the truncated SVD X = U S V' of weighted counts."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import ArpackNoConvergence, svds
from sklearn.utils.extmath import randomized_svd

from topoi import checks
from topoi.corpus.corpus import Corpus
from topoi.engine.job import Job
from topoi.errors import InputError
from topoi.inference.threads import Threads
from topoi.models import weighting
from topoi.models.base import TopicModel

ROUNDING = 1e-9
MOST_PAST_RANK = 100  # Topics. They are all zero, and only keep the shape that a pipeline expects.


class LSA(TopicModel):
    """Latent semantic analysis. Its matrices are signed coordinates, not probabilities.

    `topic_word_` is V', `doc_topic_` is U S and `word_coordinates_` is V S. Each topic's largest loading is
    positive, and its share is its part of the variance kept. Topics past the matrix's rank are zero.

    Args:
        weighting: `"tfidf"`, `"log-entropy"` or `"counts"`.
        max_iter: The most restarts of the Lanczos method.
        tol: The precision of the singular values. `None` is that of the machine.

    The other arguments are those of `LDA`.
    """

    is_probabilistic = False

    def __init__(
        self,
        n_topics: int | None = None,
        *,
        weighting: str = "tfidf",
        max_iter: int = 1000,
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

    @property
    def word_coordinates_(self) -> np.ndarray:
        return self.components_.T * self.singular_values_

    def _check_settings(self) -> None:
        super()._check_settings()
        checks.one_of("weighting", self.weighting, weighting.WEIGHTINGS)

    def _fit(self, corpus: Corpus, job: Job) -> None:
        if job.start is not None:
            raise InputError("LSA has one solution, so it takes no start. Leave that out.")
        if job.n_topics > (rank := min(corpus.counts.shape)) + MOST_PAST_RANK:
            raise InputError(
                f"LSA finds at most {rank:,} topics in {len(corpus):,} documents with {len(corpus.vocabulary):,} "
                f"distinct words. Ask for fewer than {job.n_topics:,}."
            )
        self.word_weights_ = weighting.word_weights(corpus.counts, self.weighting)
        matrix = weighting.weighted(corpus.counts, self.weighting, self.word_weights_)
        (_, values, axes), converged = _decompose(matrix, job)
        kept = [axis for axis in np.argsort(-values, kind="stable") if values[axis] > ROUNDING * values.max()]
        self.singular_values_, self.topic_word_ = np.zeros(job.n_topics), np.zeros((job.n_topics, matrix.shape[1]))
        for topic, axis in enumerate(kept[: job.n_topics]):
            # Among loadings that differ only by rounding, the first decides, whatever the BLAS.
            leading = np.argmax(np.abs(axes[axis]) >= np.abs(axes[axis]).max() - 1000 * ROUNDING)
            self.singular_values_[topic], self.topic_word_[topic] = (
                values[axis],
                axes[axis] * np.sign(axes[axis, leading]),
            )
        variances = self.singular_values_**2
        self.topic_shares_ = variances / variances.sum()
        self._set_trace([variances.sum() / np.sum(matrix.data**2)], converged)
        job.progress("Decomposing", 1)

    def _transform(self, counts: sparse.csr_matrix, threads: Threads) -> np.ndarray:
        return weighting.weighted(counts, self.weighting, self.word_weights_) @ self.topic_word_.T


def _decompose(matrix: sparse.csr_matrix, job: Job) -> tuple[Any, bool]:
    """U, S and V', and whether they converged."""
    if min(matrix.shape) <= 2 * job.n_topics + 1:  # Lanczos needs room for twice as many vectors.
        return np.linalg.svd(matrix.toarray(), full_matrices=False), True
    try:
        first = job.random().standard_normal(min(matrix.shape))
        return svds(matrix, job.n_topics, tol=job.tol or 0, v0=first, maxiter=job.max_iter), True
    except ArpackNoConvergence:
        return randomized_svd(matrix, job.n_topics, n_iter=job.max_iter, random_state=job.seed % 2**32), False
