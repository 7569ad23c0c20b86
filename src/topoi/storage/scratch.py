"""Room for large arrays: in memory, or for a corpus on the disk, in files that the system pages in and out."""

import math
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from topoi.errors import file_error

SMALLEST_ON_DISK = 1 << 20  # Bytes.
ALIGNMENT = 64  # So that no vector straddles two cache lines.


@dataclass(frozen=True)
class Scratch:
    folder: Path | None = None

    def zeros(self, shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
        size = math.prod(shape) * np.dtype(dtype).itemsize
        if self.folder is None or size < SMALLEST_ON_DISK:
            memory = np.zeros(size + ALIGNMENT, np.uint8)
            start = -memory.ctypes.data % ALIGNMENT
            return memory[start : start + size].view(dtype).reshape(shape)
        try:
            # The file has no name, so it goes with the array even if the process is killed.
            with tempfile.TemporaryFile(dir=self.folder) as file:
                if hasattr(os, "posix_fallocate"):  # A full disk must be an error now, not a crash at a later write.
                    os.posix_fallocate(file.fileno(), 0, size)
                has_room = os.fstat(file.fileno()).st_size > 0
                mapped = np.memmap(file, dtype, "r+" if has_room else "w+", shape=shape)
                return np.asarray(mapped)
        except OSError as error:
            raise file_error("keep working files in", self.folder, error) from error

    def keep(self, array: np.ndarray) -> np.ndarray:
        """A copy that can be written to."""
        copy = self.zeros(array.shape, array.dtype)
        copy[...] = array
        return copy


def is_mapped(array: object) -> bool:
    return mapping_of(array) is not None


def mapping_of(array: object) -> np.memmap | None:
    """The mapped file that an array is a view of."""
    if not isinstance(array, np.ndarray):
        return None
    further = mapping_of(array.base)
    return array if further is None and isinstance(array, np.memmap) else further
