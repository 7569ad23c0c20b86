"""What a Dask worker holds of a fit: a post, with its data, its state, and its mail from the other posts.

A post is changed in place, so it is kept outside Dask's own data, which Dask may copy or spill at any time.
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
from topoi.engine.executors import Data, Result, Ring, State, Threads, Worker, hold_blas
from topoi.storage.scratch import Scratch

Label = tuple[str, int, int]  # A letter's kind, its sender, and how many of that kind came before it.

SECONDS_UNTIL_FORGOTTEN = 3600  # A client that was killed cannot close its posts. A live one would make them again.

_posts: dict[tuple[str, int], "Post"] = {}  # By the name of the fit and their number in it.


class LostError(Exception):
    """A post is gone, or is not at the step that was expected."""


class Post(Ring):
    def __init__(self, fit: str, number: int, addresses: list[str], is_on_disk: bool) -> None:
        self.size = len(addresses)
        self.n_steps = 0
        self.last_used = monotonic()
        self.state: object = None
        self._fit = fit
        self._number = number
        self._addresses = addresses
        self._dask = get_worker()
        self._loop = cast(BaseAsyncIOLoop, self._dask.loop).asyncio_loop
        self._mail: dict[Label, bytes] = {}
        self._changed = threading.Condition()
        self._is_closed = False
        self._n_sent: Counter[tuple[str, int]] = Counter()
        self._n_read: Counter[tuple[str, int]] = Counter()
        scratch = Scratch(Path(self._dask.local_directory) if is_on_disk else None)
        self.worker: Worker[object] = Worker(Threads(self._dask.state.nthreads), scratch, self, None)

    def pass_on(self, value: object) -> None:
        self._send("passed", [(self._number - 1) % self.size], value)

    def receive(self) -> object:
        return pickle.loads(self._next("passed", (self._number + 1) % self.size))

    def share(self, value: Result) -> list[Result]:
        self._send("shared", range(self.size), value)
        return [pickle.loads(self._next("shared", sender)) for sender in range(self.size)]

    def collect(self, value: Result) -> list[Result]:
        self._send("shared", [0], value)
        return [pickle.loads(self._next("shared", sender)) for sender in range(self.size) if self._number == 0]

    def deliver(self, label: Label, content: bytes) -> None:
        with self._changed:
            self._mail[label] = content
            self._changed.notify()

    def close(self) -> None:
        _posts.pop((self._fit, self._number), None)
        with self._changed:
            self._is_closed = True
            self._changed.notify()

    def _send(self, kind: str, numbers: Iterable[int], value: object) -> None:
        content = pickle.dumps(value, protocol=5)
        for number in numbers:
            label = kind, self._number, self._n_sent[kind, number]
            self._n_sent[kind, number] += 1
            if self._addresses[number] == self._dask.address:
                _deliver(self._fit, number, label, content)
                continue
            peer = self._dask.rpc(self._addresses[number])
            sending = peer.topoi_deliver(fit=self._fit, number=number, label=label, content=content)
            sent = asyncio.run_coroutine_threadsafe(sending, self._loop)
            sent.add_done_callback(self._close_if_failed)

    def _close_if_failed(self, sent: Future[object]) -> None:
        if sent.cancelled() or sent.exception():
            self.close()

    def _next(self, kind: str, sender: int) -> bytes:
        label = kind, sender, self._n_read[kind, sender]
        self._n_read[kind, sender] += 1
        with self._changed:
            self._changed.wait_for(lambda: label in self._mail or self._is_closed)
            if self._is_closed:
                raise LostError
            return self._mail.pop(label)


# The tasks.


def open_post(fit: str, number: int, addresses: list[str], is_on_disk: bool) -> None:
    for post in list(_posts.values()):
        if monotonic() - post.last_used > SECONDS_UNTIL_FORGOTTEN:
            post.close()
    get_worker().handlers["topoi_deliver"] = _deliver
    _posts[fit, number] = Post(fit, number, addresses, is_on_disk)


def close_posts(fit: str) -> None:
    for (name, _), post in list(_posts.items()):
        if name == fit:
            post.close()


def take_step(fit: str, number: int, n_before: int, parcel: bytes) -> object:
    """Dask may run a task again, which the count of steps shows."""
    post = _posts.get((fit, number))
    if post is None or post.n_steps != n_before:
        raise LostError
    post.n_steps += 1
    post.last_used = monotonic()
    secede()  # A step may wait for another post's, which must not be waiting for this thread.
    with hold_blas():
        return pickle.loads(parcel)(post)


# What a parcel holds is one of these, with its first argument.


def load(loader: bytes, post: Post) -> bool:
    """False if it names a file that this worker does not have."""
    try:
        post.worker = replace(post.worker, data=pickle.loads(loader)(post.worker))
    except NotSharedError:
        return False
    return True


def start(maker: Callable[[Worker[Data]], object], post: Post) -> None:
    post.state = None  # Frees the last one first.
    post.state = maker(cast(Worker[Data], post.worker))


def call(step: Callable[[State, Worker[Data]], object], post: Post) -> object:
    return step(cast(State, post.state), cast(Worker[Data], post.worker))


def _deliver(fit: str, number: int, label: Label, content: bytes) -> None:
    if post := _posts.get((fit, number)):
        kind, sender, n_before = label  # It arrives as a list.
        post.deliver((kind, sender, n_before), content)
