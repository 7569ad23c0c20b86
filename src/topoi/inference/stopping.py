"""When a sampler has converged."""

import numpy as np

WINDOW = 50


def has_levelled(trace: list[float], tol: float | None, window: int = WINDOW) -> bool:
    """Whether the mean of the last window beats that of the one before by at most `tol` of its size.

    Single values of a sampler's log-likelihood are too noisy to compare.
    """
    if tol is None or len(trace) < 2 * window:
        return False
    earlier, later = np.reshape(trace[-2 * window :], (2, window)).mean(axis=1)
    return bool(later - earlier <= tol * abs(later))
