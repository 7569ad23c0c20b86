"""Whatever a table holds, it is read or refused with a TopoiError."""

import csv
import io
from contextlib import suppress

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from topoi import TopoiError
from topoi.io.tables.delimited import read_delimited
from topoi.io.text_columns import documents_of
from topoi.metadata.column_types import typed


def made_of(*pieces, most):
    return st.lists(st.sampled_from(pieces) | st.characters(codec="utf-8"), max_size=most).map("".join)


TABLES = made_of(
    *',,;\t\t|""\n\n\n\r 1',
    *("text", "id", "sep=", "```", "the soup was cold", "2020", "StartDate", "Open-Ended Response", "string", "meta"),
    *('{"ImportId"', "Respondent ID", "NA"),
    most=40,
)
VALUES = made_of(
    *"0123456789--//..,,:  +eT$%()",
    *("2020", "13", "31", "999", "2020-03-13", "1/2/20", "May", "März", "Fri", "10:15", " PM", "GMT", "年", "unknown"),
    most=8,
)


def texts_of(content, header):
    tables = read_delimited(io.StringIO(content, newline=""), "The table", header)
    return [text for part in documents_of(tables, "The table", [], None) for text in part.texts]


@given(TABLES, st.none() | st.integers(0, 3))
def test_any_text_is_a_table_or_is_refused(content, header):
    with suppress(TopoiError):
        assert 0 < len(texts_of(content, header)) <= len(content.splitlines())


@given(st.lists(made_of(*',;\t|"\n ', "soup", most=8), min_size=1, max_size=5), st.sampled_from(",;|"))
def test_what_a_csv_writer_wrote_comes_back(cells, separator):
    texts = [f"a{cell}" for cell in cells]
    csv.writer(buffer := io.StringIO(), delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    assert texts_of(buffer.getvalue(), None) == texts


@given(st.lists(VALUES | st.none(), min_size=1, max_size=4))
def test_typing_keeps_every_row_and_invents_no_value(cells):
    values = typed(pd.DataFrame({"time": cells}))["time"]
    assert all(pd.isna(value) for cell, value in zip(cells, values, strict=True) if not cell)
