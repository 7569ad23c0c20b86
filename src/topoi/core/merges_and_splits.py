"""Merges and splits. Shares are still found under the fitted topics, and then passed through each of these."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from topoi.clustering.document_prior import TopicRegression
from topoi.engine.batch import Batch
from topoi.storage.values import storable


@storable
@dataclass(frozen=True, eq=False)
class Merge:
    numbers: np.ndarray  # The topic that each one becomes part of.

    def applied(self, shares: np.ndarray, batch: Batch) -> np.ndarray:
        return shares @ sparse.eye(self.numbers.max() + 1, format="csr")[self.numbers]


@storable
@dataclass(frozen=True, eq=False)
class Split:
    """The first part keeps the topic's number, and the others come after the last."""

    topic: int
    predictor: TopicRegression

    def applied(self, shares: np.ndarray, batch: Batch) -> np.ndarray:
        parts = shares[:, [self.topic]] * self.predictor.shares_of(batch)
        edited = np.column_stack([shares, parts[:, 1:]])
        edited[:, self.topic] = parts[:, 0]
        return edited
