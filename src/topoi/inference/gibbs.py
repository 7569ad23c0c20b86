"""A whole Gibbs fit: chains, priors, stopping and the estimate."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from topoi.inference.chain import Chain
from topoi.inference.job import Job
from topoi.inference.priors import Priors
from topoi.inference.stopping import WINDOW, has_levelled
from topoi.inference.tiles import Tiles
from topoi.kernels.gibbs import blend

TINY_CORPUS = 500  # Tokens. Up to here topics trade places as the chain runs, and an average would blur them.
MOST_CHAINS = 16
WORK_FOR_CHAINS = 5_000_000  # What one sweep of all chains may cost, in the unit of `Threads.map`.
FIRST_LEARNING, LEARN_EVERY = 10, 5
AVERAGE_EVERY = 2
RECENCY = 4  # Sweep t weighs about t ** RECENCY in the average, which forgets the burn-in whenever it ends.


@dataclass(frozen=True)
class Sample:
    """What one chain found."""

    word_topic_counts: np.ndarray  # Expected counts, words x topics.
    token_topics: np.ndarray  # For the tokens of the count matrix, read row by row.
    alpha: np.ndarray
    beta: float
    trace: list[float]
    converged: bool
    score: float  # The log-likelihood by which chains are compared.


def memory_needed(counts: sparse.csr_matrix, n_topics: int) -> float:
    """Bytes at the peak of a fit, roughly."""
    return 40.0 * int(counts.sum()) + (28.0 * counts.shape[0] + 36.0 * counts.shape[1]) * n_topics


def sample(counts: sparse.csr_matrix, priors: Priors, job: Job) -> Sample:
    """Run as many chains as cost next to nothing, and keep the most probable."""
    tiles = Tiles.cut(counts)
    work = Chain.work_of_sweep(tiles, len(priors.alpha)) + sum(counts.shape) * len(priors.alpha)
    n_chains = int(np.clip(WORK_FOR_CHAINS // work, 1, MOST_CHAINS))

    def run(number: int) -> Sample:
        chain = Chain(tiles, priors, (job.seed, number), job.threads, job.start)
        stage = "Sampling" if n_chains == 1 else f"Sampling chain {number + 1} of {n_chains}"
        estimate = _BestState(chain) if chain.n_tokens <= TINY_CORPUS else _Average(chain)
        trace: list[float] = []
        converged = False
        while chain.n_sweeps < job.max_iter and not converged:
            chain.sweep()
            if chain.n_sweeps >= FIRST_LEARNING and chain.n_sweeps % LEARN_EVERY == 0:
                if priors.learn_alpha:
                    chain.learn_alpha()
                if priors.learn_beta:
                    chain.learn_beta()
            trace.append(chain.log_likelihood())
            converged = has_levelled(trace, job.tol)
            estimate.observe(trace)
            job.progress(stage, chain.n_sweeps)
        expected = estimate.finish()[tiles.word_rows]
        if priors.anchors is not None and isinstance(estimate, _Average):
            expected = np.maximum(expected - priors.anchors.T.toarray(), 0)
        return Sample(
            expected, chain.state.topics[tiles.positions], chain.alpha, chain.beta, trace, converged, estimate.score
        )

    return max(map(run, range(n_chains)), key=lambda found: found.score)


class _Average:
    """Word-topic counts averaged over the sweeps, the later ones counting for more."""

    def __init__(self, chain: Chain) -> None:
        self.chain, self.score = chain, -np.inf
        self._mean = np.zeros((chain.n_words, chain.n_topics))
        self._n_seen = 0

    def observe(self, trace: list[float]) -> None:
        self.score = float(np.mean(trace[-WINDOW:]))
        if len(trace) % AVERAGE_EVERY == 0:
            self._add()

    def finish(self) -> np.ndarray:
        if self.chain.n_sweeps % AVERAGE_EVERY:
            self._add()
        return self._mean

    def _add(self) -> None:
        self._n_seen += 1
        mean, counts, weight = self._mean, self.chain.state.word_topic_counts, (RECENCY + 1) / (RECENCY + self._n_seen)
        self.chain.threads.map(
            lambda start, stop: blend(mean[start:stop], counts[start:stop], weight), len(mean), mean.size
        )


class _BestState:
    """Soft counts at the most probable state met (CGS_p: Papanikolaou et al., 2017)."""

    def __init__(self, chain: Chain) -> None:
        self.chain, self.score = chain, -np.inf
        self._topics = chain.state.topics

    def observe(self, trace: list[float]) -> None:
        if trace[-1] > self.score:
            self.score, self._topics = trace[-1], self.chain.state.topics.copy()

    def finish(self) -> np.ndarray:
        chain = self.chain
        chain.assign(self._topics)
        documents, words, topics, document_topic_counts, _ = chain.state
        own = topics[:, None] == np.arange(chain.n_topics)
        weights = (
            (document_topic_counts[documents, : chain.n_topics] - own + chain.alpha)
            * (chain.word_topic_counts[words] - own + chain.beta)
            / (chain.topic_totals - own + chain.beta * chain.n_words)
        )
        soft_counts = np.zeros((chain.n_words, chain.n_topics))
        np.add.at(soft_counts, words, weights / weights.sum(axis=1, keepdims=True))
        return soft_counts
