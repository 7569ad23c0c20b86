"""Cleaning a corpus: what the recipe learns from it, and what is left."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, repeat

import numpy as np
import pandas as pd

from topoi.text import hashes, phrases
from topoi.text.cleaning_summary import Cleaning
from topoi.text.languages import supported
from topoi.text.noise import boilerplate, conventions
from topoi.text.recipe import Recipe
from topoi.text.sequences import DROP, Sequences
from topoi.text.vocabulary import pruning
from topoi.text.vocabulary.word_counts import Census, commonest_forms

logger = logging.getLogger(__name__)

CHARACTERS_LEARNED_FROM = 40_000_000
TEXTS_GLANCED_AT = 2000
CHARACTERS_GLANCED_AT = 600_000
LONGEST_GLANCE = 1500

# How raw text is matched to a vocabulary that was given, not found by a recipe.
PLAIN = Recipe(language="none", stem=False, min_length=1)


def clean(recipe: Recipe, texts: Sequence[str], n_jobs: int | None) -> tuple[Recipe, Sequences, np.ndarray, Cleaning]:
    """The recipe as it was applied, the words left, each text's number of pruned words, and an account."""
    sample = Sample()
    sample.add(texts)
    recipe = settled(recipe, sample.texts)
    written = recipe.split(texts, n_jobs=n_jobs)
    is_sampled = np.arange(len(texts)) % sample.step == 0
    recipe = learn(recipe, sample.texts, written.select(is_sampled))
    census = Census(recipe)
    forms = census.add(written)
    vocabulary, kept_forms, cleaning = census.conclude()
    words = Columns(vocabulary, recipe).recoded(forms)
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


def settled(recipe: Recipe, texts: Sequence[str]) -> Recipe:
    """The recipe with its languages, conventions and stop lists in full, so that no later list can change it."""
    suited = recipe.suited_to(_glance(texts))
    if recipe.language is None:
        names = ", ".join(supported.NAMES[code] for code in suited.languages)
        logger.info("Language: %s, detected. Set --language (Recipe(language=...)) for another.", names)
    if recipe.conventions is None and suited.conventions:
        effects = "; ".join(conventions.EFFECTS[name] for name in suited.conventions)
        logger.info("To suit this text, %s. Set --conventions (Recipe(conventions=...)) to choose.", effects)
    return replace(suited, stop_lists={code: suited.builtin_list(code) for code in suited.languages})


def _glance(texts: Sequence[str]) -> list[str]:
    """The openings of a few texts. They are drawn at random, since an even step could miss every other language."""
    rows = np.random.RandomState(0).permutation(len(texts))[:TEXTS_GLANCED_AT]
    openings = [texts[row][:LONGEST_GLANCE] for row in rows]
    sizes = np.cumsum([len(text) for text in openings])
    return openings[: np.searchsorted(sizes, CHARACTERS_GLANCED_AT) + 1]


def learn(recipe: Recipe, texts: Sequence[str], written: Sequences) -> Recipe:
    """The recipe with its boilerplate and phrases. Copies of a document are no evidence of either."""
    recipe = replace(recipe, word_forms="")  # Those of another corpus have no place in this one's model.
    fingerprints = hashes.Runs(written).of_documents()
    is_first = ~pd.Series(fingerprints).duplicated().to_numpy()
    written = written.select(is_first)
    if recipe.other_languages:
        recipe = recipe.with_foreign_forms(_foreign_forms(recipe, written))
    if recipe.strip_boilerplate and recipe.boilerplate_hashes is None:
        anywhere, closings = boilerplate.learn(written, list(compress(texts, is_first)), recipe.split)
        recipe = replace(recipe, boilerplate_hashes=anywhere, closing_hashes=closings)
    if recipe.phrases is True:
        recipe = replace(recipe, phrases=_phrases(recipe, recipe.without_boilerplate(written)))
    return recipe


def _foreign_forms(recipe: Recipe, written: Sequences) -> dict[str, list[str]]:
    """For each of the other languages, the words that it uses more than any other does, the commonest first."""
    forms = recipe.without_stop_words(written)
    counts = np.array([forms.where(forms.in_language(code)).word_counts() for code in recipe.languages])
    order = np.argsort(-counts.sum(axis=0), kind="stable")
    owners = np.array(recipe.languages)[counts.argmax(axis=0)][order]
    return {code: [forms.words[word] for word in order[owners == code]] for code in recipe.other_languages}


def _phrases(recipe: Recipe, written: Sequences) -> list[str]:
    # A word met once is in no phrase. Respelling those as a stop saves most of the work.
    spellings = np.where(written.word_counts() > 1, np.array(written.words, object), ".")
    written = written.respell(spellings.tolist())
    keys = recipe.keys(written.words)
    is_word = ~np.array(list(map(conventions.is_emoji, written.words)), bool)
    content = (is_word & np.array(recipe.are_content(written.words), bool))[written.tokens]
    for code in recipe.other_languages:
        here = written.in_language(code)
        content[here] = (is_word & np.array(recipe.are_content(written.words, code), bool))[written.tokens[here]]
    keyed = written.respell(keys)
    shown = commonest_forms(written.words, keys, np.bincount(written.tokens[content], minlength=len(keys)))
    least = recipe.min_documents or pruning.usual_min_documents(len(written))
    found = [" ".join(shown[keyed.words[word]] for word in run) for run in phrases.learn(keyed, content, least)]
    set_phrases = supported.SET_PHRASES.get(recipe.languages[0], ()) if recipe.edition > 1 else ()
    return [*found, *set_phrases]


def columns_of(words: Sequence[str], vocabulary: list[str], recipe: Recipe | None) -> np.ndarray:
    """For each word, the column of `vocabulary` that holds it or another form of it, or else DROP."""
    return Columns(vocabulary, recipe).of(words)


@dataclass(frozen=True, eq=False)
class Columns:
    """Finds words in a vocabulary, in any of their forms."""

    vocabulary: list[str]
    recipe: Recipe | None

    def of(self, words: Sequence[str]) -> np.ndarray:
        by_key = map(self._by_key.get, self._keys(words), repeat(DROP))
        return np.fromiter(map(self._by_word.get, words, by_key), np.int64, len(words))

    def recoded(self, forms: Sequences) -> Sequences:
        """Each token as the word that it is a form of. The others are left out."""
        return forms.recode(self.of(forms.words), self.vocabulary)

    @cached_property
    def of_text(self) -> "Columns":
        """Those by which raw text is matched."""
        return self if self.recipe else Columns(self.vocabulary, PLAIN)

    def _keys(self, words: Sequence[str]) -> list[str]:
        return self.recipe.keys(words) if self.recipe else list(words)

    @cached_property
    def _by_key(self) -> dict[str, int]:
        keys = self._keys(self.vocabulary)
        # Should two words of the vocabulary share a key, the one in lower case takes it.
        return {keys[column]: column for column in sorted(range(len(keys)), key=self.vocabulary.__getitem__)}

    @cached_property
    def _by_word(self) -> dict[str, int]:
        """Words that another stemmer kept apart still have a column each."""
        have_one_key = len(self._by_key) < len(self.vocabulary)
        return {word: column for column, word in enumerate(self.vocabulary)} if have_one_key else {}
