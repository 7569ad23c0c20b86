"""LDA by variational EM, with smoothed topics (Blei, Ng and Jordan, 2003).

    in the paper    here
    gamma           alpha + expected, a document's expected topic counts
    lambda          beta + word_counts
    eta             beta

A Dirichlet with parameters x gives the weights exp(digamma(x_k) - digamma(sum of x)). Only ratios within a row matter,
so each row is scaled to keep its largest weight far from float32's underflow.

The bound is taken with every Dirichlet at its optimum. It is then the Dirichlet-multinomial likelihood of the expected
counts plus the entropy of the topic assignments, and Minka's fixed point raises it in the priors.
"""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy import uint64
from scipy.special import digamma, gammaln

from topoi.core.topics import Topics
from topoi.engine import shards, simd
from topoi.engine.batch import Batch
from topoi.engine.checkpoints import Arrays
from topoi.engine.e_step import FLOOR, Rows, Shard, column_sums, expect, moved, work_of
from topoi.engine.executors import Threads
from topoi.engine.jit import inlined, kernel
from topoi.engine.job import Job
from topoi.engine.loop import Loop, Trace
from topoi.engine.random_numbers import STEP
from topoi.engine.shards import Shards
from topoi.engine.simd import Vector, aligned_copy, aligned_zeros, padded_row
from topoi.models import plsa
from topoi.models.lda.hyperparameters import Hyperparameters
from topoi.models.priors import Dirichlet
from topoi.statistics.dirichlet import SMALLEST_PRIOR, quick_digamma

ROUGH_PASSES = 30
STEPS_IN_PASS = 3
SETTLED = 1e-3
ROWS_IN_SUM = 1024
NEGLIGIBLE = 1e-6  # Expected counts below this share of their prior add nothing to the bound.


def fit(batch: Batch, priors: Hyperparameters, job: Job) -> tuple[Topics, Trace]:
    rough = plsa.rough_fit(batch, job, ROUGH_PASSES)
    em = VariationalEM(rough.shards, rough.word_counts, priors)
    loop = Loop(job, "Fitting", em)
    for _ in loop:
        loop.record(em.step())
    return priors.topics(em.word_counts, em.alpha, em.beta), loop.trace


class Statistics(NamedTuple):
    word_counts: np.ndarray
    bound: float  # The documents' part.
    gains: np.ndarray  # Its slope in alpha_k is gains[k] - loss.
    loss: float


class Terms(NamedTuple):
    bound: float
    slopes: np.ndarray


class VariationalEM:
    """Its state is the expected word counts, the priors and, in the shards, each document's expected counts."""

    def __init__(self, shards: Shards, word_counts: np.ndarray, priors: Hyperparameters) -> None:
        self.shards = shards
        self.priors = priors
        self.alpha = priors.prior.alpha
        self.beta = priors.beta
        self._padded_counts = aligned_copy(word_counts)

    @property
    def word_counts(self) -> np.ndarray:
        return self._padded_counts[:, : len(self.alpha)].astype(float)

    def step(self, n_steps: int = STEPS_IN_PASS, settled: float = SETTLED) -> float:
        """One pass, in which each document goes on from where it was. Returns the bound."""
        threads = self.shards.threads
        n_words, n_topics = len(self._padded_counts), len(self.alpha)
        totals = column_sums(self._padded_counts)[:n_topics]
        weights = word_weights(self._padded_counts, totals, self.beta, n_words, threads)

        # E-step
        prior = replace(self.priors.prior, alpha=self.alpha)
        statistics = self.shards.run(partial(e_step, weights, prior, n_steps, settled))

        # M-step
        self._padded_counts = statistics.word_counts
        totals = column_sums(self._padded_counts)[:n_topics]
        beta_sum = self.beta * n_words
        terms = _sum_terms(self._padded_counts, weights, np.full((1, n_topics), self.beta), threads)
        of_words = terms.bound - np.sum(gammaln(totals + beta_sum) - gammaln(beta_sum))
        if self.priors.learn_alpha:
            self.alpha = np.maximum(self.alpha * statistics.gains / statistics.loss, SMALLEST_PRIOR)
        if self.priors.learn_beta:
            loss = n_words * np.sum(digamma(totals + beta_sum) - digamma(beta_sum))
            self.beta = max(float(self.beta * terms.slopes.sum() / loss), SMALLEST_PRIOR)
        return float(statistics.bound + of_words)

    def state(self) -> Arrays:
        own = {"word_counts": self._padded_counts, "alpha": self.alpha, "beta": np.asarray(self.beta)}
        return own | self.shards.state()

    def restore(self, state: Arrays) -> None:
        self._padded_counts = aligned_copy(state["word_counts"])
        self.alpha = state["alpha"]
        self.beta = float(state["beta"])
        self.shards.restore(state)


def word_weights(counts: np.ndarray, totals: np.ndarray, beta: float, n_words: int, threads: Threads) -> np.ndarray:
    """exp E log p(w | z) for some of the `n_words` words, up to a factor for each."""
    logs = -digamma(totals + beta * n_words)
    scales = padded_row(np.exp(np.minimum(logs - logs.min(), 20)))
    betas = padded_row(np.full(len(totals), beta))
    weights = aligned_zeros(len(counts), counts.shape[1], np.float32)
    threads.map(partial(_weigh_words, counts, betas, scales, weights), len(counts), 4 * counts.size)
    return weights


