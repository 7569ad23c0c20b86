"""The Recipe: how raw text becomes the words that a model counts."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from topoi.errors import InputError, InputTypeError
from topoi.text.languages import detection, dictionaries
from topoi.text.noise import conventions
from topoi.text.pipeline import Pipeline
from topoi.text.recipe_settings import RecipeSettings
from topoi.text.sequences import Sequences
from topoi.text.tokenization.tokenizer import Tokenizer


@dataclass(frozen=True, kw_only=True)
class Recipe(RecipeSettings):
    """Settings for cleaning text: they decide which words a model counts.

    Give a recipe to `Corpus.read` or `Corpus.from_texts`. The corpus keeps a copy as `corpus.recipe`, in which all
    that was detected or learned is filled in. A model keeps that copy as `model.recipe_`, and cleans new text with it.
    A recipe cannot be changed. For one with other settings, use `dataclasses.replace(recipe, stem=False)`.

    topoi fills in the last six arguments, so that a saved model always cleans text in the same way. Leave them out.

    Args:
        language: A code such as `"de"`, or `"none"` for no stop words or stems. By default it is detected.
        other_languages: More codes, for a corpus in several languages. Each document is cleaned in its own language.
        conventions: Which special rules for reviews, messages and transcripts to apply, out of `"emoji"`,
            `"fillers"`, `"handles"`, `"negation"`, `"quotes"`, `"replies"` and `"speakers"`. By default they are
            detected. An empty list applies none.
        stop_words: Words and phrases to remove in all their forms, besides the language's own stop words.
        builtin_stop_words: Whether to remove the language's own stop words, such as "the" and "of".
        keep_words: Words and phrases to keep, even if they are stop words, or very short, rare or common.
        replacements: Whole words or phrases to rewrite first, as in `{"nyc": "new york"}`.
        tokenizer: A function from a raw text to a list of its words, in place of the built-in one. It cannot be
            saved, so give it again to `topoi.load`.
        stem: Whether to count the forms of a word together. They are shown as the commonest form.
        phrases: `True` learns phrases such as "new york" from the corpus, and counts each as one word. A list gives
            the phrases instead. `False` joins none.
        strip_boilerplate: Whether to remove signatures and other text that is repeated through the corpus.
        passage_words: Cut documents into passages of about this many words, at least 10. By default they stay whole.
        min_length: Remove words of fewer letters.
        min_documents: Remove words found in fewer documents. By default it grows with the corpus: it is 1 for under
            100 documents, 3 for 1,000 and 21 for a million.
        max_share: Remove words found in a larger share of the documents, from 0 to 1. By default, a word is removed
            if it is in over half of the documents and in over 500.
        boilerplate_hashes: Hashes of the repeated text that is removed wherever it stands.
        closing_hashes: Hashes of the repeated text that is removed only at the end of a document.
        word_forms: The forms that each word of the vocabulary had in the corpus, with one line for each word.
        stop_lists: For each language, the built-in stop words that the corpus was cleaned with.
        dictionaries: The languages, out of `"ja"` and `"ko"`, that are read with an installed dictionary.
        edition: The version of the built-in cleaning rules.

    Attributes:
        languages: The codes of all the languages, with the main one first. Each argument is an attribute too.

    Example:
        >>> recipe = topoi.Recipe(stop_words=["acme"], replacements={"nyc": "new york"}, phrases=["new york"])
        >>> texts = ["Acme is opening two shops in NYC.", "The first of the shops opened in New York in 2020."]
        >>> corpus = topoi.Corpus.from_texts(texts, recipe=recipe)
        >>> corpus.vocabulary
        ['new york', 'opened', 'shops']
        >>> corpus.recipe.language
        'en'
    """

    def tokenize(self, text: str) -> list[str]:
        """Clean one text, to see what the recipe does with it.

        Phrases and boilerplate are learned from a corpus, so only `corpus.recipe` and `model.recipe_` know them.

        Args:
            text: The raw text.

        Returns:
            The words and phrases that are left, in order. Each keeps the form that it has in the text. Rare and
            common words are still there, since a corpus removes those when it chooses its vocabulary.

        Example:
            >>> topoi.Recipe(keep_words=["US"]).tokenize("The <b>batteries</b> came from the US in 3 days.")
            ['batteries', 'us', 'days']
        """
        if not isinstance(text, str):
            raise InputTypeError(f"tokenize takes one string, not a {type(text).__name__}.")
        return tokenize_all([text], self)[0]

    @cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline(self)

    def __getstate__(self) -> dict[str, object]:
        """Only the fields, since the pipeline holds stemmers, which cannot be pickled."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


def pipeline_of(recipe: Recipe) -> Pipeline:
    """A recipe keeps its pipeline, which takes longer to build than to run on one text."""
    return recipe._pipeline


def tokenize_all(texts: Sequence[str], recipe: Recipe, locate: bool = False, n_jobs: int | None = 1) -> Sequences:
    """`Recipe.tokenize` for many texts. Under a corpus's recipe, a text's words do not depend on the other texts."""
    pipeline = pipeline_of(with_detected(recipe, texts))
    tokenized = pipeline.split(texts, locate, n_jobs)
    stripped = pipeline.remove_boilerplate(tokenized)
    joined = pipeline.join_phrases_and_negations(stripped)
    return pipeline.remove_stop_words(joined)


def with_detected(recipe: Recipe, sample: Sequence[str]) -> Recipe:
    """The recipe with the languages, dictionaries and conventions that were left open, as detected in these texts."""
    if recipe.language is None:
        main, *others = detection.of_corpus(sample) or ["en"]
        recipe = replace(recipe, language=main, other_languages=others)
    if recipe.dictionaries is None:
        recipe = replace(recipe, dictionaries=() if recipe.tokenizer else dictionaries.installed(recipe.languages))
    if recipe.conventions is None:
        is_literal = recipe.tokenizer or recipe.language == "none"
        recipe = replace(recipe, conventions=() if is_literal else conventions.found_in(sample, recipe.languages[0]))
    return recipe


def recipe_to_json(recipe: Recipe) -> dict[str, object]:
    """The fields, of which the tokenizer is only named."""
    name = getattr(recipe.tokenizer, "__name__", "tokenizer") if recipe.tokenizer else None
    return recipe.__getstate__() | {"tokenizer": name}


def recipe_from_json(stored: dict[str, Any] | None, tokenizer: Tokenizer | None, source: object) -> Recipe | None:
    needed = stored and stored["tokenizer"]
    if needed and tokenizer is None:
        raise InputError(f"{source} needs its tokenizer, {needed}. In Python: topoi.load(path, tokenizer=...).")
    if tokenizer is not None and not needed:
        raise InputError(f"{source} was not made with a tokenizer of yours. Leave that argument out.")
    if stored is None:
        return None
    settings = {"edition": 1, "conventions": (), "dictionaries": (), **stored}  # The first edition named none.
    settings["tokenizer"] = tokenizer
    return Recipe(**settings)
