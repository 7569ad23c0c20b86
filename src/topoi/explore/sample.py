"""The rows of a regression on topics: source documents, with their shares and metadata.

A document's passages are not independent, so they are rolled up first.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from topoi import checks
from topoi.explore.design import Design
from topoi.explore.view import View
from topoi.measures.regression import Estimates, q_values, regress
from topoi.measures.unshrunk import unshrunk, without_background
from topoi.metadata.values import column_of
from topoi.models import tables
from topoi.models.fit import Scored, Shares
from topoi.models.reshaping import Merge

logger = logging.getLogger(__name__)

LEVEL = 0.95


@dataclass(frozen=True)
class Sample:
    names: list[str]  # Of the topics.
    shares: np.ndarray
    bounds: tuple[float, float]  # The least and the most that a true share can be.
    metadata: pd.DataFrame
    clusters: np.ndarray
    weights: np.ndarray | None

    @classmethod
    def of(cls, view: View, columns: Sequence[str], cluster: str | None = None, weights: str | None = None) -> Self:
        """With unshrunk shares, where the model has probabilities to find them by."""
        shares = unshrunk_shares(view) if view.model.is_probabilistic else view.doc_topic
        shares, metadata = by_source(view, shares, [*columns, *filter(None, [cluster, weights])])
        if weights:
            column = metadata[weights]
            is_valid = column.dtype.kind in "iuf" and column.between(0, np.inf, "left").all() and column.any()
            checks.require(is_valid, f"The weights in {weights!r} must be numbers, 0 or more, and not all 0.")
            counted = (column > 0).to_numpy(bool)
            shares, metadata = shares[counted], metadata[counted].reset_index(drop=True)
        clusters = pd.factorize(metadata[cluster].astype(str))[0] if cluster else np.arange(len(shares))
        row_weights = metadata[weights].to_numpy(float) if weights else None
        return cls(view.model.topic_names_, shares, bounds_of(view.doc_topic), metadata, clusters, row_weights)

    def estimates(self, design: Design) -> Estimates:
        return regress(self.shares, design.levels, design.covariates, design.contrasts, self.clusters, self.weights)

    def differences(self, design: Design) -> dict[str, np.ndarray]:
        """The columns of a table of differences in share, each as comparisons x topics."""
        estimates = self.estimates(design)
        widest = np.ptp(self.bounds)
        p_values = estimates.p_values()
        # A sure difference may overshoot what shares allow by a little. An unsure one that does is an extrapolation.
        possible = (np.abs(estimates.values) <= widest) | (p_values < 1 - LEVEL)
        supported = design.overlapping[:, None] & possible
        bounded = np.clip([estimates.values, *estimates.interval(LEVEL)], -widest, widest)
        values, low, high, p_values = np.where(supported, [*bounded, p_values], np.nan)
        return {"estimate": values, "low": low, "high": high, "p_value": p_values, "q_value": q_values(p_values)}

    def table(self, labels: pd.DataFrame, columns: dict[str, np.ndarray]) -> pd.DataFrame:
        """A row for each topic and row of `labels`, from columns that are labels x topics."""
        topics = np.repeat(np.arange(len(self.names)), len(labels))
        own = {"topic": topics, "name": [self.names[topic] for topic in topics]}
        # A column of metadata may itself be called "name" or "share".
        labels = labels.rename(columns=lambda name: f"{name}_" if name in own or name in columns else name)
        repeated = labels.iloc[np.tile(np.arange(len(labels)), len(self.names))].reset_index(drop=True)
        return pd.DataFrame({**own, **repeated, **{name: column.T.ravel() for name, column in columns.items()}})


def unshrunk_shares(view: View) -> np.ndarray:
    """Estimates of each row's shares that no prior has drawn towards itself."""
    fit = view.model.fit_
    if (wordings := view.model.words_by_group()) is not None:
        return _in_own_wording(view, wordings)
    # A merged topic is no one distribution of words, so its parts are estimated and then added up.
    only_merged = fit.edited is not None and all(isinstance(step, Merge) for step in fit.edited.steps)
    topics = (fit.unedited if only_merged else fit.topics).with_background()
    estimates = unshrunk(view.corpus.counts, topics.topic_word, topics.shares)
    if fit.edited is not None and only_merged:
        numbers = np.append(fit.edited.numbers, len(fit.topics))[: len(topics)]  # Any background stays last.
        estimates = estimates @ np.eye(numbers.max() + 1)[numbers]
    if view.background_shares is None:
        return estimates
    return without_background(estimates, view.doc_topic, view.background_shares)


def _in_own_wording(view: View, wordings: np.ndarray) -> np.ndarray:
    """Under the overall topics, a change of words would pass for a change of shares."""
    fit = view.model.fit_
    counts = view.corpus.counts
    assert fit.features is not None
    # The last feature is the number of the group or period. With none, it is the number after the last.
    numbers = fit.features.of(counts, view.corpus.metadata)[:, -1]
    estimates = np.zeros(view.doc_topic.shape)
    for number, topic_word in enumerate([*wordings, fit.topics.topic_word]):
        if (rows := numbers == number).any():
            estimates[rows] = unshrunk(counts[rows], topic_word, fit.topics.shares)
    return estimates


def by_source(view: View, shares: np.ndarray, names: Sequence[str]) -> tuple[np.ndarray, pd.DataFrame]:
    """The shares and the named columns of the documents that have words and all those values."""
    corpus = view.corpus
    lengths = corpus.lengths
    columns = {name: column_of(corpus.metadata, name) for name in names}
    metadata = pd.DataFrame(columns) if columns else pd.DataFrame(index=range(len(lengths)))
    if corpus.sources is not None:
        scored = tables.by_source(Scored.of(corpus, Shares(shares)))
        lengths = scored.lengths
        shares = scored.shares
        metadata = metadata.iloc[np.unique(corpus.source_numbers, return_index=True)[1]]
    complete = (lengths > 0) & metadata.notna().all(axis=1).to_numpy()
    checks.require(complete.any(), f"No document has both words and a value for {', '.join(names)}.")
    if n_lacking := np.count_nonzero(lengths) - complete.sum():
        logger.info(
            "Left out %d of %d documents, which lack a value for %s.", n_lacking, len(complete), ", ".join(names)
        )
    return shares[complete], metadata[complete].reset_index(drop=True)


def bounds_of(shares: np.ndarray) -> tuple[float, float]:
    """The least and the most that a share can be. LSA's coordinates are not shares."""
    return (0, 1) if shares.min() >= 0 and shares.max() <= 1 + 1e-6 else (-np.inf, np.inf)


def explain_gaps(labels: list[str], values: np.ndarray, tested: np.ndarray, no_value: str) -> None:
    """Warn of what is NaN. `no_value` says why an estimate is."""
    gaps = {
        no_value: np.isnan(values),
        "no p-value, since too few independent documents show their spread": np.isnan(tested) & ~np.isnan(values),
    }
    for cause, missing in gaps.items():
        if missing.any():
            example = labels[missing.sum(axis=1).argmax()]
            logger.warning("%d of %d rows have %s, as in %r.", missing.sum(), missing.size, cause, example)
