"""Fitting again from a model, on other documents or with other cleaning. Topics keep their numbers and names."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from topoi import checks
from topoi.clustering.graph import sample_rows
from topoi.core import inputs
from topoi.core.decisions.edit_log import AddSeedWords, DropWords, Edit, Refit
from topoi.core.estimator import require_model, threads_of, with_fit
from topoi.core.fit import Fit, Procedure
from topoi.core.inputs import AnyDocuments
from topoi.core.start import NEW
from topoi.core.topic_names import topic_number
from topoi.corpus.corpus import Corpus
from topoi.engine.batch import Batch
from topoi.engine.job import Progress, silent
from topoi.errors import InputError
from topoi.models.base import Model
from topoi.refitting import changes, discovery
from topoi.refitting.handover import Handover, Layout, successor
from topoi.text.sequences import DROP
from topoi.text.vocabulary.lookup import columns_of, forms_of, holding_any, normalized

if TYPE_CHECKING:
    from distributed import Client

PASSES = 24  # The topics begin where a whole fit ended.


def refit(
    model: Model,
    documents: AnyDocuments,
    new_topics: int | Literal["auto"] = "auto",
    *,
    embeddings: ArrayLike | None = None,
    progress: Progress = silent,
    client: "Client | None" = None,
) -> Model:
    """Update a model with other documents, such as next month's. Its topics keep their numbers and names.

    The fit starts from the model's topics, and learns only from the documents that you give. Include the old ones to
    keep their subjects sharp. A topic that these documents have little or nothing of keeps its words. Names, codes,
    seed words, dropped words and topics set aside all stay.

    Args:
        model: A fitted model that takes `n_topics`, other than LSA. It is not changed.
        documents: A `Corpus` keeps its own cleaning. Raw text is cleaned as the model's was, and its new words join
            the vocabulary.
        new_topics: How many topics to add after the last. `"auto"` adds one for each new subject that it finds. A new
            label always gets one.
        embeddings: For a model that was fitted with an array of embeddings, a row for each of these documents.
        progress: As for `fit`.
        client: A Dask client, whose workers do the work if the model can use them.

    Returns:
        A new model. Its `changes_` is a table of the topics that grew, shrank, drifted or appeared.

    Example:
        >>> texts = list(topoi.example_corpus().texts)
        >>> earlier = [text for text in texts if "battery" not in text]
        >>> model = topoi.refit(topoi.NMF(2).fit(earlier), texts)
        >>> model.changes_["change"][2], "battery" in model.changes_["new_words"][2]
        ('appeared', True)
    """
    require_model(model)
    n_new = None if new_topics == "auto" else checks.whole_number('new_topics, if not "auto",', new_topics, 0)
    fit = model.fit_
    corpus = inputs.with_embeddings(inputs.cleaned_like(documents, fit), embeddings, fit)
    handover = _handover(model, corpus, progress, n_new=n_new or 0)
    subjects = _new_subjects(handover, n_new)
    edit = Refit(n_new, handover.corpus.describe(), len(handover.new_labels) + len(subjects))
    return _refitted(handover, subjects, edit, progress, client)


def drop_words(model: Model, documents: AnyDocuments, words: Iterable[str], *, progress: Progress = silent) -> Model:
    """Remove words that say nothing about the subjects, such as your company's name, and refit.

    They become stop words, in all their forms and within phrases. New documents and every later refit lose them too.
    Topics keep their numbers, and the names that you gave.

    Args:
        model: A model that `refit` takes. It is not changed.
        documents: The documents to refit on, usually the training documents.
        words: A list of words or phrases. Each must be in the model's vocabulary or in the documents.
        progress: As for `fit`.

    Returns:
        A new model, with `changes_` as after `refit`.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.drop_words(topoi.LDA(3).fit(corpus), corpus, ["couriers"])
        >>> model.corpus_of(["The courier lost my parcel."]).tokens[0]
        ['lost', 'parcel']
    """
    require_model(model)
    fit = model.fit_
    corpus = model.corpus_of(documents)
    dropped = _as_in_vocabulary(fit, words, or_within=corpus)
    edit = DropWords(dropped, forms_of(dropped, fit.recipe))
    return _refitted(_handover(model, corpus, progress, [*edit.words, *edit.forms]), [], edit, progress)


def add_seed_words(
    model: Model, documents: AnyDocuments, topic: int | str, words: Iterable[str], *, progress: Progress = silent
) -> Model:
    """Draw words, and the documents that use them, into a topic, and refit.

    The fit starts with the words in that topic, and so does every later refit. It is only a start: if the documents
    do not support it, the words can move back. To seed topics before the first fit, use `LDA(seed_words=...)`.

    Args:
        model: A model that `refit` takes. It is not changed.
        documents: The documents to refit on, usually the training documents.
        topic: The topic's number or name.
        words: A list of words or phrases that the model knows, in any of their forms.
        progress: As for `fit`.

    Returns:
        A new model, with `changes_` as after `refit`.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> support = model.predict(["The agent approved my claim."])[0]
        >>> model = topoi.add_seed_words(model, corpus, support, ["refunds"])
        >>> model.edits_
        ["Seeded topic ... with 'refund', and refitted."]
    """
    require_model(model)
    edit = AddSeedWords(topic_number(model, topic), _as_in_vocabulary(model.fit_, words))
    return _refitted(_handover(model, model.corpus_of(documents), progress), [], edit, progress)


def _as_in_vocabulary(fit: Fit, words: Iterable[str], or_within: Corpus | None = None) -> list[str]:
    """With a corpus, a word may also be part of a phrase, or too rare in it to be known."""
    listed = list(map(str, checks.as_list("words", words)))
    checks.require(listed, "There are no words. Give at least one.")
    spelled = normalized(listed, fit.recipe)
    found = []
    for word, spelling, column in zip(listed, spelled, columns_of(spelled, fit.vocabulary, fit.recipe), strict=True):
        if column == DROP and not (or_within is not None and _has_word(fit, or_within, word)):
            was_dropped = holding_any([spelling], fit.dropped_forms, fit.recipe)[0]
            checks.require(not was_dropped, f"You dropped the word {word!r}, so the model no longer has it.")
            raise InputError(f"The model does not know the word {word!r}. It is a stop word, rare or misspelt.")
        found.append(spelling if column == DROP else fit.vocabulary[column])
    return found


def _has_word(fit: Fit, corpus: Corpus, word: str) -> bool:
    if holding_any(fit.vocabulary, [word], fit.recipe).any():
        return True
    return bool(holding_any(discovery.with_unknown_words(fit, corpus)[1], [word], fit.recipe).any())


def _handover(
    model: Model, corpus: Corpus, progress: Progress, dropping: list[str] | None = None, n_new: int = 0
) -> Handover[Model]:
    if not model.has_n_topics or not model.is_additive:
        raise InputError(f"A refit does not apply to {type(model).__name__}. Fit a new model.")
    fresh = successor(model).set_params(n_topics=model.n_topics_ + n_new)
    return Handover.of(model, fresh, corpus, progress, features=model.fit_.features, dropping=dropping)


def _refitted(
    handover: Handover[Model],
    subjects: list[np.ndarray],
    edit: Edit,
    progress: Progress,
    client: "Client | None" = None,
) -> Model:
    before = handover.before
    workers = client if handover.model.is_distributable else None
    model = handover.fitted(_layout(handover, subjects), edit, progress, n_passes=PASSES, client=workers)
    fit = replace(model.fit_, converged=before.converged, procedure=Procedure(is_refit=True))
    return with_fit(model, replace(fit, changes=changes.between(before, fit)))


def _layout(handover: Handover[Model], subjects: list[np.ndarray]) -> Layout:
    """Every topic goes on. After the last come one for each new label, and one for each new subject."""
    n_old = len(handover.before.topics)
    groups = [*handover.new_labels.values(), *subjects]
    group_of = np.full(len(handover.corpus), -1)
    for number, rows in reversed(list(enumerate(groups))):
        group_of[rows] = number
    rows = sample_rows(handover.batch, (group_of >= 0) | handover.is_decided)
    of_new = group_of[rows, None] == np.arange(len(groups))
    of_old = handover.scored.shares[rows] * ~of_new.any(axis=1, keepdims=True)
    labels = {label: topic for topic, label in enumerate(handover.new_labels, n_old)}
    return Layout(np.append(np.arange(n_old), np.full(len(groups), NEW)), rows, np.hstack([of_old, of_new]), labels)


def _new_subjects(handover: Handover[Model], n_new: int | None) -> list[np.ndarray]:
    """The rows of each."""
    if n_new == 0:
        return []
    before, scored, corpus = handover.before, handover.scored, handover.corpus
    n_old = len(before.topics)
    batch = Batch(corpus.counts)
    with threads_of(handover.model) as threads:
        if n_new is not None:
            return discovery.least_fitting(batch, discovery.misfit(before, scored, corpus), n_old, n_new, threads)
        surprise = discovery.surprises(before, scored, batch, corpus.vocabulary)
        found = discovery.new_subjects(batch, surprise, n_old, threads)
        # Other cleaning may have left in what the model never saw, such as a signature.
        if found and not corpus.folder:
            batch, words = discovery.with_unknown_words(before, corpus)
            found = discovery.new_subjects(batch, discovery.surprises(before, scored, batch, words), n_old, threads)
    with_labels = [row for rows in handover.new_labels.values() for row in rows]
    return [rows for rows in found if np.isin(rows, with_labels).mean() < 0.5]