def e_step(
    word_weights: np.ndarray,
    prior: Dirichlet,
    n_steps: int,
    settled: float,
    shard: Shard,
    expected: np.ndarray,
    threads: Threads,
) -> tuple[np.ndarray, Statistics]:
    """Update each document's expected counts, from where they were or, if there are none yet, from even ones."""
    n_topics = len(prior.alpha)
    if not expected.size:
        expected = aligned_copy(np.repeat(shard.lengths[:, None] / n_topics + 1, n_topics, axis=1))
    alphas = prior.alphas(shard.batch)
    in_use = padded_row(np.ones(n_topics))
    weights = aligned_zeros(len(shard), n_topics, np.float32)
    scores = np.zeros(len(shard))
    given = (shard.by_document, word_weights, aligned_copy(alphas), in_use, n_steps, settled)
    update = partial(_update_documents, *given, expected, weights, scores)
    threads.map(update, len(shard), n_steps * work_of(shard.by_document, n_topics))

    terms = _sum_terms(expected, weights, alphas, threads)
    alpha_sums = alphas.sum(axis=1)
    bound = terms.bound - np.sum(gammaln(shard.lengths + alpha_sums) - gammaln(alpha_sums))
    loss = np.sum(digamma(shard.lengths + alpha_sums) - digamma(alpha_sums))
    word_counts = shard.word_counts(weights, word_weights, threads)
    return expected, Statistics(word_counts, float(scores.sum()) + bound, terms.slopes, loss)


def _sum_terms(counts: np.ndarray, weights: np.ndarray, priors: np.ndarray, threads: Threads) -> Terms:
    """Summed in fixed runs of rows, so that threads change no bit."""
    runs = [slice(start, start + ROWS_IN_SUM) for start in range(0, len(counts), ROWS_IN_SUM)]

    def of_runs(start: int, stop: int) -> list[Terms]:
        return [
            Terms(*_dirichlet_terms(counts[rows], weights[rows], priors[rows] if len(priors) > 1 else priors))
            for rows in runs[start:stop]
        ]

    return shards.total(terms for listed in threads.map(of_runs, len(runs), 10 * counts.size) for terms in listed)


@kernel
def _update_documents(
    rows: Rows,
    word_weights: np.ndarray,
    alphas: np.ndarray,
    in_use: np.ndarray,
    n_steps: int,
    settled: float,
    expected: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Update each document's gamma, which is `alpha + expected`, until it settles."""
    updated = np.empty_like(in_use)
    for row in range(start, stop):
        alpha = alphas[min(row, len(alphas) - 1)]
        last = False
        for step in range(n_steps):
            last = last or step == n_steps - 1
            _weigh(expected[row], alpha, in_use, weights[row])
            scores[row] = expect(rows, row, weights[row], word_weights, updated, last)
            change = moved(expected[row], updated)
            if last:
                break
            last = change <= settled


@kernel
def _weigh_words(
    expected: np.ndarray, beta: np.ndarray, scales: np.ndarray, weights: np.ndarray, start: int, stop: int
) -> None:
    """The weights of words, given for each topic exp(-digamma) of its total."""
    for row in range(start, stop):
        _weigh(expected[row], beta, scales, weights[row])


@kernel
def _dirichlet_terms(expected: np.ndarray, weights: np.ndarray, priors: np.ndarray) -> tuple[float, np.ndarray]:
    """The sum of log Gamma(a + s) - log Gamma(a) - s log(weight), and its slope in each topic's prior a.

    `priors` has a row for each row of `expected`, or one for all.
    """
    bound = 0.0
    slopes, log_gammas, digammas = np.zeros((3, priors.shape[1]))
    for row in range(len(expected)):
        prior = priors[min(row, len(priors) - 1)]
        for topic in range(len(prior) if row < len(priors) else 0):
            log_gammas[topic] = math.lgamma(prior[topic])
            digammas[topic] = quick_digamma(prior[topic])
        for topic in range(len(prior)):
            count = np.float64(expected[row, topic])
            if count > NEGLIGIBLE * prior[topic]:
                bound += math.lgamma(prior[topic] + count) - log_gammas[topic] - count * math.log(weights[row, topic])
                slopes[topic] += quick_digamma(prior[topic] + count) - digammas[topic]
    return bound, slopes


@inlined
def _weigh(expected: np.ndarray, prior: np.ndarray, scales: np.ndarray, out: np.ndarray) -> None:
    width = uint64(len(out))
    largest = simd.zeros()
    for column in range(uint64(0), width, STEP):
        largest = simd.maximum(largest, simd.load(expected, column) + simd.load(prior, column))
    peak = np.float32(FLOOR)
    for lane in range(simd.LANES):
        peak = max(peak, simd.lane(largest, lane))
    shift = simd.broadcast(np.float32(1) / peak)
    for column in range(uint64(0), width, STEP):
        x = simd.maximum(simd.load(expected, column) + simd.load(prior, column), simd.broadcast(FLOOR))
        simd.store(out, column, _exp_digamma(x, shift) * simd.load(scales, column))


@inlined
def _exp_digamma(x: Vector, shift: Vector) -> Vector:
    """exp(digamma(x) + shift). Four steps of the recurrence bring x to where a short series is exact enough."""
    one = simd.broadcast(1.0)
    steps = one / (x + one) + one / (x + simd.broadcast(2.0)) + one / (x + simd.broadcast(3.0))
    z = x + simd.broadcast(3.5)
    square = one / (z * z)
    tail = simd.broadcast(1 / 24) - square * (simd.broadcast(37 / 5760) - square * simd.broadcast(0.0031))
    return z * (one + square * tail) * simd.exp(simd.maximum(shift - one / x - steps, simd.broadcast(-30.0)))
