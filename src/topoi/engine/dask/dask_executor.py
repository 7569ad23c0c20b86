"""An executor whose workers are those of a Dask cluster.

Each has a post, which keeps its state between steps and sends its messages straight to the others. If a worker retires
or dies, all posts are made again on those that are left, and the steps since the last snapshot are repeated.
"""

import pickle
import secrets
import tempfile
import warnings
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import TypeVar

from distributed import Client, Future, KilledWorker, wait

from topoi.engine.dask import worker_state
from topoi.engine.dask.serialization import packed
from topoi.engine.dask.worker_state import LostError
from topoi.engine.executors import Data, Executor, Result, State, Worker
from topoi.errors import InputError
from topoi.storage.scratch import Scratch

Value = TypeVar("Value")

LEAST_SECONDS = 20.0  # Between snapshots, which bound what a failure costs.
MOST_OVERHEAD = 0.05
SECONDS_BETWEEN_LOOKS = 0.5
SECONDS_FOR_WORKERS = 600
MOST_LOSSES = 5  # In one step.


class DaskExecutor(Executor[Data, State]):
    def __init__(self, client: Client, scratch: Scratch) -> None:
        self.n_workers = len(client.nthreads())
        self._client = client
        self._folder = scratch.folder
        self._journal = Journal(scratch)
        self._fit: str | None = None

    def load(self, loaders: Sequence[Callable[[Worker[None]], Data]]) -> None:
        self._loaders = loaders
        self._despite_losses(lambda: None, is_lost=True)

    def start(self, makers: Sequence[Callable[[Worker[Data]], State]]) -> None:
        parcels = {number: packed(partial(worker_state.start, maker)) for number, maker in enumerate(makers)}
        self._journal.clear()
        self._change(parcels)
        self._due = monotonic() + LEAST_SECONDS

    def call(self, steps: Sequence[Callable[[State, Worker[Data]], Result]]) -> list[Result]:
        if monotonic() >= self._due:
            self._take_snapshot()
        return self._change({number: packed(partial(worker_state.call, step)) for number, step in enumerate(steps)})

    def ask(self, worker: int, question: Callable[[State, Worker[Data]], Result]) -> Result:
        answers: list[Result] = self._despite_losses(
            lambda: self._run({worker: packed(partial(worker_state.call, question))})
        )
        return answers[0]

    def close(self) -> None:
        if self._fit is not None and self._client.status == "running":
            self._client.run(worker_state.close_posts, self._fit, on_error="ignore")

    def _change(self, parcels: dict[int, bytes]) -> list[Result]:
        results: list[Result] = self._despite_losses(lambda: self._run(parcels))
        self._journal.add(parcels)
        return results

    def _take_snapshot(self) -> None:
        began = monotonic()
        journal = Journal(Scratch(self._folder))
        for number in range(len(self._loaders)):  # One at a time, so that the client never holds them all.
            journal.add({number: self.ask(number, _restoring)})
        self._journal = journal
        self._due = monotonic() + max(LEAST_SECONDS, (monotonic() - began) / MOST_OVERHEAD)

    def _despite_losses(self, work: Callable[[], Value], is_lost: bool = False) -> Value:
        for _ in range(MOST_LOSSES):
            with suppress(LostError, KilledWorker, CancelledError):
                if is_lost:
                    self._open_posts()
                return work()
            is_lost = True
        raise InputError("The cluster keeps losing workers. Check their memory, and that they can reach each other.")

    def _open_posts(self) -> None:
        self.close()
        self._fit = secrets.token_hex(8)
        self._n_steps = [0] * len(self._loaders)
        self._client.wait_for_workers(1, SECONDS_FOR_WORKERS)
        living = list(self._client.nthreads())
        self._addresses = [living[number % len(living)] for number in range(len(self._loaders))]
        arguments = self._addresses, self._folder is not None
        self._results(
            [self._submit(worker_state.open_post, number, *arguments) for number in range(len(self._addresses))]
        )
        by_place = [partial(worker_state.load, packed(loader, by_place=True)) for loader in self._loaders]
        are_loaded: list[bool] = self._run(dict(enumerate(map(packed, by_place))))
        for number, loader in enumerate(self._loaders):
            if not are_loaded[number]:
                self._run({number: packed(partial(worker_state.load, packed(loader)))})
        for parcels in self._journal:
            self._run(parcels)

    def _run(self, parcels: dict[int, bytes]) -> list[Result]:
        futures = []
        for number, parcel in parcels.items():
            futures.append(self._submit(worker_state.take_step, number, self._n_steps[number], parcel))
            self._n_steps[number] += 1
        return self._results(futures)

    def _submit(self, task: Callable[..., object], number: int, *arguments: object) -> "Future[object]":
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # The scheduler holds it only until it has run.
            bound = partial(task, self._fit, number, *arguments)
            return self._client.submit(bound, key=f"topoi-{secrets.token_hex(8)}", workers=[self._addresses[number]])

    def _results(self, futures: list["Future[object]"]) -> list[Result]:
        """A task for a worker that is gone would wait for ever, and so would those that expect its messages."""
        waiting = set(futures)
        while waiting:
            try:
                with self._client.as_current():
                    done, waiting = wait(waiting, SECONDS_BETWEEN_LOOKS, "FIRST_COMPLETED")
            except TimeoutError:
                if not self._client.nthreads().keys() >= set(self._addresses):
                    raise LostError from None
                continue
            for future in done:
                if future.status != "finished":
                    future.result()
        return self._client.gather(futures)


class Journal:
    """The parcels that make the present states, in a nameless file."""

    def __init__(self, scratch: Scratch) -> None:
        self._file = tempfile.TemporaryFile(dir=scratch.folder)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts = [0]

    def add(self, parcels: dict[int, bytes]) -> None:
        self._file.seek(self._starts[-1])
        pickle.dump(parcels, self._file)
        self._starts.append(self._file.tell())

    def clear(self) -> None:
        self._starts = [0]

    def __iter__(self) -> Iterator[dict[int, bytes]]:
        for start in self._starts[:-1]:
            self._file.seek(start)
            yield pickle.load(self._file)


def _restoring(state: object, worker: Worker[Data]) -> bytes:
    return packed(partial(worker_state.start, partial(_itself, state)))


def _itself(state: object, worker: Worker[Data]) -> object:
    return state
