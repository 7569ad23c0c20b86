"""Every model with its defaults, each in a process of its own: python benchmarks/family.py 20 ap 20ng"""

import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import measure
import numpy as np
import pandas as pd
from machine import peak_megabytes

from topoi import Corpus
from topoi.core import inference
from topoi.models.registry import by_name, make_model


def cells(name: str, n_topics: int, task: measure.Task) -> str:
    model = make_model(name, n_jobs=2, n_topics=1 if name in ("unigram", "smoothed") else n_topics)
    model.fit(task.train[:20])  # Loads the kernels.
    start = perf_counter()
    model.fit(Corpus.from_counts(task.train, task.vocabulary))
    seconds, megabytes, perplexity = perf_counter() - start, peak_megabytes(), ""
    if model.is_probabilistic:
        logs = np.log(inference.predict_words(model, task.shown, task.hidden, pd.DataFrame()))
        perplexity = f"{np.exp(-np.average(logs, weights=task.hidden.data)):.0f}"
    return f"{perplexity} | {measure.npmi(model.topic_word_, task):.3f} | {seconds:.1f} | {megabytes:.0f}"


if sys.argv[1] in by_name():
    print(cells(sys.argv[1], int(sys.argv[2]), pickle.loads(Path(sys.argv[3]).read_bytes())), end="")
else:
    with tempfile.TemporaryDirectory() as folder:
        tasks = [Path(folder, corpus) for corpus in sys.argv[2:]]
        for path in tasks:
            path.write_bytes(pickle.dumps(measure.load(path.name)))
        for name in by_name():
            runs = (
                subprocess.check_output([sys.executable, __file__, name, sys.argv[1], path], text=True)
                for path in tasks
            )
            print(f"| {name} | {' | '.join(runs)} |", flush=True)
