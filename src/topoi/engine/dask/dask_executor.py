"""An executor whose workers are those of a Dask cluster.

Each holds an actor, which keeps its state between steps and sends its messages straight to the others. If a worker
retires or dies, all actors are created again on those left, and the steps since the last snapshot are replayed.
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
from pathlib import Path
from time import monotonic
from typing import TypeVar

from distributed import Client, Future, KilledWorker, wait

from topoi.engine.dask import actors
from topoi.engine.dask.actors import ActorLostError
from topoi.engine.dask.serialization import serialize
from topoi.engine.executors import Data, Executor, Result, State, Worker
from topoi.errors import InputError

Value = TypeVar("Value")

LEAST_SECONDS = 20.0  # Between snapshots, which bound what a failure costs.
MOST_OVERHEAD = 0.05
POLL_SECONDS = 0.5
SECONDS_FOR_WORKERS = 600
MOST_LOSSES = 5  # In one step.


class DaskExecutor(Executor[Data, State]):
    def __init__(self, client: Client, folder: Path | None) -> None:
        self.n_workers = len(client.nthreads())
        self._client = client
        self._folder = folder
        self._log = ReplayLog(folder)
        self._fit_id: str | None = None

    def load(self, loaders: Sequence[Callable[[Worker[None]], Data]]) -> None:
        self._loaders = loaders
        self._with_recovery(lambda: None, is_lost=True)

    def start(self, makers: Sequence[Callable[[Worker[Data]], State]]) -> None:
        payloads = {rank: serialize(partial(actors.start, maker)) for rank, maker in enumerate(makers)}
        self._log = ReplayLog(self._folder)
        self._run_and_log(payloads)
        self._due = monotonic() + LEAST_SECONDS

    def call(self, steps: Sequence[Callable[[State, Worker[Data]], Result]]) -> list[Result]:
        if monotonic() >= self._due:
            self._take_snapshot()
        return self._run_and_log({rank: serialize(partial(actors.call, step)) for rank, step in enumerate(steps)})

    def ask(self, worker: int, question: Callable[[State, Worker[Data]], Result]) -> Result:
        payload = serialize(partial(actors.call, question))
        answers: list[Result] = self._with_recovery(lambda: self._run({worker: payload}))
        return answers[0]

    def close(self) -> None:
        if self._fit_id is not None and self._client.status == "running":
            self._client.run(actors.close_actors, self._fit_id, on_error="ignore")

    def _run_and_log(self, payloads: dict[int, bytes]) -> list[Result]:
        results: list[Result] = self._with_recovery(lambda: self._run(payloads))
        self._log.add(payloads)
        return results

    def _take_snapshot(self) -> None:
        began = monotonic()
        log = ReplayLog(self._folder)
        for rank in range(len(self._loaders)):  # One at a time, so that the client never holds them all.
            log.add({rank: self.ask(rank, _snapshot_payload)})
        self._log = log
        self._due = monotonic() + max(LEAST_SECONDS, (monotonic() - began) / MOST_OVERHEAD)

    def _with_recovery(self, work: Callable[[], Value], is_lost: bool = False) -> Value:
        for _ in range(MOST_LOSSES):
            with suppress(ActorLostError, KilledWorker, CancelledError):
                if is_lost:
                    self._create_actors()
                return work()
            is_lost = True
        raise InputError("The cluster keeps losing workers. Check their memory, and that they can reach each other.")

    def _create_actors(self) -> None:
        self.close()
        self._fit_id = secrets.token_hex(8)
        self._n_steps = [0] * len(self._loaders)
        self._client.wait_for_workers(1, SECONDS_FOR_WORKERS)
        living = list(self._client.nthreads())
        self._addresses = [living[rank % len(living)] for rank in range(len(self._loaders))]
        arguments = self._addresses, self._folder is not None
        self._results([self._submit(actors.create_actor, rank, *arguments) for rank in range(len(self._addresses))])
        by_reference = [partial(actors.load, serialize(loader, by_reference=True)) for loader in self._loaders]
        are_loaded: list[bool] = self._run(dict(enumerate(map(serialize, by_reference))))
        for rank, loader in enumerate(self._loaders):
            if not are_loaded[rank]:
                self._run({rank: serialize(partial(actors.load, serialize(loader)))})
        for payloads in self._log:
            self._run(payloads)

    def _run(self, payloads: dict[int, bytes]) -> list[Result]:
        futures = []
        for rank, payload in payloads.items():
            futures.append(self._submit(actors.run_step, rank, self._n_steps[rank], payload))
            self._n_steps[rank] += 1
        return self._results(futures)

    def _submit(self, task: Callable[..., object], rank: int, *arguments: object) -> "Future[object]":
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # The scheduler holds it only until it has run.
            bound = partial(task, self._fit_id, rank, *arguments)
            return self._client.submit(bound, key=f"topoi-{secrets.token_hex(8)}", workers=[self._addresses[rank]])

    def _results(self, futures: list["Future[object]"]) -> list[Result]:
        """A task for a worker that is gone would wait for ever, and so would those that expect its messages."""
        waiting = set(futures)
        while waiting:
            try:
                with self._client.as_current():
                    done, waiting = wait(waiting, POLL_SECONDS, "FIRST_COMPLETED")
            except TimeoutError:
                if not self._client.nthreads().keys() >= set(self._addresses):
                    raise ActorLostError from None
                continue
            for future in done:
                if future.status != "finished":
                    future.result()
        return self._client.gather(futures)


class ReplayLog:
    """The payloads that rebuild the actors' present states, in a temporary file."""

    def __init__(self, folder: Path | None) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts = [0]

    def add(self, payloads: dict[int, bytes]) -> None:
        self._file.seek(self._starts[-1])
        pickle.dump(payloads, self._file)
        self._starts.append(self._file.tell())

    def __iter__(self) -> Iterator[dict[int, bytes]]:
        for start in self._starts[:-1]:
            self._file.seek(start)
            yield pickle.load(self._file)


def _snapshot_payload(state: object, worker: Worker[Data]) -> bytes:
    """A payload that starts an actor in this state."""
    return serialize(partial(actors.start, lambda worker: state))
