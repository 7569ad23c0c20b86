"""Topics by metadata: groups, time, and differences with intervals.

The unit is always the source document. Its passages are not independent, so they are rolled up first.
"""

import logging
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.corpus.columns import find_column
from topoi.explore.design import design_of, is_quantity
from topoi.explore.view import View
from topoi.measures.ranking import as_distributions, largest
from topoi.measures.regression import Estimates, moments, q_values, regress
from topoi.models import tables
from topoi.models.base import TopicModel
from topoi.models.fit import Scored, Shares
from topoi.models.inputs import AnyDocuments

logger = logging.getLogger(__name__)

LEVEL = 0.95
PERIODS = {"D": 1, "W": 7, "M": 30, "Q": 91, "Y": 365}  # In days.


def profiles(model: TopicModel, documents: AnyDocuments | View, by: str) -> pd.DataFrame:
    """Each group's mean `share` of each topic, with a 95% interval and its number of documents."""
    shares, metadata = _by_source(View.of(model, documents), [by])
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
    shares, metadata = _by_source(View.of(model, documents), [time])
    times = metadata[time]
    n_periods = checks.whole_number("n_periods", n_periods, 1)
    checks.require(is_quantity(times), f"{time!r} must hold years, numbers or dates such as 2024-12-31.")
    if times.nunique() > n_periods and times.dtype.kind == "M":
        days = (times.max() - times.min()).days / n_periods
        period = next((name for name, length in PERIODS.items() if length >= days), None)
        times = times.dt.tz_localize(None).dt.to_period(period).dt.start_time if period else times.dt.year
    if times.nunique() > n_periods and times.dtype.kind != "M":
        least = (times.max() - times.min()) / n_periods
        round_widths = 10.0 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
        width = next(step for step in round_widths if step >= least)
        times = (times // width * width).astype(times.dtype if width >= 1 else float)
    return _means(model, shares, times.rename("period"))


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

    What the data cannot tell is NaN, such as the p-value of a group with one document. `q_value` is the false
    discovery rate over the whole table.

    Args:
        by: A column of groups, each compared with `baseline`, by default the largest. For numbers or
            dates, the difference is along a smooth curve, from their 10th to their 90th percentile.
        holding: Columns to hold fixed. Numbers and dates are held as smooth curves.
        cluster: A column, such as the author, whose documents are not independent of each other.
    """
    held = [holding] if isinstance(holding, str) else list(holding)
    shares, metadata = _by_source(View.of(model, documents), [by, *held, *filter(None, [cluster])])
    clusters = pd.factorize(metadata[cluster].astype(str))[0] if cluster else np.arange(len(shares))
    design = design_of(metadata[by], [metadata[name] for name in held], baseline, clusters)
    estimates = regress(shares, design.levels, design.covariates, design.contrasts, clusters)
    widest = np.ptp(_bounds(shares))
    p_values = estimates.p_values()
    # A sure difference may overshoot what shares allow by a little. An unsure one that does is an extrapolation.
    possible = (np.abs(estimates.values) <= widest) | (p_values < 1 - LEVEL)
    supported = design.overlapping[:, None] & possible
    checks.require(
        supported.any(),
        f"The effect of {by!r} cannot be told apart. It needs more values, groups that overlap in what is held "
        "fixed, or less held fixed.",
    )
    bounded = np.clip([estimates.values, *estimates.interval(LEVEL)], -widest, widest)
    values, low, high, p_values = np.where(supported, [*bounded, p_values], np.nan)
    _explain_gaps(design.comparisons, values, p_values)
    columns = {"difference": values, "low": low, "high": high, "p_value": p_values, "q_value": q_values(p_values)}
    topics = np.repeat(np.arange(shares.shape[1]), len(design.comparisons))
    table = pd.DataFrame({"topic": topics, "name": [model.topic_names_[topic] for topic in topics]})
    table["comparison"] = design.comparisons * shares.shape[1]
    return table.assign(**{name: column.T.ravel() for name, column in columns.items()})


def _explain_gaps(comparisons: list[str], values: np.ndarray, p_values: np.ndarray) -> None:
    gaps = {
        "no difference, since the groups do not overlap in what is held fixed": np.isnan(values),
        "no p-value, since too few independent documents show their spread": np.isnan(p_values) & ~np.isnan(values),
    }
    for cause, missing in gaps.items():
        if missing.any():
            example = comparisons[missing.sum(axis=1).argmax()]
            logger.warning("%d of %d rows have %s, as in %r.", missing.sum(), missing.size, cause, example)


def _bounds(shares: np.ndarray) -> tuple[float, float]:
    """The least and the most that a share can be. LSA's coordinates are not shares."""
    return (0, 1) if shares.min() >= 0 and shares.max() <= 1 + 1e-6 else (-np.inf, np.inf)


def _by_source(view: View, names: list[str]) -> tuple[np.ndarray, pd.DataFrame]:
    """The shares and the named columns of the documents that have words and all those values."""
    corpus = view.corpus
    shares = view.doc_topic
    lengths = view.corpus.lengths
    metadata = pd.DataFrame(
        {name: corpus.metadata[find_column(corpus.metadata, name, "The metadata")] for name in names}
    )
    if corpus.sources is not None:
        scored = tables.by_source(Scored.of(corpus, Shares(shares)))
        lengths = scored.lengths
        shares = scored.shares
        metadata = metadata.iloc[np.unique(corpus.source_numbers, return_index=True)[1]]
    complete = (lengths > 0) & metadata.notna().all(axis=1).to_numpy()
    checks.require(complete.any(), f"No document has both words and a value for {', '.join(names)}.")
    return shares[complete], metadata[complete].reset_index(drop=True)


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
    low, high = np.clip(estimates.interval(LEVEL), *_bounds(shares))
    table = means.stack().rename("share").reset_index().assign(low=low.ravel(), high=high.ravel())
    table.insert(2, "name", [model.topic_names_[topic] for topic in table["topic"]])
    return table.assign(n_documents=np.repeat(sizes.to_numpy(), shares.shape[1]))
