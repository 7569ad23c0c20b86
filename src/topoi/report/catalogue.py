"""What a page knows of each document but its text: enough to filter, sort and map them all in the browser."""

from typing import TypedDict

import numpy as np

from topoi.core import tables
from topoi.core.decisions.codes import NO_TOPIC
from topoi.core.shares import Scored
from topoi.corpus.corpus import Corpus
from topoi.explore.scored_corpus import View
from topoi.metadata.facets import Facet, Facets, as_text
from topoi.report.page_data import Largest, largest_of, thousandths
from topoi.text.noise.markup import without_entities

N_SHARES = 5
MOST_FIELDS = 50
FIELD_WIDTH = 1000


class Filter(TypedDict):
    column: str
    labels: list[str]
    codes: list[int]


class Catalogue(TypedDict):
    """Columns, with an entry for each document or passage."""

    unit: str
    n_in_corpus: int
    ids: list[str]
    runs: list[int]  # Passages that follow each other in a document have the same number.
    lengths: list[int]
    topic: list[int]
    coded: list[int]  # Rows.
    shares: Largest
    background: list[int]
    novelty: list[int]
    order_in_time: list[int]
    period: Filter | None
    groups: list[Filter]
    fields: list[str]


class Records(TypedDict):
    texts: list[str]
    fields: list[tuple[str, ...]]


def catalogue_of(view: View, scored: Scored, facets: Facets, rows: np.ndarray, n_in_corpus: int) -> Catalogue:
    corpus = view.corpus
    unknown = np.full(len(corpus), np.nan)
    is_new_run = (np.diff(rows, prepend=-2) > 1) | (np.diff(corpus.source_numbers[rows], prepend=-1) != 0)

    def as_filter(facet: Facet) -> Filter:
        return {"column": facet.column, "labels": facet.labels, "codes": facet.codes[rows].tolist()}

    return {
        "unit": "document" if corpus.sources is None else "passage",
        "n_in_corpus": n_in_corpus,
        "ids": [str(corpus.ids[row]) for row in rows],
        "runs": np.cumsum(is_new_run).tolist(),
        "lengths": corpus.lengths[rows].round().astype(int).tolist(),
        "topic": tables.leading_topics(scored, view.model.fit_.notes)[0][rows, 0].tolist(),
        "coded": [] if scored.codes is None else np.flatnonzero(scored.codes[rows] != NO_TOPIC).tolist(),
        "shares": largest_of(view.shares[rows] * view.usable[rows, None], N_SHARES),
        "background": [] if view.background_shares is None else thousandths(view.background_shares[rows]),
        "novelty": thousandths((unknown if scored.novelty is None else scored.novelty)[rows]),
        "order_in_time": facets.time.order[rows].tolist() if facets.time else [],
        "period": as_filter(facets.time) if facets.time else None,
        "groups": list(map(as_filter, facets.groups)),
        "fields": corpus.metadata.columns[:MOST_FIELDS].tolist(),
    }


def records_of(corpus: Corpus, rows: np.ndarray) -> Records:
    """What the reader shows."""
    columns = [as_text(column).tolist() for _, column in corpus.metadata.iloc[rows, :MOST_FIELDS].items()]
    fields = [tuple(_shortened(column[place]) for column in columns) for place in range(len(rows))]
    return {"texts": [without_entities(corpus.text_of(row)) for row in rows], "fields": fields}


def _shortened(value: str) -> str:
    return value if len(value) <= FIELD_WIDTH else f"{value[:FIELD_WIDTH]}…"
