"""Where the work of a fit is done: on threads, since kernels release the GIL, within one worker or several."""

import math
import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Generic, Self, TypeVar

from threadpoolctl import ThreadpoolController

from topoi.storage.scratch import Scratch

Data = TypeVar("Data")
State = TypeVar("State")
Result = TypeVar("Result")

# Work is counted in matrix cells visited, of which a core does a few billion a second.
LEAST_WORK = 300_000  # Below this, waking a thread costs more than it saves.
MOST_WORK = 100_000_000  # Python sees Ctrl-C only between kernel calls.

_libraries = cache(ThreadpoolController)


def single_threaded_blas() -> AbstractContextManager[object]:
    """Keep BLAS to one thread. It cuts its sums by their number, which would change the last bits."""
    return _libraries().limit(limits=1, user_api="blas")


@cache
def _pool(n_threads: int) -> ThreadPoolExecutor:
    """Kept, since starting threads costs more than scoring a document."""
    return ThreadPoolExecutor(n_threads, thread_name_prefix="topoi")


if hasattr(os, "register_at_fork"):  # A child has none of its parent's threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


class Threads:
    """Shares out work whose result must not depend on how it is cut."""

    def __init__(self, n_threads: int) -> None:
        self.n_threads = n_threads

    def __enter__(self) -> Self:
        self._blas_limit = single_threaded_blas()  # It applies from now.
        return self

    def __exit__(self, *exception: object) -> None:
        self._blas_limit.__exit__(None, None, None)

    def map(
        self, function: Callable[[int, int], Result], n_items: int, work: float, slices_per_thread: int = 4
    ) -> list[Result]:
        """Call `function(start, stop)` on slices that cover `range(n_items)`; results are in order."""
        n_threads = max(1, min(self.n_threads, n_items, int(work / LEAST_WORK)))
        # Several slices a thread let a fast core take over from a slow one.
        n_even = slices_per_thread * n_threads if n_threads > 1 else 1
        n_slices = min(n_items, max(n_even, math.ceil(work / MOST_WORK)))
        waiting = deque(range(n_slices))
        results: dict[int, Result] = {}

        def take_slices() -> None:
            while True:
                try:
                    index = waiting.popleft()
                except IndexError:
                    return
                results[index] = function(n_items * index // n_slices, n_items * (index + 1) // n_slices)

        helpers = [_pool(self.n_threads).submit(take_slices) for _ in range(n_threads - 1)]
        try:
            take_slices()
        finally:
            waiting.clear()
            started = [helper for helper in helpers if not helper.cancel()]
            wait(started)
        for helper in started:
            helper.result()
        return [results[index] for index in range(n_slices)]


class Ring:
    """Messages between workers that are in the same step, as in MPI. Here one worker sends them to itself."""

    size = 1

    def __init__(self) -> None:
        self._messages: deque[object] = deque()

    def send(self, value: object) -> None:
        """To the worker before this one, without waiting for it to arrive."""
        self._messages.append(value)

    def receive(self) -> object:
        """The next value that the worker after this one has sent."""
        return self._messages.popleft()

    def all_gather(self, value: Result) -> list[Result]:
        """Every worker's value, in order."""
        return [value]

    def gather(self, value: Result) -> list[Result]:
        """Like `all_gather`, for the first worker alone. The others get an empty list."""
        return [value]


@dataclass(frozen=True)
class Worker(Generic[Data]):
    threads: Threads
    scratch: Scratch
    ring: Ring
    data: Data  # Its documents, which never change and never leave.


class Executor(Generic[Data, State]):
    """Workers that each hold data, and a state that changes as they work on it. Here the one worker is this process.

    Each method takes a function for each worker.
    """

    n_workers = 1

    def __init__(self, threads: Threads, scratch: Scratch) -> None:
        self._bare = Worker(threads, scratch, Ring(), None)
        self._states: list[State] = []

    def divide(self, n_items: int) -> list[range]:
        """A range of items for each worker that gets any."""
        n_workers = min(self.n_workers, n_items)
        cuts = (n_items * worker // n_workers for worker in range(n_workers + 1))
        return [range(start, stop) for start, stop in pairwise(cuts)]

    def load(self, loaders: Sequence[Callable[[Worker[None]], Data]]) -> None:
        self._worker = Worker(self._bare.threads, self._bare.scratch, self._bare.ring, loaders[0](self._bare))

    def start(self, makers: Sequence[Callable[[Worker[Data]], State]]) -> None:
        self._states.clear()  # Frees the last one first.
        self._states.append(makers[0](self._worker))

    def call(self, steps: Sequence[Callable[[State, Worker[Data]], Result]]) -> list[Result]:
        return [steps[0](self._states[0], self._worker)]

    def ask(self, worker: int, question: Callable[[State, Worker[Data]], Result]) -> Result:
        """Of one worker. It must change nothing."""
        return question(self._states[0], self._worker)
