"""Non-negative least squares, a row at a time, so that no row's result depends on another."""

import numpy as np

from topoi.engine.jit import kernel

MAX_PASSES = 200
SETTLED = 1e-6


@kernel
def solve_non_negative(gram: np.ndarray, targets: np.ndarray, out: np.ndarray) -> None:
    """Minimise x' G x / 2 - t . x over x >= 0 by coordinate descent, for each row t. `out` starts at zero."""
    for row in range(len(targets)):
        x, slopes = out[row], targets[row].copy()
        for _ in range(MAX_PASSES):
            change = 0.0
            for topic in range(len(x)):
                step = max(slopes[topic] / gram[topic, topic], -x[topic]) if gram[topic, topic] > 0 else 0.0
                if step != 0:
                    x[topic] += step
                    change += abs(step)
                    for other in range(len(x)):
                        slopes[other] -= step * gram[topic, other]
            if change <= SETTLED * x.sum():
                break
