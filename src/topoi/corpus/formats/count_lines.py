"""Formats that hold counts: LDA-C, SVMlight, UCI bag of words and Matrix Market."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

import numpy as np
from scipy import sparse

from topoi import checks
from topoi.corpus.documents import Counted
from topoi.errors import InputError, TopoiError

logger = logging.getLogger(__name__)

_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*|[^:]*)$")


def read_ldac(lines: Iterable[str], source: str) -> Counted:
    """A line a document: the number of distinct words, then `word:count` with words from 0."""
    rows = []
    for number, line in enumerate(filter(None, lines), 1):
        with on_line(number, source, "LDA-C"):
            declared, *pairs = line.split()
            if int(declared) != len(pairs):
                raise ValueError(f"it declares {declared} words and has {len(pairs)}")
            rows.append([(int(word), float(count)) for word, count in (pair.split(":") for pair in pairs)])
    return Counted(matrix_of(rows, source))


def read_svmlight(lines: Iterable[str], source: str) -> Counted:
    """A line a document: a label, then `feature:count`. Features are numbers from 1 or, as MALLET allows, words."""
    rows, labels = [], []
    for number, line in enumerate(lines, 1):
        with on_line(number, source, "SVMlight"):
            if fields := _COMMENT.sub("", line).split():
                pairs = (field.rsplit(":", 1) for field in fields[1:])
                rows.append([(word, float(count)) for word, count in pairs])
                labels.append(fields[0])
    features = {word for row in rows for word, _ in row}
    if all(map(str.isdecimal, features - {"qid"})):
        vocabulary, first = None, 0 if "0" in features else 1
        columns = {word: int(word) - first for word in features - {"qid"}}
    else:
        vocabulary = sorted(features)
        columns = {word: column for column, word in enumerate(vocabulary)}
    counts = matrix_of([[(columns[word], n) for word, n in row if word in columns] for row in rows], source)
    return Counted(counts, vocabulary, metadata={"label": labels})


def read_uci(lines: Iterable[str], source: str) -> Counted:
    """The numbers of documents, words and entries, a line each; then `document word count`, from 1."""
    rows = iter(lines)
    return _coordinates(" ".join(islice(rows, 3)), rows, source)


def read_matrix_market(lines: Iterable[str], source: str) -> Counted:
    rows = iter(lines)
    if not re.match(r"%%MatrixMarket\s+matrix\s+coordinate\s+(real|integer)\s+general", next(rows, ""), re.IGNORECASE):
        raise InputError(f"{source} is not a general matrix of real or integer coordinates. Save it as one.")
    return _coordinates(next((line for line in rows if line and not line.startswith("%")), ""), rows, source)


def write_ldac(counts: sparse.csr_matrix) -> Iterator[str]:
    return (" ".join([str(len(row)), *(f"{word}:{count}" for word, count in row)]) for row in _rows(counts))


def write_svmlight(counts: sparse.csr_matrix, labels: Sequence[str]) -> Iterator[str]:
    for label, row in zip(labels, _rows(counts), strict=True):
        yield " ".join([label, *(f"{word + 1}:{count}" for word, count in row)])


def write_uci(counts: sparse.csr_matrix) -> Iterator[str]:
    yield from map(str, (*counts.shape, counts.nnz))
    yield from _entries(counts)


def write_matrix_market(counts: sparse.csr_matrix) -> Iterator[str]:
    yield "%%MatrixMarket matrix coordinate real general"
    yield f"{counts.shape[0]} {counts.shape[1]} {counts.nnz}"
    yield from _entries(counts)


@contextmanager
def on_line(number: int, source: str, format: str) -> Iterator[None]:
    try:
        yield
    except TopoiError:
        raise
    except (LookupError, OverflowError, ValueError) as error:
        raise InputError(f"Line {number} of {source} is not {format}: {error}. Mend it, or set --format.") from error


def matrix_of(rows: Sequence[Sequence[tuple[int, float]]], source: str) -> sparse.csr_matrix:
    entries = np.array([(number, *entry) for number, row in enumerate(rows) for entry in row], float).reshape(-1, 3)
    return _matrix(entries, (len(rows), int(entries[:, 1].max(initial=0)) + 1), source)


def _coordinates(sizes: str, lines: Iterable[str], source: str) -> Counted:
    try:
        n_documents, n_words, n_entries = map(int, sizes.split())
        entries = np.loadtxt(lines, comments="%", ndmin=2) - [1, 1, 0]
    except ValueError as error:
        raise InputError(f"{source} must have three sizes, then three numbers a line: {error}.") from error
    if len(entries) != n_entries:
        logger.warning("%s declares %d entries and has %d. Check that it is whole.", source, n_entries, len(entries))
    return Counted(_matrix(entries, (n_documents, n_words), source))


def _matrix(entries: np.ndarray, shape: tuple[int, int], source: str) -> sparse.csr_matrix:
    checks.enough_memory(200.0 * sum(shape), f"A matrix of {shape[0]:,} by {shape[1]:,}", f"Check {source}.")
    positions = entries[:, :2]
    if not ((positions >= 0) & (positions < shape) & (positions % 1 == 0)).all():
        raise InputError(f"{source} numbers a document or word outside its {shape[0]:,} by {shape[1]:,}. Mend it.")
    return sparse.csr_matrix((entries[:, 2], tuple(positions.T.astype(np.int64))), shape)


def _rows(counts: sparse.csr_matrix) -> Iterator[list[tuple[int, float]]]:
    for start, stop in zip(counts.indptr[:-1], counts.indptr[1:], strict=True):
        yield list(zip(counts.indices[start:stop].tolist(), counts.data[start:stop].tolist(), strict=True))


def _entries(counts: sparse.csr_matrix) -> Iterator[str]:
    return (f"{number} {word + 1} {count}" for number, row in enumerate(_rows(counts), 1) for word, count in row)
