"""The Corpus: documents as counted words, with their ids and metadata."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from topoi import checks
from topoi.corpus.counts import as_counts, require_whole
from topoi.corpus.reading import read_documents
from topoi.errors import InputError, InputTypeError
from topoi.text.recipe import Recipe
from topoi.text.sequences import Sequences
from topoi.text.summary import Cleaning, counted

logger = logging.getLogger(__name__)

Id = str | int


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Documents ready for a model. Make one with `read`, `from_texts`, `from_tokens` or `from_counts`.

    Every input document keeps its row, even when nothing is left of it.
    """

    counts: sparse.csr_matrix  # documents x words
    vocabulary: list[str]
    ids: list[Id]
    metadata: pd.DataFrame
    texts: list[str] | None = None
    recipe: Recipe | None = None
    cleaning: Cleaning | None = None
    ordered: Sequences | None = None  # The words in their order, where the source had one.

    @classmethod
    def read(
        cls,
        source: str | PathLike[str],
        text: str | None = None,
        id: str | None = None,
        *,
        recipe: Recipe | None = None,
        encoding: str | None = None,
    ) -> "Corpus":
        """Read and clean a table, or a folder or glob of text files.

        Args:
            text: The column that holds the text. By default, the obvious one.
            id: The column that names the documents. By default `id` if there is one; `""` numbers them.
            encoding: The encoding of the files. By default it is detected.
        """
        documents = read_documents(source, text, id, encoding)
        return cls.from_texts(documents.texts, documents.ids, documents.metadata, recipe)

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str | None],
        ids: Iterable[Id] | None = None,
        metadata: Any = None,
        recipe: Recipe | None = None,
    ) -> "Corpus":
        """Clean raw strings. A missing value is an empty document."""
        if not isinstance(recipe, Recipe | None):
            raise InputTypeError(f"recipe must be a topoi.Recipe, not {recipe!r}.")
        strings = as_texts(texts)
        labels = _labels(len(strings), ids, metadata)
        recipe, words, cleaning = (recipe or Recipe()).fit(strings)
        logger.info("%s", cleaning)
        return cls(words.counts(), words.words, *labels, strings, recipe, cleaning, words)

    @classmethod
    def from_tokens(
        cls, documents: Iterable[Iterable[str]], ids: Iterable[Id] | None = None, metadata: Any = None
    ) -> "Corpus":
        """Take lists of words as they are, with no cleaning and no pruning."""
        lists = checks.as_list("documents", documents)
        labels = _labels(len(lists), ids, metadata)
        words = Sequences.encode(_as_words("Each document", document) for document in lists)
        words = words.keep(np.ones(len(words.words), bool))
        return cls(words.counts(), words.words, *labels, ordered=words)

    @classmethod
    def from_counts(
        cls, matrix: Any, vocabulary: Iterable[str] | None = None, ids: Iterable[Id] | None = None, metadata: Any = None
    ) -> "Corpus":
        """Take a documents x words matrix as it is. Without a vocabulary, words are `word_0`, `word_1`, ..."""
        counts = as_counts(matrix)
        n_documents, n_words = counts.shape
        if vocabulary is None:
            vocabulary = column_names(matrix) or [f"word_{column}" for column in range(n_words)]
        words = _as_words("vocabulary", vocabulary)
        if len(words) != n_words:
            raise InputError(
                f"The vocabulary has {len(words):,} words but the matrix has {n_words:,} columns. "
                "Give a row for each document and a column for each word."
            )
        checks.distinct("word", words)
        return cls(counts, words, *_labels(n_documents, ids, metadata))

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Corpus of {self.describe()}>"

    def describe(self) -> str:
        size = f"{counted(len(self), 'document')}, {counted(round(self.counts.sum()), 'word')}"
        return f"{size}, {len(self.vocabulary):,} distinct"

    @cached_property
    def tokens(self) -> Sequences:
        """The cleaned words: `corpus.tokens[d]` lists those of document d."""
        if self.ordered is not None:
            return self.ordered
        require_whole(self.counts, "Listing tokens")
        return Sequences.of_counts(self.counts, self.vocabulary)

    def in_text_order(self, values: np.ndarray) -> np.ndarray:
        """Reorder a value for each token of `counts`, read row by row, to follow `tokens`."""
        if self.ordered is None:
            return values
        documents = np.repeat(np.arange(len(self)), self.ordered.lengths)
        reordered = np.empty_like(values)
        reordered[np.argsort(documents * len(self.vocabulary) + self.ordered.tokens, kind="stable")] = values
        return reordered


def as_texts(texts: Any) -> list[str]:
    strings = checks.as_list("texts", texts)
    for position, text in enumerate(strings):
        if not isinstance(text, str):
            if pd.isna(text) is not True:
                raise InputTypeError(
                    f"Document {position} is a {type(text).__name__}, not a string. "
                    "For lists of words use Corpus.from_tokens, and for numbers Corpus.from_counts."
                )
            strings[position] = ""
    return strings


def column_names(matrix: Any) -> list[str]:
    """A data frame's column names if they are words, or else nothing."""
    names = list(getattr(matrix, "columns", []))
    return names if all(isinstance(name, str) for name in names) else []


def _as_words(name: str, words: Any) -> list[str]:
    listed = checks.as_list(name, words)
    for word in listed:
        if not isinstance(word, str):
            raise InputTypeError(f"{name} must be a list of strings, but one item is {word!r}.")
    return listed


def _labels(n_documents: int, ids: Iterable[Id] | None, metadata: Any) -> tuple[list[Id], pd.DataFrame]:
    if n_documents == 0:
        raise InputError("The corpus is empty: there are no documents. Give at least one.")
    given = range(n_documents) if ids is None else checks.as_list("ids", ids)
    names: list[Id] = [int(name) if isinstance(name, Integral) else str(name) for name in given]
    checks.distinct("id", names)
    try:
        table = pd.DataFrame(index=range(n_documents)) if metadata is None else pd.DataFrame(metadata)
    except (TypeError, ValueError) as error:
        raise InputError(f"metadata must be a table, or a dict of columns of equal length: {error}.") from error
    for what, length in ("ids", len(names)), ("rows of metadata", len(table)):
        if length != n_documents:
            raise InputError(f"There are {n_documents:,} documents but {length:,} {what}. Give one for each.")
    return names, table.reset_index(drop=True)
