"""Which column the report takes for time."""

import numpy as np
import pandas as pd
import pytest
import samples
from browsing import data_of

import topoi

TEXTS = samples.texts()
DATES = pd.date_range("2020-01-01", periods=60, freq="W")
YEARS = np.arange(1950, 2010)
SCORES = np.linspace(-1, 1, 60)


@pytest.fixture(scope="module")
def model():
    return topoi.LDA(3, random_state=0).fit(TEXTS)


def trend_of(model, metadata, folder):
    """The trend's title and first period, if there is one."""
    topoi.write_report(model, topoi.Corpus.from_texts(TEXTS, metadata=metadata), folder / "report.html")
    charts = data_of((folder / "report.html").read_text("utf-8"))["topics"][0]["charts"]
    trends = (chart for chart in charts if "Over time" in chart["title"])
    return next(((chart["title"], chart["series"][0]["labels"][0]) for chart in trends), None)


@pytest.mark.parametrize(
    ("metadata", "name", "first"),
    [
        ({"sentiment": SCORES, "posted": DATES}, "posted, by month", "2020-01"),
        ({"year": YEARS, "posted": DATES}, "posted, by month", "2020-01"),
        ({"year": YEARS, "posted": DATES.date}, "posted, by month", "2020-01"),
        ({"month": DATES.month, "pubYear": YEARS}, "pubYear, by 5 years", "1950–1954"),
        ({"year": [2020] * 60, "month": DATES.month}, "month", "1"),
        ({"unix_time": 1577836800 + 604800 * np.arange(60)}, "unix_time, by month", "2020-01"),
        ({"timestamp": 1000 * (1577836800 + 604800 * np.arange(60))}, "timestamp, by month", "2020-01"),
        ({"DATE": DATES.strftime("%Y%m%d").astype(int)}, "DATE, by month", "2020-01"),
    ],
)
def test_dates_come_first_and_then_numbers_that_are_times(model, tmp_path, metadata, name, first):
    assert trend_of(model, metadata, tmp_path) == (f"Over time ({name})", first)


def test_other_numbers_are_not_times(model, tmp_path):
    metadata = {
        "sentiment": SCORES,
        "candidate": YEARS,
        "response_time": YEARS,
        "year_of_study": np.arange(60) % 4,
        "rent_per_month": 20 * np.arange(60),
        "date": np.arange(60),
    }
    assert trend_of(model, metadata, tmp_path) is None
