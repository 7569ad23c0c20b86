"""What a fit found, as one frozen value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np
import pandas as pd
from scipy import sparse

from topoi.clustering.topic_count import Curves
from topoi.core.decisions import edit_log
from topoi.core.decisions.codes import NO_TOPIC, Code, Placed
from topoi.core.decisions.labels import Labels
from topoi.core.decisions.notes import Note
from topoi.core.decisions.themes import Links, Themes
from topoi.core.embedder import Embedder
from topoi.core.merges_and_splits import Merge, Split
from topoi.core.shares import Scored, Shares
from topoi.core.topics import Topics
from topoi.corpus.corpus import Corpus
from topoi.corpus.identity import NOT_FOUND, Roster
from topoi.engine.batch import Batch
from topoi.io.options import Reading
from topoi.metrics import novelty
from topoi.naming import theme_names
from topoi.naming.name_choice import NameChooser
from topoi.storage.values import storable
from topoi.text.recipe import Recipe

storable(Reading)


class Features(Protocol):
    """Gives documents the features that their prior depends on. Make it a storable dataclass."""

    def of(self, counts: sparse.csr_matrix, metadata: pd.DataFrame) -> np.ndarray:
        """Documents x features. A row must depend on its own document alone."""


@storable
@dataclass(frozen=True, eq=False)
class Edited:
    original: Topics
    steps: list[Merge | Split]

    @property
    def numbers(self) -> np.ndarray:
        """The topic that each of the original ones, or its first part, is now in."""
        numbers = np.arange(len(self.original))
        for step in self.steps:
            numbers = step.numbers[numbers] if isinstance(step, Merge) else numbers
        return numbers

    @property
    def lineage(self) -> np.ndarray:
        """Present topics x original ones: how much of each is now in each."""
        lineage = np.eye(len(self.original))
        for step in self.steps:
            if isinstance(step, Merge):
                lineage = np.eye(step.numbers.max() + 1)[step.numbers].T @ lineage
            else:
                parts = np.outer(step.predictor.usual + 1e-9, lineage[step.topic])
                lineage = np.vstack([lineage, parts[1:]])
                lineage[step.topic] = parts[0]
        return lineage


@storable
@dataclass(frozen=True, eq=False)
class Procedure:
    """What was done beyond one plain fit."""

    description: str | None = None
    choice: Curves | None = None
    consensus_runs: int | None = None
    is_refit: bool = False  # It made a fixed number of passes, and `converged` is that of the first fit.


@storable
@dataclass(frozen=True, eq=False)
class Fit:
    topics: Topics
    edited: Edited | None
    notes: list[Note]
    # From a document to a batch.
    reading: Reading | None
    recipe: Recipe | None
    vocabulary: list[str]
    too_common: list[str]  # The words that were pruned as such, and so are unknown but not new.
    features: Features | None
    # The training documents.
    training: Scored
    n_tokens: float
    fingerprint: str
    document_hashes: np.ndarray | None  # Sorted.
    cleaning: str
    familiarity: np.ndarray | None  # Its quantiles, in a row by words alone and in any other with embeddings.
    # How the fit went.
    seed: int
    trace: np.ndarray
    converged: bool
    procedure: Procedure = field(default_factory=Procedure)
    like_chance: list[int] = field(default_factory=list)  # Of the topics as they were fitted.
    embedder: Embedder | None = None
    has_word_order: bool | None = None  # Whether the training corpus had. Files before version 3 do not say.
    changes: Mapping[str, list[float] | list[str]] | None = None  # The columns of what a refit found.
    links: Links | None = None  # Between the topics as they were fitted, if the fit had a neighbour graph.
    themes: Themes | None = None  # With none, there is no second level.
    # A person's work, with what `notes` has of it.
    record: edit_log.Record = field(default_factory=list)
    codes: list[Code] = field(default_factory=list)

    @cached_property
    def names(self) -> list[str]:
        return [str(note.name) for note in self.notes]

    @cached_property
    def grouping(self) -> Themes:
        """The themes. With no second level, each topic is its own."""
        return self.themes or Themes.of(np.arange(len(self.topics)))

    @cached_property
    def theme_names(self) -> list[str]:
        in_use = [not note.is_set_aside for note in self.notes]
        themes = [self.grouping.topics_in(theme) for theme in range(len(self.grouping))]
        is_persons = [note.name.origin == "person" for note in self.notes]
        return theme_names.completed(self.grouping.names, themes, self.names, in_use, is_persons, self.name_chooser)

    @property
    def name_chooser(self) -> NameChooser:
        phrases = [note.phrases for note in self.notes]
        return NameChooser(self.topics.topic_word, self.topics.shares, self.vocabulary, phrases, self.recipe)

    @property
    def by_chance(self) -> list[int]:
        """The topics that come only from ones which were no better than those of shuffled words."""
        if self.edited is None:
            return self.like_chance
        return np.flatnonzero(~np.delete(self.edited.lineage, self.like_chance, axis=1).any(axis=1)).tolist()

    @property
    def ending(self) -> str:
        """How the fit stopped."""
        passes = f"{len(self.trace):,} {'pass' if len(self.trace) == 1 else 'passes'}"
        if self.procedure.is_refit:
            return f"Refitted in {passes}, from the topics of an earlier fit."
        return f"{'Converged' if self.converged else 'Stopped, with no test of convergence passed,'} after {passes}."

    @property
    def dropped_words(self) -> list[str]:
        return edit_log.dropped_words(self.record)

    @property
    def dropped_forms(self) -> list[str]:
        """The dropped words, and every other form that they had."""
        return edit_log.dropped_forms(self.record)

    @property
    def unedited(self) -> Topics:
        return self.topics if self.edited is None else self.edited.original

    def as_edited(self, shares: np.ndarray, batch: Batch) -> np.ndarray:
        """From shares of the unedited topics."""
        for step in self.edited.steps if self.edited else ():
            shares = step.applied(shares, batch)
        return shares

    def after(self, step: Merge | Split) -> Edited:
        earlier = self.edited.steps if self.edited else []
        return Edited(replace(self.unedited, token_topics=None), [*earlier, step])

    def is_of(self, corpus: Corpus) -> bool:
        """Whether a corpus in this vocabulary is the training corpus."""
        return corpus.ids == self.training.ids and corpus.fingerprint == self.fingerprint

    def has_seen(self, corpus: Corpus) -> np.ndarray:
        """A mask of the rows that were training documents, under any id and in any order."""
        if self.document_hashes is None:  # A file of version 1 tells only whether they all were.
            return np.full(len(corpus), np.array_equal(np.sort(corpus.lengths), np.sort(self.training.lengths)))
        nearest = self.document_hashes.take(self.document_hashes.searchsorted(corpus.document_hashes), mode="clip")
        return nearest == corpus.document_hashes

    def with_decisions(self, corpus: Corpus, shares: Shares) -> Scored:
        """A corpus in this vocabulary, with the codes and labels that its documents have."""
        scored = Scored.of(corpus, shares)
        if isinstance(self.features, Labels):
            scored = replace(scored, is_labelled=self.features.are_labelled(corpus.metadata, len(corpus)))
        if self.codes:
            scored = replace(scored, codes=self.codes_in(corpus, shares).topics())
        return scored

    def scored(self, corpus: Corpus, shares: Shares) -> Scored:
        """The same with novelty, for shares that come with their gains."""
        scored = self.with_decisions(corpus, shares)
        if self.familiarity is None:  # A file of version 1.
            return scored
        statuses, novelties = self._novelty_of(corpus, shares)
        return replace(scored, statuses=statuses, novelty=novelties)

    def _novelty_of(self, corpus: Corpus, shares: Shares) -> tuple[list[str], np.ndarray]:
        """With the statuses, which embeddings may change."""
        assert self.familiarity is not None
        statuses = np.array(corpus.statuses)
        by_words, *others = self._familiarity_of(corpus, shares)
        novelties = novelty.novelty(by_words, self.familiarity[0])
        for with_embeddings, quantiles in zip(others, self.familiarity[1:], strict=False):
            is_embedded = ~np.isnan(with_embeddings)
            novelties[is_embedded] = novelty.novelty(with_embeddings[is_embedded], quantiles)
            statuses[is_embedded & (statuses == "unknown_words")] = "ok"  # An encoder reads words that the model lacks.
        novelties[statuses != "ok"] = np.nan
        novelties[statuses == "unknown_words"] = 1
        return statuses.tolist(), novelties

    def trained_on(self, corpus: Corpus, shares: Shares) -> Self:
        """With the training documents' shares, and novelty calibrated on them."""
        ways = (way[(corpus.lengths > 0) & ~np.isnan(way)] for way in self._familiarity_of(corpus, shares))
        quantiles = [novelty.calibration(way) for way in ways if len(way)]
        fit = replace(self, familiarity=np.array(quantiles), codes=[])
        roster = Roster.of(corpus, with_sketches=not self.training.roster.is_numbered)
        training = replace(fit.scored(corpus, shares), digests=roster.digests)
        fit = replace(fit, training=training, codes=self.codes)
        return fit.with_codes(fit.codes_in_training().renewed())

    def _familiarity_of(self, corpus: Corpus, shares: Shares) -> list[np.ndarray]:
        assert shares.gains is not None
        n_unknown = np.zeros(len(corpus)) if corpus.n_unknown is None else corpus.n_unknown
        by_words = novelty.familiarity(shares.gains, self.has_seen(corpus), corpus.lengths, n_unknown)
        return [by_words] if shares.closeness is None else [by_words, by_words + novelty.CLOSENESS * shares.closeness]

    def with_codes(self, codes: list[Code]) -> Self:
        fit = replace(self, codes=codes)
        return replace(fit, training=replace(self.training, codes=fit.codes_in_training().topics()))

    def codes_in_training(self) -> Placed:
        roster = self.training.roster
        documents = [code.document for code in self.codes]
        if roster.digests is None:  # A file of version 2, whose ids are those of these very rows.
            documents = [replace(document, is_numbered=False) for document in documents]
        return Placed(self.codes, roster, roster.find(documents, roster))

    def codes_in(self, corpus: Corpus, shares: Shares) -> Placed:
        """Where the coded documents are in a corpus in this vocabulary."""
        roster = Roster.of(corpus, with_sketches=any(code.document.sketch for code in self.codes))
        is_read_otherwise = (corpus.texts is None) != (self.recipe is None)  # Then no digest agrees.
        if (is_read_otherwise or self.training.digests is None) and self.is_of(corpus):
            return replace(self.codes_in_training(), roster=roster)
        if self.training.digests is None and any(code.document.is_numbered for code in self.codes):
            return Placed(self.codes, roster, self._rows_by_shares(corpus, shares))
        return Placed(self.codes, roster, roster.find([code.document for code in self.codes], self.training.roster))

    def _rows_by_shares(self, corpus: Corpus, shares: Shares) -> np.ndarray:
        """A file of version 2 has no digest of each text, so a training document is told by what the model makes of it.

        Texts that differ only in stop words look alike. Of those, only one among the same neighbours is taken.
        """
        training = self.training
        marks, known = [corpus.lengths, shares.topics], [training.lengths, training.shares]
        if shares.gains is not None and training.novelty is not None:
            marks.append(self._novelty_of(corpus, shares)[1])
            known.append(training.novelty)
        own_marks, known_marks = np.column_stack(marks), np.column_stack(known)
        is_free = self.has_seen(corpus) | (self.document_hashes is None)
        found = np.full(len(self.codes), NOT_FOUND)
        for place, row in enumerate(self.codes_in_training().rows):
            rows = _alike(own_marks, known_marks[row])
            rows = rows[is_free[rows]]
            in_place = [own for own in rows if _have_same_neighbours(own_marks, own, known_marks, row)]
            is_unique = len(_alike(known_marks, known_marks[row])) == len(np.unique(corpus.digests[rows])) == 1
            if len(in_place) == 1 or is_unique:
                found[place] = in_place[0] if in_place else rows[0]
                is_free[found[place]] = False
        return found

    def knowing(self, corpus: Corpus) -> Self:
        """With the digests of these, its training documents, which a file of version 2 lacks."""
        if self.training.digests is not None:
            return self
        roster = Roster.of(corpus)
        codes = replace(self.codes_in_training(), roster=roster).renewed()
        return replace(self, training=replace(self.training, digests=roster.digests), codes=codes)

    def rows_by_id(self, corpus: Corpus) -> np.ndarray:
        """Each row's place among the training documents or NOT_FOUND, for a file of version 2, which has no digests."""
        if self.is_of(corpus):
            return np.arange(len(corpus))
        places = {} if self.training.roster.is_numbered else {id: row for row, id in enumerate(self.training.ids)}
        return np.where(self.has_seen(corpus), [places.get(id, NOT_FOUND) for id in corpus.ids], NOT_FOUND)

    def without_documents(self) -> Self:
        """With only those training documents that finding the coded ones needs, for sending elsewhere."""
        training = self.training
        if training.digests is not None:
            coded = training.digests["row"][[] if training.codes is None else training.codes != NO_TOPIC]
            training = training.select(np.isin(training.digests["row"], coded))
        return replace(self, topics=replace(self.topics, token_topics=None), training=training)


def _alike(marks: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(marks[:, 0] == wanted[0])
    return rows[np.isclose(marks[rows], wanted, 1e-5, 1e-12, equal_nan=True).all(axis=1)]


def _have_same_neighbours(marks: np.ndarray, row: int, known: np.ndarray, known_row: int) -> bool:
    steps = np.arange(-min(known_row, 5), min(len(known) - known_row, 6))
    return np.allclose(marks.take(row + steps, 0, mode="clip"), known[known_row + steps], 1e-5, 1e-12, equal_nan=True)
