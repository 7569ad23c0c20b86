"""Numbers, dates and placeholders as people write them."""

import datetime
import decimal

import pandas as pd
import pytest
from samples import CASES

from topoi import Corpus
from topoi.io.options import Reading
from topoi.io.source import Source
from topoi.metadata.column_types import typed


def column(cells, name="value"):
    return typed(pd.DataFrame({name: cells.split("|") if isinstance(cells, str) else cells}))[name]


@pytest.mark.parametrize(
    ("file", "name", "first"),
    [
        ("dates_epoch.jsonl", "created_utc", "2020-10-13 14:40"),
        ("dates_google_forms.csv", "Timestamp", "2024-01-15 13:15:07"),
        ("dates_spreadsheet.csv", "excel", "2018-07-31"),
        ("dates_spreadsheet.csv", "us_short", "2018-07-31"),
        ("dates_spreadsheet.csv", "am_pm", "2018-07-31 13:15"),
        ("dates_spreadsheet.csv", "may_first", "2018-05-16"),
        ("dates_spreadsheet.csv", "jul_first", "2018-07-30"),
        ("dates_twitter.csv", "created_at", "2018-06-10 20:19"),
        ("dates_two_digit_year.csv", "date", "2021-01-15"),
    ],
)
def test_the_dates_of_exports(file, name, first):
    dates = Corpus.read(CASES / file).metadata[name]
    assert dates[0] == pd.Timestamp(first) and dates.notna().all()


@pytest.mark.parametrize(
    "written",
    [
        *("13-Mar-20", "13-MAR-2020", "13MAR2020", "March 13, 2020 Friday", "Friday, March 13th, 2020", "2020 Mar 13"),
        *("13/3/20", "3/13/2020", "13. 3. 2020", "2020/3/13", "2020.03.13", "2020年3月13日", "2020. 3. 13."),
        *("13. März 2020", "13 de marzo de 2020", "13 mars 2020", "13 марта 2020 г.", "Fri 3/13/2020", "Mar. 13, 2020"),
        *("mar. 13 mars 2020", "mar, 13 mar 2020", "13. Mrz 20", "13 Mart 2020 Cuma", "2020年3月13日(金)"),
        *("sexta-feira, 13 de março de 2020", "13. maalisk. 2020", "the 13th of March, 2020", "2020-03-13 Friday"),
    ],
)
def test_spellings_of_a_day(written):
    assert column([written, "2021-01-02", "unknown"]).tolist()[:2] == [
        pd.Timestamp(2020, 3, 13),
        pd.Timestamp(2021, 1, 2),
    ]


@pytest.mark.parametrize(
    "written",
    [
        *("Fri, 13 Mar 2020 09:05:00 -0500 (EST)", "Fri Mar 13 14:05:00 +0000 2020", "13/Mar/20 2:05 PM"),
        *("3/13/20, 2:05\u202fPM", "13.03.2020 15:05:00 UTC+01:00", "March 13, 2020 at 10:05 a.m. EDT"),
        *("2020-03-13T19:35:00.000+05:30", "2020-03-13 14:05:00 UTC", "2020/03/13 9:05:00 AM GMT-5"),
        *("2020-03-13 2:05 PM", "13.03.2020, 14:05 Uhr", "Fri Mar 13 14:05:00 2020"),
        *("13 mars 2020 à 14h05", "13. marts 2020 kl. 14.05", "13. März 2020, 14.05 Uhr", "2020年3月13日 14時05分"),
    ],
)
def test_spellings_of_a_time(written):
    assert column([written])[0] == pd.Timestamp(2020, 3, 13, 14, 5)


def test_a_month_may_be_named_in_any_language_of_the_manual():
    names = ["October", "十月", "října", "oktober", "okt.", "lokakuuta", "octobre", "Oktober", "ottobre", "paź"]
    names += ["outubro", "октября", "octubre", "EKİM", "жовтня"]
    assert column([f"15 {name} 2020" for name in names]).tolist() == [pd.Timestamp(2020, 10, 15)] * len(names)


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        ("unknown|1/2/2020|n/a|25/2/2020", "2020-02-01"),
        ("1/2/2020|2/25/2020", "2020-01-02"),
        ("March 2020|2020-04|05/2020", "2020-03-01"),
        ("2020年3月|2020年04月", "2020-03-01"),
        ("March 13, 2020 2 PM|March 14, 2020", "2020-03-13 14:00"),
        ("1-Jan-69|1-Jan-68", "1969-01-01"),
        ("|".join(f"18-07-{day:02}" for day in range(1, 32)), "2018-07-01"),
        ("4 July 1576|12:00 AM 5 July 1576", "1576-07-04"),
    ],
)
def test_the_whole_column_decides(cells, first):
    assert column(cells).dropna().iloc[0] == pd.Timestamp(first)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ("1,200|35", [1200, 35]),
        ("１２．５|٣|Inf", [12.5, 3]),
        ("1,5|2", [1.5, 2]),
        ("1.200,5|1.200", [1200.5, 1200]),
        ("1.200|2.500", [1.2, 2.5]),
        ("1.200.000|1.200", [1_200_000, 1200]),
        ("1e3|-2.5E-1|.5", [1000, -0.25, 0.5]),
        ("1 200|1'200|12,34,567|−3|+4", [1200, 1200, 1_234_567, -3, 4]),
        ("$1,200.50|($3.00)|-$4", [1200.5, -3, -4]),
        ("12,5 %|3 %", [12.5, 3]),
        ("#DIV/0!|7|unknown|.|#N/A", [7]),
    ],
)
def test_spellings_of_numbers(cells, numbers):
    assert column(cells).dropna().tolist() == numbers


