"""Whether a document has words to go by, and if not, why."""

import numpy as np

STATUSES = ("ok", "unknown_words", "unreadable", "empty")  # A document has the first status of any of its passages.


def of(n_known: np.ndarray, n_unknown: np.ndarray | int = 0, unreadable: np.ndarray | bool = False) -> list[str]:
    codes = np.where(n_known > 0, 0, np.where(n_unknown > 0, 1, np.where(unreadable, 2, 3)))
    return [STATUSES[code] for code in codes.tolist()]
