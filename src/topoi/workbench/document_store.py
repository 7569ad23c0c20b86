"""The workbench's own copy of a fit's documents, made from the table among its results."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from topoi import checks
from topoi.core.tables import by_source
from topoi.corpus.corpus import Corpus
from topoi.corpus.disk_writer import ensure_store
from topoi.engine.tasks import n_workers
from topoi.errors import InputError
from topoi.io.chunking import in_parts
from topoi.io.documents import LONGEST_DOCUMENT, Documents
from topoi.io.files.folders import is_store
from topoi.io.source import Source
from topoi.models.base import TopicModel
from topoi.results.table_files import as_typed

MOST_ROWS = 2_000_000
_REMEDY = "Give the documents too: topoi open DIR INPUT."


@dataclass(frozen=True)
class DocumentsTable:
    """documents.csv, as a source. Its text and metadata stand between what the model found and the shares."""

    path: Path
    model: TopicModel
    is_counted = False

    @property
    def name(self) -> str:
        return str(self.path)

    def stamp(self) -> None:
        return None

    def parts(self) -> Iterator[Documents]:
        scored = by_source(self.model.fit_.training)
        ids = iter(scored.ids)
        statuses = iter(scored.statuses)
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_DOCUMENT))
        try:
            with self.path.open(encoding="utf-8-sig", newline="") as file:
                rows = csv.reader(file)
                header = list(map(as_typed, next(rows)))
                own = _own_columns(header)
                checks.require(own, f"{self.path} holds no text. {_REMEDY}")
                for part in in_parts(rows, lambda row: sum(map(len, row))):
                    texts, *columns = ([as_typed(row[column]) for row in part] for column in own)
                    metadata = pd.DataFrame(dict(zip(list(own.values())[1:], columns, strict=True)), range(len(part)))
                    unreadable = np.array(list(islice(statuses, len(part)))) == "unreadable"
                    own_ids = list(islice(ids, len(part)))
                    yield Documents(texts, own_ids, metadata, unreadable, reading=self.model.fit_.reading)
        except InputError:
            raise
        except (OSError, ValueError, IndexError, StopIteration, csv.Error) as error:
            raise InputError(f"{self.path} is missing, or is not as topoi wrote it. {_REMEDY}") from error


def require_readable(model: TopicModel) -> None:
    checks.require(model.recipe_, "This model was fitted on counts, so there is no text to read. Use its report.html.")
    n_rows = len(model.ids_)
    checks.require(n_rows <= MOST_ROWS, f"The workbench takes {MOST_ROWS:,} documents or passages, not {n_rows:,}.")


def stored(store: Path, model: TopicModel) -> Corpus | None:
    """The copy, if it is of this model's documents."""
    if not is_store(store):
        return None
    corpus = Corpus.read(store)
    return corpus if corpus.ids == model.ids_ and model.fit_.is_of(model.corpus_of(corpus)) else None


def copied(source: Source | DocumentsTable, store: Path, model: TopicModel) -> Corpus:
    assert model.recipe_ is not None

    def check(built: Path) -> None:
        remedy = _REMEDY if isinstance(source, DocumentsTable) else "Give those."
        checks.require(stored(built, model), f"{source.name} does not hold the model's own documents. {remedy}")

    ensure_store(source, model.recipe_, store, n_workers(model.n_jobs), None, check)
    return Corpus.read(store)


def _own_columns(header: list[str]) -> dict[int, str]:
    """By position, with the names that they had in the input."""
    if "novelty" not in header:
        return {}
    first = header.index("novelty") + 1 + ("is_coded" in header[header.index("novelty") :][:2])
    last = header.index("topic_0")
    return {
        column: bare if (bare := name.removesuffix("_input")) in [*header[:first], *header[last:]] else name
        for column, name in enumerate(header)
        if first <= column < last
    }
