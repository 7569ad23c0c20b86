"""A pool of threads for kernels, which release the GIL."""

import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, Self, TypeVar

from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

# Work is counted in matrix cells visited, of which a core does a few billion a second.
LEAST_WORK = 300_000  # Below this, waking a thread costs more than it saves.
MOST_WORK = 100_000_000  # Python sees Ctrl-C only between kernel calls.

_libraries = cache(ThreadpoolController)


def hold_blas() -> Any:
    """Keep BLAS to one thread. It cuts its sums by their number, which would change the last bits."""
    return _libraries().limit(limits=1, user_api="blas")


class Threads:
    """Shares out work whose result must not depend on how it is cut."""

    def __init__(self, n_threads: int) -> None:
        self.n_threads = n_threads
        self._pool = ThreadPoolExecutor(n_threads, thread_name_prefix="topoi")

    def __enter__(self) -> Self:
        self._limits = hold_blas()
        return self

    def __exit__(self, *exception: object) -> None:
        self._pool.shutdown()
        self._limits.restore_original_limits()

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

        helpers = [self._pool.submit(take_slices) for _ in range(n_threads - 1)]
        try:
            take_slices()
        finally:
            waiting.clear()
        for helper in helpers:
            helper.result()
        return [results[index] for index in range(n_slices)]
