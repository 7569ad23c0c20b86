"""One formula for all topics: its coefficients, the shares that it predicts, and contrasts between those."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Self

import numpy as np
import pandas as pd

from topoi import checks
from topoi.explore.design import Design, span_of
from topoi.explore.sample import LEVEL, Sample, explain_gaps
from topoi.explore.view import View
from topoi.measures.regression import q_values
from topoi.metadata.formula_syntax import columns_in
from topoi.metadata.formulas import Formula
from topoi.metadata.names import find_column
from topoi.metadata.variables import FactorVariable, SharedVariable
from topoi.models.base import TopicModel
from topoi.models.inputs import AnyDocuments
from topoi.selection.stability import Stability

Grid = str | Sequence[str] | Mapping[str, Sequence[Hashable]]  # Columns, or the values to give each.

MOST_TERMS = 1000
MOST_POINTS = 2000
LEAST_STABILITY = 0.6  # The share of other runs that must find a topic.
NO_ESTIMATE = "no estimate, since the documents cannot tell it from the other terms"


def effects(
    model: TopicModel,
    documents: AnyDocuments | View,
    formula: str,
    cluster: str | None = None,
    weights: str | None = None,
    *,
    stability: Stability | None = None,
) -> pd.DataFrame:
    """The coefficients of a linear regression of each topic's share on a formula, with robust 95% intervals.

    The intervals include the uncertainty of each document's shares, and the estimates are not shrunk by the model's
    prior. `q_value` is the false discovery rate over the whole table. The intercept is not tested.

    Args:
        formula: Such as `"~ treatment * party + s(day)"`.
        cluster: A column, such as the author, whose documents are not independent of each other.
        weights: A column of weights, such as a survey's.
        stability: The result of `topoi.stability`. It adds the column `unstable`, which marks the topics that other
            runs often do not find.
    """
    regression = _Regression.of(model, documents, formula, cluster, weights)
    terms = regression.formula.terms
    estimates = regression.sample.estimates(regression.design(regression.coefficients(), terms))
    low, high = estimates.interval(LEVEL)
    explain_gaps(terms, estimates.values, low, NO_ESTIMATE)
    p_values = estimates.p_values()
    p_values[0] = np.nan  # That a share is above zero is no finding, and would lower the q-values of the rest.
    columns = {"estimate": estimates.values, "low": low, "high": high, "p_value": p_values}
    table = regression.sample.table(pd.DataFrame({"term": terms}), {**columns, "q_value": q_values(p_values)})
    return _marked(table, model, stability)


def predicted_shares(
    model: TopicModel,
    documents: AnyDocuments | View,
    formula: str,
    over: Grid | None = None,
    *,
    cluster: str | None = None,
    weights: str | None = None,
    n_points: int = 50,
    stability: Stability | None = None,
) -> pd.DataFrame:
    """Each topic's mean `share`, were all documents given some values and left as they are in the other columns.

    Args:
        over: The columns to vary, by default the formula's first, or a dict of the values to give them. Groups take
            each value. The first column of numbers or dates takes up to `n_points`, and any other takes three.

    The other arguments are those of `effects`.
    """
    regression = _Regression.of(model, documents, formula, cluster, weights)
    over = regression.formula.columns[:1] if over is None else over
    points = regression.grid(over, checks.whole_number("n_points", n_points, 2))
    labels = list(map(_label, points))
    estimates = regression.sample.estimates(regression.design(regression.mean_rows(points), labels))
    share, low, high = np.clip([estimates.values, *estimates.interval(LEVEL)], *regression.sample.bounds)
    explain_gaps(labels, share, low, NO_ESTIMATE)
    table = regression.sample.table(pd.DataFrame(points), {"share": share, "low": low, "high": high})
    return _marked(table, model, stability)


def contrasts(
    model: TopicModel,
    documents: AnyDocuments | View,
    formula: str,
    by: str,
    *,
    values: Sequence[Hashable] | None = None,
    within: Grid = (),
    cluster: str | None = None,
    weights: str | None = None,
    stability: Stability | None = None,
) -> pd.DataFrame:
    """Differences between the shares that a formula predicts for values of the column `by`, with tests.

    Args:
        values: The baseline, and then the values to compare with it. By default they are all groups, or the 10th and
            the 90th percentile of numbers or dates.
        within: Other columns, or a dict of their values, at each of which to compare. Numbers and dates take three.

    The other arguments are those of `effects`.
    """
    regression = _Regression.of(model, documents, formula, cluster, weights)
    by = regression.column(by)
    compared = regression.checked(by, values) if values is not None else regression.ends_of(by)
    checks.require(len(compared) > 1, f"A contrast needs two or more values of {by!r}.")
    points = regression.grid(within, n_points=None)
    checks.require(by not in points[0], f"{by!r} cannot be compared within itself. Name another column.")
    rows = regression.mean_rows([{**point, by: value} for point in points for value in compared])
    rows = rows.reshape(len(points), len(compared), -1)
    names = [f"{_spelled(value)} vs {_spelled(compared[0])}" for value in compared[1:]]
    labels = pd.DataFrame([{**point, "comparison": name} for point in points for name in names])
    design = regression.design(np.concatenate(rows[:, 1:] - rows[:, :1]), names * len(points))
    columns = regression.sample.differences(design)
    explain_gaps(design.comparisons, columns["estimate"], columns["p_value"], NO_ESTIMATE)
    return _marked(regression.sample.table(labels, columns), model, stability)


@dataclass(frozen=True)
class _Regression:
    sample: Sample
    formula: Formula

    @classmethod
    def of(
        cls, model: TopicModel, documents: AnyDocuments | View, text: str, cluster: str | None, weights: str | None
    ) -> Self:
        view = View.of(model, documents)
        sample = Sample.of(view, columns_in(text, view.corpus.metadata), cluster, weights)
        formula = Formula.learned(text, sample.metadata)
        checks.require(
            len(formula.terms) <= min(MOST_TERMS, len(sample.shares)),
            f"The formula has {len(formula.terms):,} terms for {len(sample.shares):,} documents. It can have no more "
            f"than there are documents, nor over {MOST_TERMS:,}. Merge rare groups, or give that column as cluster.",
        )
        return cls(sample, formula)

    def design(self, contrasts: np.ndarray, labels: list[str]) -> Design:
        matrix = self.formula.matrix(self.sample.metadata)
        return Design(np.zeros(len(matrix), int), matrix[:, 1:], contrasts, labels, np.ones(len(labels), bool))

    def coefficients(self) -> np.ndarray:
        """A contrast for each term. Authors and tags have no baseline, so each is compared with the mean document."""
        numbers = {term: number for number, term in enumerate(self.formula.terms)}
        contrasts = np.eye(len(self.formula.terms))
        for variable, means in zip(self.formula.variables, self.formula.means, strict=True):
            if isinstance(variable, SharedVariable) and variable.names[0] in numbers:
                own = [numbers[name] for name in variable.names]
                contrasts[np.ix_(own, own)] -= means
                contrasts[0, own] += means
        return contrasts

    def mean_rows(self, points: list[dict[str, Hashable]]) -> np.ndarray:
        """For each point, the mean row of the design matrix when all documents have its values."""
        others = self.sample.metadata[[name for name in self.formula.columns if name not in points[0]]]
        # Documents that agree in the other columns share a row.
        keys = pd.util.hash_pandas_object(others.astype(str), index=False) if others.size else np.zeros(len(others))
        _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True)
        sizes = np.bincount(codes, self.sample.weights)
        distinct = others.iloc[firsts]
        return np.array([sizes @ self.formula.matrix(distinct.assign(**point)) for point in points]) / sizes.sum()

    def grid(self, over: Grid, n_points: int | None) -> list[dict[str, Hashable]]:
        """Every combination of values. Only the first quantity takes `n_points`."""
        axes: dict[str, list[Hashable]] = {}
        for name in [over] if isinstance(over, str) else over:
            column = self.column(name)
            if isinstance(over, Mapping):
                axes[column] = self.checked(column, over[name])
            elif groups := self._groups_of(column):
                axes[column] = groups
            else:
                axes[column] = _steps(self.sample.metadata[column], n_points)
                n_points = None
        size = prod(map(len, axes.values()))
        checks.require(size <= MOST_POINTS, f"That is {size:,} sets of values, over {MOST_POINTS:,}. Vary fewer.")
        return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]

    def column(self, name: str) -> str:
        return find_column(self.formula.columns, name, "The formula")

    def ends_of(self, column: str) -> list[Hashable]:
        cells = self.sample.metadata[column]
        return self._groups_of(column) or cells.iloc[list(span_of(cells))].tolist()

    def checked(self, column: str, values: Sequence[Hashable]) -> list[Hashable]:
        """The formula would take an unknown value for the mean, which is no answer to a question about that value."""
        listed = checks.as_list(f"The values of {column!r}", values)
        checks.require(listed, f"Give one or more values of {column!r}.")
        for variable in (variable for variable in self.formula.variables if variable.column == column):
            encoded = variable.encoded(pd.Series(listed, name=column))
            is_known = encoded.sum(axis=1) > 0 if isinstance(variable, SharedVariable) else ~np.isnan(encoded[:, 0])
            example = _spelled(self.sample.metadata[column].iloc[0])
            unknown = listed[is_known.argmin()]
            checks.require(is_known.all(), f"{column!r} has no value {unknown!r}. Its values look like {example!r}.")
        return listed

    def _groups_of(self, column: str) -> list[Hashable]:
        """Empty for a quantity."""
        for variable in self.formula.variables:
            if variable.column == column and isinstance(variable, FactorVariable | SharedVariable):
                return list(variable.levels)
        return []


def _steps(cells: pd.Series, n_points: int | None) -> list[Hashable]:
    """Even steps from the least to the most or, with no `n_points`, the 10th, 50th and 90th percentile."""
    if cells.nunique() <= (n_points or 3):
        return cells.drop_duplicates().sort_values().tolist()
    if n_points is None:
        return cells.quantile([0.1, 0.5, 0.9], interpolation="nearest").drop_duplicates().tolist()
    if cells.dtype.kind == "M":
        return pd.date_range(cells.min(), cells.max(), periods=n_points).tolist()
    return np.linspace(cells.min(), cells.max(), n_points).tolist()


def _spelled(value: Hashable) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


def _label(point: dict[str, Hashable]) -> str:
    return ", ".join(f"{name} = {_spelled(value)}" for name, value in point.items())


def _marked(table: pd.DataFrame, model: TopicModel, stability: Stability | None) -> pd.DataFrame:
    if stability is None:
        return table
    checks.require(
        isinstance(stability, Stability) and len(stability.topics) == model.n_topics_,
        "stability must be the result of topoi.stability for this model.",
    )
    found = stability.topics["stability"].to_numpy()
    return table.assign(unstable=found[table["topic"]] < LEAST_STABILITY)
