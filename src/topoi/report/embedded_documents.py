"""The documents in a report: all of them, compressed, or as large a sample as there is room for."""

import base64
import json
import zlib

import numpy as np

from topoi.core.estimator import threads_of
from topoi.engine.executors import LEAST_WORK
from topoi.explore.scored_corpus import View
from topoi.report.catalogue import records_of
from topoi.report.page_data import Block

MOST_BYTES = 30_000_000
BYTES_IN_CATALOGUE = 40  # For each row, roughly.
ROWS_PROBED = 200
PASSAGES_TOGETHER = 10  # A sample takes runs of them, so that most have their neighbours.
WORDS_IN_BLOCK = 30_000  # Reading one document unpacks one block.
LEAST_WORDS = 15  # That a row counts for, since it also has fields.


def pack(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode(errors="replace"), level=1)).decode()


def packed_documents(view: View, needed: np.ndarray) -> tuple[np.ndarray, list[Block]]:
    """The rows that the page holds, with the `needed` among them, and their blocks."""
    sizes = np.maximum(view.corpus.lengths, LEAST_WORDS)
    rows = np.arange(len(sizes))
    probed = rows[:: len(rows) // ROWS_PROBED + 1]
    n_bytes = _n_bytes(_blocks(view, probed, sizes), probed) * sizes.sum() / sizes[probed].sum()
    draws = _draws(view)
    draws[needed] = 0
    fraction = 1.0 if n_bytes < 2 * MOST_BYTES else MOST_BYTES / n_bytes  # A probe may be far out.
    while True:
        rows = np.flatnonzero(draws <= fraction)
        blocks = _blocks(view, rows, sizes)
        n_bytes = _n_bytes(blocks, rows)
        if n_bytes <= MOST_BYTES or not draws[rows].any():
            return rows, blocks
        fraction *= 0.95 * MOST_BYTES / n_bytes


def _draws(view: View) -> np.ndarray:
    """A random number for each row. A sample has those below its fraction."""
    rows = np.arange(len(view.corpus))
    together = 1 if view.corpus.sources is None else PASSAGES_TOGETHER
    return np.random.default_rng(0).random(len(rows))[rows // together]


def _blocks(view: View, rows: np.ndarray, sizes: np.ndarray) -> list[Block]:
    numbers = (np.cumsum(sizes[rows]) - sizes[rows]) // WORDS_IN_BLOCK
    edges = [*np.flatnonzero(np.diff(numbers, prepend=-1)).tolist(), len(rows)]

    def packed(start: int, stop: int) -> list[Block]:
        spans = zip(edges[start:stop], edges[start + 1 :], strict=False)
        return [{"first": first, "packed": pack(records_of(view.corpus, rows[first:end]))} for first, end in spans]

    with threads_of(view.model) as threads:
        parts = threads.map(packed, len(edges) - 1, work=len(edges) * LEAST_WORK)
    return [block for part in parts for block in part]


def _n_bytes(blocks: list[Block], rows: np.ndarray) -> int:
    return sum(len(block["packed"]) for block in blocks) + BYTES_IN_CATALOGUE * len(rows)
