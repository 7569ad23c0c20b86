"""Reading a file of a person's names for topics."""

import csv
import io
import json
import re
from pathlib import Path

from topoi.cli.options import as_topic, read_pairs, read_text
from topoi.core import topic_names
from topoi.core.topic_names import topic_number
from topoi.errors import InputError
from topoi.models.base import TopicModel
from topoi.naming.key_phrases import BETWEEN_PHRASES

_TABLE_HEADER = re.compile(r"topic([,;\t])name\b")


def read_names(path: Path, model: TopicModel) -> dict[int, str]:
    """From what the report saves, a table of topics, or lines such as `3 = Space`."""
    text = read_text(path).strip()
    if header := _TABLE_HEADER.match(text):
        rows = list(csv.DictReader(io.StringIO(text, newline=""), delimiter=header[1], restval=""))
        if _has_other_words(rows, model):
            raise _of_another_model(path)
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
    strange = [topic for topic, name in new.items() if _looks_suggested(name)]
    # A person may well write "Food & drink", but hardly for most topics and in none but the model's words.
    words = {piece for word in model.vocabulary_ for piece in word.casefold().split()}
    phrased = [topic for topic, name in new.items() if _looks_like_key_phrases(name, words)]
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
    phrases = name.casefold().split(BETWEEN_PHRASES)
    return len(phrases) == 2 and words.issuperset(" ".join(phrases).split())


def _has_other_words(rows: list[dict[str, str]], model: TopicModel) -> bool:
    """Whether most topics of a table list mostly other words than the model's."""
    own = {str(topic): set(words.split(", ")) for topic, words in enumerate(model.topics()["top_words"])}
    listed = [(row["topic"], set(row["top_words"].split(", "))) for row in rows if row.get("top_words")]
    n_other = sum(len(words & own.get(topic, set())) < len(words) / 2 for topic, words in listed)
    return n_other > len(listed) / 2


def _of_another_model(path: Path) -> InputError:
    return InputError(
        f"{path} names the topics of another model. Give the model that it was saved from, "
        "or type the names in a file with lines such as: 3 = Space"
    )
