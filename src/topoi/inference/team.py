"""One site's part of a Gibbs chain: a run of strips, and the blocks of words that are passing through."""

from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from topoi.engine import draws
from topoi.engine.tiles import Grid, Strip
from topoi.inference.crew import Site
from topoi.inference.dirichlet import Tallied
from topoi.inference.tallies import Conditions
from topoi.storage.scratch import Scratch

WORK_PER_TOKEN = 40  # What a token costs besides its row, in the unit of `Threads.map`.
MOST_IN_FLOAT64 = 100_000_000  # Words x topics.


@dataclass(frozen=True)
class Plan:
    """What all sites agree on."""

    grid: Grid
    n_topics: int
    tally: Any  # DenseTally or SparseTally.
    anchors: sparse.coo_matrix | None

    @property
    def dtype(self) -> type:
        return np.float64 if len(self.grid.word_rows) * self.n_topics <= MOST_IN_FLOAT64 else np.float32

    def work(self, n_tokens: int) -> int:
        return n_tokens * (min(self.n_topics, 200) + WORK_PER_TOKEN)


def cut_strips(site: Site, plan: Plan, parts: list[sparse.csr_matrix]) -> list[Strip]:
    def cut(start: int, stop: int) -> list[Strip]:
        return [Strip.cut(counts, plan.grid, plan.tally.by_word, site.scratch) for counts in parts[start:stop]]

    return [
        strip for strips in site.threads.map(cut, len(parts), 100 * sum(part.nnz for part in parts)) for strip in strips
    ]


class Team:
    """Strip s starts and ends each sweep with block s, whose running sum is kept here."""

    def __init__(self, site: Site, plan: Plan, numbers: range, topics: list[Any], sums: list[Any]) -> None:
        """`topics` has for each strip its tokens' topics, or a key and any words x topics weights to draw them by."""
        self.plan, self.numbers = plan, numbers
        self.topics = [
            _first_topics(strip, given, plan, site.scratch) for strip, given in zip(site.documents, topics, strict=True)
        ]
        self._clear(site)
        shapes = [(len(plan.grid.words_of(number)), plan.n_topics) for number in numbers]
        self.sums: list[np.ndarray] = [
            np.zeros(shape, plan.dtype) if old is None else old.copy() for shape, old in zip(shapes, sums, strict=True)
        ]

    def visit(
        self, site: Site, arriving: Any, diagonal: int, under: Conditions | None, key: int
    ) -> tuple[np.ndarray, Any]:
        """Sample a diagonal or, with no conditions, count it. Returns the change in totals and the leaving block."""
        self._receive(arriving)

        def work_on(index: int) -> np.ndarray:
            strip, topics, number = site.documents[index], self.topics[index], self.numbers[index]
            block = (number + diagonal) % self.plan.grid.size
            if under is not None:
                tile_key = np.uint64((key + draws.mixed(number * self.plan.grid.size + block)) % 2**64)
                return self.documents[index].resample(self.blocks[index], strip, block, topics, under, tile_key)
            tile = strip.tile(block)
            self.documents[index].count(strip.documents[tile], topics[tile])
            self.blocks[index].count(strip.words[tile], topics[tile])
            return np.bincount(topics[tile], minlength=self.plan.n_topics)

        work = self.plan.work(sum(map(len, self.topics))) / self.plan.grid.size
        changes = site.threads.map(lambda start, stop: sum(map(work_on, range(start, stop))), len(self.numbers), work)
        return np.asarray(sum(changes)), self.blocks.popleft()

    def come_home(self, site: Site, arriving: Any, weight: float) -> tuple[Tallied, Tallied]:
        """Add the blocks to their sums with this weight, and tally the documents' counts and the words'."""
        self._receive(arriving)

        def work_on(start: int, stop: int) -> tuple[Tallied, Tallied]:
            for index in range(start, stop) if weight else ():
                self.blocks[index].add_to(self.sums[index], weight)
            n_topics, blocks = self.plan.n_topics, list(self.blocks)
            return Tallied.of(self.documents[start:stop], n_topics), Tallied.of(blocks[start:stop], n_topics)

        work = self.plan.work(sum(map(len, self.topics))) / 10
        documents, words = zip(*site.threads.map(work_on, len(self.numbers), work, slices_per_thread=1), strict=True)
        return Tallied.total(documents), Tallied.total(words)

    def split(self, site: Site, heirs: np.ndarray, key: int) -> None:
        """In a random half of the documents, give the tokens of topic k to `heirs[k]`. This clears the counts."""
        for number, strip, topics in zip(self.numbers, site.documents, self.topics, strict=True):
            chosen = (np.random.default_rng([key, number]).random(len(strip.lengths)) < 0.5)[strip.documents]
            topics[chosen] = heirs[topics[chosen]]
        self._clear(site)

    def snapshot(self, site: Site) -> list[tuple[np.ndarray, np.ndarray]]:
        return list(zip(self.topics, self.sums, strict=True))

    def finish(self, site: Site) -> list[tuple[np.ndarray, np.ndarray]]:
        """Like `snapshot`, with the tokens in the order of the count matrix."""
        ordered = (
            site.scratch.keep(topics[strip.positions])
            for topics, strip in zip(self.topics, site.documents, strict=True)
        )
        return list(zip(ordered, self.sums, strict=True))

    def _clear(self, site: Site) -> None:
        self.documents = [self.plan.tally(strip.lengths, self.plan.n_topics, site.scratch) for strip in site.documents]
        self.blocks = deque(_anchored(self.plan, number) for number in self.numbers)

    def _receive(self, block: Any) -> None:
        if block is not None:
            self.blocks.append(block)


def _first_topics(strip: Strip, given: Any, plan: Plan, scratch: Scratch) -> np.ndarray:
    if isinstance(given, np.ndarray):
        return scratch.keep(given)
    (key, weights), topics = given, scratch.zeros(strip.words.shape, np.uint16)
    if weights is None:
        draws.fill_at_random(topics, plan.n_topics, key)
    for block in () if weights is None else range(plan.grid.size):
        tile, running_sums = strip.tile(block), np.cumsum(weights[plan.grid.words_of(block)] + 1e-30, axis=1)
        draws.fill_by_word(topics[tile], strip.words[tile], running_sums, key ^ np.uint64(draws.mixed(block)))
    return topics


def _anchored(plan: Plan, block: int) -> Any:
    """A block's tally, with nothing counted but its anchors."""
    words = plan.grid.words_of(block)
    if plan.anchors is None:
        return plan.tally(plan.grid.word_totals[words], plan.n_topics, Scratch())
    anchors = plan.anchors.tocsc()[:, words].tocoo()
    tally = plan.tally(plan.grid.word_totals[words] + anchors.sum(axis=0).A1, plan.n_topics, Scratch())
    tally.count(
        np.repeat(anchors.col, anchors.data).astype(np.uint32), np.repeat(anchors.row, anchors.data).astype(np.uint16)
    )
    return tally
