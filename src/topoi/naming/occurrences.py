"""Every run of words in some texts that could stand as a phrase.

A *term* is a word of the vocabulary, which may be several tokens. A *small word* is one of the language's stop words.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from topoi.text import negation
from topoi.text.recipe import Recipe, pipeline_of
from topoi.text.sequences import DROP, Sequences
from topoi.text.vocabulary.lookup import Columns

MOST_TERMS = 3  # In a run.
MOST_TOKENS = 6
LONGEST_GAP = 3  # Small words between two terms.
ADDED = [(0, 0), (0, 1), (0, 2), (1, 0)]  # Small words before and after the terms: "easy to use", "could not fault".
LEAST_ORDER = 2.2  # Standard errors by which "a b" must outnumber "b a". Five uses to none do.
NO_WORD = -1

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_BLANK = re.compile(r"\b(?:x{3,}|redacted)\b")  # What stands in for personal data.


class Runs(NamedTuple):
    """Each array has an entry for each run."""

    documents: np.ndarray
    firsts: np.ndarray  # Its first and last terms.
    lasts: np.ndarray
    starts: np.ndarray  # Its tokens.
    stops: np.ndarray
    n_added: np.ndarray  # Its small words outside the terms,
    is_bounded: np.ndarray  # and whether its clause begins or ends with those.
    is_ordered: np.ndarray  # Whether the terms that touch do so mostly in this order, unlike those of a list.
    next_words: np.ndarray  # The token after it, if that is a word and not small, or else NO_WORD.
    meanings: np.ndarray  # A hash of its terms and their negations.
    wordings: np.ndarray  # A hash of its tokens.


@dataclass(frozen=True)
class Clauses:
    """Texts as their tokens, and as the terms among those."""

    tokens: Sequences  # With the small words and the punctuation.
    terms: Sequences  # Their spans are positions in `tokens`, and take in any negation.
    is_negated: np.ndarray  # For each term.
    affirmed: np.ndarray  # For each word of the vocabulary, such as "not work", the one that it negates, or itself.
    is_small: np.ndarray  # For each token,
    is_bare_negator: np.ndarray  # as is this: "not", but not "didn't".

    @classmethod
    def of(cls, texts: Sequence[str], recipe: Recipe, vocabulary: list[str]) -> Self:
        pipeline = pipeline_of(recipe)
        split = pipeline.split(texts)
        tokens = _with_full_stops(split)
        positions = np.arange(len(split.tokens)) + np.repeat(np.arange(len(split)), split.lengths)
        stripped = pipeline.remove_boilerplate(replace(split, spans=np.column_stack([positions, positions + 1])))
        forms = pipeline.remove_stop_words(pipeline.join_phrases_and_negations(stripped))
        columns = Columns(vocabulary, recipe)
        terms = columns.recoded(forms)
        terms = terms.where(~np.array(list(map(is_blank, vocabulary)), bool)[terms.tokens])
        assert terms.spans is not None
        spans, is_negated = _with_negations(terms.spans, stripped, recipe)
        is_small = _are(_small_words(recipe), tokens)
        bare_negators = {word for code in recipe.languages for word in list(negation.negators(code))[:1]}
        return cls(
            tokens,
            replace(terms, spans=spans),
            is_negated,
            _affirmed(columns, recipe),
            is_small,
            _are(bare_negators, tokens),
        )

    def runs(self, is_wanted: np.ndarray) -> Runs:
        """Those with a wanted term among theirs, and only small words between them."""
        assert self.terms.spans is not None
        term_starts, term_stops = self.terms.spans.T
        gaps = term_starts[1:] - term_stops[:-1]
        is_linked = (gaps <= self._small_words_from[term_stops[:-1]]) & (gaps <= LONGEST_GAP)
        n_breaks = np.append(0, np.cumsum(~is_linked))
        n_wanted = np.append(0, np.cumsum(is_wanted))
        found = []
        for n_terms, (head, tail) in product(range(1, MOST_TERMS + 1), ADDED):
            lasts = np.arange(n_terms - 1, len(term_starts))
            firsts = lasts - n_terms + 1
            starts, stops = term_starts[firsts] - head, term_stops[lasts] + tail
            is_run = (n_breaks[firsts] == n_breaks[lasts]) & (n_wanted[firsts] < n_wanted[lasts + 1])
            is_run &= (self._small_words_from[stops - tail] >= tail) & (stops - starts <= MOST_TOKENS)
            if head:
                is_run &= self.is_bare_negator[starts + head] & self.is_small[starts]
            found.append([values[is_run] for values in (firsts, lasts, starts, stops)])
        firsts, lasts, starts, stops = map(np.concatenate, zip(*found, strict=True))

        n_unordered = np.append(0, np.cumsum(self._are_unordered(term_stops[:-1], gaps == 0)))
        heads, tails = term_starts[firsts] - starts, stops - term_stops[lasts]
        is_punctuation = np.array([not word[:1].isalnum() for word in self.tokens.words], bool)[self.tokens.tokens]
        opens, closes = is_punctuation[starts - 1], is_punctuation[stops]
        return Runs(
            self.terms.documents_at(firsts),
            firsts,
            lasts,
            starts,
            stops,
            n_added=heads + tails,
            is_bounded=(opens | (heads == 0)) & (closes | (tails == 0)),
            is_ordered=n_unordered[firsts] == n_unordered[lasts],
            next_words=np.where(closes | self.is_small[stops], NO_WORD, self.tokens.tokens[stops]),
            meanings=_hashes(2 * self.terms.tokens + self.is_negated, firsts, lasts + 1),
            wordings=_hashes(self.tokens.tokens, starts, stops),
        )

    def wordings_of_terms(self) -> np.ndarray:
        """That of each word of the vocabulary, as the vocabulary spells it."""
        spelled = Sequences.encode(word.split(" ") for word in self.terms.words)
        numbers = {word: number for number, word in enumerate(self.tokens.words)}
        tokens = np.array([numbers.get(word, len(numbers)) for word in spelled.words], int)[spelled.tokens]
        return _hashes(tokens, spelled.starts[:-1], spelled.starts[1:])

    def _are_unordered(self, joints: np.ndarray, do_touch: np.ndarray) -> np.ndarray:
        """For each position between two terms, whether they touch and are about as common the other way round."""
        before, after = (self.tokens.tokens[joints[do_touch] + step].astype(np.int64) for step in (-1, 0))
        n_words = len(self.tokens.words)
        numbers, pairs = pd.factorize(np.append(before * n_words + after, after * n_words + before))
        forwards, backwards = np.split(np.bincount(numbers[: len(before)], minlength=len(pairs))[numbers], 2)
        is_unordered = do_touch.copy()
        is_unordered[do_touch] = forwards - backwards < LEAST_ORDER * np.sqrt(forwards + backwards)
        return is_unordered

    @cached_property
    def _small_words_from(self) -> np.ndarray:
        """For each position, how many small words follow each other from there."""
        positions = np.arange(len(self.is_small))
        others = positions[~self.is_small]
        return others[np.searchsorted(others, positions)] - positions


def is_blank(word: str) -> bool:
    return _BLANK.search(word) is not None


def combined(hashes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A hash of each pair."""
    mixed = (hashes + values.astype(np.uint64) + np.uint64(1)) * _MULTIPLIER
    return mixed ^ (mixed >> np.uint64(32))


