"""The scores of one fitted model."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

from topoi import checks
from topoi.core.inputs import AnyDocuments
from topoi.core.training import batch_of
from topoi.corpus.count_matrix import require_whole
from topoi.engine import matrices
from topoi.engine.shards import total
from topoi.errors import InputError
from topoi.metrics import coherence as coherences
from topoi.metrics import diagnostics
from topoi.metrics import held_out as estimates
from topoi.metrics.ranking import top_columns
from topoi.models.base import TopicModel
from topoi.models.priors import Dirichlet
from topoi.text.cleaning_summary import some

C_V_WINDOW = 110


def held_out(
    model: TopicModel,
    documents: AnyDocuments,
    method: str = "completion",
    *,
    n_particles: int = 100,
    random_state: int = 0,
) -> estimates.Score:
    """How well a model predicts documents that it was not fitted on.

    Args:
        method: `"completion"` scores half of each document's words, given the other half.
            `"left-to-right"`, for LDA, scores whole documents with `n_particles` particles.
    """
    checks.one_of("method", method, ["completion", "left-to-right"])
    if not model.is_probabilistic:
        raise InputError(f"{type(model).__name__} gives no probabilities to score. Judge it by coherence.")
    corpus, seed = model.corpus_of(documents), checks.whole_number("random_state", random_state, 0) % 2**64
    if method == "completion":
        score = estimates.complete(corpus, model.predict_words, seed)
    elif isinstance(model.fit_.topics.prior, Dirichlet):
        require_whole(corpus.counts, "The left-to-right estimate")
        particles = checks.whole_number("n_particles", n_particles, 1)
        checks.enough_memory(100.0 * particles * model.n_topics_, "This estimate", "Use fewer particles.")
        topics = model.fit_.topics.with_background()
        alphas = topics.prior_of(Dirichlet).before_reading().alphas(batch_of(corpus, model.fit_.features))
        with model.threads() as threads:
            score = estimates.left_to_right(corpus.counts, topics.topic_word, alphas, threads, particles, seed)
    else:
        raise InputError("The left-to-right estimate is for LDA. Use method='completion'.")
    return replace(score, n_unknown=0 if corpus.n_unknown is None else float(corpus.n_unknown.sum()))


def coherence(
    model: TopicModel, reference: AnyDocuments, measure: str = "npmi", *, n_words: int = 10, window: int | None = None
) -> np.ndarray:
    """Each topic's coherence in the training documents, or in any others.

    Args:
        measure: `"npmi"`, `"umass"` or `"c_v"`.
        window: Count words as together within so many words, after cleaning. By default, within a document.
    """
    checks.one_of("measure", measure, coherences.MEASURES)
    return coherences.MEASURES[measure](*_together(model, reference, n_words, window))


def quality(
    model: TopicModel, reference: AnyDocuments, *, n_words: int = 10, window: int | None = None
) -> pd.DataFrame:
    """`model.topics()` with every measure of quality. Unless `window` is given, C_v has its usual one of 110."""
    corpus, table = model.corpus_of(reference), model.topics(n_words)
    counts = _together(model, corpus, n_words, window)
    with warnings.catch_warnings(action="ignore"):
        in_windows = counts if window or corpus._ordered is None else _together(model, corpus, n_words, C_V_WINDOW)
    top = top_columns(model.topic_word_, n_words)
    return table.assign(
        npmi=coherences.npmi(*counts),
        umass=coherences.umass(*counts),
        c_v=coherences.c_v(*in_windows),
        exclusivity=diagnostics.exclusivity(model.topic_word_, top),
        diversity=diagnostics.diversity(top),
    )


def _together(model: TopicModel, reference: AnyDocuments, n_words: int, window: int | None) -> tuple[np.ndarray, int]:
    corpus, top = model.corpus_of(reference), top_columns(model.topic_word_, checks.whole_number("n_words", n_words, 2))
    parts = matrices.parts_of(corpus.counts)
    if window is None:
        counted = (coherences.document_counts(counts, top) for _, counts in parts)
    elif corpus._ordered is None:
        raise InputError("Counts have no word order, so they have no windows. Give text or tokens, or no window.")
    else:
        checks.whole_number("window", window, 2)
        counted = (coherences.window_counts(corpus.tokens.part(rows), top, window) for rows, _ in parts)
    together, n_windows = total(counted)
    if lacking := sorted({model.vocabulary_[word] for word in top[together.diagonal(axis1=1, axis2=2) == 0]}):
        warnings.warn(f"The reference lacks top words, which get the worst score: {some(lacking, 50)}.", stacklevel=3)
    return together, n_windows
