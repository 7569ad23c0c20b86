"""Choosing a model's themes by hand, and naming them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from topoi import checks
from topoi.core import theme_level
from topoi.core.decisions.edit_log import GroupTopics, NameThemes
from topoi.core.decisions.themes import Themes
from topoi.core.estimator import with_fit
from topoi.core.fit import Fit
from topoi.core.topic_names import Topic, topic_number
from topoi.editing.merging import require_additive
from topoi.models.base import Model, TopicModel


def group_topics(model: Model, themes: int | Mapping[Topic, Iterable[int | str]]) -> Model:
    """Choose how many themes there are, or move topics into a theme. The topics themselves do not change.

    Args:
        model: A fitted model of any kind but LSA. It is not changed.
        themes: A number of themes, into which all topics are grouped anew. A name that you gave a theme goes to the new
            one that has most of it. Or a mapping from themes to the topics, by number or name, that move into each. A
            theme is given by its number or name, and a name that no theme has makes a new one. Other topics stay where
            they are. A theme that is left empty is removed, and later ones move up.

    Returns:
        A copy of the model with those themes.

    Example:
        >>> model = topoi.LDA(3).fit(topoi.example_corpus())
        >>> len(topoi.group_topics(model, 2).themes())
        2
        >>> service = model.predict(["A late parcel.", "A refund from support."]).tolist()
        >>> grouped = topoi.group_topics(model, {"Service": service})
        >>> grouped.documents(["The courier was rude."])["theme_name"].tolist()
        ['Service']
    """
    require_additive(model, "Group")
    fit = model.fit_
    if isinstance(themes, Mapping):
        if not themes:
            return with_fit(model, fit)
        keys = [_as_written(fit, key) if isinstance(key, str) else theme_level.theme_number(fit, key) for key in themes]
        groups = [_topic_numbers(model, topics) for topics in themes.values()]
        checks.distinct("theme", keys)
        checks.distinct("topic", [topic for topics in groups for topic in topics])
        edit = GroupTopics(None, keys, groups)
        grouped = _moved(fit, edit)
    else:
        n_themes = checks.whole_number("themes, if not a mapping from themes to topics,", themes, 1)
        checks.require(n_themes <= len(fit.topics), f"There are only {len(fit.topics)} topics. Ask for fewer themes.")
        edit = GroupTopics(n_themes)
        grouped = _regrouped(fit, n_themes)
    return with_fit(model, replace(fit, themes=grouped, record=[*fit.record, edit]))


def name_themes(model: Model, names: Mapping[Topic, str]) -> Model:
    """Give themes your own names.

    Args:
        model: A fitted model of any kind but LSA. It is not changed.
        names: New names, by each theme's number or present name. An empty name brings back the suggested one.

    Returns:
        A copy of the model with the new names. They stay through later edits and refits.

    Example:
        >>> model = topoi.group_topics(topoi.LDA(3).fit(topoi.example_corpus()), 2)
        >>> topoi.name_themes(model, {0: "Main concerns"}).themes()["name"][0]
        'Main concerns'
    """
    require_additive(model, "Group")
    fit = model.fit_
    checks.require(isinstance(names, Mapping), 'names must be a mapping from themes to names, such as {0: "Staff"}.')
    given = {theme_level.theme_number(fit, theme): _name(name) for theme, name in names.items()}
    if not given:
        return with_fit(model, fit)
    renamed = [given.get(theme, name) for theme, name in enumerate(fit.grouping.names)]
    checks.distinct("name", filter(None, renamed))
    edit = NameThemes(list(given), list(given.values()))
    return with_fit(model, replace(fit, themes=replace(fit.grouping, names=renamed), record=[*fit.record, edit]))


def _topic_numbers(model: TopicModel, topics: Iterable[int | str]) -> list[int]:
    numbers = [topic_number(model, topic) for topic in checks.as_list("A theme's topics", topics)]
    checks.require(numbers, "A theme needs at least one topic. Give one, or leave the theme out.")
    return numbers


def _name(name: object) -> str:
    checks.require(isinstance(name, str), f"A theme's name must be text; got {name!r}.")
    return str(name).strip()


def _as_written(fit: Fit, name: str) -> str:
    """A theme's name that differs from this only in capitals, if there is one."""
    name = _name(name)
    alike = [own for own in fit.theme_names if own.casefold() == name.casefold()]
    return name if name in alike or not alike else alike[0]


def _moved(fit: Fit, edit: GroupTopics) -> Themes:
    checks.require("" not in edit.themes, "A theme's name cannot be empty. Give a name, or the theme's number.")
    before = fit.grouping
    known = [key for key in edit.themes if isinstance(key, int) or key in fit.theme_names]
    targets = {key: theme_level.theme_number(fit, key) for key in known}
    moved = {topic for topics in edit.groups for topic in topics}
    numbers = before.numbers.copy()
    names = dict(enumerate(before.names))
    for key, topics in zip(edit.themes, edit.groups, strict=True):
        if key not in targets:
            # A new theme takes the place of one that it empties, so that the others keep their numbers.
            emptied = {theme for theme in before.numbers[topics].tolist() if moved >= set(before.topics_in(theme))}
            targets[key] = min(emptied - set(targets.values()), default=len(names))
        if isinstance(key, str):
            names[targets[key]] = key
        numbers[topics] = targets[key]
    return replace(before, names=list(names.values()), moved=sorted({*before.moved, *moved})).having(numbers)


def _regrouped(fit: Fit, n_themes: int) -> Themes:
    numbers = theme_level.found(fit, n_themes)
    names: list[list[str]] = [[] for _ in range(n_themes)]
    for theme, name in enumerate(fit.grouping.names):
        if name:
            topics = fit.grouping.topics_in(theme)
            names[np.bincount(numbers[topics], fit.topics.shares[topics] + 1e-12).argmax()].append(name)
    return Themes(numbers, [" + ".join(own) for own in names], is_chosen=True)
