"""From raw text, as a user waits for it: python benchmarks/raw_text.py [OTHER_TOPOI]

OTHER_TOPOI is the `topoi` command of another version, which takes turns with this one. Figures are medians of three.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path
from timeit import timeit

import corpora
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

import topoi

COMMANDS = [[sys.executable, "-m", "topoi"], *([other] for other in sys.argv[1:])]
IMPORTS = "import gc; gc.disable(); import numba, pandas, scipy.sparse, sklearn.base; gc.freeze()"
N_SINGLES = 300


def medians(*jobs):
    return np.median([[timeit(job, number=1) for job in jobs] for _ in range(3)], axis=0)


def running(command, is_first_run=False):
    with tempfile.TemporaryDirectory() as cache:
        own = {"NUMBA_CACHE_DIR": cache} if is_first_run else {}
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | own
        subprocess.run(command, env=environment, check=True, capture_output=True)


def each_version(line, **options):
    return [partial(running, [*own, *line.format(n).split()], **options) for n, own in enumerate(COMMANDS)]


def one_by_one(transform, texts):
    """Every call has texts that it has not seen."""
    batches = iter(np.array_split(texts, len(texts) // N_SINGLES))
    return lambda: [transform([text]) for text in next(batches)[:N_SINGLES]]


def main():
    for name, n_documents in ("20ng", None), ("agnews", 200):
        Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, corpora.records(name)[:n_documents])))
    texts = np.random.default_rng(0).permutation(np.array([post["text"] for post in corpora.records("20ng")], object))
    small = each_version("fit agnews.jsonl --out small{0}")
    for job in small:
        job()
    print(
        "imports that no command can do without: {:.2f} s".format(
            *medians(partial(running, [sys.executable, "-c", IMPORTS]))
        )
    )
    print("a fit of 200 documents:", *medians(*small).round(2))
    print("apply on them:", *medians(*each_version("apply small{0}/model.topoi agnews.jsonl")).round(2))
    print("the first run:", *medians(*each_version("fit agnews.jsonl --out small{0}", is_first_run=True)).round(1))

    counting = partial(CountVectorizer().fit_transform, texts)
    reading = partial(topoi.Corpus.read, "20ng.jsonl")
    peer, read, *fits = medians(counting, reading, *each_version("fit 20ng.jsonl -k 20 --out large{0}"))
    print(f"20ng: CountVectorizer {peer:.1f} s; reading {read / peer:.1f} times that; a fit", *np.round(fits / peer, 1))
    print(f"peak memory of a fit: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3:.0f} MB")

    vectorizer = CountVectorizer().fit(texts)
    unpruned = topoi.Corpus.from_texts(texts[:12_000], recipe=topoi.Recipe(min_documents=1, stem=False))
    for model in topoi.load("large0/model.topoi"), topoi.LDA(20, max_iter=10, tol=None).fit(unpruned):
        model.transform(texts[:1])
        peer, own = medians(one_by_one(vectorizer.transform, texts), one_by_one(model.transform, texts))
        size = len(model.vocabulary_)
        print(f"one document under {size:,} words: {1e3 * own / N_SINGLES:.2f} ms, {own / peer:.1f} times the peer's")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main()
