"""The files that the commands write."""

import logging
import os
import re
from collections.abc import Iterable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from topoi import checks
from topoi.corpus import listing
from topoi.corpus.corpus import Corpus
from topoi.errors import FileError, InputError, file_error
from topoi.models import model_file
from topoi.models.base import TopicModel
from topoi.report import page
from topoi.writing import Writer, write_files

logger = logging.getLogger(__name__)

FIT_FILES = listing.RESULTS
_FORMULA = re.compile(r"(?!-[0-9.]+\Z)\s*[=+@-]")


def as_csv(table: pd.DataFrame, file: BinaryIO, header: bool = True) -> None:
    """UTF-8, with an apostrophe before any text that a spreadsheet would run as a formula."""
    text_columns = {name: table[name].map(_as_text) for name in table.select_dtypes(["object", "str"])}
    table.assign(**text_columns).to_csv(
        file, header=header, index=False, float_format="%.6g", lineterminator="\r\n", errors="backslashreplace"
    )


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def check_targets(targets: list[Path], inputs: list[Path]) -> None:
    """Refuse, before the work is done, outputs that cannot be written or that would replace an input."""
    for target in targets:
        if any(os.path.exists(source) and target.exists() and target.samefile(source) for source in inputs):
            raise InputError(f"Writing {target} would replace the input. Choose another --out.")
        nearest = next(folder for folder in target.absolute().parents if folder.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise FileError(f"Cannot write {target}: {nearest} is not a writable folder. Choose another --out.")


def write_table(parts: Iterable[pd.DataFrame], path: Path) -> None:
    """A table that comes in parts, as Parquet if the name says so, and otherwise as CSV."""
    make_folder(path.parent)
    write_files({path: partial(_as_parquet if path.suffix.lower() == ".parquet" else parts_as_csv, parts)})


def parts_as_csv(parts: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    for number, part in enumerate(parts):
        as_csv(part, file, header=number == 0)


def _as_parquet(parts: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    parquet, arrow = (checks.extra(module, "parquet") for module in ("pyarrow.parquet", "pyarrow"))
    tables = (arrow.Table.from_pandas(part.rename(columns=str), preserve_index=False) for part in parts)
    with parquet.ParquetWriter(file, (first := next(tables)).schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def write_fit(model: TopicModel, corpus: Corpus, folder: Path, excerpts: bool) -> list[str]:
    writers: dict[str, Writer] = {
        "model.topoi": lambda file: model_file.write(model, file),
        "topics.csv": lambda file: as_csv(model.topics(), file),
        "documents.csv": lambda file: as_csv(model.documents(), file),
        "report.html": lambda file: file.write(page.render(model, corpus, excerpts)),
    }
    if model.sources_ is not None:
        writers["passages.csv"] = lambda file: as_csv(model.passages(), file)
    if hasattr(model, "choice_"):
        writers["choice.csv"] = lambda file: as_csv(pd.DataFrame(model.choice_["table"]), file)
    make_folder(folder)
    write_files({folder / name: write for name, write in writers.items()})
    if stale := [name for name in FIT_FILES if name not in writers and (folder / name).exists()]:
        logger.warning("%s in %s is from an earlier fit, and does not match this one.", " and ".join(stale), folder)
    return list(writers)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise file_error("create", folder, error) from error
