"""The collapsed Gibbs update of the mixture of unigrams (Yin and Wang, 2014).

A document of N words joins topic k with probability in proportion to

    (m_k + alpha) prod over w of rising(n_wk + beta, c_w) / rising(n_k + V beta, N),

where m_k counts documents, rising(x, c) = Gamma(x + c) / Gamma(x), and all counts leave the document out.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64

from topoi.engine.draws import uniform
from topoi.engine.expectation import Rows
from topoi.engine.jit import inlined, kernel


class State(NamedTuple):
    topics: np.ndarray  # Of each document.
    topic_documents: np.ndarray  # m_k
    word_topic_counts: np.ndarray  # n_wk
    topic_totals: np.ndarray  # n_k


@kernel
def resample(
    rows: Rows, state: State, alpha: float, beta: float, log_gammas: np.ndarray, key: uint64, start: int, stop: int
) -> None:
    """Redraw the topics of some documents in turn. `log_gammas[n]` is log Gamma(n + beta)."""
    beta_sum, log_weights = beta * len(state.word_topic_counts), np.empty(len(state.topic_totals))
    for row in range(start, stop):
        if rows.starts[row] == rows.starts[row + 1]:
            continue
        length = _count(rows, row, state, -1)
        for topic, total in enumerate(state.topic_totals):
            shrinking = math.lgamma(total + beta_sum + length) - math.lgamma(total + beta_sum)
            log_weights[topic] = math.log(state.topic_documents[topic] + alpha) - shrinking
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            for topic, known in enumerate(state.word_topic_counts[rows.columns[entry]]):
                log_weights[topic] += log_gammas[known + rows.counts[entry]] - log_gammas[known]
        sums = np.cumsum(np.exp(log_weights - log_weights.max()))
        state.topics[row] = np.searchsorted(sums, sums[-1] * uniform(key, uint64(row)), side="right")
        _count(rows, row, state, 1)


@inlined
def _count(rows: Rows, row: int, state: State, sign: int) -> int:
    topic, length = state.topics[row], 0
    for entry in range(rows.starts[row], rows.starts[row + 1]):
        state.word_topic_counts[rows.columns[entry], topic] += sign * rows.counts[entry]
        length += rows.counts[entry]
    state.topic_documents[topic] += sign
    state.topic_totals[topic] += sign * length
    return length
