"""Topics whose words drift."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from samples import assert_same_fit
from scipy import optimize
from scipy.special import softmax
from sklearn.base import clone

import topoi
from topoi import Corpus, DynamicTopics, TopoiError
from topoi.engine import checkpoints, executors, matrices
from topoi.engine.executors import Threads
from topoi.metadata.periods import Periods
from topoi.models.dynamic import drift
from topoi.storage import scratch

N_TOPICS, N_PERIODS, N_WORDS = 4, 6, 200
QUICK = DynamicTopics(N_TOPICS, time="year", max_iter=6, tol=None)


def planted(deviation, n_documents=1200, seed=0):
    """A corpus, and its topics in each year from 2000. The seed changes only the documents."""
    random = np.random.default_rng(0)
    levels = np.log(random.dirichlet(np.full(N_WORDS, 0.1), N_TOPICS) + 1e-12)
    by_period = softmax(levels + deviation * random.normal(size=(N_PERIODS, N_TOPICS, N_WORDS)).cumsum(0), axis=2)
    random = np.random.default_rng([1, seed])
    periods = np.arange(n_documents) % N_PERIODS
    shares = random.dirichlet(np.full(N_TOPICS, 0.2), n_documents)
    counts = random.multinomial(80, np.einsum("dk,dkw->dw", shares, by_period[periods]))
    words = [f"w{number}" for number in range(N_WORDS)]
    return Corpus.from_counts(counts, words, metadata=pd.DataFrame({"year": 2000 + periods})), by_period


def dated(corpus, years):
    return replace(corpus, metadata=pd.DataFrame({"year": years}, index=corpus.metadata.index))


def distance(first, second):
    return np.abs(first - second).sum(axis=-1).mean() / 2


def matched(model, truth):
    return (truth.mean(axis=0) @ model.topic_word_.T).argmax(axis=1)


def numbers_of(periods, times):
    return periods.of(np.empty((len(times), 0)), pd.DataFrame({"when": times}))[:, 0].tolist()


CORPUS, TRUTH = planted(0.4)
NEW = planted(0.4, 120, seed=1)[0]


@pytest.fixture(scope="module")
def fitted():
    return DynamicTopics(N_TOPICS, time="year").fit(CORPUS)


def test_planted_drift_is_recovered(fitted):
    order = matched(fitted, TRUTH)
    assert fitted.periods_.tolist() == list(range(2000, 2006))
    assert fitted.topic_word_by_period_.sum(axis=2) == pytest.approx(1)
    assert fitted.drift_ == pytest.approx(0.4, rel=0.15)
    assert distance(fitted.topic_word_by_period_[:, order], TRUTH) < distance(fitted.topic_word_[order], TRUTH) / 3


def test_no_drift_gives_next_to_none():
    model = DynamicTopics(N_TOPICS, time="year").fit(planted(0)[0])
    assert model.drift_ < 0.04
    assert distance(model.topic_word_by_period_, model.topic_word_) < 0.005


def test_the_smoother_finds_the_mode_and_its_curvature():
    counts = np.array([3.0, 0, 0, 12, 40])
    exposures = np.array([100.0, 50, 0, 200, 150])
    variances = np.array([0.1, 0.5, 0.2, 0.3])
    observed = drift.Observed(counts.astype(np.float32)[:, None, None], np.zeros((5, 1)), exposures[:, None], variances)
    rates = np.full((5, 1, 1), 1e-4, np.float32)
    for _ in range(20):
        walks = drift.smooth(observed, rates, Threads(1))
    best = optimize.minimize(
        lambda x: exposures @ np.exp(x) - counts @ x + np.sum(np.diff(x) ** 2 / variances) / 2, np.zeros(5)
    ).x
    steps = np.diff(np.eye(5), axis=0) / np.sqrt(variances)[:, None]
    covariance = np.linalg.inv(np.diag(exposures * np.exp(best)) + steps.T @ steps)
    assert np.log(rates.ravel()) == pytest.approx(best, abs=1e-4)
    assert walks.freedom == pytest.approx(4 - np.trace(steps @ covariance @ steps.T), abs=1e-4)


def test_an_empty_period_lies_between_its_neighbours_and_undated_documents_count(caplog):
    years = CORPUS.metadata["year"]
    model = DynamicTopics(N_TOPICS, time="year", n_periods=6).fit(dated(CORPUS, years.mask(years == 2002)))
    before, empty, after = model.topic_word_by_period_[1:4]
    assert distance(empty, softmax(np.log(before * after) / 2, axis=1)) < 1e-3
    assert model.fit_.topics.parameters["sizes"].sum() == pytest.approx(CORPUS.lengths.sum())
    assert caplog.text.count("no time for 200 documents") == 1


def test_each_document_is_scored_in_its_own_period(fitted):
    years = NEW.metadata["year"]
    assert fitted.score(NEW) > fitted.score(dated(NEW, np.nan)) + 0.05 > fitted.score(dated(NEW, 4005 - years)) + 0.1
    assert topoi.held_out(fitted, NEW).per_word == fitted.score(NEW)


def test_new_documents_may_be_later_earlier_undated_or_dated_in_text(fitted):
    def shares(years):
        return fitted.transform(dated(NEW, years))

    assert not np.array_equal(shares(2000), shares(2005))
    for same in 2050, "2005", "2005-01-01", "3 March 2005", pd.Timestamp("2031-05-05", tz="UTC"):
        assert np.array_equal(shares(same), shares(2005))
    assert np.array_equal(shares(1900), shares(2000))
    assert np.array_equal(shares(None), fitted.transform(NEW.counts))
    together = fitted.transform(NEW)
    assert np.array_equal(together[5::6], shares(2005)[5::6])


@pytest.mark.parametrize(
    ("times", "cuts", "starts", "numbers"),
    [
        ([1990, 2020, 1991], None, [1990, 1991, 2020], [0, 2, 1]),
        ([1990, 2019, 1991, None], 3, [1990, 2000, 2010], [0, 2, 0, 3]),
        ([1990, 1991], 5, [1990, 1991], [0, 1]),
        ([0.0, 0.5, 0.2], 2, [0, 0.25], [0, 1, 0]),
        (["1990", "n/a", "1945"], [1900, 1914, 1945], [1900, 1914, 1945], [2, 3, 2]),
        (["2020-01-01", "2020-12-01", "2020-07-01"], 2, pd.to_datetime(["2020-01", "2020-07"]), [0, 1, 1]),
        (pd.to_datetime(["2019-12-31", "2020-01-01"]), [2019, 2020], [2019, 2020], [0, 1]),
        (["13/03/2020", "14/03/2020"], ["2020-01", "2020-03-14"], pd.to_datetime(["2020-1-1", "2020-3-14"]), [0, 1]),
    ],
)
def test_periods_are_cut_from_years_or_dates(times, cuts, starts, numbers):
    periods = Periods.cut(pd.DataFrame({"when": times}), "when", cuts)
    assert pd.Index(periods.starts).tolist() == list(starts)
    assert numbers_of(periods, times) == numbers


def test_words_drift_further_between_longer_periods_and_odd_times_are_named(caplog):
    periods = Periods.cut(pd.DataFrame({"when": [0, 80]}), "when", [0, 10, 20, 50])
    assert periods.gaps == pytest.approx([0.5, 1, 1.5])
    assert numbers_of(periods, ["15", "soon"]) == [1, 4] and "'soon'" in caplog.text


@pytest.mark.parametrize(
    ("settings", "years", "cause"),
    [
        ({"time": "day"}, 2000, "no single column 'day'.*year"),
        ({"time": None, "n_periods": 3}, 2000, "Give time"),
        ({"time": [2000]}, 2000, "name of a column"),
        ({"n_periods": 0}, 2000, "n_periods"),
        ({"n_periods": 10**9}, 2000, "limit"),
        ({"n_periods": [2001, 2000]}, 2000, "rising order"),
        ({"n_periods": []}, 2000, "rising order"),
        ({}, "long ago", "no years"),
        ({}, "03/04/2020", "day or the month"),
    ],
)
def test_bad_times_are_named(settings, years, cause):
    with pytest.raises(TopoiError, match=cause):
        clone(QUICK).set_params(**settings).fit(dated(NEW, years))


def test_a_merged_topic_is_the_sum_of_its_parts_in_each_period(fitted):
    merged = topoi.merge_topics(fitted, [[1, 3]])
    sizes = fitted.fit_.topics.parameters["sizes"][:, fitted.fit_.topics.origins]
    both = np.einsum("tk,tkw->tw", sizes[:, [1, 3]], fitted.topic_word_by_period_[:, [1, 3]])
    assert distance(merged.topic_word_by_period_[:, merged.merges_[1]], both / both.sum(axis=1)[:, None]) < 1e-6
    assert distance(merged.topic_word_by_period_[:, merged.merges_[0]], fitted.topic_word_by_period_[:, 0]) < 1e-6
    assert merged.score(NEW) > merged.score(dated(NEW, np.nan))


def test_the_parts_of_a_split_topic_drift_as_it_did(fitted):
    split = topoi.split_topic(fitted, CORPUS, 0, 3)
    assert split.topic_word_by_period_.shape == (N_PERIODS, N_TOPICS + 2, N_WORDS)
    again = topoi.merge_topics(split, [[0, 4, 5]])
    assert distance(again.topic_word_by_period_, fitted.topic_word_by_period_) < 1e-6


def test_a_refit_takes_in_later_periods_and_keeps_the_topics():
    early = CORPUS.metadata["year"].to_numpy() < 2004
    corpus = Corpus.from_counts(CORPUS.counts[early], CORPUS.vocabulary, metadata=CORPUS.metadata[early])
    model = clone(QUICK).fit(corpus)
    refitted = topoi.refit(model, CORPUS, new_topics=0)
    assert (len(model.periods_), len(refitted.periods_)) == (4, 6)
    assert distance(refitted.topic_word_by_period_[:, matched(model, TRUTH)], TRUTH) < 0.05


def test_the_column_of_times_is_found_whatever_its_case():
    assert np.array_equal(clone(QUICK).set_params(time="Year").fit(NEW).doc_topic_, clone(QUICK).fit(NEW).doc_topic_)


def test_a_model_of_dates_saves_and_loads(tmp_path):
    corpus = dated(NEW, pd.to_datetime(NEW.metadata["year"].astype(str)))
    model = clone(QUICK).set_params(n_periods=["2000-01-01", "2002-06-01"]).fit(corpus)
    model.save(tmp_path / "model.topoi")
    loaded = topoi.load(tmp_path / "model.topoi")
    assert_same_fit(loaded, model)
    assert list(loaded.periods_) == list(pd.to_datetime(["2000-01-01", "2002-06-01"]))
    assert np.array_equal(loaded.transform(corpus), model.doc_topic_)


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(executors, "LEAST_WORK", 1)
    assert_same_fit(*(clone(QUICK).set_params(n_jobs=n).fit(CORPUS) for n in (1, 7)))


def test_the_disk_a_checkpoint_and_a_cluster_change_nothing(tmp_path, monkeypatch):
    def interrupt(stage, n_done):
        if (stage, n_done) == ("Fitting", 3):
            raise KeyboardInterrupt

    monkeypatch.setattr(matrices, "ENTRIES_IN_PART", 1500)
    monkeypatch.setattr(scratch, "SMALLEST_ON_DISK", 1)
    monkeypatch.setattr(checkpoints, "LEAST_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "MOST_OVERHEAD", np.inf)
    frame = NEW.metadata.assign(text=[" ".join(words) for words in NEW.tokens])
    corpus = Corpus.read(frame)
    plain = clone(QUICK).fit(corpus)
    assert_same_fit(clone(QUICK).fit(Corpus.read(frame, store=tmp_path / "corpus", n_jobs=1)), plain)

    with pytest.raises(KeyboardInterrupt):
        clone(QUICK).fit(corpus, progress=interrupt, checkpoint=tmp_path / "checkpoint")
    assert_same_fit(clone(QUICK).fit(corpus, checkpoint=tmp_path / "checkpoint"), plain)

    settings = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    workers = LocalCluster(
        n_workers=2, threads_per_worker=1, processes=False, protocol="tcp", host="127.0.0.1", **settings
    )
    with workers, Client(workers, set_as_default=False) as client:
        assert_same_fit(clone(QUICK).fit(corpus, client=client), plain)


def test_the_command_line_applies_a_model_by_each_row_s_date(run, tmp_path):
    texts = [" ".join(words) for words in NEW.tokens]
    pd.DataFrame({"text": texts, "day": NEW.metadata["year"].map("15 May {}".format)}).to_csv("in.csv", index=False)
    assert run("fit", "in.csv", "-k", 4, "--time", "day", "--periods", 3, "--out", "out").code == 0
    assert run("apply", "out/model.topoi", "in.csv", "--out", "new.csv").code == 0
    model = topoi.load(tmp_path / "out" / "model.topoi")
    assert len(model.periods_) == 3
    assert pd.read_csv("new.csv")[model.get_feature_names_out()].to_numpy() == pytest.approx(model.doc_topic_, abs=1e-4)
