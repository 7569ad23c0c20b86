"""Another number of topics. Those that hold a person's work start the fit, and only the others are found again."""

import logging
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.clustering import k_means
from topoi.clustering.graph import Neighbourhoods, sample_rows
from topoi.core import inference, inputs, training
from topoi.core.decisions.edit_log import FitAfresh
from topoi.core.decisions.labels import Labels
from topoi.core.estimator import NTopics, is_automatic, require_model, threads_of, with_fit
from topoi.core.fit import Fit
from topoi.core.inputs import AnyDocuments
from topoi.core.start import NEW
from topoi.corpus.corpus import Corpus
from topoi.engine.job import Progress, silent
from topoi.errors import InputError
from topoi.messages import counted, some
from topoi.models.base import Model, TopicModel
from topoi.refitting import discovery, topic_matching, user_work
from topoi.refitting.handover import Handover, Layout, successor

if TYPE_CHECKING:
    from distributed import Client

logger = logging.getLogger(__name__)

LEAST_SIZE = 0.5  # Of the topics that are found again, against an even share of the documents.


def fit_afresh(
    model: Model,
    documents: AnyDocuments,
    n_topics: NTopics = None,
    *,
    embeddings: ArrayLike | None = None,
    progress: Progress = silent,
) -> Model:
    """Fit another number of topics, with the same settings and cleaning, and keep the topics that you have worked on.

    Topics that are named, coded, seeded or set aside start the new fit, and only the others are found again. A kept
    topic has the same number, unless there are no longer so many. Topics that you merged, split or grouped are
    kept too, if there is room. A theme that you named always stays, with at least its largest topic.

    Args:
        model: A fitted model that takes `n_topics`. It is not changed.
        documents, embeddings: As for `refit`.
        n_topics: The new number of topics. Fewer than those that hold your work is an error. `None` or `"auto"` finds
            how many the documents support, and takes more if that leaves no room for all that you have worked on.
        progress: As for `fit`.

    Returns:
        A new model.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.name_topics(topoi.LDA(2).fit(corpus), {1: "Keep this"})
        >>> more = topoi.fit_afresh(model, corpus, 3)
        >>> more.n_topics_, more.topic_names_[1]
        (3, 'Keep this')
    """
    require_model(model)
    fit = model.fit_
    checks.require(model.has_n_topics, f"{type(model).__name__} has no number of topics to change.")
    if not is_automatic(n_topics):
        _require_room(fit, checks.whole_number('n_topics, if not "auto",', n_topics, 1))
    fresh = successor(model).set_params(n_topics=n_topics)
    corpus = inputs.with_embeddings(inputs.cleaned_like(documents, fit), embeddings, fit)
    if is_automatic(n_topics):
        fresh.set_params(n_topics=number_for(model, fresh, corpus, progress))
    if model.is_additive:
        return from_kept_topics(model, fresh, corpus, progress)
    return _on_the_same_axes(model, fresh, corpus, progress)


def number_for(earlier: TopicModel, model: TopicModel, corpus: Corpus, progress: Progress) -> int:
    """With none given to `model`: as many topics as the corpus supports, or as the work on the earlier one needs."""
    before = earlier.fit_
    if model.embeddings is None and before.embedder is not None and before.embedder.given is not None:
        known = inputs.as_known_to(before, corpus)
        model = clone(model).set_params(embeddings=inference.embeddings_of(earlier, known))
    choice = training.choice_for(model, inputs.without_words(corpus, before.dropped_forms), progress)
    shaped = user_work.topics_shaped_by_hand(before)
    n_needed = len(shaped) if model.is_additive else max(shaped, default=0) + 1  # LSA's axes cannot be renumbered.
    if n_needed > choice["n_topics"]:
        logger.info("Fitting %s, to keep all that you have worked on.", counted(n_needed, "topic"))
    return max(choice["n_topics"], n_needed)


def _require_room(fit: Fit, n_topics: int, n_new_labels: int = 0) -> None:
    held = user_work.topics_with_work(fit)
    if len(held) + n_new_labels > n_topics:
        labels = f"The new labels need {n_new_labels} more. " if n_new_labels else ""
        raise InputError(
            f"{counted(len(held), 'topic')} hold your work, as a name, a code, a seed word, a named theme or being set "
            f"aside: {some([repr(fit.names[topic]) for topic in held], 20)}. {labels}"
            f"Ask for {len(held) + n_new_labels} topics or more, or merge some of these first."
        )


