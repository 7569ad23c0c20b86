"""A fit's folder, open for editing. A step is on the disk before anyone is told of it."""

import io
import logging
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from topoi import checks
from topoi.core.decisions.edit_log import Edit, NameTopics
from topoi.corpus import disk_reader
from topoi.corpus.corpus import Corpus
from topoi.engine.job import Progress, silent
from topoi.errors import InputError
from topoi.explore.summary_table import SummaryStatistics
from topoi.io.source import Source
from topoi.model_file import current_version
from topoi.models import registry
from topoi.models.base import TopicModel
from topoi.report import page, page_data
from topoi.report.catalogue import Catalogue
from topoi.report.page_contents import Contents
from topoi.report.page_data import PageData
from topoi.results import outputs, overwrite_rules, refreshing
from topoi.storage import output_record
from topoi.storage.atomic import remove
from topoi.workbench import document_store, history, steps
from topoi.workbench.history import Entry, History, state_of
from topoi.workbench.search_index import SearchIndex
from topoi.workbench.steps import Step

logger = logging.getLogger(__name__)

STORE = "documents"
SCRIPT = "steps.py"
DOWNLOADS = (overwrite_rules.WORKBOOK, overwrite_rules.REPORT, overwrite_rules.MODEL, SCRIPT)


class ServedData(NamedTuple):
    data: PageData
    catalogue: Catalogue

    @classmethod
    def of(cls, model: TopicModel, corpus: Corpus) -> "ServedData":
        contents = Contents.of(model, corpus, with_text=True)
        return cls(contents.data, contents.catalogue(np.arange(len(corpus)), len(corpus)))


