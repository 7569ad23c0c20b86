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
from numpy.typing import ArrayLike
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
from topoi.io.options import Reading, ReadOptions
from topoi.io.source import Source
from topoi.messages import counted
from topoi.metadata.column_types import typed
from topoi.text.cleaning import clean
from topoi.text.cleaning_summary import Cleaning
from topoi.text.passages import passage_words_for
from topoi.text.recipe import Recipe
from topoi.text.sequences import Sequences

if TYPE_CHECKING:
    from distributed import Client

logger = logging.getLogger(__name__)

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Documents that are ready for a model: their counted words, with their ids and metadata.

    Make one with `Corpus.read`, or with one of the `from_` methods. It has a row for each input document, even if
    cleaning leaves no words of it. If the recipe cuts documents into passages, it has a row for each passage.

    Attributes:
        counts: How often each word is in each row, as a SciPy CSR matrix of rows x words.
        vocabulary: The word of each column of `counts`.
        ids: The id of each row. Passages have ids such as `a#1` and `a#2`.
        metadata: A data frame with the input's other columns, in the same order of rows.
        statuses: For each row, `ok` if it has words. Otherwise `empty`, `unreadable` or `unknown_words`.
        texts: The raw text of each row. It is None if the input was words or counts.
        tokens: The cleaned words. `corpus.tokens[0]` lists those of the first row.
        lengths: The number of words in each row.
        word_totals: How often each word is in the whole corpus.
        sources: For passages, the id of the document that each was cut from. Otherwise None.
        n_unknown: For each row, the number of its words that are not in the vocabulary, if that is known.
        recipe: The `Recipe` that cleaned the text, with all that it detected and learned.
        cleaning: A summary of what cleaning removed. Print it to read it.
        folder: The folder of a corpus that is kept on the disk. Otherwise None.
        index: The label of each row in the pandas frame that it came from, if that had labels.
        reading: How a file or frame was read. For example, `reading.text` lists the columns that held the text.
        embeddings: The vector of each row, once a model has been given your own vectors for this corpus.
        ordered: The cleaned words as numbers, in their order. None if the input was counts.
        source_numbers: For each row, the number of the document that it is, or that it is a passage of.
        fingerprint: A digest of all the counts.
        document_hashes: A number for each row, which rows with the same counts share.
        digests: A number for each row's text, which no cleaning changes.
        first_digests: Its `digests` as it was read, if its words have been changed since. Otherwise None.

    Example:
        >>> corpus = topoi.Corpus.from_texts(["The soup was cold.", "", "Cold soup again!"], ids=["a", "b", "c"])
        >>> corpus.tokens[0]
        ['soup', 'cold']
        >>> dict(zip(corpus.ids, corpus.statuses))
        {'a': 'ok', 'b': 'empty', 'c': 'ok'}
    """

    counts: sparse.csr_matrix
    vocabulary: list[str]
    ids: list[Id]
    metadata: pd.DataFrame
    statuses: list[str]
    texts: Sequence[str] | None = None
    sources: list[Id] | None = None
    n_unknown: np.ndarray | None = None
    recipe: Recipe | None = None
    cleaning: Cleaning | None = None
    folder: Path | None = None  # Large working arrays go there too.
    index: pd.Index | None = None
    reading: Reading | None = None
    embeddings: np.ndarray | None = None
    ordered: Sequences | None = None  # The words in their order, where the source had one.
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
        """Read documents from a file, a folder or a data frame, and clean them.

        It reads tables (CSV, Excel, JSON, Parquet, Stata, SPSS), folders of text, Word and PDF files, exports of
        references, mail and chats, and the corpora of other tools. Most files need no options.

        Args:
            source: A file, folder, glob or archive; a pandas, polars or Arrow frame; or `"-"` for standard input.
            text: The column that holds the text, or several to join. By default, the obvious one.
            id: The column that names the documents. By default `id`, or else a frame's index; `""` numbers them.
            recipe: A `Recipe` that says how to clean the text. By default, the language and the rest are detected.
            format: Such as `"csv"`, `"lines"`, `"ris"` or `"ldac"`, if it cannot be told from the file.
            encoding: The encoding of the files. By default it is detected.
            sheet: The sheet of a workbook. By default, the one with the most text.
            header: The line of a table that names its columns, counted from 1; 0 if none does. By default it is found.
            vocabulary: For a format that numbers its words, a file with one a line.
            missing: Codes that stand for no answer, as in `{"rating": [6, 7]}`. Those cells are read as empty.
            store: A folder in which to keep the corpus, for one too large for memory. It is reused while
                the files and settings stay the same, and can itself be read.
            n_jobs: The most processes that clean the text, if there is much of it. By default, one a core.
            client: With a store, a Dask client whose workers clean the text instead.

        Returns:
            A corpus. The columns that hold neither the text nor the ids are its `metadata`, as numbers, dates or text.

        Example:
            >>> import pandas as pd
            >>> survey = pd.DataFrame({"answer": ["The soup was cold.", "Warm bread!"], "rating": [2, 9]})
            >>> survey.to_csv("survey.csv", index=False)
            >>> corpus = topoi.Corpus.read("survey.csv", text="answer", missing={"rating": [9]})
            >>> corpus.texts
            ['The soup was cold.', 'Warm bread!']
            >>> corpus.metadata["rating"].tolist()
            [2.0, nan]
        """
        columns = [text] if isinstance(text, str) else list(text or [])
        word_list = None if vocabulary is None else Path(vocabulary)
        options = ReadOptions(columns, id, format, encoding, sheet, header, word_list, _as_codes(missing))
        return read_corpus(Source(source, options), recipe, store, n_jobs, client)

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str | None],
        ids: Iterable[Id] | None = None,
        metadata: Metadata | None = None,
        recipe: Recipe | None = None,
    ) -> "Corpus":
        """Clean a list of raw texts.

        Args:
            texts: A string for each document. None or NaN is an empty document.
            ids: A distinct name or number for each document. By default, a pandas index, or else numbers from 0.
            metadata: A data frame, or a dict of columns, with a row for each document in the same order.
            recipe: A `Recipe` that says how to clean the text. By default, the language and the rest are detected.

        Returns:
            A corpus, whose `cleaning` says what was removed.

        Example:
            >>> texts = ["The soup was cold.", "Cold soup and warm bread."]
            >>> corpus = topoi.Corpus.from_texts(texts, metadata={"rating": [1, 3]})
            >>> corpus.tokens[0]
            ['soup', 'cold']
        """
        return make_corpus(Documents.of_texts(texts, ids, metadata), recipe)

    @classmethod
    def from_tokens(
        cls, documents: Iterable[Iterable[str]], *, ids: Iterable[Id] | None = None, metadata: Metadata | None = None
    ) -> "Corpus":
        """Take documents that you have already split into words. No word is changed or removed.

        Args:
            documents: A list of words for each document. A word may contain spaces.
            ids: A distinct name or number for each document. By default, a pandas index, or else numbers from 0.
            metadata: A data frame, or a dict of columns, with a row for each document in the same order.

        Returns:
            A corpus with a sorted vocabulary, and no `texts`.

        Example:
            >>> corpus = topoi.Corpus.from_tokens([["the", "cat"], ["New York", "taxi", "taxi"]])
            >>> corpus.vocabulary
            ['New York', 'cat', 'taxi', 'the']
        """
        lists = checks.as_list("documents", documents)
        words = Sequences.encode(_as_words("Each document", document) for document in lists)
        words = words.in_vocabulary(sorted(words.words))
        index = index_of(documents)
        corpus = _from_words(words, ids_in(index) if ids is None else ids, metadata)
        return replace(corpus, index=index)

    @classmethod
    def from_counts(
        cls,
        matrix: object,
        vocabulary: Iterable[str] | None = None,
        *,
        ids: Iterable[Id] | None = None,
        metadata: Metadata | None = None,
    ) -> "Corpus":
        """Take words that are already counted, for example by scikit-learn's `CountVectorizer`.

        Args:
            matrix: Documents x words: a SciPy sparse matrix, an array or a data frame, with no negative number.
            vocabulary: The word of each column. By default, a frame's column names, or else `word_0`, `word_1`, ...
            ids: A distinct name or number for each document. By default, a pandas index, or else numbers from 0.
            metadata: A data frame, or a dict of columns, with a row for each document in the same order.

        Returns:
            A corpus with a copy of the counts, and no `texts`.

        Example:
            >>> corpus = topoi.Corpus.from_counts([[2, 1, 0], [0, 0, 3]], ["cat", "dog", "taxi"])
            >>> corpus.tokens[0]
            ['cat', 'cat', 'dog']
        """
        counts = as_counts(matrix)
        n_documents, n_words = counts.shape
        if vocabulary is None:
            vocabulary = _column_names(matrix) or [f"word_{column}" for column in range(n_words)]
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
        *,
        ids: Iterable[Id] | None = None,
        metadata: Metadata | None = None,
    ) -> "Corpus":
        """Take a corpus of gensim's, with its counts as they are.

        Args:
            bags: For each document, pairs of a word's number and its count, as `doc2bow` gives them.
            dictionary: The word of each number, such as a gensim `Dictionary`. By default the corpus's own
                `id2word`, or else `word_0`, `word_1`, ...
            ids: A distinct name or number for each document. By default, numbers from 0.
            metadata: A data frame, or a dict of columns, with a row for each document in the same order.

        Returns:
            A corpus whose columns are in the order of gensim's numbers.

        Example:
            >>> corpus = topoi.Corpus.from_gensim([[(0, 2), (1, 1)], [(1, 3)]], {0: "cat", 1: "dog"})
            >>> corpus.counts.toarray().tolist()
            [[2, 1], [0, 3]]
        """
        try:
            counts = matrix_of([list(bag) for bag in bags], "The corpus")
        except (TypeError, ValueError) as error:
            raise InputTypeError(f"Each document must be a list of (word number, count): {error}") from error
        dictionary = dictionary or getattr(bags, "id2word", None)
        if dictionary is None:
            return cls.from_counts(counts, ids=ids, metadata=metadata)
        n_documents, n_words = counts.shape
        last_word = max(dictionary.keys(), default=0)
        counts.resize(n_documents, max(n_words, last_word + 1))
        words = [dictionary.get(number, f"word_{number}") for number in range(counts.shape[1])]
        words = [word.decode() if isinstance(word, bytes) else word for word in words]
        return cls.from_counts(counts, words, ids=ids, metadata=metadata)

    def write(self, path: str | PathLike[str], format: str) -> None:
        """Write the corpus in the format of another topic-modelling tool.

        Two more files go beside it: `NAME.vocab` with the words, and `NAME.documents.json` with the ids and metadata.
        `Corpus.read` finds both.

        Args:
            path: The file to write.
            format: `"ldac"`, `"uci"`, `"mm"` (Matrix Market), `"svmlight"`, `"gibbslda"` or `"mallet"`.

        Example:
            >>> corpus = topoi.Corpus.from_tokens([["cat", "dog"], ["dog", "dog"]])
            >>> corpus.write("pets.ldac", "ldac")
            >>> topoi.Corpus.read("pets.ldac").tokens[1]
            ['dog', 'dog']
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
        """Give the size of the corpus in one line, for a report or a log.

        Returns:
            The numbers of documents, of any passages, of words and of distinct words.

        Example:
            >>> topoi.Corpus.from_tokens([["cat", "dog"], ["dog", "dog"]]).describe()
            '2 documents, 4 words, 2 distinct'
        """
        rows = counted(len(self), "document")
        if self.sources is not None:
            rows = f"{counted(len(set(self.sources)), 'document')} in {counted(len(self), 'passage')}"
        return f"{rows}, {counted(round(self.lengths.sum()), 'word')}, {len(self.vocabulary):,} distinct"

    def select(self, mask: ArrayLike) -> "Corpus":
        """Take some of the rows, without cleaning them again.

        Args:
            mask: True or False for each row, such as a condition on the metadata.

        Returns:
            A corpus of the rows marked True, with their ids and metadata. The vocabulary stays the same.

        Example:
            >>> corpus = topoi.example_corpus()
            >>> unhappy = corpus.select(corpus.metadata["rating"] <= 2)
            >>> int(unhappy.metadata["rating"].max()), unhappy.vocabulary == corpus.vocabulary
            (2, True)
        """
        wanted = np.asarray(mask)
        is_mask = wanted.dtype == bool and wanted.shape == (len(self),)
        checks.require(is_mask, f"mask must have True or False for each of the {len(self):,} rows.")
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
            ordered=None if self.ordered is None else self.ordered.select(wanted),
            embeddings=None if self.embeddings is None else self.embeddings[rows],
            first_digests=None if self.first_digests is None else self.first_digests[rows],
        )

    @cached_property
    def lengths(self) -> np.ndarray:
        """Each row's number of words."""
        return matrices.row_totals(self.counts)

    @cached_property
    def word_totals(self) -> np.ndarray:
        """How often each word of the vocabulary is in the whole corpus."""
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


