"""LDA by collapsed Gibbs sampling: the fit, the chain, and each worker's part of the chain.

Tiles are sampled by a kernel of `dense.py` or `sparse.py`, in the order that `engine/tiles.py` explains.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy import uint64
from scipy import sparse

from topoi.engine import draws, shards
from topoi.engine.batch import Batch
from topoi.engine.checkpoints import Arrays, Checkpoint
from topoi.engine.executors import Result, Worker
from topoi.engine.job import Job
from topoi.engine.loop import WINDOW, Loop, Trace, has_levelled
from topoi.engine.tiles import Grid, Strip
from topoi.models import dirichlet
from topoi.models.dirichlet import DocumentTerms, Histogram, PartialHistogram
from topoi.models.fit import Topics
from topoi.models.lda.annealing import Annealing
from topoi.models.lda.dense import DenseCounts
from topoi.models.lda.hyperparameters import Conditions, Hyperparameters, padded_pseudo_counts
from topoi.models.lda.sparse import SparseCounts
from topoi.storage.scratch import Scratch

Counts = DenseCounts | SparseCounts

TINY_CORPUS = 500  # Tokens. Up to here topics trade places as the chain runs, and an average would blur them.
MOST_CHAINS = 16
WORK_FOR_CHAINS = 5_000_000  # What one sweep of all chains may cost, in the unit of `Threads.map`.
WORK_PER_TOKEN = 40  # What a token costs besides its row.
MOST_DENSE = 208  # Topics. With more, listing a document's topics is quicker than weighing all.
MOST_IN_FLOAT64 = 100_000_000  # Words x topics.
FIRST_LEARNING = 10
LEARN_EVERY = 5
AVERAGE_EVERY = 2
RECENCY = 4  # Sweep t weighs t ** RECENCY in the average, which forgets the burn-in whenever it ends.


def fit(batch: Batch, priors: Hyperparameters, job: Job) -> tuple[Topics, Trace]:
    """Run as many chains as cost next to nothing, and keep the most probable."""
    work = _work(int(batch.lengths.sum()), job.n_topics) + (len(batch) + batch.n_words) * job.n_topics
    # Chains from one start would all find the same.
    n_chains = 1 if job.start is not None else int(np.clip(WORK_FOR_CHAINS // work, 1, MOST_CHAINS))
    if n_chains > 1:  # They are over too soon to be worth saving, or sending anywhere.
        job = replace(job.aside(), checkpoint=Checkpoint())
    chain = Chain(batch, Plan.of(batch, priors, job.n_topics), job)
    best = None
    for number in range(n_chains):
        stage = "Sampling" if n_chains == 1 else f"Sampling chain {number + 1} of {n_chains}"
        sample = _run(chain, batch, job, number, stage)
        if best is None or sample.score > best.score:
            best = sample
    assert best is not None
    del chain  # Its counts make room for the topics.
    return priors.topics(best.word_counts, best.alpha, best.beta, best.token_topics), best.trace


class Sample(NamedTuple):
    """What one chain found."""

    word_counts: np.ndarray  # Expected, words x topics.
    token_topics: np.ndarray  # For the tokens of the count matrix, read row by row.
    alpha: np.ndarray
    beta: float
    trace: Trace
    score: float  # The log-likelihood by which chains are compared.


def _run(chain: "Chain", batch: Batch, job: Job, number: int, stage: str) -> Sample:
    priors = chain.plan.priors
    is_tiny = batch.lengths.sum() <= TINY_CORPUS
    annealing = Annealing.of(chain.plan.grid, priors, job)
    loop = Loop(job, stage, None if is_tiny else chain, partial(has_levelled, burn_in=annealing.n_sweeps))
    if not loop.objectives:
        chain.begin((job.seed, number), job.start)

    for sweep in loop:
        if sweep <= annealing.n_sweeps:
            chain.alpha, chain.beta = annealing.priors_at(sweep)
            if (partners := annealing.splits_at(sweep, chain.topic_totals)) is not None:
                chain.split(partners)
        is_averaged = sweep % AVERAGE_EVERY == 0 or sweep == job.max_iter
        chain.sweep(float(sweep) ** RECENCY if is_averaged else 0)
        if sweep >= (annealing.n_sweeps or FIRST_LEARNING) and sweep % LEARN_EVERY == 0:
            if priors.learn_alpha:
                chain.learn_alpha()
            if priors.learn_beta:
                chain.learn_beta()
        loop.record(chain.log_likelihood())
        if is_tiny and loop.objectives[-1] > max(loop.objectives[:-1], default=-np.inf):
            token_topics = chain.token_topics(job.scratch)

    if is_tiny:
        word_counts = _soft_counts(batch, token_topics, chain)
        return Sample(word_counts, token_topics, chain.alpha, chain.beta, loop.trace, max(loop.objectives))
    token_topics = chain.token_topics(job.scratch)
    word_counts = chain.word_counts()
    score = float(np.mean(loop.objectives[-WINDOW:]))
    return Sample(word_counts, token_topics, chain.alpha, chain.beta, loop.trace, score)


def _soft_counts(batch: Batch, topics: np.ndarray, chain: "Chain") -> np.ndarray:
    """Each token spread over the topics by its conditional in one state (CGS_p: Papanikolaou et al., 2017)."""
    priors = chain.plan.priors
    documents = np.repeat(np.arange(len(batch)), batch.lengths)
    words = np.repeat(batch.counts.indices, batch.counts.data)
    own = topics[:, None] == np.arange(len(chain.alpha))

    def summed(rows: np.ndarray, n_rows: int, values: np.ndarray) -> np.ndarray:
        return sparse.eye(n_rows, format="csr")[rows].T @ values

    of_documents = summed(documents, len(batch), own)
    if (pseudo_counts := priors.prior.pseudo_counts(batch)) is not None:
        of_documents = of_documents + pseudo_counts
    of_words = summed(words, batch.n_words, own)
    weights = (of_documents[documents] - own + chain.alpha) * (of_words[words] - own + chain.beta)
    weights /= of_words.sum(axis=0) - own + chain.beta * batch.n_words
    return summed(words, batch.n_words, weights / weights.sum(axis=1, keepdims=True))


def _work(n_tokens: int, n_topics: int) -> int:
    return n_tokens * (min(n_topics, 200) + WORK_PER_TOKEN)


class Plan(NamedTuple):
    """What all workers agree on."""

    grid: Grid
    n_topics: int
    counts: type[Counts]
    priors: Hyperparameters

    @classmethod
    def of(cls, batch: Batch, priors: Hyperparameters, n_topics: int) -> "Plan":
        grid = Grid.of(batch)
        is_sparse = n_topics > MOST_DENSE and grid.size > 1
        return cls(grid, n_topics, SparseCounts if is_sparse else DenseCounts, priors)

    @property
    def dtype(self) -> type[np.floating]:
        return np.float64 if len(self.grid.word_rows) * self.n_topics <= MOST_IN_FLOAT64 else np.float32


class Documents(NamedTuple):
    """One strip, and its documents' own pseudo-counts."""

    strip: Strip
    pseudo_counts: np.ndarray | None


