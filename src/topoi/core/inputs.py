"""Whatever a user passes to a model, as a corpus or as counts of the model's own words."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress
from os import PathLike
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from topoi import checks
from topoi.core.embedder import as_vectors
from topoi.core.fit import Fit
from topoi.corpus import statuses
from topoi.corpus.corpus import Corpus, corpus_from_cleaned, make_corpus
from topoi.errors import InputError, InputTypeError
from topoi.io.documents import Counted, Documents
from topoi.io.frames import has_text, is_frame
from topoi.io.options import Reading, ReadOptions
from topoi.io.source import Source
from topoi.metadata.column_types import without_codes
from topoi.text.recipe import Recipe, tokenize_all
from topoi.text.sequences import DROP
from topoi.text.vocabulary.lookup import PLAIN, Columns, columns_of, holding_any, keys_of, with_stop_words
from topoi.text.vocabulary.word_counts import commonest_forms

# Raw strings, lists of words, gensim's pairs, a table of text, or counts.
AnyDocuments: TypeAlias = Corpus | Documents | Counted | pd.DataFrame | sparse.spmatrix | Iterable[object]


def as_corpus(documents: AnyDocuments, n_jobs: int | None = None) -> Corpus:
    given = _classified(documents)
    return given if isinstance(given, Corpus) else make_corpus(given, n_jobs=n_jobs)


def with_codes_missing(corpus: Corpus, usual: Reading | None) -> Corpus:
    """A corpus that was read without a model's codes for no answer, as if it had been read with them."""
    if usual is None or not usual.missing:
        return corpus
    own = (corpus.reading and corpus.reading.missing) or {}
    codes = usual.missing | own
    if codes == own:
        return corpus
    reading = corpus.reading or usual
    return replace(corpus, metadata=without_codes(corpus.metadata, codes), reading=replace(reading, missing=codes))


def read_like(documents: AnyDocuments, usual: Reading | None) -> AnyDocuments:
    """A frame of text, read as a model's own documents were. So is a corpus whose text column was only guessed."""
    if is_frame(documents) and has_text(documents):
        return Source(documents).like(usual).load()
    if isinstance(documents, Corpus):
        documents = with_codes_missing(documents, usual)
    if not (isinstance(documents, Corpus) and usual and documents.reading and documents.reading.is_guess):
        return documents
    guessed = documents.reading.text
    if not guessed or documents.sources is not None or set(usual.text).isdisjoint(documents.metadata.columns):
        return documents
    frame = documents.metadata.assign(**{guessed[0]: list(documents.texts or [])})
    (again,) = Source(frame, ReadOptions(id="")).like(usual).parts()
    return replace(again, metadata=documents.metadata, ids=documents.ids, index=documents.index)


def require_words(corpus: Corpus) -> None:
    if "ok" not in corpus.statuses:
        cause = f" Cleaning left none. {corpus.cleaning} Check the text column and the recipe."
        raise InputError(f"The corpus is empty: no document has any words.{cause if corpus.cleaning else ''}")


def in_vocabulary(documents: AnyDocuments, columns: Columns, model_name: str, n_jobs: int | None = 1) -> Corpus:
    """Documents in a model's words. Raw text is cleaned by the model's recipe, whatever cleaned it before."""
    vocabulary, recipe = columns.vocabulary, columns.recipe
    given = _classified(documents)
    if isinstance(given, Corpus) and _is_in(given, columns):
        return given
    if isinstance(given, Corpus) and given.texts is not None:
        again = in_vocabulary(as_documents(given), columns, model_name, n_jobs)
        return again if len(again) != len(given) else replace(again, embeddings=given.embeddings, folder=given.folder)
    if isinstance(given, Documents):
        cleaner = text_recipe(vocabulary, recipe)
        raw = given.in_passages(cleaner.passage_words)
        forms = tokenize_all(raw.texts, cleaner, n_jobs=n_jobs)
        words = columns.of_text.recoded(forms)
        return corpus_from_cleaned(raw, words, forms.lengths - words.lengths, recipe)
    has_lost_words = not is_numbered(vocabulary) and set(vocabulary) < set(given.vocabulary)  # They were dropped.
    if is_numbered(given.vocabulary) and not has_lost_words:
        if len(given.vocabulary) != len(vocabulary):
            raise InputError(
                f"X has {len(given.vocabulary)} features, but {model_name} is expecting {len(vocabulary)} features "
                "as input. Give a column for each word of vocabulary_, or a Corpus, which names its words."
            )
        return replace(given, vocabulary=vocabulary, ordered=None)
    return in_counts_of(given, vocabulary, recipe)