def text_of(corpus: Corpus, row: int) -> str:
    """A row's text or, where there never was one, its words."""
    if corpus.texts is not None:
        return corpus.texts[row]
    if corpus.ordered is not None:
        return " ".join(corpus.ordered[row])
    return " ".join(corpus.vocabulary[column] for column in corpus.counts[row].indices)


def put_in_text_order(corpus: Corpus, values: np.ndarray) -> None:
    """Reorder, in place, a value for each token of `counts` read row by row, to follow `tokens`."""
    if corpus.ordered is None:
        return
    for rows, _ in matrices.parts_of(corpus.counts):
        part = corpus.ordered.part(rows)
        own = values[corpus.ordered.starts[rows.start] : corpus.ordered.starts[rows.stop]]
        documents = np.repeat(np.arange(len(part)), part.lengths)
        keys = documents * len(corpus.vocabulary) + part.tokens
        own[np.argsort(keys, kind="stable")] = own.copy()


def read_corpus(
    source: Source,
    recipe: Recipe | None,
    store: str | PathLike[str] | None = None,
    n_jobs: int | None = None,
    client: "Client | None" = None,
    *,
    may_cut: bool = False,
) -> Corpus:
    """With `may_cut`, a few long documents are cut into passages."""
    checks.require(store or client is None, "A client cleans text into a store. Give one.")
    recipe = _as_recipe(recipe)
    tokenizer = recipe.tokenizer
    if source.is_store:
        is_plain = not (source.options.given() or store) and recipe == Recipe(tokenizer=tokenizer)
        checks.require(is_plain, f"{source.name} is already read and cleaned. Leave out the options for that.")
        return Corpus(**open_store(source.path, tokenizer))
    if store is None:
        documents = source.load()
        if may_cut and isinstance(documents, Documents):
            recipe = _with_passages(recipe, documents.texts)
        return make_corpus(documents, recipe, n_jobs)
    if may_cut and not source.is_counted:
        recipe = _with_passages(recipe, (text for part in source.parts() for text in part.texts))
    folder = Path(store).expanduser()
    ensure_store(source, recipe, folder, n_workers(n_jobs), client)
    stored = Corpus(**open_store(folder, tokenizer))
    index = index_of(source.where)
    return stored if index is None else replace(stored, index=index[stored.source_numbers])


