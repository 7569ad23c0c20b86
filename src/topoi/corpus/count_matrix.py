"""Checking a matrix of counts that comes from outside."""

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from topoi.errors import InputError, InputTypeError, TooLargeError

MOST_TOKENS = 2**37  # A strip, a 64th of them, numbers its tokens in 32 bits.
MOST_EACH = 2**31 - 1  # Of one word, or in one document. Counts are int32.


def as_counts(matrix: object) -> sparse.csr_matrix:
    """A copy in CSR form, sorted, with no zero or repeated entry. Whole counts become int32."""
    matrix = np.asarray(matrix) if isinstance(matrix, np.matrix) else matrix
    try:
        checked = check_array(matrix, accept_sparse="csr")
        counts = sparse.csr_matrix(checked, dtype=np.float64, copy=True)
    except (TypeError, ValueError) as error:
        kind = InputTypeError if isinstance(error, TypeError) else InputError
        raise kind(f"Counts must be a documents x words matrix of finite numbers. {error}") from error
    counts.sum_duplicates()
    counts.eliminate_zeros()
    negative = counts.data < 0
    if negative.any():
        raise InputError(f"Negative values in data: {_first(counts, negative)}. Counts must be zero or more.")
    require_within_limits(counts.sum(axis=0).A1, counts.sum(axis=1).A1)
    return counts if (counts.data % 1).any() else counts.astype(np.int32)


def require_within_limits(word_totals: np.ndarray, lengths: np.ndarray) -> None:
    sizes = {
        "The counts add up to": (word_totals.sum(), MOST_TOKENS),
        "One word has": (word_totals.max(initial=0), MOST_EACH),
        "One document has": (lengths.max(initial=0), MOST_EACH),
    }
    for what, (size, most) in sizes.items():
        if size > most:
            raise TooLargeError(f"{what} {size:,.0f} tokens, over the limit of {most:,}. Use a sample.")


def require_whole(counts: sparse.csr_matrix, purpose: str) -> None:
    if counts.dtype.kind != "f":
        return
    fractional = counts.data % 1 != 0
    if fractional.any():
        raise InputError(
            f"{purpose} needs whole counts, but {_first(counts, fractional)}, which is fractional. "
            "Give raw counts, not TF-IDF or other weights."
        )


def _first(counts: sparse.csr_matrix, marked: np.ndarray) -> str:
    entry = marked.argmax()
    row = np.searchsorted(counts.indptr, entry, side="right") - 1
    return f"row {row}, column {counts.indices[entry]} holds {counts.data[entry]:g}"
