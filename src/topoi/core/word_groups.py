"""Topics whose words differ by a document's group: STM's `content`, and the periods of `DynamicTopics`.

A word in each group is a column of its own, so inference is the plain model's over a longer vocabulary. A document's
last feature is the number of its group. Documents of no group have the number after the last, and the overall topics.
"""

from dataclasses import dataclass

import numpy as np

from topoi.core.fit import Fit
from topoi.core.topics import Topics
from topoi.engine import matrices
from topoi.engine.batch import Batch
from topoi.engine.e_step import FLOOR
from topoi.metrics import held_out
from topoi.storage.scratch import Scratch


@dataclass(frozen=True)
class WordGroups:
    """The names under which a model keeps its groups' words among the parameters of its topics."""

    words: str  # Groups x topics x words: p(w | z, g).
    sizes: str  # Groups x topics: the number of tokens.

    def as_fitted(self, topics: Topics) -> np.ndarray:
        return _in_order(topics, self.words)

    def as_edited(self, fit: Fit) -> np.ndarray:
        """A merged topic mixes its parts as each group does. The parts of a split differ by group as the whole did."""
        fitted = fit.unedited
        weights = self.as_fitted(fitted)
        if fit.edited is not None:
            lineage = fit.edited.lineage
            in_groups = lineage * (_in_order(fitted, self.sizes)[:, None, :] + 1e-9) @ weights
            overall = lineage * (fitted.shares + 1e-12) @ fitted.topic_word
            weights = np.maximum(fit.topics.topic_word, FLOOR) * in_groups / (overall + 1e-300)
        return weights / weights.sum(axis=2, keepdims=True)


def numbers_in(batch: Batch) -> np.ndarray:
    """Each document's group. With no features, there is one."""
    return np.zeros(len(batch), np.int64) if batch.features is None else batch.features[:, -1].astype(np.int64)


def in_groups(batch: Batch, n_groups: int, scratch: Scratch) -> Batch:
    """With each document's words moved to the columns of its group."""
    counts = batch.counts
    n_columns = (n_groups + 1) * batch.n_words
    first_columns = numbers_in(batch) * batch.n_words
    columns = scratch.zeros((counts.nnz,), np.result_type(counts.indices, np.min_scalar_type(-n_columns)))
    for rows, part in matrices.parts_of(counts):
        entries = slice(counts.indptr[rows.start], counts.indptr[rows.stop])
        columns[entries] = part.indices + np.repeat(first_columns[rows], np.diff(part.indptr))
    return Batch(matrices.csr_of(counts.data, columns, counts.indptr, n_columns))


def side_by_side(by_group: np.ndarray, overall: np.ndarray) -> np.ndarray:
    """Topics x the columns of `in_groups`."""
    return np.hstack([*by_group, overall])


def word_probabilities(shares: np.ndarray, by_group: np.ndarray, overall: np.ndarray, hidden: Batch) -> np.ndarray:
    """For each entry of the hidden counts, the probability of its word in its document's group."""
    grouped = in_groups(hidden, len(by_group), Scratch())
    return held_out.word_probabilities(shares, side_by_side(by_group, overall), grouped.counts)


def _in_order(topics: Topics, parameter: str) -> np.ndarray:
    """A parameter whose second axis is the topics, numbered as they now are."""
    values = topics.parameters[parameter]
    return (values if topics.origins is None else values[:, topics.origins]).astype(float)
