"""The files beside a corpus that hold what its format cannot: the vocabulary, ids and metadata."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from topoi.errors import InputError
from topoi.io.chunking import bare_lines
from topoi.io.documents import Id
from topoi.io.files.opening import UNPACKERS, File
from topoi.metadata import json_form

VOCABULARY = ".vocab"
LABELS = ".documents.json"


@dataclass(frozen=True)
class Labels:
    """What topoi writes beside a corpus about its documents."""

    format: str
    ids: list[Id]
    metadata: pd.DataFrame | None


def beside(path: Path, suffix: str) -> Path:
    name = path.stem if path.suffix in UNPACKERS else path.name
    return path.with_name(name + suffix)


def find_vocabulary(path: Path) -> Path | None:
    """The vocabulary, under any of the names that the tools give it."""
    name = beside(path, "").name
    stem = Path(name).stem
    names = [name + VOCABULARY, *(stem + end for end in (VOCABULARY, ".vocab.txt", ".tokens"))]
    names += [name.replace("docword", "vocab")] if "docword" in name else ["vocab.txt"]
    return next(filter(Path.is_file, map(path.with_name, names)), None)


def read_vocabulary(path: Path, encoding: str | None) -> list[str]:
    with File.at(path).text(encoding) as stream:
        return [line.strip() for line in bare_lines(stream, str(path))]


def read_labels(path: Path) -> Labels | None:
    """The format, ids and metadata, if topoi wrote this corpus."""
    sidecar = beside(path, LABELS)
    if not sidecar.is_file():
        return None
    try:
        stored = json.loads(File.at(sidecar).read())
        return Labels(format=stored["format"], ids=stored["ids"], metadata=json_form.from_json(stored["metadata"]))
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{sidecar} is damaged ({error}). Mend or remove it.") from error


def unspaced(words: list[str]) -> list[str]:
    """Distinct spellings for the formats in which a space ends a word."""
    taken = set(words)
    spellings = []
    for word in words:
        spelling = re.sub(r"\s", "_", word)
        while spelling != word and spelling in taken:
            spelling += "_"
        taken.add(spelling)
        spellings.append(spelling)
    return spellings
