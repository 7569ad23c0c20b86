"""What a Dask worker holds of a fit: an actor, with its data, its state, and its messages from the other actors.

An actor is changed in place, so it is kept outside Dask's own data, which Dask may copy or spill at any time.
Each has a rank, its number among the actors of its fit.
"""

import asyncio
import pickle
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import cast

from distributed import get_worker, secede
from tornado.platform.asyncio import BaseAsyncIOLoop

from topoi.engine.dask.serialization import NotSharedError
from topoi.engine.executors import Data, Result, Ring, State, Threads, Worker, single_threaded_blas
from topoi.storage.scratch import Scratch

IDLE_TIMEOUT_SECONDS = 3600  # A client that was killed cannot close its actors. A live one would make them again.

_actors: dict[tuple[str, int], "Actor"] = {}  # By fit id and rank.


class ActorLostError(Exception):
    """An actor is gone, or is not at the step that was expected."""


class Actor(Ring):
    def __init__(self, fit_id: str, rank: int, addresses: list[str], is_on_disk: bool) -> None:
        self.size = len(addresses)
        self.n_steps = 0
        self.last_used = monotonic()
        self.state: object = None
        self._fit_id = fit_id
        self._rank = rank
        self._addresses = addresses
        self._dask = get_worker()
        self._loop = cast(BaseAsyncIOLoop, self._dask.loop).asyncio_loop
        self._inbox: dict[str, bytes] = {}  # By tag: the kind of message, its sender and its number.
        self._changed = threading.Condition()
        self._is_closed = False
        self._n_sent: Counter[tuple[str, int]] = Counter()
        self._n_read: Counter[tuple[str, int]] = Counter()
        scratch = Scratch(Path(self._dask.local_directory) if is_on_disk else None)
        self.worker: Worker[object] = Worker(Threads(self._dask.state.nthreads), scratch, self, None)

    def send(self, value: object) -> None:
        self._send_to("ring", [(self._rank - 1) % self.size], value)

    def receive(self) -> object:
        return pickle.loads(self._wait_for("ring", (self._rank + 1) % self.size))

    def all_gather(self, value: Result) -> list[Result]:
        self._send_to("gather", range(self.size), value)
        return [pickle.loads(self._wait_for("gather", sender)) for sender in range(self.size)]

    def gather(self, value: Result) -> list[Result]:
        self._send_to("gather", [0], value)
        return [pickle.loads(self._wait_for("gather", sender)) for sender in range(self.size) if self._rank == 0]

    def deliver(self, tag: str, content: bytes) -> None:
        with self._changed:
            self._inbox[tag] = content
            self._changed.notify()

    def close(self) -> None:
        _actors.pop((self._fit_id, self._rank), None)
        with self._changed:
            self._is_closed = True
            self._changed.notify()

    def _send_to(self, kind: str, ranks: Iterable[int], value: object) -> None:
        content = pickle.dumps(value, protocol=5)
        for rank in ranks:
            tag = f"{kind} {self._rank} {self._n_sent[kind, rank]}"
            self._n_sent[kind, rank] += 1
            if self._addresses[rank] == self._dask.address:
                _deliver(self._fit_id, rank, tag, content)
                continue
            peer = self._dask.rpc(self._addresses[rank])
            sending = peer.topoi_deliver(fit_id=self._fit_id, rank=rank, tag=tag, content=content)
            sent = asyncio.run_coroutine_threadsafe(sending, self._loop)
            sent.add_done_callback(self._close_if_failed)

    def _close_if_failed(self, sent: Future[object]) -> None:
        if sent.cancelled() or sent.exception():
            self.close()

    def _wait_for(self, kind: str, sender: int) -> bytes:
        tag = f"{kind} {sender} {self._n_read[kind, sender]}"
        self._n_read[kind, sender] += 1
        with self._changed:
            self._changed.wait_for(lambda: tag in self._inbox or self._is_closed)
            if self._is_closed:
                raise ActorLostError
            return self._inbox.pop(tag)


# The tasks.


def create_actor(fit_id: str, rank: int, addresses: list[str], is_on_disk: bool) -> None:
    for actor in list(_actors.values()):
        if monotonic() - actor.last_used > IDLE_TIMEOUT_SECONDS:
            actor.close()
    get_worker().handlers["topoi_deliver"] = _deliver
    _actors[fit_id, rank] = Actor(fit_id, rank, addresses, is_on_disk)


def close_actors(fit_id: str) -> None:
    for (own_id, _), actor in list(_actors.items()):
        if own_id == fit_id:
            actor.close()


def run_step(fit_id: str, rank: int, n_before: int, payload: bytes) -> object:
    """Dask may run a task again, which the count of steps shows."""
    actor = _actors.get((fit_id, rank))
    if actor is None or actor.n_steps != n_before:
        raise ActorLostError
    actor.n_steps += 1
    actor.last_used = monotonic()
    secede()  # A step may wait for another actor's, which must not be waiting for this thread.
    with single_threaded_blas():
        return pickle.loads(payload)(actor)


# A payload is one of these, pickled with its first argument.


def load(loader: bytes, actor: Actor) -> bool:
    """False if it names a file that this worker does not have."""
    try:
        actor.worker = replace(actor.worker, data=pickle.loads(loader)(actor.worker))
    except NotSharedError:
        return False
    return True


def start(maker: Callable[[Worker[Data]], object], actor: Actor) -> None:
    actor.state = None  # Frees the last one first.
    actor.state = maker(cast(Worker[Data], actor.worker))


def call(step: Callable[[State, Worker[Data]], object], actor: Actor) -> object:
    return step(cast(State, actor.state), cast(Worker[Data], actor.worker))


def _deliver(fit_id: str, rank: int, tag: str, content: bytes) -> None:
    if actor := _actors.get((fit_id, rank)):
        actor.deliver(tag, content)
