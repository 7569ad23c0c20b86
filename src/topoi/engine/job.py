"""What a fit needs besides its corpus and its model's own settings."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from topoi.engine.checkpoints import Arrays, Checkpoint
from topoi.inference.crew import Crew
from topoi.inference.threads import Threads
from topoi.storage.scratch import Scratch

Progress = Callable[[str, int], None]  # The stage's name, and the passes made so far.


def silent(stage: str, n_done: int) -> None:
    pass


class Resumable(Protocol):
    def state(self) -> Arrays: ...

    def restore(self, state: Arrays) -> None: ...


@dataclass(frozen=True)
class Job:
    n_topics: int
    max_iter: int
    tol: float | None
    seed: int
    threads: Threads
    crew: Crew
    scratch: Scratch = field(default_factory=Scratch)
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    progress: Progress = silent
    start: np.ndarray | None = None  # Topics x words to begin from. If there are fewer rows, the others are random.

    def random(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *purpose])

    def aside(self) -> "Job":
        """The same job for a small task on the side: in this process and in memory."""
        return replace(self, crew=Crew(self.threads, Scratch()), scratch=Scratch())

    def climb(
        self, step: Callable[[], float], stage: str, estimate: Resumable | None = None
    ) -> tuple[list[float], bool]:
        """Repeat a step that returns its objective until that settles. Returns the trace, and whether it did."""
        trace: list[float] = []
        if estimate is not None and (saved := self.checkpoint.take(stage)):
            estimate.restore(saved)
            trace = saved["trace"].tolist()
        # If the checkpoint is of a later stage, this one need only give its arrays their shapes.
        n_passes = self.max_iter if self.checkpoint.stage is None else 1
        while len(trace) < n_passes and not self._has_settled(trace):
            trace.append(step())
            if estimate is not None and self.checkpoint.stage is None:
                self.checkpoint.offer(stage, trace, estimate.state)
            self.progress(stage, len(trace))
        return trace, self._has_settled(trace)

    def _has_settled(self, trace: list[float]) -> bool:
        return self.tol is not None and len(trace) > 2 and abs(trace[-1] - trace[-3]) <= 2 * self.tol * abs(trace[-1])
