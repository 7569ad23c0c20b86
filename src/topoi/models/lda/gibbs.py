"""LDA by collapsed Gibbs sampling: the fit, and the chain. Each worker's part of it is in `worker_chain.py`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topoi.core.topics import Topics
from topoi.engine import shards
from topoi.engine.batch import Batch
from topoi.engine.checkpoints import Arrays, Checkpoint
from topoi.engine.executors import Result
from topoi.engine.job import Job
from topoi.engine.loop import WINDOW, Loop, Trace, has_levelled
from topoi.models.lda.hyperparameters import Conditions, Hyperparameters
from topoi.models.lda.sampler.annealing import Annealing
from topoi.models.lda.sampler.worker_chain import ChainPart, Documents, Plan, cut_strips, work_of
from topoi.models.priors import DocumentDirichlet
from topoi.statistics import dirichlet
from topoi.statistics.dirichlet import DocumentTerms, Histogram
from topoi.storage.scratch import Scratch, is_mapped

TINY_CORPUS = 500  # Tokens. Up to here topics trade places as the chain runs, and an average would blur them.
MOST_CHAINS = 16
WORK_FOR_CHAINS = 5_000_000  # What one sweep of all chains may cost, in the unit of `Threads.map`.
SHORTEST_WINDOW = 20
FIRST_LEARNING = 10
LEARN_EVERY = 5
AVERAGE_EVERY = 2
RECENCY = 4  # Sweep t weighs t ** RECENCY in the average, which forgets the burn-in whenever it ends.


def fit(batch: Batch, priors: Hyperparameters, job: Job) -> tuple[Topics, Trace]:
    """Run as many chains as cost next to nothing, and keep the most probable."""
    work = work_of(int(batch.lengths.sum()), job.n_topics) + (len(batch) + batch.n_words) * job.n_topics
    # Chains from one start would all find the same.
    n_chains = 1 if job.start is not None else int(np.clip(WORK_FOR_CHAINS // work, 1, MOST_CHAINS))
    if n_chains > 1:  # They are over too soon to be worth saving, or sending anywhere.
        job = replace(job.local(), checkpoint=Checkpoint())
    chain = Chain(batch, Plan.of(batch, priors, job.n_topics, job.checkpoint.n_named("topics_")), job)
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
    rule = partial(has_levelled, window=_window(priors, job.n_topics), burn_in=annealing.n_sweeps)
    loop = Loop(job, stage, None if is_tiny else chain, rule)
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
            if priors.learn_alpha or priors.has_background:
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


def _window(priors: Hyperparameters, n_topics: int) -> int:
    """The sweeps over which to look for a rise. Under a document prior, a few topics have not far to go."""
    if isinstance(priors.prior, DocumentDirichlet):
        return int(np.clip(n_topics, SHORTEST_WINDOW, WINDOW))
    return WINDOW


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


class Chain:
    """The priors and the topic totals. The tokens' topics and their counts are with the workers."""

    def __init__(self, batch: Batch, plan: Plan, job: Job) -> None:
        self.plan = plan
        self.n_words = batch.n_words
        self._scratch = job.scratch
        self._lengths = Histogram.of_totals(batch.lengths)
        self._has_one_prior = plan.priors.prior.pseudo_counts(batch[:1]) is None
        self.executor = job.executor(list[Documents], ChainPart)
        self._runs = self.executor.divide(plan.grid.size)
        strips = plan.grid.strips_of(batch)
        self.executor.load([partial(cut_strips, plan, strips[run.start : run.stop]) for run in self._runs])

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
        priors = self.plan.priors
        is_given = priors.has_background and not priors.learn_alpha  # Then only the background's is learned.
        fixed = slice(-1) if is_given else list(priors.seeded.values())
        self.alpha[fixed] = priors.prior.alpha[fixed]

    def learn_beta(self) -> None:
        self.beta = dirichlet.learn_symmetric(self.beta, self.n_words, self._word_cells, self._totals)

    def token_topics(self, scratch: Scratch) -> np.ndarray:
        """For the tokens of the count matrix, read row by row."""
        topics = scratch.zeros((int(self.plan.grid.word_totals.sum()),), np.uint16)
        n_filled = 0
        for of_strip in self._each_strip(ChainPart.in_matrix_order):
            topics[n_filled : n_filled + len(of_strip)] = of_strip
            n_filled += len(of_strip)
        return topics

    def word_counts(self) -> np.ndarray:
        """Words x topics, averaged over the sweeps."""
        average = np.empty((self.n_words, self.plan.n_topics), self.plan.dtype)
        for block, sums in enumerate(self._each_strip(ChainPart.running_sums)):
            average[self.plan.grid.words_of(block)] = sums / (self.total_weight or 1)
        return average

    def state(self) -> Arrays:
        """Everything else follows from these."""
        names = "alpha", "beta", "n_sweeps", "total_weight", "seed"
        arrays = {name: np.asarray(getattr(self, name)) for name in names}
        for strip, topics in enumerate(self._each_strip(ChainPart.in_tile_order)):
            arrays[f"topics_{strip}"] = topics if is_mapped(topics) else self._scratch.keep(topics)
        return arrays | {f"sums_{block}": sums for block, sums in enumerate(self._each_strip(ChainPart.running_sums))}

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
        is_exact = self.plan.grid.size == 1
        under = Conditions(self.topic_totals, self.alpha, self.beta, self.beta * self.n_words, is_exact)
        key = int(self._keys(1)[0]) if is_sampling else None
        found = self._on_all(partial(ChainPart.go_round, under=under, key=key, weight=weight))[0]
        assert found is not None
        self.topic_totals = found.topic_totals
        self._document_cells = found.of_documents.by_topic()
        self._word_cells = found.of_words.pooled()
        self._totals = Histogram.of_totals(self.topic_totals)
        self.total_weight += weight

    def _document_terms(self) -> DocumentTerms:
        by_worker = self._on_all(partial(ChainPart.document_terms, alpha=self.alpha))
        return shards.total(terms for listed in by_worker for terms in listed)

    def _on_all(self, step: Callable[..., Result]) -> list[Result]:
        return self.executor.call([step] * len(self._runs))

    def _each_strip(self, question: Callable[..., np.ndarray]) -> Iterator[np.ndarray]:
        """One at a time, since together they may not fit in memory."""
        for worker, run in enumerate(self._runs):
            for index in range(len(run)):
                yield self.executor.ask(worker, partial(question, index=index))

    def _keys(self, n: int) -> np.ndarray:
        return np.random.SeedSequence(self.seed, spawn_key=[self.n_sweeps]).generate_state(n, np.uint64)
