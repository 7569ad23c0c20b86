"""Cutting many texts into tokens, each in its language. Much text is shared among processes.

Those import this file and no heavy library, so that they start quickly.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from topoi.engine.tasks import n_workers, run_all
from topoi.text.languages import detection
from topoi.text.sequences import Sequences
from topoi.text.tokenizer import Splitter

CHARACTERS_EACH = 8_000_000  # A process takes about as long to start as to split so many.
MOST_AT_ONCE = 32_000_000
TEXTS_MEASURED = 1000


@dataclass(frozen=True)
class Splitting:
    splitters: Mapping[str, Splitter]  # By language, the main one first.

    def split(self, texts: Sequence[str], n_jobs: int | None = 1) -> Sequences:
        step = len(texts) // TEXTS_MEASURED + 1
        n_characters = step * sum(len(texts[row]) for row in range(0, len(texts), step))
        n_processes = min(n_workers(n_jobs), n_characters // CHARACTERS_EACH, len(texts))
        # A user's tokenizer may not survive being sent.
        if n_processes < 2 or any(splitter.tokenizer for splitter in self.splitters.values()):
            return self._split(texts)
        n_parts = n_processes * (n_characters // (n_processes * MOST_AT_ONCE) + 1)
        cuts = [len(texts) * part // n_parts for part in range(n_parts + 1)]
        parts = (texts[start:stop] for start, stop in pairwise(cuts))
        return Sequences.joined(run_all(self._split, parts, n_processes))

    def located(self, texts: Sequence[str]) -> Sequences:
        """With where each token stands in its text."""
        codes = self._languages_of(texts)
        located = [self.splitters[code].locate(text) for code, text in zip(codes, texts, strict=True)]
        spans = np.array([span for _, spans in located for span in spans], np.int64).reshape(-1, 2)
        return self._in(codes, replace(Sequences.encode(tokens for tokens, _ in located), spans=spans))

    def _split(self, texts: Sequence[str]) -> Sequences:
        codes = self._languages_of(texts)
        tokens = (self.splitters[code].split(text) for code, text in zip(codes, texts, strict=True))
        return self._in(codes, Sequences.encode(tokens))

    def _languages_of(self, texts: Sequence[str]) -> list[str]:
        codes = list(self.splitters)
        return [detection.of_document(text, codes) for text in texts] if len(codes) > 1 else codes * len(texts)

    def _in(self, codes: list[str], written: Sequences) -> Sequences:
        return replace(written, languages=np.array(codes, str)) if len(self.splitters) > 1 else written
