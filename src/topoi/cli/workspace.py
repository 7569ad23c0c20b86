"""The output folder of a fit, which one run has at a time, and the cluster that it may use."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from topoi import checks
from topoi.cli import terminal
from topoi.cli.outputs import make_folder
from topoi.corpus.storing import UNFINISHED
from topoi.errors import FileError, InputError

CHECKPOINT, STORE, LOCK = "checkpoint.zip", "corpus", ".topoi.lock"
SECONDS_TO_CONNECT = 10


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """The system releases the lock if the process is killed."""
    is_new = not folder.exists()
    make_folder(folder)
    try:
        lock = FileLock(folder / LOCK).acquire(timeout=0)
    except Timeout as error:
        raise FileError(f"Another run is writing to {folder}. Wait for it, or choose another --out.") from error
    with lock:
        for left in folder.glob(".topoi-*.tmp"):  # By a run that was killed.
            left.unlink()
        for left in folder.glob(f"{UNFINISHED}*"):
            shutil.rmtree(left)
        try:
            yield
        except KeyboardInterrupt:
            if (folder / CHECKPOINT).exists():
                terminal.say("Stopped. The same command will go on from the last checkpoint.")
            raise
        finally:
            with suppress(OSError):
                (folder / LOCK).unlink()
                if is_new:
                    folder.rmdir()  # Only if nothing was written.


@contextmanager
def connection(address: str | None) -> Iterator[Any]:
    """A Dask client, or None."""
    if address is None:
        yield None
        return
    try:
        client = checks.extra("distributed", "cluster").Client(
            address, timeout=SECONDS_TO_CONNECT, set_as_default=False
        )
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}. Check that it is running.") from error
    with client:
        yield client
