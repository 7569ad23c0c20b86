"""The data that a page's script reads: its shape, and how it is written into the page and changed there."""

import json
import re
from collections.abc import Mapping
from typing import TypeAlias, TypedDict

import numpy as np

from topoi.core.topic_names import model_id
from topoi.models.base import TopicModel
from topoi.report.charts import Chart
from topoi.report.shown_words import ShownWords

_ELEMENT = re.compile(rb'<script id="data" type="application/json">([^<]*)</script>')
_SOME_DOCUMENTS = re.compile(rb'"documents":\[[^\]]')

ByTopic: TypeAlias = list[tuple[int, float]]  # Topics with a value, largest first.


class Largest(TypedDict):
    """The few largest topics of each of many rows, one row after another."""

    n_each: int
    topics: list[int]
    thousandths: list[int]


class Topic(TypedDict):
    share: float
    flags: str
    npmi: float
    exclusivity: float
    similar: ByTopic
    together: ByTopic
    place: tuple[float, float]  # On the map.
    name: str
    named_by: str  # The language model that wrote the name and the description, if one did.
    description: str
    top_words: str
    words: list[tuple[str, float, float]]  # Each with its probability and lift.
    # What follows is empty on a page without documents.
    n_rows: int | None
    means: list[float | None]  # One for each of the page's `measures`.
    trend: str
    typical: list[int]  # Rows of the catalogue.
    charts: list[Chart]


class Theme(TypedDict):
    name: str
    share: float
    topics: list[int]
    # What follows is empty on a page without documents.
    means: list[float | None]
    trend: str


class Vocabulary(TypedDict):
    words: list[str]
    topics: Largest  # p(z | w).
    background: list[float]  # Each word's probability there, against that among the topics.
    forms: str  # A line for each word, with spaces between its forms.
    language: str


class FitSummary(TypedDict):
    ending: str
    scores: list[tuple[str, str]]
    priors: list[tuple[str, str]]
    charts: list[Chart]
    choice: tuple[str, str] | None  # A heading and the reason.
    choice_charts: list[Chart]
    edits: list[str]
    settings: list[tuple[str, str]]


class Block(TypedDict):
    first: int  # Row.
    packed: str


class PageData(TypedDict):
    model: str
    corpus: str
    cleaning: str
    background: tuple[float, str] | None  # Its share and its words.
    topics: list[Topic]
    themes: list[Theme]  # Empty if there is no second level.
    tree: list[tuple[int, int, float]]  # Each join's two nodes and their distance. Joins are numbered after topics.
    measures: list[str]
    vocabulary: Vocabulary
    prior: Mapping[str, object] | None
    fit: FitSummary
    holds: str  # What the page gives away, and any sampling.
    # Only a report has these: the workbench serves them.
    catalogue: str | None
    documents: list[Block]


def encode(data: object) -> str:
    """With no `<` in it, the data cannot end its script element."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def renamed(page: bytes, model: TopicModel, names: dict[int, str]) -> bytes | None:
    """Names are changed in the page's data, since a new report would need the documents. None for another model's."""
    found = _ELEMENT.search(page)
    if found is None:
        return None
    data: PageData = json.loads(found[1])
    if data.get("model") != model_id(model):
        return None
    rename(data, names)
    # A page of 0.2.0 has no themes, and one that was written before they were regrouped has others.
    if [theme["topics"] for theme in data.get("themes", [])] == model.themes()["topics"].tolist():
        rename_themes(data, _shown_in(data, model).theme_names)
    encoded = encode(data).encode(errors="replace")
    return page[: found.start(1)] + encoded + page[found.end(1) :]


def has_documents(page: bytes) -> bool:
    found = _ELEMENT.search(page)
    return found is not None and _SOME_DOCUMENTS.search(found[1]) is not None


def rename(data: PageData, names: Mapping[int, str]) -> None:
    for topic, name in names.items():
        if name != data["topics"][topic]["name"]:
            data["topics"][topic].update({"name": name, "named_by": "", "description": ""})


def rename_themes(data: PageData, names: list[str]) -> None:
    data["themes"] = [{**theme, "name": names[number]} for number, theme in enumerate(data["themes"])]


def _shown_in(data: PageData, model: TopicModel) -> ShownWords:
    """A page without documents gains no word that it did not have."""
    if data["documents"]:
        return ShownWords.in_full(model)
    words = set(data["vocabulary"]["words"])
    return ShownWords.only(model, np.flatnonzero([word in words for word in model.vocabulary_]))


def largest_of(shares: np.ndarray, n_each: int) -> Largest:
    n_each = min(n_each, shares.shape[1])
    found: Largest = {"n_each": n_each, "topics": [], "thousandths": []}
    for part in np.array_split(shares, shares.size // 10**6 + 1):
        top = np.argpartition(-part, n_each - 1, axis=1)[:, :n_each]
        top = np.take_along_axis(top, np.argsort(-np.take_along_axis(part, top, 1), kind="stable"), 1)
        found["topics"] += top.ravel().tolist()
        found["thousandths"] += thousandths(np.take_along_axis(part, top, 1).ravel())
    return found


def thousandths(shares: np.ndarray) -> list[int]:
    """Whole numbers are short in JSON. What is not known is -1."""
    return np.nan_to_num(1000 * shares, nan=-1).round().astype(int).tolist()
