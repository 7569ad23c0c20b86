"""Whatever a user passes to a model, as a corpus or as counts of the model's own words."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
from scipy import sparse

from topoi import checks
from topoi.corpus.corpus import Corpus, Id, as_texts, column_names
from topoi.errors import InputError, InputTypeError
from topoi.text.recipe import Recipe
from topoi.text.sequences import DROP

# How raw text is matched to a model whose words were given, not found by a recipe.
PLAIN = Recipe(stop_words=(), stem=False, min_length=1)


@dataclass(frozen=True)
class Batch:
    """Documents counted in a model's vocabulary."""

    counts: sparse.csr_matrix
    ids: list[Id]
    n_unknown: np.ndarray  # Each document's words that the vocabulary lacks.

    @property
    def n_words(self) -> np.ndarray:
        return np.asarray(self.counts.sum(axis=1)).ravel()

    @property
    def statuses(self) -> list[str]:
        return list(np.select([self.n_words > 0, self.n_unknown > 0], ["ok", "unknown_words"], "empty").tolist())


def as_corpus(documents: Any) -> Corpus:
    documents, kind = _classify(documents)
    makers = {"texts": Corpus.from_texts, "tokens": Corpus.from_tokens, "counts": Corpus.from_counts}
    return documents if kind == "corpus" else makers[kind](documents)  # type: ignore[operator]


def training_batch(corpus: Corpus) -> Batch:
    if not corpus.counts.nnz:
        cause = (
            f"Cleaning left none. {corpus.cleaning} Check the text column and the recipe." if corpus.cleaning else ""
        )
        raise InputError(f"The corpus is empty: no document has any words. {cause}".strip())
    pruned = corpus.cleaning.unpruned_lengths - corpus.tokens.lengths if corpus.cleaning else np.zeros(len(corpus))
    return Batch(corpus.counts, corpus.ids, pruned)


def new_batch(documents: Any, vocabulary: list[str], recipe: Recipe | None, model_name: str) -> Batch:
    """Count new documents. Raw text is cleaned by the model's recipe, whatever cleaned it before."""
    documents, kind = _classify(documents)
    if kind == "texts" or (kind == "corpus" and documents.texts is not None):
        if recipe is None and vocabulary[0] == "word_0":
            raise InputError(
                "This model was fitted on counts with no vocabulary, so it cannot read text. "
                "Give it counts, or fit it on Corpus.from_counts(matrix, vocabulary)."
            )
        texts = as_texts(documents) if kind == "texts" else documents.texts
        words = (recipe or PLAIN).words_of(texts)
        ids: list[Id] = list(range(len(texts))) if kind == "texts" else documents.ids
        return _align(words.counts(), words.words, ids, vocabulary, recipe or PLAIN)
    corpus = as_corpus(documents)
    if kind == "counts" and not column_names(documents):
        if len(corpus.vocabulary) != len(vocabulary):
            raise InputError(
                f"X has {len(corpus.vocabulary)} features, but {model_name} is expecting {len(vocabulary)} features "
                "as input. Give a column for each word of vocabulary_, or a Corpus, which names its words."
            )
        return Batch(corpus.counts, corpus.ids, np.zeros(len(corpus)))
    return _align(corpus.counts, corpus.vocabulary, corpus.ids, vocabulary, recipe)


def _classify(documents: Any) -> tuple[Any, str]:
    if isinstance(documents, Corpus):
        return documents, "corpus"
    if isinstance(documents, str | bytes | PathLike):
        raise InputTypeError(
            "Expected a list of documents, not a single string. "
            "For one document write [text]; for a file, Corpus.read(path)."
        )
    if sparse.issparse(documents) or getattr(documents, "ndim", 1) > 1 or hasattr(documents, "columns"):
        return documents, "counts"
    if hasattr(documents, "__array__") and not hasattr(documents, "__len__"):
        return documents, "counts"
    items = checks.as_list("The documents", documents)
    if not items:
        raise InputError("The corpus is empty: there are no documents. Give at least one.")
    if any(isinstance(item, str | bytes) for item in items) or all(item is None for item in items):
        return items, "texts"
    first_values: Iterator[Any] = (
        value for item in items if isinstance(item, list | tuple | np.ndarray) for value in item
    )
    empty_lists = "" if isinstance(items[0], list | tuple) else None
    return (items, "tokens") if isinstance(next(first_values, empty_lists), str) else (items, "counts")


def _align(
    counts: sparse.csr_matrix, words: list[str], ids: list[Id], vocabulary: list[str], recipe: Recipe | None
) -> Batch:
    """Move each column to that of the same word in `vocabulary`, or of another form of it."""
    keys, known_keys = (recipe.keys(words), recipe.keys(vocabulary)) if recipe else (words, vocabulary)
    # Should two words of the vocabulary share a key, the one in lower case takes it.
    columns = {known_keys[column]: column for column in sorted(range(len(vocabulary)), key=vocabulary.__getitem__)}
    targets = np.array([columns.get(key, DROP) for key in keys], np.int64)
    sources = np.flatnonzero(targets != DROP)
    moves = (np.ones(len(sources), counts.dtype), (sources, targets[sources]))
    aligned = (counts @ sparse.csr_matrix(moves, shape=(len(words), len(vocabulary)))).sorted_indices()
    return Batch(aligned, ids, np.asarray(counts.sum(axis=1) - aligned.sum(axis=1)).ravel())
