"""A column in which a person has coded some documents, with one label each or several."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from topoi.corpus.columns import find_column, name_key
from topoi.engine import matrices
from topoi.errors import InputError
from topoi.storage.values import storable

MOST_LABELS = 1000
SURPLUS = 10  # Words. A document's labels weigh this much more than its text.

_SEPARATOR = re.compile(r"[;|]")


def values_of(cell: object) -> list[str]:
    """A cell may hold a list, or text parted by semicolons or bars."""
    if isinstance(cell, list | tuple | set | np.ndarray):
        return sorted({value for item in cell for value in values_of(item)})
    if pd.isna(cell):
        return []
    if isinstance(cell, float) and cell.is_integer():  # A column of numbers with blanks in it.
        cell = int(cell)
    return sorted({value.strip() for value in _SEPARATOR.split(str(cell))} - {""})


@storable
@dataclass(frozen=True, eq=False)
class Labels:
    """A feature for each label: the pseudo-counts that hold a coded document to it."""

    column: str
    names: list[str]

    @classmethod
    def found_in(cls, metadata: pd.DataFrame, column: str) -> Self:
        column = find_column(metadata, column, "The metadata")
        sizes = Counter(value for cell in metadata[column] for value in values_of(cell))
        if not 0 < len(sizes) <= MOST_LABELS:
            raise InputError(
                f"The column {column!r} has {len(sizes):,} labels. Name one with from 1 to {MOST_LABELS:,}."
            )
        return cls(column, sorted(sizes))

    def of(self, counts: sparse.csr_matrix, metadata: pd.DataFrame) -> np.ndarray:
        """Without the column, or with a label that is new, a document is not coded."""
        numbers = {name: number for number, name in enumerate(self.names)}
        features = np.zeros((counts.shape[0], len(self.names)), np.float32)
        columns = [name for name in metadata if name_key(str(name)) == name_key(self.column)]
        for row, cell in enumerate(metadata[columns[0]] if columns else ()):
            if known := [numbers[value] for value in values_of(cell) if value in numbers]:
                features[row, known] = 1 / len(known)
        return features * (matrices.row_totals(counts)[:, None] + SURPLUS).astype(np.float32)
