"""The size and coverage of each test on real text: python benchmarks/calibration.py [PART ...]"""

import logging
import sys
import warnings
from collections import defaultdict
from dataclasses import replace

import corpora
import numpy as np
import pandas as pd
from scipy import sparse

import topoi
from topoi import explore
from topoi.explore.regression.observations import unshrunk_shares
from topoi.explore.regression.source_documents import SourceDocuments
from topoi.explore.regression.trend_tests import slope_tests
from topoi.explore.scored_corpus import View
from topoi.explore.wording import Usage

CORPORA = {"agnews": "label", "reviews": "rating", "sotu": "label"}  # With the columns of their labels.
N_DRAWS = 200
MOST_DRAWN = 1000
N_FITS = 30


def fitted(name: str) -> View:
    corpus = topoi.Corpus.read(corpora.path(name))
    return View.of(topoi.LDA().fit(corpus), corpus)


def having(view: View, rows: np.ndarray, **columns: np.ndarray) -> View:
    corpus = view.corpus
    metadata = corpus.metadata.select_dtypes(exclude="datetime").drop(columns="year", errors="ignore")
    metadata = metadata.iloc[rows].reset_index(drop=True).assign(**columns)
    drawn = topoi.Corpus.from_counts(corpus.counts[rows], corpus.vocabulary, metadata=metadata)
    background = None if view.background_shares is None else view.background_shares[rows]
    return replace(view, corpus=drawn, doc_topic=view.doc_topic[rows], background_shares=background)


def show(name: str, hits: dict[str, list[bool]]) -> None:
    print(f"{name}:", "; ".join(f"{test} {np.mean(own):.1%}" for test, own in hits.items()), flush=True)


def size() -> None:
    """Random groups and dates. A row and its exact copies get the same."""
    for name in CORPORA:
        whole = fitted(name)
        model = whole.model
        sources = SourceDocuments.of(whole.corpus, whole.doc_topic)
        originals = sources.metadata.assign(text=whole.corpus.texts).astype(str)
        originals = originals.groupby(list(originals)).ngroup().to_numpy()
        rng = np.random.default_rng(0)
        hits = defaultdict(list)
        for draw in range(N_DRAWS):
            groups = rng.choice(["a", "b"], len(originals), p=[0.7, 0.3])[originals]
            dates = np.datetime64("2024-01-01") + rng.integers(365, size=len(originals))[originals]
            view = having(whole, np.arange(len(originals)), group=groups, date=dates)
            usage = Usage(view, "group")
            topic = draw % model.n_topics_
            p_values = {
                "differences by group": explore.differences(model, view, "group")["p_value"],
                "differences by date": explore.differences(model, view, "date")["p_value"],
                "effects": explore.effects(model, view, "~ group + date")["p_value"],
                "contrasts": explore.contrasts(model, view, "~ group + s(date)", "group")["p_value"],
                "trend": pd.Series(slope_tests(SourceDocuments.of(view.corpus, view.doc_topic))[1]),
                "wording": pd.Series(usage.tests(topic)[1]["p_value"].ravel()),
            }
            for test, own in p_values.items():
                hits[test].extend(own.dropna() < 0.05)
            hits["a topic with any wording"].append(len(usage.table(topic)) > 0)
        show(f"{name}, {model.n_topics_} topics", hits)


def planted(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For two groups, each document's chance of being drawn. The second favours half of the labels threefold."""
    favoured = rng.permutation(np.unique(labels))[::2]
    weights = np.array([np.ones(len(labels)), 1 + 2 * np.isin(labels, favoured)])
    return weights / weights.sum(axis=1, keepdims=True)


def coverage() -> None:
    """The truth is the mean over the whole corpus, under each group's chances."""
    for name in CORPORA:
        whole = fitted(name)
        model = whole.model
        usable = np.flatnonzero(whole.usable)
        labels = whole.corpus.metadata[CORPORA[name]].astype(str).to_numpy(str)[usable]
        unshrunk = unshrunk_shares(whole)[usable]
        n_each = min(len(usable), MOST_DRAWN) // 2
        rng = np.random.default_rng(0)
        hits = defaultdict(list)
        for _ in range(N_DRAWS):
            chances = planted(labels, rng)
            rows = np.concatenate([rng.choice(usable, n_each, p=own) for own in chances])
            view = having(whole, rows, group=np.repeat(["a", "b"], n_each))
            shares = chances @ unshrunk
            asked = {
                "differences": (explore.differences(model, view, "group", baseline="a"), shares[1] - shares[0]),
                "effects": (explore.effects(model, view, "~ group")[1::2], shares[1] - shares[0]),
                "predicted_shares": (explore.predicted_shares(model, view, "~ group"), shares.T.ravel()),
                "profiles": (explore.profiles(model, view, "group"), (chances @ whole.doc_topic[usable]).ravel()),
            }
            for test, (table, truth) in asked.items():
                hits[test].extend((table["low"] <= truth) & (truth <= table["high"]))
        show(name, hits)


def by_group() -> None:
    """Models with words by group, fitted anew to each draw of `agnews`. The second group may spell its own way."""
    whole = topoi.Corpus.read(corpora.path("agnews"))
    labels = whole.metadata["label"].astype(str).to_numpy(str)
    groups = np.repeat([0, 1], 1500)
    for model in topoi.STM(10, "~ C(year)", "year"), topoi.DynamicTopics(10, time="year"):
        hits = defaultdict(list)
        for seed in range(N_FITS):
            rng = np.random.default_rng(seed)
            for test, respelled in ("size", 0), ("size with 30% of words respelled", 0.3), ("coverage", 0):
                chances = planted(labels, rng) if test == "coverage" else np.full((2, len(whole)), 1 / len(whole))
                rows = np.concatenate([rng.choice(len(whole), 1500, p=own) for own in chances])
                counts = whole.counts[rows].tocoo()
                n_words = counts.shape[1]
                is_respelled = (rng.random(n_words) < respelled)[counts.col] & (groups[counts.row] == 1)
                cells = counts.row, counts.col + n_words * is_respelled
                drawn = sparse.csr_matrix((counts.data, cells), (len(rows), n_words * (2 if respelled else 1)))
                corpus = topoi.Corpus.from_counts(drawn, metadata={"year": 2000 + groups})
                table = explore.differences(model.fit(corpus), corpus, "year", baseline=2000)
                if test != "coverage":
                    hits[test].extend(table["p_value"].dropna() < 0.05)
                    continue
                truth = (chances[1] - chances[0]) @ unshrunk_shares(View.of(model, whole.counts))
                hits[test].extend((table["low"] <= truth) & (truth <= table["high"]))
        show(type(model).__name__, hits)


def few_documents() -> None:
    """`wording` for random groups of all `agnews`, under a model of a few of its documents."""
    texts = [record["text"] for record in corpora.records("agnews")]
    rng = np.random.default_rng(0)
    for n_fitted in 100, 400:
        whole = View.of(topoi.LDA().fit(texts[:n_fitted]), texts)
        alarms = []
        for draw in range(N_DRAWS):
            view = having(whole, np.arange(len(texts)), group=rng.choice(["a", "b"], len(texts)))
            alarms.append(len(Usage(view, "group").table(draw % whole.model.n_topics_)) > 0)
        show(f"fitted on {n_fitted}", {"a topic with any wording": alarms})


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    for part in sys.argv[1:] or ["size", "coverage", "by_group", "few_documents"]:
        globals()[part]()
