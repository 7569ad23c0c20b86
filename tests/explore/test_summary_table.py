"""The user's rows with their topics, and the summary."""

import numpy as np
import pandas as pd
import pytest
import samples

import topoi
from topoi import explore
from topoi.explore.regression.source_documents import SourceDocuments
from topoi.explore.regression.trend_tests import trend_directions


def test_rows_keep_the_users_columns_and_index():
    frame = pd.DataFrame({"body": samples.texts(), "name": "Ann", "stars": range(60)}, index=range(100, 160))
    model = topoi.LDA(3).fit(topoi.Corpus.read(frame, recipe=topoi.Recipe(passage_words=10)))
    rows = explore.coded(model, frame)
    assert rows["body"].tolist() == samples.texts() and rows["stars"].equals(frame["stars"])
    assert set(rows["name_input"]) == {"Ann"} and set(rows["name"]) == set(model.topic_names_)


def test_the_summary_counts_documents_averages_numbers_and_finds_a_rise(model):
    years = np.where(np.arange(60) % 3 == 1, 2020, 2010) + np.arange(60) // 30
    frame = pd.DataFrame({"text": samples.texts(), "stars": [1, 5, 3] * 20, "year": years})
    sky = explore.summary(model, frame).iloc[model.transform(["comet"]).argmax()]
    assert (sky["n_documents"], sky["mean_stars"], sky["trend"]) == (20, 5, "rising")
    assert sky["share_of_words"] == pytest.approx(1 / 3, abs=0.01)


def test_with_no_trend_one_corpus_in_twenty_is_said_to_have_one():
    rng = np.random.default_rng(0)
    years = pd.DataFrame({"year": np.arange(200) + 1800})
    rows = np.ones(200), np.arange(200), years
    found = [trend_directions(SourceDocuments(rng.dirichlet([0.1] * 8, 200), *rows)) for _ in range(1000)]
    assert 0.02 < np.mean([(row != "steady").any() for row in found]) < 0.07
