"""From raw text with default settings: python benchmarks/raw_text.py 20ng 20

Times reading and cleaning against CountVectorizer, and runs `topoi fit` for its peak memory.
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

from topoi import Corpus

name, n_topics = sys.argv[1:]
records = pd.DataFrame(corpora.records(name))
with tempfile.TemporaryDirectory() as folder:
    source = Path(folder, "corpus.jsonl")
    source.write_bytes(lzma.decompress(corpora.path(name).read_bytes()))
    command = [sys.executable, "-m", "topoi", "fit", source, "-k", n_topics, "--out", folder]
    subprocess.run(command, check=True, capture_output=True)
    print(f"peak memory of topoi fit: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3:.0f} MB")
    jobs = (lambda: Corpus.read(source)), (lambda: CountVectorizer().fit_transform(records["text"]))
    ours, theirs = pd.DataFrame([[timeit.timeit(job, number=1) for job in jobs] for _ in range(3)]).median()
    print(f"reading and cleaning: {ours:.1f} s, {ours / theirs:.2f} times CountVectorizer's")
