"""Pairing the topics of two fits."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.preprocessing import normalize

SAME_TOPIC = 0.8  # The least cosine between two fits' word distributions that counts as one topic.


def cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return normalize(first) @ normalize(second).T


def match(similarities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, its column in the best one-to-one pairing and their similarity; -1 and 0 if it is left over."""
    rows, columns = linear_sum_assignment(similarities, maximize=True)
    partners = np.full(len(similarities), -1)
    values = np.zeros(len(similarities))
    partners[rows] = columns
    values[rows] = similarities[rows, columns]
    return partners, values


def recurs(topic_word: np.ndarray, other: np.ndarray) -> np.ndarray:
    """A mask of the topics that another fit has too."""
    return match(cosines(topic_word, other))[1] >= SAME_TOPIC
