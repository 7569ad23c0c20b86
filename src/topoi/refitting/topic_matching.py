"""Taking a person's work to a model that did not start from theirs, by matching the topics."""

from dataclasses import replace

import numpy as np

from topoi.core import theme_level
from topoi.core.decisions.codes import NO_TOPIC, Code, Placed, renumbered
from topoi.core.decisions.edit_log import DropWords
from topoi.core.decisions.notes import Note
from topoi.core.estimator import with_fit
from topoi.core.fit import Fit
from topoi.core.topic_names import given_names
from topoi.evaluation.stability import align
from topoi.messages import counted
from topoi.metrics.topic_similarity import SAME_TOPIC
from topoi.models.base import Model, TopicModel
from topoi.text.vocabulary.lookup import holding_any


def carry(old: TopicModel, new: Model) -> tuple[Model, list[str]]:
    """`new` with the work of `old` on the topics that match, and what found no place. Its own work comes first."""
    before, fit = old.fit_, new.fit_
    numbers = _partners(old, new)
    notes = list(fit.notes)
    lost = []
    names = given_names(old)
    for topic, (note, partner) in enumerate(zip(before.notes, numbers, strict=True)):
        if topic in names and names[topic] not in _all_names(fit):
            if partner != NO_TOPIC and _may_be_renamed(fit, partner, before):
                notes[partner] = notes[partner].named(note.name)
            else:
                lost.append(f"the name {names[topic]!r}")
                numbers[topic] = partner = NO_TOPIC  # Its codes would mean something else under another name.
        if partner != NO_TOPIC:
            notes[partner] = _with_decisions(notes[partner], note)
        elif note.is_set_aside or note.seed_words or (note.is_reshaped and topic not in names):
            edit = "setting aside" if note.is_set_aside else "seed words" if note.seed_words else "merge or split"
            lost.append(f"the {edit} of {before.names[topic]!r}")

    codes = renumbered(_findable(before, fit), numbers)
    if len(codes) < len(before.codes):
        lost.append(counted(len(before.codes) - len(codes), "code"))
    coded = {code.document for code in fit.codes}
    codes = [*(code for code in codes if code.document not in coded), *fit.codes]

    dropped = [word for word in before.dropped_words if word not in fit.dropped_words]
    are_back = [word for word in dropped if holding_any(fit.vocabulary, [word], fit.recipe).any()]
    lost += [f"the dropping of {word!r}" for word in are_back]
    still_dropped = [word for word in dropped if word not in are_back]
    forms = [form for form in before.dropped_forms if form not in before.dropped_words]
    record = [*fit.record, DropWords(still_dropped, forms)] if still_dropped else fit.record
    fit = replace(fit, notes=notes, record=record)
    if before.grouping.holds_work and not fit.grouping.holds_work and new.is_additive:
        sources = np.full(len(fit.topics), NO_TOPIC)
        sources[numbers[numbers != NO_TOPIC]] = np.flatnonzero(numbers != NO_TOPIC)
        fit = theme_level.with_themes(fit, before.grouping.following(sources))
    return with_fit(new, fit.with_codes(codes)), [*lost, *_lost_themes(before, fit, numbers)]


def _lost_themes(before: Fit, fit: Fit, numbers: np.ndarray) -> list[str]:
    """The names that are gone, and the themes that a person chose whose topics are no longer all together."""
    lost = []
    for theme, name in enumerate(before.grouping.names):
        partners = numbers[before.grouping.topics_in(theme)]
        is_whole = NO_TOPIC not in partners and len(set(fit.grouping.numbers[partners])) == 1
        is_by_hand = before.grouping.is_chosen or theme in before.grouping.numbers[before.grouping.moved]
        if name and name not in fit.grouping.names:
            lost.append(f"the theme {name!r}")
        elif is_by_hand and not (is_whole and fit.grouping.holds_work):
            lost.append(f"the grouping of {before.theme_names[theme]!r}")
    return lost


def _partners(old: TopicModel, new: TopicModel) -> np.ndarray:
    """For each old topic, its number in the new model or NO_TOPIC."""
    pairs = align(old, new).dropna()
    pairs = pairs[pairs["similarity"] >= SAME_TOPIC]
    numbers = np.full(old.n_topics_, NO_TOPIC)
    numbers[pairs["topic"].tolist()] = pairs["other_topic"].tolist()
    return numbers


def _all_names(fit: Fit) -> set[str]:
    return {str(name) for note in fit.notes for name in [note.name, *note.parents] if name.by_a_person}


def _may_be_renamed(fit: Fit, topic: int, before: Fit) -> bool:
    """A name that a person chose for the new model is their later word, unless the old one had it too."""
    name = fit.notes[topic].name
    return not name.by_a_person or str(name) in before.topics.seeded


def _with_decisions(note: Note, earlier: Note) -> Note:
    seed_words = list(dict.fromkeys([*earlier.seed_words, *note.seed_words]))
    return replace(note, seed_words=seed_words, is_set_aside=note.is_set_aside or earlier.is_set_aside)


def _findable(before: Fit, fit: Fit) -> list[Code]:
    """The codes, with their documents as the new fit has them."""
    roster = fit.training.roster
    codes = before.codes
    if before.training.digests is None:  # A file of version 2, whose row numbers hold only in the same rows.
        if (before.training.ids, before.fingerprint) == (fit.training.ids, fit.fingerprint):
            return replace(before.codes_in_training(), roster=roster).renewed()
        codes = [code for code in codes if not code.document.is_numbered]
    return Placed(codes, roster, roster.find([code.document for code in codes], before.training.roster)).renewed()
