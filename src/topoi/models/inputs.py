"""Whatever a user passes to a model, as a corpus or as counts of the model's own words."""

from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from topoi import checks
from topoi.corpus import statuses
from topoi.corpus.corpus import Corpus
from topoi.corpus.documents import Counted, Documents, Id
from topoi.corpus.frames import is_frame
from topoi.errors import InputError, InputTypeError
from topoi.text.census import commonest_forms
from topoi.text.cleaning import columns_of
from topoi.text.recipe import Recipe
from topoi.text.sequences import DROP

# How raw text is matched to a model whose words were given, not found by a recipe.
PLAIN = Recipe(language="none", stem=False, min_length=1)


@dataclass(frozen=True)
class Batch:
    """Documents, or their passages, counted in a model's vocabulary."""

    counts: sparse.csr_matrix
    ids: list[Id]
    statuses: list[str]
    sources: list[Id] | None = None

    @property
    def n_words(self) -> np.ndarray:
        return np.asarray(self.counts.sum(axis=1)).ravel()


def as_corpus(documents: Any) -> Corpus:
    given = _classified(documents)
    return given if isinstance(given, Corpus) else Corpus.of(given)


def require_words(corpus: Corpus) -> None:
    if "ok" not in corpus.statuses:
        cause = f" Cleaning left none. {corpus.cleaning} Check the text column and the recipe."
        raise InputError(f"The corpus is empty: no document has any words.{cause if corpus.cleaning else ''}")


def new_batch(documents: Any, vocabulary: list[str], recipe: Recipe | None, model_name: str) -> Batch:
    """Count new documents. Raw text is cleaned by the model's recipe, whatever cleaned it before."""
    given = _classified(documents)
    if isinstance(given, Corpus) and given.texts is not None:
        unreadable = np.array(given.statuses) == "unreadable"
        given = Documents(given.texts, given.ids, given.metadata, unreadable, given.sources)
    if isinstance(given, Documents):
        recipe = text_recipe(vocabulary, recipe)
        raw = given.in_passages(recipe.passage_words)
        words = recipe.words_of(raw.texts)
        counts, n_unknown = align(words.counts(), words.words, vocabulary, recipe)
        return Batch(counts, raw.ids, statuses.of(np.diff(counts.indptr), n_unknown, raw.unreadable), raw.sources)
    if is_numbered(given.vocabulary):
        if len(given.vocabulary) != len(vocabulary):
            raise InputError(
                f"X has {len(given.vocabulary)} features, but {model_name} is expecting {len(vocabulary)} features "
                "as input. Give a column for each word of vocabulary_, or a Corpus, which names its words."
            )
        return Batch(given.counts, given.ids, given.statuses)
    counts, n_unknown = align(given.counts, given.vocabulary, vocabulary, recipe)
    return Batch(counts, given.ids, statuses.of(np.diff(counts.indptr), n_unknown), given.sources)


def more_documents(documents: Any, vocabulary: list[str], recipe: Recipe | None, model_name: str) -> Corpus:
    """More training documents, in a vocabulary that is extended by their new words."""
    given = _classified(documents)
    if given.texts is not None:
        forms = text_recipe(vocabulary, recipe).words_of(given.texts)
        words, frequencies = forms.words, forms.word_counts()
    else:
        assert isinstance(given, Corpus)
        words = [] if is_numbered(given.vocabulary) else given.vocabulary
        frequencies = np.ones(len(words))
    is_new = columns_of(words, vocabulary, recipe or (PLAIN if given.texts else None)) == DROP
    new = [word for word, wanted in zip(words, is_new, strict=True) if wanted]
    extended = vocabulary + sorted(
        commonest_forms(new, recipe.keys(new) if recipe else new, frequencies[is_new]).values()
    )
    batch = new_batch(given, extended, recipe, model_name)
    metadata = pd.DataFrame(index=range(len(batch.ids)))
    return Corpus(batch.counts, extended, batch.ids, metadata, batch.statuses, sources=batch.sources, recipe=recipe)


def as_topics(start: Any, n_topics: int, n_words: int) -> np.ndarray | None:
    if start is None:
        return None
    topics = np.asarray(start, float)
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


def align(
    counts: sparse.csr_matrix, words: list[str], vocabulary: list[str], recipe: Recipe | None
) -> tuple[sparse.csr_matrix, np.ndarray]:
    """The counts in the columns of `vocabulary`, and each document's number of other words."""
    if words == vocabulary:
        return counts, np.zeros(counts.shape[0])
    targets = columns_of(words, vocabulary, recipe)
    sources = np.flatnonzero(targets != DROP)
    moves = (np.ones(len(sources), counts.dtype), (sources, targets[sources]))
    aligned = (counts @ sparse.csr_matrix(moves, shape=(len(words), len(vocabulary)))).sorted_indices()
    return aligned, counts @ (targets == DROP)


def _classified(documents: Any) -> Corpus | Documents:
    if isinstance(documents, Corpus | Documents):
        return documents
    if isinstance(documents, Counted):
        return Corpus.of(documents)
    if isinstance(documents, str | bytes | PathLike):
        raise InputTypeError(
            "Expected a list of documents, not a single string. "
            "For one document write [text]; for a file, Corpus.read(path)."
        )
    if sparse.issparse(documents) or getattr(documents, "ndim", 1) > 1 or is_frame(documents):
        return Corpus.from_counts(documents)
    if hasattr(documents, "__array__") and not hasattr(documents, "__len__"):
        return Corpus.from_counts(documents)
    items = checks.as_list("The documents", documents)
    if any(isinstance(item, str | bytes) for item in items) or all(item is None for item in items):
        return Documents.of_texts(items)
    values = (value for item in items if isinstance(item, list | tuple | np.ndarray) for value in item)
    first = next(values, "" if isinstance(items[0], list | tuple) else None)
    if isinstance(first, tuple):
        return Corpus.from_gensim(items)
    return Corpus.from_tokens(items) if isinstance(first, str) else Corpus.from_counts(items)
