"""Topics by metadata: groups, time, and differences with intervals.

The unit is always the source document. Its passages are not independent, so they are rolled up first.
"""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.core.inputs import AnyDocuments
from topoi.explore.regression.adjustment import adjusted_formula, lack_overlap
from topoi.explore.regression.estimates import Regression
from topoi.explore.regression.grids import Axes, spelled
from topoi.explore.regression.observations import LEVEL, Sample, explain_gaps
from topoi.explore.scored_corpus import View
from topoi.metadata.calendar_periods import cut
from topoi.metadata.column_types import is_quantity, values_of
from topoi.metadata.formulas.variables import FactorVariable, Variable
from topoi.metrics.ranking import as_distributions, largest
from topoi.models.base import TopicModel

_CONFOUNDED = (
    "The effect of {!r} cannot be told apart. It needs more values, groups that overlap in what is held fixed, or less "
    "held fixed."
)
_NO_OVERLAP = "no difference, since the groups do not overlap in what is held fixed"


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
    return _means(sample, cut(times, n_periods).starts.rename("period"))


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
    checks.require(by not in held, _CONFOUNDED.format(by))
    formula = adjusted_formula(sample, by, held, baseline)
    values = Axes(formula, sample.metadata).ends_of(by)
    checks.require(len(values) > 1, _CONFOUNDED.format(by))
    regression = Regression(sample, formula)
    estimates = regression.differences([{}], by, values).without(lack_overlap(formula, sample.metadata))
    columns = regression.tested(estimates)
    checks.require(not np.isnan(columns["estimate"]).all(), _CONFOUNDED.format(by))
    names = _comparisons(formula.variables[0], values)
    explain_gaps(names, columns["estimate"], columns["p_value"], _NO_OVERLAP)
    return sample.table(pd.DataFrame({"comparison": names}), columns).rename(columns={"estimate": "difference"})


def _comparisons(compared: Variable, values: list[Hashable]) -> list[str]:
    """The ends of a curve have no time of day, unless they would then look equal."""
    if isinstance(compared, FactorVariable):
        return [f"{level} vs {values[0]}" for level in values[1:]]
    in_full = list(map(spelled, values))
    brief = [label.partition(" ")[0] for label in in_full]
    first, last = in_full if brief[0] == brief[1] else brief
    return [f"{compared.column} from {first} to {last}"]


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
