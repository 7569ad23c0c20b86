"""A unigram model for each document, smoothed towards the corpus (Zhai and Lafferty, 2004):

p(w | d) = (c(w, d) + mu p(w | corpus)) / (length of d + mu).
"""

from typing import Any

import numpy as np
from scipy import optimize, sparse

from topoi import checks
from topoi.corpus.corpus import Corpus
from topoi.engine.job import Job
from topoi.models.unigram import OneTopicModel

MU_SEARCHED = (1e-2, 1e6)
UNUSED_WORD = 1e-9  # The count that keeps a word of the vocabulary possible although no document has it.


class SmoothedDocuments(OneTopicModel):
    """Dirichlet-smoothed document models. The one topic is the corpus's distribution.

    Args:
        mu: The weight of the corpus, in words. `None` maximises the leave-one-out likelihood.
    """

    def __init__(self, *, mu: float | None = None, random_state: Any = 0, n_jobs: int | None = None) -> None:
        self.mu = mu
        self.random_state = random_state
        self.n_jobs = n_jobs

    def word_probabilities(self, documents: Any) -> np.ndarray:
        """Documents x words: p(w | d)."""
        batch = self.corpus_of(documents)
        checks.enough_memory(24.0 * np.prod(batch.counts.shape, dtype=float), "This batch", "Give it in smaller parts.")
        return (batch.counts.toarray() + self.mu_ * self.topic_word_) / (batch.lengths[:, None] + self.mu_)

    def predict_words(self, shown: sparse.csr_matrix, hidden: sparse.csr_matrix) -> np.ndarray:
        entries, lengths = hidden.tocoo(), np.asarray(shown.sum(axis=1)).ravel()
        seen = np.asarray(shown[entries.row, entries.col]).ravel() if hidden.nnz else 0
        return (seen + self.mu_ * self.topic_word_[0, entries.col]) / (lengths[entries.row] + self.mu_)

    def _check_settings(self) -> None:
        if self.mu is not None:
            checks.number("mu", self.mu, 1e-8, 1e12)

    def _fit(self, corpus: Corpus, job: Job) -> None:
        self._set_topics(corpus.word_totals[:, None], UNUSED_WORD)
        counts = corpus.counts
        lengths, background = corpus.lengths, self.topic_word_[0, counts.indices]
        repeats, others = np.maximum(counts.data - 1, 0), np.maximum(lengths - 1, 0)

        def left_out(mu: float) -> float:
            """The log-likelihood of every token, given the rest of its document."""
            return float(counts.data @ np.log(repeats + mu * background) - lengths @ np.log(others + mu))

        if self.mu is None:
            best = optimize.minimize_scalar(lambda log_mu: -left_out(np.exp(log_mu)), bounds=np.log(MU_SEARCHED))
        self.mu_ = float(np.exp(best.x) if self.mu is None else self.mu)
        self._set_trace([left_out(self.mu_)], converged=True)
