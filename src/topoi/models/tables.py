"""The two tables that every model gives."""

import numpy as np
import pandas as pd

from topoi.corpus.statuses import STATUSES
from topoi.measures.ranking import largest, top_columns
from topoi.models.fit import Scored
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


def documents(scored: Scored) -> pd.DataFrame:
    """Under the index of the user's frame, so that the two can be joined."""
    largest = pd.Series(largest_topics(scored.shares), dtype="Int64").where(pd.Series(scored.statuses) == "ok")
    facts = pd.DataFrame({"id": scored.ids, "status": scored.statuses, "n_words": scored.lengths, "topic": largest})
    if scored.sources is not None:
        facts.insert(1, "source", scored.sources)
    columns = topic_columns(scored.shares.shape[1])
    shares = pd.DataFrame(scored.shares, columns=columns, copy=not is_mapped(scored.shares))
    return with_index(pd.concat([facts, shares], axis=1), scored.index)


def with_index(table: pd.DataFrame, index: pd.Index | None) -> pd.DataFrame:
    return table if index is None else table.set_axis(index)


def largest_topics(shares: np.ndarray) -> np.ndarray:
    """For LSA, that is the coordinate furthest from zero."""
    return np.concatenate([np.abs(part).argmax(axis=1) for part in np.array_split(shares, shares.size // 10**6 + 1)])


def by_source(scored: Scored) -> Scored:
    """The documents that any passages came from. Passages weigh as their words."""
    sources = scored.sources
    if sources is None:
        return scored
    starts = [row for row in range(len(sources)) if row == 0 or sources[row] != sources[row - 1]]
    lengths = np.add.reduceat(scored.lengths, starts)
    has_words = np.repeat(lengths > 0, np.diff([*starts, len(sources)]))
    weights = np.where(has_words, scored.lengths, 1)
    sums = np.add.reduceat(scored.shares * weights[:, None], starts)
    best_statuses = np.minimum.reduceat(list(map(STATUSES.index, scored.statuses)), starts)
    return Scored(
        ids=[sources[row] for row in starts],
        statuses=[STATUSES[code] for code in best_statuses],
        lengths=lengths,
        shares=sums / np.add.reduceat(weights, starts)[:, None],
        index=None if scored.index is None else scored.index[starts],
    )
