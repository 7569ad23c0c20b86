"""Topics by metadata: groups, time, and differences with intervals.

The unit is always the source document. Its passages are not independent, so they are rolled up first.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.explore.grids import span_of, spelled
from topoi.explore.regression import Regression
from topoi.explore.sample import LEVEL, Sample, explain_gaps
from topoi.explore.view import View
from topoi.measures.ranking import as_distributions, largest
from topoi.metadata.formulas import Formula
from topoi.metadata.round_periods import in_periods
from topoi.metadata.values import is_quantity, row_numbers, values_of
from topoi.metadata.variables import FactorVariable, SplineVariable, Variable
from topoi.models.base import TopicModel
from topoi.models.inputs import AnyDocuments

MOST_GROUPS = 500
MOST_DEGREES = 25  # Of freedom, in a curve.


def profiles(model: TopicModel, documents: AnyDocuments | View, by: str) -> pd.DataFrame:
    """Each group's mean `share` of each topic, with a 95% interval and its number of documents."""
    sample = Sample.of(View.of(model, documents), [by], is_unshrunk=False)
    groups = sample.metadata[by].rename("group")
    if groups.dtype == object:  # A list is a group of its own.
        groups = groups.map(lambda cell: cell if pd.api.types.is_scalar(cell) else "; ".join(values_of(cell)))
    return _means(sample, groups)


def similar_groups(
    model: TopicModel, documents: AnyDocuments | View, by: str, group: Hashable, n: int = 10
) -> pd.DataFrame:
    """The groups, such as authors, whose mean shares are most like those of `group`."""
    means = profiles(model, documents, by).pivot(index="group", columns="topic", values="share")
    names = list(map(str, means.index))
    checks.require(str(group) in names, f"{by!r} has no group {group!r}. Its groups look like {names[0]!r}.")
    roots = normalize(np.sqrt(as_distributions(means.to_numpy())))
    own = names.index(str(group))
    similarities = roots @ roots[own]
    top = [other for other in largest(similarities, checks.whole_number("n", n, 1) + 1) if other != own][:n]
    return pd.DataFrame({"group": means.index[top], "similarity": similarities[top]})


def trends(model: TopicModel, documents: AnyDocuments | View, time: str, n_periods: int = 25) -> pd.DataFrame:
    """Like `profiles`, for up to about `n_periods` round periods of a column of years or dates."""
    sample = Sample.of(View.of(model, documents), [time], is_unshrunk=False)
    times = sample.metadata[time]
    n_periods = checks.whole_number("n_periods", n_periods, 1)
    checks.require(is_quantity(times), f"{time!r} must hold years, numbers or dates such as 2024-12-31.")
    return _means(sample, in_periods(times, n_periods).rename("period"))


