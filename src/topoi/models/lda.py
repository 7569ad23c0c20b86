"""Latent Dirichlet allocation (Blei, Ng and Jordan, 2003).

Each topic is a distribution over words, phi_k ~ Dirichlet(beta). Each document has shares of the
topics, theta_d ~ Dirichlet(alpha). Each token picks a topic z ~ theta_d, then a word w ~ phi_z.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from topoi import checks
from topoi.corpus.corpus import Corpus
from topoi.corpus.counts import require_whole
from topoi.errors import TooLargeError
from topoi.inference import gibbs
from topoi.inference.fold_in import fold_in
from topoi.inference.priors import Priors
from topoi.inference.progress import Progress
from topoi.inference.threads import Threads
from topoi.models.base import TopicModel, choose_n_topics


class LDA(TopicModel):
    """Latent Dirichlet allocation, fitted by collapsed Gibbs sampling.

    Args:
        n_topics: The number of topics, K. `None` picks one from the size of the corpus.
        alpha: The prior on each document's shares: one number, or one a topic.
        beta: The prior on each topic's words.
        learn_priors: `"auto"` learns the priors that were not given; `True` learns both, starting
            from any given; `False` learns neither.
        max_iter: The most passes over the corpus.
        tol: Stop when 50 more passes raise the log-likelihood by at most this fraction. `None`
            runs exactly `max_iter` passes.
        random_state: The seed.
        n_jobs: The number of threads, by default one a core. It does not change the result.
    """

    def __init__(
        self,
        n_topics: int | None = None,
        *,
        method: str = "gibbs",
        alpha: ArrayLike | None = None,
        beta: float | None = None,
        learn_priors: bool | str = "auto",
        max_iter: int = 2000,
        tol: float | None = 1e-3,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.method = method
        self.alpha = alpha
        self.beta = beta
        self.learn_priors = learn_priors
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _check_settings(self) -> None:
        if self.n_topics is not None:
            checks.whole_number("n_topics", self.n_topics, 1)
        checks.one_of("method", self.method, ["gibbs"])
        checks.one_of("learn_priors", self.learn_priors, ["auto", True, False])
        checks.whole_number("max_iter", self.max_iter, 1)
        if self.tol is not None:
            checks.number("tol", self.tol, 0)

    def _fit(self, corpus: Corpus, threads: Threads, progress: Progress) -> None:
        require_whole(corpus.counts, "Gibbs sampling")
        n_topics = choose_n_topics(self.n_topics, corpus)
        needed = gibbs.memory_needed(corpus.counts, n_topics)
        checks.enough_memory(needed, f"Fitting {n_topics:,} topics", "Use fewer topics or less text.")
        if n_topics > gibbs.MOST_TOPICS:
            raise TooLargeError(
                f"{n_topics:,} topics would need about {needed / 1e9:,.1f} GB of memory, "
                f"and the limit is {gibbs.MOST_TOPICS:,} topics. Use fewer."
            )
        enough_text = corpus.counts.sum() > gibbs.TINY_CORPUS
        priors = Priors.from_settings(n_topics, self.alpha, self.beta, self.learn_priors, enough_text)
        found = gibbs.sample(corpus.counts, priors, self.max_iter, self.tol, self.seed_, threads, progress)

        token_topics = corpus.in_text_order(found.token_topics)
        self._set_topics(found.word_topic_counts, token_topics, found.alpha, found.beta)
        self.trace_, self.n_iter_, self.converged_ = np.array(found.trace), len(found.trace), found.converged

    def adopt(self, corpus: Corpus, counts: np.ndarray, topics: np.ndarray, alpha: np.ndarray, beta: float) -> Self:
        """Take another sampler's words x topics counts, token topics and priors as this model's fit."""
        priors = Priors.from_settings(len(alpha), alpha, beta, learn=False, enough_text=False)
        self.source_topics_ = self._set_topics(counts, topics, priors.alpha, priors.beta)
        self.trace_, self.n_iter_, self.converged_, self.seed_ = np.empty(0), 0, False, 0
        self._describe(corpus)
        return self

    def _set_topics(self, counts: np.ndarray, token_topics: np.ndarray, alpha: np.ndarray, beta: float) -> np.ndarray:
        sizes = counts.sum(axis=0)
        order = np.argsort(-sizes, kind="stable")
        self.topic_shares_ = sizes[order] / sizes.sum()
        self.topic_word_ = np.ascontiguousarray(counts.T[order]) + beta
        self.topic_word_ /= self.topic_word_.sum(axis=1, keepdims=True)
        self.alpha_, self.beta_ = alpha[order], beta
        self.token_topics_ = np.argsort(order).astype(np.uint16)[token_topics]
        return order

    def _transform(self, counts: sparse.csr_matrix, threads: Threads) -> np.ndarray:
        return fold_in(counts, self.topic_word_, self.alpha_, threads)
