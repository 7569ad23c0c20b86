"""What a fit needs besides its corpus and its model's own settings."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from topoi.inference.blocks import Blocks
from topoi.inference.threads import Threads

Progress = Callable[[str, int], None]  # The stage's name, and the passes made so far.


def silent(stage: str, n_done: int) -> None:
    pass


@dataclass(frozen=True)
class Job:
    n_topics: int
    max_iter: int
    tol: float | None
    seed: int
    threads: Threads
    progress: Progress = silent
    start: np.ndarray | None = None  # Topics x words to begin from, in place of random ones.

    def random(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *purpose])

    def blocks(self, counts: sparse.csr_matrix) -> Blocks:
        return Blocks(counts, self.threads)

    def climb(self, step: Callable[[], float], stage: str) -> tuple[list[float], bool]:
        """Repeat a step that returns its objective until that settles. Returns the trace, and whether it did."""
        trace: list[float] = []
        while len(trace) < self.max_iter:
            trace.append(step())
            self.progress(stage, len(trace))
            if self.tol is not None and len(trace) > 2 and abs(trace[-1] - trace[-3]) <= 2 * self.tol * abs(trace[-1]):
                return trace, True
        return trace, False
