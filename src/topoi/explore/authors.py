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
from topoi.core.estimator import require_model
from topoi.core.inputs import AnyDocuments
from topoi.engine import matrices
from topoi.explore.groups import most_similar
from topoi.explore.levels import Level, LevelName
from topoi.explore.regression.observations import LEVEL, unshrunk_shares
from topoi.explore.regression.source_documents import SourceDocuments
from topoi.explore.scored_corpus import ScoredCorpus
from topoi.metadata.column_types import column_of
from topoi.metadata.memberships import Members
from topoi.metrics.ranking import as_distributions, largest
from topoi.models.base import TopicModel

N_PASSES = 60
TINY = 1e-6
OWN_WORDS = 0.5  # The most that an author's own words weigh against the topics, in `likely_authors`.
HALF_WEIGHT = 500  # Tokens. An author with this many has half of that weight.


def interests(
    model: TopicModel, documents: AnyDocuments | ScoredCorpus, by: str, *, level: LevelName = "topic"
) -> pd.DataFrame:
    """Estimate how much each author writes about each topic.

    An author's shares are shrunk towards the mean of all authors, the more so if the author has few documents. In a
    joint document, what the co-authors are known for is taken out. For plain means of groups, use `profiles`.

    Args:
        model: A fitted model.
        documents: A `Corpus` or a data frame, with the column `by`. Some author must have two documents.
        by: The column of authors. A cell may hold several: a list, or text separated by semicolons or bars.
        level: "topic", or "theme" for the summed shares of each theme's topics. The column `topic` is then `theme`.

    Returns:
        A row for each `author` and `topic`, with the topic's `name`, the author's `share` of it, `low` and `high` for
        its 95% interval, and the author's `n_documents`.

    References:
        Rosen-Zvi, Griffiths, Steyvers and Smyth (2004). The author-topic model for authors and documents. UAI.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> delivery = model.predict(["The parcel was late."])[0]
        >>> table = explore.interests(model, corpus, "author")
        >>> table[(table["topic"] == delivery) & (table["share"] > 0.5)]["author"].tolist()
        ['customer 1', 'customer 2', 'customer 3', 'customer 4']
    """
    units = Level.of(model, level)
    authors = _Authors.of(ScoredCorpus.of(model, documents), by, units)
    low, high = authors.interests.interval()
    numbers = np.tile(np.arange(len(units)), len(authors.names))
    columns = {
        "author": authors.names.repeat(len(units)),
        level: numbers,
        "name": list(units.names) * len(authors.names),
        "share": authors.interests.means.ravel(),
        "low": low.ravel(),
        "high": high.ravel(),
        "n_documents": authors.n_documents.repeat(len(units)),
    }
    return pd.DataFrame(columns)


def similar_authors(
    model: TopicModel,
    documents: AnyDocuments | ScoredCorpus,
    by: str,
    author: Hashable,
    n: int = 10,
    *,
    level: LevelName = "topic",
) -> pd.DataFrame:
    """Find the authors who write about the same topics as one author.

    Args:
        model, documents, by, level: As for `interests`.
        author: The author to compare the others with.
        n: The most authors to list.

    Returns:
        A row for each other `author`, the most similar first, with their `n_documents`. `similarity` is from 0 to 1:
        the cosine of the square roots of the two authors' `interests`.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> table = explore.similar_authors(model, corpus, "author", "customer 1", n=3)
        >>> sorted(table["author"])
        ['customer 2', 'customer 3', 'customer 4']
    """
    authors = _Authors.of(ScoredCorpus.of(model, documents), by, Level.of(model, level))
    means = pd.DataFrame(authors.interests.means, authors.names.rename("author"))
    top, similarities = most_similar(means, by, author, n)
    return authors.table(np.array(top), similarity=similarities)


