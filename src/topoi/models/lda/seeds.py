"""Steering topics towards words that a user names."""

import warnings
from collections.abc import Mapping

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.corpus.corpus import Corpus
from topoi.errors import InputError, InputTypeError
from topoi.text.cleaning import columns_of
from topoi.text.sequences import DROP

STRENGTH = 1.0  # A seed word's pseudo-count in its topic, as a multiple of its count in the corpus.


def by_name(seed_words: object) -> dict[str, list[str]]:
    if seed_words is None or isinstance(seed_words, Mapping):
        named = dict(seed_words or {}).items()
        return {
            str(name): list(map(str, checks.as_list(f"The seed words of {name!r}", words))) for name, words in named
        }
    raise InputTypeError(f'seed_words must be like {{"name": ["word", ...]}}; got {seed_words!r:.60}.')


def seed_counts(seed_words: object, corpus: Corpus, n_topics: int) -> sparse.coo_matrix:
    """Topics x words pseudo-counts. The seeded topics are the first."""
    named = by_name(seed_words)
    totals = corpus.word_totals
    if len(named) > n_topics:
        raise InputError(f"There are seed words for {len(named)} topics but only {n_topics} topics. Ask for more.")
    matrix = sparse.dok_matrix((n_topics, len(totals)), dtype=np.int32)
    missing = []
    for topic, (name, words) in enumerate(named.items()):
        columns = columns_of(corpus.recipe.spelled(words) if corpus.recipe else words, corpus.vocabulary, corpus.recipe)
        known = (columns != DROP) & (totals[columns] > 0)
        if not known.any():
            raise InputError(f"The corpus has none of the seed words of {name!r}. Choose words that cleaning keeps.")
        missing += [word for word, found in zip(words, known, strict=True) if not found]
        matrix[topic, columns[known]] = np.ceil(STRENGTH * totals[columns[known]])
    if missing:
        warnings.warn(f"The corpus lacks these seed words, after cleaning: {', '.join(missing)}.", stacklevel=4)
    return matrix.tocoo()


def start(pseudo_counts: sparse.coo_matrix, corpus: Corpus, given: np.ndarray | None) -> np.ndarray:
    """A seeded topic starts as the documents rich in its words. The others are left to the method."""
    if given is not None:
        raise InputError("seed_words choose the start, so no other can be given. Leave one of them out.")
    documents = normalize(corpus.counts.astype(float), "l1")
    hits = ((corpus.counts > 0).astype(float) @ (pseudo_counts.tocsr()[: pseudo_counts.row.max() + 1] > 0).T).power(2)
    seeded, background = normalize((hits.T @ documents).toarray(), "l1"), normalize(corpus.counts.sum(axis=0).A, "l1")
    return normalize(9 * seeded + background, "l1")
