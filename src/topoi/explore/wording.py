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
from topoi.core.estimator import require_model
from topoi.core.inference import CELLS_AT_ONCE
from topoi.core.inputs import AnyDocuments
from topoi.core.topic_names import topic_number
from topoi.engine import matrices
from topoi.explore.regression.source_documents import SourceDocuments
from topoi.explore.scored_corpus import ScoredCorpus
from topoi.metadata.calendar_periods import cut
from topoi.metadata.column_types import as_strings, column_of
from topoi.metadata.memberships import Members
from topoi.metrics.ranking import largest
from topoi.models.base import TopicModel
from topoi.statistics.least_squares import q_values, safe_divide

LEAST_COUNT = 5  # Tokens of a word in the topic, without those of copies. With fewer, it is not tested.
LEAST_FIT = 0.15  # The topic's mean part in a word's tokens, against the most that any word has.
LEAST_RATIO = 1.25  # In a large corpus, errors in the documents' shares make smaller differences look sure.
SHRINKAGE = 2  # Independent uses of a word, at the topic's own rate, that every group is given.


def wording(
    model: TopicModel,
    documents: AnyDocuments | ScoredCorpus,
    topic: int | str,
    by: str,
    n: int = 10,
    *,
    cluster: str | None = None,
    n_periods: int = 6,
    q_value: float = 0.05,
) -> pd.DataFrame:
    """Find the words that each group uses more than the other documents do, within one topic.

    A group that only talks more about the topic, in the same words, has none. A word needs five tokens in the topic
    and a `ratio` of 1.25 to be listed, and a group needs about ten documents for any word to be sure.

    Args:
        model: A fitted probabilistic model, such as `LDA`. It need not have been fitted with the metadata.
        documents: A `Corpus` or a data frame, with the column `by`.
        topic: The topic's number or name.
        by: A column of groups, with one or several in a cell. Numbers and dates are cut into round periods.
        n: The most words for each group.
        cluster: A column, such as the author, whose documents are not independent of each other.
        n_periods: About how many periods to make at most.
        q_value: The highest false discovery rate to list, so the table may be empty. With 1, unsure words are listed.

    Returns:
        A row for each `group` and `word`. Within a group, the surest word comes first. The other columns are:

        - `count`, the group's expected number of tokens of the word in the topic;
        - `probability`, the word's probability in the group's part of the topic, and `elsewhere`, that in the rest.
          Both are shrunk towards the topic's own;
        - `ratio`, the first of those divided by the second;
        - `p_value`, of a one-sided test, and `q_value`, the false discovery rate over all groups and words.

    Example:
        Suppose that the northern shop's customers say "socket" for "plug".

        >>> corpus = topoi.example_corpus()
        >>> reviews = corpus.metadata.assign(text=list(corpus.texts))
        >>> reviews.loc[reviews["shop"] == "north", "text"] = reviews["text"].str.replace("plug", "socket")
        >>> model = topoi.LDA(3).fit(reviews)
        >>> battery = model.predict(["The battery drains."])[0]
        >>> table = explore.wording(model, reviews, battery, "shop", n=1)
        >>> dict(zip(table["group"], table["word"]))
        {'north': 'socket', 'south': 'plug'}
    """
    require_model(model)
    number = topic_number(model, topic)
    return WordingComparison(ScoredCorpus.of(model, documents), by, cluster, n_periods).table(number, n, q_value)


