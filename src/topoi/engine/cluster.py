"""An executor whose workers are those of a Dask cluster.

Every step is a task that takes a worker's state and gives the next. Dask keeps that chain of tasks, and if a worker
dies it runs the chain again on another. Dask may also copy a task's inputs at any time, so a step changes only copies.
"""

import copy
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from operator import itemgetter
from time import monotonic
from typing import TYPE_CHECKING, Generic, TypeVar

from topoi import checks
from topoi.engine.executors import Data, Executor, Result, State, Threads, Worker, hold_blas
from topoi.errors import InputError
from topoi.storage.scratch import Scratch

if TYPE_CHECKING:
    from distributed import Client, Future

Function = TypeVar("Function")

LEAST_SECONDS = 20.0  # Between fetching the states to start new chains from, which bounds what a failure costs.
MOST_OVERHEAD = 0.05


def check_client(client: "Client") -> None:
    if not isinstance(client, checks.extra("distributed", "cluster").Client):
        raise InputError(f"client must be a dask.distributed.Client, not {client!r:.60}.")
    if not client.nthreads():
        raise InputError("The cluster has no workers. Start some, as with: dask worker ADDRESS")


class DaskExecutor(Executor[Data, State]):
    def __init__(self, client: "Client") -> None:
        self._client = client
        self._n_threads: dict[str, int] = client.nthreads()  # By address.
        self.n_workers = len(self._n_threads)
        self._results: list[Future[object]] = []  # Held until the next step, so that no message delays that.
        # Results come sooner straight from the workers, but only local ones are sure to be in reach.
        is_local = isinstance(client.cluster, checks.extra("distributed", "cluster").LocalCluster)
        self._direct = is_local or client.direct_to_workers

    def load(self, loaders: Sequence[Callable[[Worker[None]], Data]]) -> None:
        with _sending_data():  # Later tasks go where their data are.
            self._data = [
                self._client.submit(_load, task, pure=False, workers=[address], allow_other_workers=True)
                for task, address in zip(self._tasks(loaders), self._n_threads, strict=False)
            ]

    def start(self, makers: Sequence[Callable[[Worker[Data]], State]]) -> None:
        with _sending_data():
            self._latest = self._client.map(_start, self._tasks(makers), self._data, pure=False)
        self._due = monotonic() + LEAST_SECONDS

    def call(self, steps: Sequence[Callable[[State, Worker[Data]], Result]]) -> list[Result]:
        began = monotonic()
        if began >= self._due:
            states = self._fetch([_state_itself] * len(self._latest))
            self.start([partial(_state_itself, state) for state in states])
            self._due = monotonic() + max(LEAST_SECONDS, (monotonic() - began) / MOST_OVERHEAD)
        return self._fetch(steps)

    def _fetch(self, steps: Sequence[Callable[[State, Worker[Data]], Result]]) -> list[Result]:
        # Dask paces its messages. All workers' tasks go in one, and the old states are let go only after it.
        before = self._latest
        with _sending_data():
            self._latest = self._client.map(_call, self._tasks(steps), self._data, before, pure=False)
        self._results = self._client.map(itemgetter(1), self._latest, pure=False)
        return self._client.gather(self._results, direct=self._direct)

    def _tasks(self, functions: Sequence[Function]) -> list["_Task[Function]"]:
        return [_Task(*pair) for pair in zip(functions, self._n_threads.values(), strict=False)]


@contextmanager
def _sending_data() -> Iterator[None]:
    """Dask warns of data in a task, but only what the scheduler holds can be sent again after a failure."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        yield


class _Task(Generic[Function]):
    """A plain object, since Dask would search a tuple or a dataclass for tasks of its own."""

    def __init__(self, function: Function, n_threads: int) -> None:
        self.function = function
        self.n_threads = n_threads

    def worker(self, data: Data) -> Worker[Data]:
        return Worker(_threads(self.n_threads), Scratch(), data)


def _load(task: _Task[Callable[[Worker[None]], Data]]) -> Data:
    with hold_blas():
        return task.function(task.worker(None))


def _start(task: _Task[Callable[[Worker[Data]], State]], data: Data) -> tuple[State, None]:
    with hold_blas():
        return task.function(task.worker(data)), None


def _call(
    task: _Task[Callable[[State, Worker[Data]], Result]], data: Data, before: tuple[State, object]
) -> tuple[State, Result]:
    state = copy.deepcopy(before[0])
    step = copy.deepcopy(task.function)  # With the arguments that it holds.
    with hold_blas():
        return state, step(state, task.worker(data))


def _state_itself(state: State, worker: Worker[Data]) -> State:
    return state


_threads = cache(Threads)
