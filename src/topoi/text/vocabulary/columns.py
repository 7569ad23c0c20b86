"""Finding the column of a vocabulary that a word counts in."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from topoi.text.recipe import Recipe
from topoi.text.sequences import DROP, Sequences
from topoi.text.vocabulary.word_forms import keys_of

# How raw text is matched to a vocabulary that was given, not found by a recipe.
PLAIN = Recipe(language="none", stem=False, min_length=1)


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
