"""Looking words up in any of their forms. Without a recipe, as for ready-made counts, a word has only one."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, repeat

import numpy as np

from topoi.text.recipe import Recipe, pipeline_of
from topoi.text.sequences import DROP, Sequences

# How raw text is matched to a vocabulary that was given, not found by a recipe.
PLAIN = Recipe(language="none", stem=False, min_length=1)


def keys_of(words: Sequence[str], recipe: Recipe | None) -> list[str]:
    """For each word or phrase, a key that all its forms share."""
    return pipeline_of(recipe).keys(words) if recipe else list(words)


def normalized(typed: Collection[str], recipe: Recipe | None) -> list[str]:
    """Words and phrases that a user typed, as they would be spelled in a text's tokens."""
    return pipeline_of(recipe).normalize(typed) if recipe else list(typed)


def forms_of(words: Sequence[str], recipe: Recipe | None) -> list[str]:
    """The forms of these words that the recipe's corpus had."""
    forms = recipe.word_forms.split() if recipe else []
    keys = set(keys_of(words, recipe))
    return [form for form, key in zip(forms, keys_of(forms, recipe), strict=True) if key in keys]


def holding_any(entries: Sequence[str], words: Sequence[str], recipe: Recipe | None) -> np.ndarray:
    """A mask of the entries that are one of these words or phrases in any form, or have one within them."""
    if not words:
        return np.zeros(len(entries), bool)
    keys = keys_of([*words, *normalized(words, recipe)], recipe)
    wanted = re.compile("|".join(f" {re.escape(key)}(?:'s)? " for key in keys))
    return np.array([wanted.search(f" {key} ") is not None for key in keys_of(entries, recipe)], bool)


def with_stop_words(recipe: Recipe, words: Sequence[str]) -> Recipe:
    """A recipe in which these are stop words too, and no phrase or word to keep has one within it."""
    if not words:
        return recipe

    def others(entries: Collection[str]) -> list[str]:
        return list(compress(entries, ~holding_any(normalized(entries, recipe), words, recipe)))

    phrases = recipe.phrases if isinstance(recipe.phrases, bool) else others(recipe.phrases)
    stop_words = [*recipe.stop_words, *words]
    return replace(recipe, stop_words=stop_words, keep_words=others(recipe.keep_words), phrases=phrases)


def columns_of(words: Sequence[str], vocabulary: list[str], recipe: Recipe | None) -> np.ndarray:
    """For each word, the column of `vocabulary` that holds it or another form of it, or else DROP."""
    return Columns(vocabulary, recipe).of(words)


@dataclass(frozen=True, eq=False)
class Columns:
    """Finds words in a vocabulary, in any of their forms."""

    vocabulary: list[str]
    recipe: Recipe | None

    def of(self, words: Sequence[str]) -> np.ndarray:
        by_key = map(self._by_key.get, keys_of(words, self.recipe), repeat(DROP))
        return np.fromiter(map(self._by_word.get, words, by_key), np.int64, len(words))

    def recoded(self, forms: Sequences) -> Sequences:
        """Each token as the word that it is a form of. The others are left out."""
        return forms.recode(self.of(forms.words), self.vocabulary)

    @cached_property
    def of_text(self) -> "Columns":
        """Those by which raw text is matched."""
        return self if self.recipe else Columns(self.vocabulary, PLAIN)

    @cached_property
    def _by_key(self) -> dict[str, int]:
        keys = keys_of(self.vocabulary, self.recipe)
        # Should two words of the vocabulary share a key, the one in lower case takes it.
        return {keys[column]: column for column in sorted(range(len(keys)), key=self.vocabulary.__getitem__)}

    @cached_property
    def _by_word(self) -> dict[str, int]:
        """Words that another stemmer kept apart still have a column each."""
        have_one_key = len(self._by_key) < len(self.vocabulary)
        return {word: column for column, word in enumerate(self.vocabulary)} if have_one_key else {}
