"""A model's embeddings: where they come from, and what is done to them before they are used."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.preprocessing import normalize

from topoi.clustering import k_means, language_offsets
from topoi.clustering.graph import MOST_DOCUMENTS
from topoi.corpus.corpus import Corpus
from topoi.corpus.identity import NOT_FOUND, keys_of, positions
from topoi.embeddings.encoders import Encoder, encoder_for
from topoi.engine.executors import Threads
from topoi.engine.job import Progress, silent
from topoi.errors import InputError
from topoi.storage.scratch import Scratch
from topoi.storage.values import storable
from topoi.text.languages import detection

TEXTS_AT_ONCE = 20_000
FEWEST_FOR_MEAN = 30
DOCUMENTS_AT_LANDMARK = 50
MOST_LANDMARKS = 200


@storable
@dataclass(frozen=True, eq=False)
class Embedder:
    """Vectors are centred, and lose their language's offset, so that texts on one subject lie together."""

    encoder: Encoder | None  # None if the user gave the training documents' vectors.
    languages: list[str]
    means: np.ndarray  # A row for each language: the mean that it would have with the whole corpus's subjects.
    landmarks: np.ndarray  # The centres of small groups of training documents.
    given: np.ndarray | None  # With no encoder, the embeddings of all the documents that it has been fitted on,
    keys: np.ndarray | None = None  # and the `keys_of` those. A file of version 2 has none.

    @classmethod
    def learned(
        cls, setting: object, corpus: Corpus, threads: Threads, progress: Progress, by_plain_means: bool = False
    ) -> tuple[Self, np.ndarray]:
        """Also returns the corpus's embeddings. A checkpoint of version 2 needs each language's plain mean."""
        languages = corpus.recipe.languages if corpus.recipe else ["none"]
        if hasattr(setting, "__array__") or isinstance(setting, list):
            encoder = None
            vectors = as_vectors(setting, len(corpus))
        elif corpus.texts is None:
            raise InputError("An encoder needs raw text, and these documents are words or counts. Give an array.")
        else:
            encoder = encoder_for(setting, languages)
            vectors = _encoded(encoder, corpus, threads, progress)
        own = language_numbers(corpus, languages)
        usable = np.flatnonzero(corpus.lengths)
        sample = usable[:: len(usable) // MOST_DOCUMENTS + 1]
        if by_plain_means:
            means = _plain_means(vectors[sample], own[sample], len(languages))
        else:
            means = _means(vectors[sample], own[sample], len(languages), threads)
        _centre(vectors, means, own)
        n_landmarks = int(np.clip(len(sample) // DOCUMENTS_AT_LANDMARK, 1, MOST_LANDMARKS))
        landmarks = normalize(k_means.small_groups(vectors[sample], n_landmarks, threads).centres)
        if encoder is None:
            return cls(None, languages, means, landmarks, vectors, keys_of(corpus)), vectors
        return cls(encoder, languages, means, landmarks, None), vectors

    def of(self, corpus: Corpus, threads: Threads, progress: Progress = silent) -> np.ndarray | None:
        """A document that has none gets zeros, and is placed by its words alone. None if that is so of all."""
        if corpus.embeddings is not None:
            vectors = corpus.embeddings.copy()
        elif self.encoder is None:
            return self._remembered(corpus)
        elif corpus.texts is None:
            return None
        else:
            vectors = _encoded(self.encoder, corpus, threads, progress)
        return _centre(vectors, self.means, language_numbers(corpus, self.languages))

    def remembering(self, corpus: Corpus, embeddings: np.ndarray | None) -> Self:
        """With no encoder, it keeps these embeddings beside those that it has."""
        if self.given is None or embeddings is None:
            return self
        is_embedded = embeddings.any(axis=1)
        keys = keys_of(corpus)[is_embedded]
        if self.keys is None:
            return replace(self, given=embeddings[is_embedded], keys=keys)
        is_other = ~np.isin(self.keys[:, 1], keys[:, 1])
        given = np.vstack([embeddings[is_embedded], self.given[is_other]])
        return replace(self, given=given, keys=np.vstack([keys, self.keys[is_other]]))

    def _remembered(self, corpus: Corpus) -> np.ndarray | None:
        if self.given is None or self.keys is None:
            return None
        with_id, by_text = map(positions, keys_of(corpus).T, self.keys.T)
        return self.given_at(np.where(with_id == NOT_FOUND, by_text, with_id))

    def given_at(self, rows: np.ndarray) -> np.ndarray | None:
        assert self.given is not None
        is_found = rows != NOT_FOUND
        return self.given[rows] * is_found[:, None] if is_found.any() else None

    def of_texts(self, texts: list[str], threads: Threads) -> np.ndarray | None:
        """For a query or a description, which is not cleaned."""
        if self.encoder is None:
            return None
        own = np.array([self.languages.index(detection.of_document(text, self.languages)) for text in texts])
        return _centre(self.encoder.encode(texts, threads).copy(), self.means, own)

    def closeness(self, embeddings: np.ndarray) -> np.ndarray:
        """Each document's cosine with its nearest landmark, or NaN if it has no embedding."""
        cosines = np.einsum("nd,kd->nk", embeddings, self.landmarks)  # Unlike BLAS, it gives a row the same bits alone.
        return np.where(embeddings.any(axis=1), cosines.max(axis=1), np.nan)

    def with_function(self, function: object) -> Self:
        if self.encoder is None:
            raise InputError("This model was given an array of embeddings, and has no encoder. Leave that out.")
        return replace(self, encoder=self.encoder.with_function(function))


def as_vectors(given: object, n_documents: int) -> np.ndarray:
    try:
        vectors = np.array(given, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"embeddings must be numbers: {error}.") from error
    if vectors.ndim != 2 or len(vectors) != n_documents or not vectors.size or not np.isfinite(vectors).all():
        raise InputError(
            f"embeddings must be finite, with a row for each of the {n_documents:,} documents or passages."
        )
    return normalize(vectors)


def _encoded(encoder: Encoder, corpus: Corpus, threads: Threads, progress: Progress) -> np.ndarray:
    """Those of a corpus on the disk are kept there too."""
    assert corpus.texts is not None
    vectors = np.empty((0, 0), np.float32)
    for first in range(0, len(corpus), TEXTS_AT_ONCE):
        texts = [corpus.texts[row] for row in range(first, min(first + TEXTS_AT_ONCE, len(corpus)))]
        part = encoder.encode(texts, threads, lambda stage, n_done, first=first: progress(stage, first + n_done))  # type: ignore[misc]
        if first == 0:
            vectors = Scratch(corpus.folder).zeros((len(corpus), part.shape[1]), np.float32)
        vectors[first : first + len(part)] = part
    return vectors


def language_numbers(corpus: Corpus, languages: list[str]) -> np.ndarray:
    if len(languages) == 1 or corpus.texts is None:
        return np.zeros(len(corpus), int)
    return np.array([languages.index(detection.of_document(text, languages)) for text in corpus.texts])


def _means(vectors: np.ndarray, languages: np.ndarray, n_languages: int, threads: Threads) -> np.ndarray:
    has_vector = vectors.any(axis=1)
    offsets = language_offsets.offsets(vectors[has_vector], languages[has_vector], n_languages, threads)
    return offsets + np.mean(vectors - offsets[languages], axis=0)


def _plain_means(vectors: np.ndarray, languages: np.ndarray, n_languages: int) -> np.ndarray:
    parts = (vectors[languages == number] for number in range(n_languages))
    return np.array([(part if len(part) >= FEWEST_FOR_MEAN else vectors).mean(axis=0) for part in parts])


def _centre(vectors: np.ndarray, means: np.ndarray, languages: np.ndarray) -> np.ndarray:
    """In place. A blank text stays zero."""
    if vectors.shape[1] != means.shape[1]:
        raise InputError(f"The embeddings have {vectors.shape[1]} numbers each, and the model's had {means.shape[1]}.")
    for first in range(0, len(vectors), TEXTS_AT_ONCE):
        part = vectors[first : first + TEXTS_AT_ONCE]
        part[:] = normalize(part - means[languages[first : first + TEXTS_AT_ONCE]]) * part.any(axis=1, keepdims=True)
    return vectors
