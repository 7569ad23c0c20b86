"""The steps of cleaning, in order, set up as a recipe's settings ask."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property

from topoi.text import negation
from topoi.text.languages import stems, supported
from topoi.text.noise.boilerplate import Boilerplate
from topoi.text.phrases import Phrases
from topoi.text.recipe_settings import RecipeSettings
from topoi.text.rules import Rules
from topoi.text.sequences import Sequences
from topoi.text.stop_words import StopList
from topoi.text.tokenization.parallel import CorpusTokenizer
from topoi.text.tokenization.tokenizer import LanguageTokenizer


class Pipeline:
    """A step's lists and patterns are built at its first use."""

    def __init__(self, settings: RecipeSettings) -> None:
        self._settings = settings
        self._languages = settings.languages
        self._main = settings.languages[0]
        self.is_stemmed = settings.stem and any(code not in supported.UNSTEMMED for code in self._languages)

    def split(self, texts: Sequence[str], locate: bool = False, n_jobs: int | None = 1) -> Sequences:
        tokenized = self._tokenizer.locate(texts) if locate else self._tokenizer.split(texts, n_jobs)
        if self._settings.tokenizer:
            return tokenized
        return tokenized.respell_by_language(self._main, _without_clitics)

    def remove_boilerplate(self, tokenized: Sequences) -> Sequences:
        return self._boilerplate.remove(tokenized) if self._settings.strip_boilerplate else tokenized

    def join_phrases_and_negations(self, tokenized: Sequences) -> Sequences:
        if self._phrases:
            tokenized = self._phrases.join(tokenized, self.keys(tokenized.words))
        if "negation" in (self._settings.conventions or ()):
            for code in self._languages:
                tokenized = negation.join(tokenized, code, self.stop_lists[code].are_content)
        return tokenized

    def remove_stop_words(self, tokenized: Sequences) -> Sequences:
        def if_content(language: str, words: list[str]) -> list[str | None]:
            wanted = zip(words, self.stop_lists[language].are_content(words), strict=True)
            return [word if is_content else None for word, is_content in wanted]

        return tokenized.respell_by_language(self._main, if_content)

    def keys(self, words: Sequence[str]) -> list[str]:
        """For each word or phrase, a key that all its forms share."""
        return list(map(self.key_function(self._main), words))

    def key_function(self, language: str) -> Callable[[str], str]:
        if not self.is_stemmed:
            return str.casefold
        listed = self._settings.word_forms if language == self._main else ""
        return stems.key_function(language, listed, self._settings.edition)

    def normalize(self, entries: Collection[str], language: str | None = None) -> list[str]:
        """Words and phrases that a user typed, as they would be spelled in a text's tokens."""
        if self._settings.tokenizer:
            return [" ".join(entry.split()) for entry in entries]
        rules = self._rules(language or self._main)
        split = LanguageTokenizer(replace(rules, conventions=rules.conventions & {"emoji"}), {}, None).split
        return [" ".join(_without_clitics(rules.language, split(entry))) for entry in entries]

    def builtin_stop_words(self, language: str) -> Collection[str]:
        """Those that the recipe was fitted with, or else today's."""
        if not self._settings.builtin_stop_words:
            return ()
        return self._settings.stop_lists.get(language, supported.stop_words_of(language))

    @cached_property
    def stop_lists(self) -> dict[str, StopList]:
        return {code: self._stop_list(code) for code in self._languages}

    def _stop_list(self, language: str) -> StopList:
        settings = self._settings
        listed = [*settings.stop_words, *self.builtin_stop_words(language)]
        return StopList(
            self._rules(language),
            # As typed too, since a word alone may be segmented otherwise than in a text.
            exact=[*listed, *self.normalize(listed, language)],
            in_any_form=self.normalize(settings.stop_words, language) if settings.edition > 1 else (),
            kept=self.normalize(settings.keep_words, language),
            key=self.key_function(language),
            min_length=settings.min_length,
        )

    @cached_property
    def _tokenizer(self) -> CorpusTokenizer:
        rules = [self._rules(code) for code in self._languages]
        return CorpusTokenizer(rules, self._settings.replacements, self._settings.tokenizer)

    @cached_property
    def _boilerplate(self) -> Boilerplate:
        return Boilerplate(self._settings.boilerplate_hashes or (), self._settings.closing_hashes)

    @cached_property
    def _phrases(self) -> Phrases:
        settings = self._settings
        given = () if isinstance(settings.phrases, bool) else settings.phrases
        if settings.phrases is True and settings.edition > 1:
            given = supported.SET_PHRASES.get(self._main, ())
        typed = [*given, *settings.keep_words, *settings.stop_words]
        spellings = (self.normalize([*typed, *self.builtin_stop_words(code)], code) for code in self._languages)
        entries = [entry for normalized in spellings for entry in normalized if " " in entry]
        return Phrases(Sequences.encode(key.split(" ") for key in self.keys(entries)))

    def _rules(self, language: str) -> Rules:
        has_dictionary = language in (self._settings.dictionaries or ())
        return Rules(language, self._settings.edition, frozenset(self._settings.conventions or ()), has_dictionary)


def _without_clitics(language: str, words: list[str]) -> list[str]:
    return [word if word.isalnum() else supported.without_clitics(word, language) for word in words]
