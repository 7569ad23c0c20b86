"""Independent tasks, in order, on this machine's processes or a Dask cluster's."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from numbers import Integral
from typing import TYPE_CHECKING, TypeVar

import psutil
from joblib import Parallel, cpu_count, delayed

from topoi import checks
from topoi.errors import InputError

if TYPE_CHECKING:
    from distributed import Client, Future

Item = TypeVar("Item")
Result = TypeVar("Result")

POLL_SECONDS = 0.2

_n_cores = cache(cpu_count)  # It reads several files.


def run_all(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int = 1, client: "Client | None" = None
) -> Iterator[Result]:
    """`map(function, items)`, with only a few items taken or results held at a time."""
    if client is None:
        pool = Parallel(
            n_jobs, return_as="generator", batch_size=1, max_nbytes=None, initializer=_end_with, initargs=(os.getpid(),)
        )
        yield from pool(map(delayed(function), items))
        return
    waiting: deque[Future[Result]] = deque()
    for item in items:
        waiting.append(client.submit(partial(function, item), pure=False))  # Wrapped, so that Dask leaves it as it is.
        if len(waiting) > 2 * sum(client.nthreads().values()):
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def check_client(client: "Client") -> None:
    if not isinstance(client, checks.extra("distributed", "cluster").Client):
        raise InputError(f"client must be a dask.distributed.Client, not {client!r:.60}.")
    if not client.nthreads():
        raise InputError("The cluster has no workers. Start some, as with: dask worker ADDRESS")


def n_workers(n_jobs: int | None) -> int:
    """As scikit-learn counts them, except that None is every core that the process may use."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be a number of threads, or None for every core; got {n_jobs!r}.")
    wanted = -1 if n_jobs is None else int(n_jobs)
    return wanted if wanted > 0 else max(1, _n_cores() + 1 + wanted)


def _end_with(parent_id: int) -> None:
    """A parent that is killed cannot stop its workers, so each watches for that itself."""
    threading.Thread(target=_watch, args=(parent_id,), daemon=True).start()


def _watch(parent_id: int) -> None:
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_id)
        # Process.wait would go on waiting for a zombie, which is dead but not yet collected.
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(POLL_SECONDS)
    os._exit(1)
