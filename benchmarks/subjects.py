"""Do a tool's topics match people's labels, and hold from sample to sample?

    python benchmarks/subjects.py topoi,tomotopy,mallet [CORPUS ...]

Every tool gets topoi's cleaning and as many topics as there are labels. It is fitted twice, each time under its own
seed on its own random nine tenths of the documents, so a fixed start alone earns no agreement.
"""

import sys
from collections.abc import Callable
from functools import partial
from time import perf_counter

import corpora
import embedding_peers
import measure
import numpy as np
import peers
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import topoi

LABELLED = ["20ng", "short", "banking", "agnews", "de", "zh_thuc"]

Found = tuple[np.ndarray, np.ndarray]  # Each document's topic; topics x words.
Tool = Callable[[topoi.Corpus, int, int], Found]


def task_of(corpus: topoi.Corpus) -> measure.Task:
    counts = corpus.counts
    return measure.Task(list(corpus.vocabulary), counts, counts[:0], counts[:0], np.zeros(len(corpus)))


def ours(corpus: topoi.Corpus, k: int, seed: int, **settings: object) -> Found:
    model = topoi.LDA(k, random_state=seed, **settings).fit(corpus)
    return model.doc_topic_.argmax(axis=1), model.topic_word_


def sampler(name: str, corpus: topoi.Corpus, k: int, seed: int) -> Found:
    """A sampler of peers.py after 1,000 iterations. It sees plain stand-ins for the words."""
    task = task_of(corpus)
    letters = str.maketrans("0123456789", "abcdefghij")
    task.vocabulary = [f"word{column}".translate(letters) for column in range(len(task.vocabulary))]
    task.train = corpus.counts[corpus.lengths > 0]
    topic_word, _ = getattr(peers, name)(task, k, 1000, 2, seed)
    return measure.fold_in(measure.as_distributions(topic_word), corpus.counts, steps=20).argmax(axis=1), topic_word


def of_texts(name: str, corpus: topoi.Corpus, k: int, seed: int) -> Found:
    """A peer that reads raw text. Its topics' words are those of their documents."""
    topics = getattr(embedding_peers, name)(list(corpus.texts), k, seed)
    return topics, (corpus.counts.T @ np.eye(topics.max() + 1)[topics]).T


TOOLS: dict[str, Tool] = {
    "topoi": ours,
    "embeddings": partial(ours, embeddings=True),
    "bertopic": partial(of_texts, "bertopic"),
    "keynmf": partial(of_texts, "keynmf"),
    "textbook": partial(ours, init="random", background=False),
    **{name: partial(sampler, name) for name in ("tomotopy", "topica", "mallet")},
}


def judge(name: str, tool: Tool) -> list[float]:
    """NMI with the labels, the two fits' adjusted Rand index, NPMI, and seconds."""
    records = corpora.records(name)
    labels = np.array([record["label"] for record in records])
    found = np.full((2, len(records)), -1)
    scores = []
    for seed in 1, 2:
        rows = np.flatnonzero(np.random.default_rng(seed).random(len(records)) < 0.9)
        corpus = topoi.Corpus.from_texts([records[row]["text"] for row in rows])
        start = perf_counter()
        found[seed - 1, rows], topic_word = tool(corpus, len(set(labels)), seed)
        seconds = perf_counter() - start
        nmi = normalized_mutual_info_score(labels[rows], found[seed - 1, rows])
        scores.append((nmi, measure.npmi(topic_word, task_of(corpus)), seconds))
    nmi, npmi, seconds = np.mean(scores, axis=0)
    return [nmi, adjusted_rand_score(*found[:, (found >= 0).all(axis=0)]), npmi, seconds]


if __name__ == "__main__":
    print("| tool | corpus | NMI | agreement | NPMI | seconds |")
    for tool in sys.argv[1].split(","):
        rows = {}
        for name in sys.argv[2:] or LABELLED:
            rows[name] = judge(name, TOOLS[tool])
            print("| {} | {} | {:.3f} | {:.3f} | {:.3f} | {:.1f} |".format(tool, name, *rows[name]), flush=True)
        print("| {} | mean | {:.3f} | {:.3f} | {:.3f} | {:.1f} |".format(tool, *np.mean(list(rows.values()), axis=0)))
