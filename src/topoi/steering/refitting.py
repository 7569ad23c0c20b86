"""Fitting again from a model, on other documents or with other cleaning. Topics keep their numbers and names."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.corpus.corpus import Corpus
from topoi.corpus.counts import require_whole
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.job import Job, Progress, silent
from topoi.errors import InputError
from topoi.models import inputs, preparing
from topoi.models.editing import Model, topic_number
from topoi.models.fit import NO_TOPIC, Earlier, Fit, Scored
from topoi.models.inputs import AnyDocuments
from topoi.models.start.neighbourhoods import sample_rows
from topoi.models.start.subjects import Subjects
from topoi.steering import changes, discovery
from topoi.steering.seeding import Seeds
from topoi.storage.scratch import Scratch
from topoi.text.cleaning import columns_of
from topoi.text.sequences import DROP
from topoi.text.summary import counted

if TYPE_CHECKING:
    from distributed import Client

PASSES = 24  # The topics begin where a whole fit ended.


def refit(
    model: Model,
    corpus: AnyDocuments,
    new_topics: int | Literal["auto"] = "auto",
    *,
    progress: Progress = silent,
    client: "Client | None" = None,
) -> Model:
    """A model of these documents whose topics go on from those of `model`. Its `changes_` says how they moved.

    Args:
        corpus: A `Corpus` keeps its own cleaning. Raw text is cleaned as the model's was, and its new words join.
        new_topics: How many to add after the last. `"auto"` adds one for each subject that is new.
    """
    n_new = None if new_topics == "auto" else checks.whole_number('new_topics, if not "auto",', new_topics, 0)
    return _continued(model, corpus, n_new, progress, client)


def drop_words(model: Model, corpus: AnyDocuments, words: Iterable[str], *, progress: Progress = silent) -> Model:
    """The model refitted without these words, in any of their forms. New documents lose them too."""
    fit = model.require_fitted()
    dropped = [fit.vocabulary[column] for column in _columns(fit, words)]
    documents = model.corpus_of(corpus)
    kept = [word for word in fit.vocabulary if word not in dropped]
    fewer = inputs.in_counts_of(documents, kept, None)
    refitted = _continued(model, replace(fewer, texts=documents.texts, recipe=fit.recipe), 0, progress)
    history = [*fit.history, f"Dropped {', '.join(map(repr, dropped))}, and refitted."]
    return refitted.with_fit(replace(refitted.fit_, history=history, too_common=[*fit.too_common, *dropped]))


def add_seed_words(
    model: Model, corpus: AnyDocuments, topic: int | str, words: Iterable[str], *, progress: Progress = silent
) -> Model:
    """The model refitted from a start in which these words, and the documents that have them, are a topic's."""
    fit = model.require_fitted()
    seeds = Seeds(topic_number(model, topic), _columns(fit, words))
    refitted = _continued(model, model.corpus_of(corpus), 0, progress, seeds=seeds)
    listed = ", ".join(repr(fit.vocabulary[column]) for column in seeds.columns)
    history = [*fit.history, f"Seeded topic {seeds.topic} with {listed}, and refitted."]
    return refitted.with_fit(replace(refitted.fit_, history=history))


def _columns(fit: Fit, words: Iterable[str]) -> np.ndarray:
    listed = list(map(str, checks.as_list("words", words)))
    checks.require(listed, "There are no words. Give at least one.")
    columns = columns_of(fit.recipe.spelled(listed) if fit.recipe else listed, fit.vocabulary, fit.recipe)
    if (columns == DROP).any():
        raise InputError(
            f"The model does not know the word {listed[columns.argmin()]!r}. It is a stop word, rare or misspelt."
        )
    return columns


