"""The rows of a regression on topics: source documents, with their shares, metadata and clusters."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from topoi import checks
from topoi.core import inference
from topoi.core.merges_and_splits import Merge
from topoi.explore.levels import Level, LevelName
from topoi.explore.regression.source_documents import SourceDocuments
from topoi.explore.scored_corpus import ScoredCorpus
from topoi.metadata.column_types import column_of
from topoi.statistics.unshrunk import unshrunk, without_background

logger = logging.getLogger(__name__)

LEVEL = 0.95


@dataclass(frozen=True)
class Observations:
    level: Level
    shares: np.ndarray  # Of the level's topics or themes.
    bounds: tuple[float, float]  # The least and the most that a true share can be.
    metadata: pd.DataFrame  # Under the names by which the columns were asked for.
    clusters: np.ndarray
    weights: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        scored: ScoredCorpus,
        columns: Sequence[str],
        cluster: str | None = None,
        weights: str | None = None,
        *,
        level: LevelName = "topic",
        is_unshrunk: bool = True,
    ) -> Self:
        """The documents that have words and all those values. Only a model of probabilities has unshrunk shares."""
        units = Level(scored.model, level)
        shares = unshrunk_shares(scored) if is_unshrunk and scored.model.is_probabilistic else scored.doc_topic
        sources = SourceDocuments.of(scored.corpus, units.sums(shares))
        cells = {name: column_of(sources.metadata, name) for name in [*columns, *filter(None, [cluster, weights])]}
        metadata = pd.DataFrame(cells, sources.metadata.index)
        rows = _complete(metadata, sources.lengths)
        if weights:
            column = metadata[weights][rows]
            is_valid = column.dtype.kind in "iuf" and column.between(0, np.inf, "left").all() and column.any()
            checks.require(is_valid, f"The weights in {weights!r} must be numbers, 0 or more, and not all 0.")
            rows[rows] = column > 0
        compared = [str(cells[name].name) for name in columns]
        clusters = metadata[cluster].astype(str).to_numpy() if cluster else sources.copies(compared)
        are_shares = scored.doc_topic.min() >= 0 and scored.doc_topic.max() <= 1 + 1e-6  # LSA's coordinates are not.
        return cls(
            units,
            sources.shares[rows],
            (0, 1) if are_shares else (-np.inf, np.inf),
            metadata[rows].reset_index(drop=True),
            pd.factorize(clusters[rows])[0],
            metadata[weights][rows].to_numpy(float) if weights else None,
        )

    def projected(self, predicted: np.ndarray) -> np.ndarray:
        """The nearest rows that could be shares. An estimate that is right on average is sometimes below zero."""
        return _on_simplex(predicted) if self._add_up else np.clip(predicted, *self.bounds)

    @cached_property
    def _add_up(self) -> bool:
        return self.bounds == (0, 1) and np.allclose(self.shares.sum(axis=1), 1, atol=1e-3)

    def table(self, labels: pd.DataFrame, columns: dict[str, np.ndarray]) -> pd.DataFrame:
        """A row for each topic or theme and each row of `labels`, from columns that are labels x those."""
        level = self.level
        numbers = np.repeat(np.arange(len(level)), len(labels))
        own = {level.unit: numbers, "name": [name for name in level.names for _ in range(len(labels))]}
        # A column of metadata may itself be called "name" or "share".
        labels = labels.rename(columns=lambda name: f"{name}_" if name in own or name in columns else name)
        repeated = labels.iloc[np.tile(np.arange(len(labels)), len(level))].reset_index(drop=True)
        return pd.DataFrame({**own, **repeated, **{name: column.T.ravel() for name, column in columns.items()}})


def unshrunk_shares(scored: ScoredCorpus) -> np.ndarray:
    """Estimates of each row's shares that no prior has drawn towards itself."""
    fit = scored.model.fit_
    if (wordings := inference.words_by_group(scored.model)) is not None:
        return _in_own_wording(scored, wordings)
    # A merged topic is no one distribution of words, so its parts are estimated and then added up.
    only_merged = fit.edited is not None and all(isinstance(step, Merge) for step in fit.edited.steps)
    topics = (fit.unedited if only_merged else fit.topics).with_background()
    estimates = unshrunk(scored.corpus.counts, topics.topic_word, topics.shares)
    if fit.edited is not None and only_merged:
        numbers = np.append(fit.edited.numbers, len(fit.topics))[: len(topics)]  # Any background stays last.
        estimates = estimates @ np.eye(numbers.max() + 1)[numbers]
    if scored.background_shares is None:
        return estimates
    return without_background(estimates, scored.doc_topic, scored.background_shares)


def _in_own_wording(scored: ScoredCorpus, wordings: np.ndarray) -> np.ndarray:
    """Under the overall topics, a change of words would pass for a change of shares."""
    fit = scored.model.fit_
    counts = scored.corpus.counts
    assert fit.features is not None
    # The last feature is the number of the group or period. With none, it is the number after the last.
    numbers = fit.features.of(counts, scored.corpus.metadata)[:, -1]
    estimates = np.zeros(scored.doc_topic.shape)
    for number, topic_word in enumerate([*wordings, fit.topics.topic_word]):
        if (rows := numbers == number).any():
            estimates[rows] = unshrunk(counts[rows], topic_word, fit.topics.shares)
    return estimates


def _complete(metadata: pd.DataFrame, lengths: np.ndarray) -> np.ndarray:
    complete = (lengths > 0) & metadata.notna().all(axis=1).to_numpy()
    names = ", ".join(metadata)
    checks.require(complete.any(), f"No document has both words and a value for {names}.")
    if n_lacking := np.count_nonzero(lengths) - complete.sum():
        logger.info("%d of %d documents have no value for %s, and are not compared.", n_lacking, len(complete), names)
    return complete


def _on_simplex(rows: np.ndarray) -> np.ndarray:
    """The Euclidean projection: every share gives up the same amount, or all that it has."""
    descending = -np.sort(-rows, axis=1)
    surpluses = (descending.cumsum(axis=1) - 1) / np.arange(1, rows.shape[1] + 1)
    return np.maximum(rows - surpluses.max(axis=1, keepdims=True), 0)


def warn_of_missing(labels: list[str], values: np.ndarray, tested: np.ndarray, no_value: str) -> None:
    """Warn of what is NaN. `no_value` says why an estimate is."""
    gaps = {
        no_value: np.isnan(values),
        "no p-value, since too few independent documents show their spread": np.isnan(tested) & ~np.isnan(values),
    }
    for cause, missing in gaps.items():
        if missing.any():
            example = labels[missing.sum(axis=1).argmax()]
            logger.warning("%d of %d rows have %s, as in %r.", missing.sum(), missing.size, cause, example)
