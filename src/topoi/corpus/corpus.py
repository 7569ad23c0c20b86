"""The Corpus: documents as counted words, with their ids and metadata."""

import hashlib
import html
import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from topoi import checks
from topoi.corpus import digests, statuses
from topoi.corpus.count_matrix import as_counts, require_whole
from topoi.corpus.disk_reader import open_store
from topoi.corpus.disk_writer import ensure_store
from topoi.engine import matrices
from topoi.engine.tasks import n_workers
from topoi.errors import InputError, InputTypeError
from topoi.io.counts.count_lines import matrix_of
from topoi.io.counts.exporting import write_corpus
from topoi.io.documents import Counted, Documents, Id, Metadata, labels, with_languages
from topoi.io.frames import Frame, ids_in, index_of
from topoi.io.options import Reading
from topoi.io.source import Source
from topoi.metadata.column_types import typed
from topoi.text.cleaning import clean
from topoi.text.cleaning_summary import Cleaning, counted
from topoi.text.recipe import Recipe
from topoi.text.sequences import Sequences

if TYPE_CHECKING:
    from distributed import Client

logger = logging.getLogger(__name__)

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Documents ready for a model. Make one with `read`, or one of the `from_` methods.

    Every input document keeps its row, even when nothing is left of it.
    """

    counts: sparse.csr_matrix  # documents x words
    vocabulary: list[str]
    ids: list[Id]
    metadata: pd.DataFrame
    statuses: list[str]
    texts: Sequence[str] | None = None
    sources: list[Id] | None = None  # If the rows are passages, the id of the document that each is from.
    n_unknown: np.ndarray | None = None  # Each row's words that are not in the vocabulary.
    recipe: Recipe | None = None
    cleaning: Cleaning | None = None
    ordered: Sequences | None = None  # The words in their order, where the source had one.
    folder: Path | None = None  # If it is on the disk. Large working arrays then go there too.
    index: pd.Index | None = None  # Each row's label in the pandas frame that it came from.
    reading: Reading | None = None
    embeddings: np.ndarray | None = None  # A vector for each row, if the user gave them.
    first_digests: np.ndarray | None = None  # If its words have been changed since it was read, its `digests` then.

    @classmethod
    def read(
        cls,
        source: str | PathLike[str] | Frame,
        text: str | Sequence[str] | None = None,
        id: str | None = None,
        *,
        recipe: Recipe | None = None,
        format: str | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        header: int | None = None,
        vocabulary: str | PathLike[str] | None = None,
        missing: Mapping[str, object] | None = None,
        store: str | PathLike[str] | None = None,
        n_jobs: int | None = None,
        client: "Client | None" = None,
    ) -> "Corpus":
        """Read and clean a file, folder, glob, archive or data frame, or `"-"` for standard input.

        Args:
            text: The column that holds the text, or several to join. By default, the obvious one.
            id: The column that names the documents. By default `id`, or else a frame's index; `""` numbers them.
            format: The format, if it cannot be told from the file.
            encoding: The encoding of the files. By default it is detected.
            sheet: The sheet of a workbook. By default, the one with the most text.
            header: The line of a table that names its columns, counted from 1; 0 if none does. By default it is found.
            vocabulary: For a format that numbers its words, a file with one a line.
            missing: Codes that stand for no answer, as in `{"rating": [6, 7]}`. Those cells are read as empty.
            store: A folder in which to keep the corpus, for one too large for memory. It is reused while
                the files and settings stay the same, and can itself be read.
            n_jobs: The most processes that clean the text, if there is much of it. By default, one a core.
            client: With a store, a Dask client whose workers do so instead.
        """
        described = Source(source, text, id, format, encoding, sheet, header, vocabulary, missing)
        return cls.of_source(described, recipe, store, n_jobs, client)

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str | None],
        ids: Iterable[Id] | None = None,
        metadata: Metadata | None = None,
        recipe: Recipe | None = None,
    ) -> "Corpus":
        """Clean raw strings. A missing value is an empty document."""
        return cls.of(Documents.of_texts(texts, ids, metadata), recipe)

    @classmethod
    def from_tokens(
        cls, documents: Iterable[Iterable[str]], ids: Iterable[Id] | None = None, metadata: Metadata | None = None
    ) -> "Corpus":
        """Take lists of words as they are, with no cleaning and no pruning."""
        lists = checks.as_list("documents", documents)
        words = Sequences.encode(_as_words("Each document", document) for document in lists)
        words = words.in_vocabulary(sorted(words.words))
        index = index_of(documents)
        corpus = cls._of_words(words, ids_in(index) if ids is None else ids, metadata)
        return replace(corpus, index=index)

    @classmethod
    def from_counts(
        cls,
        matrix: object,
        vocabulary: Iterable[str] | None = None,
        ids: Iterable[Id] | None = None,
        metadata: Metadata | None = None,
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
        index = index_of(matrix)
        names, table = labels(n_documents, ids_in(index) if ids is None else ids, metadata)
        return cls(counts, words, names, table, statuses.of(np.diff(counts.indptr)), index=index)

    @classmethod
    def from_gensim(
        cls,
        bags: Iterable[Iterable[tuple[int, float]]],
        dictionary: Mapping[int, str] | None = None,
        ids: Iterable[Id] | None = None,
        metadata: Metadata | None = None,
    ) -> "Corpus":
        """Take a gensim corpus, in which a document is pairs of a word's number and its count."""
        try:
            counts = matrix_of([list(bag) for bag in bags], "The corpus")
        except (TypeError, ValueError) as error:
            raise InputTypeError(f"Each document must be a list of (word number, count): {error}") from error
        dictionary = dictionary or getattr(bags, "id2word", None)
        if dictionary is None:
            return cls.from_counts(counts, None, ids, metadata)
        n_documents, n_words = counts.shape
        last_word = max(dictionary.keys(), default=0)
        counts.resize(n_documents, max(n_words, last_word + 1))
        words = [dictionary.get(number, f"word_{number}") for number in range(counts.shape[1])]
        words = [word.decode() if isinstance(word, bytes) else word for word in words]
        return cls.from_counts(counts, words, ids, metadata)

    @classmethod
    def of_source(
        cls,
        source: Source,
        recipe: Recipe | None,
        store: str | PathLike[str] | None = None,
        n_jobs: int | None = None,
        client: "Client | None" = None,
    ) -> "Corpus":
        checks.require(store or client is None, "A client cleans text into a store. Give one.")
        recipe = _as_recipe(recipe)
        tokenizer = recipe.tokenizer
        if source.is_store:
            is_plain = not (source.has_options or store) and recipe == Recipe(tokenizer=tokenizer)
            checks.require(is_plain, f"{source.name} is already read and cleaned. Leave out the options for that.")
            return cls(**open_store(source.path, tokenizer))
        if store is None:
            return cls.of(source.load(), recipe, n_jobs)
        folder = Path(store).expanduser()
        ensure_store(source, recipe, folder, n_workers(n_jobs), client)
        stored = cls(**open_store(folder, tokenizer))
        index = index_of(source.where)
        return stored if index is None else replace(stored, index=index[stored.source_numbers])

    @classmethod
    def of(cls, documents: Documents | Counted, recipe: Recipe | None = None, n_jobs: int | None = None) -> "Corpus":
        """What a reader gave, cleaned if it is raw text."""
        recipe = _as_recipe(recipe)
        if isinstance(documents, Counted):
            if recipe != Recipe():
                raise InputError("This input is already words or counts, so it is not cleaned. Leave out the recipe.")
            metadata = typed(pd.DataFrame(documents.metadata))
            if isinstance(documents.words, Sequences):
                return cls._of_words(documents.words, documents.ids, metadata)
            return cls.from_counts(documents.words, documents.vocabulary, documents.ids, metadata)
        documents = documents.in_passages(recipe.passage_words)
        recipe, words, n_pruned, cleaning = clean(recipe, documents.texts, n_jobs)
        logger.info("%s", cleaning)
        return replace(cls.of_cleaned(documents, words, n_pruned, recipe), cleaning=cleaning)

    @classmethod
    def of_cleaned(cls, raw: Documents, words: Sequences, n_unknown: np.ndarray, recipe: Recipe | None) -> "Corpus":
        return cls(
            counts=words.counts(),
            vocabulary=words.words,
            ids=raw.ids,
            metadata=with_languages(raw.metadata, words.languages),
            statuses=statuses.of(words.lengths, n_unknown, raw.unreadable),
            texts=raw.texts,
            sources=raw.sources,
            n_unknown=n_unknown,
            recipe=recipe,
            ordered=words,
            index=raw.index,
            reading=raw.reading,
        )

    @classmethod
    def _of_words(cls, words: Sequences, ids: Iterable[Id] | None, metadata: Metadata | None) -> "Corpus":
        names, table = labels(len(words), ids, metadata)
        return cls(words.counts(), words.words, names, table, statuses.of(words.lengths), ordered=words)

    def write(self, path: str | PathLike[str], format: str) -> None:
        """Write the counts as `ldac`, `uci`, `mm`, `svmlight`, `gibbslda` or `mallet`.

        The vocabulary goes to `path.vocab`, and ids and metadata to `path.documents.json`.
        """
        target = Path(path).expanduser()
        write_corpus(target, format, self.counts, self.vocabulary, lambda: self.tokens, self.ids, self.metadata)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Corpus of {self.describe()}>"

    def _repr_html_(self) -> str:
        head = self.select(np.arange(len(self)) < 5)
        facts = pd.DataFrame({"id": head.ids, "status": head.statuses, "n_words": head.lengths})
        table = pd.concat([facts, head.metadata], axis=1).to_html(index=False)
        summary = f"Corpus of {self.describe()}. {self.cleaning or ''}"
        return f"<p>{html.escape(summary)}</p>{table}"

    def describe(self) -> str:
        rows = counted(len(self), "document")
        if self.sources is not None:
            rows = f"{counted(len(set(self.sources)), 'document')} in {counted(len(self), 'passage')}"
        return f"{rows}, {counted(round(self.lengths.sum()), 'word')}, {len(self.vocabulary):,} distinct"

    def text_of(self, row: int) -> str:
        """Its text or, where there never was one, its words."""
        if self.texts is not None:
            return self.texts[row]
        if self.ordered is not None:
            return " ".join(self.ordered[row])
        return " ".join(self.vocabulary[column] for column in self.counts[row].indices)

    def select(self, wanted: np.ndarray) -> "Corpus":
        """The rows that a mask marks, in the same vocabulary."""
        rows = np.flatnonzero(wanted)
        return replace(
            self,
            counts=matrices.rows_at(self.counts, rows),
            ids=_at(self.ids, rows),
            statuses=_at(self.statuses, rows),
            texts=None if self.texts is None else _at(self.texts, rows),
            sources=None if self.sources is None else _at(self.sources, rows),
            folder=None,
            index=None if self.index is None else self.index[rows],
            metadata=self.metadata.iloc[rows].reset_index(drop=True),
            n_unknown=None if self.n_unknown is None else self.n_unknown[rows],
            ordered=None if self.ordered is None else self.ordered.select(np.asarray(wanted, bool)),
            embeddings=None if self.embeddings is None else self.embeddings[rows],
            first_digests=None if self.first_digests is None else self.first_digests[rows],
        )

    @cached_property
    def lengths(self) -> np.ndarray:
        """Each row's number of words."""
        return matrices.row_totals(self.counts)

    @cached_property
    def word_totals(self) -> np.ndarray:
        return matrices.column_totals(self.counts)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the counts."""
        digest = hashlib.sha256()
        for array in self.counts.indptr, self.counts.indices, self.counts.data:
            for start in range(0, len(array), 1 << 22):
                digest.update(array[start : start + (1 << 22)].astype("<f8"))
        return digest.hexdigest()

    @cached_property
    def document_hashes(self) -> np.ndarray:
        """A number for each row, which rows with the same counts share. An empty row has zero."""
        return matrices.row_hashes(self.counts)

    @cached_property
    def digests(self) -> np.ndarray:
        """A number for each row's text or, where there never was one, its words. No cleaning changes it."""
        if self.first_digests is not None:
            return self.first_digests
        return digests.of_counts(self.counts, self.vocabulary) if self.texts is None else digests.of_texts(self.texts)

    @cached_property
    def source_numbers(self) -> np.ndarray:
        """For each row, the number of the document that it is, or that it is a passage of."""
        if self.sources is None:
            return np.arange(len(self))
        numbers, _ = pd.factorize(pd.Series(self.sources, dtype=object))
        return numbers

    @cached_property
    def tokens(self) -> Sequences:
        """The cleaned words: `corpus.tokens[d]` lists those of document d."""
        if self.ordered is not None:
            return self.ordered
        require_whole(self.counts, "Listing tokens")
        return Sequences.of_counts(self.counts, self.vocabulary)

    def put_in_text_order(self, values: np.ndarray) -> None:
        """Reorder, in place, a value for each token of `counts` read row by row, to follow `tokens`."""
        if self.ordered is None:
            return
        for rows, _ in matrices.parts_of(self.counts):
            part = self.ordered.part(rows)
            own = values[self.ordered.starts[rows.start] : self.ordered.starts[rows.stop]]
            documents = np.repeat(np.arange(len(part)), part.lengths)
            keys = documents * len(self.vocabulary) + part.tokens
            own[np.argsort(keys, kind="stable")] = own.copy()


def column_names(matrix: object) -> list[str]:
    """A data frame's column names if they are words, or else nothing."""
    names = list(getattr(matrix, "columns", []))
    return names if all(isinstance(name, str) for name in names) else []


def _at(values: Sequence[Item], rows: np.ndarray) -> list[Item]:
    return [values[row] for row in rows]


def _as_recipe(recipe: object) -> Recipe:
    if not isinstance(recipe, Recipe | None):
        raise InputTypeError(f"recipe must be a topoi.Recipe, not {recipe!r}.")
    return recipe or Recipe()


def _as_words(name: str, words: object) -> list[str]:
    listed = checks.as_list(name, words)
    for word in listed:
        if not isinstance(word, str):
            raise InputTypeError(f"{name} must be a list of strings, but one item is {word!r}.")
    return listed
