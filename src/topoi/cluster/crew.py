"""A crew whose sites are the workers of a Dask cluster.

Every step is a task that takes a site's team and gives it back. Dask keeps that chain of tasks, and if a worker dies
it runs the chain again on another. Dask may also copy a task's inputs at any time, so a step changes only copies.
"""

import copy
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from operator import itemgetter
from time import monotonic
from typing import Any

from topoi import checks
from topoi.errors import InputError
from topoi.inference.crew import Arguments, Crew, Site
from topoi.inference.threads import Threads, hold_blas
from topoi.storage.scratch import Scratch

LEAST_SECONDS = 20.0  # Between fetching the teams to start new chains from, which bounds what a failure costs.
MOST_OVERHEAD = 0.05


def crew_of(client: Any, threads: Threads, scratch: Scratch) -> Crew:
    return Crew(threads, scratch) if client is None else DaskCrew(client)


class DaskCrew(Crew):
    def __init__(self, client: Any) -> None:
        distributed = checks.extra("distributed", "cluster")
        if not isinstance(client, distributed.Client):
            raise InputError(f"client must be a dask.distributed.Client, not {client!r:.60}.")
        self._client, self._workers = client, client.nthreads()
        if not self._workers:
            raise InputError("The cluster has no workers. Start some, as with: dask worker ADDRESS")
        self.n_sites = len(self._workers)
        self._results: list[Any] = []  # Held until the next step, so that letting them go costs no message before it.
        # Results come sooner straight from the workers, but only local ones are sure to be in reach.
        self._direct = isinstance(client.cluster, distributed.LocalCluster) or client.direct_to_workers

    def place(self, prepare: Callable[..., Any], arguments: Arguments) -> None:
        sites = zip(self._parcels(prepare, arguments), self._workers, strict=False)
        with _sending_data():  # Later tasks go where their documents are.
            self._documents = [
                self._client.submit(_place, parcel, pure=False, workers=[worker], allow_other_workers=True)
                for parcel, worker in sites
            ]

    def begin(self, make: Callable[..., Any], arguments: Arguments) -> None:
        with _sending_data():
            self._teams = self._client.map(_begin, self._parcels(make, arguments), self._documents, pure=False)
        self._due = monotonic() + LEAST_SECONDS

    def call(self, method: Callable[..., Any], arguments: Arguments) -> list[Any]:
        if (start := monotonic()) >= self._due:
            self.begin(_given, [(team,) for team in self._fetch(_itself, [()] * len(self._teams))])
            self._due = monotonic() + max(LEAST_SECONDS, (monotonic() - start) / MOST_OVERHEAD)
        return self._fetch(method, arguments)

    def close(self) -> None:
        self._teams = self._documents = self._results = []

    def _fetch(self, method: Callable[..., Any], arguments: Arguments) -> list[Any]:
        # Dask paces its messages. All sites' tasks go in one, and the old teams are let go only after it.
        before = self._teams
        with _sending_data():
            self._teams = self._client.map(_call, self._parcels(method, arguments), self._documents, before, pure=False)
        self._results = self._client.map(itemgetter(1), self._teams, pure=False)
        return self._client.gather(self._results, direct=self._direct)

    def _parcels(self, function: Callable[..., Any], arguments: Arguments) -> list["_Parcel"]:
        return [
            _Parcel(n_threads, function, given)
            for n_threads, given in zip(self._workers.values(), arguments, strict=False)
        ]


@contextmanager
def _sending_data() -> Iterator[None]:
    """Dask warns of data in a task, but only what the scheduler holds can be sent again after a failure."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        yield


class _Parcel:
    """A function and its arguments, which Dask would otherwise search for tasks."""

    def __init__(self, n_threads: int, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self.n_threads, self.function, self.arguments = n_threads, function, arguments

    def site(self, documents: Any = None) -> Site:
        return Site(_threads(self.n_threads), Scratch(), documents)


def _place(parcel: _Parcel) -> Any:
    return parcel.function(parcel.site(), *parcel.arguments)


def _begin(parcel: _Parcel, documents: Any) -> tuple[Any, None]:
    return parcel.function(parcel.site(documents), *parcel.arguments), None


def _call(parcel: _Parcel, documents: Any, before: tuple[Any, Any]) -> tuple[Any, Any]:
    team, arguments = copy.deepcopy((before[0], parcel.arguments))
    with hold_blas():
        return team, parcel.function(team, parcel.site(documents), *arguments)


def _itself(team: Any, site: Site) -> Any:
    return team


def _given(site: Site, team: Any) -> Any:
    return team


_threads = cache(Threads)
