"""Probabilistic latent semantic analysis (Hofmann, 1999): p(w | d) = sum over z of p(w | z) p(z | d)."""

from typing import Any

import numpy as np
from scipy import sparse

from topoi import checks
from topoi.corpus.corpus import Corpus
from topoi.engine.job import Job
from topoi.errors import InputError
from topoi.inference import plsa
from topoi.inference.threads import Threads
from topoi.models.base import TopicModel


class PLSA(TopicModel):
    """pLSA, fitted by EM over the non-zero counts.

    Args:
        alpha: The pseudo-count added to each topic in each document.
        beta: The pseudo-count added to each word in each topic. With both at 0 the fit is plain
            maximum likelihood, which overfits.

    The other arguments are those of `LDA`.
    """

    is_resumable = is_distributable = True

    def __init__(
        self,
        n_topics: int | None = None,
        *,
        alpha: float = 0.1,
        beta: float = 0.02,
        max_iter: int = 1000,
        tol: float | None = 2e-5,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.alpha = alpha
        self.beta = beta
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def responsibilities(self, document: int, word: str) -> np.ndarray:
        """p(z | d, w), for the training document in this row."""
        self.require_fitted()
        if word not in self.vocabulary_ or document not in range(len(self.doc_topic_)):
            raise InputError(f"There is no word {word!r} or no row {document!r}. See vocabulary_ and doc_topic_.")
        joint = self.doc_topic_[document] * self.topic_word_[:, self.vocabulary_.index(word)]
        return joint / joint.sum() if joint.any() else self.doc_topic_[document]

    def _check_settings(self) -> None:
        super()._check_settings()
        checks.number("alpha", self.alpha, 0, 1e8)
        checks.number("beta", self.beta, 0, 1e8)

    def _fit(self, corpus: Corpus, job: Job) -> None:
        estimate = plsa.begin(corpus.counts, job, float(self.alpha), float(self.beta))
        self._set_trace(*job.climb(estimate.step, "Fitting", estimate))
        self._set_topics(estimate.word_counts, self.beta)

    def _transform(self, counts: sparse.csr_matrix, threads: Threads) -> np.ndarray:
        return plsa.fold_in(counts, self.topic_word_, self.alpha, threads)
