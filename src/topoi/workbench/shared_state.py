"""What all tabs share: the first fit or the open folder, one piece of work at a time, and the latest revision."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from topoi import checks
from topoi.engine.job import Progress
from topoi.errors import TopoiError
from topoi.io.source import Source
from topoi.results import locking, overwrite_rules
from topoi.results.inspection import inspect_corpus
from topoi.results.outputs import make_folder
from topoi.workbench import first_fit
from topoi.workbench.first_fit import FirstFit, Options
from topoi.workbench.open_folder import OpenFolder

logger = logging.getLogger(__name__)

SECONDS_IDLE = 15  # Before the tables and the report are written again.


class ConflictError(TopoiError):
    """A change asked of a state that is no longer the latest."""


class CancelledError(Exception):
    pass


class SharedState:
    def __init__(self, folder: Path, source: Source | None = None) -> None:
        self.folder = folder
        self.first_fit = FirstFit(folder)
        self.revision = 0
        self.doing: str | None = None
        self.problem: str | None = None
        make_folder(folder)
        with locking.changing(folder):
            self._opened = OpenFolder(folder, source) if source or (folder / overwrite_rules.MODEL).exists() else None
        self._lock = threading.Lock()
        self._cancelled = threading.Event()
        self._timer: threading.Timer | None = None
        self.study = self._study()  # Replaced whole, so that it can be read during the work.
        self._write_results_later()

    @property
    def opened(self) -> OpenFolder:
        checks.require(self._opened, "There is no model yet. Reload the page.")
        assert self._opened is not None
        return self._opened

    @contextmanager
    def working(self, doing: str) -> Iterator[Progress]:
        """Calling what it gives raises CancelledError once that has been asked for."""

        def progress(stage: str, n_done: int) -> None:
            if self._cancelled.is_set():
                raise CancelledError
            self.doing = f"{stage}, pass {n_done}" if n_done > 1 else stage

        with self._lock:
            self._cancelled.clear()
            self.doing = doing
            try:
                yield progress
            finally:
                self.doing = None

    @contextmanager
    def changing(self, revision: object, doing: str) -> Iterator[Progress]:
        """Work that is refused unless it was asked for with the latest revision in view."""
        with self.working(doing) as progress, locking.changing(self.folder):
            self._notice_other_programs()
            if revision != self.revision:
                raise ConflictError("Another tab or program changed this first, so nothing was done. Here is its work.")
            before = self._opened and self._opened.history
            try:
                yield progress
            finally:
                if self._opened is None or self._opened.history is not before:
                    self._publish()

    def require_no_model(self) -> None:
        checks.require(self._opened is None, "This folder has a model already. Reload the page.")

    def fit(self, options: Options, n_topics: int | None, progress: Progress) -> None:
        self.require_no_model()
        self.first_fit.fit(options, n_topics, progress)
        self.doing = "Indexing the text"
        self._opened = OpenFolder(self.folder)
        self.first_fit.close()
        self.first_fit = FirstFit(self.folder)

    def cancel(self) -> None:
        self._cancelled.set()

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._write_results()
        self.first_fit.close()

    def _notice_other_programs(self) -> None:
        if self._opened and self._opened.notice_other_programs():
            self._publish()

    def _publish(self) -> None:
        study = self._study(self.revision + 1)
        self.study, self.revision = study, self.revision + 1
        self._write_results_later()

    def _study(self, revision: int = 0) -> dict[str, object]:
        """All that the page shows."""
        common = {"revision": revision, "folder": str(self.folder)}
        if opened := self._opened:
            steps = [entry.description for entry in opened.history.entries]
            state = {"steps": steps, "position": opened.history.position, "can_reshape": opened.model.is_additive}
            return {**opened.served._asdict(), "workbench": common | state}
        own = {
            "file": self.first_fit.file and self.first_fit.file.name,
            "most_bytes": first_fit.MOST_BYTES,
            "options": asdict(self.first_fit.options),
            "cleaned": self.first_fit.corpus and inspect_corpus(self.first_fit.corpus),
            "notes": self.first_fit.notes,
            "problem": self.first_fit.problem,
        }
        return {"data": None, "catalogue": None, "workbench": common | own}

    def _write_results_later(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(SECONDS_IDLE, self._write_results)
        self._timer.daemon = True
        self._timer.start()

    def _write_results(self) -> None:
        with self._lock:
            if not (self._opened and self._opened.are_results_stale):
                return
            try:
                with locking.changing(self.folder):
                    self._notice_other_programs()
                    self._opened.write_results()
                self.problem = None
            except TopoiError as error:
                self.problem = f"Your steps are saved, but the tables and the report beside the model are not. {error}"
                logger.warning("%s", self.problem)
