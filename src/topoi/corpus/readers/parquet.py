"""Parquet."""

from collections.abc import Iterator

from topoi import checks
from topoi.corpus.file_contents import File
from topoi.corpus.frames import Table
from topoi.errors import InputError

ROWS_IN_PART = 10_000


def read_parquet(file: File) -> Iterator[Table]:
    parquet = checks.extra("pyarrow.parquet", "parquet")
    arrow = checks.extra("pyarrow", "parquet")
    with file.binary() as stream:
        try:
            for batch in parquet.ParquetFile(stream).iter_batches(ROWS_IN_PART):
                yield {name: cells for name, cells in batch.to_pydict().items() if not name.startswith("__index_level")}
        except arrow.ArrowException as error:
            raise InputError(f"Cannot read {file.name} as Parquet: {error}") from error
