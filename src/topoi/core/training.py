"""What is settled before a fit begins: its size, seed, batch and checkpoint."""

import hashlib
import logging
import secrets
from os import PathLike
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator

from topoi import checks
from topoi.core.fit import Features
from topoi.corpus.corpus import Corpus
from topoi.engine import matrices
from topoi.engine.batch import Batch
from topoi.engine.checkpoints import Checkpoint
from topoi.errors import TooLargeError
from topoi.storage.scratch import Scratch

logger = logging.getLogger(__name__)

RandomState = int | np.random.RandomState | np.random.Generator | None

MOST_TOPICS = 2**16 - 1  # A token's topic is a uint16.


def rule_of_thumb(corpus: Corpus) -> int:
    """A number of topics that grows slowly with the text and stays few enough to read."""
    return min(max(round(0.6 * float(corpus.lengths.sum()) ** 0.25), 2), 50, max(len(corpus), 2))


def announced(n_topics: int) -> int:
    """A number that the user did not give."""
    logger.info("Using %d topics, by a rule of thumb. Set -k (n_topics) for another number.", n_topics)
    return n_topics


def require_room(n_topics: int, n_bytes: float) -> None:
    checks.enough_memory(n_bytes, f"Fitting {n_topics:,} topics", "Use fewer topics, or a corpus on the disk.")
    if n_topics > MOST_TOPICS:
        raise TooLargeError(f"The limit is {MOST_TOPICS:,} topics; these need {n_bytes / 1e9:,.1f} GB of memory.")


def seed_of(random_state: RandomState) -> int:
    if random_state is None:
        return secrets.randbits(32)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4))
    return checks.whole_number("random_state", random_state, 0)


def batch_of(corpus: Corpus, features: Features | None, embeddings: np.ndarray | None = None) -> Batch:
    """The features of a corpus on the disk are kept there too."""
    is_multilingual = corpus.recipe is not None and len(corpus.recipe.languages) > 1
    if features is None:
        return Batch(corpus.counts, None, embeddings, is_multilingual)
    values = None
    for rows, counts in matrices.parts_of(corpus.counts):
        part = features.of(counts, corpus.metadata.iloc[rows])
        if values is None:
            values = Scratch(corpus.folder).zeros((len(corpus), part.shape[1]), part.dtype)
        values[rows] = part
    return Batch(corpus.counts, values, embeddings, is_multilingual)


def checkpoint_of(
    path: str | PathLike[str] | None,
    model: BaseEstimator,
    seed: int,
    corpus: Corpus,
    batch: Batch,
    start: np.ndarray | None,
) -> Checkpoint:
    if path is None:
        return Checkpoint()
    settings = model.get_params(deep=False)
    del settings["n_jobs"]  # It changes nothing.
    if batch.embeddings is not None:
        settings["embeddings"] = _digest(batch.embeddings)
    settings["model"] = type(model).__name__
    settings["random_state"] = seed
    settings["start"] = None if start is None else _digest(start)
    fingerprint = f"{batch.n_words} {corpus._fingerprint}"
    if batch.features is not None:
        fingerprint += f" {_digest(batch.features)}"
    return Checkpoint(Path(path).expanduser(), fingerprint, settings)


def _digest(array: np.ndarray) -> str:
    return hashlib.sha256(np.ascontiguousarray(array).data).hexdigest()
