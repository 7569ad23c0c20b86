"""What a fit needs besides its documents and its model's own settings."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from topoi.engine.checkpoints import Checkpoint
from topoi.engine.executors import Data, Executor, State, Threads
from topoi.storage.scratch import Scratch

if TYPE_CHECKING:
    from distributed import Client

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
    client: "Client | None" = None
    scratch: Scratch = field(default_factory=Scratch)
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    progress: Progress = silent
    start: np.ndarray | None = None  # Topics x words to begin from.
    resources: ExitStack = field(default_factory=ExitStack)  # What a cluster holds until the fit is over.

    def random(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *purpose])

    def executor(self, data: type[Data], state: type[State]) -> Executor[Data, State]:
        """Workers that will hold data and a state of these types."""
        if self.client is None:
            return Executor(self.threads, self.scratch)
        from topoi.engine.dask.dask_executor import DaskExecutor

        return self.resources.enter_context(closing(DaskExecutor[Data, State](self.client, self.scratch.folder)))

    def local(self) -> "Job":
        """The same job for a small extra task: in this process and in memory."""
        return replace(self, client=None, scratch=Scratch())
