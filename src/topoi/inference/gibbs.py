"""A whole Gibbs fit: chains, priors, stopping and the estimate."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from topoi.engine import matrices
from topoi.engine.checkpoints import Checkpoint
from topoi.engine.job import Job
from topoi.engine.tiles import Grid
from topoi.inference.annealing import Annealing
from topoi.inference.chain import Chain
from topoi.inference.priors import Priors
from topoi.inference.stopping import WINDOW, has_levelled
from topoi.inference.tallies import DenseTally, SparseTally
from topoi.inference.team import Plan

TINY_CORPUS = 500  # Tokens. Up to here topics trade places as the chain runs, and an average would blur them.
MOST_CHAINS = 16
WORK_FOR_CHAINS = 5_000_000  # What one sweep of all chains may cost, in the unit of `Threads.map`.
MOST_DENSE = 208  # Topics. With more, listing a document's topics is quicker than weighing all.
FIRST_LEARNING, LEARN_EVERY = 10, 5
AVERAGE_EVERY = 2
RECENCY = 4  # Sweep t weighs t ** RECENCY in the average, which forgets the burn-in whenever it ends.


@dataclass(frozen=True)
class Sample:
    """What one chain found."""

    word_topic_counts: np.ndarray  # Expected counts, words x topics.
    token_topics: np.ndarray  # For the tokens of the count matrix, read row by row.
    alpha: np.ndarray
    beta: float
    trace: list[float]
    converged: bool
    score: float  # The log-likelihood by which chains are compared.


def sample(counts: sparse.csr_matrix, priors: Priors, job: Job) -> Sample:
    """Run as many chains as cost next to nothing, and keep the most probable."""
    grid = Grid.of(counts)
    plan = Plan(
        grid, job.n_topics, SparseTally if job.n_topics > MOST_DENSE and grid.size > 1 else DenseTally, priors.anchors
    )
    work = plan.work(int(grid.word_totals.sum())) + sum(counts.shape) * job.n_topics
    n_chains = int(np.clip(WORK_FOR_CHAINS // work, 1, MOST_CHAINS))
    if n_chains > 1:  # They are over too soon to be worth saving, or sending anywhere.
        job = replace(job.aside(), checkpoint=Checkpoint())
    chain = Chain(counts, plan, priors, job.crew)
    stages = ["Sampling"] if n_chains == 1 else [f"Sampling chain {n + 1} of {n_chains}" for n in range(n_chains)]
    return max((_run(chain, counts, job, *stage) for stage in enumerate(stages)), key=lambda found: found.score)


def _run(chain: Chain, counts: sparse.csr_matrix, job: Job, number: int, stage: str) -> Sample:
    priors, tiny = chain.priors, chain.plan.grid.word_totals.sum() <= TINY_CORPUS
    trace: list[float] = []
    if saved := job.checkpoint.take(stage):
        chain.restore(saved)
        trace = saved["trace"].tolist()
    else:
        chain.begin((job.seed, number), job.start)
    best, annealing = -np.inf, Annealing.of(chain.plan.grid, priors, job)
    while not (converged := has_levelled(trace[annealing.n_sweeps :], job.tol)) and len(trace) < job.max_iter:
        sweep = len(trace) + 1
        if sweep <= annealing.n_sweeps:
            chain.alpha, chain.beta = annealing.priors_at(sweep)
            if (heirs := annealing.heirs_at(sweep, chain.topic_totals)) is not None:
                chain.split(heirs)
        chain.sweep(float(sweep) ** RECENCY if sweep % AVERAGE_EVERY == 0 or sweep == job.max_iter else 0)
        if sweep >= (annealing.n_sweeps or FIRST_LEARNING) and sweep % LEARN_EVERY == 0:
            if priors.learn_alpha:
                chain.learn_alpha()
            if priors.learn_beta:
                chain.learn_beta()
        trace.append(chain.log_likelihood())
        if not tiny:
            job.checkpoint.offer(stage, trace, chain.state)
        elif trace[-1] > best:
            best, topics = trace[-1], chain.results(job.scratch)[0]
        job.progress(stage, sweep)

    if tiny:
        expected = _soft_counts(counts, topics, chain)
    else:
        (topics, expected), best = chain.results(job.scratch), float(np.mean(trace[-WINDOW:]))
        if (anchors := priors.anchors) is not None:
            expected[anchors.col, anchors.row] = np.maximum(expected[anchors.col, anchors.row] - anchors.data, 0)
    return Sample(expected, topics, chain.alpha, chain.beta, trace, converged, best)


def _soft_counts(counts: sparse.csr_matrix, topics: np.ndarray, chain: Chain) -> np.ndarray:
    """Each token spread over the topics by its conditional in one state (CGS_p: Papanikolaou et al., 2017)."""
    documents = np.repeat(np.arange(counts.shape[0]), matrices.row_totals(counts))
    words, own = np.repeat(counts.indices, counts.data), topics[:, None] == np.arange(len(chain.alpha))

    def summed(rows: np.ndarray, n_rows: int, values: np.ndarray) -> np.ndarray:
        return sparse.eye(n_rows, format="csr")[rows].T @ values

    of_words = summed(words, chain.n_words, own) + (0 if chain.plan.anchors is None else chain.plan.anchors.T.toarray())
    weights = (
        (summed(documents, counts.shape[0], own)[documents] - own + chain.alpha)
        * (of_words[words] - own + chain.beta)
        / (of_words.sum(axis=0) - own + chain.beta * chain.n_words)
    )
    return summed(words, chain.n_words, weights / weights.sum(axis=1, keepdims=True))
