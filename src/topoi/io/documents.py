"""What readers produce: raw texts, or words that another tool has counted."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from numbers import Integral

import numpy as np
import pandas as pd
from scipy import sparse

from topoi import checks
from topoi.errors import InputError, InputTypeError, TooLargeError
from topoi.io.frames import Frame, columns_of, ids_in, index_of, is_frame
from topoi.io.options import Reading
from topoi.text.passages import split_passages
from topoi.text.sequences import Sequences

Id = str | int
Metadata = Frame | Mapping[str, object] | Iterable[Mapping[str, object]]  # A frame, columns by name, or records.
LONGEST_DOCUMENT = 32_000_000  # Characters: ten times War and Peace.


@dataclass(frozen=True)
class Documents:
    """Raw texts, before any cleaning."""

    texts: Sequence[str]
    ids: list[Id]
    metadata: pd.DataFrame
    unreadable: np.ndarray  # A mask.
    sources: list[Id] | None = None  # For passages, the id of the document that each was cut from.
    index: pd.Index | None = None  # Each row's label in the user's frame.
    reading: Reading | None = None

    def __post_init__(self) -> None:
        for name, text in zip(self.ids, self.texts, strict=True):
            if len(text) > LONGEST_DOCUMENT:
                raise TooLargeError(
                    f"Document {name!r} has {len(text):,} characters, over the limit of {LONGEST_DOCUMENT:,}. "
                    "Split it into several documents."
                )

    @classmethod
    def of_texts(cls, texts: object, ids: Iterable[Id] | None = None, metadata: Metadata | None = None) -> "Documents":
        strings = checks.as_list("texts", texts)
        for position, text in enumerate(strings):
            if not isinstance(text, str):
                if pd.isna(text) is not True:
                    raise InputTypeError(
                        f"Document {position} is a {type(text).__name__}, not a string. "
                        "For lists of words use Corpus.from_tokens, and for numbers Corpus.from_counts."
                    )
                strings[position] = ""
        index = index_of(texts)
        names, table = labels(len(strings), ids_in(index) if ids is None else ids, metadata)
        return cls(strings, names, table, unreadable=np.zeros(len(strings), bool), index=index)

    def in_passages(self, n_words: int | None) -> "Documents":
        """Passages `id#1`, `id#2`, ... with their documents' metadata. Every document has at least one."""
        if n_words is None or self.sources is not None:
            return self
        pieces = [split_passages(text, n_words) for text in self.texts]
        rows = np.repeat(np.arange(len(pieces)), list(map(len, pieces)))
        ids: list[Id] = []
        for name, passages in zip(self.ids, pieces, strict=True):
            ids += [f"{name}#{number}" for number in range(1, len(passages) + 1)]
        return Documents(
            texts=[passage for passages in pieces for passage in passages],
            ids=ids,
            metadata=self.metadata.iloc[rows].reset_index(drop=True),
            unreadable=self.unreadable[rows],
            sources=[self.ids[row] for row in rows],
            index=None if self.index is None else self.index[rows],
            reading=self.reading,
        )


@dataclass(frozen=True)
class Counted:
    """Documents that are already words: in order, or only counted."""

    words: Sequences | sparse.csr_matrix
    vocabulary: list[str] | None = None
    ids: list[Id] | None = None
    metadata: Metadata | None = None


def with_languages(metadata: pd.DataFrame, languages: np.ndarray | None) -> pd.DataFrame:
    """The metadata with each document's language, if there are several. A column of the user's own stays."""
    if languages is None or "language" in metadata:
        return metadata
    return metadata.assign(language=languages.tolist())


def labels(n_documents: int, ids: Iterable[Id] | None, metadata: Metadata | None) -> tuple[list[Id], pd.DataFrame]:
    """A user's ids and metadata, checked."""
    if n_documents == 0:
        raise InputError("The corpus is empty: there are no documents. Give at least one.")
    given = range(n_documents) if ids is None else checks.as_list("ids", ids)
    names: list[Id] = [int(name) if isinstance(name, Integral) else str(name) for name in given]
    checks.distinct("id", names)
    if metadata is None and len(names) == n_documents:
        return names, _no_metadata(n_documents).copy()
    try:
        if is_frame(metadata) and not isinstance(metadata, pd.DataFrame):
            metadata = columns_of(metadata)
        table = pd.DataFrame(metadata)
    except (TypeError, ValueError) as error:
        raise InputError(f"metadata must be a table, or a dict of columns of equal length: {error}.") from error
    if table.columns.empty:
        table = _no_metadata(n_documents)
    for what, length in ("ids", len(names)), ("rows of metadata", len(table)):
        if length != n_documents:
            raise InputError(f"There are {n_documents:,} documents but {length:,} {what}. Give one for each.")
    return names, table.rename(columns=str).reset_index(drop=True)


@lru_cache(maxsize=1)  # A new frame costs a tenth of scoring one document.
def _no_metadata(n_documents: int) -> pd.DataFrame:
    return pd.DataFrame(index=range(n_documents))
