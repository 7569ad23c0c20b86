"""One worker's part of a Gibbs chain. Tiles are sampled by a kernel of `dense.py` or `sparse.py`, in the order that
`engine/tiles.py` explains.
"""

from collections import deque
from functools import partial
from typing import NamedTuple, Self, cast

import numpy as np
from numpy import uint64

from topoi.engine import random_numbers
from topoi.engine.batch import Batch
from topoi.engine.executors import Worker
from topoi.engine.tiles import Grid, Strip
from topoi.models.lda.hyperparameters import Conditions, Hyperparameters, padded_pseudo_counts
from topoi.models.lda.sampler.dense import DenseCounts
from topoi.models.lda.sampler.sparse import SparseCounts
from topoi.statistics.dirichlet import DocumentTerms, PartialHistogram
from topoi.storage.scratch import Scratch

Counts = DenseCounts | SparseCounts

WORK_PER_TOKEN = 40  # What a token costs besides its row.
MOST_DENSE = 208  # Topics. With more, listing a document's topics is quicker than weighing all.
MOST_IN_FLOAT64 = 100_000_000  # Words x topics.


def work_of(n_tokens: int, n_topics: int) -> int:
    return n_tokens * (min(n_topics, 200) + WORK_PER_TOKEN)


class Plan(NamedTuple):
    """What all workers agree on."""

    grid: Grid
    n_topics: int
    counts: type[Counts]
    priors: Hyperparameters

    @classmethod
    def of(cls, batch: Batch, priors: Hyperparameters, n_topics: int, grid_size: int | None = None) -> "Plan":
        """A checkpoint goes on with the grid that it began with."""
        grid = Grid.of(batch, grid_size)
        is_sparse = n_topics > MOST_DENSE and grid.size > 1
        return cls(grid, n_topics, SparseCounts if is_sparse else DenseCounts, priors)

    @property
    def dtype(self) -> type[np.floating]:
        return np.float64 if len(self.grid.word_rows) * self.n_topics <= MOST_IN_FLOAT64 else np.float32


class Documents(NamedTuple):
    """One strip, and its documents' own pseudo-counts."""

    strip: Strip
    pseudo_counts: np.ndarray | None


class Round(NamedTuple):
    """What is known once every tile has been visited."""

    topic_totals: np.ndarray
    of_documents: PartialHistogram
    of_words: PartialHistogram


Host = Worker[list[Documents]]


