"""Pickling for a worker. A memory-mapped array can go by reference, as a path and an offset."""

import io
import os
from pathlib import Path

import cloudpickle
import numpy as np

from topoi.storage.scratch import mapping_of

Stamp = tuple[int, int]  # A file's size and time of change.


class NotSharedError(Exception):
    """The worker has no such file, or another under that name."""


class _ByReference(cloudpickle.Pickler):
    def reducer_override(self, item: object) -> object:
        return _reference_to(item) or super().reducer_override(item)


def serialize(value: object, by_reference: bool = False) -> bytes:
    pickler = _ByReference if by_reference else cloudpickle.Pickler
    pickler(content := io.BytesIO()).dump(value)
    return content.getvalue()


def _reference_to(item: object) -> tuple[object, ...] | None:
    if not (isinstance(item, np.ndarray) and item.size and item.flags.c_contiguous):
        return None
    whole = mapping_of(item)
    if whole is None or whole.mode != "r" or whole.filename is None:
        return None
    path = Path(whole.filename)
    offset = whole.offset + item.ctypes.data - whole.ctypes.data
    return _mapped, (path, _stamp_of(path), offset, item.dtype, item.shape)


def _mapped(path: Path, stamp: Stamp, offset: int, dtype: np.dtype, shape: tuple[int, ...]) -> np.ndarray:
    if not os.access(path, os.R_OK) or _stamp_of(path) != stamp:
        raise NotSharedError(str(path))
    return np.asarray(np.memmap(path, dtype, "r", offset, shape))


def _stamp_of(path: Path) -> Stamp:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
