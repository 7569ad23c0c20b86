"""A document's metadata as features: the terms of the prevalence formula, and last the number of its group."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from topoi.errors import InputError
from topoi.metadata.column_names import column_if_any, find_column
from topoi.metadata.column_types import values_of
from topoi.metadata.formulas.design_matrix import Formula
from topoi.storage.values import storable

MOST_GROUPS = 100


@storable
@dataclass(frozen=True, eq=False)
class Groups:
    column: str
    names: list[str]

    @classmethod
    def found_in(cls, metadata: pd.DataFrame, column: str) -> Self:
        column = find_column(metadata, column, "The metadata")
        names = sorted(set(map(_name, metadata[column])) - {""})
        if not 2 <= len(names) <= MOST_GROUPS:
            raise InputError(
                f"content needs from 2 to {MOST_GROUPS} groups, and the column {column!r} has {len(names):,}. "
                "Name another, or cut it into groups."
            )
        return cls(column, names)

    def numbers(self, metadata: pd.DataFrame) -> np.ndarray:
        """A document of no known group has the number after the last."""
        cells = column_if_any(metadata, self.column)
        if cells is None:
            return np.full(len(metadata), len(self.names))
        numbers = {name: number for number, name in enumerate(self.names)}
        return np.array([numbers.get(_name(cell), len(self.names)) for cell in cells], int)


@storable
@dataclass(frozen=True, eq=False)
class Covariates:
    formula: Formula | None
    groups: Groups | None

    def of(self, counts: sparse.csr_matrix, metadata: pd.DataFrame) -> np.ndarray:
        """The intercept is left out, since the prior has a mean of its own."""
        n_documents = counts.shape[0]
        terms = np.empty((n_documents, 0)) if self.formula is None else self.formula.of(counts, metadata)[:, 1:]
        return np.column_stack([terms, self.group_numbers(metadata, n_documents)]).astype(float, order="C")

    def group_numbers(self, metadata: pd.DataFrame, n_documents: int) -> np.ndarray:
        if self.groups is None or metadata.columns.empty:
            return np.full(n_documents, self.n_groups)
        return self.groups.numbers(metadata)

    @property
    def n_groups(self) -> int:
        return 0 if self.groups is None else len(self.groups.names)

    @property
    def is_shrunk(self) -> np.ndarray:
        return np.empty(0, bool) if self.formula is None else self.formula.is_shrunk[1:]


def terms_in(features: np.ndarray | None) -> np.ndarray:
    assert features is not None
    return features[:, :-1]


def _name(cell: object) -> str:
    return "; ".join(values_of(cell))
