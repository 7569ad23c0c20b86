"""How often each count occurs: all that the likelihood and the priors need of a count matrix."""

import numpy as np
from numpy import uint64

from topoi.kernels.jit import kernel


@kernel
def tally_counts(counts: np.ndarray, frequencies: np.ndarray, large: np.ndarray) -> int:
    """Add one to `frequencies[n, k]` for each count n in column k.

    Counts beyond the table go into the rows of `large`, as (n, k); their number is returned.
    """
    n_large = 0
    for row in range(counts.shape[0]):
        for topic in range(frequencies.shape[1]):
            count = uint64(counts[row, topic])
            if count < uint64(len(frequencies)):
                frequencies[count, topic] += 1
            else:
                large[n_large, 0], large[n_large, 1] = count, topic
                n_large += 1
    return n_large
