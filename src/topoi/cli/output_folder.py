"""The output folder of a fit, which one run has at a time, and the cluster that it may use."""

import gc
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from topoi import checks
from topoi.cli import terminal
from topoi.corpus import disk_reader
from topoi.corpus.disk_writer import UNFINISHED
from topoi.engine import checkpoints
from topoi.errors import FileError, InputError
from topoi.io.files.folders import STORE_HEADER, is_store
from topoi.io.source import Source
from topoi.results import locking
from topoi.results.outputs import make_folder
from topoi.results.overwrite_rules import STORE
from topoi.storage.atomic import TEMPORARY, remove

if TYPE_CHECKING:
    from distributed import Client

CHECKPOINT = "checkpoint.zip"
LOCK = ".topoi.lock"
SECONDS_TO_CONNECT = 10


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """For a fit or the workbench, which keep other such runs out for as long as they last."""
    is_new = not folder.exists()
    make_folder(folder)
    lock = locking.try_lock(folder / LOCK)
    if lock is None:
        raise FileError(
            f"Another run is writing to {folder}. Wait for it, close it if it is the workbench, or use another --out."
        )
    try:
        with locking.holding(lock):
            with locking.changing(folder):
                _remove_leftovers(folder)
            yield
    except KeyboardInterrupt:
        if (folder / CHECKPOINT).exists():
            terminal.say("Stopped. The same command will go on from the last checkpoint.")
        raise
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # Only if nothing was written.


def _remove_leftovers(folder: Path) -> None:
    """Those of a run that was killed."""
    for left in folder.glob(TEMPORARY):
        left.unlink()
    for left in folder.glob(f"{UNFINISHED}*"):
        shutil.rmtree(left)


def checkpoint_in(folder: Path) -> Path:
    """A fit replaces and removes this file, so it must not be a user's."""
    path = folder / CHECKPOINT
    if path.exists() and not checkpoints.FORMAT.matches(path):
        raise FileError(f"{path} is not a checkpoint of topoi's. Move or remove it, or choose another --out.")
    return path


def require_store_outside(folder: Path, source: Source) -> None:
    """A store that is the input can neither be removed nor stay among results that must hold no text."""
    path = source.path.resolve()
    is_among_results = source.is_store and path.is_relative_to(folder.resolve())
    is_in_own_store = is_store(folder / STORE) and path.is_relative_to((folder / STORE).resolve())
    if is_among_results or is_in_own_store:
        raise InputError(
            f"{source.name} holds the text, which --no-excerpts keeps out of {folder}. Choose another --out."
        )


@contextmanager
def leaving_no_store(folder: Path) -> Iterator[None]:
    """Remove the store, a copy of the text, when the fit ends. A run that fails removes only one that it made."""
    path = folder / STORE
    was_there = is_store(path)
    try:
        yield
    except BaseException:
        if not was_there:
            with suppress(FileError):  # The failure itself is the news.
                _remove_store(path)
        raise
    _remove_store(path)


def _remove_store(path: Path) -> None:
    if not is_store(path):
        return
    if path.is_symlink():  # The store itself is elsewhere.
        remove(path)
        return
    gc.collect()  # Windows cannot remove a file that is still mapped.
    # The header goes last, so that the next run knows what a crash has left.
    for name in [*(f"{array}.bin" for array in disk_reader.ARRAYS), disk_reader.LABELS, STORE_HEADER]:
        remove(path / name)
    with suppress(OSError):
        path.rmdir()  # Unless a user keeps files there.


@contextmanager
def connection(address: str | None) -> Iterator["Client | None"]:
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