class Chain:
    """The priors and the topic totals. The tokens' topics and their counts are with the workers."""

    def __init__(self, batch: Batch, plan: Plan, job: Job) -> None:
        self.plan = plan
        self.n_words = batch.n_words
        self._lengths = Histogram.of_totals(batch.lengths)
        self._has_one_prior = plan.priors.prior.pseudo_counts(batch[:1]) is None
        self.executor = job.executor(list[Documents], ChainPart)
        self._runs = self.executor.divide(plan.grid.size)
        strips = plan.grid.strips_of(batch)
        self.executor.load([partial(_cut_strips, plan, strips[run.start : run.stop]) for run in self._runs])

    def begin(self, seed: tuple[int, ...], start: np.ndarray | None = None) -> None:
        """Give every token a random topic or, with a topics x words `start`, one in proportion to that."""
        self.seed = seed
        self.n_sweeps = 0
        self.total_weight = 0.0
        self.alpha = self.plan.priors.prior.alpha
        self.beta = self.plan.priors.beta
        keys = self._keys(self.plan.grid.size)
        self.executor.start([partial(ChainPart.drawn, self.plan, run, keys[run], start) for run in self._runs])
        self._count()

    def sweep(self, weight: float = 0.0) -> None:
        """Redraw every token's topic once, and add the word counts to the average with this weight."""
        self.n_sweeps += 1
        self._go_round(is_sampling=True, weight=weight)

    def split(self, partners: np.ndarray) -> None:
        """Let each topic k share its documents with topic `partners[k]`."""
        self._on_all(partial(ChainPart.split, partners=partners.astype(np.uint16), key=int(self._keys(1)[0])))
        self._count()

    def log_likelihood(self) -> float:
        """log p(w, z), with topics and shares integrated out."""
        if self._has_one_prior:
            of_topics = self._document_cells.log_rising(self.alpha) - self._lengths.log_rising(self.alpha.sum())
        else:
            of_topics = self._document_terms().log_likelihood
        of_words = self._word_cells.log_rising(self.beta) - self._totals.log_rising(self.beta * self.n_words)
        return of_topics + of_words

    def learn_alpha(self) -> None:
        if self._has_one_prior:
            self.alpha = dirichlet.learn_asymmetric(self.alpha, self._document_cells, self._lengths)
        else:
            terms = self._document_terms()
            self.alpha = np.maximum(self.alpha * terms.gains / terms.loss, dirichlet.SMALLEST_PRIOR)
        named = list(self.plan.priors.seeded.values())
        self.alpha[named] = self.plan.priors.prior.alpha[named]
        if self.plan.priors.has_background:
            self.alpha[-1] = max(self.alpha[-1], self.plan.priors.least_background_alpha)

    def learn_beta(self) -> None:
        self.beta = dirichlet.learn_symmetric(self.beta, self.n_words, self._word_cells, self._totals)

    def token_topics(self, scratch: Scratch) -> np.ndarray:
        """For the tokens of the count matrix, read row by row."""
        strips = self._gather(ChainPart.in_matrix_order)
        return np.concatenate(strips, out=scratch.zeros((sum(map(len, strips)),), np.uint16))

    def word_counts(self) -> np.ndarray:
        """Words x topics, averaged over the sweeps."""
        average = np.empty((self.n_words, self.plan.n_topics), self.plan.dtype)
        for block, sums in enumerate(self._gather(ChainPart.running_sums)):
            average[self.plan.grid.words_of(block)] = sums / (self.total_weight or 1)
        return average

    def state(self) -> Arrays:
        """Everything else follows from these."""
        names = "alpha", "beta", "n_sweeps", "total_weight", "seed"
        arrays = {name: np.asarray(getattr(self, name)) for name in names}
        arrays |= {f"topics_{strip}": topics for strip, topics in enumerate(self._gather(ChainPart.in_tile_order))}
        return arrays | {f"sums_{block}": sums for block, sums in enumerate(self._gather(ChainPart.running_sums))}

    def restore(self, state: Arrays) -> None:
        self.seed = tuple(state["seed"].tolist())
        self.n_sweeps = int(state["n_sweeps"])
        self.total_weight = float(state["total_weight"])
        self.alpha = state["alpha"]
        self.beta = float(state["beta"])
        makers = []
        for run in self._runs:
            topics = [state[f"topics_{strip}"] for strip in run]
            sums = [state[f"sums_{block}"] for block in run]
            makers.append(partial(ChainPart.restored, self.plan, run, topics, sums))
        self.executor.start(makers)
        self._count()

    def _count(self) -> None:
        self.topic_totals = np.zeros(self.plan.n_topics, np.int64)
        self._go_round(is_sampling=False, weight=0.0)

    def _go_round(self, is_sampling: bool, weight: float) -> None:
        """The workers form a ring. After each diagonal, each hands one block of words to the one before it."""
        size = self.plan.grid.size
        key = int(self._keys(1)[0])
        arriving: list[Counts | None] = [None] * len(self._runs)
        for diagonal in range(size):
            conditions = Conditions(self.topic_totals, self.alpha, self.beta, self.beta * self.n_words, size == 1)
            visit = partial(ChainPart.visit, diagonal=diagonal, under=conditions if is_sampling else None, key=key)
            visits = self.executor.call([partial(visit, arriving=block) for block in arriving])
            self.topic_totals = self.topic_totals + sum(change for change, _ in visits)
            leaving = [block for _, block in visits]
            arriving = [*leaving[1:], leaving[0]]
        ends = self.executor.call([partial(ChainPart.end_sweep, arriving=block, weight=weight) for block in arriving])
        self._document_cells = PartialHistogram.total([of_documents for of_documents, _ in ends]).by_topic()
        self._word_cells = PartialHistogram.total([of_words for _, of_words in ends]).pooled()
        self._totals = Histogram.of_totals(self.topic_totals)
        self.total_weight += weight

    def _document_terms(self) -> DocumentTerms:
        return shards.total(self._gather(partial(ChainPart.document_terms, alpha=self.alpha)))

    def _on_all(self, step: Callable[..., Result]) -> list[Result]:
        return self.executor.call([step] * len(self._runs))

    def _gather(self, step: Callable[..., list[Result]]) -> list[Result]:
        """An item for each strip."""
        return [item for items in self._on_all(step) for item in items]

    def _keys(self, n: int) -> np.ndarray:
        return np.random.SeedSequence(self.seed, spawn_key=[self.n_sweeps]).generate_state(n, np.uint64)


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

    def visit(
        self, host: Host, arriving: Counts | None, diagonal: int, under: Conditions | None, key: int
    ) -> tuple[np.ndarray, Counts]:
        """Sample a diagonal or, with no conditions, count it. Returns the change in totals and the leaving block."""
        self._receive(arriving)
        size = self.plan.grid.size

        def visit_tiles(start: int, stop: int) -> np.ndarray:
            change = np.zeros(self.plan.n_topics, np.int64)
            for index in range(start, stop):
                strip, pseudo_counts = host.data[index]
                documents, words, topics = self.documents[index], self.blocks[index], self.topics[index]
                block = (self.run[index] + diagonal) % size
                if under is None:
                    tile = strip.tile(block)
                    documents.count(strip.documents[tile], topics[tile])
                    words.count(strip.words[tile], topics[tile])
                    change += np.bincount(topics[tile], minlength=self.plan.n_topics)
                else:
                    tile_key = np.uint64((key + draws.mixed(self.run[index] * size + block)) % 2**64)
                    change += documents.resample(words, strip, block, topics, pseudo_counts, under, tile_key)  # type: ignore[arg-type]
            return change

        changes = host.threads.map(visit_tiles, len(self.run), self._work() / size)
        return np.sum(changes, axis=0), self.blocks.popleft()

    def end_sweep(
        self, host: Host, arriving: Counts | None, weight: float
    ) -> tuple[PartialHistogram, PartialHistogram]:
        """Add the blocks to their sums with this weight. Returns histograms of the documents' counts and the words'."""
        self._receive(arriving)
        blocks = list(self.blocks)

        def end_strips(start: int, stop: int) -> tuple[PartialHistogram, PartialHistogram]:
            for index in range(start, stop) if weight else ():
                blocks[index].add_to(self.sums[index], weight)
            of_documents = PartialHistogram.of(self.documents[start:stop], self.plan.n_topics)
            return of_documents, PartialHistogram.of(blocks[start:stop], self.plan.n_topics)

        ends = host.threads.map(end_strips, len(self.run), self._work() / 10, slices_per_thread=1)
        of_documents, of_words = zip(*ends, strict=True)
        return PartialHistogram.total(of_documents), PartialHistogram.total(of_words)

    def document_terms(self, host: Host, alpha: np.ndarray) -> list[DocumentTerms]:
        """For each strip, under priors that differ by document."""

        def of_strips(start: int, stop: int) -> list[DocumentTerms]:
            return [
                DocumentTerms.of(topics, strip.positions, strip.lengths, alpha, pseudo_counts)
                for (strip, pseudo_counts), topics in zip(host.data[start:stop], self.topics[start:stop], strict=True)
            ]

        return [terms for listed in host.threads.map(of_strips, len(self.run), self._work() / 4) for terms in listed]

    def split(self, host: Host, partners: np.ndarray, key: int) -> None:
        """In a random half of the documents, give the tokens of topic k to `partners[k]`. This clears the counts."""
        for number, (strip, _), topics in zip(self.run, host.data, self.topics, strict=True):
            half = np.random.default_rng([key, number]).random(len(strip.lengths)) < 0.5
            chosen = half[strip.documents]
            topics[chosen] = partners[topics[chosen]]
        self._clear_counts(host)

    def in_tile_order(self, host: Host) -> list[np.ndarray]:
        return self.topics

    def in_matrix_order(self, host: Host) -> list[np.ndarray]:
        pairs = zip(host.data, self.topics, strict=True)
        return [host.scratch.keep(topics[data.strip.positions]) for data, topics in pairs]

    def running_sums(self, host: Host) -> list[np.ndarray]:
        return self.sums

    def _clear_counts(self, host: Host) -> None:
        self.documents = [self.plan.counts(strip.lengths, self.plan.n_topics, host.scratch) for strip, _ in host.data]
        totals = (self.plan.grid.word_totals[self.plan.grid.words_of(block)] for block in self.run)
        self.blocks = deque(self.plan.counts(of_block, self.plan.n_topics, Scratch()) for of_block in totals)

    def _receive(self, block: Counts | None) -> None:
        if block is not None:
            self.blocks.append(block)

    def _work(self) -> int:
        return _work(sum(map(len, self.topics)), self.plan.n_topics)


def _cut_strips(plan: Plan, batches: list[Batch], worker: Worker[None]) -> list[Documents]:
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
        draws.fill_at_random(topics, plan.n_topics, key)
        return topics
    for block in range(plan.grid.size):
        tile = strip.tile(block)
        running_sums = np.cumsum(start.T[plan.grid.words_of(block)] + 1e-30, axis=1)
        draws.fill_by_word(topics[tile], strip.words[tile], running_sums, key ^ np.uint64(draws.mixed(block)))
    return topics
