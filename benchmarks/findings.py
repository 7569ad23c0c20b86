"""Neighbours and the report on 20 Newsgroups: python benchmarks/findings.py"""

import tempfile
from pathlib import Path
from time import perf_counter

import corpora
import numpy as np

import topoi

whole = topoi.Corpus.read(corpora.path("20ng"))
for corpus in topoi.Corpus.from_texts(whole.texts[::10], whole.ids[::10], whole.metadata[::10]), whole:
    with tempfile.TemporaryDirectory() as folder:
        start = perf_counter()
        model = topoi.LDA(20).fit(corpus)
        fitted = perf_counter()
        topoi.write_report(model, corpus, path := Path(folder, "report.html"))
        times = f"in {perf_counter() - fitted:.1f} s, after a fit of {fitted - start:.1f} s"
        print(f"{len(corpus):,} documents: a report of {path.stat().st_size / 1e6:.1f} MB {times}")

pairs, labels = topoi.explore.neighbours(model, whole), dict(zip(whole.ids, whole.metadata["label"], strict=True))
print(f"neighbours in the same group, K=20: {np.mean(pairs['id'].map(labels) == pairs['neighbour'].map(labels)):.1%}")
