"""Topics by metadata: groups, time, and differences with intervals.

The unit is always the source document. Its passages are not independent, so they are rolled up first.
"""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.explore.design import design_of
from topoi.explore.sample import LEVEL, Sample, bounds_of, by_source, explain_gaps
from topoi.explore.view import View
from topoi.measures.ranking import as_distributions, largest
from topoi.measures.regression import Estimates, moments
from topoi.metadata.round_periods import in_periods
from topoi.metadata.values import is_quantity
from topoi.models.base import TopicModel
from topoi.models.inputs import AnyDocuments


def profiles(model: TopicModel, documents: AnyDocuments | View, by: str) -> pd.DataFrame:
    """Each group's mean `share` of each topic, with a 95% interval and its number of documents."""
    view = View.of(model, documents)
    shares, metadata = by_source(view, view.doc_topic, [by])
    return _means(model, shares, metadata[by].rename("group"))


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
    view = View.of(model, documents)
    shares, metadata = by_source(view, view.doc_topic, [time])
    times = metadata[time]
    n_periods = checks.whole_number("n_periods", n_periods, 1)
    checks.require(is_quantity(times), f"{time!r} must hold years, numbers or dates such as 2024-12-31.")
    return _means(model, shares, in_periods(times, n_periods).rename("period"))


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
    design = design_of(sample.metadata[by], [sample.metadata[name] for name in held], baseline, sample.clusters)
    columns = sample.differences(design)
    checks.require(
        not np.isnan(columns["estimate"]).all(),
        f"The effect of {by!r} cannot be told apart. It needs more values, groups that overlap in what is held "
        "fixed, or less held fixed.",
    )
    no_overlap = "no difference, since the groups do not overlap in what is held fixed"
    explain_gaps(design.comparisons, columns["estimate"], columns["p_value"], no_overlap)
    table = sample.table(pd.DataFrame({"comparison": design.comparisons}), columns)
    return table.rename(columns={"estimate": "difference"})


def _means(model: TopicModel, shares: np.ndarray, groups: pd.Series) -> pd.DataFrame:
    grouped = pd.DataFrame(shares).rename_axis(columns="topic").groupby(groups, observed=True)
    means = grouped.mean()
    sizes = grouped.size()
    counts = sizes.to_numpy(dtype=float)[:, None]
    residuals = shares - grouped.transform("mean").to_numpy()
    second, third = moments(residuals)
    own_thirds = pd.DataFrame(residuals**3).groupby(groups, observed=True).sum().to_numpy() / counts**3
    degrees = np.where(counts > 1, counts - 1, np.nan)
    errors = grouped.sem().to_numpy()
    estimates = Estimates(means.to_numpy(), errors, degrees, second / counts, third / counts**2, own_thirds)
    low, high = np.clip(estimates.interval(LEVEL), *bounds_of(shares))
    table = means.stack().rename("share").reset_index().assign(low=low.ravel(), high=high.ravel())
    table.insert(2, "name", [model.topic_names_[topic] for topic in table["topic"]])
    return table.assign(n_documents=np.repeat(sizes.to_numpy(), shares.shape[1]))
