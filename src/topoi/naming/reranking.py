"""Preferring the phrases that an encoder finds closest in meaning to their topic's documents."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from sklearn.preprocessing import normalize

from topoi.naming.key_phrases import Phrase

SHARPNESS = 5  # A phrase loses a factor of e for each 1 / SHARPNESS by which its cosine is below the best.


def by_meaning(
    phrases: list[list[Phrase]],
    shares: np.ndarray,
    embeddings: np.ndarray,
    encode: Callable[[list[str]], np.ndarray | None],
) -> list[list[Phrase]]:
    """Each topic's phrases with a new worth. `shares` and `embeddings` are those of some documents."""
    texts = [phrase.text for own in phrases for phrase in own]
    vectors = encode(texts) if texts else None
    if vectors is None:
        return phrases
    centres = normalize(np.einsum("nk,nd->kd", shares**2, embeddings))
    ends = np.cumsum([len(own) for own in phrases])
    reranked = []
    for own, own_vectors, centre in zip(phrases, np.split(vectors, ends[:-1]), centres, strict=True):
        cosines = np.einsum("nd,d->n", own_vectors, centre)
        factors = np.exp(SHARPNESS * (cosines - cosines.max(initial=-1))).tolist()
        pairs = zip(own, factors, strict=True)
        reranked.append([replace(phrase, worth=phrase.worth * factor) for phrase, factor in pairs])
    return reranked
