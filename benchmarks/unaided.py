"""With no number of topics given, does one of the two levels match people's labels, and what does choosing cost?

    python benchmarks/unaided.py words|embeddings|planted|time [CORPUS ...]

As in subjects.py, there are two fits, each under its own seed on its own random nine tenths of the documents.
"""

import sys
from time import perf_counter

import corpora
import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score

import topoi

LEVELS = ["topic", "theme"]
LABELLED = {
    "words": ["20ng", "short", "banking", "agnews", "de", "zh_thuc", "bills"],
    "embeddings": ["short", "banking", "agnews", "bills"],
}


def judge(name: str, embeddings: bool) -> dict[str, float]:
    records = pd.DataFrame(corpora.records(name))
    fits = []
    for seed in 1, 2:
        sample = records[np.random.default_rng(seed).random(len(records)) < 0.9]
        model = topoi.LDA(random_state=seed, embeddings=embeddings or None).fit(list(sample["text"]))
        fits.append(model.documents()[LEVELS].fillna(-1).astype(int).set_axis(sample.index))
    labels = records["label"].astype(str)
    matches = [np.mean([adjusted_rand_score(labels[fit.index], fit[level]) for fit in fits]) for level in LEVELS]
    figures = {"ARI": max(matches)}
    both = fits[0].index.intersection(fits[1].index)
    for level in LEVELS:
        figures[f"{level}s"] = fits[0][level].max() + 1
        figures[f"{level} agreement"] = adjusted_rand_score(fits[0][level][both], fits[1][level][both])
    return figures


def error_in_shares(model: topoi.LDA, alpha: float, length: int) -> float:
    truth = topoi.simulate(8, 400, 1500, length, alpha=alpha)
    model.fit(truth.corpus)
    distances = np.abs(truth.topic_word[:, None] - model.topic_word_).sum(axis=2)
    partners = linear_sum_assignment(distances)[1]
    return np.abs(model.doc_topic_[:, partners] - truth.doc_topic).sum(axis=1).mean() / 2


def planted() -> None:
    for length in 12, 100, 400:
        for alpha in 0.05, 0.2, 0.5:
            default = error_in_shares(topoi.LDA(8), alpha, length)
            textbook = error_in_shares(topoi.LDA(8, init="random", background=False), alpha, length)
            print(
                f"{length} words, alpha {alpha}: {default:.3f} against {textbook:.3f}, {default / textbook:.2f} times"
            )


def cost_of_choosing(name: str) -> float:
    """Against a fit that is told the same number: the median of three turns."""
    corpus = topoi.Corpus.read(corpora.path(name))
    ratios = []
    for _ in range(3):
        start = perf_counter()
        n_topics = topoi.LDA().fit(corpus).n_topics_
        middle = perf_counter()
        topoi.LDA(n_topics).fit(corpus)
        ratios.append((middle - start) / (perf_counter() - middle))
    return float(np.median(ratios))


if __name__ == "__main__":
    part, *names = sys.argv[1:]
    if part == "planted":
        planted()
    elif part == "time":
        print({name: round(cost_of_choosing(name), 2) for name in names or LABELLED["words"]})
    else:
        table = pd.DataFrame({name: judge(name, part == "embeddings") for name in names or LABELLED[part]})
        print(table.assign(mean=table.mean(axis=1)).round(3).to_string())
