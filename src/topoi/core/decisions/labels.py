"""A column in which a person has coded some documents, with one label each or several."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from topoi.engine import matrices
from topoi.errors import InputError
from topoi.metadata.column_names import column_if_any, find_column
from topoi.metadata.column_types import values_of
from topoi.storage.values import storable

MOST_LABELS = 1000
SURPLUS = 10  # Words. A document's labels weigh this much more than its text.


@storable
@dataclass(frozen=True, eq=False)
class Labels:
    """A feature for each label: the pseudo-counts that hold a coded document to it."""

    column: str
    names: list[str]

    def extended(self, metadata: pd.DataFrame) -> Self:
        """With any labels that are new in these documents, which come last."""
        new = {value for cell in self._cells(metadata) for value in values_of(cell)} - set(self.names)
        _require_few(self.column, len(self.names) + len(new))
        return replace(self, names=[*self.names, *sorted(new)])

    @classmethod
    def found_in(cls, metadata: pd.DataFrame, column: str) -> Self:
        column = find_column(metadata, column, "The metadata")
        names = {value for cell in metadata[column] for value in values_of(cell)}
        _require_few(column, len(names))
        return cls(column, sorted(names))

    def of(self, counts: sparse.csr_matrix, metadata: pd.DataFrame) -> np.ndarray:
        """Without the column, or with a label that is new, a document is not coded."""
        numbers = {name: number for number, name in enumerate(self.names)}
        features = np.zeros((counts.shape[0], len(self.names)), np.float32)
        for row, cell in enumerate(self._cells(metadata)):
            if known := [numbers[value] for value in values_of(cell) if value in numbers]:
                features[row, known] = 1 / len(known)
        return features * (matrices.row_totals(counts)[:, None] + SURPLUS).astype(np.float32)

    def are_labelled(self, metadata: pd.DataFrame, n_documents: int) -> np.ndarray:
        names = set(self.names)
        mask = [not names.isdisjoint(values_of(cell)) for cell in self._cells(metadata)]
        return np.array(mask) if mask else np.zeros(n_documents, bool)

    def _cells(self, metadata: pd.DataFrame) -> Iterable[object]:
        cells = column_if_any(metadata, self.column)
        return () if cells is None else cells


def _require_few(column: str, n_labels: int) -> None:
    if not 0 < n_labels <= MOST_LABELS:
        raise InputError(f"The column {column!r} has {n_labels:,} labels. Name one with from 1 to {MOST_LABELS:,}.")