def _continued(
    model: Model,
    corpus: AnyDocuments,
    n_new: int | None,
    progress: Progress,
    client: "Client | None" = None,
    seeds: Seeds | None = None,
) -> Model:
    before = model.require_fitted()
    if "n_topics" not in model.get_params() or not model.is_additive:
        raise InputError(f"A refit does not apply to {type(model).__name__}. Fit it afresh.")
    documents = inputs.cleaned_like(corpus, before)
    inputs.require_words(documents)
    if model.is_sampled:
        require_whole(documents.counts, "Gibbs sampling")
    batch = preparing.batch_of(documents, before.features, model.embeddings_of(documents))
    columns = columns_of(documents.vocabulary, before.vocabulary, before.recipe)
    if (columns == DROP).all():
        raise InputError("These documents have none of the model's words. Fit them afresh.")
    known = inputs.in_counts_of(documents, before.vocabulary, before.recipe)
    as_before = model.shares_of(known.counts, known.metadata, known.folder, batch.embeddings, with_gains=True)
    scored = before.scored(known, as_before)
    codes = before.training.coded()

    with model.threads() as threads:
        found = _new_subjects(before, scored, documents, n_new, threads)
        shares = _as_coded(scored.with_codes(codes))
        carried = _in_vocabulary(before.topics.with_background().topic_word, columns, batch)
        subjects = _subjects(batch, shares if seeds is None else seeds.in_shares(shares, batch), found)
        topic_word = carried if seeds is None else seeds.in_topics(carried, before, subjects)
        start, background = _start(before, topic_word, subjects, columns == DROP)
        refitted = clone(model).set_params(n_topics=len(start))
        workers = client if model.is_distributable else None
        scratch = Scratch(documents.folder)
        job = Job(len(start), PASSES, None, before.seed, threads, workers, scratch, progress=progress, start=start)
        with job.held:
            topics, trace = refitted.refitted(documents, batch, job, Earlier(before, subjects, background))
    if topics.token_topics is not None:
        documents.put_in_text_order(topics.token_topics)
    meaning = None if batch.embeddings is None else before.meaning
    refitted.keep(documents, topics.in_first_order(), trace, before.seed, before.features, meaning, batch.embeddings)

    n_old = len(before.topics)
    after = refitted.fit_
    names = [*model.topic_names_, *refitted.topic_names_[n_old:]]
    done = f"Refitted on {documents.describe()}, with {counted(len(found), 'new topic')}."
    after = replace(
        after,
        training=after.training.with_codes(codes),
        notes=[*before.notes, *after.notes[n_old:]],
        converged=before.converged,
        history=[*before.history, done],
        changes=changes.between(before, carried[:n_old], after, names),
    )
    return refitted.with_fit(after, names)


def _new_subjects(before: Fit, scored: Scored, corpus: Corpus, n_new: int | None, threads: Threads) -> list[np.ndarray]:
    if n_new == 0:
        return []
    n_old = len(before.topics)
    batch = Batch(corpus.counts)
    surprise = discovery.surprises(before, scored, batch, corpus.vocabulary)
    if n_new is not None:
        novelty = 0 if scored.novelty is None else np.nan_to_num(scored.novelty)
        return discovery.least_fitting(batch, (batch.counts > 0) @ surprise + novelty, n_old, n_new, threads)
    found = discovery.new_subjects(batch, surprise, n_old, threads)
    if not found or corpus.folder:
        return found
    # Other cleaning may have left in what the model never saw, such as a signature.
    batch, words = discovery.with_unknown_words(before, corpus)
    return discovery.new_subjects(batch, discovery.surprises(before, scored, batch, words), n_old, threads)


def _as_coded(scored: Scored) -> np.ndarray:
    """The shares, with each coded document wholly in its topic."""
    if scored.codes is None:
        return scored.shares
    codes = scored.codes[:, None]
    return np.where(codes == NO_TOPIC, scored.shares, codes == np.arange(scored.shares.shape[1]))


def _subjects(batch: Batch, shares: np.ndarray, new: list[np.ndarray]) -> Subjects:
    subject_of = np.full(len(batch), -1)
    for number, rows in enumerate(new):
        subject_of[rows] = number
    rows = sample_rows(batch, subject_of >= 0)
    of_new = subject_of[rows, None] == np.arange(len(new))
    return Subjects(batch[rows], np.hstack([shares[rows] * ~of_new.any(axis=1, keepdims=True), of_new]))


def _in_vocabulary(topic_word: np.ndarray, columns: np.ndarray, batch: Batch) -> np.ndarray:
    """Where several new words are forms of one old word, they share it by their frequencies."""
    is_known = columns != DROP
    totals = batch.word_totals[is_known] + 1e-9
    carried = np.zeros((len(topic_word), len(columns)))
    parts = totals / np.bincount(columns[is_known], totals)[columns[is_known]]
    carried[:, is_known] = topic_word[:, columns[is_known]] * parts
    return carried


def _start(
    before: Fit, carried: np.ndarray, subjects: Subjects, is_new_word: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """The topics, and any background. New words and new topics are as their documents have them."""
    n_old = len(before.topics)
    start = subjects.topics.copy()
    sizes = start[:n_old].sum(axis=1, keepdims=True)
    start[:n_old] = np.where(is_new_word, start[:n_old], sizes * carried[:n_old])
    if before.topics.background is None:
        return start, None
    return start, normalize(carried[n_old:] + 1e-12, "l1")[0]
