"""A formula such as "~ treatment * party + s(day)", learned from metadata and kept as plain data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product, zip_longest
from math import prod
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from topoi import checks
from topoi.metadata import dates
from topoi.metadata.column_names import column_if_any
from topoi.metadata.column_types import column_of, row_numbers
from topoi.metadata.formulas.syntax import terms_of, variable_of
from topoi.metadata.formulas.variables import (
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

_REMEDY = "Use fewer interactions, or merge rare groups."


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
        return cls.of_terms(formula, variables, numbered, metadata)

    @classmethod
    def of_terms(cls, text: str, variables: list[Variable], terms: list[list[int]], metadata: pd.DataFrame) -> Self:
        """Each term lists the numbers of the variables that it multiplies."""
        products = [[[number, _first(number, term, terms, variables)] for number in term] for term in terms]
        n_terms = 1 + sum(prod(len(variables[number].names) - first for number, first in pairs) for pairs in products)
        checks.require(n_terms <= MOST_TERMS, f"The formula has {n_terms:,} terms, over {MOST_TERMS:,}. {_REMEDY}")
        means = [_mean_of(variable, column_of(metadata, variable.column)) for variable in variables]
        return cls(text, variables, means, products)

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
        for pairs, places in zip(self.products, self.places, strict=True):
            mask += len(places) * [any(isinstance(self.variables[number], SharedVariable) for number, _ in pairs)]
        return np.array(mask)

    @property
    def places(self) -> list[np.ndarray]:
        """The columns of the matrix that each product has."""
        widths = [prod(len(self.means[number]) - first for number, first in pairs) for pairs in self.products]
        return np.split(np.arange(1, 1 + sum(widths)), np.cumsum(widths)[:-1]) if widths else []

    def lone_factors(self) -> dict[int, FactorVariable]:
        """By the number of their product, the groups whose column is in no other."""
        uses = Counter(self.variables[number].column for pairs in self.products for number, _ in pairs)
        alone = {place: self.variables[pairs[0][0]] for place, pairs in enumerate(self.products) if len(pairs) == 1}
        return {place: own for place, own in alone.items() if isinstance(own, FactorVariable) and uses[own.column] == 1}

    def matrix(self, metadata: pd.DataFrame, without: int | None = None) -> np.ndarray:
        """Documents x terms, but for those of the product numbered `without`."""
        kept = [place for place in range(len(self.products)) if place != without]
        n_terms = sum(len(self.places[place]) for place in kept)
        checks.enough_memory(3 * 8.0 * len(metadata) * n_terms, "This formula", _REMEDY)
        blocks = [self._crossed(self.products[place], metadata) for place in kept]
        return np.hstack([np.ones((len(metadata), 1)), *map(_flat, blocks)])

    def mean_rows(self, metadata: pd.DataFrame, weights: np.ndarray | None, points: pd.DataFrame) -> np.ndarray:
        """For each point, the mean row of the matrix when all documents have its values.

        The mean of a product is the part that the point gives times the mean of the rest.
        """
        blocks = [np.ones((len(points), 1))]
        for pairs in self.products:
            is_given = [self.variables[number].column in points for number, _ in pairs]
            rest = {self.variables[number].column for number, _ in pairs} - set(points)
            distinct, sizes = _distinct_rows(metadata[sorted(rest)], weights)
            mean = np.average(self._crossed(pairs, distinct, is_given), axis=0, weights=sizes)
            given = self._crossed(pairs, points, [not own for own in is_given])
            blocks.append(_flat(given * mean))
        return np.hstack(blocks)

    def of(self, counts: sparse.csr_matrix, metadata: pd.DataFrame) -> np.ndarray:
        has_rows = len(metadata) == counts.shape[0]  # A table with no columns may have no rows either.
        return self.matrix(metadata if has_rows else pd.DataFrame(index=range(counts.shape[0])))

    def _crossed(self, pairs: list[list[int]], metadata: pd.DataFrame, are_ones: Sequence[bool] = ()) -> np.ndarray:
        """A product, with an axis for the documents and one for each variable. Some of those may count as 1."""
        block = np.ones(len(metadata))
        for (number, first), is_one in zip_longest(pairs, are_ones):
            encoded = np.ones((len(metadata), 1)) if is_one else self._encoded(number, metadata)[:, first:]
            block = np.einsum("n...,nj->n...j", block, encoded)
        return block

    def _encoded(self, number: int, metadata: pd.DataFrame) -> np.ndarray:
        variable = self.variables[number]
        cells = column_if_any(metadata, variable.column)
        if cells is None:
            return np.tile(self.means[number], (len(metadata), 1))
        if cells.dtype.kind == "M" and (example := _number_of(variable, self.means[number])) is not None:
            cells = dates.as_numbers(cells, example)
        encoded = variable.encoded(cells)
        return np.where(np.isnan(encoded), self.means[number], encoded)


def _flat(block: np.ndarray) -> np.ndarray:
    return block.reshape(len(block), prod(block.shape[1:]))


def _mean_of(variable: Variable, cells: pd.Series) -> np.ndarray:
    if isinstance(variable, FactorVariable):  # Without a column for each of many groups.
        codes = variable.codes(cells)
        return np.bincount(codes[codes >= 0], minlength=len(variable.levels)) / np.count_nonzero(codes >= 0)
    return np.nanmean(variable.encoded(cells), axis=0)


def _distinct_rows(table: pd.DataFrame, weights: np.ndarray | None) -> tuple[pd.DataFrame, np.ndarray]:
    """And the weight of each."""
    numbers = row_numbers(table)
    return table.iloc[np.unique(numbers, return_index=True)[1]], np.bincount(numbers, weights)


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
