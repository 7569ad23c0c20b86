"""Parquet: a file, or a folder of them as Spark, Hive and Dask write it."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from topoi import checks
from topoi.errors import InputError
from topoi.io.files.opening import File
from topoi.io.frames import Table
from topoi.messages import counted, some

if TYPE_CHECKING:
    import pyarrow  # type: ignore[import-untyped]

logger = logging.getLogger(__name__)

ROWS_IN_PART = 10_000
_SUFFIXES = (".parquet", ".parq", ".pq", "")  # Hive gives its files none.
_INDEX_NAMES = ("__index_level", "__null_dask_index__")


def read_parquet(file: File) -> Iterator[Table]:
    parquet = checks.extra("pyarrow.parquet", "parquet")
    with file.binary() as stream, _reading(file.name):
        yield from _tables(parquet.ParquetFile(stream).iter_batches(ROWS_IN_PART))


def read_parquet_folder(path: Path) -> Iterator[Table]:
    """One table. A sub-folder such as `year=2020` gives its rows a column."""
    datasets = checks.extra("pyarrow.dataset", "parquet")
    arrow = checks.extra("pyarrow", "parquet")
    files = _data_files(path)
    options = {"format": "parquet", "partitioning": "hive", "partition_base_dir": str(path)}
    with _reading(str(path)):
        dataset = datasets.dataset(files, **options)
        # Left alone, Arrow would drop the columns that the first file lacks.
        schemas = [dataset.schema, *(fragment.physical_schema for fragment in dataset.get_fragments())]
        schema = arrow.unify_schemas(schemas, promote_options="permissive")
        yield from _tables(datasets.dataset(files, schema, **options).to_batches(batch_size=ROWS_IN_PART))


def _data_files(folder: Path) -> list[str]:
    """Writers mark their own files, such as `_SUCCESS` and checksums, with an underscore or a dot."""
    inside = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    files = [file for file in inside if not any(part.startswith(("_", ".")) for part in file.parts)]
    if others := [str(file) for file in files if not _is_data(file)]:
        logger.warning("Passed over %s of other kinds: %s", counted(len(others), "file"), some(others))
    return [str(folder / file) for file in files if _is_data(file)]


def _is_data(file: Path) -> bool:
    return file.suffix.lower() in _SUFFIXES and file.name not in ("README", "LICENSE")


def _tables(batches: Iterable["pyarrow.RecordBatch"]) -> Iterator[Table]:
    arrow = checks.extra("pyarrow", "parquet")
    for batch in batches:
        table = arrow.table(batch)
        while any(map(arrow.types.is_struct, table.schema.types)):
            table = table.flatten()
        columns = {}
        for name, column in zip(table.column_names, table.columns, strict=True):
            if arrow.types.is_binary(column.type):  # Older writers do not mark their strings as such.
                with suppress(arrow.ArrowInvalid):
                    column = column.cast(arrow.string())
            if not name.startswith(_INDEX_NAMES):
                columns[name] = column.to_pylist()
        yield columns


@contextmanager
def _reading(name: str) -> Iterator[None]:
    arrow = checks.extra("pyarrow", "parquet")
    try:
        yield
    except (arrow.ArrowException, OSError, OverflowError, UnicodeError) as error:
        raise InputError(f"Cannot read {name} as Parquet: {error}") from error
