"""From raw text with default settings: python benchmarks/raw_text.py 20ng 20

Times reading and cleaning against CountVectorizer, then runs `topoi fit` under three seeds for its
peak memory and for the agreement of each document's largest topic with its label.
"""

import lzma
import resource
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import corpora
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import normalized_mutual_info_score

from topoi import Corpus

name, n_topics = sys.argv[1:]
records = pd.DataFrame(corpora.records(name))
with tempfile.TemporaryDirectory() as folder:
    source = Path(folder, "corpus.jsonl")
    source.write_bytes(lzma.decompress(corpora.path(name).read_bytes()))
    agreement = []
    for seed in "012":
        command = ["fit", source, "-k", n_topics, "--seed", seed, "--out", folder]
        subprocess.run([sys.executable, "-m", "topoi", *command], check=True, capture_output=True)
        largest = pd.read_csv(Path(folder, "documents.csv"))["topic"].fillna(-1)
        agreement.append(normalized_mutual_info_score(records["label"], largest))
    print(f"NMI with the labels: {sum(agreement) / 3:.3f} ({min(agreement):.3f} to {max(agreement):.3f})")
    print(f"peak memory of topoi fit: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3:.0f} MB")
    jobs = (lambda: Corpus.read(source)), (lambda: CountVectorizer().fit_transform(records["text"]))
    ours, theirs = pd.DataFrame([[timeit.timeit(job, number=1) for job in jobs] for _ in range(3)]).median()
    print(f"reading and cleaning: {ours:.1f} s, {ours / theirs:.2f} times CountVectorizer's")
