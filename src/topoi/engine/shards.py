"""Shards of documents, and passes of EM over them. The cuts come from the corpus alone, so every sum has one order."""

import operator
from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import TypeVar

import numpy as np

from topoi.engine.batch import Batch
from topoi.engine.checkpoints import Arrays
from topoi.engine.e_step import Shard
from topoi.engine.executors import Threads, Worker
from topoi.engine.job import Job

# Sufficient statistics: a named tuple whose fields add up over shards.
Statistics = TypeVar("Statistics", bound=tuple[object, ...])
ShardRows = list[np.ndarray]  # For each shard, its documents' variational parameters.
# Takes a shard and its documents' variational parameters. Gives their new values, and the shard's statistics.
EStep = Callable[[Shard, np.ndarray, Threads], tuple[np.ndarray, Statistics]]


def total(parts: Iterable[Statistics]) -> Statistics:
    return reduce(lambda left, right: type(left)(*map(operator.add, left, right)), parts)


class Shards:
    """A corpus in shards. Each keeps a row for each of its documents from pass to pass; at first it has none."""

    def __init__(self, batch: Batch, job: Job) -> None:
        self.threads = job.threads
        self._executor = job.executor(list[Shard], ShardRows)
        parts = list(batch.parts())
        self._ranges = self._executor.divide(len(parts))
        self._executor.load([partial(_load, parts[own.start : own.stop]) for own in self._ranges])
        self.set_rows([np.empty(0)] * len(parts))

    def run(self, e_step: EStep[Statistics]) -> Statistics:
        steps = [partial(_run, e_step, own.start == 0) for own in self._ranges]
        return total(statistics for listed in self._executor.call(steps) for statistics in listed)

    def rows(self) -> ShardRows:
        return [rows for listed in self._executor.call([_rows_of] * len(self._ranges)) for rows in listed]

    def set_rows(self, rows: ShardRows) -> None:
        self._executor.start([partial(_keep, rows[own.start : own.stop]) for own in self._ranges])

    def state(self) -> Arrays:
        return {f"block_{number}": rows for number, rows in enumerate(self.rows())}

    def restore(self, state: Arrays) -> None:
        self.set_rows([rows for name, rows in state.items() if name.startswith("block_")])


def _keep(rows: ShardRows, worker: Worker[list[Shard]]) -> ShardRows:
    return [worker.scratch.keep(array) for array in rows]


def _load(parts: list[Batch], worker: Worker[None]) -> list[Shard]:
    return [Shard(part, worker.scratch) for part in parts]


def _run(e_step: EStep[Statistics], is_first: bool, rows: ShardRows, worker: Worker[list[Shard]]) -> list[Statistics]:
    """Each shard's statistics. They must be added in order, so only the first worker can add up its own."""
    listed: list[Statistics] = []
    for number, shard in enumerate(worker.data):
        updated, statistics = e_step(shard, rows[number], worker.threads)
        if updated is not rows[number]:
            rows[number] = worker.scratch.keep(updated)
        listed = [total([*listed, statistics])] if is_first else [*listed, statistics]
    return listed


def _rows_of(rows: ShardRows, worker: Worker[list[Shard]]) -> ShardRows:
    return rows
