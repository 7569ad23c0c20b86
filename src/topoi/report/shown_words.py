"""The words, and the names of topics and themes, that a page may show."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from topoi.core.decisions.notes import Name
from topoi.core.fit import Fit
from topoi.engine import matrices
from topoi.explore.levels import Level
from topoi.explore.scored_corpus import ScoredCorpus
from topoi.models.base import TopicModel
from topoi.naming import word_ranking
from topoi.naming.key_phrases import BETWEEN_PHRASES
from topoi.naming.name_choice import BETWEEN_ITEMS
from topoi.text.recipe import tokenize_all
from topoi.text.vocabulary.lookup import holding_any

FEWEST_DOCUMENTS = 5  # A word in fewer could point to the person that they are about.
BETWEEN_WORDS = " / "  # In a suggested name.
_BETWEEN = re.compile(rf"{BETWEEN_WORDS}|{BETWEEN_PHRASES}|{BETWEEN_ITEMS.pattern}|: | \(\d+\)")


@dataclass(frozen=True)
class ShownWords:
    """Every word of the model reaches the page through this."""

    columns: np.ndarray  # Of the model's vocabulary.
    words: list[str]  # Those in these columns.
    names: list[str]
    theme_names: list[str]

    @classmethod
    def in_full(cls, model: TopicModel) -> "ShownWords":
        return cls(np.arange(len(model.vocabulary_)), model.vocabulary_, model.topic_names_, model.fit_.theme_names)

    @classmethod
    def without_rare_words(cls, view: ScoredCorpus) -> "ShownWords":
        model = view.model
        # A model of 0.2.0 may have a dropped word within a phrase.
        is_dropped = holding_any(model.vocabulary_, model.fit_.dropped_forms, model.recipe_)
        return cls.only(model, np.flatnonzero((_document_counts(view) >= FEWEST_DOCUMENTS) & ~is_dropped))

    @classmethod
    def only(cls, model: TopicModel, columns: np.ndarray) -> "ShownWords":
        words = [model.vocabulary_[column] for column in columns]
        rare = {word.casefold() for word in set(model.vocabulary_) - set(words)}
        substitutes = _by_words(Level.of(model), columns, words)
        common = {piece for word in words for piece in word.casefold().split()}
        # Enough documents wrote each of these as it stands, with its small words.
        phrases = (phrase for note in model.fit_.notes for phrase in note.phrases)
        common |= {phrase.text.casefold() for phrase in phrases if rare.isdisjoint(map(str.casefold, phrase.words))}
        names = []
        for note, substitute in zip(model.fit_.notes, substitutes, strict=True):
            may_be_shown = _may_be_shown(note.name, common, rare)
            names.append(str(note.name if may_be_shown else Name(substitute, "suggested", note.name.within)))
        is_safe = partial(_may_be_shown, common=common, rare=rare)
        for_themes = enumerate(_by_words(Level.of(model, "theme"), columns, words))
        theme_names = [_theme_name(model.fit_, theme, names, is_safe, substitute) for theme, substitute in for_themes]
        return cls(columns, words, names, theme_names)


def _theme_name(fit: Fit, theme: int, topic_names: list[str], is_safe: Callable[[Name], bool], substitute: str) -> str:
    """By the rule for topics. A theme that is called after one of its topics takes the name that is shown for that."""
    name = fit.theme_names[theme]
    if fit.grouping.names[theme]:
        return name
    topics = fit.grouping.topics_in(theme)
    if namesakes := [topic for topic in topics if fit.names[topic] == name]:
        return topic_names[namesakes[0]]
    quotes_hidden_name = any(fit.names[topic] in name and fit.names[topic] != topic_names[topic] for topic in topics)
    return name if is_safe(Name(name, "suggested")) and not quotes_hidden_name else substitute


def _by_words(level: Level, columns: np.ndarray, words: list[str]) -> list[str]:
    """Names of three of these words."""
    if not words:
        return ["unnamed"] * len(level)
    return word_ranking.names(level.words[:, columns], level.sums(level.fit.topics.shares), words)


def _may_be_shown(name: Name, common: set[str], rare: set[str]) -> bool:
    """A person's name is shown as typed, a suggested one if its words are common, and a language model's never."""
    if name.origin != "suggested":
        return name.origin == "person"
    phrases = filter(None, _BETWEEN.split(name.text))
    return not _lists_any(name.text, rare) and all(_is_common(phrase, common, rare) for phrase in phrases)


def _is_common(phrase: str, common: set[str], rare: set[str]) -> bool:
    """Whether it or each of its words may be shown, and no run of them is a rare phrase."""
    words = phrase.casefold().split()
    runs = (" ".join(words[start:stop]) for start, stop in combinations(range(len(words) + 1), 2))
    return (phrase.casefold() in common or common.issuperset(words)) and rare.isdisjoint(runs)


def _document_counts(view: ScoredCorpus) -> np.ndarray:
    """How many source documents have each word. Copies count once, and so do a document's passages."""
    corpus = view.corpus
    originals = np.flatnonzero(~pd.Series(corpus.document_hashes).duplicated())
    cells = (corpus.source_numbers[originals], originals)
    rows_of_sources = sparse.csc_matrix((np.ones(len(originals), bool), cells), (len(corpus), len(corpus)))
    held = sparse.csr_matrix(corpus.counts.shape, dtype=bool)
    for rows, counts in matrices.parts_of(corpus.counts):
        held += rows_of_sources[:, rows] @ (_as_spelled(view, rows, counts) > 0)
    return np.bincount(held.indices, minlength=len(corpus.vocabulary))


def _as_spelled(view: ScoredCorpus, rows: slice, counts: sparse.csr_matrix) -> sparse.csr_matrix:
    """The counts of the very forms that would be shown. `Harding` in one document may stand for `hard` in many."""
    texts = view.corpus.texts
    recipe = view.model.recipe_
    if texts is None or recipe is None:
        return counts
    forms = tokenize_all([texts[row] for row in range(rows.start, rows.stop)], recipe)
    return forms.in_vocabulary(view.model.vocabulary_).counts()


def _lists_any(name: str, words: set[str]) -> bool:
    """Whether a name has one of these as an item, as a suggested name would. An item may hold the separator."""
    parts = name.casefold().split(BETWEEN_WORDS)
    runs = combinations(range(len(parts) + 1), 2)
    return any(BETWEEN_WORDS.join(parts[start:stop]) in words for start, stop in runs)
