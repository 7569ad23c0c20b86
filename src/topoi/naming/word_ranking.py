"""The words that stand for each topic, and names made of them."""

from collections.abc import Iterator

import numpy as np

from topoi.metrics.ranking import largest, top_columns

RELEVANCE = 0.6  # The weight of probability against lift (Sievert and Shirley, 2014).
BETWEEN_WORDS = " / "


def top_words(topic_word: np.ndarray, vocabulary: list[str], n_words: int) -> list[list[str]]:
    return [[vocabulary[column] for column in columns] for columns in top_columns(topic_word, n_words)]


def relevance(topic_word: np.ndarray, shares: np.ndarray) -> Iterator[np.ndarray]:
    """For each topic, how far each word is common in it, and not just common everywhere."""
    weights = rarity(topic_word, shares)
    return (row * weights for row in topic_word)


def rarity(topic_word: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """For each word, the factor that turns its probability in a topic into its relevance."""
    overall = shares.astype(topic_word.dtype) @ topic_word if topic_word.min() >= 0 else np.ones(topic_word.shape[1])
    return (overall + 1e-30) ** (RELEVANCE - 1)


def names(topic_word: np.ndarray, shares: np.ndarray, vocabulary: list[str]) -> list[str]:
    """Each topic's three most relevant words."""
    return [
        BETWEEN_WORDS.join(vocabulary[column] for column in largest(row, 3)) for row in relevance(topic_word, shares)
    ]
