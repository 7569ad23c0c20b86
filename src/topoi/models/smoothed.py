"""A unigram model for each document, smoothed towards the corpus (Zhai and Lafferty, 2004):

p(w | d) = (c(w, d) + mu p(w | corpus)) / (length of d + mu).
"""

import math

import numpy as np
from scipy import optimize, sparse

from topoi import checks
from topoi.core.estimator import FromFit, RandomState
from topoi.core.inputs import AnyDocuments
from topoi.core.start import FitJob
from topoi.core.topics import Topics
from topoi.corpus.corpus import Corpus
from topoi.engine import matrices
from topoi.engine.batch import Batch
from topoi.engine.loop import Trace
from topoi.models.unigram import OneTopicModel

MU_SEARCHED = (1e-2, 1e6)
UNUSED_WORD = 1e-9  # The count that keeps a word of the vocabulary possible although no document has it.


class SmoothedDocuments(OneTopicModel):
    """A unigram model for each document, smoothed towards the corpus. The one topic is the corpus's distribution.

    Args:
        mu: The weight of the corpus, in words. `None` maximises the leave-one-out likelihood.
        random_state: The seed.
        n_jobs: The number of threads, by default one for each core. It does not change the result.

    References:
        Zhai and Lafferty (2004). A study of smoothing methods for language models applied to information retrieval. ACM
        Transactions on Information Systems 22.

    Example:
        >>> model = topoi.SmoothedDocuments().fit(topoi.example_corpus())
        >>> model.n_topics_, model.mu_ > 0
        (1, True)
    """

    names = {"smoothed": {}}

    mu_ = FromFit(
        lambda fit: float(fit.topics.parameters["mu"]),
        "The weight of the corpus in each document's distribution, in words.",
    )

    def __init__(self, *, mu: float | None = None, random_state: RandomState = 0, n_jobs: int | None = None) -> None:
        self.mu = mu
        self.random_state = random_state
        self.n_jobs = n_jobs

    def word_probabilities(self, documents: AnyDocuments) -> np.ndarray:
        """Give each document its own distribution over words.

        Args:
            documents: Any that `transform` takes.

        Returns:
            Documents x words: p(word | document). The columns follow `vocabulary_`.

        Example:
            >>> model = topoi.SmoothedDocuments(mu=2).fit([["blue", "red"]])
            >>> model.word_probabilities([["blue", "blue"]]).round(2).tolist()
            [[0.75, 0.25]]
        """
        corpus = self.corpus_of(documents)
        checks.enough_memory(24.0 * math.prod(corpus.counts.shape), "This batch", "Give it in smaller parts.")
        return (corpus.counts.toarray() + self.mu_ * self.topic_word_) / (corpus.lengths[:, None] + self.mu_)

    def _word_probabilities(self, shown: sparse.csr_matrix, hidden: sparse.csr_matrix) -> np.ndarray:
        entries = hidden.tocoo()
        lengths = matrices.row_totals(shown)
        seen = np.asarray(shown[entries.row, entries.col]).ravel() if hidden.nnz else 0
        return (seen + self.mu_ * self.topic_word_[0, entries.col]) / (lengths[entries.row] + self.mu_)

    def _check_settings(self) -> None:
        if self.mu is not None:
            checks.number("mu", self.mu, 1e-8, 1e12)

    def _fit(self, corpus: Corpus, batch: Batch, job: FitJob) -> tuple[Topics, Trace]:
        topics = Topics.of_counts(batch.word_totals[:, None], UNUSED_WORD)
        counts = batch.counts.data
        in_corpus = topics.topic_word[0, batch.counts.indices]
        repeats = np.maximum(counts - 1, 0)
        other_words = np.maximum(batch.lengths - 1, 0)

        def leave_one_out(mu: float) -> float:
            """The log-likelihood of every token, given the rest of its document."""
            return float(counts @ np.log(repeats + mu * in_corpus) - batch.lengths @ np.log(other_words + mu))

        mu = self.mu
        if mu is None:
            best = optimize.minimize_scalar(lambda log_mu: -leave_one_out(np.exp(log_mu)), bounds=np.log(MU_SEARCHED))
            mu = np.exp(best.x)
        return topics.having(mu=float(mu)), Trace([leave_one_out(mu)], converged=True)
