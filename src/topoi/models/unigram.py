"""The unigram model: every word of every document comes from one distribution, phi ~ Dirichlet(beta)."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import gammaln, xlogy

from topoi import checks
from topoi.corpus.corpus import Corpus
from topoi.engine.job import Job
from topoi.inference.threads import Threads
from topoi.models import inputs
from topoi.models.base import TopicModel


class OneTopicModel(TopicModel):
    """A model whose one topic is the corpus, found in closed form."""

    def _transform(self, counts: sparse.csr_matrix, threads: Threads) -> np.ndarray:
        return np.ones((counts.shape[0], 1))

    def _n_topics(self, corpus: Corpus) -> int:
        return 1

    def _stopping(self) -> tuple[int, float | None]:
        return 1, None


class Unigram(OneTopicModel):
    """One distribution over words.

    Args:
        beta: 0 gives maximum likelihood. Above 0 it is the Dirichlet prior, `posterior_` holds the
            posterior's parameters, and `topic_word_` is the predictive distribution.

    `log_likelihood_` is of the training words: the maximum if `beta` is 0, and otherwise the marginal.
    """

    def __init__(self, *, beta: float = 0.01, random_state: Any = 0, n_jobs: int | None = None) -> None:
        self.beta = beta
        self.random_state = random_state
        self.n_jobs = n_jobs

    def partial_fit(self, X: Any, y: object = None) -> Self:
        """Add more text. Its new words join the vocabulary; the tables then list its documents."""
        if not hasattr(self, "topic_word_"):
            return self.fit(X)
        corpus = inputs.more_documents(
            inputs.read_like(X, self.reading_), self.vocabulary_, self.recipe_, type(self).__name__
        )
        earlier = np.pad(self.word_counts_, (0, len(corpus.vocabulary) - len(self.vocabulary_)))
        self._set_counts(earlier + _totals(corpus))
        self._describe(corpus)
        return self

    def _check_settings(self) -> None:
        checks.number("beta", self.beta, 0, 1e8)

    def _fit(self, corpus: Corpus, job: Job) -> None:
        self._set_counts(_totals(corpus))

    def _set_counts(self, counts: np.ndarray) -> None:
        self.word_counts_, self.posterior_ = counts, counts + self.beta
        self._set_topics(counts[:, None], self.beta)
        if self.beta == 0:
            self.log_likelihood_ = float(xlogy(counts, self.topic_word_[0]).sum())
        else:
            normaliser = gammaln(self.posterior_.sum()) - gammaln(self.beta * len(counts))
            self.log_likelihood_ = float(np.sum(gammaln(self.posterior_) - gammaln(self.beta)) - normaliser)
        self._set_trace([self.log_likelihood_], converged=True)


def _totals(corpus: Corpus) -> np.ndarray:
    return corpus.word_totals.astype(float)
