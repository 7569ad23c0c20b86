"""The workbench before it has a model: a file, its cleaning, and the first fit."""

import logging
import os
import re
import shutil
from dataclasses import dataclass, field
from logging.handlers import BufferingHandler
from pathlib import Path

from topoi import checks
from topoi.corpus.corpus import Corpus, read_corpus
from topoi.corpus.disk_writer import UNFINISHED
from topoi.engine.job import Progress
from topoi.errors import TopoiError
from topoi.io.options import ReadOptions
from topoi.io.source import Source
from topoi.models.lda import LDA
from topoi.results import outputs, overwrite_rules
from topoi.text.recipe import Recipe
from topoi.workbench.steps import words_in

MOST_BYTES = 200_000_000
LONGEST_NAME = 60
MOST_NOTES = 1000


@dataclass(frozen=True)
class Options:
    """As they were typed. What is blank is detected."""

    text: str = ""
    header: str = ""
    sheet: str = ""
    encoding: str = ""
    language: str = ""
    stop_words: str = ""

    def read(self, path: Path) -> Corpus:
        header = self.header.strip()
        checks.require(not header or header.isdecimal(), "The header line must be a number. Type 0 if there is none.")
        text, sheet, encoding = (value.strip() or None for value in (self.text, self.sheet, self.encoding))
        line = int(header) if header else None
        source = Source(path, ReadOptions([text] if text else [], sheet=sheet, encoding=encoding, header=line))
        language, *others = words_in(self.language) or [""]
        recipe = Recipe(language=language or None, other_languages=others, stop_words=words_in(self.stop_words))
        checks.require(not source.is_counted, "This file holds counts, not text to read. Use topoi fit for it.")
        return read_corpus(source, recipe, may_cut=True)


@dataclass
class FirstFit:
    folder: Path
    file: Path | None = None
    options: Options = field(default_factory=Options)
    corpus: Corpus | None = None
    problem: str = ""  # Why the file gave no corpus.
    notes: list[str] = field(default_factory=list)  # What the reader guessed or passed over.

    @property
    def uploads(self) -> Path:
        """Named so that the next run removes what a crash leaves."""
        return self.folder / f"{UNFINISHED}upload"

    def receive(self, upload: Path, name: str) -> None:
        """Only its ending matters, since that tells the format."""
        plain = re.sub(r"[^\w.-]+", "_", name)[-LONGEST_NAME:].lstrip(".") or "upload"
        if self.file is not None:
            self.file.unlink(missing_ok=True)
        self.file = upload.replace(self.uploads / plain)
        self.clean(Options())

    def clean(self, options: Options) -> None:
        checks.require(self.file, "There is no file yet. Choose one.")
        assert self.file is not None
        self.options, self.corpus, self.problem = options, None, ""
        heard = BufferingHandler(MOST_NOTES)
        logging.getLogger("topoi").addHandler(heard)
        try:
            self.corpus = options.read(self.file)
        except TopoiError as error:
            self.problem = self._without_path(str(error))
        finally:
            logging.getLogger("topoi").removeHandler(heard)
        self.notes = [self._without_path(record.getMessage()) for record in heard.buffer]

    def fit(self, options: Options, n_topics: int | None, progress: Progress) -> None:
        if options != self.options:
            self.clean(options)
        checks.require(self.corpus, self.problem or "There are no documents yet. Choose a file.")
        assert self.corpus is not None
        overwrite_rules.check_fit(self.folder)
        model = LDA(n_topics).fit(self.corpus, progress=progress)
        progress("Writing the results", 0)
        outputs.write_fit(model, self.corpus, self.folder, excerpts=True)

    def close(self) -> None:
        shutil.rmtree(self.uploads, ignore_errors=True)

    def _without_path(self, message: str) -> str:
        return message.replace(f"{self.uploads}{os.sep}", "")
