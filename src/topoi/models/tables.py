"""The two tables that every model gives."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from topoi.corpus.statuses import STATUSES
from topoi.measures.ranking import largest, top_columns
from topoi.models.topic_table import TopicTable
from topoi.storage.scratch import is_mapped

RELEVANCE = 0.6  # The weight of probability against lift (Sievert and Shirley, 2014).


def topic_columns(n_topics: int) -> list[str]:
    return [f"topic_{topic}" for topic in range(n_topics)]


def top_words(topic_word: np.ndarray, vocabulary: list[str], n_words: int) -> list[list[str]]:
    return [[vocabulary[column] for column in columns] for columns in top_columns(topic_word, n_words)]


def names(topic_word: np.ndarray, shares: np.ndarray, vocabulary: list[str]) -> list[str]:
    """Each topic's three most relevant words: common in it, and not just common everywhere."""
    weights = shares.astype(topic_word.dtype) @ topic_word if topic_word.min() >= 0 else np.ones(len(vocabulary))
    weights = (weights + 1e-30) ** (RELEVANCE - 1)
    return [" / ".join(vocabulary[column] for column in largest(row * weights, 3)) for row in topic_word]


def topics(names: list[str], shares: np.ndarray, words: list[list[str]], flags: list[str]) -> pd.DataFrame:
    return TopicTable(
        {
            "topic": range(len(names)),
            "name": names,
            "share": shares,
            "top_words": [", ".join(row) for row in words],
            "flags": flags,
        }
    )


def documents(ids: Sequence[str | int], statuses: list[str], n_words: np.ndarray, shares: np.ndarray) -> pd.DataFrame:
    largest = pd.Series(largest_topics(shares), dtype="Int64").where(pd.Series(statuses) == "ok")
    facts = pd.DataFrame({"id": ids, "status": statuses, "n_words": n_words, "topic": largest})
    return pd.concat(
        [facts, pd.DataFrame(shares, columns=topic_columns(shares.shape[1]), copy=not is_mapped(shares))], axis=1
    )


def with_index(table: pd.DataFrame, index: pd.Index | None) -> pd.DataFrame:
    """Under the index of the user's frame, so that the two can be joined."""
    return table if index is None else table.set_axis(index)


def largest_topics(shares: np.ndarray) -> np.ndarray:
    """For LSA, that is the coordinate furthest from zero."""
    return np.concatenate([np.abs(part).argmax(axis=1) for part in np.array_split(shares, shares.size // 10**6 + 1)])


def roll_up(
    sources: Sequence[str | int], statuses: list[str], n_words: np.ndarray, shares: np.ndarray
) -> tuple[list[str | int], list[str], np.ndarray, np.ndarray]:
    """The same columns for the documents that passages came from. Passages weigh as their words."""
    starts = [row for row in range(len(sources)) if row == 0 or sources[row] != sources[row - 1]]
    totals = np.add.reduceat(n_words, starts)
    weights = np.where(np.repeat(totals, np.diff([*starts, len(sources)])) > 0, n_words, 1)
    means = np.add.reduceat(shares * weights[:, None], starts) / np.add.reduceat(weights, starts)[:, None]
    best = np.minimum.reduceat(list(map(STATUSES.index, statuses)), starts)
    return [sources[row] for row in starts], [STATUSES[code] for code in best], totals, means
