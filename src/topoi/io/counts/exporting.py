"""Writing a corpus for another tool."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
from scipy import sparse

from topoi import checks
from topoi.errors import InputError
from topoi.io.counts import count_lines, sidecars, token_lines
from topoi.io.documents import Id
from topoi.io.files.opening import UNPACKERS
from topoi.metadata import json_form
from topoi.storage.atomic import Writer, write_files
from topoi.text.sequences import Sequences

WRITTEN = ("ldac", "uci", "mm", "svmlight", "gibbslda", "mallet")


def write_corpus(
    path: Path,
    format: str,
    counts: sparse.csr_matrix,
    vocabulary: list[str],
    tokens: Callable[[], Sequences],
    ids: list[Id],
    table: pd.DataFrame,
) -> None:
    checks.one_of("format", format, WRITTEN)
    if path.suffix in UNPACKERS:
        raise InputError(f"topoi does not pack what it writes. Leave {path.suffix} out of the name.")
    for word in vocabulary:
        if word != word.strip() or len(word.splitlines()) != 1:
            raise InputError(f"The word {word!r} cannot be one line of a vocabulary file. Remove it from the corpus.")
    labels = ["_".join(str(label).split()) or "0" for label in table.get("label", [0] * len(ids))]

    def words() -> Sequences:
        return replace(tokens(), words=sidecars.unspaced(vocabulary))

    match format:
        case "ldac":
            writer = _writer(count_lines.write_ldac(counts))
        case "uci":
            writer = _writer(count_lines.write_uci(counts))
        case "mm":
            writer = partial(count_lines.write_matrix_market, counts)
        case "svmlight":
            writer = _writer(count_lines.write_svmlight(counts, _numbered(labels)))
        case "gibbslda":
            writer = _writer(token_lines.write_gibbslda(words()))
        case _:
            names = sidecars.unspaced(list(map(str, ids)))
            writer = _writer(token_lines.write_mallet(words(), names, labels))
    stored = json.dumps({"format": format, "ids": ids, "metadata": json_form.to_json(table)})
    write_files(
        {
            path: writer,
            sidecars.beside(path, sidecars.VOCABULARY): _writer(vocabulary),
            sidecars.beside(path, sidecars.LABELS): _writer([stored]),
        }
    )


def _numbered(labels: list[str]) -> list[str]:
    """SVMlight's own readers take only numbers."""
    if all(label.lstrip("+-").replace(".", "", 1).isdecimal() for label in labels):
        return labels
    codes, _ = pd.factorize(pd.Series(labels), sort=True)
    return [str(code + 1) for code in codes]


def _writer(lines: Iterable[str]) -> Writer:
    return lambda file: file.writelines(f"{line}\n".encode(errors="backslashreplace") for line in lines)
