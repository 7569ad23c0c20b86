"""A fit's state on the disk, from which it goes on to the very result that it would have reached."""

import json
import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from time import monotonic

import numpy as np

from topoi.errors import InputError
from topoi.storage.atomic import write_files
from topoi.storage.containers import Format, as_json

logger = logging.getLogger(__name__)

Arrays = dict[str, np.ndarray]

_REMEDY = "Remove it to start again; topoi fit --restart does that."
FORMAT = Format("checkpoint", 2, _REMEDY)
LEAST_SECONDS = 1.0  # Between saves.
MOST_OVERHEAD = 0.04  # The share of the time that saving may take.


class Checkpoint:
    """With no path, it keeps nothing."""

    def __init__(
        self, path: Path | None = None, corpus: str = "", settings: Mapping[str, object] | None = None
    ) -> None:
        self.path = path
        self._corpus = corpus
        self._settings = json.loads(as_json(settings))
        self._due = monotonic() + LEAST_SECONDS
        self.stage: str | None = None
        self._arrays: Arrays = {}
        if path is not None and path.exists():
            header, self._arrays = FORMAT.read(path)
            with FORMAT.reading(path):
                self._require_same(header["corpus"], header["settings"])
                self._settings = header["settings"]
                self.stage = header["stage"]
                logger.info("Resuming from %s, after pass %d.", path, len(self._arrays["trace"]))

    def knows(self, setting: str) -> bool:
        """False if the fit began before there was such a setting."""
        return self._settings is None or setting in self._settings

    def saved(self, name: str) -> np.ndarray | None:
        """An array of the saved state, if that has it and has not been taken yet."""
        return self._arrays.get(name)

    def n_named(self, prefix: str) -> int:
        """How many saved arrays have a name that starts so."""
        return sum(name.startswith(prefix) for name in self._arrays)

    def take(self, stage: str) -> Arrays | None:
        """The saved state, once, if it is of this stage."""
        if stage != self.stage:
            return None
        arrays = self._arrays
        self.stage = None
        self._arrays = {}
        return arrays

    def save_if_due(self, stage: str, trace: list[float], state: Callable[[], Arrays]) -> None:
        start = monotonic()
        if self.path is not None and start >= self._due:
            header = {"corpus": self._corpus, "settings": self._settings, "stage": stage}
            arrays = state() | {"trace": np.array(trace)}
            write_files({self.path: lambda file: FORMAT.write(file, header, arrays)})
            self._due = monotonic() + max(LEAST_SECONDS, (monotonic() - start) / MOST_OVERHEAD)

    def _require_same(self, corpus: str, then: Mapping[str, object]) -> None:
        if corpus != self._corpus:
            raise InputError(f"{self.path} is from a fit of other documents, or of other cleaning. {_REMEDY}")
        now = self._settings
        if changes := [f"{name} was {then.get(name)!r:.40}" for name in now if then.get(name, now[name]) != now[name]]:
            raise InputError(f"{self.path} is from a fit with other settings: {', '.join(changes)}. {_REMEDY}")


def lacks(path: Path, setting: str) -> bool:
    """Whether there is a checkpoint here of a fit that began before there was such a setting."""
    if not path.exists():
        return False
    header, _ = FORMAT.read(path)
    with FORMAT.reading(path):
        return setting not in header["settings"]
