"""A codebook: topics that a user names, each with words, phrases or patterns that speak for it."""

import re
import warnings
from collections import defaultdict
from collections.abc import Mapping
from fnmatch import fnmatchcase

import numpy as np
from scipy import sparse
from scipy.special import softmax

from topoi import checks
from topoi.clustering.seeded_topics import Hints
from topoi.corpus.corpus import Corpus
from topoi.errors import InputTypeError
from topoi.text.vocabulary.lookup import keys_of

SHARPNESS = 20
POWER = 2

_PATTERN = re.compile(r"[*?]")


def by_name(seed_words: object) -> dict[str, list[str]]:
    if not isinstance(seed_words, Mapping | None):
        raise InputTypeError(f'seed_words must be like {{"name": ["word", ...]}}; got {seed_words!r:.60}.')
    # A sentence is one seed.
    named = [
        (name, [words] if " " in str(words) and isinstance(words, str) else words)
        for name, words in dict(seed_words or {}).items()
    ]
    return {str(name): list(map(str, checks.as_list(f"The seed words of {name!r}", words))) for name, words in named}


def hints(codebook: Mapping[str, list[str]], names: list[str], corpus: Corpus, counts: sparse.csr_matrix) -> Hints:
    """For the rows of `counts`. A seed counts by its rarity, and several together count for more than their sum."""
    finder = _Finder(corpus)
    by_word = counts.tocsc()
    scores = np.zeros((counts.shape[0], len(names)), np.float32)
    seed_counts = {}
    missing = []
    for topic, name in enumerate(names):
        found = []
        for seed in codebook.get(name, []):
            uses = np.min([by_word[:, columns].sum(axis=1).A1 for columns in finder.columns(seed)], axis=0)
            if uses.any():
                scores[:, topic] += (uses > 0) * np.log1p(len(uses) / np.count_nonzero(uses))
                found.append(sparse.csr_matrix(uses))
            else:
                missing.append(seed)
        if found:
            seed_counts[topic] = sparse.vstack(found).T.tocsr()
        elif name in codebook:
            warnings.warn(f"The topic {name!r} has no support: no document has any of its seed words.", stacklevel=7)
    if missing:
        warnings.warn(f"The corpus lacks these seed words, after cleaning: {', '.join(missing)}.", stacklevel=7)
    return Hints(scores**2, seed_counts)


def descriptions(codebook: Mapping[str, list[str]], names: list[str]) -> list[str]:
    """What an encoder reads for each topic: its seeds or, if it has none, its name."""
    return [_PATTERN.sub("", ", ".join(codebook.get(name) or [name])).replace("_", " ") for name in names]


def hints_by_embedding(embeddings: np.ndarray, described: np.ndarray, has_seeds: np.ndarray) -> Hints:
    """A document speaks for the topics that it is nearest to, and more the nearer it is."""
    cosines = embeddings @ described.T
    return Hints(softmax(SHARPNESS * cosines, axis=1) * np.maximum(cosines, 0) ** POWER * has_seeds, {})


class _Finder:
    """Finds a word in the vocabulary in any of its forms, alone or within a phrase."""

    def __init__(self, corpus: Corpus) -> None:
        self._recipe = corpus.recipe
        self._by_word = defaultdict(list)
        for column, entry in enumerate(corpus.vocabulary):
            for word in entry.split():
                self._by_word[word].append(column)
        self._by_key: defaultdict[str, list[int]] = defaultdict(list)
        for key, columns in zip(keys_of(list(self._by_word), self._recipe), self._by_word.values(), strict=True):
            self._by_key[key] += columns

    def columns(self, seed: str) -> list[list[int]]:
        """For each word of the seed, the columns that hold it. A document must have them all."""
        found = []
        for piece in seed.split():
            if _PATTERN.search(piece):
                matching = (word for word in self._by_word if fnmatchcase(word.casefold(), piece.casefold()))
                found.append([column for word in matching for column in self._by_word[word]])
        plain = " ".join(piece for piece in seed.split() if not _PATTERN.search(piece))
        words = (" ".join(self._recipe.tokenize(plain)) if self._recipe else plain).split()
        found += [self._by_key[key] for key in keys_of(words, self._recipe)]
        return found or [[]]
