"""Cleaning a corpus: what the recipe learns from it, and what is left."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from topoi.text import boilerplate, hashes, languages, phrases, pruning
from topoi.text.census import Census, commonest_forms
from topoi.text.recipe import Recipe
from topoi.text.sequences import DROP, Sequences
from topoi.text.summary import Cleaning

logger = logging.getLogger(__name__)

CHARACTERS_LEARNED_FROM = 40_000_000


def clean(recipe: Recipe, texts: Sequence[str]) -> tuple[Recipe, Sequences, np.ndarray, Cleaning]:
    """The recipe as it was applied, the words left, each text's number of pruned words, and an account."""
    sample = Sample()
    sample.add(texts)
    recipe = with_language(recipe, sample.texts)
    written = recipe.split(texts)
    is_sampled = np.arange(len(texts)) % sample.step == 0
    recipe = learn(recipe, sample.texts, written.select(is_sampled))
    census = Census(recipe)
    forms = census.add(written)
    vocabulary, kept_forms, cleaning = census.conclude()
    words = in_model_words(forms, vocabulary, recipe)
    return recipe.with_forms(kept_forms), words, forms.lengths - words.lengths, cleaning


class Sample:
    """Every `step`-th text, with the least power of two for a step that keeps them within a budget."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.step = 1
        self._n_seen = 0

    def add(self, texts: Sequence[str]) -> None:
        self.texts += texts[-self._n_seen % self.step :: self.step]
        self._n_seen += len(texts)
        while len(self.texts) > 1 and sum(map(len, self.texts)) > CHARACTERS_LEARNED_FROM:
            self.texts = self.texts[::2]
            self.step *= 2


def with_language(recipe: Recipe, texts: Sequence[str]) -> Recipe:
    """The recipe with its language settled and its stop words in full, so that no later list can change it."""
    if recipe.language is None:
        language = languages.detect(texts)
        said = f"{languages.NAMES[language]}, detected" if language else "not recognised, so taken as English"
        logger.info("Language: %s. Set --language (Recipe(language=...)) for another.", said)
        recipe = replace(recipe, language=language or "en")
    return replace(recipe, stop_words=recipe.all_stop_words(), builtin_stop_words=False)


def learn(recipe: Recipe, texts: Sequence[str], written: Sequences) -> Recipe:
    """The recipe with its boilerplate and phrases. Copies of a document are no evidence of either."""
    recipe = replace(recipe, word_forms="")  # Those of another corpus have no place in this one's model.
    fingerprints = hashes.Runs(written).of_documents()
    is_first = ~pd.Series(fingerprints).duplicated().to_numpy()
    written = written.select(is_first)
    if recipe.strip_boilerplate and recipe.boilerplate_hashes is None:
        anywhere, closings = boilerplate.learn(written, list(compress(texts, is_first)), recipe.split)
        recipe = replace(recipe, boilerplate_hashes=anywhere, closing_hashes=closings)
    if recipe.phrases is True:
        written = recipe.without_boilerplate(written)
        # A word met once is in no phrase. Respelling those as a stop saves most of the work.
        spellings = np.where(written.word_counts() > 1, np.array(written.words, object), ".")
        written = written.respell(spellings.tolist())
        keys = recipe.keys(written.words)
        content = np.array(recipe.are_content(written.words), bool)
        keyed = written.respell(keys)
        shown = commonest_forms(written.words, keys, written.word_counts() * content)
        least = recipe.min_documents or pruning.usual_min_documents(len(written))
        found = phrases.learn(keyed, content[written.tokens], least)
        recipe = replace(recipe, phrases=[" ".join(shown[keyed.words[word]] for word in run) for run in found])
    return recipe


def in_model_words(forms: Sequences, vocabulary: list[str], recipe: Recipe) -> Sequences:
    """Each token as the word of `vocabulary` that it is a form of. The others are left out."""
    return forms.recode(columns_of(forms.words, vocabulary, recipe), vocabulary)


def columns_of(words: Sequence[str], vocabulary: list[str], recipe: Recipe | None) -> np.ndarray:
    """For each word, the column of `vocabulary` that holds it or another form of it, or else DROP."""
    return Columns(vocabulary, recipe).of(words)


class Columns:
    """Finds words in a vocabulary, in any of their forms."""

    def __init__(self, vocabulary: list[str], recipe: Recipe | None) -> None:
        self._keys: Callable[[Sequence[str]], list[str]] = recipe.keys if recipe else list
        keys = self._keys(vocabulary)
        # Should two words of the vocabulary share a key, the one in lower case takes it.
        self._by_key = {keys[column]: column for column in sorted(range(len(keys)), key=vocabulary.__getitem__)}
        # Words that another stemmer kept apart still have a column each.
        have_one_key = len(self._by_key) < len(vocabulary)
        self._by_word = {word: column for column, word in enumerate(vocabulary)} if have_one_key else {}

    def of(self, words: Sequence[str]) -> np.ndarray:
        keyed = zip(words, self._keys(words), strict=True)
        return np.array([self._by_word.get(word, self._by_key.get(key, DROP)) for word, key in keyed], np.int64)
