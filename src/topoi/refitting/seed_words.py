"""How words that a person gives to a fitted topic change the start of every later fit."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from topoi.clustering.initial_topics import Clusters
from topoi.clustering.seed_subjects import SeedUses
from topoi.corpus.corpus import Corpus
from topoi.engine.batch import Batch
from topoi.text.sequences import DROP
from topoi.text.vocabulary.lookup import columns_of, holding_any

MOST_TAKEN = 0.99  # Of any other word.
PULL = 30  # Words. Each use of a seed speaks for so many of the others in its document.
ROOM = 0.1  # Of a topic's size: the most that a seed brings from subjects that it does not belong to.


@dataclass(frozen=True)
class Seeds:
    topic: int
    columns: np.ndarray
    entries: sparse.csr_matrix  # Words x seeds: each seed's own column, and those of the phrases that hold it.

    @classmethod
    def of(cls, topic: int, words: list[str], corpus: Corpus) -> Self:
        """Those of the words that the corpus has."""
        columns = columns_of(words, corpus.vocabulary, corpus.recipe)
        columns = columns[columns != DROP]
        entries = np.zeros((len(corpus.vocabulary), len(columns)), bool)
        for seed, column in enumerate(columns):
            entries[:, seed] = holding_any(corpus.vocabulary, [corpus.vocabulary[column]], corpus.recipe)
            entries[column, seed] = True
        return cls(topic, columns, sparse.csr_matrix(entries))

    def in_shares(self, shares: np.ndarray, batch: Batch) -> np.ndarray:
        """Documents move to the topic, the further the more of their words are seeds."""
        moved = np.minimum(np.sum(self._pulls(batch) * self._weights(shares, batch), axis=1), 1)
        seeded = shares * (1 - moved[:, None])
        seeded[:, self.topic] += moved
        return seeded

    def in_topics(self, topic_word: np.ndarray, topic_shares: np.ndarray, clusters: Clusters) -> np.ndarray:
        """The words that the documents bring with them join the topic, and so do the seeds' uses that are heeded."""
        sample = clusters.sample
        word_counts = topic_shares[:, None] * topic_word
        shares = clusters.memberships[:, [self.topic]]
        has_seed = sample.counts[:, self.columns].getnnz(axis=1) > 0
        brought = (sample.counts[has_seed].T @ shares[has_seed]).ravel()
        taken = np.clip(brought / np.maximum(sample.word_totals, 1), 0, MOST_TAKEN)
        heeded = sample.counts[:, self.columns].toarray() * self._weights(clusters.memberships, sample)
        n_uses = sample.word_totals[self.columns]
        taken[self.columns] = np.where(n_uses > 0, heeded.sum(axis=0) / np.maximum(n_uses, 1e-12), 1)
        moving = word_counts * taken
        word_counts -= moving
        word_counts[self.topic] += moving.sum(axis=0)
        return word_counts / (word_counts.sum(axis=1, keepdims=True) + 1e-300)

    def _pulls(self, batch: Batch) -> np.ndarray:
        """Documents x seeds: the part of the document that its uses of the seed speak for."""
        counts = batch.counts[:, self.columns].toarray()
        return np.minimum(PULL * counts / np.maximum(batch.lengths, 1)[:, None], 1)

    def _weights(self, shares: np.ndarray, batch: Batch) -> np.ndarray:
        """Documents x seeds: how far a use of the seed is heeded.

        It is in full in the topic's own documents, and in a subject that the seed belongs to. Elsewhere it is less the
        more documents the seed would bring, so a seed that many subjects share brings next to none.
        """
        topics = shares.argmax(axis=1)
        n_topics = shares.shape[1]
        uses = SeedUses.by_group(batch.counts @ self.entries, batch.lengths, topics, n_topics)
        is_own = uses.belong_elsewhere(self.topic, among=np.ones(n_topics, bool))
        is_own[self.topic] = True
        n_others = np.sum(self._pulls(batch) * ~is_own[topics], axis=0)
        room = ROOM * shares[:, self.topic].sum()
        return np.where(is_own[topics], 1, np.minimum(room / np.maximum(n_others, 1e-12), 1) ** 2)