def as_documents(corpus: Corpus) -> Documents:
    """A corpus that has its text, as it was before any cleaning."""
    assert corpus.texts is not None
    unreadable = np.array(corpus.statuses) == "unreadable"
    return Documents(
        corpus.texts, corpus.ids, corpus.metadata, unreadable, corpus.sources, corpus.index, corpus.reading
    )


def with_embeddings(corpus: Corpus, embeddings: ArrayLike | None, fit: Fit) -> Corpus:
    if embeddings is None:
        return corpus
    checks.require(fit.embedder, "This model was fitted without embeddings, so it cannot use these. Leave them out.")
    return replace(corpus, embeddings=as_vectors(embeddings, len(corpus)))


def in_counts_of(given: Corpus, vocabulary: list[str], recipe: Recipe | None) -> Corpus:
    """Its counted words in another vocabulary. Its text is not read again, and is left out."""
    targets = columns_of(given.vocabulary, vocabulary, recipe)
    n_unknown = given.counts @ (targets == DROP) + (0 if given.n_unknown is None else given.n_unknown)
    sources = np.flatnonzero(targets != DROP)
    moves = np.ones(len(sources), given.counts.dtype), (sources, targets[sources])
    counts = (given.counts @ sparse.csr_matrix(moves, shape=(len(targets), len(vocabulary)))).sorted_indices()
    return replace(
        given,
        counts=counts,
        vocabulary=vocabulary,
        texts=None,
        first_digests=given.digests,
        n_unknown=n_unknown,
        statuses=statuses.of(np.diff(counts.indptr), n_unknown, np.array(given.statuses) == "unreadable"),
        ordered=None if given.ordered is None else given.ordered.recode(targets, vocabulary),
    )


def as_known_to(fit: Fit, corpus: Corpus) -> Corpus:
    """A corpus with a vocabulary of its own, in the words of an earlier fit."""
    if fit.training.digests is None and fit.recipe is not None and corpus.texts is not None:
        # A file of version 2 knows its documents by their counts, which other cleaning would have changed.
        return in_vocabulary(corpus, Columns(fit.vocabulary, replace(fit.recipe, passage_words=None)), "The model")
    if corpus.vocabulary == fit.vocabulary:
        return corpus
    return replace(in_counts_of(corpus, fit.vocabulary, fit.recipe), texts=corpus.texts)


def without_words(corpus: Corpus, words: list[str]) -> Corpus:
    """Text is cleaned again with them as stop words, so that the rest of a phrase stays. Counts lose the phrase too."""
    if corpus.texts is not None and corpus.recipe and words and with_stop_words(corpus.recipe, words) != corpus.recipe:
        cleaned = make_corpus(as_documents(corpus), with_stop_words(corpus.recipe, words))
        corpus = replace(cleaned, embeddings=corpus.embeddings, folder=corpus.folder)
    is_dropped = holding_any(corpus.vocabulary, words, corpus.recipe)
    if not is_dropped.any():
        return corpus
    return replace(in_counts_of(corpus, list(compress(corpus.vocabulary, ~is_dropped)), None), texts=corpus.texts)


def cleaned_like(documents: AnyDocuments, fit: Fit) -> Corpus:
    """A corpus as it is, or raw text cleaned by the model's recipe into a vocabulary of its own."""
    if isinstance(documents, Corpus):
        given = _classified(with_codes_missing(documents, fit.reading))
    else:
        given = _classified(read_like(documents, fit.reading))
    if isinstance(given, Documents):
        return make_corpus(given, with_stop_words(text_recipe(fit.vocabulary, fit.recipe), fit.dropped_forms))
    return in_vocabulary(given, Columns(fit.vocabulary, None), "The model") if is_numbered(given.vocabulary) else given


