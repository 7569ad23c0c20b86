"""A column is found, and its dates are read, in the same way by every function and model."""

import numpy as np
import pandas as pd
import pytest
import samples
from samples import CASES

import topoi
from topoi import LDA, STM, Corpus, DynamicTopics, TopoiError, explore

TEXTS = samples.texts(120)
DAYS = pd.date_range("2023-11-01", periods=120)
COMPACT = DAYS.strftime("%Y%m%d").astype(int)


def test_dates_without_separators_are_dates():
    corpus = Corpus.read(CASES / "dates_compact.csv")
    periods = explore.trends(LDA(2).fit(corpus), corpus, "date")["period"]
    assert set(periods.dt.year) == {2021, 2022}


@pytest.mark.parametrize("cells", [COMPACT, COMPACT.astype(str), COMPACT.astype(float)])
@pytest.mark.parametrize("name", ["date", "received"])
def test_such_a_date_is_one_everywhere(cells, name):
    written, plain = (pd.DataFrame({"text": TEXTS, name: column}) for column in (cells, DAYS))
    model = DynamicTopics(3, time=name, n_periods=4).fit(written)
    assert model.transform(written) == pytest.approx(model.transform(plain))
    assert list(model.periods_) == list(DynamicTopics(3, time=name, n_periods=4).fit(plain).periods_)
    for ask in explore.trends, explore.differences, lambda *given: explore.effects(*given[:2], f"~ {name}"):
        pd.testing.assert_frame_equal(ask(model, written, name), ask(model, plain, name), check_dtype=False)


@pytest.mark.parametrize(("name", "cells"), [("order_id", COMPACT), ("ticket", np.arange(120) + 20240101)])
def test_numbers_that_only_look_like_dates_stay_numbers(name, cells):
    assert Corpus.read(pd.DataFrame({"text": TEXTS, name: cells})).metadata[name].tolist() == list(cells)


@pytest.mark.parametrize("kind", [DynamicTopics(3, time="n", n_periods=4), STM(3, "~ scale(n)"), STM(3, "~ bs(n)")])
def test_a_model_that_took_such_dates_for_numbers_still_reads_them(kind, monkeypatch):
    frame = pd.DataFrame({"text": TEXTS, "n": COMPACT})
    with monkeypatch.context() as patch:
        patch.setattr("topoi.metadata.dates.if_times", lambda column: column)  # As 0.2.0 read it.
        model = kind.fit(frame)
    assert model.transform(frame) == pytest.approx(model.doc_topic_, abs=1e-4)


def test_the_column_of_times_is_found_in_new_documents_whatever_its_case():
    frame = pd.DataFrame({"text": TEXTS, "year": 2000 + np.arange(120) // 30})
    model = DynamicTopics(3, time="year").fit(frame)
    assert np.array_equal(model.transform(frame.rename(columns={"year": "Year"})), model.transform(frame))


def test_habits_from_r_work_or_are_explained():
    corpus = Corpus.read(CASES / "formula_r_habits.csv")
    model = LDA(2).fit(corpus)
    assert explore.effects(model, corpus, "~ as.factor(wave)")["term"].nunique() == 3
    assert explore.effects(model, corpus, "~ (age + wave)^2")["term"].nunique() == 4
    with pytest.raises(TopoiError, match=r"\^ crosses terms.*bs\(age, degree=2\)"):
        explore.effects(model, corpus, "~ age + age^2")
    with pytest.raises(TopoiError, match=r"cluster.*shrunk\(author\)"):
        topoi.explore.effects(model, corpus, "~ age + (1|author)")
