"""Keeping a person's names for topics when their model is replaced."""

import hashlib
import json

from topoi.measures.matching import SAME_TOPIC
from topoi.models import naming
from topoi.models.base import TopicModel
from topoi.models.editing import Model, rename
from topoi.selection.stability import align


def partners(old: TopicModel, new: TopicModel) -> dict[int, int]:
    """The new number of each old topic that the new model also has."""
    pairs = align(old, new).dropna()
    pairs = pairs[pairs["similarity"] >= SAME_TOPIC]
    return dict(zip(pairs["topic"].tolist(), pairs["other_topic"].tolist(), strict=True))


def carry(old: TopicModel, new: Model) -> tuple[Model, dict[int, str]]:
    """`new` with a person's names from `old` on the matching topics, and the names that found no place."""
    given = naming.given_names(old)
    if not given:
        return new, {}
    # A model that was refitted or split from the old one has its names already.
    kept = {*new.topic_names_, *(name for parents in new.parents_ for name in parents)}
    given = {topic: name for topic, name in given.items() if name not in kept}
    # A name that the person chose for the new model is their later word.
    old_seeds = {name for _, name in naming.seed_names(old)}
    taken = set(naming.given_names(new)) | {topic for topic, name in naming.seed_names(new) if name not in old_seeds}
    taken |= {topic for topic, name in enumerate(new.topic_names_) if name in old.topic_names_ and new.edits_}
    free = {topic: partner for topic, partner in partners(old, new).items() if partner not in taken}
    named = rename(new, {free[topic]: name for topic, name in given.items() if topic in free})
    return named, {topic: name for topic, name in given.items() if name not in named.topic_names_}


def as_file(model: TopicModel) -> tuple[str, bytes]:
    """A file of all the names given to a model, with their topics' words. Other contents get another file name."""
    given = naming.given_names(model)
    words = model.topics()["top_words"]
    saved = {"model": naming.model_id(model), "names": given, "words": {topic: words[topic] for topic in given}}
    content = json.dumps(saved, ensure_ascii=False, indent=1).encode(errors="backslashreplace")
    return f"names-{hashlib.sha256(content).hexdigest()[:8]}.json", content
