"""Replacing a model file that holds a person's work, by a model that did not start from it."""

import hashlib
import json
import logging
from pathlib import Path

from topoi.core import topic_names
from topoi.messages import some
from topoi.models import registry
from topoi.models.base import TopicModel
from topoi.refitting import topic_matching, user_work
from topoi.results import outputs
from topoi.storage.output_record import Kind

logger = logging.getLogger(__name__)


def model_with_work(path: Path) -> TopicModel | None:
    """The model in a file, if there is one and replacing it could lose something."""
    model = registry.load(path) if path.exists() else None
    return model if model is not None and user_work.described(model) else None


def announce(earlier: TopicModel, path: Path) -> None:
    if not user_work.topics_with_work(earlier.fit_):
        return
    logger.warning(
        "%s holds your work (%s), which this fit cannot start from. It goes to the topics that match. "
        "If any of it finds no place, that model is kept beside the new one. "
        "To keep all of it, use --from %s in place of the settings for a new model.",
        path,
        user_work.described(earlier),
        path,
    )


def with_work_of(earlier: TopicModel | None, model: TopicModel, path: Path) -> TopicModel:
    """The model with the work of the one at `path`. If any of that finds no place, a copy of the file is kept."""
    if earlier is None:
        return model
    model, lost = topic_matching.carry(earlier, model)
    if lost:
        copy = _keep(path, f"{path.stem}-earlier", ".topoi", path.read_bytes(), "model")
        logger.warning("No topic now takes %s. The earlier model is kept as %s", some(lost, 20), copy)
    if lost and topic_names.given_names(earlier):
        logger.warning("Your names are saved in %s", _keep(path, "names", ".json", _names_file(earlier), "names"))
    return model


def _names_file(model: TopicModel) -> bytes:
    given = topic_names.given_names(model)
    words = model.topics()["top_words"]
    saved = {"model": topic_names.model_id(model), "names": given, "words": {topic: words[topic] for topic in given}}
    return json.dumps(saved, ensure_ascii=False, indent=1).encode(errors="backslashreplace")


def _keep(beside: Path, stem: str, suffix: str, content: bytes, kind: Kind) -> Path:
    """Other contents get another name."""
    path = beside.with_name(f"{stem}-{hashlib.sha256(content).hexdigest()[:8]}{suffix}")
    while path.exists() and path.read_bytes() != content:
        path = path.with_stem(f"{path.stem}_")
    outputs.write({path: outputs.of_bytes(content, kind)})
    return path
