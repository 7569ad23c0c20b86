"""Whether LDA could have written a corpus: a posterior predictive check of how often documents repeat a word.

In articles a word that has come once comes again far oftener than topics explain, and in titles far less often.
"""

import numpy as np
from scipy import sparse

from topoi.models.lda.start.pilot import Pilot

MOST_RATIO = 1.3  # Of all repeats, either way.
MOST_MISFIT = 6.0  # Word by word, against that between two replicas. It tells where some words repeat more, some less.
WORDS_COMPARED = 30


def explains(pilot: Pilot, random: np.random.Generator) -> bool:
    observed = _repeats(pilot.sample.counts)
    replica = _repeats(_replica(pilot, random))
    other = _repeats(_replica(pilot, random))
    ratio = (observed.sum() + 1) / ((replica.sum() + other.sum()) / 2 + 1)
    commonest = np.argsort(-pilot.sample.word_totals, kind="stable")[:WORDS_COMPARED]

    def distance(repeats: np.ndarray) -> float:
        """Square roots of counts have about the same variance, whatever their size."""
        return float(np.sum((np.sqrt(repeats[commonest]) - np.sqrt(replica[commonest])) ** 2))

    return bool(1 / MOST_RATIO < ratio < MOST_RATIO and distance(observed) <= MOST_MISFIT * (distance(other) + 1))


def _repeats(counts: sparse.csr_matrix) -> np.ndarray:
    """Each word's uses beyond its first in a document."""
    return np.bincount(counts.indices, counts.data - 1, counts.shape[1])


def _replica(pilot: Pilot, random: np.random.Generator) -> sparse.csr_matrix:
    """Documents of the same lengths, with shares drawn from their posteriors."""
    shares = random.gamma(pilot.document_counts.T + pilot.priors.prior.alpha) + 1e-300
    in_topics = random.multinomial(pilot.sample.lengths, shares / shares.sum(axis=1, keepdims=True))
    documents = []
    words = []
    for n_tokens, weights in zip(in_topics.T, pilot.topics, strict=True):
        documents.append(np.repeat(np.arange(len(n_tokens)), n_tokens))
        words.append(random.choice(len(weights), n_tokens.sum(), p=weights / weights.sum()))
    entries = (np.ones(in_topics.sum()), (np.concatenate(documents), np.concatenate(words)))
    return sparse.csr_matrix(entries, pilot.sample.counts.shape)
