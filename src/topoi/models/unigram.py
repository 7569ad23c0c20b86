"""The unigram model: every word of every document comes from one distribution, phi ~ Dirichlet(beta)."""

from typing import Self

import numpy as np
from scipy.special import gammaln, xlogy

from topoi import checks
from topoi.core.fit import FromFit, Topics
from topoi.core.inference import Inference
from topoi.core.inputs import AnyDocuments
from topoi.core.start import FitJob
from topoi.core.training import RandomState
from topoi.corpus.corpus import Corpus
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.loop import Trace
from topoi.models.base import TopicModel


class OneTopicModel(TopicModel):
    """A model whose one topic is the corpus, found in closed form."""

    def _inference(self, topics: Topics, threads: Threads) -> Inference:
        return lambda batch: np.ones((len(batch), 1))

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

    names = {"unigram": {}}

    word_counts_ = FromFit(lambda fit: fit.topics.parameters["word_counts"])
    posterior_ = FromFit(lambda fit: fit.topics.parameters["posterior"])
    log_likelihood_ = FromFit(lambda fit: float(fit.topics.parameters["log_likelihood"]))

    def __init__(self, *, beta: float = 0.01, random_state: RandomState = 0, n_jobs: int | None = None) -> None:
        self.beta = beta
        self.random_state = random_state
        self.n_jobs = n_jobs

    def partial_fit(self, X: AnyDocuments, y: object = None) -> Self:
        """Add more text. Its new words join the vocabulary; the tables then list its documents."""
        if not hasattr(self, "fit_"):
            return self.fit(X)
        start, corpus = self.start_for_more(X)
        earlier = np.pad(self.word_counts_, (0, len(corpus.vocabulary) - len(self.vocabulary_)))
        topics, trace = self._posterior(earlier + corpus.word_totals)
        self.keep(start, corpus, topics, trace, self.seed_)
        return self

    def _check_settings(self) -> None:
        checks.number("beta", self.beta, 0, 1e8)

    def _fit(self, corpus: Corpus, batch: Batch, job: FitJob) -> tuple[Topics, Trace]:
        return self._posterior(batch.word_totals.astype(float))

    def _posterior(self, counts: np.ndarray) -> tuple[Topics, Trace]:
        topics = Topics.of_counts(counts[:, None], self.beta)
        posterior = counts + self.beta
        if self.beta == 0:
            log_likelihood = float(xlogy(counts, topics.topic_word[0]).sum())
        else:
            normaliser = gammaln(posterior.sum()) - gammaln(self.beta * len(counts))
            log_likelihood = float(np.sum(gammaln(posterior) - gammaln(self.beta)) - normaliser)
        topics = topics.having(word_counts=counts, posterior=posterior, log_likelihood=log_likelihood)
        return topics, Trace([log_likelihood], converged=True)
