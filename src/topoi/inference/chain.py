"""One Markov chain of LDA's collapsed Gibbs sampler."""

from typing import Any

import numpy as np
from scipy import sparse

from topoi.engine import matrices
from topoi.engine.checkpoints import Arrays
from topoi.inference import dirichlet
from topoi.inference.crew import Crew
from topoi.inference.dirichlet import Histogram, Tallied
from topoi.inference.priors import Priors
from topoi.inference.tallies import Conditions
from topoi.inference.team import Plan, Team, cut_strips
from topoi.storage.scratch import Scratch


class Chain:
    """The priors and the topic totals. The tokens' topics and their counts are with the crew's teams."""

    def __init__(self, counts: sparse.csr_matrix, plan: Plan, priors: Priors, crew: Crew) -> None:
        self.plan, self.priors, self.crew, self.n_words = plan, priors, crew, counts.shape[1]
        self._lengths = Histogram.of_totals(matrices.row_totals(counts))
        self._shares, strips = crew.share_out(plan.grid.size), plan.grid.strips_of(counts)
        crew.place(cut_strips, [(plan, strips[share.start : share.stop]) for share in self._shares])

    def begin(self, seed: tuple[int, ...], start: np.ndarray | None = None) -> None:
        """Give every token a random topic or, with a topics x words `start`, one in proportion to that."""
        self.seed, self.n_sweeps, self.total_weight = seed, 0, 0.0
        self.alpha, self.beta = self.priors.alpha, self.priors.beta
        if start is not None:  # Topics that were not given start as the corpus, and random draws part them.
            frequencies = self.plan.grid.word_totals / self.plan.grid.word_totals.sum()
            start = np.vstack([start, np.tile(frequencies, (self.plan.n_topics - len(start), 1))])
        weights, keys = None if start is None else start.T, self._keys(self.plan.grid.size)
        self._assign([(key, weights) for key in keys], [None] * len(keys))

    def sweep(self, weight: float = 0.0) -> None:
        """Redraw every token's topic once, and add the word counts to the average with this weight."""
        self.n_sweeps += 1
        self._go_round(sampling=True, weight=weight)

    def split(self, heirs: np.ndarray) -> None:
        """Let each topic k share its documents with topic `heirs[k]`."""
        self.crew.call(Team.split, [(heirs.astype(np.uint16), int(self._keys(1)[0]))] * len(self._shares))
        self._count()

    def log_likelihood(self) -> float:
        """log p(w, z), with topics and shares integrated out."""
        documents, words = self._document_cells, self._word_cells
        log_p_topics = documents.log_rising(self.alpha) - self._lengths.log_rising(self.alpha.sum())
        log_p_words = words.log_rising(self.beta) - self._totals.log_rising(self.beta * self.n_words)
        return log_p_topics + log_p_words

    def learn_alpha(self) -> None:
        self.alpha = dirichlet.learn_asymmetric(self.alpha, self._document_cells, self._lengths)

    def learn_beta(self) -> None:
        self.beta = dirichlet.learn_symmetric(self.beta, self.n_words, self._word_cells, self._totals)

    def results(self, scratch: Scratch) -> tuple[np.ndarray, np.ndarray]:
        """The topics of the count matrix's tokens, read row by row, and the average words x topics counts."""
        parts, sums = zip(*self._gather(Team.finish), strict=True)
        average = np.empty((self.n_words, self.plan.n_topics), self.plan.dtype)
        for block, block_sums in enumerate(sums):
            average[self.plan.grid.words_of(block)] = block_sums / (self.total_weight or 1)
        return np.concatenate(parts, out=scratch.zeros((sum(map(len, parts)),), np.uint16)), average

    def state(self) -> Arrays:
        """Everything else follows from these."""
        arrays = {
            name: np.asarray(getattr(self, name)) for name in ("alpha", "beta", "n_sweeps", "total_weight", "seed")
        }
        for number, (topics, sums) in enumerate(self._gather(Team.snapshot)):
            arrays |= {f"topics_{number}": topics, f"sums_{number}": sums}
        return arrays

    def restore(self, state: Arrays) -> None:
        self.alpha, self.beta, self.seed = state["alpha"], float(state["beta"]), tuple(state["seed"].tolist())
        self.n_sweeps, self.total_weight = int(state["n_sweeps"]), float(state["total_weight"])
        self._assign(
            *([state[f"{name}_{number}"] for number in range(self.plan.grid.size)] for name in ("topics", "sums"))
        )

    def _assign(self, topics: list[Any], sums: list[Any]) -> None:
        self.crew.begin(Team, [(self.plan, s, topics[s.start : s.stop], sums[s.start : s.stop]) for s in self._shares])
        self._count()

    def _count(self) -> None:
        anchors = self.plan.anchors
        self.topic_totals = np.zeros(self.plan.n_topics, np.int64) if anchors is None else anchors.sum(axis=1).A1
        self._go_round(sampling=False, weight=0.0)

    def _go_round(self, sampling: bool, weight: float) -> None:
        """The sites form a ring. After each diagonal, each hands one block of words to the site before it."""
        size, key = self.plan.grid.size, int(self._keys(1)[0])
        arriving: tuple[Any, ...] = (None,) * len(self._shares)
        for diagonal in range(size):
            under = Conditions(self.topic_totals, self.alpha, self.beta, self.beta * self.n_words, exact=size == 1)
            arguments = [(block, diagonal, under if sampling else None, key) for block in arriving]
            changes, leaving = zip(*self.crew.call(Team.visit, arguments), strict=True)
            self.topic_totals, arriving = self.topic_totals + sum(changes), leaving[1:] + leaving[:1]
        documents, words = zip(*self.crew.call(Team.come_home, [(block, weight) for block in arriving]), strict=True)
        self._document_cells = Tallied.total(documents).by_topic()
        self._word_cells, self._totals = Tallied.total(words).pooled(), Histogram.of_totals(self.topic_totals)
        self.total_weight += weight

    def _gather(self, method: Any) -> list[Any]:
        return [item for items in self.crew.call(method, [()] * len(self._shares)) for item in items]

    def _keys(self, n: int) -> np.ndarray:
        return np.random.SeedSequence(self.seed, spawn_key=[self.n_sweeps]).generate_state(n, np.uint64)
