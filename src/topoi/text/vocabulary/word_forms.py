"""Matching words in any of their forms. Without a recipe, as for ready-made counts, a word has only one."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from topoi.text.recipe import Recipe, pipeline_of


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
