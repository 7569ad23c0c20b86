"""How the table of topics prints."""

import pandas as pd
import pytest
import samples

import topoi


@pytest.fixture(scope="module")
def table():
    model = topoi.LDA(3, random_state=0).fit(samples.texts())
    return topoi.name_topics(model, {1: "A name that goes on and on " * 4}).topics()


@pytest.mark.parametrize("width", [50, 80])
def test_printing_shows_every_word_within_the_width(table, width, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(width))
    options = pd.describe_option("display", _print_desc=False)
    for shown in table, table.head(2), table.assign(flags="few documents"):
        printed = str(shown)
        assert max(map(len, printed.splitlines())) <= width
        for cell in *shown["top_words"], *shown["name"], *shown["flags"]:
            assert cell.strip() in " ".join(printed.split())
    assert pd.describe_option("display", _print_desc=False) == options


def test_it_is_a_data_frame_with_the_documented_columns(table):
    assert isinstance(table, pd.DataFrame)
    assert list(table) == ["topic", "name", "share", "top_words", "flags", "theme"]
    for reshaped in table[["topic", "share"]], table.T, table.head(0), table.assign(share="some"), table.astype(object):
        assert str(reshaped) == str(pd.DataFrame(reshaped))


def test_themes_print_with_their_whole_names_and_all_their_topics(model, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    name = "A name that goes on and on " * 4
    printed = str(topoi.group_topics(model, {name.strip(): [0, 2]}).themes())
    assert max(map(len, printed.splitlines())) <= 50
    assert f"{name}[0, 2]" in " ".join(printed.split())