class OpenFolder:
    """One thread at a time may change it."""

    history: History
    model: TopicModel
    served: ServedData

    def __init__(self, folder: Path, source: Source | None = None) -> None:
        """The documents come from `source`, or else from the folder."""
        self.folder = folder
        self._own = folder / overwrite_rules.WORKBENCH
        self._model_path = folder / overwrite_rules.MODEL
        saved = self._read_model()
        document_store.require_readable(saved)
        past = History.load(self._own)
        table = self._digest_of_table()
        self.corpus = self._documents(saved, source, is_table_known=past is not None and past.table == table)
        self._cleaned = self.corpus
        self.index = SearchIndex(self.corpus)
        texts = disk_reader.read_header(self._own / STORE)["crc32"]["texts.bin"]
        if past is not None and past.texts == texts and self._first_model(past).ids_ == saved.ids_:
            self.history = replace(past, table=table)
            self._go_on_from(saved)
        else:
            self._set_history_aside()
            self.history = History(texts, [Entry.of(None, "Opened the model.", saved)], 0, table)
            self._adopt(self.history, saved)

    @property
    def are_results_stale(self) -> bool:
        return self.history.behind is not None

    def take(self, step: Step, progress: Progress) -> None:
        model = steps.take(step.as_edit(self.corpus.ids), self.model, partial(self._corpus_of, self.model), progress)
        edit = model.fit_.record[-1]
        assert isinstance(edit, Edit)
        progress("Saving", 0)
        served = self._renamed(model) if isinstance(edit, NameTopics) else self._served(model)
        entry = Entry.of(edit, steps.description(edit, self.model), model)
        progress("Saving", 0)  # The last chance to cancel.
        self._commit(self.history.after(entry), model, served)

    def move_to(self, position: int) -> None:
        """Undo or redo."""
        checks.require(position < len(self.history.entries), "There is no such step. Reload the page.")
        moved = replace(self.history, position=position)
        model = self._replayed(moved)
        self._commit(moved.showing(model), model, self._served(model))

    def notice_other_programs(self) -> bool:
        """Whether one has changed the model file. Its model then becomes the latest step."""
        if self._model_stamp() == self._stamp:
            return False
        before = self.history
        self._go_on_from(self._read_model())
        return self.history.entries != before.entries

    def write_results(self) -> None:
        """The tables and the report take seconds, so they follow the steps later."""
        refreshing.save_with_results(self.model, self._corpus_of(self.model), self.folder, None)
        self._stamp = self._model_stamp()
        self.history = replace(self.history, table=self._digest_of_table(), behind=None)
        self.history.save(self._own, self.model)

    def download(self, name: str) -> bytes:
        checks.one_of("The file", name, DOWNLOADS)
        corpus = self._corpus_of(self.model)
        if name == SCRIPT:
            return self._script().encode()
        if name == overwrite_rules.REPORT:
            return page.render(self.model, corpus, with_text=True)
        content = io.BytesIO()
        if name == overwrite_rules.MODEL:
            current_version.write(self.model, content)
        else:
            summaries = partial(SummaryStatistics.of(self.model, corpus).summaries, self.model)
            outputs.workbook(self.model, corpus, summaries)(content)
        return content.getvalue()

    def _commit(self, after: History, model: TopicModel, served: ServedData) -> None:
        after = replace(after, behind=self._state_on_disk)
        after.save(self._own, model)
        abandoned = self.history.snapshots - after.snapshots
        self.history, self.model, self.served = after, model, served
        for name in abandoned:
            remove(self._own / name)
        self._write_model()

    def _go_on_from(self, saved: TopicModel) -> None:
        """From the model in the folder, unless a crash left that a step behind."""
        if self._state_on_disk == self.history.present.state:
            self._adopt(self.history, saved)
        elif self._state_on_disk == self.history.behind:
            model = self._replayed(self.history)
            self._adopt(self.history.showing(model), model)
            self._write_model()
        else:
            is_own = saved.fit_.is_of(self._corpus_of(saved))
            checks.require(is_own, f"{self._model_path} is now of other documents. Start the workbench again.")
            self._adopt(self.history.after(Entry.of(None, "Took in changes made elsewhere.", saved)), saved)

    def _adopt(self, present: History, model: TopicModel) -> None:
        served = self._served(model)
        present.save(self._own, model)
        self.history, self.model, self.served = present, model, served
        self._stamp = self._model_stamp()

    def _replayed(self, past: History) -> TopicModel:
        last = max(position for position, entry in enumerate(past.taken) if entry.snapshot)
        model = registry.load(self._own / str(past.entries[last].snapshot))
        for edit in _edits(past.taken[last + 1 :]):
            model = steps.take(edit, model, partial(self._corpus_of, model), silent)
        return model

    def _script(self) -> str:
        taken = self.history.taken
        last = max(position for position, entry in enumerate(taken) if entry.edit is None)
        own = self._own.resolve()
        return steps.script(own / str(taken[last].snapshot), own / STORE, _edits(taken[last + 1 :]))

    def _corpus_of(self, model: TopicModel) -> Corpus:
        """The documents in its words. Dropping a word calls for other cleaning than the store's, which is done once."""
        if (self._cleaned.vocabulary, self._cleaned.recipe) != (model.vocabulary_, model.recipe_):
            self._cleaned = model.corpus_of(self.corpus)
        return self._cleaned

    def _served(self, model: TopicModel) -> ServedData:
        return ServedData.of(model, self._corpus_of(model))

    def _renamed(self, model: TopicModel) -> ServedData:
        data = self.served.data.copy()
        data["topics"] = [topic.copy() for topic in data["topics"]]
        page_data.rename(data, dict(enumerate(model.topic_names_)))
        page_data.rename_themes(data, model.fit_.theme_names)
        return self.served._replace(data=data)

    def _documents(self, model: TopicModel, source: Source | None, is_table_known: bool) -> Corpus:
        store = self._own / STORE
        if source is not None:
            return document_store.copied(source.like(model.fit_.reading), store, model)
        if is_table_known and (earlier := document_store.stored(store, model)):
            return earlier
        table = document_store.DocumentsTable(self.folder / overwrite_rules.DOCUMENTS, model)
        try:  # A new fit may have the same text with other metadata.
            return document_store.copied(table, store, model)
        except InputError:
            # Only now, since Windows would not let an open store be replaced.
            if earlier := document_store.stored(store, model):
                return earlier
            with suppress(OSError):
                self._own.rmdir()
            raise

    def _first_model(self, past: History) -> TopicModel:
        return registry.load(self._own / str(past.entries[0].snapshot))

    def _set_history_aside(self) -> None:
        path = self._own / history.FILE
        if path.exists():
            kept = path.rename(path.with_stem(f"history-{output_record.digest(path)[:8]}"))
            logger.warning("The earlier steps were on other documents. They are kept in %s", kept)

    def _read_model(self) -> TopicModel:
        model = registry.load(self._model_path)
        self._state_on_disk = state_of(model)
        return model

    def _write_model(self) -> None:
        outputs.write({self._model_path: outputs.model_file(self.model, "fit")})
        self._state_on_disk = self.history.present.state
        self._stamp = self._model_stamp()

    def _model_stamp(self) -> tuple[int, int] | None:
        with suppress(FileNotFoundError):
            status = self._model_path.stat()
            return status.st_ino, status.st_mtime_ns
        return None

    def _digest_of_table(self) -> str:
        path = self.folder / overwrite_rules.DOCUMENTS
        return output_record.digest(path) if path.is_file() else ""


def _edits(entries: list[Entry]) -> list[Edit]:
    return [entry.edit for entry in entries if entry.edit]
