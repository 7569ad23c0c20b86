"""Suggesting names for the topics that no person or language model has named."""

from dataclasses import replace
from functools import partial

import numpy as np

from topoi.core import topic_names
from topoi.core.fit import Fit
from topoi.corpus.corpus import Corpus
from topoi.engine.executors import Threads
from topoi.naming import key_phrases, reranking
from topoi.naming.key_phrases import Phrase
from topoi.naming.name_choice import NameChooser
from topoi.naming.occurrences import Clauses
from topoi.naming.text_sample import TextSample


def renewed(
    fit: Fit,
    corpus: Corpus,
    embeddings: np.ndarray | None,
    threads: Threads,
    topics: list[int] | None = None,
    rows: np.ndarray | None = None,
) -> Fit:
    """With the phrases and suggested names that the training documents give these topics, by default all.

    `rows` says where those documents are in the corpus, if it has them in another order than the fit and `embeddings`.
    """
    topics = list(range(len(fit.topics))) if topics is None else topics
    rows = np.arange(len(corpus)) if rows is None else rows
    phrases = _phrases(fit, corpus, rows, embeddings, threads, topics)
    known = set(fit.vocabulary)
    notes = list(fit.notes)
    for topic in topics:
        # These documents say nothing of a topic that is absent from them.
        own = notes[topic].phrases if notes[topic].n_absent else phrases[topic]
        notes[topic] = replace(notes[topic], phrases=[phrase for phrase in own if known.issuperset(phrase.words)])
    chooser = replace(fit, notes=notes).name_chooser
    for topic in topics:
        name = notes[topic].name
        may_be_stale = name.origin == "suggested" and not name.is_pending and not notes[topic].n_absent
        if may_be_stale and not chooser.still_fits(name.text, topic):
            notes[topic] = topic_names.pending(notes[topic])
    return completed(replace(fit, notes=notes), chooser, [[topic] for topic in range(len(notes))])


def completed(fit: Fit, chooser: NameChooser, members: list[list[int]]) -> Fit:
    """With a suggestion for each name that is pending. `members` lists the chooser's topics that are in each."""
    unnamed = [topic for topic, note in enumerate(fit.notes) if note.name.is_pending]
    in_use = [note.name.text for note in fit.notes if not note.name.is_pending]
    notes = list(fit.notes)
    for topic, text in zip(unnamed, chooser.names([members[topic] for topic in unnamed], in_use), strict=True):
        notes[topic] = notes[topic].named(replace(notes[topic].name, text=text))
    return replace(fit, notes=notes)


def _phrases(
    fit: Fit, corpus: Corpus, rows: np.ndarray, embeddings: np.ndarray | None, threads: Threads, topics: list[int]
) -> list[list[Phrase]]:
    """For every topic, though the sample is drawn for those listed."""
    if corpus.texts is None or corpus.recipe is None:
        return [[] for _ in fit.notes]
    sample = TextSample.of(corpus, rows, fit.training.shares, topics)
    clauses = Clauses.of(sample.texts, corpus.recipe, fit.vocabulary)
    phrases = key_phrases.found(sample, clauses, fit.topics.topic_word, fit.topics.shares)
    if embeddings is None or fit.embedder is None or fit.embedder.encoder is None:
        return phrases
    wanted = [own if topic in topics else [] for topic, own in enumerate(phrases)]
    encode = partial(fit.embedder.of_texts, threads=threads)
    return reranking.by_meaning(wanted, sample.shares, embeddings[sample.places], encode)
