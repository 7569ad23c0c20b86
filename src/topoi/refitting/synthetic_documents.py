"""Documents drawn from earlier topics, for a fit whose own documents have too little of those.

With nothing to explain, a topic would drift to another subject and take its name along. Stand-ins keep its place in any
kind of model, and are no part of the results. After the fit the topic gets back the very words that it began with.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from topoi.core import inputs
from topoi.core.fit import Features, Fit
from topoi.core.shares import Scored
from topoi.corpus.corpus import Corpus
from topoi.engine.batch import Batch
from topoi.models.priors import DocumentDirichlet
from topoi.text.recipe import tokenize_all
from topoi.text.sequences import DROP
from topoi.text.vocabulary.lookup import Columns, columns_of, holding_any

TOKENS_IN_TOPIC = 2000  # Enough to show its words.
LEAST_PRESENT = 0.5  # Of the tokens that a topic would have, if the documents were like the earlier ones.
LONGEST_DOCUMENT = 200
LEAST_PROBABILITY = 1e-5  # Of a word that stays in the vocabulary for the sake of an absent topic.


@dataclass(frozen=True)
class StandIns:
    fit: Fit
    counts: sparse.csr_matrix  # In the earlier vocabulary.
    topics: np.ndarray  # The earlier topic that each is drawn from.

    @classmethod
    def needed(cls, fit: Fit, corpus: Corpus, scored: Scored, kept: np.ndarray, staying: np.ndarray) -> Self:
        """For those of the `kept` topics that the corpus, as the fit has `scored` it, has too little of.

        `staying` is the part of each one's documents that do not go to a new topic.
        """
        sizes = _evidence(fit.training)
        before = np.maximum(sizes, [note.n_absent for note in fit.notes])
        present = _evidence(scored)
        known = min(scored.lengths.sum() / corpus.lengths.sum(), 1)  # New words are evidence for no earlier topic.
        expected = before * min(max(present.sum() / known, TOKENS_IN_TOPIC * len(before)) / sizes.sum(), 1)
        lacking = kept[staying * present[kept] < LEAST_PRESENT * expected[kept]]
        n_tokens = np.maximum(expected, np.minimum(before, TOKENS_IN_TOPIC))
        length = int(np.clip(fit.training.lengths.mean(), 2, LONGEST_DOCUMENT))
        random = np.random.default_rng(fit.seed)
        drawn = [_drawn(*_with_background(fit, topic, n_tokens[topic]), length, random) for topic in lacking]
        counts = sparse.vstack([sparse.csr_matrix((0, len(fit.vocabulary)), dtype=np.int32), *drawn], "csr")
        return cls(fit, counts, np.repeat(lacking, [part.shape[0] for part in drawn]))

    def __len__(self) -> int:
        return len(self.topics)

    def n_tokens(self) -> np.ndarray:
        """For each earlier topic, without the background's."""
        lengths = self.counts.sum(axis=1).A1 * (1 - _share_of_background(self.fit))
        return np.bincount(self.topics, lengths, len(self.fit.topics))

    def with_their_words(self, corpus: Corpus, dropped: list[str]) -> Corpus:
        """The corpus in a vocabulary that has these too, unless its cleaning removes them for more than being rare."""
        recipe = corpus.recipe
        is_used = self.fit.topics.topic_word[np.unique(self.topics)].max(axis=0, initial=0) >= LEAST_PROBABILITY
        is_used[self.counts.indices] = True
        words = [self.fit.vocabulary[column] for column in np.flatnonzero(is_used)]
        unwanted = [*corpus.vocabulary, *(corpus.cleaning.common if corpus.cleaning else ())]
        is_added = (columns_of(words, unwanted, recipe) == DROP) & ~holding_any(words, dropped, recipe)
        if recipe is not None and words:
            is_added &= tokenize_all(words, recipe).lengths == 1
        if not is_added.any():
            return corpus
        vocabulary = sorted([*corpus.vocabulary, *np.array(words, object)[is_added]])
        return replace(inputs.in_vocabulary(corpus, Columns(vocabulary, recipe), "The model"), cleaning=corpus.cleaning)

    def as_batch(self, corpus: Corpus, features: Features | None, embeddings: np.ndarray | None) -> Batch:
        """In the words of the corpus, with no metadata. They have embeddings if it does."""
        own = Corpus.from_counts(self.counts, self.fit.vocabulary)
        counts = inputs.in_counts_of(own, corpus.vocabulary, corpus.recipe).counts
        values = None if features is None else features.of(counts, pd.DataFrame(index=range(len(self))))
        return Batch(counts, values, None if embeddings is None else self._embeddings(embeddings.shape[1]))

    def _embeddings(self, n_dimensions: int) -> np.ndarray:
        """The direction that spoke for each one's topic."""
        prior = self.fit.unedited.prior
        directions = prior.predictor.of_embeddings if isinstance(prior, DocumentDirichlet) else None
        if directions is None or len(directions) != n_dimensions:
            return np.zeros((len(self), n_dimensions), np.float32)
        by_topic = directions.T if self.fit.edited is None else self.fit.edited.lineage @ directions.T
        return normalize(by_topic)[self.topics]


def _evidence(scored: Scored) -> np.ndarray:
    """Each topic's tokens, weighed by its share of their document. Any topic has a little of unrelated ones."""
    lengths = scored.lengths if scored.background_shares is None else scored.lengths * (1 - scored.background_shares)
    return np.einsum("d,dk,dk->k", lengths, scored.shares, scored.shares)


def _share_of_background(fit: Fit) -> float:
    return 0 if fit.topics.background is None else fit.topics.background.share


def _with_background(fit: Fit, topic: int, n_tokens: float) -> tuple[np.ndarray, float]:
    """The words of a topic's documents and their number, if so many are its own. Else the background would forget."""
    share = _share_of_background(fit)
    words = fit.topics.topic_word[topic]
    if fit.topics.background is not None:
        words = (1 - share) * words + share * fit.topics.background.words
    return words, n_tokens / (1 - share)


def _drawn(topic: np.ndarray, n_tokens: float, length: int, random: np.random.Generator) -> sparse.csr_matrix:
    """Documents that together have each word as often as the topic expects, by systematic sampling."""
    weights = topic - topic.min() if topic.max() > topic.min() else topic  # Without what smoothing gave every word.
    n_documents = int(np.ceil(n_tokens / length))
    steps = (np.arange(n_documents * length) + 0.5) / (n_documents * length)
    running_sums = np.cumsum(weights, dtype=float)
    words = random.permutation(running_sums.searchsorted(steps * running_sums[-1]))
    rows = np.repeat(np.arange(n_documents), length)
    return sparse.csr_matrix((np.ones(len(words), np.int32), (rows, words)), (n_documents, len(topic)))