def make_corpus(documents: Documents | Counted, recipe: Recipe | None = None, n_jobs: int | None = None) -> Corpus:
    """What a reader gave, cleaned if it is raw text."""
    recipe = _as_recipe(recipe)
    if isinstance(documents, Counted):
        if recipe != Recipe():
            raise InputError("This input is already words or counts, so it is not cleaned. Leave out the recipe.")
        metadata = typed(pd.DataFrame(documents.metadata))
        if isinstance(documents.words, Sequences):
            return _from_words(documents.words, documents.ids, metadata)
        return Corpus.from_counts(documents.words, documents.vocabulary, ids=documents.ids, metadata=metadata)
    documents = documents.in_passages(recipe.passage_words)
    recipe, words, n_pruned, cleaning = clean(recipe, documents.texts, n_jobs)
    logger.info("%s", cleaning)
    return replace(corpus_from_cleaned(documents, words, n_pruned, recipe), cleaning=cleaning)


def corpus_from_cleaned(raw: Documents, words: Sequences, n_unknown: np.ndarray, recipe: Recipe | None) -> Corpus:
    return Corpus(
        counts=words.counts(),
        vocabulary=words.words,
        ids=raw.ids,
        metadata=with_languages(raw.metadata, words.languages),
        statuses=statuses.of(words.lengths, n_unknown, raw.unreadable),
        texts=raw.texts,
        sources=raw.sources,
        n_unknown=n_unknown,
        recipe=recipe,
        index=raw.index,
        reading=raw.reading,
        ordered=words,
    )