class ChainPart:
    """One worker's part of a chain: a run of strips, and the blocks of words that are passing through.

    Strip s starts and ends each sweep with block s, whose running sum is kept here.
    """

    def __init__(self, plan: Plan, run: range, topics: list[np.ndarray], sums: list[np.ndarray], host: Host) -> None:
        self.plan = plan
        self.run = run
        self.topics = topics
        self.sums = sums
        self._work = work_of(sum(map(len, topics)), plan.n_topics)
        self._clear_counts(host)

    @classmethod
    def drawn(cls, plan: Plan, run: range, keys: np.ndarray, start: np.ndarray | None, host: Host) -> Self:
        topics = [
            _draw_topics(plan, data.strip, key, start, host.scratch) for data, key in zip(host.data, keys, strict=True)
        ]
        sums = [np.zeros((len(plan.grid.words_of(block)), plan.n_topics), plan.dtype) for block in run]
        return cls(plan, run, topics, sums, host)

    @classmethod
    def restored(cls, plan: Plan, run: range, topics: list[np.ndarray], sums: list[np.ndarray], host: Host) -> Self:
        return cls(plan, run, list(map(host.scratch.keep, topics)), list(map(np.copy, sums)), host)

    def go_round(self, host: Host, under: Conditions, key: int | None, weight: float) -> Round | None:
        """Sample every tile or, with no key, count it. The first worker returns what all have found.

        The workers form a ring. After each diagonal, each passes one block of words to the one before it.
        """
        # The tiles that do not need the arriving block come first, while it is on its way.
        n_early = max(len(self.run) - host.threads.n_threads, 0) if host.ring.size > 1 else 0
        for diagonal in range(self.plan.grid.size):
            visit = partial(self._visit, host, diagonal, under, key)
            change = visit(range(n_early))
            if diagonal:
                self._receive(host)
            change += visit(range(n_early, len(self.run)))
            host.ring.send(self.blocks.popleft())
            under = under._replace(topic_totals=under.topic_totals + sum(host.ring.all_gather(change)))
        self._receive(host)
        histograms = [pair for pairs in host.ring.gather(self._end_sweep(host, weight)) for pair in pairs]
        if not histograms:
            return None
        return Round(under.topic_totals, *map(PartialHistogram.total, zip(*histograms, strict=True)))

    def _visit(self, host: Host, diagonal: int, under: Conditions, key: int | None, indices: range) -> np.ndarray:
        """Some tiles of a diagonal. Returns the change in the topic totals."""
        size = self.plan.grid.size

        def visit_tiles(start: int, stop: int) -> np.ndarray:
            change = np.zeros(self.plan.n_topics, np.int64)
            for index in indices[start:stop]:
                strip, pseudo_counts = host.data[index]
                documents, words, topics = self.documents[index], self.blocks[index], self.topics[index]
                block = (self.run[index] + diagonal) % size
                if key is None:
                    tile = strip.tile(block)
                    documents.count(strip.documents[tile], topics[tile])
                    words.count(strip.words[tile], topics[tile])
                    change += np.bincount(topics[tile], minlength=self.plan.n_topics)
                else:
                    tile_key = np.uint64((key + random_numbers.mixed(self.run[index] * size + block)) % 2**64)
                    change += documents.resample(words, strip, block, topics, pseudo_counts, under, tile_key)  # type: ignore[arg-type]
            return change

        changes = host.threads.map(visit_tiles, len(indices), self._work / size * len(indices) / len(self.run))
        return sum(changes, np.zeros(self.plan.n_topics, np.int64))

    def _end_sweep(self, host: Host, weight: float) -> list[tuple[PartialHistogram, PartialHistogram]]:
        """Add the blocks to their sums with this weight. Returns histograms of the documents' counts and the words'."""
        blocks = list(self.blocks)
        has_one_prior = host.data[0].pseudo_counts is None  # Otherwise no histogram sums the documents up.

        def end_strips(start: int, stop: int) -> tuple[PartialHistogram, PartialHistogram]:
            for index in range(start, stop) if weight else ():
                blocks[index].add_to(self.sums[index], weight)
            of_documents = PartialHistogram.of(self.documents[start:stop] if has_one_prior else [], self.plan.n_topics)
            return of_documents, PartialHistogram.of(blocks[start:stop], self.plan.n_topics)

        return host.threads.map(end_strips, len(self.run), self._work / 10, slices_per_thread=1)

    def document_terms(self, host: Host, alpha: np.ndarray) -> list[DocumentTerms]:
        """For each strip, under priors that differ by document."""

        def of_strip(index: int) -> DocumentTerms:
            strip, pseudo_counts = host.data[index]
            counts = self.documents[index]
            if not isinstance(counts, DenseCounts):
                counts = DenseCounts(strip.lengths, self.plan.n_topics, host.scratch)
                counts.count(strip.documents, self.topics[index])
            return DocumentTerms.of(counts.counts, strip.lengths, alpha, pseudo_counts)

        def of_strips(start: int, stop: int) -> list[DocumentTerms]:
            return list(map(of_strip, range(start, stop)))

        return [terms for listed in host.threads.map(of_strips, len(self.run), self._work / 4) for terms in listed]

    def split(self, host: Host, partners: np.ndarray, key: int) -> None:
        """In a random half of the documents, give the tokens of topic k to `partners[k]`. This clears the counts."""
        for number, (strip, _), topics in zip(self.run, host.data, self.topics, strict=True):
            half = np.random.default_rng([key, number]).random(len(strip.lengths)) < 0.5
            chosen = half[strip.documents]
            topics[chosen] = partners[topics[chosen]]
        self._clear_counts(host)

    def in_tile_order(self, host: Host, index: int) -> np.ndarray:
        return self.topics[index]

    def in_matrix_order(self, host: Host, index: int) -> np.ndarray:
        return self.topics[index][host.data[index].strip.positions]

    def running_sums(self, host: Host, index: int) -> np.ndarray:
        return self.sums[index]

    def _clear_counts(self, host: Host) -> None:
        self.documents = [self.plan.counts(strip.lengths, self.plan.n_topics, host.scratch) for strip, _ in host.data]
        totals = (self.plan.grid.word_totals[self.plan.grid.words_of(block)] for block in self.run)
        self.blocks = deque(self.plan.counts(of_block, self.plan.n_topics, Scratch()) for of_block in totals)

    def _receive(self, host: Host) -> None:
        self.blocks.append(cast(Counts, host.ring.receive()))


def cut_strips(plan: Plan, batches: list[Batch], worker: Worker[None]) -> list[Documents]:
    def cut(start: int, stop: int) -> list[Documents]:
        listed = []
        for batch in batches[start:stop]:
            strip = Strip.cut(batch, plan.grid, plan.counts.by_word, worker.scratch)
            pseudo_counts = padded_pseudo_counts(plan.priors.prior, batch)
            listed.append(Documents(strip, None if pseudo_counts is None else worker.scratch.keep(pseudo_counts)))
        return listed

    work = 100 * sum(batch.counts.nnz for batch in batches)
    return [documents for listed in worker.threads.map(cut, len(batches), work) for documents in listed]


def _draw_topics(plan: Plan, strip: Strip, key: uint64, start: np.ndarray | None, scratch: Scratch) -> np.ndarray:
    topics = scratch.zeros(strip.words.shape, np.uint16)
    if start is None:
        random_numbers.fill_at_random(topics, plan.n_topics, key)
        return topics
    for block in range(plan.grid.size):
        tile = strip.tile(block)
        running_sums = np.cumsum(start.T[plan.grid.words_of(block)] + 1e-30, axis=1)
        random_numbers.fill_by_word(
            topics[tile], strip.words[tile], running_sums, key ^ np.uint64(random_numbers.mixed(block))
        )
    return topics
