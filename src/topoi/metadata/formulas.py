"""A formula such as "~ treatment * party + s(day)", learned from metadata and kept as plain data."""

from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from topoi import checks
from topoi.metadata import dates
from topoi.metadata.formula_syntax import terms_of, variable_of
from topoi.metadata.names import column_if_any
from topoi.metadata.values import column_of
from topoi.metadata.variables import (
    MOST_LEVELS,
    FactorVariable,
    NumberVariable,
    SharedVariable,
    SplineVariable,
    Variable,
)
from topoi.storage.values import storable

INTERCEPT = "Intercept"
MOST_TERMS = 2 * MOST_LEVELS


@storable
@dataclass(frozen=True, eq=False)
class Formula:
    """Turns metadata into a design matrix, in which a row depends on its own document alone.

    A missing column or value, or a level that is new, counts as that variable's mean in the training documents.
    """

    text: str
    variables: list[Variable]
    means: list[np.ndarray]  # Of each variable's columns.
    # Each main effect or interaction, as pairs of a variable's number and the first of its columns that is used.
    products: list[list[list[int]]]

    @classmethod
    def learned(cls, formula: str, metadata: pd.DataFrame) -> Self:
        terms = terms_of(formula)
        expressions = list(dict.fromkeys(expression for term in terms for expression in term))
        variables = [variable_of(expression, metadata) for expression in expressions]
        numbered = [[expressions.index(expression) for expression in term] for term in terms]
        products = [[[number, _first(number, term, numbered, variables)] for number in term] for term in numbered]
        n_terms = 1 + sum(prod(len(variables[number].names) - first for number, first in pairs) for pairs in products)
        remedy = "Use fewer interactions, or merge rare groups."
        checks.require(n_terms <= MOST_TERMS, f"The formula has {n_terms:,} terms, over {MOST_TERMS:,}. {remedy}")
        checks.enough_memory(3 * 8.0 * len(metadata) * n_terms, "This formula", remedy)
        means = [np.nanmean(variable.encoded(column_of(metadata, variable.column)), axis=0) for variable in variables]
        return cls(formula, variables, means, products)

    @property
    def terms(self) -> list[str]:
        """A name for each column of the matrix."""
        names = ([self.variables[number].names[first:] for number, first in pairs] for pairs in self.products)
        return [INTERCEPT, *(":".join(parts) for of_product in names for parts in product(*of_product))]

    @property
    def columns(self) -> list[str]:
        """The columns of metadata that it reads."""
        return list(dict.fromkeys(variable.column for variable in self.variables))

    @property
    def is_shrunk(self) -> np.ndarray:
        """A mask of the terms from columns with several values. These have no baseline, so they need a prior."""
        mask = [False]
        for pairs in self.products:
            width = prod(len(self.means[number]) - first for number, first in pairs)
            mask += width * [any(isinstance(self.variables[number], SharedVariable) for number, _ in pairs)]
        return np.array(mask)

    def matrix(self, metadata: pd.DataFrame) -> np.ndarray:
        """Documents x terms."""
        encoded = [self._encoded(number, metadata) for number in range(len(self.variables))]
        ones = np.ones((len(metadata), 1))
        blocks = [ones]
        for pairs in self.products:
            block = ones
            for number, first in pairs:
                crossed = block[:, :, None] * encoded[number][:, None, first:]
                block = crossed.reshape(len(metadata), crossed.shape[1] * crossed.shape[2])
            blocks.append(block)
        return np.hstack(blocks)

    def of(self, counts: sparse.csr_matrix, metadata: pd.DataFrame) -> np.ndarray:
        has_rows = len(metadata) == counts.shape[0]  # A table with no columns may have no rows either.
        return self.matrix(metadata if has_rows else pd.DataFrame(index=range(counts.shape[0])))

    def _encoded(self, number: int, metadata: pd.DataFrame) -> np.ndarray:
        variable = self.variables[number]
        cells = column_if_any(metadata, variable.column)
        if cells is None:
            return np.tile(self.means[number], (len(metadata), 1))
        if cells.dtype.kind == "M" and (example := _number_of(variable, self.means[number])) is not None:
            cells = dates.as_numbers(cells, example)
        encoded = variable.encoded(cells)
        return np.where(np.isnan(encoded), self.means[number], encoded)


def _number_of(variable: Variable, means: np.ndarray) -> float | None:
    """One like those that a variable was learned from, if it was learned from numbers."""
    match variable:
        case NumberVariable(first_day=None):
            return float(variable.centre or means[0])
        case SplineVariable(number=NumberVariable(first_day=None)):
            return float(variable.knots[0])
        case FactorVariable() if variable.levels[0].isdecimal():
            return float(variable.levels[0])
    return None


def _first(number: int, term: list[int], terms: list[list[int]], variables: list[Variable]) -> int:
    """As in R, a variable loses its baseline in a term if the rest of that term is in the formula too."""
    rest = set(term) - {number}
    has_baseline = isinstance(variables[number], FactorVariable | SplineVariable)
    return int(has_baseline and (not rest or rest in map(set, terms)))
