"""Opening a corpus on the disk. docs/file-formats.md gives the format."""

import json
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypedDict, overload

import numpy as np
import pandas as pd
from scipy import sparse

from topoi.corpus import statuses
from topoi.engine import matrices
from topoi.io.documents import Id, with_languages
from topoi.io.files.folders import STORE_HEADER
from topoi.io.options import Reading
from topoi.metadata import json_form
from topoi.metadata.column_types import typed
from topoi.storage.containers import Format, Header
from topoi.text.cleaning_summary import Cleaning
from topoi.text.recipe import Recipe, recipe_from_json
from topoi.text.sequences import Sequences
from topoi.text.tokenization.tokenizer import Tokenizer

FORMAT = Format("corpus", 3, "Remove it, and read the documents again.")
LABELS = "labels.bin"
ARRAYS = {
    "texts": "u1",
    "text_starts": "<i8",
    "unreadable": "?",
    "tokens": "<i4",
    "token_starts": "<i8",
    "n_unknown": "<i8",
    "columns": "<i4",
    "counts": "<i4",
    "row_starts": "<i8",
    "languages": "S4",
}


class CorpusFields(TypedDict):
    """The fields of a Corpus that a store holds."""

    counts: sparse.csr_matrix
    vocabulary: list[str]
    ids: list[Id]
    metadata: pd.DataFrame
    statuses: list[str]
    texts: Sequence[str]
    sources: list[Id] | None
    n_unknown: np.ndarray
    recipe: Recipe | None
    cleaning: Cleaning
    ordered: Sequences
    folder: Path
    reading: Reading | None


class StoredTexts(Sequence[str]):
    """Texts that are read from the disk as they are asked for."""

    def __init__(self, folder: Path) -> None:
        self._bytes = mapped(folder, "texts")
        self._starts = mapped(folder, "text_starts")

    def __len__(self) -> int:
        return len(self._starts) - 1

    @overload
    def __getitem__(self, index: int) -> str: ...

    @overload
    def __getitem__(self, index: slice) -> list[str]: ...

    def __getitem__(self, index: int | slice) -> str | list[str]:
        rows = range(len(self))
        if isinstance(index, slice):
            return [self[row] for row in rows[index]]
        row = rows[index]
        encoded = self._bytes[self._starts[row] : self._starts[row + 1]]
        return encoded.tobytes().decode(errors="surrogatepass")


def read_header(folder: Path) -> Header:
    with FORMAT.reading(folder):
        header = json.loads((folder / STORE_HEADER).read_bytes())
        FORMAT.check(header, folder)
        return dict(header)


def open_store(folder: Path, tokenizer: Tokenizer | None) -> CorpusFields:
    """Only the vocabulary, ids and metadata are read into memory."""
    header = read_header(folder)
    with FORMAT.reading(folder):
        names = [name for name in ARRAYS if name != "languages" or "languages.bin" in header["crc32"]]  # Not in 1.
        if header["crc32"] != checksums(folder, names):
            raise ValueError("its checksums do not match")
        arrays = {name: mapped(folder, name) for name in names}
        vocabulary = header["vocabulary"]
        ids: list[Id] = []
        sources: list[Id] = []
        tables = []
        with (folder / LABELS).open("rb") as lines:
            for part in map(json.loads, lines):
                ids += part["ids"]
                sources += part["sources"] or []
                table = json_form.from_json(part["metadata"])
                tables.append(pd.DataFrame(table, index=range(len(part["ids"]))))
        recipe = recipe_from_json(header["recipe"], tokenizer, folder)
        languages = arrays["languages"].astype(str) if recipe and recipe.other_languages else None
        return {
            "counts": matrices.csr_of(arrays["counts"], arrays["columns"], arrays["row_starts"], len(vocabulary)),
            "vocabulary": vocabulary,
            "ids": ids,
            "metadata": with_languages(typed(pd.concat(tables, ignore_index=True)), languages),
            "statuses": statuses.of(np.diff(arrays["token_starts"]), arrays["n_unknown"], arrays["unreadable"]),
            "texts": StoredTexts(folder),
            "sources": sources or None,
            "n_unknown": arrays["n_unknown"],
            "recipe": recipe,
            "cleaning": Cleaning(**header["cleaning"]),
            "ordered": Sequences(arrays["tokens"], arrays["token_starts"], vocabulary),
            "folder": folder,
            "reading": Reading(**header["reading"]) if header.get("reading") else None,
        }


def mapped(folder: Path, name: str) -> np.ndarray:
    path = folder / f"{name}.bin"
    n_bytes = path.stat().st_size
    is_narrow = name == "row_starts" and n_bytes < (folder / "token_starts.bin").stat().st_size  # As in version 1.
    dtype = "<i4" if is_narrow else ARRAYS[name]
    return np.asarray(np.memmap(path, dtype, "r")) if n_bytes else np.empty(0, dtype)


def checksums(folder: Path, arrays: Iterable[str]) -> dict[str, int]:
    sums = dict.fromkeys([LABELS, *(f"{name}.bin" for name in arrays)], 0)
    for name in sums:
        with (folder / name).open("rb") as file:
            while block := file.read(1 << 22):
                sums[name] = zlib.crc32(block, sums[name])
    return sums
