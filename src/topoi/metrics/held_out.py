"""How well topics predict words that they were not fitted on.

Random numbers are keyed by a document's content, so its batch does not matter.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy import uint64
from scipy import sparse

from topoi.corpus.corpus import Corpus
from topoi.engine import matrices
from topoi.engine.e_step import Rows
from topoi.engine.executors import Threads
from topoi.engine.jit import inlined, kernel
from topoi.engine.random_numbers import uniform

CELLS_AT_ONCE = 1_000_000

Predictor = Callable[[sparse.csr_matrix, sparse.csr_matrix, pd.DataFrame], np.ndarray]


@dataclass(frozen=True)
class Score:
    """How well a model predicted the documents that `topoi.held_out` was given.

    The log-likelihoods and the numbers of words of the parts of a test set add up to those of the whole.

    Attributes:
        log_likelihood: The natural log of the probability of all the words that were scored.
        n_words: The number of words that were scored. With `"completion"` it is about half of the known words.
        n_unknown: The number of words that were left out, because the model does not know them.
        per_word: The mean log-likelihood of a word. Higher is better. It is NaN if no word was scored.
        perplexity: exp(-per_word). The model is as unsure of a word as if it chose among so many. Lower is better.

    Example:
        >>> model = topoi.LDA(3).fit(topoi.example_corpus())
        >>> score = topoi.held_out(model, ["The courier lost my parcel and my penguin."])
        >>> score.n_unknown
        1.0
    """

    log_likelihood: float
    n_words: float
    n_unknown: float = 0

    @property
    def per_word(self) -> float:
        return self.log_likelihood / self.n_words if self.n_words else math.nan

    @property
    def perplexity(self) -> float:
        return math.exp(-self.per_word)


def halve(counts: sparse.csr_matrix, seed: int = 0) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """Deal each document's tokens to a shown and a hidden half, by its content and the seed alone."""
    hidden = counts.astype(float)
    _hide_half(Rows.of(counts, float), np.uint64(seed), hidden.data)
    shown = counts - hidden
    hidden.eliminate_zeros()
    return shown, hidden


def complete(corpus: Corpus, predict: Predictor, seed: int = 0) -> Score:
    """Document completion: how well `predict(shown, hidden, metadata)` foresees the hidden halves."""
    log_likelihood = n_words = 0.0
    for rows, part in matrices.parts_of(corpus.counts):
        shown, hidden = halve(part, seed)
        with np.errstate(divide="ignore"):  # Maximum likelihood gives some words no chance.
            log_likelihood += float(np.sum(hidden.data * np.log(predict(shown, hidden, corpus.metadata.iloc[rows]))))
        n_words += float(hidden.data.sum())
    return Score(log_likelihood, n_words)


def left_to_right(
    counts: sparse.csr_matrix, topic_word: np.ndarray, alphas: np.ndarray, threads: Threads, n_particles: int, seed: int
) -> Score:
    """The probability of whole documents under LDA. `alphas` has a row for each document, or one for all."""
    scores = np.zeros(counts.shape[0])
    word_topic = np.ascontiguousarray(topic_word.T)
    score = partial(_filter_particles, Rows.of(counts, float), word_topic, alphas, n_particles, np.uint64(seed), scores)
    threads.map(score, len(scores), 10 * counts.sum() * n_particles * len(topic_word))
    return Score(float(scores.sum()), float(counts.sum()))


def word_probabilities(shares: np.ndarray, topic_word: np.ndarray, counts: sparse.csr_matrix) -> np.ndarray:
    """p(w | d) at each entry of `counts`."""
    entries = counts.tocoo()
    word_topic = np.ascontiguousarray(topic_word.T)
    step = CELLS_AT_ONCE // len(topic_word)
    probabilities = np.empty(counts.nnz)
    for start in range(0, counts.nnz, step):
        part = slice(start, start + step)
        probabilities[part] = np.einsum("ek,ek->e", shares[entries.row[part]], word_topic[entries.col[part]])
    return probabilities


@kernel
def _hide_half(rows: Rows, seed: uint64, hidden: np.ndarray) -> None:
    """For each entry, the part of its count that a coin for each token hides."""
    for row in range(len(rows.starts) - 1):
        key = _key(rows, row, seed)
        n_tossed = 0
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            n_tokens = math.ceil(rows.counts[entry])
            n_hidden = 0
            for token in range(n_tossed, n_tossed + n_tokens):
                n_hidden += int(uniform(key, uint64(token)) < 0.5)
            hidden[entry] = rows.counts[entry] * (n_hidden / n_tokens) if rows.counts[entry] % 1 else n_hidden
            n_tossed += n_tokens


@kernel
def _filter_particles(
    rows: Rows,
    word_topic: np.ndarray,
    alphas: np.ndarray,
    n_particles: int,
    seed: uint64,
    scores: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """log p(document), as the sum of log p(word | the words before), by a particle filter (Wallach et al., 2009).

    A particle is the topic counts of the words so far. Resampling particles, in place of every earlier topic, keeps
    the estimate of the probability unbiased and its cost linear in the document's length.
    """
    n_topics = alphas.shape[1]
    sums = np.empty(n_particles * n_topics)
    for row in range(start, stop):
        alpha = alphas[min(row, len(alphas) - 1)]
        alpha_sum = alpha.sum()
        key = _key(rows, row, seed)
        entries = slice(rows.starts[row], rows.starts[row + 1])
        words = np.repeat(rows.columns[entries], rows.counts[entries].astype(np.int64))
        words = words[np.argsort(np.array([uniform(~key, uint64(token)) for token in range(len(words))]))]
        particles = np.zeros((n_particles, n_topics))
        resampled = np.empty((n_particles, n_topics))
        for position, word in enumerate(words):
            total = 0.0
            for particle in range(n_particles):
                for topic in range(n_topics):
                    total += (particles[particle, topic] + alpha[topic]) * word_topic[word, topic]
                    sums[particle * n_topics + topic] = total
            scores[row] += math.log(total / (n_particles * (position + alpha_sum)))
            for child in range(n_particles):
                chance = (child + np.float64(uniform(key, uint64(position * n_particles + child)))) / n_particles
                particle, topic = divmod(int(np.searchsorted(sums, chance * total, side="right")), n_topics)
                for other in range(n_topics):
                    resampled[child, other] = particles[particle, other] + (other == topic)
            particles, resampled = resampled, particles


@inlined
def _key(rows: Rows, row: int, seed: uint64) -> uint64:
    key = seed
    for entry in range(rows.starts[row], rows.starts[row + 1]):
        key += uint64(rows.columns[entry]) + (uint64(rows.counts[entry]) << uint64(32))
        key *= uint64(0xD1342543DE82EF95)
        key ^= key >> uint64(29)
    return key
