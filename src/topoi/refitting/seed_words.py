"""How words that a person gives to a fitted topic change the start of every later fit."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from topoi.clustering.initial_topics import Clusters
from topoi.corpus.corpus import Corpus
from topoi.engine.batch import Batch
from topoi.text.sequences import DROP
from topoi.text.vocabulary.lookup import columns_of

MOST_TAKEN = 0.99  # Of any other word.
PULL = 30  # Words. Each use of a seed speaks for so many of the others in its document.


@dataclass(frozen=True)
class Seeds:
    topic: int
    columns: np.ndarray

    @classmethod
    def of(cls, topic: int, words: list[str], corpus: Corpus) -> Self:
        """Those of the words that the corpus has."""
        columns = columns_of(words, corpus.vocabulary, corpus.recipe)
        return cls(topic, columns[columns != DROP])

    def in_shares(self, shares: np.ndarray, batch: Batch) -> np.ndarray:
        """Documents move to the topic, the further the more of their words are seeds."""
        evidence = PULL * (batch.counts @ np.isin(np.arange(batch.n_words), self.columns))
        moved = np.minimum(evidence / np.maximum(batch.lengths, 1), 1)
        seeded = shares * (1 - moved[:, None])
        seeded[:, self.topic] += moved
        return seeded

    def in_topics(self, topic_word: np.ndarray, topic_shares: np.ndarray, clusters: Clusters) -> np.ndarray:
        """The words that the documents bring with them join the topic, and no other topic has the seeds."""
        word_counts = topic_shares[:, None] * topic_word
        shares = clusters.memberships[:, [self.topic]]
        has_seed = clusters.sample.counts[:, self.columns].getnnz(axis=1) > 0
        brought = (clusters.sample.counts[has_seed].T @ shares[has_seed]).ravel()
        taken = np.clip(brought / np.maximum(clusters.sample.word_totals, 1), 0, MOST_TAKEN)
        taken[self.columns] = 1
        moving = word_counts * taken
        word_counts -= moving
        word_counts[self.topic] += moving.sum(axis=0)
        return word_counts / (word_counts.sum(axis=1, keepdims=True) + 1e-300)
