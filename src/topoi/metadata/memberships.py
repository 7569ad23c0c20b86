"""Which documents belong to which groups, where a document may belong to several or to none."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from topoi.metadata.column_types import values_of


@dataclass(frozen=True)
class Members:
    names: pd.Index  # In order.
    matrix: sparse.csr_matrix  # Documents x groups, of ones.

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        """Numbers and dates keep their type. Any other cell may be a list, or text parted by semicolons or bars."""
        values = column.reset_index(drop=True)
        if values.dtype.kind not in "biufM":
            values = values.astype(object).map(values_of).explode()
        values = values.dropna()
        if values.dtype.kind == "f" and (values % 1 == 0).all():  # Whole numbers with blanks among them.
            values = values.astype("int64")
        groups, names = pd.factorize(values, sort=True)
        matrix = sparse.csr_matrix((np.ones(len(values)), (values.index, groups)), (len(column), len(names)))
        return cls(names, matrix)
