"""When a sampler has converged."""

import numpy as np

WINDOW = 50


def has_levelled(trace: list[float], tol: float | None) -> bool:
    """Whether the mean of the last window beats that of the one before by at most `tol` of its size.

    Single values of a sampler's log-likelihood are too noisy to compare.
    """
    if tol is None or len(trace) < 2 * WINDOW:
        return False
    earlier, later = np.reshape(trace[-2 * WINDOW :], (2, WINDOW)).mean(axis=1)
    return bool(later - earlier <= tol * abs(later))
