"""The data files of Stata, SPSS and SAS."""

import io
import logging
import warnings
from collections.abc import Iterator, Mapping
from functools import partial

import pandas as pd
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from topoi import checks
from topoi.errors import InputError, TopoiError
from topoi.io.files.opening import File
from topoi.io.frames import Table
from topoi.metadata.column_names import Name

logger = logging.getLogger(__name__)

PROGRAMS = {".dta": "Stata", ".sav": "SPSS", ".zsav": "SPSS", ".por": "SPSS", ".sas7bdat": "SAS"}
Labelled = tuple[pd.DataFrame, Mapping[str, str | None]]  # The data, and the label of each variable.


def read_statistical(file: File) -> Iterator[Table]:
    """Values are given by their labels, and a variable can be named by its own."""
    if file.suffix not in PROGRAMS:
        raise InputError(
            f"Cannot tell which program wrote {file.name}. End its name with one of {', '.join(PROGRAMS)}."
        )
    data = file.read()
    try:
        frame, labels = _read_stata(data, file.name) if file.suffix == ".dta" else _read_other(data, file.suffix)
    except TopoiError:
        raise
    except Exception as error:  # On a damaged file these readers raise whatever they happen upon.
        raise InputError(
            f"Cannot read {file.name} as a file of {PROGRAMS[file.suffix]}: {error}. Save it again, or as CSV."
        ) from error
    yield {Name(name, labels.get(name) or ""): list(map(_whole, column.tolist())) for name, column in frame.items()}


def _read_stata(data: bytes, source: str) -> Labelled:
    """pandas reads these, so they need no extra."""
    with warnings.catch_warnings(action="ignore"), pd.read_stata(io.BytesIO(data), iterator=True) as reader:
        labels = reader.variable_labels()
        try:
            return reader.read(), labels
        except ValueError:
            frame = pd.read_stata(io.BytesIO(data), convert_categoricals=False)
            logger.warning("%s gives several values one label, so its values are read as numbers.", source)
            return frame, labels


def _read_other(data: bytes, suffix: str) -> Labelled:
    readstat = checks.extra("pyreadstat", "statistics")
    if suffix == ".sas7bdat":  # SAS keeps the labels of values in another file.
        read = readstat.read_sas7bdat
    else:
        read_spss = readstat.read_por if suffix == ".por" else readstat.read_sav
        read = partial(read_spss, apply_value_formats=True, formats_as_category=False)
    # One wrong byte can crash ReadStat, so it gets a process of its own.
    with ProcessPoolExecutor(max_workers=1, env={"PYTHONFAULTHANDLER": ""}) as process:
        try:
            frame, about = process.submit(read, io.BytesIO(data)).result()
        except BrokenProcessPool as error:
            raise ValueError("it is damaged, or too large for the memory") from error
    return frame, about.column_names_to_labels


def _whole(cell: object) -> object:
    """These programs keep whole numbers, ids among them, as floats."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell
