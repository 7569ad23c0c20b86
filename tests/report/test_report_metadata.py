"""Figures of effects, smooth trends and wording, in notebooks and in the report's data."""

import json
import re

import numpy as np
import pytest
from metadata_samples import CORPUS, FORMULA, dynamic, structural

from topoi import Corpus, explore, figures
from topoi.errors import InputError
from topoi.report.page import render


def page_of(model, corpus=CORPUS, with_text=True):
    page = render(model, corpus, with_text).decode()
    return page, json.loads(re.search(r'<script id="data" type="application/json">([^<]*)', page)[1])


def baking(model):
    return int(model.topic_word_[:, model.vocabulary_.index("flour")].argmax())


def test_effects_are_drawn_without_the_pieces_of_curves():
    table = explore.effects(structural(), CORPUS, FORMULA)
    wanted = table[table["term"].str.startswith("party")].set_index("topic")
    on_topic = figures.effects(structural(), CORPUS, FORMULA, topic=1)
    assert on_topic.data[0].x == pytest.approx([wanted["estimate"][1]], rel=1e-3)
    assert on_topic.data[0].error_x.array == pytest.approx([wanted["high"][1] - wanted["estimate"][1]], rel=1e-3)
    of_term = figures.effects(structural(), CORPUS, FORMULA)
    assert of_term.data[0].x == pytest.approx(sorted(wanted["estimate"], reverse=True), rel=1e-3)


def test_a_smooth_trend_has_a_line_for_each_group():
    table = explore.predicted_shares(structural(), CORPUS, FORMULA, ["year", "party"])
    figure = figures.smooth_trend(structural(), CORPUS, 0, FORMULA, "year", by="party")
    lines = {trace.name: trace.y for trace in figure.data if trace.name}
    assert len(lines) == 2 and "<" not in "".join(lines)
    assert lines["right"] == pytest.approx(table.query("topic == 0 and party == 'right'")["share"].tolist(), rel=1e-3)


def test_two_groups_words_face_each_other():
    figure = figures.wording(structural(), CORPUS, baking(structural()), "party")
    words = figure.layout.yaxis.ticktext
    assert [(words[bars.y[0]], np.sign(bars.x[0])) for bars in figure.data] == [("bagel", -1), ("scone", 1)]


def test_words_over_time_are_those_that_change_most():
    model = dynamic()
    topic = baking(model)
    assert {line.name for line in figures.words_over_time(model, topic).data[:2]} == {"hearth", "toaster"}
    (line,) = figures.words_over_time(model, topic, ["Toaster"]).data
    assert line.y == pytest.approx(model.topic_word_by_period_[:, topic, model.vocabulary_.index("toaster")], rel=1e-3)


def test_figures_refuse_what_they_cannot_draw():
    with pytest.raises(InputError, match="Use DynamicTopics"):
        figures.words_over_time(structural(), 0)
    with pytest.raises(InputError, match="numbers or dates"):
        figures.smooth_trend(structural(), CORPUS, 0, FORMULA, "party")
    with pytest.raises(InputError, match="smooth_trend"):
        figures.effects(structural(), CORPUS, "~ s(year)")


@pytest.mark.parametrize("model", [structural, dynamic])
def test_a_report_without_excerpts_has_nothing_of_the_metadata(model):
    page, data = page_of(model(), with_text=False)
    assert [topic["charts"] for topic in data["topics"]] == [[], [], []]
    assert set(data["prior"]) <= {"kind", "alpha", "mean", "covariance"}
    assert not re.search(r"party|onerror=alert|s\(year\)|&#39;year", page)


def test_documents_without_the_columns_still_get_a_report(caplog):
    _, data = page_of(structural(), Corpus.from_texts(CORPUS.texts))
    assert data["topics"][0]["charts"] == []
    assert "leaves out some charts" in caplog.text
