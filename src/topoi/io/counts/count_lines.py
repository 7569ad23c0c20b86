"""Formats that hold counts: LDA-C, SVMlight, UCI bag of words and Matrix Market."""

import io
import logging
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, pairwise
from typing import BinaryIO

import numpy as np
import scipy  # Its modules load when they are first used.
from scipy import sparse

from topoi import checks
from topoi.errors import InputError, TopoiError
from topoi.io.documents import Counted

logger = logging.getLogger(__name__)

_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*|[^:]*)$")
_STATED_BASE = re.compile(r"# Column indices are (zero|one)-based")  # As scikit-learn puts it.
_BANNER = re.compile(
    r"%%MatrixMarket\s+matrix\s+(coordinate|array)\s+(real|double|pattern|(?:unsigned-)?integer)\s+(\S+)", re.IGNORECASE
)
_NOT_OF_A_NUMBER = re.compile(r"[^-+.0-9eE \t\n]")
BYTES_PER_LABEL = 200.0  # Of each document and word: its id or spelling, and its place in the tables.
BYTES_PER_ENTRY = 32.0
MOST_DIGITS = 18


def read_ldac(lines: Iterable[str], source: str) -> Counted:
    """A line a document: the number of distinct words, then `word:count` with words from 0."""
    rows = []
    for number, line in enumerate(filter(None, lines), 1):
        with on_line(number, source, "LDA-C"):
            declared, *pairs = line.split()
            if int(declared) != len(pairs):
                raise ValueError(f"it declares {declared} words and has {len(pairs)}")
            split_pairs = (pair.split(":") for pair in pairs)
            rows.append([(_whole(word), float(count)) for word, count in split_pairs])
    return Counted(matrix_of(rows, source))


def read_svmlight(lines: Iterable[str], source: str, n_words: int | None = None) -> Counted:
    """A line a document: a label, then `feature:count`. Features are numbers or, as MALLET allows, words.

    `n_words` is the size of a vocabulary that another tool wrote.
    """
    rows = []
    labels = []
    first = None
    for number, line in enumerate(lines, 1):
        if stated := _STATED_BASE.match(line):
            first = int(stated[1] == "one")
        with on_line(number, source, "SVMlight"):
            if fields := _COMMENT.sub("", line).split():
                pairs = (field.rsplit(":", 1) for field in fields[1:])
                rows.append([(word, float(count)) for word, count in pairs])
                labels.append(fields[0])
    features = {word for row in rows for word, _ in row}
    if all(map(str.isdecimal, features - {"qid"})):
        vocabulary = None
        if too_long := [word for word in features if len(word) > MOST_DIGITS]:
            raise InputError(f"{source} numbers a word {min(too_long):.30}, which is past any vocabulary. Mend it.")
        numbers = {word: int(word) for word in features - {"qid"}}
        if first is None:
            first = _first_feature(set(numbers.values()), n_words, source)
        columns = {word: feature - first for word, feature in numbers.items()}
    else:
        vocabulary = sorted(features)
        columns = {word: column for column, word in enumerate(vocabulary)}
    numbered = [[(columns[word], count) for word, count in row if word in columns] for row in rows]
    counts = matrix_of(numbered, source)
    return Counted(counts, vocabulary, metadata={"label": labels})


def _first_feature(features: set[int], n_words: int | None, source: str) -> int:
    """SVMlight numbers features from 1, and scikit-learn from 0."""
    if 0 in features:
        return 0
    if n_words is None or not features or max(features) >= n_words:
        return 1
    first = 0 if max(features) == n_words - 1 else 1  # From 0 only if that ends just where the vocabulary does.
    logger.warning(
        "%s may number its words from 0 or from 1, and was read from %d. If that is wrong, start it with the line "
        '"# Column indices are %s-based".',
        source,
        first,
        "zero" if first else "one",
    )
    return first


def read_uci(lines: Iterable[str], source: str) -> Counted:
    """The numbers of documents, words and entries, a line each; then `document word count`, from 1."""
    rows = iter(lines)
    sizes = " ".join(islice(rows, 3))
    try:
        n_documents, n_words, n_entries = map(_whole, sizes.split())
        with warnings.catch_warnings(action="ignore"):  # That there are no entries.
            entries = np.loadtxt(rows, comments="%", ndmin=2) - [1, 1, 0]
    except ValueError as error:
        raise InputError(f"{source} must have three sizes, then three numbers a line: {error}.") from error
    if len(entries) != n_entries:
        logger.warning("%s declares %d entries and has %d. Check that it is whole.", source, n_entries, len(entries))
    return Counted(_matrix(entries, (n_documents, n_words), source))


