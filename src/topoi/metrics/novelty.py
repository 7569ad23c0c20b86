"""How new a document is: how little better than the unigram the topics explain its words.

    familiarity = (sum of c_w log(p(w | d) / p(w)) - PENALTY n_unknown) / (n_words + n_unknown + STEADYING)

A training document has shaped the topics, so its own part in them is taken out first. Novelty is the share of training
documents that are more familiar, which makes it uniform on more text of the same kind.
"""

from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from topoi.engine.e_step import Rows
from topoi.engine.executors import Threads
from topoi.engine.jit import inlined, kernel

PENALTY = 1.0
HALF_KNOWN = 10  # A word of so many uses counts half as known, and half as unknown.
CLOSENESS = 4.0  # The weight of a cosine between embeddings, where there are any.
BLUR = 0.03
STEADYING = 3  # Words.
LEAST_SHARE = 0.02  # Topics with less of a document count as the unigram.
SMOOTHING = 0.05  # The unigram's least part in p(w | d).
LEVELS = np.linspace(0, 1, 201)


class Gains:
    """Gives each document's log-likelihood over the unigram's: as a new document, and as one that was trained on."""

    def __init__(self, topic_word: np.ndarray, topic_sizes: np.ndarray, threads: Threads) -> None:
        self._topic_word = topic_word
        self._sizes = topic_sizes + 1.0
        self._unigram = (self._sizes / self._sizes.sum()).astype(topic_word.dtype) @ topic_word + 1e-30
        self._threads = threads

    def __call__(self, counts: sparse.csr_matrix, shares: np.ndarray) -> np.ndarray:
        gains = np.zeros((len(shares), 2))
        fill = partial(
            _fill, Rows.of(counts), shares.astype(float), self._topic_word, self._sizes, self._unigram, gains
        )
        self._threads.map(fill, len(shares), 50.0 * counts.nnz)
        return gains


def familiarity(gains: np.ndarray, is_seen: np.ndarray, lengths: np.ndarray, n_unknown: np.ndarray) -> np.ndarray:
    gain = np.where(is_seen, gains[:, 1], gains[:, 0])
    return (gain - PENALTY * n_unknown) / (lengths + n_unknown + STEADYING)


def calibration(of_training: np.ndarray) -> np.ndarray:
    """Quantiles of familiarity. They are blurred, or among very even documents a trifle would be extreme."""
    blur = BLUR * ndtri(LEVELS[1:-1])
    return np.quantile(np.quantile(of_training, LEVELS)[:, None] + blur, LEVELS)


def novelty(familiarities: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """From 0 to 1."""
    return 1 - np.interp(familiarities, quantiles, LEVELS)


@kernel
def _fill(
    rows: Rows,
    shares: np.ndarray,
    topic_word: np.ndarray,
    sizes: np.ndarray,
    unigram: np.ndarray,
    gains: np.ndarray,
    start: int,
    stop: int,
) -> None:
    topics = np.empty(shares.shape[1], np.int64)
    n_tokens = sizes.sum()
    for row in range(start, stop):
        length = rows.counts[rows.starts[row] : rows.starts[row + 1]].sum()
        n_listed = 0
        rest = 1.0
        for topic in range(shares.shape[1]):
            if shares[row, topic] >= LEAST_SHARE:
                topics[n_listed] = topic
                n_listed += 1
                rest -= shares[row, topic]
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            word = rows.columns[entry]
            count = rows.counts[entry]
            by_topics = 1e-300
            scaled = 0.0  # By the topics' sizes without this document.
            own = 0.0  # Times count / by_topics, what its own uses of the word add to that.
            for place in range(n_listed):
                topic = topics[place]
                joint = shares[row, topic] * topic_word[topic, word]
                others = max(sizes[topic] - shares[row, topic] * length, 1.0)
                by_topics += joint
                scaled += joint * sizes[topic] / others
                own += joint * shares[row, topic] / others
            by_others = max(scaled - count * own / by_topics, 0.0)
            n_uses = unigram[word] * n_tokens
            n_other_uses = max(n_uses - count, 0.5)
            floor = SMOOTHING + (1 - SMOOTHING) * max(rest, 0.0)
            gains[row, 0] += count * _gain(by_topics, floor, n_uses, n_tokens)
            gains[row, 1] += count * _gain(by_others, floor, n_other_uses, max(n_tokens - length, 1.0))


@inlined
def _gain(by_topics: float, floor: float, n_uses: float, n_tokens: float) -> float:
    known = n_uses / (n_uses + HALF_KNOWN)
    return known * np.log(floor + (1 - SMOOTHING) * by_topics * n_tokens / n_uses) - (1 - known) * PENALTY
