"""Cutting many texts into tokens, each in its language. Much text is shared among processes.

Those import this file and no heavy library, so that they start quickly.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from topoi.engine.tasks import n_workers, run_all
from topoi.text.languages import detection
from topoi.text.rules import Rules
from topoi.text.sequences import Sequences
from topoi.text.tokenization.tokenizer import LanguageTokenizer, Tokenizer

CHARACTERS_EACH = 8_000_000  # A process takes about as long to start as to split so many.
MOST_AT_ONCE = 32_000_000
TEXTS_MEASURED = 1000


class CorpusTokenizer:
    """It has rules for each language, the main one first."""

    def __init__(self, rules: Sequence[Rules], replacements: Mapping[str, str], custom: Tokenizer | None) -> None:
        self._by_language = {own.language: LanguageTokenizer(own, replacements, custom) for own in rules}
        self._is_custom = custom is not None

    def split(self, texts: Sequence[str], n_jobs: int | None = 1) -> Sequences:
        step = len(texts) // TEXTS_MEASURED + 1
        n_characters = step * sum(len(texts[row]) for row in range(0, len(texts), step))
        n_processes = min(n_workers(n_jobs), n_characters // CHARACTERS_EACH, len(texts))
        if n_processes < 2 or self._is_custom:  # A user's tokenizer may not survive being pickled.
            return self._split(texts)
        n_parts = n_processes * (n_characters // (n_processes * MOST_AT_ONCE) + 1)
        cuts = [len(texts) * part // n_parts for part in range(n_parts + 1)]
        parts = (texts[start:stop] for start, stop in pairwise(cuts))
        return Sequences.joined(run_all(self._split, parts, n_processes))

    def locate(self, texts: Sequence[str]) -> Sequences:
        """The tokens, with their spans in the texts."""
        codes = self._languages_of(texts)
        located = [self._by_language[code].locate(text) for code, text in zip(codes, texts, strict=True)]
        spans = np.array([span for _, spans in located for span in spans], np.int64).reshape(-1, 2)
        return self._with_languages(codes, replace(Sequences.encode(tokens for tokens, _ in located), spans=spans))

    def _split(self, texts: Sequence[str]) -> Sequences:
        codes = self._languages_of(texts)
        tokens = (self._by_language[code].split(text) for code, text in zip(codes, texts, strict=True))
        return self._with_languages(codes, Sequences.encode(tokens))

    def _languages_of(self, texts: Sequence[str]) -> list[str]:
        codes = list(self._by_language)
        return [detection.of_document(text, codes) for text in texts] if len(codes) > 1 else codes * len(texts)

    def _with_languages(self, codes: list[str], tokenized: Sequences) -> Sequences:
        return replace(tokenized, languages=np.array(codes, str)) if len(self._by_language) > 1 else tokenized
