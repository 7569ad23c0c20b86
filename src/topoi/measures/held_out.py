"""How well topics predict words that they were not fitted on."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from topoi.engine import matrices
from topoi.engine.expectation import Rows
from topoi.inference.threads import Threads
from topoi.kernels import held_out

CELLS_AT_ONCE = 1_000_000

Predictor = Callable[[sparse.csr_matrix, sparse.csr_matrix], np.ndarray]


@dataclass(frozen=True)
class Score:
    """The scores of parts of a test set add up to that of the whole."""

    log_likelihood: float
    n_words: float  # The words scored.
    n_unknown: float = 0  # The words left out, because the model does not know them.

    @property
    def per_word(self) -> float:
        return self.log_likelihood / self.n_words if self.n_words else math.nan

    @property
    def perplexity(self) -> float:
        return math.exp(-self.per_word)


def halve(counts: sparse.csr_matrix, seed: int = 0) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """Deal each document's tokens to a shown and a hidden half, by its content and the seed alone."""
    hidden = counts.astype(float)
    held_out.hide_half(Rows.of(counts, float), np.uint64(seed), hidden.data)
    shown = counts - hidden
    hidden.eliminate_zeros()
    return shown, hidden


def complete(counts: sparse.csr_matrix, predict: Predictor, seed: int = 0) -> Score:
    """Document completion: how well `predict(shown, hidden)` foresees the hidden halves."""
    log_likelihood = n_words = 0.0
    for _, part in matrices.parts_of(counts):
        shown, hidden = halve(part, seed)
        with np.errstate(divide="ignore"):  # Maximum likelihood gives some words no chance.
            log_likelihood += float(np.sum(hidden.data * np.log(predict(shown, hidden))))
        n_words += float(hidden.data.sum())
    return Score(log_likelihood, n_words)


def left_to_right(
    counts: sparse.csr_matrix, topic_word: np.ndarray, alpha: np.ndarray, threads: Threads, n_particles: int, seed: int
) -> Score:
    """The probability of whole documents under LDA."""
    rows, word_topic, scores = Rows.of(counts, float), np.ascontiguousarray(topic_word.T), np.zeros(counts.shape[0])
    settings = rows, word_topic, alpha, n_particles, np.uint64(seed), scores
    work = 10 * counts.sum() * n_particles * len(alpha)
    threads.map(lambda start, stop: held_out.left_to_right(*settings, start, stop), len(scores), work)
    return Score(float(scores.sum()), float(counts.sum()))


def word_probabilities(shares: np.ndarray, topic_word: np.ndarray, counts: sparse.csr_matrix) -> np.ndarray:
    """p(w | d) at each entry of `counts`."""
    entries, word_topic, step = counts.tocoo(), np.ascontiguousarray(topic_word.T), CELLS_AT_ONCE // len(topic_word)
    probabilities = np.empty(counts.nnz)
    for start in range(0, counts.nnz, step):
        part = slice(start, start + step)
        probabilities[part] = np.einsum("ek,ek->e", shares[entries.row[part]], word_topic[entries.col[part]])
    return probabilities
