"""Names for themes, which are groups of topics."""

from itertools import chain, count

from topoi.naming.name_choice import MOST_ITEMS, NameChooser


def completed(
    given: list[str],
    themes: list[list[int]],
    topic_names: list[str],
    in_use: list[bool],
    is_persons: list[bool],
    chooser: NameChooser,
) -> list[str]:
    """A distinct name for each theme: the one given, its topics' own names, or one that covers its topics.

    A topic that is not `in_use` has no say, unless its theme has no other.
    """
    names = {theme: name for theme, name in enumerate(given) if name}
    speaking = [[topic for topic in topics if in_use[topic]] or topics for topics in themes]
    taken = set(names.values())
    for theme, topics in enumerate(speaking):
        own = sorted((topic for topic in topics if is_persons[topic]), key=lambda topic: -chooser.shares[topic])
        is_mostly_named = bool(own) and 2 * chooser.shares[own].sum() >= chooser.shares[topics].sum()
        if (len(topics) == 1 or is_mostly_named) and theme not in names:
            listed = dict.fromkeys(topic_names[topic] for topic in (own or topics)[:MOST_ITEMS])
            names[theme] = _unlike(", ".join(listed), taken)
            taken.add(names[theme])
    unnamed = [theme for theme in range(len(themes)) if theme not in names]
    suggested = chooser.names([speaking[theme] for theme in unnamed], list(names.values()))
    names |= zip(unnamed, suggested, strict=True)
    return [names[theme] for theme in range(len(themes))]


def _unlike(name: str, taken: set[str]) -> str:
    """A person may give two topics one name."""
    numbered = (f"{name} ({number})" for number in count(2))
    return next(own for own in chain([name], numbered) if own not in taken)
