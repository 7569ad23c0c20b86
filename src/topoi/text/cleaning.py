"""Cleaning a corpus: what the recipe learns from it, and what is left."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from topoi.text import hashes, phrases
from topoi.text.cleaning_summary import Cleaning
from topoi.text.languages import stems, supported
from topoi.text.noise import boilerplate, conventions
from topoi.text.recipe import Recipe, pipeline_of, with_detected
from topoi.text.sequences import Sequences
from topoi.text.vocabulary import pruning
from topoi.text.vocabulary.lookup import Columns
from topoi.text.vocabulary.word_counts import WordCounter, commonest_forms

logger = logging.getLogger(__name__)

CHARACTERS_LEARNED_FROM = 40_000_000
TEXTS_FOR_DETECTION = 2000
CHARACTERS_FOR_DETECTION = 600_000
LONGEST_OPENING = 1500


def clean(recipe: Recipe, texts: Sequence[str], n_jobs: int | None) -> tuple[Recipe, Sequences, np.ndarray, Cleaning]:
    """The recipe as it was applied, the words left, each text's number of pruned words, and a summary."""
    sample = Sample()
    sample.add(texts)
    recipe = detect(recipe, sample.texts)
    tokenized = pipeline_of(recipe).split(texts, n_jobs=n_jobs)
    is_sampled = np.arange(len(texts)) % sample.step == 0
    recipe = learn(recipe, sample.texts, tokenized.select(is_sampled))
    counter = WordCounter(recipe)
    forms = counter.add(tokenized)
    vocabulary, fitted, summary = counter.choose_vocabulary()
    words = Columns(vocabulary, recipe).recoded(forms)
    return fitted, words, forms.lengths - words.lengths, summary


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


def detect(recipe: Recipe, texts: Sequence[str]) -> Recipe:
    """The recipe with its languages, conventions and stop lists in full, so that no later list can change it."""
    detected = with_detected(recipe, _detection_sample(texts))
    if recipe.language is None:
        names = ", ".join(supported.NAMES[code] for code in detected.languages)
        logger.info("Language: %s, detected. Set --language (Recipe(language=...)) for another.", names)
    if recipe.conventions is None and detected.conventions:
        effects = "; ".join(conventions.EFFECTS[name] for name in detected.conventions)
        logger.info("To suit this text, %s. Set --conventions (Recipe(conventions=...)) to choose.", effects)
    stop_lists = {code: pipeline_of(detected).builtin_stop_words(code) for code in detected.languages}
    return replace(detected, stop_lists=stop_lists)


def _detection_sample(texts: Sequence[str]) -> list[str]:
    """The openings of a few texts. They are drawn at random, since an even step could miss every other language."""
    rows = np.random.RandomState(0).permutation(len(texts))[:TEXTS_FOR_DETECTION]
    openings = [texts[row][:LONGEST_OPENING] for row in rows]
    sizes = np.cumsum([len(text) for text in openings])
    return openings[: np.searchsorted(sizes, CHARACTERS_FOR_DETECTION) + 1]


def learn(recipe: Recipe, texts: Sequence[str], tokenized: Sequences) -> Recipe:
    """The recipe with its boilerplate and phrases. Copies of a document are no evidence of either."""
    recipe = replace(recipe, word_forms="")  # Those of another corpus have no place in this one's model.
    fingerprints = hashes.NGrams(tokenized).of_documents()
    is_first = ~pd.Series(fingerprints).duplicated().to_numpy()
    tokenized = tokenized.select(is_first)
    if recipe.other_languages and pipeline_of(recipe).is_stemmed:
        recipe = replace(recipe, word_forms=_foreign_forms(recipe, tokenized))
    if recipe.strip_boilerplate and recipe.boilerplate_hashes is None:
        anywhere, closings = boilerplate.learn(tokenized, list(compress(texts, is_first)), pipeline_of(recipe).split)
        recipe = replace(recipe, boilerplate_hashes=anywhere, closing_hashes=closings)
    if recipe.phrases is True:
        recipe = replace(recipe, phrases=_phrases(recipe, tokenized))
    return recipe


def _foreign_forms(recipe: Recipe, tokenized: Sequences) -> str:
    """A list of the words that are used most in one of the other languages, grouped by that language's stemmer."""
    pipeline = pipeline_of(recipe)
    forms = pipeline.remove_stop_words(tokenized)
    counts = np.array([forms.where(forms.in_language(code)).word_counts() for code in recipe.languages])
    order = np.argsort(-counts.sum(axis=0), kind="stable")
    owners = np.array(recipe.languages)[counts.argmax(axis=0)][order]
    words = np.array(forms.words, object)[order]
    lists = (stems.listing(words[owners == code], code, pipeline.key_function(code)) for code in recipe.other_languages)
    return "\n".join(filter(None, lists))


def _phrases(recipe: Recipe, tokenized: Sequences) -> list[str]:
    pipeline = pipeline_of(recipe)
    tokenized = pipeline.remove_boilerplate(tokenized)
    # A word met once is in no phrase. Respelling those as a stop saves most of the work.
    spellings = np.where(tokenized.word_counts() > 1, np.array(tokenized.words, object), ".")
    tokenized = tokenized.respell(spellings.tolist())
    keys = pipeline.keys(tokenized.words)
    is_word = ~np.array(list(map(conventions.is_emoji, tokenized.words)), bool)
    is_content = {code: np.array(own.are_content(tokenized.words), bool) for code, own in pipeline.stop_lists.items()}
    content = (is_word & is_content[recipe.languages[0]])[tokenized.tokens]
    for code in recipe.other_languages:
        here = tokenized.in_language(code)
        content[here] = (is_word & is_content[code])[tokenized.tokens[here]]
    keyed = tokenized.respell(keys)
    shown = commonest_forms(tokenized.words, keys, np.bincount(tokenized.tokens[content], minlength=len(keys)))
    least = recipe.min_documents or pruning.usual_min_documents(len(tokenized))
    found = [" ".join(shown[keyed.words[word]] for word in ngram) for ngram in phrases.learn(keyed, content, least)]
    set_phrases = supported.SET_PHRASES.get(recipe.languages[0], ()) if recipe.edition > 1 else ()
    return [*found, *set_phrases]
