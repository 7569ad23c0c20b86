"""The words that a group or a period uses more than the others do, within one topic.

A word counts for a topic by p(z | w, d). A group's counts are set against those that it would have if all used the
topic's words alike, so talking more about a topic is no difference in wording. Documents repeat words, so the
evidence is weighed by documents, and never by tokens.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse, stats

from topoi import checks
from topoi.core.inputs import AnyDocuments
from topoi.editing.merging import topic_number
from topoi.engine import matrices
from topoi.explore.regression.source_documents import Sources
from topoi.explore.scored_corpus import View
from topoi.metadata.calendar_periods import cut
from topoi.metadata.column_types import as_strings, column_of
from topoi.metadata.memberships import Members
from topoi.metrics.ranking import largest
from topoi.models.base import CELLS_AT_ONCE, TopicModel
from topoi.statistics.least_squares import q_values

LEAST_COUNT = 5  # Tokens of a word in the topic, without those of copies. With fewer, it is not tested.
LEAST_FIT = 0.15  # The topic's mean part in a word's tokens, against the most that any word has.
LEAST_RATIO = 1.25  # In a large corpus, errors in the documents' shares make smaller differences look sure.
SHRINKAGE = 2  # Independent uses of a word, at the topic's own rate, that every group is given.


def wording(
    model: TopicModel,
    documents: AnyDocuments | View,
    topic: int | str,
    by: str,
    *,
    n: int = 10,
    cluster: str | None = None,
    n_periods: int = 6,
    q_value: float = 0.05,
) -> pd.DataFrame:
    """Up to `n` words for each group that it uses more than the other documents do in this topic, surest first.

    `count` is the group's tokens of the word in the topic. `probability` is the word's in the group's part of the
    topic, `elsewhere` is that in the rest, and `ratio` is the one over the other. These three are shrunk.

    Args:
        by: A column of groups, with one or several in a cell. Numbers and dates are cut into round periods.
        cluster: A column, such as the author, whose documents are not independent of each other.
        n_periods: About how many periods at most.
        q_value: The false discovery rate, over all groups and words. With 1, words are listed however unsure.
    """
    number = topic_number(model, topic)
    return Usage(View.of(model, documents), by, cluster, n_periods).table(number, n, q_value)


class Usage:
    """What the topics of one corpus and column share."""

    def __init__(self, view: View, by: str, cluster: str | None = None, n_periods: int = 6) -> None:
        checks.require(view.model.is_probabilistic, f"{type(view.model).__name__} has no p(topic | word). Use LDA.")
        metadata = view.corpus.metadata
        column = column_of(metadata, by)
        if cluster is None:
            units = Sources.of(view.corpus, view.doc_topic).copies([str(column.name)])
            self._part_of_original = 1 / np.bincount(units)[units][view.corpus._source_numbers]
            units = units[view.corpus._source_numbers]
        else:
            self._part_of_original = np.ones(len(column))
            units = pd.factorize(as_strings(column_of(metadata, cluster)))[0]
        members = Members.of(cut(column.where(view.usable & (units >= 0)), n_periods).starts)
        checks.require(len(members.names) > 1, f"{by!r} needs two or more groups whose documents have words.")
        n_bytes = 100.0 * len(members.names) * len(view.corpus.vocabulary)
        checks.enough_memory(n_bytes, f"The wording of {len(members.names):,} groups", "Use a column with fewer.")
        self._view = view
        self._groups = members.names
        self._layout = _Layout.of(members.matrix, units)
        self._over_probabilities = _over_probabilities(view)

    def table(self, topic: int, n: int = 10, q_value: float = 0.05) -> pd.DataFrame:
        n = checks.whole_number("n", n, 1)
        q_value = checks.number("q_value", q_value, 0, 1)
        words, columns, scores = self.tests(topic)
        is_listed = (columns["ratio"] >= LEAST_RATIO) & (columns["q_value"] <= q_value)
        best = [np.flatnonzero(listed)[largest(own[listed], n)] for own, listed in zip(scores, is_listed, strict=True)]
        groups = np.repeat(np.arange(len(best)), list(map(len, best)))
        chosen = np.concatenate(best)
        spelled = pd.Series([self._view.corpus.vocabulary[word] for word in words[chosen]], dtype="str")
        table = pd.DataFrame({"group": self._groups[groups], "word": spelled})
        return table.assign(**{name: values[groups, chosen] for name, values in columns.items()})

    def tests(self, topic: int) -> tuple[np.ndarray, dict[str, np.ndarray], np.ndarray]:
        """The words that are tested and, as groups x words, the columns of the table and the z scores."""
        words, counts = self._counts_in(topic)
        columns, scores = _compared(counts, self._layout)
        columns["p_value"] = stats.norm.sf(scores)
        columns["q_value"] = q_values(columns["p_value"])
        return words, columns, scores

    def _counts_in(self, topic: int) -> tuple[np.ndarray, "_Counts"]:
        """The words to test, and their expected counts."""
        view = self._view
        shares = view.shares[:, topic].astype(float)
        if view.background_shares is not None:
            shares *= 1 - view.background_shares
        counts = sparse.diags(shares) @ self._over_probabilities @ sparse.diags(view.topic_word[topic].astype(float))
        totals = matrices.column_totals(counts)
        # What a topic has of another topic's word has leaked from there, and tells of that topic's share.
        fit = totals / np.maximum(view.corpus.word_totals, 1)
        words = np.flatnonzero((self._part_of_original @ counts >= LEAST_COUNT) & (fit >= LEAST_FIT * fit.max()))
        return words, _Counts(counts[:, words], matrices.row_totals(counts))


def _over_probabilities(view: View) -> sparse.csr_matrix:
    """n_dw / p(w | d). Times p(z, w | d), it is the word's expected count in a topic."""
    pieces = []
    for rows, part in matrices.parts_of(view.corpus.counts):
        entries = part.tocoo()
        n_runs = 1 + entries.nnz * view.model.n_topics_ // CELLS_AT_ONCE
        runs = np.array_split(np.arange(entries.nnz), n_runs)
        sums = [view.joint(rows.start + entries.row[run], entries.col[run]).sum(axis=1, dtype=float) for run in runs]
        pieces.append(sparse.csr_matrix((_ratio(entries.data, np.concatenate(sums)), entries.coords), part.shape))
    return sparse.vstack(pieces, format="csr")


