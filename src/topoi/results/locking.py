"""One run at a time reads, changes and writes the model in a folder."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from topoi.errors import MissingFileError, file_error
from topoi.storage import journal

logger = logging.getLogger(__name__)

LOCK = ".topoi-changing.lock"
SECONDS_BETWEEN_TRIES = 0.05


@contextmanager
def changing(folder: Path) -> Iterator[None]:
    """Wait for any other run, and finish what a killed one has left."""
    lock = try_lock(folder / LOCK)
    if lock is None:
        logger.info("Waiting for another run that is changing the model in %s.", folder)
    while lock is None:
        time.sleep(SECONDS_BETWEEN_TRIES)
        lock = try_lock(folder / LOCK)
    with holding(lock):
        journal.finish(folder)
        yield


def settle(folder: Path) -> None:
    """For a run that only reads: finish what a killed run has left, unless another is at work."""
    if (folder / journal.FILE).exists() and (lock := try_lock(folder / LOCK)):
        with holding(lock):
            journal.finish(folder)


def try_lock(path: Path) -> FileLock | None:
    """None if another run has it. The system releases it if the process is killed."""
    lock = FileLock(path)
    try:
        path.touch()
        opened = path.stat().st_ino
        lock.acquire(timeout=0)
        if path.stat().st_ino == opened:  # Otherwise its last holder removed the file just as it was opened.
            return lock
    except (Timeout, FileNotFoundError):
        if not path.parent.is_dir():
            raise MissingFileError(f"There is no folder {path.parent}. Check the path.") from None
    except OSError as error:
        raise file_error("write to", path.parent, error) from error
    lock.release()
    return None


@contextmanager
def holding(lock: FileLock) -> Iterator[None]:
    try:
        yield
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()
