"""The correlated topic model (Blei and Lafferty, 2007).

As LDA, but a document's shares are softmax(eta), with eta ~ Normal(mean, covariance).
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from topoi import checks
from topoi.corpus.corpus import Corpus
from topoi.engine.job import Job
from topoi.inference import correlated, plsa
from topoi.inference.threads import Threads
from topoi.models.base import TopicModel

WARM_UP_PASSES = 40


class CTM(TopicModel):
    """The correlated topic model, fitted by variational EM. Its prior is `mean_` and `covariance_`.

    Args:
        beta: The pseudo-count added to each word in each topic.

    The other arguments are those of `LDA`.
    """

    is_resumable = is_distributable = True

    def __init__(
        self,
        n_topics: int | None = None,
        *,
        beta: float = 0.01,
        max_iter: int = 1000,
        tol: float | None = 2e-5,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.beta = beta
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def topic_correlation_(self) -> np.ndarray:
        """The correlation of log-shares about their mean, since adding to all of them changes no share.

        Unrelated topics therefore have about -1 / (K - 1).
        """
        centring = np.eye(self.n_topics_) - 1 / self.n_topics_
        covariance = centring @ self.covariance_ @ centring if self.n_topics_ > 1 else np.ones((1, 1))
        return (covariance + covariance.T) / 2 / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))

    def draw_shares(self, n_documents: int, random: np.random.Generator) -> np.ndarray:
        fitted = self.unmerged()
        logs = random.multivariate_normal(fitted.mean_, fitted.covariance_, n_documents, method="cholesky")
        return softmax(logs, axis=1) @ np.eye(self.n_topics_)[getattr(self, "merges_", slice(None))]

    def _check_settings(self) -> None:
        super()._check_settings()
        checks.number("beta", self.beta, 0, 1e8)

    def _memory_needed(self, corpus: Corpus, n_topics: int) -> float:
        return 1.5 * super()._memory_needed(corpus, n_topics) + 48.0 * n_topics**2

    def _fit(self, corpus: Corpus, job: Job) -> None:
        estimate = correlated.Estimate(plsa.warm_up(corpus.counts, job, WARM_UP_PASSES), float(self.beta))
        self._set_trace(*job.climb(estimate.step, "Fitting", estimate))
        order = self._set_topics(estimate.word_counts, self.beta)
        self.mean_, self.covariance_ = estimate.mean[order], estimate.covariance[np.ix_(order, order)]

    def _transform(self, counts: sparse.csr_matrix, threads: Threads) -> np.ndarray:
        return correlated.fold_in(counts, self.topic_word_, self.mean_, self.covariance_, threads)