@dataclass(frozen=True)
class _Layout:
    """A unit is independent of the others: a document and its copies, or a cluster. A cell is its part in a group."""

    rows_of_units: sparse.csr_matrix
    rows_of_cells: sparse.csr_matrix
    cells_of_groups: sparse.csr_matrix
    unit_of_cell: np.ndarray

    @classmethod
    def of(cls, members: sparse.csr_matrix, units: np.ndarray) -> Self:
        rows, groups = members.nonzero()
        pairs, cells = np.unique([units[rows], groups], axis=1, return_inverse=True)
        included = np.unique(rows)
        return cls(
            rows_of_units=_sums(units[included], included, len(units)),
            rows_of_cells=_sums(cells, rows, len(units)),
            cells_of_groups=_sums(pairs[1], np.arange(pairs.shape[1]), pairs.shape[1]),
            unit_of_cell=pairs[0],
        )


@dataclass(frozen=True)
class _Counts:
    words: sparse.csr_matrix  # Of those that are tested.
    sizes: np.ndarray  # Each row's tokens in the topic, of any word.

    def summed(self, sums: sparse.csr_matrix) -> "_Counts":
        return _Counts(sums @ self.words, sums @ self.sizes)

    def at(self, rows: np.ndarray) -> "_Counts":
        return _Counts(self.words[rows], self.sizes[rows])

    def residual_products(self, other: "_Counts", rates: np.ndarray, sums: sparse.csr_matrix) -> np.ndarray:
        """Sums over rows of (words - sizes * rates) times the other's, multiplied out so that they stay sparse."""
        both = (sums @ self.words.multiply(other.words)).toarray()
        mixed = (sums @ (sparse.diags(other.sizes) @ self.words + sparse.diags(self.sizes) @ other.words)).toarray()
        return both - rates * mixed + rates**2 * (sums @ (self.sizes * other.sizes))[:, None]


def _compared(counts: _Counts, layout: _Layout) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Groups x words: the columns of the table, and the z of a score test."""
    units = counts.summed(layout.rows_of_units)
    cells = counts.summed(layout.rows_of_cells)
    groups = cells.summed(layout.cells_of_groups)
    totals = matrices.column_totals(units.words)
    rates = _ratio(totals, units.sizes.sum())
    parts = _ratio(groups.sizes, units.sizes.sum())[:, None]
    observed = groups.words.toarray()
    expected = parts * totals

    # A unit adds (its cell's residual - part * its whole residual) to the group's excess.
    of_units = units.residual_products(units, rates, sparse.csr_matrix(np.ones(len(units.sizes))))
    of_cells = cells.residual_products(cells, rates, layout.cells_of_groups)
    crossed = cells.residual_products(units.at(layout.unit_of_cell), rates, layout.cells_of_groups)
    own_variances = of_cells - 2 * parts * crossed + parts**2 * of_units
    # By its own variance, one document that repeats a word proves nothing. By the pooled one, nor do few that lack it.
    spread = np.maximum(of_units, totals)
    variances = np.maximum(own_variances, parts * (1 - parts) * spread).clip(min=0)
    scores = _ratio(observed - expected, np.sqrt(variances))

    prior = SHRINKAGE * _ratio(spread, totals)  # A word that comes in bursts has fewer independent uses.
    probability = rates * _ratio(observed + prior, expected + prior)
    elsewhere = rates * _ratio(totals - observed + prior, totals - expected + prior)
    ratio = _ratio(probability, elsewhere)
    return {"count": observed, "probability": probability, "elsewhere": elsewhere, "ratio": ratio}, scores


def _sums(targets: np.ndarray, sources: np.ndarray, n_sources: int) -> sparse.csr_matrix:
    """The matrix that adds each source row to its target."""
    return sparse.csr_matrix((np.ones(len(sources)), (targets, sources)), (targets.max() + 1, n_sources))


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, np.inf)
