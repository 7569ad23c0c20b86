"""Handing a model's topics, and all of a person's work on them, to the next fit."""

import logging
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Generic, Self

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import normalize

from topoi.clustering.graph import Neighbourhoods, sample_rows
from topoi.clustering.initial_topics import Clusters
from topoi.clustering.seeded_topics import among_examples
from topoi.clustering.theme_grouping import FREE
from topoi.core import inference, inputs, topic_names, training
from topoi.core.decisions import edit_log
from topoi.core.decisions.codes import NO_TOPIC, Code, Placed, renumbered
from topoi.core.decisions.labels import Labels
from topoi.core.decisions.notes import Name, Note
from topoi.core.decisions.themes import Themes
from topoi.core.embedder import Embedder
from topoi.core.estimator import threads_of, with_fit
from topoi.core.fit import Features, Fit
from topoi.core.shares import Scored
from topoi.core.start import NEW, Earlier, Start, Work
from topoi.corpus.corpus import Corpus
from topoi.engine.batch import Batch
from topoi.engine.job import Progress
from topoi.errors import InputError
from topoi.messages import counted
from topoi.models.base import Model, TopicModel
from topoi.refitting.seed_words import Seeds
from topoi.refitting.synthetic_documents import StandIns
from topoi.storage.scratch import Scratch
from topoi.text.sequences import DROP
from topoi.text.vocabulary.lookup import columns_of, holding_any, normalized

if TYPE_CHECKING:
    from distributed import Client

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Layout:
    """The topics of the next fit, and which of them a sample of its documents begin in."""

    sources: np.ndarray  # For each topic, the earlier one that it continues, or NEW.
    rows: np.ndarray
    memberships: np.ndarray  # Those rows x topics.
    labels: dict[str, int]  # The topic of each label that is new and needs one.
    is_regrouped: bool = False  # Whether the topics that do not go on are being found again.

    @property
    def kept(self) -> np.ndarray:
        return self.sources[self.sources != NEW]

    def numbers(self, n_earlier: int) -> np.ndarray:
        """For each earlier topic, its number now or NO_TOPIC."""
        numbers = np.full(n_earlier, NO_TOPIC)
        numbers[self.kept] = np.flatnonzero(self.sources != NEW)
        return numbers

    def staying(self, earlier_shares: np.ndarray) -> np.ndarray:
        """For each kept topic, the part of its shares in the sample that it still has."""
        had = earlier_shares[self.rows][:, self.kept].sum(axis=0)
        return self.memberships[:, self.sources != NEW].sum(axis=0) / np.maximum(had, 1e-12)