class WordingComparison:
    """What the topics of one corpus and column share."""

    def __init__(self, scored: ScoredCorpus, by: str, cluster: str | None = None, n_periods: int = 6) -> None:
        checks.require(scored.model.is_probabilistic, f"{type(scored.model).__name__} has no p(topic | word). Use LDA.")
        metadata = scored.corpus.metadata
        column = column_of(metadata, by)
        if cluster is None:
            units = SourceDocuments.of(scored.corpus, scored.doc_topic).copies([str(column.name)])
            self._part_of_original = 1 / np.bincount(units)[units][scored.corpus.source_numbers]
            units = units[scored.corpus.source_numbers]
        else:
            self._part_of_original = np.ones(len(column))
            units = pd.factorize(as_strings(column_of(metadata, cluster)))[0]
        members = Members.of(cut(column.where(scored.usable & (units >= 0)), n_periods).starts)
        checks.require(len(members.names) > 1, f"{by!r} needs two or more groups whose documents have words.")
        n_bytes = 100.0 * len(members.names) * len(scored.corpus.vocabulary)
        checks.enough_memory(n_bytes, f"The wording of {len(members.names):,} groups", "Use a column with fewer.")
        self._scored = scored
        self._groups = members.names
        self._units = _SamplingUnits.of(members.matrix, units)
        self._over_probabilities = _over_probabilities(scored)

    def table(self, topic: int, n: int = 10, q_value: float = 0.05) -> pd.DataFrame:
        n = checks.whole_number("n", n, 1)
        q_value = checks.number("q_value", q_value, 0, 1)
        words, columns, scores = self.tests(topic)
        is_listed = (columns["ratio"] >= LEAST_RATIO) & (columns["q_value"] <= q_value)
        best = [np.flatnonzero(listed)[largest(own[listed], n)] for own, listed in zip(scores, is_listed, strict=True)]
        groups = np.repeat(np.arange(len(best)), list(map(len, best)))
        chosen = np.concatenate(best)
        spelled = pd.Series([self._scored.corpus.vocabulary[word] for word in words[chosen]], dtype="str")
        table = pd.DataFrame({"group": self._groups[groups], "word": spelled})
        return table.assign(**{name: values[groups, chosen] for name, values in columns.items()})

    def tests(self, topic: int) -> tuple[np.ndarray, dict[str, np.ndarray], np.ndarray]:
        """The words that are tested and, as groups x words, the columns of the table and the z scores."""
        words, counts = self._counts_in(topic)
        columns, scores = _compared(counts, self._units)
        columns["p_value"] = stats.norm.sf(scores)
        columns["q_value"] = q_values(columns["p_value"])
        return words, columns, scores

    def _counts_in(self, topic: int) -> tuple[np.ndarray, "_Counts"]:
        """The words to test, and their expected counts."""
        scored = self._scored
        shares = scored.shares[:, topic].astype(float)
        if scored.background_shares is not None:
            shares *= 1 - scored.background_shares
        counts = sparse.diags(shares) @ self._over_probabilities @ sparse.diags(scored.topic_word[topic].astype(float))
        totals = matrices.column_totals(counts)
        # What a topic has of another topic's word has leaked from there, and tells of that topic's share.
        fit = totals / np.maximum(scored.corpus.word_totals, 1)
        words = np.flatnonzero((self._part_of_original @ counts >= LEAST_COUNT) & (fit >= LEAST_FIT * fit.max()))
        return words, _Counts(counts[:, words], matrices.row_totals(counts))


def _over_probabilities(scored: ScoredCorpus) -> sparse.csr_matrix:
    """n_dw / p(w | d). Times p(z, w | d), it is the word's expected count in a topic."""
    pieces = []
    for rows, part in matrices.parts_of(scored.corpus.counts):
        entries = part.tocoo()
        n_runs = 1 + entries.nnz * scored.model.n_topics_ // CELLS_AT_ONCE
        runs = np.array_split(np.arange(entries.nnz), n_runs)
        sums = [scored.joint(rows.start + entries.row[run], entries.col[run]).sum(axis=1, dtype=float) for run in runs]
        pieces.append(sparse.csr_matrix((safe_divide(entries.data, np.concatenate(sums)), entries.coords), part.shape))
    return sparse.vstack(pieces, format="csr")


@dataclass(frozen=True)
class _SamplingUnits:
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


def _compared(counts: _Counts, sampling: _SamplingUnits) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Groups x words: the columns of the table, and the z of a score test."""
    units = counts.summed(sampling.rows_of_units)
    cells = counts.summed(sampling.rows_of_cells)
    groups = cells.summed(sampling.cells_of_groups)
    totals = matrices.column_totals(units.words)
    rates = safe_divide(totals, units.sizes.sum())
    parts = safe_divide(groups.sizes, units.sizes.sum())[:, None]
    observed = groups.words.toarray()
    expected = parts * totals

    # A unit adds (its cell's residual - part * its whole residual) to the group's excess.
    of_units = units.residual_products(units, rates, sparse.csr_matrix(np.ones(len(units.sizes))))
    of_cells = cells.residual_products(cells, rates, sampling.cells_of_groups)
    crossed = cells.residual_products(units.at(sampling.unit_of_cell), rates, sampling.cells_of_groups)
    own_variances = of_cells - 2 * parts * crossed + parts**2 * of_units
    # By its own variance, one document that repeats a word proves nothing. By the pooled one, nor do few that lack it.
    spread = np.maximum(of_units, totals)
    variances = np.maximum(own_variances, parts * (1 - parts) * spread).clip(min=0)
    scores = safe_divide(observed - expected, np.sqrt(variances))

    prior = SHRINKAGE * safe_divide(spread, totals)  # A word that comes in bursts has fewer independent uses.
    probability = rates * safe_divide(observed + prior, expected + prior)
    elsewhere = rates * safe_divide(totals - observed + prior, totals - expected + prior)
    ratio = safe_divide(probability, elsewhere)
    return {"count": observed, "probability": probability, "elsewhere": elsewhere, "ratio": ratio}, scores


def _sums(targets: np.ndarray, sources: np.ndarray, n_sources: int) -> sparse.csr_matrix:
    """The matrix that adds each source row to its target."""
    return sparse.csr_matrix((np.ones(len(sources)), (targets, sources)), (targets.max() + 1, n_sources))
