"""Which parts of a model are a person's work."""

import numpy as np

from topoi.core.decisions.codes import NO_TOPIC
from topoi.core.fit import Fit
from topoi.core.topic_names import given_names
from topoi.messages import counted
from topoi.models.base import TopicModel


def topics_with_work(fit: Fit) -> list[int]:
    """Those that are named, coded, seeded or set aside, and the largest of each theme that a person has named."""
    held = {code.topic for code in fit.codes} | set(fit.topics.seeded.values())
    held |= {_largest_in(fit, theme) for theme, name in enumerate(fit.grouping.names) if name}
    return [topic for topic, note in enumerate(fit.notes) if topic in held or note.is_decided]


def topics_shaped_by_hand(fit: Fit) -> list[int]:
    """Those with work, and those that a person merged, split or moved to a theme."""
    reshaped = [topic for topic, note in enumerate(fit.notes) if note.is_reshaped]
    return sorted({*topics_with_work(fit), *reshaped, *fit.grouping.moved})


def theme_holders(fit: Fit, kept: list[int]) -> list[int]:
    """For each theme of a person's that has none of the topics `kept`, its largest. The largest themes come first."""
    themes = np.setdiff1d(np.flatnonzero(fit.grouping.are_decided), fit.grouping.numbers[kept])
    shares = np.bincount(fit.grouping.numbers, fit.topics.shares)
    return [_largest_in(fit, theme) for theme in sorted(themes, key=lambda theme: -shares[theme])]


def _largest_in(fit: Fit, theme: int) -> int:
    return max(fit.grouping.topics_in(theme), key=lambda topic: fit.topics.shares[topic])


def described(model: TopicModel) -> str:
    """Such as "3 names, 1 code". It is empty if the same settings and documents would lose nothing."""
    fit = model.fit_
    numbers = {
        "name": len(given_names(model)),
        "code": sum(code.topic != NO_TOPIC for code in fit.codes),
        "dropped word": len(fit.dropped_words),
        "seed word": sum(len(note.seed_words) for note in fit.notes),
        "set-aside topic": sum(note.is_set_aside for note in fit.notes),
        "merged or split topic": sum(note.is_reshaped for note in fit.notes),
        "theme": int(fit.grouping.are_decided.sum()),
    }
    return ", ".join(counted(number, kind) for kind, number in numbers.items() if number)
