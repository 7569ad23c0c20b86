"""The unigram model: every word of every document comes from one distribution, phi ~ Dirichlet(beta)."""

from typing import Self

import numpy as np
from scipy.special import gammaln, xlogy

from topoi import checks
from topoi.core import training
from topoi.core.estimator import FromFit, Inference, RandomState
from topoi.core.inputs import AnyDocuments
from topoi.core.start import FitJob
from topoi.core.topics import Topics
from topoi.corpus.corpus import Corpus
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.loop import Trace
from topoi.models.base import TopicModel


class OneTopicModel(TopicModel):
    """A model whose one topic is the corpus, found in closed form."""

    has_n_topics = False

    def _inference(self, topics: Topics, threads: Threads) -> Inference:
        return lambda batch: np.ones((len(batch), 1))

    def _stopping(self) -> tuple[int, float | None]:
        return 1, None


class Unigram(OneTopicModel):
    """The unigram model: one distribution over words for all documents. It is the baseline for every topic model.

    Args:
        beta: 0 gives maximum likelihood. Above 0 it is the Dirichlet prior, and `topic_word_` is the predictive
            distribution.
        random_state: The seed.
        n_jobs: The number of threads, by default one for each core. It does not change the result.

    References:
        MacKay and Peto (1995). A hierarchical Dirichlet language model. Natural Language Engineering 1.

    Example:
        >>> model = topoi.Unigram(beta=0).fit([["red", "red", "red", "blue"]])
        >>> dict(zip(model.vocabulary_, model.topic_word_[0].tolist())) == {"red": 0.75, "blue": 0.25}
        True
    """

    names = {"unigram": {}}

    word_counts_ = FromFit(
        lambda fit: fit.topics.parameters["word_counts"], "How often each word of `vocabulary_` was seen."
    )
    posterior_ = FromFit(
        lambda fit: fit.topics.parameters["posterior"],
        "The parameters of the Dirichlet posterior: `word_counts_` plus `beta`.",
    )
    log_likelihood_ = FromFit(
        lambda fit: float(fit.topics.parameters["log_likelihood"]),
        "The log-likelihood of the training words: its maximum if `beta` is 0, and otherwise the marginal.",
    )

    def __init__(self, *, beta: float = 0.01, random_state: RandomState = 0, n_jobs: int | None = None) -> None:
        self.beta = beta
        self.random_state = random_state
        self.n_jobs = n_jobs

    def partial_fit(self, X: AnyDocuments, y: object = None) -> Self:
        """Add the words of more documents. New words join the vocabulary, and `documents()` then lists this batch.

        Args:
            X, y: As for `fit`.

        Returns:
            The model itself.

        Example:
            >>> topoi.Unigram().fit([["red", "blue"]]).partial_fit([["red"]]).word_counts_.sum().item()
            3.0
        """
        if not hasattr(self, "fit_"):
            return self.fit(X)
        start, corpus = training.start_for_more(self, X)
        earlier = np.pad(self.word_counts_, (0, len(corpus.vocabulary) - len(self.vocabulary_)))
        topics, trace = self._posterior(earlier + corpus.word_totals)
        training.keep(self, start, corpus, topics, trace, self.seed_)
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
