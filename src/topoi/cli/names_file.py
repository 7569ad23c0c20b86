"""Reading a file of a person's names for topics or themes."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterable
from pathlib import Path

from topoi.cli.options import as_topic, read_pairs, read_text
from topoi.core import topic_names
from topoi.core.theme_level import theme_number
from topoi.core.topic_names import topic_number
from topoi.errors import InputError
from topoi.models.base import TopicModel
from topoi.naming.key_phrases import BETWEEN_PHRASES
from topoi.naming.name_choice import BETWEEN_ITEMS
from topoi.results.name_tables import known_theme_names
from topoi.results.table_files import as_typed

logger = logging.getLogger(__name__)


def read_names(paths: Iterable[Path], model: TopicModel) -> tuple[dict[int, str], dict[int, str]]:
    """Those of topics, and those of themes."""
    of_topics: dict[int, str] = {}
    of_themes: dict[int, str] = {}
    for path in paths:
        text = read_text(path).strip()
        if (rows := _rows(text, "theme")) is not None:
            of_themes |= _theme_names(rows, model, path)
        else:
            of_topics |= _topic_names(text, model, path)
    return of_topics, of_themes


def _rows(text: str, first_column: str) -> list[dict[str, str]] | None:
    """Those of a table that starts with this column and `name`, if the text is one."""
    header = re.match(rf"{first_column}([,;\t])name\b", text)
    return header and list(csv.DictReader(io.StringIO(text, newline=""), delimiter=header[1], restval=""))


def _theme_names(rows: list[dict[str, str]], model: TopicModel, path: Path) -> dict[int, str]:
    """The names that a person typed. A theme's topics tell that the table is of this model."""
    fit = model.fit_
    known = known_theme_names(model)
    names = {}
    for row in rows:
        if not row["theme"]:
            continue
        theme = theme_number(fit, as_topic(row["theme"]))
        if "topics" in row and sorted(map(int, re.findall(r"\d+", row["topics"]))) != fit.grouping.topics_in(theme):
            raise InputError(
                f"In {path}, theme {theme} has other topics than in the model. Give the model that it was saved from, "
                "or use --name-theme for names and --move for topics."
            )
        name = as_typed(row["name"]).strip()
        if name and name not in known[theme]:
            names[theme] = name
    return names


def _topic_names(text: str, model: TopicModel, path: Path) -> dict[int, str]:
    """From what the report saves, a table of topics, or lines such as `3 = Space`."""
    if (rows := _rows(text, "topic")) is not None:
        if _has_other_words(rows, model):
            raise _of_another_model(path)
        if _has_other_themes(rows, model):
            logger.warning(
                "%s has other themes than the model. Only its names are read. Make the same moves with --move.", path
            )
        return _changed({row["topic"]: row["name"] for row in rows if row["topic"]}, model, path)
    if not text.startswith("{"):
        return _by_number(read_pairs(path, "=", "3 = Space"), model)
    try:
        saved = json.loads(text)
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON ({error}). Save the names again.") from error
    has_id = isinstance(saved.get("names"), dict)
    names = saved["names"] if has_id else saved
    if not all(isinstance(name, str) for name in names.values()):
        raise InputError(f'{path} must give a text for each topic, as in {{"3": "Space"}}. Mend it.')
    if not has_id:
        return _changed(names, model, path)
    if saved.get("model") != topic_names.model_id(model):
        raise _of_another_model(path)
    return _by_number(names, model)


def _by_number(names: dict[str, str], model: TopicModel) -> dict[int, str]:
    """A blank is no name, and must not wipe one out."""
    return {topic_number(model, as_topic(topic)): name for topic, name in names.items() if name.strip()}


def _changed(listed: dict[str, str], model: TopicModel, path: Path) -> dict[int, str]:
    """A person's names, out of a list that has suggested ones too. Only those tell which model it is of."""
    if any(topic.isdecimal() and int(topic) >= model.n_topics_ for topic in listed):
        raise _of_another_model(path)
    names = _by_number(listed, model)
    suggested = [set(note.offered) for note in model.fit_.notes]
    for name, topic in model.fit_.topics.seeded.items():
        suggested[topic].add(name)
    changed = {topic: name for topic, name in names.items() if name not in suggested[topic]}
    n_agreeing = len(names) - len(changed)
    new = {topic: name for topic, name in changed.items() if name != model.topic_names_[topic]}
    offered = set().union(*(note.offered for note in model.fit_.notes))
    strange = [topic for topic, name in new.items() if _looks_suggested(name)]
    # A person may well write "Food & drink", but hardly for most topics and in none but the model's words.
    words = {piece for word in model.vocabulary_ for piece in word.casefold().split()}
    phrased = [topic for topic, name in new.items() if _looks_like_key_phrases(name, words)]
    phrased += [topic for topic, name in new.items() if name in offered and topic not in phrased]  # To another topic.
    if len(phrased) > max(model.n_topics_ / 2, 1):
        strange += phrased
    if (
        len(strange) > n_agreeing
        or (n_agreeing and len(listed) < model.n_topics_ and strange)
        or set().union(*suggested).intersection(changed[topic] for topic in strange)
        or topic_names.given_names(model).keys() & strange
    ):
        raise _of_another_model(path)
    return changed


def _looks_suggested(name: str) -> bool:
    return name.count(" / ") == 2 and name == name.lower()


def _looks_like_key_phrases(name: str, words: set[str]) -> bool:
    phrases = re.split(f"{BETWEEN_PHRASES}|{BETWEEN_ITEMS.pattern}", name.casefold())
    return len(phrases) > 1 and words.issuperset(" ".join(phrases).split())


def _has_other_words(rows: list[dict[str, str]], model: TopicModel) -> bool:
    """Whether most topics of a table list mostly other words than the model's."""
    own = {str(topic): set(words.split(", ")) for topic, words in enumerate(model.topics()["top_words"])}
    listed = [(row["topic"], set(row["top_words"].split(", "))) for row in rows if row.get("top_words")]
    n_other = sum(len(words & own.get(topic, set())) < len(words) / 2 for topic, words in listed)
    return n_other > len(listed) / 2


def _has_other_themes(rows: list[dict[str, str]], model: TopicModel) -> bool:
    own = {str(topic): str(theme) for topic, theme in enumerate(model.fit_.grouping.numbers)}
    return any(row["theme"] != own.get(row["topic"]) for row in rows if row.get("theme"))


def _of_another_model(path: Path) -> InputError:
    return InputError(
        f"{path} names the topics of another model. Give the model that it was saved from, "
        "or type the names in a file with lines such as: 3 = Space"
    )
