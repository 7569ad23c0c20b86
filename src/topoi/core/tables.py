"""The two tables that every model gives."""

import numpy as np
import pandas as pd

from topoi.core.decisions.codes import NO_TOPIC
from topoi.core.decisions.notes import Note
from topoi.core.fit import Fit
from topoi.core.printing import TopicTable
from topoi.core.shares import Scored
from topoi.corpus.statuses import STATUSES
from topoi.storage.scratch import is_mapped

LEADING_COLUMNS = (("topic", "name", "share"), ("runner_up", "runner_up_name", "runner_up_share"))
LEAST_RUNNER_UP = 0.05
LEAST_BESIDE_JUNK = 0.15  # A document with less of every other topic is junk, and has none.


def topic_columns(n_topics: int) -> list[str]:
    return [f"topic_{topic}" for topic in range(n_topics)]


def topics(fit: Fit, words: list[list[str]], flags: list[str]) -> pd.DataFrame:
    return TopicTable(
        {
            "topic": range(len(fit.topics)),
            "name": fit.names,
            "share": fit.topics.shares,
            "top_words": [", ".join(row) for row in words],
            "flags": flags,
            "theme": fit.grouping.numbers,
        }
    )


def themes(fit: Fit) -> pd.DataFrame:
    numbers = range(len(fit.grouping))
    shares = np.bincount(fit.grouping.numbers, fit.topics.shares)
    members = list(map(fit.grouping.topics_in, numbers))
    return TopicTable({"theme": numbers, "name": fit.theme_names, "share": shares, "topics": members})


def with_own_flags(flags: list[str], fit: Fit) -> list[str]:
    """What a user needs to know of a topic comes in place of what is wrong with it."""
    in_use = set(largest_topics(fit.training.shares)[fit.training.lengths > 0]) if fit.topics.seeded else set()
    unsupported = set(fit.topics.seeded.values()) - in_use
    return [
        "set aside" if note.is_set_aside else "no support" if topic in unsupported else flag
        for topic, (flag, note) in enumerate(zip(flags, fit.notes, strict=True))
    ]


def documents(scored: Scored, fit: Fit) -> pd.DataFrame:
    """Under the index of the user's frame, so that the two can be joined."""
    facts = pd.DataFrame({"id": scored.ids, "status": scored.statuses, "n_words": scored.lengths})
    if scored.sources is not None:
        facts.insert(1, "source", scored.sources)
    topics, shares = leading_topics(scored, fit.notes)
    for place, headings in enumerate(LEADING_COLUMNS):
        wanted = topics[:, place] != NO_TOPIC
        facts[headings[0]] = pd.Series(topics[:, place], dtype="Int64").where(wanted)
        facts[headings[1]] = pd.Series(np.array(fit.names, object)[topics[:, place]], dtype="str").where(wanted)
        facts[headings[2]] = pd.Series(shares[:, place]).where(wanted)
    own_themes = fit.grouping.numbers[topics[:, 0]]
    has_topic = topics[:, 0] != NO_TOPIC
    facts["theme"] = pd.Series(own_themes, dtype="Int64").where(has_topic)
    facts["theme_name"] = pd.Series(np.array(fit.theme_names, object)[own_themes], dtype="str").where(has_topic)
    facts["n_unknown"] = 0 if scored.n_unknown is None else scored.n_unknown
    facts["novelty"] = np.nan if scored.novelty is None else scored.novelty
    if scored.codes is not None:
        facts["is_coded"] = scored.codes != NO_TOPIC
    columns = topic_columns(scored.shares.shape[1])
    every_share = pd.DataFrame(scored.shares, columns=columns, copy=not is_mapped(scored.shares))
    return with_index(pd.concat([facts, every_share], axis=1), scored.index)


def leading_topics(scored: Scored, notes: list[Note]) -> tuple[np.ndarray, np.ndarray]:
    """Each document's topic and its runner-up, or NO_TOPIC where it has none, and their shares."""
    junk = [topic for topic, note in enumerate(notes) if note.is_set_aside]
    codes = np.full(len(scored.ids), NO_TOPIC) if scored.codes is None else scored.codes
    topics = np.zeros((len(codes), 2), int)
    shares = np.zeros((len(codes), 2))
    for rows in np.array_split(np.arange(len(codes)), scored.shares.size // 10**6 + 1):
        left = scored.shares[rows]
        sizes = np.abs(left)
        sizes[:, junk] = 0
        for place, given in enumerate([codes[rows], np.full(len(rows), NO_TOPIC)]):
            cells = np.arange(len(rows)), np.where(given == NO_TOPIC, sizes.argmax(axis=1), given)
            topics[rows, place] = cells[1]
            shares[rows, place] = np.where((given == NO_TOPIC) & (sizes[cells] == 0), 0, left[cells])
            sizes[cells] = 0
    has_words = np.array(scored.statuses, object) == "ok"
    has_evidence = has_words if scored.is_labelled is None else has_words | scored.is_labelled
    has_topic = has_evidence & (abs(shares[:, 0]) >= (LEAST_BESIDE_JUNK if junk else 0)) | (codes != NO_TOPIC)
    has_second = has_words & has_topic & (abs(shares[:, 1]) >= LEAST_RUNNER_UP)
    return np.where(np.column_stack([has_topic, has_second]), topics, NO_TOPIC), shares


def with_index(table: pd.DataFrame, index: pd.Index | None) -> pd.DataFrame:
    return table if index is None else table.set_axis(index)


def largest_topics(shares: np.ndarray) -> np.ndarray:
    """For LSA, that is the coordinate furthest from zero."""
    return np.concatenate([np.abs(part).argmax(axis=1) for part in np.array_split(shares, shares.size // 10**6 + 1)])


def by_source(scored: Scored) -> Scored:
    """The documents that any passages came from. Passages weigh as their words."""
    sources = scored.sources
    if sources is None:
        return scored
    starts = scored.roster.bounds[:-1].tolist()
    lengths = np.add.reduceat(scored.lengths, starts)
    has_words = np.repeat(lengths > 0, np.diff([*starts, len(sources)]))
    weights = np.where(has_words, scored.lengths, 1)
    sums = np.add.reduceat(scored.shares * weights[:, None], starts)
    best_statuses = np.minimum.reduceat(list(map(STATUSES.index, scored.statuses)), starts)
    novelty = None
    if scored.novelty is not None:  # Passages with no novelty have no weight.
        by_passage = pd.Series(scored.novelty)
        novelty = by_passage.groupby(np.repeat(starts, np.diff([*starts, len(sources)]))).mean().to_numpy()
    codes = None
    if scored.codes is not None:  # A document has the code that all its passages have.
        least = np.minimum.reduceat(scored.codes, starts)
        codes = np.where(least == np.maximum.reduceat(scored.codes, starts), least, NO_TOPIC)
    return Scored(
        ids=[sources[row] for row in starts],
        statuses=[STATUSES[code] for code in best_statuses],
        lengths=lengths,
        shares=sums / np.add.reduceat(weights, starts)[:, None],
        index=None if scored.index is None else scored.index[starts],
        n_unknown=None if scored.n_unknown is None else np.add.reduceat(scored.n_unknown, starts),
        novelty=novelty,
        codes=codes,
        is_labelled=None if scored.is_labelled is None else scored.is_labelled[starts],
    )
