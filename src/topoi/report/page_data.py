"""The data that a page's script reads: its shape, and how it is written into the page and changed there."""

import json
import re
from collections.abc import Mapping
from typing import TypeAlias, TypedDict

from topoi.models.base import TopicModel
from topoi.models.naming import model_id
from topoi.report.charts import Chart, rename_on_map

_ELEMENT = re.compile(rb'<script id="data" type="application/json">([^<]*)</script>')

ByTopic: TypeAlias = list[list[float]]  # Pairs of a topic and a value, largest first.
Piece: TypeAlias = str | tuple[str, int | None, str]  # Plain text, or a known word's text, any topic, and word.


class Excerpt(TypedDict):
    id: str
    length: int
    shares: ByTopic
    fields: list[list[str]]  # Pairs of a column and its value.
    pieces: list[Piece]
    whole: bool


class Topic(TypedDict):
    share: float
    flags: str
    npmi: float
    exclusivity: float
    similar: ByTopic
    together: ByTopic
    name: str
    named_by: str  # The language model that wrote the name and the description, if one did.
    description: str
    top_words: str
    words: list[tuple[str, float, float]]  # Each with its probability and lift.
    typical: list[int]  # Positions among the excerpts.
    charts: list[tuple[str, Chart]]  # Each under its title.


class Charts(TypedDict):
    map: Chart
    words: Chart
    points: Chart
    density: Chart
    fit: list[Chart]
    choice: list[Chart]


class PageData(TypedDict):
    model: str
    topics: list[Topic]
    documents: list[Excerpt]
    vocabulary: list[tuple[str, ByTopic]]
    points: list[ByTopic]
    prior: Mapping[str, object] | None
    charts: Charts
    notes: list[str]  # One for each of a topic's charts.


def encode(data: PageData) -> str:
    """With no `<` in it, the data cannot end its script element."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def renamed(page: bytes, model: TopicModel, names: dict[int, str]) -> bytes | None:
    """Names are changed in the page's data, since a new report would need the documents. None for another model's."""
    found = _ELEMENT.search(page)
    if found is None:
        return None
    data: PageData = json.loads(found[1])
    if not _is_of(data, model):
        return None
    for topic, name in names.items():
        if name != data["topics"][topic]["name"]:
            data["topics"][topic].update({"name": name, "named_by": "", "description": ""})
        rename_on_map(data["charts"]["map"], topic, name)
    encoded = encode(data).encode(errors="replace")
    return page[: found.start(1)] + encoded + page[found.end(1) :]


def _is_of(data: PageData, model: TopicModel) -> bool:
    """A page from before pages named their model is known by its words."""
    if data.get("model") is not None:
        return data["model"] == model_id(model)
    top_words = [topic["top_words"] for topic in data["topics"]]
    return bool(top_words == model.topics()["top_words"].tolist())
