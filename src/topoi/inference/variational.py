"""Variational EM for LDA with smoothed topics.

The bound is taken with every Dirichlet at its optimum, the prior plus the expected counts. It is then the
Dirichlet-multinomial likelihood of those counts plus the entropy of the topic assignments, and Minka's
fixed point raises it in the priors.
"""

from functools import reduce
from itertools import chain

import numpy as np
from scipy.special import digamma, gammaln

from topoi.engine.expectation import column_sums
from topoi.engine.vectors import aligned_copy, aligned_zeros, padded_row
from topoi.inference.blocks import Block, Blocks, Saved, Sums, add
from topoi.inference.dirichlet import SMALLEST_PRIOR
from topoi.inference.priors import Priors
from topoi.inference.threads import Threads
from topoi.kernels import variational

STEPS_IN_PASS, SETTLED = 3, 1e-3
ROWS_IN_SUM = 1024


class Estimate(Saved):
    """Expected words x topics counts and the priors, which each `step` improves."""

    SAVED = ("_word_counts", "alpha", "beta")

    def __init__(self, blocks: Blocks, word_counts: np.ndarray, priors: Priors) -> None:
        self.blocks, self.priors, self.alpha, self.beta = blocks, priors, priors.alpha, priors.beta
        self._word_counts = aligned_copy(word_counts)

    @property
    def word_counts(self) -> np.ndarray:
        return self._word_counts[:, : len(self.alpha)].astype(float)

    def step(self, n_steps: int = STEPS_IN_PASS, settled: float = SETTLED) -> float:
        """One pass, in which each document goes on from where it was. Returns the bound."""
        threads, totals = self.blocks.threads, column_sums(self._word_counts)[: len(self.alpha)]
        weights = word_weights(self._word_counts, totals, self.beta, len(self._word_counts), threads)
        self._word_counts, bound, gains, losses = self.blocks.run(expect, weights, self.alpha, n_steps, settled)
        word_bound, beta = word_terms(self._word_counts, weights, len(self.alpha), self.beta, threads)
        if self.priors.learn_alpha:
            self.alpha = np.maximum(self.alpha * gains / losses, SMALLEST_PRIOR)
        if self.priors.learn_beta:
            self.beta = beta
        return float(bound + word_bound)


def word_weights(counts: np.ndarray, totals: np.ndarray, beta: float, n_words: int, threads: Threads) -> np.ndarray:
    """exp E log p(w | z) for some of the `n_words` words, up to a factor for each."""
    logs = -digamma(totals + beta * n_words)
    scales, prior = padded_row(np.exp(np.minimum(logs - logs.min(), 20))), padded_row(np.full(len(totals), beta))
    weights = aligned_zeros(len(counts), counts.shape[1], np.float32)
    threads.map(
        lambda *rows: variational.weigh_words(counts, prior, scales, weights, *rows), len(counts), 4 * counts.size
    )
    return weights


def expect(
    block: Block,
    expected: np.ndarray | None,
    threads: Threads,
    word_weights: np.ndarray,
    alpha: np.ndarray,
    n_steps: int,
    settled: float,
) -> tuple[np.ndarray, Sums]:
    """The E-step. Its sums: the words' counts, the documents' part of the bound, and that part's slopes in alpha."""
    expected, weights, score = _update(block, expected, threads, word_weights, alpha, n_steps, settled)
    bound, gains = _dirichlet_terms(expected, weights, alpha, threads)
    bound -= np.sum(gammaln(block.lengths + alpha.sum()) - gammaln(alpha.sum()))
    losses = np.sum(digamma(block.lengths + alpha.sum()) - digamma(alpha.sum()))
    return expected, (block.word_counts(weights, word_weights, threads), score + bound, gains, losses)


def word_terms(
    counts: np.ndarray, weights: np.ndarray, n_topics: int, beta: float, threads: Threads
) -> tuple[float, float]:
    """The words' part of the bound, and a better beta."""
    totals, beta_sum = column_sums(counts)[:n_topics], beta * len(counts)
    bound, gains = _dirichlet_terms(counts, weights, np.full(n_topics, beta), threads)
    losses = len(counts) * np.sum(digamma(totals + beta_sum) - digamma(beta_sum))
    better = max(float(beta * gains.sum() / losses), SMALLEST_PRIOR)
    return float(bound - np.sum(gammaln(totals + beta_sum) - gammaln(beta_sum))), better


def _update(
    block: Block,
    expected: np.ndarray | None,
    threads: Threads,
    word_weights: np.ndarray,
    alpha: np.ndarray,
    n_steps: int,
    settled: float,
) -> tuple[np.ndarray, np.ndarray, float]:
    if expected is None:
        expected = aligned_copy(np.repeat(block.lengths[:, None] / len(alpha) + 1, len(alpha), axis=1))
    prior = padded_row(alpha), padded_row(np.ones(len(alpha)))
    return expected, *block.update(
        variational.update_documents, threads, word_weights, *prior, n_steps, settled, expected
    )


def _dirichlet_terms(counts: np.ndarray, weights: np.ndarray, prior: np.ndarray, threads: Threads) -> Sums:
    """Summed in fixed groups of rows, so that threads change no bit."""
    groups = [slice(start, start + ROWS_IN_SUM) for start in range(0, len(counts), ROWS_IN_SUM)]

    def terms(start: int, stop: int) -> list[Sums]:
        return [variational.dirichlet_terms(counts[rows], weights[rows], prior) for rows in groups[start:stop]]

    return reduce(add, chain.from_iterable(threads.map(terms, len(groups), 10 * counts.size)), ())
