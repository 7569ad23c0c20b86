"""The topic counts of a strip's documents or of a block's words, as either sampling kernel keeps them."""

from dataclasses import dataclass

import numpy as np

from topoi.engine.tiles import Strip
from topoi.engine.vectors import padded, padded_row
from topoi.kernels import gibbs, histogram, sparse_gibbs, topic_lists
from topoi.storage.scratch import Scratch


@dataclass(frozen=True)
class Conditions:
    """What every tile of a diagonal draws under."""

    topic_totals: np.ndarray
    alpha: np.ndarray
    beta: float
    beta_sum: float
    exact: bool


class DenseTally:
    """A count for every row and topic."""

    by_word = False

    def __init__(self, row_totals: np.ndarray, n_topics: int, scratch: Scratch) -> None:
        self.counts, self.n_tokens = scratch.zeros((len(row_totals), padded(n_topics)), np.int32), int(row_totals.sum())

    def count(self, rows: np.ndarray, topics: np.ndarray) -> None:
        gibbs.count_topics(self.counts, rows, topics)

    def add_to(self, sums: np.ndarray, weight: float) -> None:
        gibbs.add_weighted(sums, self.counts, weight)

    def tally(self, frequencies: np.ndarray, large: np.ndarray) -> int:
        return histogram.tally_rows(self.counts, frequencies, large)

    def resample(
        self, words: "DenseTally", strip: Strip, block: int, topics: np.ndarray, under: Conditions, key: np.uint64
    ) -> np.ndarray:
        tile = strip.tile(block)
        state = gibbs.State(strip.documents[tile], strip.words[tile], topics[tile], self.counts, words.counts)
        priors = padded_row(under.alpha), under.beta, under.beta_sum
        return gibbs.resample(state, strip.batch_starts[block], under.topic_totals, *priors, key, under.exact)


class SparseTally:
    """A list for every row, with room for as many topics as it can have."""

    by_word = True

    def __init__(self, row_totals: np.ndarray, n_topics: int, scratch: Scratch) -> None:
        starts = np.append(0, np.cumsum(padded(np.minimum(row_totals, n_topics)))).astype(np.uint64)
        topics, counts = (scratch.zeros((int(starts[-1]),), np.int32) for _ in range(2))
        topics[:] = n_topics
        self.lists = topic_lists.Lists(starts, np.zeros(len(row_totals), np.int32), topics, counts)
        self.n_tokens = int(row_totals.sum())

    def count(self, rows: np.ndarray, topics: np.ndarray) -> None:
        topic_lists.count_topics(self.lists, rows, topics)

    def add_to(self, sums: np.ndarray, weight: float) -> None:
        topic_lists.add_weighted(sums, self.lists, weight)

    def tally(self, frequencies: np.ndarray, large: np.ndarray) -> int:
        return histogram.tally_lists(self.lists, frequencies, large)

    def resample(
        self, words: "SparseTally", strip: Strip, block: int, topics: np.ndarray, under: Conditions, key: np.uint64
    ) -> np.ndarray:
        tile = strip.tile(block)
        state = sparse_gibbs.State(strip.documents[tile], strip.words[tile], topics[tile], self.lists, words.lists)
        return sparse_gibbs.resample(
            state, under.topic_totals, under.alpha, under.beta, under.beta_sum, key, under.exact
        )
