"""Authors: what each writes about, who is like whom, and who may have written a text.

As in the author-topic model, a document's shares lie around the mean of its authors' interests. Interests in turn lie
around the mean of all authors. Both spreads are learned, so an author with few documents is shrunk the most.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse, stats

from topoi import checks
from topoi.core import tables
from topoi.core.fit import Scored, Shares
from topoi.core.inputs import AnyDocuments
from topoi.engine import matrices
from topoi.explore.regression.observations import LEVEL, unshrunk_shares
from topoi.explore.scored_corpus import View
from topoi.metadata.column_types import column_of
from topoi.metadata.memberships import Members
from topoi.metrics.ranking import as_distributions, largest
from topoi.models.base import TopicModel

N_PASSES = 60
TINY = 1e-6
OWN_WORDS = 0.5  # The most that an author's own words weigh against the topics, in `likely_authors`.
HALF_WEIGHT = 500  # Tokens. An author with this many has half of that weight.


def interests(model: TopicModel, documents: AnyDocuments | View, by: str) -> pd.DataFrame:
    """Each author's `share` of each topic, shrunk towards the mean, with a 95% interval.

    A cell of the column `by` may hold several authors: a list, or text parted by semicolons or bars.
    """
    authors = _Authors.of(View.of(model, documents), by)
    low, high = authors.interests.interval()
    topics = np.tile(np.arange(model.n_topics_), len(authors.names))
    columns = {
        "author": authors.names.repeat(model.n_topics_),
        "topic": topics,
        "name": [model.topic_names_[topic] for topic in topics],
        "share": authors.interests.means.ravel(),
        "low": low.ravel(),
        "high": high.ravel(),
        "n_documents": authors.n_documents.repeat(model.n_topics_),
    }
    return pd.DataFrame(columns)


def similar_authors(
    model: TopicModel, documents: AnyDocuments | View, by: str, author: Hashable, n: int = 10
) -> pd.DataFrame:
    """The authors whose interests are most like those of `author`, by the cosine of their square roots."""
    n = checks.whole_number("n", n, 1)
    authors = _Authors.of(View.of(model, documents), by)
    names = list(map(str, authors.names))
    checks.require(str(author) in names, f"{by!r} has no author {author!r}. Its authors look like {names[0]!r}.")
    own = names.index(str(author))
    roots = np.sqrt(authors.interests.means)
    similarities = roots @ roots[own]
    top = [other for other in largest(similarities, n + 1) if other != own][:n]
    return authors.table(np.array(top), similarity=similarities)


def likely_authors(model: TopicModel, documents: AnyDocuments | View, by: str, text: str, n: int = 10) -> pd.DataFrame:
    """The authors under whose interests and words a text is likeliest.

    `score` is the log-likelihood for each word, less that under all authors together. It ranks, and is no probability.
    """
    n = checks.whole_number("n", n, 1)
    checks.require(isinstance(text, str), f"text must be one string, not a {type(text).__name__}.")
    view = View.of(model, documents)
    asked = model.corpus_of([text]).word_totals
    words = np.flatnonzero(asked)
    checks.require(len(words), "The model knows no word of this text. Give a longer one.")
    authors = _Authors.of(view, by)

    by_topics = authors.interests.means @ view.topic_word[:, words]
    if model.background_ is not None:
        by_topics += model.background_share_ * (model.background_[words] - by_topics)
    parts = matrices.parts_of(view.corpus.counts)
    counts = sum((authors.credits[rows].T @ part[:, words]).toarray() for rows, part in parts)
    sizes = (authors.credits.T @ view.corpus.lengths)[:, None]
    own_weights = OWN_WORDS * sizes / (sizes + HALF_WEIGHT)
    probabilities = own_weights * counts / sizes + (1 - own_weights) * by_topics + 1e-300
    scores = np.log(probabilities / probabilities.mean(axis=0)) @ asked[words] / asked.sum()
    return authors.table(largest(scores, n), score=scores)


@dataclass(frozen=True)
class _Beta:
    """Beta distributions, each by its mean and its pseudo-counts."""

    means: np.ndarray
    sizes: np.ndarray

    @property
    def variances(self) -> np.ndarray:
        return _spread(self.means) / (self.sizes + 1)

    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        means = self.means.clip(TINY, 1 - TINY)
        low, high = stats.beta.interval(LEVEL, means * self.sizes, (1 - means) * self.sizes)
        return np.minimum(low, self.means), np.maximum(high, self.means)


@dataclass(frozen=True)
class _Authors:
    names: pd.Index
    credits: sparse.csr_matrix  # Rows of the corpus x authors. A row's authors have equal parts of it.
    n_documents: np.ndarray
    interests: _Beta  # Authors x topics.

    @classmethod
    def of(cls, view: View, by: str) -> Self:
        corpus = view.corpus
        members = Members.of(column_of(corpus.metadata, by).where(view.usable))
        checks.require(len(members.names) > 1, f"{by!r} needs two or more authors whose documents have words.")
        n_bytes = 120.0 * members.matrix.nnz * view.model.n_topics_
        checks.enough_memory(n_bytes, "Finding these authors' interests", "Give a sample of the documents.")
        credits = sparse.diags(1 / np.maximum(members.matrix.getnnz(axis=1), 1)) @ members.matrix

        # Passages are not independent, so the unit is the source document.
        shares = unshrunk_shares(view) if view.model.is_probabilistic else view.shares
        shares = tables.by_source(Scored.of(corpus, Shares(shares))).shares
        signed = np.flatnonzero(credits.getnnz(axis=1))
        sources, firsts = np.unique(corpus._source_numbers[signed], return_index=True)
        of_sources = credits[signed[firsts]]
        n_documents = of_sources.getnnz(axis=0)
        checks.require(
            n_documents.max() > 1,
            f"No author in {by!r} has two documents, so nothing shows how an author's documents vary. "
            "Use each document's own shares.",
        )
        return cls(members.names, credits, n_documents, _interests(shares[sources].astype(float), of_sources))

    def table(self, chosen: np.ndarray, **columns: np.ndarray) -> pd.DataFrame:
        table = pd.DataFrame({"author": self.names, **columns, "n_documents": self.n_documents})
        return table.iloc[chosen].reset_index(drop=True)


def _interests(shares: np.ndarray, credits: sparse.csr_matrix) -> _Beta:
    """By passing messages between documents and authors, in time linear in the signatures.

    A document's share has the mean M = sum_a credit_a * interest_a and the variance dispersion * M * (1 - M). What it
    says of one author is what is left once its co-authors, as known from their other documents, are taken out.
    """
    signatures = credits.tocoo()
    documents, authors = signatures.coords
    parts = signatures.data[:, None]
    of_documents = sparse.csr_matrix((signatures.data, (documents, np.arange(len(parts)))))
    of_authors = sparse.csr_matrix((np.ones(len(parts)), (authors, np.arange(len(parts)))))

    overall = shares.mean(axis=0)
    prior_size = 1.0
    weights = np.ones((len(parts), shares.shape[1])) * parts**2  # Each message's pseudo-counts,
    counts = weights * shares[documents]  # and those of them that are for the topic.
    for _ in range(N_PASSES):
        sizes = prior_size + of_authors @ weights
        sums = prior_size * overall + np.maximum(of_authors @ counts, 0)  # An unshrunk share may be under zero.
        found = _Beta(_inside(sums / sizes), sizes)
        other_sizes = sizes[authors] - weights
        before = _Beta(_inside((sums[authors] - counts) / other_sizes), other_sizes)  # Without the document itself.

        expected = of_documents @ before.means
        doubts = of_documents @ (parts * before.variances)
        errors = shares - expected
        spreads = _spread(credits @ found.means)
        unexplained = np.sum(errors**2 - doubts, axis=0) / np.maximum(np.sum(_spread(expected) - doubts, axis=0), TINY)
        # No estimate of the noise can be under the scatter about the fit itself.
        dispersions = np.maximum(unexplained, np.sum((shares - credits @ found.means) ** 2, 0) / spreads.sum(axis=0))

        of_coauthors = np.maximum(doubts[documents] - parts**2 * before.variances, 0)
        noise = (np.maximum(dispersions, TINY) * spreads)[documents] + of_coauthors
        new_weights = parts**2 * _spread(found.means)[authors] / noise
        new_counts = new_weights * (before.means + errors[documents] / parts)
        weights = (weights + new_weights) / 2  # Whole steps swing where the same people always write together.
        counts = (counts + new_counts) / 2

        overall = _inside(np.average(found.means, axis=0))
        between = np.sum((found.means - overall) ** 2 + found.variances) / (len(found.means) - 1)
        prior_size = max(_spread(overall).sum() / between - 1, 0.1)
    return _Beta(as_distributions(found.means), found.sizes)


def _spread(shares: np.ndarray) -> np.ndarray:
    return shares * (1 - shares)


def _inside(shares: np.ndarray) -> np.ndarray:
    return shares.clip(TINY, 1 - TINY)
