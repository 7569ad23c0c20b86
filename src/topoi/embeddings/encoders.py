"""An encoder as a model file records it, and the vectors that it gives to texts."""

import os
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from topoi.embeddings import files
from topoi.embeddings.cache import VectorCache
from topoi.embeddings.networks import METHOD, load_network, unit_rows
from topoi.engine.executors import Threads
from topoi.engine.job import Progress, silent
from topoi.errors import InputError, InputTypeError
from topoi.storage.values import storable

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BATCH = 256  # Texts between two writes to the cache, and in one call of a user's function.

Function = Callable[[list[str]], object]


@storable
@dataclass(frozen=True)
class Encoder:
    name: str  # A model on the hub, a folder, or what a user's function is called.
    revision: str = ""  # The commit on the hub.
    files: Sequence[str] = ()  # The weights come last. A user's function has none.
    digest: str = ""  # Of the files' contents.

    def __post_init__(self) -> None:
        object.__setattr__(self, "files", tuple(self.files))  # JSON gives a list.

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def is_function(self) -> bool:
        """Whether this stands for a user's function or object, which a model file cannot hold."""
        return not self.files

    def with_function(self, function: object) -> Self:
        """This encoder, with its work done by a function of a list of texts, or by an object's `encode`."""
        method = getattr(function, "encode", function)
        if isinstance(function, str | type) or not callable(method):
            raise InputTypeError(
                f"The encoder must be a function of a list of texts, or an object with an encode method; got a "
                f"{type(function).__name__}."
            )
        encoder = copy(self)
        object.__setattr__(encoder, "_function", method)  # Not a field, since a model file holds no code.
        return encoder

    def encode(self, texts: Sequence[str], threads: Threads, progress: Progress = silent) -> np.ndarray:
        """A float32 row of length one for each text, and zeros for a blank one."""
        function: Function | None = getattr(self, "_function", None)
        if function is not None:
            # With nothing but blanks, the width of the vectors can be learnt only by asking for one.
            return _encode_distinct(partial(_call, function), texts, progress, probe=["text"])
        if self.is_function:
            raise InputError(
                f"This model was fitted with your own encoder, {self.name}, which a model file cannot hold. "
                "Give it again, with topoi.load(path, encoder=...)."
            )
        folder = files.locate(self.name, self.revision, self.files, self.digest)
        network = load_network(folder, tuple(self.files), self.digest)
        with VectorCache(f"{self.digest} {METHOD}", network.width) as cache:
            encode_batch = partial(cache.vectors, compute=partial(network.encode, threads=threads))
            return _encode_distinct(encode_batch, texts, progress, probe=[])


def encoder_for(setting: object, languages: Sequence[str]) -> Encoder:
    """The encoder that `embeddings=setting` asks for. It is downloaded if need be, and its revision is fixed."""
    if setting is True:
        setting = ENGLISH if set(languages) <= {"en", "none"} else MULTILINGUAL
    if isinstance(setting, Encoder):
        return setting
    if isinstance(setting, str | os.PathLike):
        return Encoder(*files.identify(setting))
    return Encoder(getattr(setting, "__name__", type(setting).__name__)).with_function(setting)


def _encode_distinct(
    encode_batch: Callable[[list[str]], np.ndarray], texts: Sequence[str], progress: Progress, probe: list[str]
) -> np.ndarray:
    rows_of: dict[str, list[int]] = {}
    for row, text in enumerate(texts):
        if text and not text.isspace():
            rows_of.setdefault(text, []).append(row)
    distinct = list(rows_of)
    n_done = len(texts) - sum(map(len, rows_of.values()))
    progress("Encoding", n_done)
    if not distinct:
        return np.zeros((len(texts), encode_batch(probe).shape[1]), np.float32)

    for start in range(0, len(distinct), BATCH):
        batch = distinct[start : start + BATCH]
        found = encode_batch(batch)
        if start == 0:
            vectors = np.zeros((len(texts), found.shape[1]), np.float32)
        if found.shape[1] != vectors.shape[1]:
            raise InputError(
                f"The encoder gave vectors of {vectors.shape[1]} numbers, and then of {found.shape[1]}. "
                "Make them all the same length."
            )
        for text, vector in zip(batch, found, strict=True):
            vectors[rows_of[text]] = vector
            n_done += len(rows_of[text])
        progress("Encoding", n_done)
    return vectors


def _call(function: Function, texts: list[str]) -> np.ndarray:
    returned = function(list(texts))
    wanted = "The encoder must return one row of numbers for each text"
    try:
        vectors = np.asarray(returned)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{wanted}, all of one length, as an array or as lists ({error}).") from error
    if vectors.dtype.kind not in "biuf":
        raise InputError(f"{wanted}; it returned a {type(returned).__name__} that is not an array of numbers.")
    if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
        raise InputError(f"{wanted}; for {len(texts)} texts it returned the shape {vectors.shape}.")
    if not np.isfinite(vectors).all():
        raise InputError(f"{wanted}; it returned NaN or infinity.")
    return unit_rows(vectors)