@dataclass(frozen=True)
class Handover(Generic[Model]):
    """An earlier fit, and the documents of the next as it sees them."""

    before: Fit
    model: Model  # With the settings of the next fit.
    is_alike: bool  # Whether those are the earlier model's.
    corpus: Corpus  # Without the words that were dropped.
    scored: Scored
    codes: list[Code]
    features: Features | None
    embedder: Embedder | None
    embeddings: np.ndarray | None
    dropped: list[str]

    @classmethod
    def of(
        cls,
        earlier: TopicModel,
        model: Model,
        documents: Corpus,
        progress: Progress,
        *,
        features: Features | None,
        dropping: list[str] | None = None,
        is_alike: bool = True,
    ) -> Self:
        """`features` are the earlier ones, if the next fit is to go on with those."""
        before = earlier.fit_
        dropped = [*before.dropped_forms, *(dropping or [])]
        training.check_options(model)
        training.require_room(model, documents, model.n_topics)
        known = inputs.as_known_to(before, documents)
        if not known.lengths.any():
            raise InputError("These documents have none of the model's words. Fit a new model to them.")
        embeddings = inference.embeddings_of(earlier, known, progress)
        shares = inference.shares_of(earlier, known.counts, known.metadata, known.folder, embeddings, with_gains=True)
        corpus = inputs.without_words(documents, dropped)
        if is_alike:
            embedder = before.embedder and before.embedder.remembering(corpus, embeddings)
            _warn_of_lacking(embedder, embeddings, corpus)
        else:
            embedder, embeddings = training.embedder_for(model, corpus, progress)
        codes = _renewed(before, before.codes_in(known, shares)) if before.codes else []
        scored = before.scored(known, shares)
        features = training.features_for(model, corpus, features)
        return cls(before, model, is_alike, corpus, scored, codes, features, embedder, embeddings, dropped)

    @cached_property
    def batch(self) -> Batch:
        return training.batch_of(self.corpus, self.features, self.embeddings)

    @cached_property
    def is_decided(self) -> np.ndarray:
        """A mask of the rows that a person has coded or labelled."""
        mask = np.zeros(len(self.corpus), bool) if self.scored.codes is None else self.scored.codes != NO_TOPIC
        for rows in self._labelled.values():
            mask[rows] = True
        return mask

    @cached_property
    def seeded(self) -> dict[str, int]:
        """The earlier topic of each label and entry of a codebook. A new label joins a topic that has its name."""
        by_name = {str(note.name): topic for topic, note in enumerate(self.before.notes) if note.name.by_a_person}
        joining = {label: by_name[label] for label in self._labelled if label in by_name}
        return joining | dict(self.before.topics.seeded)

    @cached_property
    def new_labels(self) -> dict[str, np.ndarray]:
        """For each label that needs a topic, the rows that have it and those among them."""
        labels = [label for label in self._labelled if label not in self.seeded]
        if not labels:
            return {}
        rows = sample_rows(self.batch, self.is_decided)
        with threads_of(self.model) as threads:
            around = Neighbourhoods.of(self.batch[rows], len(self.before.topics) + len(labels), threads)
        return {label: rows[among_examples(around, np.isin(rows, self._labelled[label]))] for label in labels}

    @cached_property
    def _labelled(self) -> dict[str, np.ndarray]:
        """The rows that have each label."""
        if not isinstance(self.features, Labels) or self.batch.features is None:
            return {}
        return dict(zip(self.features.names, map(np.flatnonzero, self.batch.features.T), strict=True))

    def fitted(
        self,
        layout: Layout | None,
        edit: edit_log.Edit,
        progress: Progress,
        *,
        n_passes: int | None = None,
        checkpoint: str | PathLike[str] | None = None,
        client: "Client | None" = None,
    ) -> Model:
        """With no layout, no topic goes on, and the model finds its own start."""
        model = self.model if layout is None else clone(self.model).set_params(n_topics=len(layout.sources))
        training.check_options(model, checkpoint, client)
        record = [*self.before.record, edit]
        if layout is None:
            corpus = self.corpus
            start = Start(model.n_topics, self.batch, self.features, self.embedder, work=Work(record=record))
        else:
            corpus, start = self._start(layout, record)
        training.fit_from(model, replace(start, n_passes=n_passes), corpus, progress, checkpoint, client)
        if corpus.cleaning is None:  # It came in the earlier model's words, so that account holds.
            model.fit_ = replace(model.fit_, cleaning=self.before.cleaning)
        # A word that an earlier fit left out is not news to this one.
        too_common = {*self.before.too_common, *model.fit_.too_common} - set(model.vocabulary_)
        return with_fit(model, replace(model.fit_, too_common=sorted(too_common)))

    def _start(self, layout: Layout, record: edit_log.Record) -> tuple[Corpus, Start]:
        """The corpus too, whose vocabulary gains the words of any topic that its documents lack."""
        numbers = layout.numbers(len(self.before.topics))
        stand_ins = StandIns.needed(
            self.before, self.corpus, self.scored, layout.kept, layout.staying(self.scored.shares)
        )
        corpus = stand_ins.with_their_words(self.corpus, self.dropped)
        batch = self.batch
        if corpus is not self.corpus:  # What the batch knows of each word must follow the vocabulary.
            batch = replace(training.batch_of(corpus, None, self.embeddings), features=batch.features)
        notes = self._notes(layout, stand_ins, record[-1])
        seeded = {name: int(numbers[topic]) for name, topic in self.seeded.items()} | layout.labels
        seeds = [
            Seeds.of(topic, note.seed_words, corpus) for topic, note in enumerate(notes) if note and note.seed_words
        ]

        rows, memberships = layout.rows, layout.memberships
        for own in seeds:
            memberships = own.in_shares(memberships, batch[rows])
        memberships = self._as_decided(memberships, rows, numbers, seeded)
        if len(stand_ins):
            batch = batch.followed_by(
                stand_ins.as_batch(corpus, self.features, self.embeddings), Scratch(corpus.folder)
            )
            sampled = np.arange(0, len(stand_ins), max(int(np.count_nonzero(corpus.lengths)) // len(rows), 1))
            rows = np.append(rows, len(corpus) + sampled)
            memberships = np.vstack([memberships, np.eye(len(notes))[numbers[stand_ins.topics[sampled]]]])
        clusters = Clusters(batch[rows], memberships)

        topics, background = self._topics(layout, corpus, clusters, seeds)
        codes = renumbered(self.codes, numbers)
        is_steered = bool(codes) or any(note and (note.is_decided or note.is_reshaped) for note in notes)
        earlier = Earlier(
            self.before, layout.sources, clusters, background, seeded, self.is_alike, is_steered, layout.is_regrouped
        )
        work = Work(notes, codes, record, self._themes(layout))
        absent = numbers[np.unique(stand_ins.topics)].tolist()
        return corpus, Start(len(notes), batch, self.features, self.embedder, topics, earlier, work, absent)

    def _themes(self, layout: Layout) -> Themes | None:
        """When topics are found again, so are the themes that no person decided on.

        Where a person's theme has lost topics, it takes the new ones that have their documents.
        """
        themes = self.before.themes
        if themes is None or not layout.is_regrouped:
            return themes and themes.following(layout.sources)
        if not themes.holds_work:
            return None
        lost = np.setdiff1d(np.flatnonzero(themes.are_decided[themes.numbers]), layout.sources)
        nearest = (layout.memberships.T @ self.scored.shares[layout.rows]).argmax(axis=1)
        sources = np.where(layout.sources == NEW, nearest, layout.sources)
        is_placed = np.where(layout.sources == NEW, np.isin(nearest, lost), themes.are_decided[themes.numbers[sources]])
        return themes.following(layout.sources, np.where(is_placed, themes.numbers[sources], FREE))

    def _notes(
        self, layout: Layout, stand_ins: StandIns, edit: edit_log.Edit | edit_log.Described
    ) -> list[Note | None]:
        """A name that no person gave is suggested again if it has a word that is gone."""
        recipe = self.corpus.recipe
        names = [note.name.text for note in self.before.notes]
        is_stale = holding_any(normalized(names, recipe), self.dropped, recipe)
        earlier = [
            replace(
                topic_names.pending(note) if stale and note.name.origin != "person" else note, n_absent=float(n_absent)
            )
            for note, stale, n_absent in zip(self.before.notes, is_stale, stand_ins.n_tokens(), strict=True)
        ]
        if isinstance(edit, edit_log.AddSeedWords):
            note = earlier[edit.topic]
            earlier[edit.topic] = replace(note, seed_words=list(dict.fromkeys([*note.seed_words, *edit.words])))
        notes = [None if source == NEW else earlier[source] for source in layout.sources]
        for label, topic in layout.labels.items():
            notes[topic] = Note(Name(label, "person"))
        return notes

    def _as_decided(
        self, memberships: np.ndarray, rows: np.ndarray, numbers: np.ndarray, seeded: dict[str, int]
    ) -> np.ndarray:
        """With each document wholly in the topic of its code or its new label. The older labels are in the shares."""
        topics = np.full(len(self.corpus), NO_TOPIC)
        for label, labelled in self._labelled.items():
            if label not in self.before.topics.seeded:
                topics[labelled] = seeded[label]
        if (codes := self.scored.codes) is not None:
            topics = np.where(codes == NO_TOPIC, topics, numbers[codes])
        own = topics[rows, None]
        return np.where(own == NO_TOPIC, memberships, own == np.arange(memberships.shape[1]))

    def _topics(
        self, layout: Layout, corpus: Corpus, clusters: Clusters, seeds: list[Seeds]
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """The words to begin from, and any background's. New words and new topics are as their documents have them."""
        whole = self.before.topics.with_background()
        sources = np.append(layout.sources, np.arange(len(self.before.topics), len(whole)))
        columns = columns_of(corpus.vocabulary, self.before.vocabulary, self.before.recipe)
        carried = in_vocabulary(whole.topic_word, columns, corpus.word_totals)[sources]
        for own in seeds:
            carried = own.in_topics(carried, whole.shares[sources] * (sources != NEW), clusters)
        n_topics = len(layout.sources)
        is_new = (layout.sources == NEW)[:, None] | (columns == DROP)
        topics = np.where(is_new, clusters.topics, clusters.topics.sum(axis=1, keepdims=True) * carried[:n_topics])
        return topics, None if len(sources) == n_topics else normalize(carried[n_topics:] + 1e-12, "l1")[0]


def successor(model: Model) -> Model:
    """An unfitted model with the same settings and seed. An array of embeddings is handed over with the fit."""
    fit = model.fit_
    fresh = clone(model).set_params(random_state=fit.seed)
    return fresh.set_params(embeddings=None) if fit.embedder and fit.embedder.given is not None else fresh


def in_vocabulary(topic_word: np.ndarray, columns: np.ndarray, word_totals: np.ndarray) -> np.ndarray:
    """Topics over new words, given their earlier columns. Forms of one earlier word share it by their frequencies."""
    is_known = columns != DROP
    totals = word_totals[is_known] + 1e-9
    carried = np.zeros((len(topic_word), len(columns)))
    parts = totals / np.bincount(columns[is_known], totals)[columns[is_known]]
    carried[:, is_known] = topic_word[:, columns[is_known]] * parts
    return carried


def _warn_of_lacking(embedder: Embedder | None, embeddings: np.ndarray | None, corpus: Corpus) -> None:
    if embedder is None:
        return
    is_lacking = corpus.lengths > 0 if embeddings is None else (corpus.lengths > 0) & ~embeddings.any(axis=1)
    if is_lacking.any():
        warnings.warn(
            f"{is_lacking.sum():,} of the {len(corpus):,} documents have no vector, so their words alone will place "
            "them. To give them vectors, pass embeddings= in Python.",
            stacklevel=4,
        )


def _renewed(before: Fit, placed: Placed) -> list[Code]:
    """A file of version 2 may know a document only by a row number, which means nothing after this fit."""
    codes = placed.renewed()
    kept = [code for code in codes if code.document.digest is not None or not code.document.is_numbered]
    if len(kept) < len(codes):
        warnings.warn(
            f"The new model will lack {counted(len(codes) - len(kept), 'code')}. Their documents are not among these, "
            "and the older model file has only their row numbers. To keep them, refit on those documents first.",
            stacklevel=4,
        )
    if gone := (set(placed.absent()) & set(kept)) - set(before.codes_in_training().absent()):
        logger.warning(
            "%s not among these, or changed too much to be known. A code is kept until its document returns.",
            counted(len(gone), "coded document") + (" is" if len(gone) == 1 else " are"),
        )
    return kept
