"""Every run of words in some texts that could stand as a phrase."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from topoi.text import negation
from topoi.text.recipe import Recipe, pipeline_of
from topoi.text.sequences import Sequences
from topoi.text.vocabulary.lookup import Columns

MOST_TERMS = 3  # In a phrase.
MOST_TOKENS = 6
ADDED = [(0, 0), (0, 1), (0, 2), (1, 0)]  # Small words before and after the terms: "easy to use", "could not fault".
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_BLANK = re.compile(r"\b(?:x{2,}|redacted)\b")  # What stands in for personal data.


@dataclass(frozen=True)
class Clauses:
    """Texts as tokens. A term is a word of the vocabulary, and may be several tokens. A small word is a stop word."""

    tokens: Sequences  # With the small words and the punctuation.
    terms: Sequences  # Their spans are positions in `tokens`, and take in any negation.
    is_negated: np.ndarray  # For each term.
    is_small: np.ndarray  # For each token,
    is_bare_negator: np.ndarray  # as is this: "not", but not "didn't".

    @classmethod
    def of(cls, texts: Sequence[str], recipe: Recipe, vocabulary: list[str]) -> Self:
        pipeline = pipeline_of(recipe)
        split = pipeline.split(texts)
        tokens = _with_full_stops(split)
        positions = np.arange(len(split.tokens)) + np.repeat(np.arange(len(split)), split.lengths)  # In `tokens`.
        stripped = pipeline.remove_boilerplate(replace(split, spans=np.column_stack([positions, positions + 1])))
        forms = pipeline.remove_stop_words(pipeline.join_phrases_and_negations(stripped))
        forms = forms.respell(None if is_blank(word) else word for word in forms.words)
        terms = Columns(vocabulary, recipe).recoded(forms)
        assert terms.spans is not None
        spans, is_negated = _with_negations(terms.spans, stripped, recipe)
        bare = {negator for code in recipe.languages for negator in list(negation.negators(code))[:1]}
        return cls(tokens, replace(terms, spans=spans), is_negated, _are(small_words(recipe), tokens), _are(bare, tokens))

    def occurrences(self, is_wanted: np.ndarray) -> pd.DataFrame:
        """A row for each run of terms, with a wanted one among them, that has only small words between them.

        `first` and `last` are its terms, and `start` and `stop` its tokens. `n_added` small words stand outside the
        terms, and `is_bounded` says whether the clause begins or ends with those. A run `is_cut` if a word that is not
        small follows it. Runs have one `meaning` if they have the same terms, and one `wording` if the same tokens.
        """
        return pd.concat(self._runs(is_wanted), ignore_index=True)

    def wordings_of_terms(self) -> np.ndarray:
        """The `wording` of each word of the vocabulary, as that spells it."""
        spelled = Sequences.encode(word.split(" ") for word in self.terms.words)
        numbers = {word: number for number, word in enumerate(self.tokens.words)}
        tokens = np.array([numbers.get(word, len(numbers)) for word in spelled.words], int)[spelled.tokens]
        return _hashes(tokens, spelled.starts[:-1], spelled.starts[1:])

    def _runs(self, is_wanted: np.ndarray) -> Iterator[pd.DataFrame]:
        assert self.terms.spans is not None
        starts, stops = self.terms.spans.T
        documents = np.repeat(np.arange(len(self.terms)), self.terms.lengths)
        is_linked = self._small_words_from[stops[:-1]] >= starts[1:] - stops[:-1]
        n_breaks = np.append(0, np.cumsum(~is_linked))
        n_wanted = np.append(0, np.cumsum(is_wanted))
        senses = 2 * self.terms.tokens + self.is_negated
        for n_terms, (head, tail) in product(range(1, MOST_TERMS + 1), ADDED):
            last = np.arange(n_terms - 1, len(starts))
            first = last - n_terms + 1
            start, stop = starts[first] - head, stops[last] + tail
            is_run = (n_breaks[first] == n_breaks[last]) & (n_wanted[first] < n_wanted[last + 1])
            is_run &= (self._small_words_from[stops[last]] >= tail) & (stop - start <= MOST_TOKENS)
            if head:
                is_run &= self.is_bare_negator[starts[first]] & (self._small_words_from[start] > 0)
            first, last, start, stop = first[is_run], last[is_run], start[is_run], stop[is_run]
            opens, closes = self._is_punctuation[start - 1], self._is_punctuation[stop]
            yield pd.DataFrame(
                {
                    "document": documents[first],
                    "first": first,
                    "last": last,
                    "start": start,
                    "stop": stop,
                    "n_added": head + tail,
                    "meaning": _hashes(senses, first, last + 1),
                    "wording": _hashes(self.tokens.tokens, start, stop),
                    "is_bounded": (opens | (head == 0)) & (closes | (tail == 0)),
                    "is_cut": ~closes & ~self.is_small[stop],
                }
            )

    @cached_property
    def _small_words_from(self) -> np.ndarray:
        """For each position, how many small words follow each other from there."""
        positions = np.arange(len(self.is_small))
        others = positions[~self.is_small]
        return others[np.searchsorted(others, positions)] - positions

    @cached_property
    def _is_punctuation(self) -> np.ndarray:
        return np.array([not word[:1].isalnum() for word in self.tokens.words], bool)[self.tokens.tokens]


def is_blank(word: str) -> bool:
    return _BLANK.search(word) is not None


def small_words(recipe: Recipe) -> set[str]:
    """Only the languages' own stop words. So no phrase has a word that a person dropped, a rare word or a number."""
    pipeline = pipeline_of(recipe)
    builtin = {word for code in recipe.languages for word in pipeline.builtin_stop_words(code)}
    return builtin - set(pipeline.normalize(recipe.stop_words))


def _are(words: set[str], tokens: Sequences) -> np.ndarray:
    return np.array([word in words for word in tokens.words], bool)[tokens.tokens]


def _with_full_stops(tokens: Sequences) -> Sequences:
    """A mark after each text, which no run crosses."""
    marked = np.insert(tokens.tokens, tokens.starts[1:], len(tokens.words))
    return replace(tokens, tokens=marked, starts=tokens.starts + np.arange(len(tokens) + 1), words=[*tokens.words, ""])


def _with_negations(spans: np.ndarray, tokens: Sequences, recipe: Recipe) -> tuple[np.ndarray, np.ndarray]:
    """The terms' spans, widened to their negations even where the model ignores those, and which terms have one."""
    spans = spans.copy()
    is_negated = np.zeros(len(spans), bool)
    for code, stop_list in pipeline_of(recipe).stop_lists.items():
        joined = negation.join(tokens, code, stop_list.are_content)
        assert joined.spans is not None
        starts, stops = joined.spans[joined.tokens >= len(tokens.words)].T
        terms = np.searchsorted(spans[:, 1], starts, side="right")
        has_term = np.append(spans[:, 0], np.iinfo(spans.dtype).max)[terms] < stops
        terms = terms[has_term]
        spans[terms, 0] = np.minimum(spans[terms, 0], starts[has_term])
        spans[terms, 1] = np.maximum(spans[terms, 1], stops[has_term])
        is_negated[terms] = True
    return spans, is_negated


def _hashes(values: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Of each run `values[start:stop]`."""
    hashes = np.zeros(len(starts), np.uint64)
    for step in range(int((stops - starts).max(initial=0))):
        following = values.take(starts + step, mode="clip").astype(np.uint64)
        hashes = np.where(starts + step < stops, (hashes + following + np.uint64(1)) * _MULTIPLIER, hashes)
    return hashes.view(np.int64)