def more_documents(documents: AnyDocuments, fit: Fit, model_name: str) -> Corpus:
    """More training documents, in a vocabulary that is extended by their new words."""
    vocabulary = fit.vocabulary
    recipe = fit.recipe
    given = _classified(read_like(documents, fit.reading))
    if given.texts is not None:
        forms = tokenize_all(given.texts, text_recipe(vocabulary, recipe))
        words, frequencies = forms.words, forms.word_counts()
    else:
        assert isinstance(given, Corpus)
        words = [] if is_numbered(given.vocabulary) else given.vocabulary
        frequencies = np.ones(len(words))
    is_new = columns_of(words, vocabulary, recipe or (PLAIN if given.texts else None)) == DROP
    is_new &= ~holding_any(words, fit.dropped_forms, recipe)
    new = [word for word, wanted in zip(words, is_new, strict=True) if wanted]
    extended = vocabulary + sorted(commonest_forms(new, keys_of(new, recipe), frequencies[is_new]).values())
    return replace(in_vocabulary(given, Columns(extended, recipe), model_name), recipe=recipe)


def as_topics(start: ArrayLike | None, n_topics: int | None, n_words: int) -> np.ndarray | None:
    if start is None:
        return None
    topics = np.array(start, float, ndmin=1)
    n_topics = n_topics or len(topics)
    if (
        topics.shape != (n_topics, n_words)
        or not (np.isfinite(topics) & (topics >= 0)).all()
        or not topics.any(1).all()
    ):
        raise InputError(f"start must be {n_topics} topics x {n_words} words of non-negative weights.")
    return topics / topics.sum(axis=1, keepdims=True)


def text_recipe(vocabulary: list[str], recipe: Recipe | None) -> Recipe:
    if recipe is None and is_numbered(vocabulary):
        raise InputError(
            "This model was fitted on counts with no vocabulary, so it cannot read text. "
            "Give it counts, or fit it on Corpus.from_counts(matrix, vocabulary)."
        )
    return recipe or PLAIN


def is_numbered(vocabulary: list[str]) -> bool:
    return bool(vocabulary) and all(word == f"word_{column}" for column, word in enumerate(vocabulary))


def _is_in(corpus: Corpus, columns: Columns) -> bool:
    """A list is compared word by word even with itself, which a single document should not pay for."""
    has_words = corpus.vocabulary is columns.vocabulary or corpus.vocabulary == columns.vocabulary
    return has_words and (corpus.texts is None or corpus.recipe is columns.recipe or corpus.recipe == columns.recipe)


def _classified(documents: AnyDocuments) -> Corpus | Documents:
    if isinstance(documents, Corpus | Documents):
        return documents
    if isinstance(documents, Counted):
        return make_corpus(documents)
    if isinstance(documents, str | bytes | PathLike):
        raise InputTypeError(
            "Expected a list of documents, not a single string. "
            "For one document write [text]; for a file, Corpus.read(path)."
        )
    if is_frame(documents) and has_text(documents):
        return _classified(Source(documents).load())
    if sparse.issparse(documents) or getattr(documents, "ndim", 1) > 1 or is_frame(documents):
        return Corpus.from_counts(documents)
    if hasattr(documents, "__array__") and not hasattr(documents, "__len__"):
        return Corpus.from_counts(documents)
    items = checks.as_list("The documents", documents)
    listed = documents if isinstance(documents, pd.Series) else items  # A column has an index to keep.
    if any(isinstance(item, str | bytes) for item in items) or all(item is None for item in items):
        return Documents.of_texts(listed)
    values = (value for item in items if isinstance(item, list | tuple | np.ndarray) for value in item)
    first = next(values, "" if isinstance(items[0], list | tuple) else None)
    if isinstance(first, tuple):
        return Corpus.from_gensim(items)
    return Corpus.from_tokens(listed) if isinstance(first, str) else Corpus.from_counts(items)