def likely_authors(
    model: TopicModel, documents: AnyDocuments | ScoredCorpus, by: str, text: str, n: int = 10
) -> pd.DataFrame:
    """Rank the known authors by how likely each is to have written a text.

    The words that an author's `interests` predict are mixed with the author's own words, which weigh up to half.

    Args:
        model, documents, by: As for `interests`.
        text: The text whose author is not known.
        n: The most authors to list.

    Returns:
        A row for each `author`, the likeliest first, with their `n_documents`. `score` is the text's log-likelihood
        per word, less that under the average author. Use it to rank: it is not a probability.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> table = explore.likely_authors(model, corpus, "author", "The courier lost my parcel.", n=4)
        >>> sorted(table["author"])
        ['customer 1', 'customer 2', 'customer 3', 'customer 4']
    """
    require_model(model)
    n = checks.whole_number("n", n, 1)
    checks.require(isinstance(text, str), f"text must be one string, not a {type(text).__name__}.")
    scored = ScoredCorpus.of(model, documents)
    asked = model.corpus_of([text]).word_totals
    words = np.flatnonzero(asked)
    checks.require(len(words), "The model knows no word of this text. Give a longer one.")
    authors = _Authors.of(scored, by, Level.of(model))

    by_topics = authors.interests.means @ scored.topic_word[:, words]
    if model.background_ is not None:
        by_topics += model.background_share_ * (model.background_[words] - by_topics)
    parts = matrices.parts_of(scored.corpus.counts)
    counts = sum((authors.credits[rows].T @ part[:, words]).toarray() for rows, part in parts)
    sizes = (authors.credits.T @ scored.corpus.lengths)[:, None]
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
        return _variance(self.means) / (self.sizes + 1)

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
    def of(cls, scored: ScoredCorpus, by: str, level: Level) -> Self:
        corpus = scored.corpus
        members = Members.of(column_of(corpus.metadata, by).where(scored.usable))
        checks.require(len(members.names) > 1, f"{by!r} needs two or more authors whose documents have words.")
        n_bytes = 120.0 * members.matrix.nnz * len(level)
        checks.enough_memory(n_bytes, "Finding these authors' interests", "Give a sample of the documents.")
        credits = sparse.diags(1 / np.maximum(members.matrix.getnnz(axis=1), 1)) @ members.matrix

        # Passages are not independent, so the unit is the source document.
        shares = unshrunk_shares(scored) if scored.model.is_probabilistic else scored.shares
        shares = SourceDocuments.of(corpus, level.sums(shares)).shares
        credited = np.flatnonzero(credits.getnnz(axis=1))
        sources, firsts = np.unique(corpus.source_numbers[credited], return_index=True)
        of_sources = credits[credited[firsts]]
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
    """By passing messages between documents and authors, in time linear in the authorships.

    A document's share has the mean M = sum_a credit_a * interest_a and the variance dispersion * M * (1 - M). What it
    says of one author is what is left once its co-authors, as known from their other documents, are taken out.
    """
    authorships = credits.tocoo()
    documents, authors = authorships.coords
    parts = authorships.data[:, None]
    of_documents = sparse.csr_matrix((authorships.data, (documents, np.arange(len(parts)))))
    of_authors = sparse.csr_matrix((np.ones(len(parts)), (authors, np.arange(len(parts)))))

    overall = shares.mean(axis=0)
    prior_size = 1.0
    weights = np.ones((len(parts), shares.shape[1])) * parts**2  # Each message's pseudo-counts,
    counts = weights * shares[documents]  # and those of them that are for the topic.
    for _ in range(N_PASSES):
        sizes = prior_size + of_authors @ weights
        sums = prior_size * overall + np.maximum(of_authors @ counts, 0)  # An unshrunk share may be under zero.
        found = _Beta(_clipped(sums / sizes), sizes)
        other_sizes = sizes[authors] - weights
        before = _Beta(_clipped((sums[authors] - counts) / other_sizes), other_sizes)  # Without the document itself.

        expected = of_documents @ before.means
        uncertainties = of_documents @ (parts * before.variances)
        errors = shares - expected
        variances = _variance(credits @ found.means)
        most_variance = np.maximum(np.sum(_variance(expected) - uncertainties, axis=0), TINY)
        unexplained = np.sum(errors**2 - uncertainties, axis=0) / most_variance
        # No estimate of the noise can be under the scatter about the fit itself.
        dispersions = np.maximum(unexplained, np.sum((shares - credits @ found.means) ** 2, 0) / variances.sum(axis=0))

        of_coauthors = np.maximum(uncertainties[documents] - parts**2 * before.variances, 0)
        noise = (np.maximum(dispersions, TINY) * variances)[documents] + of_coauthors
        new_weights = parts**2 * _variance(found.means)[authors] / noise
        new_counts = new_weights * (before.means + errors[documents] / parts)
        weights = (weights + new_weights) / 2  # Whole steps swing where the same people always write together.
        counts = (counts + new_counts) / 2

        overall = _clipped(np.average(found.means, axis=0))
        between = np.sum((found.means - overall) ** 2 + found.variances) / (len(found.means) - 1)
        prior_size = max(_variance(overall).sum() / between - 1, 0.1)
    return _Beta(as_distributions(found.means), found.sizes)


def _variance(shares: np.ndarray) -> np.ndarray:
    """Bernoulli's variance function."""
    return shares * (1 - shares)


def _clipped(shares: np.ndarray) -> np.ndarray:
    return shares.clip(TINY, 1 - TINY)
