"""Scoring documents. Random numbers are keyed by a document's content, so its batch does not matter."""

import math

import numpy as np
from numpy import uint64

from topoi.engine.draws import uniform
from topoi.engine.expectation import Rows
from topoi.engine.jit import inlined, kernel


@kernel
def hide_half(rows: Rows, seed: uint64, hidden: np.ndarray) -> None:
    """For each entry, the part of its count that a coin for each token hides."""
    for row in range(len(rows.starts) - 1):
        key, n_tossed = _key(rows, row, seed), 0
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            n_tokens, n_hidden = math.ceil(rows.counts[entry]), 0
            for token in range(n_tossed, n_tossed + n_tokens):
                n_hidden += int(uniform(key, uint64(token)) < 0.5)
            hidden[entry] = rows.counts[entry] * (n_hidden / n_tokens) if rows.counts[entry] % 1 else n_hidden
            n_tossed += n_tokens


@kernel
def left_to_right(
    rows: Rows,
    word_topic: np.ndarray,
    alpha: np.ndarray,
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
    n_topics, alpha_sum = len(alpha), alpha.sum()
    sums = np.empty(n_particles * n_topics)
    for row in range(start, stop):
        key, entries = _key(rows, row, seed), slice(rows.starts[row], rows.starts[row + 1])
        words = np.repeat(rows.columns[entries], rows.counts[entries].astype(np.int64))
        words = words[np.argsort(np.array([uniform(~key, uint64(token)) for token in range(len(words))]))]
        particles, heirs = np.zeros((n_particles, n_topics)), np.empty((n_particles, n_topics))
        for position, word in enumerate(words):
            total = 0.0
            for particle in range(n_particles):
                for topic in range(n_topics):
                    total += (particles[particle, topic] + alpha[topic]) * word_topic[word, topic]
                    sums[particle * n_topics + topic] = total
            scores[row] += math.log(total / (n_particles * (position + alpha_sum)))
            for heir in range(n_particles):
                chance = (heir + np.float64(uniform(key, uint64(position * n_particles + heir)))) / n_particles
                particle, topic = divmod(int(np.searchsorted(sums, chance * total, side="right")), n_topics)
                for other in range(n_topics):
                    heirs[heir, other] = particles[particle, other] + (other == topic)
            particles, heirs = heirs, particles


@inlined
def _key(rows: Rows, row: int, seed: uint64) -> uint64:
    key = seed
    for entry in range(rows.starts[row], rows.starts[row + 1]):
        key = (key + uint64(rows.columns[entry]) + (uint64(rows.counts[entry]) << uint64(32))) * uint64(
            0xD1342543DE82EF95
        )
        key ^= key >> uint64(29)
    return key
