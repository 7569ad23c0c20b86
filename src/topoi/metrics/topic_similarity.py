"""Comparing and pairing the topics of two fits, by the words that mark them out.

All topics have much of the corpus's common words, so the plain cosine of two unrelated ones is often above 0.8.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.preprocessing import normalize

from topoi.metrics.ranking import as_distributions

SAME_TOPIC = 0.7  # The least similarity at which two fits' topics count as one.


def marks(topic_word: np.ndarray, shares: np.ndarray | None = None) -> np.ndarray:
    """What each topic has of each word beyond the mean of all topics, in rows of length one.

    The product of two rows is their topics' similarity. A model's only topic is marked by all its words.
    """
    topics = as_distributions(topic_word)
    if len(topics) == 1:
        return normalize(topics)
    usual = np.average(topics, axis=0, weights=None if shares is None else shares + 1e-12)
    return normalize(np.maximum(topics - usual, 0))


def match(similarities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, its column in the best one-to-one pairing and their similarity; -1 and 0 if it is left over."""
    rows, columns = linear_sum_assignment(similarities, maximize=True)
    partners = np.full(len(similarities), -1)
    values = np.zeros(len(similarities))
    partners[rows] = columns
    values[rows] = np.minimum(similarities[rows, columns], 1)
    return partners, values


def recurs(topic_word: np.ndarray, other: np.ndarray) -> np.ndarray:
    """A mask of the topics that another fit has too."""
    return match(marks(topic_word) @ marks(other).T)[1] >= SAME_TOPIC
