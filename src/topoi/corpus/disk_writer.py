"""Reading and cleaning a source as a stream, into a corpus on the disk. The result is that of doing it in memory."""

import gc
import json
import logging
import pickle
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from topoi import checks
from topoi.corpus import disk_reader
from topoi.corpus.count_matrix import require_within_limits
from topoi.engine.tasks import run_all
from topoi.errors import TopoiError, file_error
from topoi.io.chunking import in_parts
from topoi.io.documents import Documents
from topoi.io.files.folders import STORE_HEADER, is_store
from topoi.io.options import Reading
from topoi.metadata import json_form
from topoi.storage.containers import as_json
from topoi.text import cleaning
from topoi.text.recipe import Recipe, pipeline_of, recipe_to_json
from topoi.text.sequences import Sequences
from topoi.text.vocabulary.lookup import Columns
from topoi.text.vocabulary.word_counts import WordCounter

if TYPE_CHECKING:
    from distributed import Client

logger = logging.getLogger(__name__)

UNFINISHED = ".topoi-unfinished-"


class TextSource(Protocol):
    """What a store needs of a `Source`."""

    @property
    def name(self) -> str: ...

    @property
    def is_counted(self) -> bool: ...

    def stamp(self) -> dict[str, object] | None: ...

    def parts(self) -> Iterator[Documents]: ...


def ensure_store(
    source: TextSource,
    recipe: Recipe,
    folder: Path,
    n_jobs: int,
    client: "Client | None",
    check: Callable[[Path], None] | None = None,
) -> None:
    """Build the store, unless it was built from the same files with the same settings.

    `check` sees the new store before it replaces any old one.
    """
    checks.require(not source.is_counted, f"{source.name} is already counted, and is read into memory. Give no store.")
    origin = json.loads(as_json({"source": source.stamp(), "recipe": recipe_to_json(recipe)}))
    if is_store(folder):
        if origin["source"] and not recipe.tokenizer and disk_reader.read_header(folder)["origin"] == origin:
            logger.info("Using the corpus in %s, which is up to date.", folder)
            return
    else:
        is_free = not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))
        checks.require(is_free, f"{folder} is in use for something else. Name a new folder for the corpus.")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=UNFINISHED, dir=folder.parent) as temporary:
            building = Path(temporary, "new")
            building.mkdir(mode=0o700)
            contents = _build(source, recipe, building, n_jobs, client)
            header = disk_reader.FORMAT.stamp() | contents | {"origin": origin}
            (building / STORE_HEADER).write_text(as_json(header), "utf-8")
            if check:
                check(building)
            gc.collect()  # Windows cannot rename a folder while one of its files is mapped.
            if folder.exists():
                _keep_foreign_files(folder, building)
                folder.rename(Path(temporary, "old"))
            building.rename(folder)
    except OSError as error:
        if isinstance(error, TopoiError):
            raise
        raise file_error("write", folder, error) from error


def _build(source: TextSource, recipe: Recipe, folder: Path, n_jobs: int, client: "Client | None") -> dict[str, object]:
    sample, reading = _copy_texts(source, recipe, folder)
    recipe = _learn(recipe, sample, n_jobs)
    texts = in_parts(disk_reader.StoredTexts(folder), len)
    counter = WordCounter(recipe)
    n_parts = 0
    # The words of each part wait in a file with no name until the vocabulary is known.
    with tempfile.TemporaryFile(dir=folder) as waiting:
        for forms, part in run_all(partial(_count, recipe), texts, n_jobs, client):
            pickle.dump(forms, waiting)
            counter.merge(part)
            n_parts += 1
        vocabulary, fitted, account = counter.choose_vocabulary()
        logger.info("%s", account)
        waiting.seek(0)
        parts = (pickle.load(waiting) for _ in range(n_parts))
        _write_words(parts, vocabulary, recipe, folder)
    return {
        "recipe": recipe_to_json(fitted),
        "reading": reading and asdict(reading),
        "cleaning": asdict(account),
        "vocabulary": vocabulary,
        "crc32": disk_reader.checksums(folder, disk_reader.ARRAYS),
    }


def _copy_texts(source: TextSource, recipe: Recipe, folder: Path) -> tuple[list[str], Reading | None]:
    """Returns the sample to learn from, and how the texts were read."""
    sample = cleaning.Sample()
    with (
        _Appender(folder, "texts", "text_starts", "unreadable") as out,
        (folder / disk_reader.LABELS).open("w") as labels,
    ):
        for part in source.parts():
            part = part.in_passages(recipe.passage_words)
            sample.add(part.texts)
            encoded = [text.encode(errors="surrogatepass") for text in part.texts]
            out.add("texts", np.frombuffer(b"".join(encoded), np.uint8))
            out.add_ends("text_starts", np.cumsum(list(map(len, encoded))))
            out.add("unreadable", part.unreadable)
            stored = {"ids": part.ids, "sources": part.sources, "metadata": json_form.to_json(part.metadata)}
            print(as_json(stored), file=labels)
    return sample.texts, part.reading


def _learn(recipe: Recipe, sample: list[str], n_jobs: int) -> Recipe:
    recipe = cleaning.detect(recipe, sample)
    return cleaning.learn(recipe, sample, pipeline_of(recipe).split(sample, n_jobs=n_jobs))


def _count(recipe: Recipe, texts: list[str]) -> tuple[Sequences, WordCounter]:
    counter = WordCounter(recipe)
    forms = counter.add(pipeline_of(recipe).split(texts))
    return forms, counter


def _write_words(parts: Iterator[Sequences], vocabulary: list[str], recipe: Recipe, folder: Path) -> None:
    names = "tokens", "token_starts", "n_unknown", "columns", "counts", "row_starts", "languages"
    word_totals = np.zeros(len(vocabulary), np.int64)
    columns = Columns(vocabulary, recipe)
    with _Appender(folder, *names) as out:
        for forms in parts:
            words = columns.recoded(forms)
            word_totals += words.word_counts()
            require_within_limits(word_totals, words.lengths)
            out.add_ends("token_starts", words.starts[1:])
            counts = words.counts()
            out.add("tokens", words.tokens)
            out.add("n_unknown", forms.lengths - words.lengths)
            out.add("columns", counts.indices)
            out.add("counts", counts.data)
            out.add_ends("row_starts", counts.indptr[1:])
            out.add("languages", np.full(len(forms), recipe.language) if forms.languages is None else forms.languages)


def _keep_foreign_files(old: Path, new: Path) -> None:
    for path in old.iterdir():
        if not (new / path.name).exists():
            copy = shutil.copytree if path.is_dir() else shutil.copy2
            copy(path, new / path.name)


class _Appender(ExitStack):
    """Arrays of the store, written a part at a time."""

    def __init__(self, folder: Path, *names: str) -> None:
        super().__init__()
        self._files = {name: self.enter_context((folder / f"{name}.bin").open("wb")) for name in names}
        self._ends = {name: 0 for name in names if name.endswith("_starts")}
        for name in self._ends:
            self.add(name, np.zeros(1))

    def add(self, name: str, values: np.ndarray) -> None:
        self._files[name].write(values.astype(disk_reader.ARRAYS[name]).tobytes())

    def add_ends(self, name: str, ends: np.ndarray) -> None:
        """Offsets within a part go on from the end of the last."""
        self.add(name, ends.astype(np.int64) + self._ends[name])
        self._ends[name] += int(ends[-1])