def _from_words(words: Sequences, ids: Iterable[Id] | None, metadata: Metadata | None) -> Corpus:
    names, table = labels(len(words), ids, metadata)
    return Corpus(words.counts(), words.words, names, table, statuses.of(words.lengths), ordered=words)


def _with_passages(recipe: Recipe, texts: Iterable[str]) -> Recipe:
    n_words = passage_words_for(texts)
    if n_words is not None:
        logger.info(
            "These documents are few and long, so they are cut into passages of about %d words. "
            "--passages 0 keeps them whole.",
            n_words,
        )
    return replace(recipe, passage_words=n_words)


def _column_names(matrix: object) -> list[str]:
    """A data frame's column names if they are words, or else nothing."""
    names = list(getattr(matrix, "columns", []))
    return names if all(isinstance(name, str) for name in names) else []


def _at(values: Sequence[Item], rows: np.ndarray) -> list[Item]:
    return [values[row] for row in rows]


def _as_codes(missing: Mapping[str, object] | None) -> dict[str, list[str]]:
    if not isinstance(missing, Mapping | None):
        raise InputTypeError(f"missing must be a dict such as {{'rating': [6, 7]}}; got {missing!r:.60}.")
    spelled = {}
    for name, codes in (missing or {}).items():
        listed = [codes] if np.isscalar(codes) else checks.as_list("A column's missing codes", codes)
        spelled[str(name)] = list(map(str, listed))
    return spelled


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