def _small_words(recipe: Recipe) -> set[str]:
    """Only the languages' own stop words. So no phrase has a word that a person dropped, a pruned word or a number."""
    pipeline = pipeline_of(recipe)
    builtin = {word for code in recipe.languages for word in pipeline.builtin_stop_words(code)}
    return builtin - set(pipeline.normalize(recipe.stop_words))


def _are(words: set[str], tokens: Sequences) -> np.ndarray:
    return np.array([word in words for word in tokens.words], bool)[tokens.tokens]


def _with_full_stops(tokens: Sequences) -> Sequences:
    """With a mark after each text, which no run crosses."""
    marked = np.insert(tokens.tokens, tokens.starts[1:], len(tokens.words))
    return Sequences(marked, tokens.starts + np.arange(len(tokens) + 1), [*tokens.words, ""])


def _with_negations(spans: np.ndarray, tokens: Sequences, recipe: Recipe) -> tuple[np.ndarray, np.ndarray]:
    """The terms' spans, widened to their negations even where the model ignores those, and which terms have one."""
    spans = spans.copy()
    is_negated = np.zeros(len(spans), bool)
    for code, stop_list in pipeline_of(recipe).stop_lists.items():
        joined = negation.join(tokens, code, stop_list.are_content)
        assert joined.spans is not None
        starts, stops = joined.spans[joined.tokens >= len(tokens.words)].T
        terms = np.asarray(np.searchsorted(spans[:, 1], starts, side="right"))
        has_term = np.append(spans[:, 0], np.iinfo(spans.dtype).max)[terms] < stops
        terms = terms[has_term]
        spans[terms, 0] = np.minimum(spans[terms, 0], starts[has_term])
        spans[terms, 1] = np.maximum(spans[terms, 1], stops[has_term])
        is_negated[terms] = True
    return spans, is_negated


def _affirmed(columns: Columns, recipe: Recipe) -> np.ndarray:
    beginnings = tuple({f"{word} " for code in recipe.languages for word in negation.negators(code).values()})
    negated = [column for column, word in enumerate(columns.vocabulary) if word.startswith(beginnings)]
    found = columns.of([columns.vocabulary[column].partition(" ")[2] for column in negated])
    affirmed = np.arange(len(columns.vocabulary))
    affirmed[negated] = np.where(found == DROP, negated, found)
    return affirmed


def _hashes(values: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Of each `values[start:stop]`."""
    hashes = np.zeros(len(starts), np.uint64)
    unfinished = np.arange(len(starts))
    for step in range(int((stops - starts).max(initial=0))):
        unfinished = unfinished[starts[unfinished] + step < stops[unfinished]]
        hashes[unfinished] = combined(hashes[unfinished], values[starts[unfinished] + step])
    return hashes
