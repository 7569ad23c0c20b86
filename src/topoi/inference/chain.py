"""One Markov chain of LDA's collapsed Gibbs sampler."""

from functools import partial

import numpy as np

from topoi.inference import dirichlet
from topoi.inference.dirichlet import Histogram
from topoi.inference.priors import Priors
from topoi.inference.threads import Threads
from topoi.inference.tiles import Tiles
from topoi.kernels import draws, gibbs
from topoi.kernels.vectors import aligned_copy, aligned_zeros

WORK_PER_TOKEN = 40  # What a token costs besides its row, in the unit of `Threads.map`.


class Chain:
    """A topic for every token, the counts that follow, and the priors."""

    def __init__(
        self, tiles: Tiles, priors: Priors, seed: tuple[int, ...], threads: Threads, start: np.ndarray | None = None
    ) -> None:
        self.tiles, self.seed, self.threads = tiles, seed, threads
        self.alpha, self.beta, self.anchors = priors.alpha, priors.beta, priors.anchors
        self.n_topics, self.n_words, self.n_tokens = len(self.alpha), len(tiles.word_rows), len(tiles.words)
        self.n_sweeps = 0
        self._lengths = Histogram.of_totals(tiles.document_lengths)
        topics = np.empty(self.n_tokens, np.uint16)
        if start is None:
            draws.fill_at_random(topics, self.n_topics, self._key())
        else:
            draws.fill_by_word(
                topics, tiles.words, np.cumsum(start.T[np.argsort(tiles.word_rows)] + 1e-30, axis=1), self._key()
            )
        self.assign(topics)

    @staticmethod
    def work_of_sweep(tiles: Tiles, n_topics: int) -> int:
        return len(tiles.words) * (n_topics + WORK_PER_TOKEN)

    def assign(self, topics: np.ndarray) -> None:
        """Put the chain in the state where the tokens, in tile order, have these topics."""
        self.state = gibbs.State(
            self.tiles.documents,
            self.tiles.words,
            topics,
            aligned_zeros(len(self.tiles.document_lengths), self.n_topics, np.int32),
            aligned_zeros(self.n_words, self.n_topics, np.int32),
        )
        gibbs.count_topics(self.state)
        if self.anchors is not None:
            self.word_topic_counts[self.tiles.word_rows[self.anchors.col], self.anchors.row] += self.anchors.data
        self.topic_totals = self.word_topic_counts.sum(axis=0, dtype=np.int64)
        self._summarise()

    @property
    def word_topic_counts(self) -> np.ndarray:
        """n_wk, in the order of `Tiles.word_rows`."""
        return self.state.word_topic_counts[:, : self.n_topics]

    def sweep(self) -> None:
        """Redraw every token's topic once."""
        self.n_sweeps += 1
        settings = (aligned_copy(self.alpha), self.beta, self.beta * self.n_words, self._key(), self.tiles.size == 1)

        def resample(diagonal: int, start: int, stop: int) -> np.ndarray:
            return gibbs.resample(self.state, self.tiles.batches(diagonal, start, stop), self.topic_totals, *settings)

        work = self.work_of_sweep(self.tiles, self.n_topics) / self.tiles.size
        for diagonal in range(self.tiles.size):
            for change in self.threads.map(partial(resample, diagonal), self.tiles.size, work):
                self.topic_totals += change
        self._summarise()

    def log_likelihood(self) -> float:
        """log p(w, z), with topics and shares integrated out."""
        documents, words = self._document_cells, self._word_cells
        log_p_topics = documents.log_rising(self.alpha[documents.topics]) - self._lengths.log_rising(self.alpha.sum())
        log_p_words = words.log_rising(self.beta) - self._totals.log_rising(self.beta * self.n_words)
        return log_p_topics + log_p_words

    def learn_alpha(self) -> None:
        self.alpha = dirichlet.learn_asymmetric(self.alpha, self._document_cells, self._lengths)

    def learn_beta(self) -> None:
        self.beta = dirichlet.learn_symmetric(self.beta, self.n_words, self._word_cells, self._totals)

    def _key(self) -> np.uint64:
        return np.random.SeedSequence(self.seed, spawn_key=[self.n_sweeps]).generate_state(1, np.uint64)[0]

    def _summarise(self) -> None:
        of_matrix = partial(
            Histogram.of_matrix, n_topics=self.n_topics, n_tokens=int(self.topic_totals.sum()), threads=self.threads
        )
        self._document_cells = of_matrix(self.state.document_topic_counts)
        self._word_cells = of_matrix(self.state.word_topic_counts)
        self._totals = Histogram.of_totals(self.topic_totals)
