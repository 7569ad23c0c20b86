"""Measuring memory, on Linux."""

import threading
from contextlib import suppress
from pathlib import Path
from time import sleep

import psutil


def peak_megabytes() -> float:
    """The most that this process has had resident."""
    return _megabytes("self", "VmHWM")


class AnonymousPeak(threading.Thread):
    """Watches the memory, not backed by files, of this process and its children."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.megabytes = 0.0
        self.start()

    def run(self) -> None:
        while True:
            with suppress(OSError, IndexError, psutil.Error):  # A child may end at any moment.
                family = [psutil.Process(), *psutil.Process().children(recursive=True)]
                self.megabytes = max(self.megabytes, sum(_megabytes(process.pid, "RssAnon") for process in family))
            sleep(0.1)


def _megabytes(process: int | str, field: str) -> float:
    return int(Path(f"/proc/{process}/status").read_text().split(f"{field}:")[1].split()[0]) * 1024 / 1e6
