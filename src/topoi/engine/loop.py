"""The one loop of every iterative fit: it stops, reports progress, and keeps checkpoints.

loop = Loop(job, "Fitting", em)
for _ in loop:
    statistics = em.e_step()
    em.m_step(statistics)
    loop.record(statistics.bound)
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from topoi.engine.checkpoints import Arrays
from topoi.engine.job import Job

WINDOW = 50

StoppingRule = Callable[[list[float], float], bool]  # Of the objectives so far, and the tolerance.


class Resumable(Protocol):
    def state(self) -> Arrays: ...

    def restore(self, state: Arrays) -> None: ...


class Trace(NamedTuple):
    objectives: list[float]  # After each pass.
    converged: bool


def has_converged(objectives: list[float], tol: float) -> bool:
    """Whether the last two passes moved the objective by at most `tol` of its size each."""
    return len(objectives) > 2 and abs(objectives[-1] - objectives[-3]) <= 2 * tol * abs(objectives[-1])


def has_levelled(objectives: list[float], tol: float, window: int = WINDOW, burn_in: int = 0) -> bool:
    """Whether the mean of the last window beats that of the one before by at most `tol` of its size.

    Single values of a sampler's log-likelihood are too noisy to compare.
    """
    if len(objectives) < burn_in + 2 * window:
        return False
    earlier, later = np.reshape(objectives[-2 * window :], (2, window)).mean(axis=1)
    return bool(later - earlier <= tol * abs(later))


class Loop:
    """Yields the number of each pass, from 1. A fitter that is given is restored from any checkpoint of this stage."""

    def __init__(
        self, job: Job, stage: str, fitter: Resumable | None = None, rule: StoppingRule = has_converged
    ) -> None:
        self._job = job
        self._stage = stage
        self._fitter = fitter
        self._rule = rule
        self.objectives: list[float] = []
        if fitter is not None and (saved := job.checkpoint.take(stage)):
            fitter.restore(saved)
            self.objectives = saved["trace"].tolist()

    def __iter__(self) -> Iterator[int]:
        checkpoint = self._job.checkpoint
        # If the checkpoint is of a later stage, this one need only give its arrays their shapes.
        is_done_already = checkpoint.stage is not None
        n_passes = 1 if is_done_already else self._job.max_iter
        while len(self.objectives) < n_passes and not self.trace.converged:
            yield len(self.objectives) + 1
            if self._fitter is not None and not is_done_already:
                checkpoint.save_if_due(self._stage, self.objectives, self._fitter.state)
            self._job.progress(self._stage, len(self.objectives))

    def record(self, objective: float) -> None:
        self.objectives.append(float(objective))

    @property
    def trace(self) -> Trace:
        tol = self._job.tol
        return Trace(self.objectives, tol is not None and self._rule(self.objectives, tol))