def differences(
    model: TopicModel,
    documents: AnyDocuments | View,
    by: str,
    *,
    holding: str | Sequence[str] = (),
    cluster: str | None = None,
    baseline: Hashable = None,
) -> pd.DataFrame:
    """How each topic's share differs between groups, by linear regression, with robust 95% intervals.

    As in `effects`, the estimates are not shrunk by the model's prior.
    What the data cannot tell is NaN, such as the p-value of a group with one document. `q_value` is the false
    discovery rate over the whole table.

    Args:
        by: A column of groups, each compared with `baseline`, by default the largest. For numbers or
            dates, the difference is along a smooth curve, from their 10th to their 90th percentile.
        holding: Columns to hold fixed. Numbers and dates are held as smooth curves.
        cluster: A column, such as the author, whose documents are not independent of each other.
    """
    held = [holding] if isinstance(holding, str) else list(holding)
    sample = Sample.of(View.of(model, documents), [by, *held], cluster)
    apart = (
        f"The effect of {by!r} cannot be told apart. It needs more values, groups that overlap in what is held "
        "fixed, or less held fixed."
    )
    checks.require(by not in held, apart)
    cells = sample.metadata[by]
    compared = _curve(cells, sample) if is_quantity(cells) and baseline is None else _groups(cells, baseline)
    fixed = [sample.metadata[name] for name in held if sample.metadata[name].astype(str).nunique() > 1]
    variables = [compared, *(_curve(own, sample) if is_quantity(own) else _groups(own) for own in fixed)]
    terms = [[number] for number in range(len(variables))]
    regression = Regression(sample, Formula.of_terms("", variables, terms, sample.metadata))
    if isinstance(compared, FactorVariable):
        checks.require(len(compared.levels) > 1, apart)
        names = [f"{level} vs {compared.levels[0]}" for level in compared.levels[1:]]
        estimates = regression.differences([{}], by, compared.levels)
        for quantity in filter(is_quantity, fixed):
            is_apart = ~_overlap_baseline(quantity.rank().to_numpy(float), compared.codes(cells))
            estimates = replace(estimates, values=np.where(is_apart[1:, None], np.nan, estimates.values))
    else:
        ends = span_of(cells)
        names = ["{} from {} to {}".format(by, *_labels(ends))]
        estimates = regression.differences([{}], by, ends)
    columns = regression.tested(estimates)
    checks.require(not np.isnan(columns["estimate"]).all(), apart)
    no_overlap = "no difference, since the groups do not overlap in what is held fixed"
    explain_gaps(names, columns["estimate"], columns["p_value"], no_overlap)
    return sample.table(pd.DataFrame({"comparison": names}), columns).rename(columns={"estimate": "difference"})


def _means(sample: Sample, groups: pd.Series) -> pd.DataFrame:
    """The table of `profiles`, with a row for each group and topic."""
    codes, names = pd.factorize(groups, sort=True)
    estimates = sample.means(codes)
    low, high = np.clip(estimates.interval(LEVEL), *sample.bounds)
    sizes = np.broadcast_to(np.bincount(codes)[:, None], low.shape)
    columns = {"share": estimates.values, "low": low, "high": high, "n_documents": sizes}
    table = sample.table(pd.DataFrame({groups.name: names}), columns)
    by_group = np.arange(len(table)).reshape(-1, len(names)).T.ravel()
    return table.iloc[by_group][[groups.name, "topic", "name", *columns]].reset_index(drop=True)


def _groups(cells: pd.Series, baseline: Hashable = None) -> FactorVariable:
    """The baseline is by default the largest."""
    numbers = row_numbers(cells.to_frame())
    checks.require(numbers.max() < MOST_GROUPS, f"{cells.name!r} has over {MOST_GROUPS} groups. Use fewer.")
    if baseline is None:
        in_order = FactorVariable.learned(cells)
        baseline = in_order.levels[np.bincount(np.maximum(in_order.codes(cells), 0)).argmax()]
    return FactorVariable.learned(cells, baseline)


def _curve(cells: pd.Series, sample: Sample) -> Variable:
    """If there are only a few values, each has its own mean."""
    checks.require(cells.nunique() > 1, f"{cells.name!r} has only one value, so there is nothing to compare.")
    # A cluster's documents at one value say no more about the curve than one does.
    n_points = row_numbers(pd.DataFrame({"value": cells, "cluster": sample.clusters})).max() + 1
    df = max(1, min(round(2 * n_points**0.25) + 2, n_points // 3 - 1, MOST_DEGREES))
    return SplineVariable.learned(cells, str(cells.name), df, degree=3)


def _labels(ends: list[Hashable]) -> list[str]:
    """Two values, with no time of day unless they would then look equal."""
    in_full = list(map(spelled, ends))
    brief = [label.partition(" ")[0] for label in in_full]
    return in_full if brief[0] == brief[1] else brief


def _overlap_baseline(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A mask of the groups that share a span with the first, with documents of both in it."""
    grouped = pd.Series(values).groupby(groups)
    of_base = np.sort(values[groups == 0])
    has_base = np.searchsorted(of_base, grouped.max(), side="right") > np.searchsorted(of_base, grouped.min())
    within_base = (values >= of_base[0]) & (values <= of_base[-1])
    return has_base & (np.bincount(groups, within_base) > 0)