def test_a_decimal_comma_holds_for_the_whole_table(tmp_path):
    (tmp_path / "in.csv").write_text("text;score;weight\ncat;1,5;1,200\ndog;2;3,400\n")
    assert Corpus.read(tmp_path / "in.csv").metadata.to_dict("list") == {"score": [1.5, 2], "weight": [1.2, 3.4]}


@pytest.mark.parametrize(
    "cells",
    [
        *("00123|" + "|".join(map(str, range(10000, 10020))), "+4915112345678|+4915112345679", "$5|€5", "1,3,4|2|1,2"),
        *("1234567890123456789|1234567890123456788", "1.2.10|1.3.11", "May|June", "NA|ZA", "10:15|11:30", "1|2|many"),
        *("Room 12 2020|Week 3 2021", "Windows 2000|Office 2010", "2019-20|2020-21", "Jul-18|Aug-18", "3-5|6-10"),
        *("Smith 2019|Jones 2020", "Spring 2020|Fall 2021", "12 Main St, 20|7 High St, 21", "Monday 2020|Friday 2021"),
        *("March 13-15, 2020|May 1-3, 2020", "2020 Mar-Apr|2021 Mar-Apr", "15 jui 2020|16 jui 2020"),
    ],
)
def test_codes_and_words_stay_as_typed(cells):
    assert column(cells).tolist() == cells.split("|")


@pytest.mark.parametrize("cells", [[str(n) for n in range(20)], [f"{n + 1} May 2020" for n in range(20)], ["5"] * 20])
def test_a_few_odd_cells_are_emptied_and_named(cells, caplog):
    values = column(["ask Ann", *cells, "see note"])
    assert values.dtype.kind in "fM" and values.count() == 20
    assert "2 cells empty: 'ask Ann', 'see note'" in caplog.text


def test_only_the_name_makes_a_large_number_a_time():
    assert column("1602600000000", "timestamp_ms")[0] == pd.Timestamp("2020-10-13 14:40")
    assert column("1602600000", "population")[0] == 1602600000


def test_objects_are_typed():
    in_paris = pd.Timestamp("2020-03-13 15:05", tz="Europe/Paris")
    assert column([in_paris, None])[0] == column([in_paris, "unknown"])[0] == pd.Timestamp("2020-03-13 14:05")
    assert column([datetime.date(2020, 3, 13), None]).dtype.kind == "M"
    assert column([decimal.Decimal("1.5"), None]).sum() == 1.5
    assert column([1, "2", "n/a"]).sum() == 3


@pytest.mark.parametrize(("file", "empty"), [("placeholder_no_abstract.csv", [4, 5]), ("placeholder_r_na.csv", [1])])
def test_the_placeholders_of_exports_are_empty(file, empty):
    assert [n for n, status in enumerate(Corpus.read(CASES / file).statuses) if status == "empty"] == empty


def test_a_placeholder_is_a_whole_cell():
    bodies = ["[deleted]", " [Removed] ", "#NAME?", "No abstract available.", "I [deleted] it"]
    corpus = Corpus.read(pd.DataFrame({"title": "Cats", "body": bodies, "by": "[deleted]"}), text=["title", "body"])
    assert corpus.texts == [*["Cats"] * 4, "Cats\n\nI [deleted] it"] and corpus.metadata["by"].isna().all()


@pytest.mark.parametrize("as_frame", [False, True])
def test_a_model_reads_placeholders_as_it_did_when_fitted(as_frame):
    path = CASES / "placeholder_no_abstract.csv"
    source = Source(pd.read_csv(path) if as_frame else path)
    assert source.like(source.load().reading).load().texts[-1] == ""
    assert source.like(Reading(["Abstract"])).load().texts[-1] == "[No abstract available]"
