"""The words and topic names that a page may show."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from topoi.engine import matrices
from topoi.explore.view import View
from topoi.models import tables
from topoi.models.base import TopicModel

FEWEST_DOCUMENTS = 5  # A word in fewer could point to the person that they are about.
BETWEEN_WORDS = " / "  # In a suggested name.


@dataclass(frozen=True)
class Wording:
    """Every word of the model reaches the page through this."""

    columns: np.ndarray  # Of the model's vocabulary.
    words: list[str]  # Those in these columns.
    names: list[str]

    @classmethod
    def in_full(cls, model: TopicModel) -> "Wording":
        return cls(np.arange(len(model.vocabulary_)), model.vocabulary_, model.topic_names_)

    @classmethod
    def without_rare_words(cls, view: View) -> "Wording":
        model = view.model
        columns = np.flatnonzero(_document_counts(view) >= FEWEST_DOCUMENTS)
        words = [model.vocabulary_[column] for column in columns]
        rare = {word.casefold() for word in set(model.vocabulary_) - set(words)}
        substitutes = ["unnamed"] * model.n_topics_
        if words:
            substitutes = tables.names(model.topic_word_[:, columns], model.topic_shares_, words)
        names = [
            substitute if _lists_any(name, rare) else name
            for name, substitute in zip(model.topic_names_, substitutes, strict=True)
        ]
        return cls(columns, words, names)


def _document_counts(view: View) -> np.ndarray:
    """How many source documents have each word. Copies count once, and so do a document's passages."""
    corpus = view.corpus
    originals = np.flatnonzero(~pd.Series(corpus.document_hashes).duplicated())
    cells = (corpus.source_numbers[originals], originals)
    rows_of_sources = sparse.csc_matrix((np.ones(len(originals), bool), cells), (len(corpus), len(corpus)))
    held = sparse.csr_matrix(corpus.counts.shape, dtype=bool)
    for rows, counts in matrices.parts_of(corpus.counts):
        held += rows_of_sources[:, rows] @ (_as_spelled(view, rows, counts) > 0)
    return np.bincount(held.indices, minlength=len(corpus.vocabulary))


def _as_spelled(view: View, rows: slice, counts: sparse.csr_matrix) -> sparse.csr_matrix:
    """The counts of the very forms that would be shown. `Harding` in one document may stand for `hard` in many."""
    texts = view.corpus.texts
    recipe = view.model.recipe_
    if texts is None or recipe is None:
        return counts
    forms = recipe.words_of([texts[row] for row in range(rows.start, rows.stop)])
    return forms.in_vocabulary(view.model.vocabulary_).counts()


def _lists_any(name: str, words: set[str]) -> bool:
    """Whether a name has one of these as an item, as a suggested name would. An item may hold the separator."""
    parts = name.casefold().split(BETWEEN_WORDS)
    runs = combinations(range(len(parts) + 1), 2)
    return any(BETWEEN_WORDS.join(parts[start:stop]) in words for start, stop in runs)
