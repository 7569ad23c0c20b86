"""Topics by metadata: groups, time, and differences with intervals.

The unit is always the source document. Its passages are not independent, so they are rolled up first.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.corpus.columns import find_column
from topoi.explore.view import View
from topoi.measures.ranking import as_distributions, largest
from topoi.models import tables
from topoi.models.base import TopicModel

LEVEL = 0.95
MOST_TERMS = 500
PERIODS = {"D": 1, "W": 7, "M": 30, "Q": 91, "Y": 365}  # In days.


def profiles(model: TopicModel, documents: Any, by: str) -> pd.DataFrame:
    """Each group's mean `share` of each topic, with a 95% interval and its number of documents."""
    shares, metadata = _by_source(View.of(model, documents), [by])
    return _means(model, shares, metadata[by].rename("group"))


def similar_groups(model: TopicModel, documents: Any, by: str, group: Any, n: int = 10) -> pd.DataFrame:
    """The groups, such as authors, whose mean shares are most like those of `group`."""
    means = profiles(model, documents, by).pivot(index="group", columns="topic", values="share")
    names = list(map(str, means.index))
    checks.require(str(group) in names, f"{by!r} has no group {group!r}. Its groups look like {names[0]!r}.")
    roots, own = normalize(np.sqrt(as_distributions(means.to_numpy()))), names.index(str(group))
    similarities = roots @ roots[own]
    top = [other for other in largest(similarities, checks.whole_number("n", n, 1) + 1) if other != own][:n]
    return pd.DataFrame({"group": means.index[top], "similarity": similarities[top]})


def trends(model: TopicModel, documents: Any, time: str, n_periods: int = 25) -> pd.DataFrame:
    """Like `profiles`, for up to about `n_periods` round periods of a column of years or dates."""
    shares, metadata = _by_source(View.of(model, documents), [time])
    times, n_periods = metadata[time], checks.whole_number("n_periods", n_periods, 1)
    checks.require(is_quantity(times), f"{time!r} must hold years, numbers or dates such as 2024-12-31.")
    if times.nunique() > n_periods and times.dtype.kind == "M":
        days = (times.max() - times.min()).days / n_periods
        period = next((name for name, length in PERIODS.items() if length >= days), None)
        times = times.dt.tz_localize(None).dt.to_period(period).dt.start_time if period else times.dt.year
    if times.nunique() > n_periods and times.dtype.kind != "M":
        least = (times.max() - times.min()) / n_periods
        width = next(step for step in 10.0 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10]) if step >= least)
        times = (times // width * width).astype(times.dtype if width >= 1 else float)
    return _means(model, shares, times.rename("period"))


def differences(
    model: TopicModel,
    documents: Any,
    by: str,
    *,
    holding: str | Sequence[str] = (),
    cluster: str | None = None,
    baseline: Any = None,
) -> pd.DataFrame:
    """How each topic's share differs between groups, by linear regression, with robust 95% intervals.

    Args:
        by: A column of groups, each compared with `baseline`, by default the largest. For numbers or
            dates, the difference is for one unit or one year more.
        holding: Columns to hold fixed.
        cluster: A column, such as the author, whose documents are not independent of each other.
    """
    from statsmodels.regression.linear_model import OLS  # Slow to import, and needed only here.

    held = [holding] if isinstance(holding, str) else list(holding)
    shares, metadata = _by_source(View.of(model, documents), [by, *held, *filter(None, [cluster])])
    compared = _terms(metadata[by], baseline)
    design = np.column_stack([compared, *(_terms(metadata[name], None) for name in held), np.ones(len(shares))])
    checks.require(
        compared.size and np.linalg.matrix_rank(design) == design.shape[1] < len(design),
        f"The effect of {by!r} cannot be told apart. It needs more values or documents, or less held fixed.",
    )
    errors: dict[str, Any] = {"cov_type": "HC3"}
    if cluster:
        checks.require(metadata[cluster].nunique() > 2, f"{cluster!r} must have at least three clusters.")
        errors = {"cov_type": "cluster", "cov_kwds": {"groups": pd.factorize(metadata[cluster])[0]}}
    elif (np.sum(np.linalg.qr(design)[0] ** 2, axis=1) > 1 - 1e-9).any():
        errors = {}  # A group of one has no spread of its own, so all groups share theirs.
    rows = []
    for topic, outcome in enumerate(shares.T):
        fit = OLS(outcome, design).fit(use_t=True, **errors)
        results = zip(compared.columns, fit.params, *fit.conf_int(1 - LEVEL).T, fit.pvalues, strict=False)
        rows += [(topic, model.topic_names_[topic], *result) for result in results]
    return pd.DataFrame(rows, columns=["topic", "name", "comparison", "difference", "low", "high", "p_value"])


def is_quantity(column: pd.Series) -> bool:
    return column.dtype.kind in "iufM"


def _by_source(view: View, names: list[str]) -> tuple[np.ndarray, pd.DataFrame]:
    """The shares and the named columns of the documents that have words and all those values."""
    corpus, shares, lengths = view.corpus, view.doc_topic, view.corpus.lengths
    metadata = pd.DataFrame(
        {name: corpus.metadata[find_column(corpus.metadata, name, "The metadata")] for name in names}
    )
    if corpus.sources is not None:
        *_, lengths, shares = tables.roll_up(corpus.sources, corpus.statuses, lengths, shares)
        metadata = metadata.iloc[np.unique(corpus.source_numbers, return_index=True)[1]]
    complete = (lengths > 0) & metadata.notna().all(axis=1).to_numpy()
    checks.require(complete.any(), f"No document has both words and a value for {', '.join(names)}.")
    return shares[complete], metadata[complete].reset_index(drop=True)


def _means(model: TopicModel, shares: np.ndarray, groups: pd.Series) -> pd.DataFrame:
    grouped = pd.DataFrame(shares).rename_axis(columns="topic").groupby(groups, observed=True)
    means, sizes = grouped.mean(), grouped.size()
    margins = grouped.sem().mul(stats.t.ppf((1 + LEVEL) / 2, sizes - 1), axis=0)
    least = 0 if shares.min() >= 0 else None
    columns = {"share": means, "low": (means - margins).clip(lower=least), "high": means + margins}
    table = pd.DataFrame({name: values.stack() for name, values in columns.items()}).reset_index()
    table.insert(2, "name", [model.topic_names_[topic] for topic in table["topic"]])
    return table.assign(n_documents=np.repeat(sizes.to_numpy(), shares.shape[1]))


def _terms(column: pd.Series, baseline: Any) -> pd.DataFrame:
    if is_quantity(column) and baseline is None:
        dated = column.dtype.kind == "M"
        values = (column - column.min()).dt.total_seconds() / (365.25 * 86400) if dated else column.astype(float)
        return pd.DataFrame({"a year later" if dated else f"{column.name} + 1": values - values.mean()})
    names = column.astype(str)
    base = names.mode()[0] if baseline is None else str(baseline)
    checks.require((names == base).any(), f"{column.name!r} has no group {baseline!r}. Choose another baseline.")
    checks.require(names.nunique() <= MOST_TERMS, f"{column.name!r} has over {MOST_TERMS} groups. Use fewer.")
    return pd.get_dummies(names, dtype=float).drop(columns=base).add_suffix(f" vs {base}")