def read_matrix_market(lines: Iterable[str], source: str) -> Counted:
    content = _for_scipy(lines, source)
    try:
        n_documents, n_words, n_entries, _, _, symmetry = scipy.io.mminfo(io.BytesIO(content))
        # SciPy crashes on either in a dense matrix.
        if 0 in (n_documents, n_words):
            raise ValueError("it has no rows or no columns")
        if symmetry != "general" and n_documents != n_words:
            raise ValueError(f"it is {symmetry} but not square")
        _require_memory((n_documents, n_words), n_entries, source)
        return Counted(sparse.csr_matrix(scipy.io.mmread(io.BytesIO(content))))
    except TopoiError:
        raise
    except (OverflowError, ValueError) as error:
        cause = str(error).rstrip(".")
        raise InputError(f"{source} is not Matrix Market: {cause}. Mend it, or set --format.") from error


def _for_scipy(lines: Iterable[str], source: str) -> bytes:
    """A Matrix Market file as SciPy can be trusted with it, line for line.

    SciPy reads `1,5` as 1, and among integers `1e+05` too. A NUL, or a last line with no end, can crash it.
    """
    rows = iter(lines)
    banner = _BANNER.match(next(rows, ""))
    if banner is None:
        raise InputError(f"{source} is not a matrix of real numbers or integers. Save it as one.")
    body = io.StringIO()
    body.writelines(line.partition("%")[0] + "\n" for line in rows)
    numbers = body.getvalue()
    if stray := _NOT_OF_A_NUMBER.search(numbers):
        line_number = 2 + numbers.count("\n", 0, stray.start())
        raise InputError(f"Line {line_number} of {source} has {stray[0]!r} among its numbers. Mend it.")
    layout, field, symmetry = map(str.lower, banner.groups())
    if symmetry not in ("general", "symmetric"):
        raise InputError(f"{source} is {symmetry}, so it holds no counts. Save it as general.")
    field = "pattern" if field == "pattern" else "real"
    return f"%%MatrixMarket matrix {layout} {field} {symmetry}\n{numbers}".encode()


def write_ldac(counts: sparse.csr_matrix) -> Iterator[str]:
    for row in _rows(counts):
        pairs = [f"{word}:{count}" for word, count in row]
        yield " ".join([str(len(row)), *pairs])


def write_svmlight(counts: sparse.csr_matrix, labels: Sequence[str]) -> Iterator[str]:
    for label, row in zip(labels, _rows(counts), strict=True):
        pairs = [f"{word + 1}:{count}" for word, count in row]
        yield " ".join([label, *pairs])


def write_uci(counts: sparse.csr_matrix) -> Iterator[str]:
    yield from map(str, (*counts.shape, counts.nnz))
    for document, row in enumerate(_rows(counts), 1):
        for word, count in row:
            yield f"{document} {word + 1} {count}"


def write_matrix_market(counts: sparse.csr_matrix, file: BinaryIO) -> None:
    """Always as real and general, the only kind that gensim reads."""
    scipy.io.mmwrite(file, counts.astype(np.float64), symmetry="general")


@contextmanager
def on_line(number: int, source: str, format: str) -> Iterator[None]:
    try:
        yield
    except TopoiError:
        raise
    except (LookupError, OverflowError, ValueError) as error:
        raise InputError(f"Line {number} of {source} is not {format}: {error}. Mend it, or set --format.") from error


def matrix_of(rows: Sequence[Sequence[tuple[int, float]]], source: str) -> sparse.csr_matrix:
    triples = [(document, *entry) for document, row in enumerate(rows) for entry in row]
    entries = np.array(triples, float).reshape(-1, 3)
    n_words = int(entries[:, 1].max(initial=0)) + 1
    return _matrix(entries, (len(rows), n_words), source)


def _whole(digits: str) -> int:
    if len(digits) > MOST_DIGITS or int(digits) < 0:
        raise ValueError(f"{digits:.30} is outside any corpus")
    return int(digits)


def _require_memory(shape: tuple[int, int], n_entries: int, source: str) -> None:
    n_bytes = BYTES_PER_LABEL * sum(shape) + BYTES_PER_ENTRY * n_entries
    checks.enough_memory(n_bytes, f"A matrix of {shape[0]:,} by {shape[1]:,}", f"Check {source}.")


def _matrix(entries: np.ndarray, shape: tuple[int, int], source: str) -> sparse.csr_matrix:
    _require_memory(shape, len(entries), source)
    positions = entries[:, :2]
    if not ((positions >= 0) & (positions < shape) & (positions == np.floor(positions))).all():
        raise InputError(f"{source} numbers a document or word outside its {shape[0]:,} by {shape[1]:,}. Mend it.")
    documents, words = positions.T.astype(np.int64)
    return sparse.csr_matrix((entries[:, 2], (documents, words)), shape)


def _rows(counts: sparse.csr_matrix) -> Iterator[list[tuple[int, float]]]:
    for start, stop in pairwise(counts.indptr):
        words = counts.indices[start:stop].tolist()
        values = counts.data[start:stop].tolist()
        yield list(zip(words, values, strict=True))