def from_kept_topics(
    earlier: TopicModel,
    model: Model,
    corpus: Corpus,
    progress: Progress,
    is_alike: bool = True,
    checkpoint: str | PathLike[str] | None = None,
    client: "Client | None" = None,
) -> Model:
    """Fit `model`, whose settings may be other than the earlier one's."""
    before = earlier.fit_
    labels = before.features if isinstance(before.features, Labels) else None  # Other features are found again.
    handover = Handover.of(earlier, model, corpus, progress, features=labels, is_alike=is_alike)
    _require_room(before, model.n_topics, len(handover.new_labels))
    kept = _kept(before, model.n_topics - len(handover.new_labels))
    layout = _layout(handover, kept, model.n_topics, progress) if kept else None
    return handover.fitted(layout, FitAfresh(int(model.n_topics)), progress, checkpoint=checkpoint, client=client)


def _kept(fit: Fit, room: int) -> list[int]:
    grouped = np.flatnonzero(fit.grouping.are_decided[fit.grouping.numbers]).tolist()
    if len(whole := sorted({*user_work.topics_shaped_by_hand(fit), *grouped})) <= room:
        return whole
    kept = user_work.topics_with_work(fit)
    reshaped = [topic for topic, note in enumerate(fit.notes) if note.is_reshaped and topic not in kept]
    if len(kept) + len(reshaped) <= room:
        kept += reshaped
    else:
        names = some([repr(fit.names[topic]) for topic in reshaped], 20)
        logger.warning("There is no room to keep the unnamed topics that you merged or split: %s.", names)
    moved = [topic for topic in fit.grouping.moved if topic not in kept]
    if len(kept) + len(moved) <= room:
        kept += moved
    kept += user_work.theme_holders(fit, kept)[: room - len(kept)]
    if not set(grouped) <= set(kept):
        logger.warning(
            "There is no room to keep every topic of your themes. A topic that is found again goes to the theme that "
            "had most of its documents, so check themes()."
        )
    return sorted(kept)


def _layout(handover: Handover[Model], kept: list[int], n_topics: int, progress: Progress) -> Layout:
    """The kept topics keep their documents, and the others are grouped anew."""
    sources = _sources(kept, n_topics)
    rows = sample_rows(handover.batch, handover.is_decided)
    shares = handover.scored.shares[rows]
    memberships = np.where(sources == NEW, 0, shares[:, sources])
    labels = dict(zip(handover.new_labels, np.flatnonzero(sources == NEW).tolist(), strict=False))
    found = np.flatnonzero(sources == NEW)[len(labels) :]
    if len(found):
        progress("Finding neighbours", 1)
        regrouped, groups = _regrouped(handover, rows, ~np.isin(shares.argmax(axis=1), kept), len(found), n_topics)
        memberships[regrouped] = 0
        memberships[np.ix_(regrouped, found[: groups.shape[1]])] = groups
    for label, topic in labels.items():
        memberships[np.isin(rows, handover.new_labels[label])] = np.arange(n_topics) == topic
    return Layout(sources, rows, normalize(memberships + 1e-12, "l1"), labels, is_regrouped=True)


def _sources(kept: list[int], n_topics: int) -> np.ndarray:
    """A kept topic whose number is gone takes the lowest that is free."""
    sources = np.where(np.isin(np.arange(n_topics), kept), np.arange(n_topics), NEW)
    moved = [topic for topic in kept if topic >= n_topics]
    sources[np.flatnonzero(sources == NEW)[: len(moved)]] = moved
    return sources


def _regrouped(
    handover: Handover[Model], rows: np.ndarray, is_free: np.ndarray, n_found: int, n_topics: int
) -> tuple[np.ndarray, np.ndarray]:
    """Which of the rows are grouped anew, and their memberships, with the largest group first.

    If too few documents are outside the kept topics, those that fit theirs worst join them.
    """
    with threads_of(handover.model) as threads:
        around = Neighbourhoods.of(handover.batch[rows], n_topics, threads)
        misfit = around.smoothed(discovery.misfit(handover.before, handover.scored, handover.corpus)[rows])
        n_wanted = max(np.count_nonzero(is_free), int(LEAST_SIZE * len(rows) * n_found / n_topics), n_found)
        regrouped = np.sort(np.lexsort([-misfit, ~is_free])[:n_wanted])
        groups = k_means.memberships(around.points()[regrouped], n_found, threads)
    return regrouped, groups[:, np.argsort(-groups.sum(axis=0), kind="stable")]


def _on_the_same_axes(earlier: Model, model: Model, corpus: Corpus, progress: Progress) -> Model:
    """LSA takes no start, but the first axes of the same documents are the same however many there are."""
    before = earlier.fit_
    if past := [repr(before.names[topic]) for topic in user_work.topics_with_work(before) if topic >= model.n_topics]:
        raise InputError(f"Your work on {some(past)} would be lost with the later axes. Ask for more topics.")
    fresh, lost = topic_matching.carry(earlier, model.fit(corpus, progress=progress))
    checks.require(not lost, f"These documents have other axes, so nothing would take {some(lost)}. Fit a new model.")
    return with_fit(fresh, replace(fresh.fit_, record=[*before.record, FitAfresh(int(model.n_topics))]))
