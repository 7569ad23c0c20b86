"""LDA libraries behind one call: fit(task, k, iterations, threads, seed) -> (topic_word, seconds).

Seconds cover training alone, not loading the documents. A library that can learn its priors
does so; all else is its default. Install what you call: tomotopy,
topica, gensim, scikit-learn; MALLET (conda-forge has it) on PATH or named by $MALLET.
"""

import os
import subprocess
import tempfile
import warnings
from pathlib import Path
from time import perf_counter

import numpy as np
from measure import Task
from sklearn.base import clone

from topoi import LDA, Corpus
from topoi.models.base import TopicModel
from topoi.models.registry import make_model

Fit = tuple[np.ndarray, float]

TEXTBOOK = {"init": "random", "background": False}


def _in_task_order(topic_word: np.ndarray, words: list[str], task: Task) -> np.ndarray:
    column = {word: i for i, word in enumerate(words)}
    return np.asarray(topic_word)[:, [column[word] for word in task.vocabulary]]


def topoi(task: Task, k: int, iterations: int, threads: int, seed: int, name: str = "lda") -> Fit:
    """Ours, kernels already compiled. Zero iterations means the default stopping rule. A background is one of the k."""
    corpus = Corpus.from_counts(task.train, task.vocabulary)
    if name == "textbook":
        model = LDA(k, **TEXTBOOK, n_jobs=threads, random_state=seed)
    else:
        model = make_model(name, n_topics=k - (name == "lda"), n_jobs=threads, random_state=seed)
    clone(model).set_params(n_topics=2, max_iter=2, tol=None).fit(task.train[:500])
    if iterations:
        model.set_params(max_iter=iterations, tol=None)
    start = perf_counter()
    model.fit(corpus)
    return all_topics(model), perf_counter() - start


def all_topics(model: TopicModel) -> np.ndarray:
    return model.fit_.topics.with_background().topic_word


def tomotopy(task: Task, k: int, iterations: int, threads: int, seed: int) -> Fit:
    import tomotopy as tp

    model = tp.LDAModel(k=k, seed=seed)
    for document in task.token_lists():
        model.add_doc(document)
    start = perf_counter()
    with warnings.catch_warnings(action="ignore"):
        model.train(iterations, workers=threads)
    seconds = perf_counter() - start
    topic_word = np.array([model.get_topic_word_dist(i) for i in range(k)])
    return _in_task_order(topic_word, list(model.used_vocabs), task), seconds


def topica(task: Task, k: int, iterations: int, threads: int, seed: int) -> Fit:
    import topica as tc

    corpus = tc.Corpus.from_documents(task.token_lists())
    model = tc.LDA(k, seed=seed, num_threads=threads)
    start = perf_counter()
    model.fit(corpus, iters=iterations, progress=False, keep_theta_draws=False)
    seconds = perf_counter() - start
    return _in_task_order(model.topic_word, list(model.vocabulary), task), seconds


def topica_ctm(task: Task, k: int, iterations: int, threads: int, seed: int) -> Fit:
    import topica as tc

    corpus, model = tc.Corpus.from_documents(task.token_lists()), tc.CTM(k, seed=seed)
    start = perf_counter()
    model.fit(corpus, iters=iterations)
    seconds = perf_counter() - start
    return _in_task_order(model.topic_word, list(model.vocabulary), task), seconds


def mallet(task: Task, k: int, iterations: int, threads: int, seed: int) -> Fit:
    """Seconds include starting the JVM and writing the counts."""
    program = os.environ.get("MALLET", "mallet")
    with tempfile.TemporaryDirectory() as folder:
        text, corpus, counts = (Path(folder, name) for name in ("text", "corpus", "counts"))
        text.write_text("".join(f"{i} x {' '.join(d)}\n" for i, d in enumerate(task.token_lists())))
        load = [program, "import-file", "--input", text, "--output", corpus, "--keep-sequence"]
        subprocess.run(load, check=True, capture_output=True)
        options = f"--num-topics {k} --num-iterations {iterations} --num-threads {threads} --random-seed {seed}"
        train = [program, "train-topics", "--input", corpus, "--word-topic-counts-file", counts]
        start = perf_counter()
        log = subprocess.run([*train, *options.split(), "--optimize-interval", "10"], check=True, capture_output=True)
        seconds = perf_counter() - start
        rows = [line.split() for line in counts.read_text().splitlines()]
    learned = [line for line in log.stderr.decode().splitlines() if line.startswith("[beta:")]
    topic_word = np.full((k, len(rows)), float(learned[-1].strip("[beta: ]")) if learned else 0.01)
    for column, row in enumerate(rows):
        for topic, count in (cell.split(":") for cell in row[2:]):
            topic_word[int(topic), column] += int(count)
    return _in_task_order(topic_word, [row[1] for row in rows], task), seconds


def sklearn_nmf(task: Task, k: int, iterations: int, threads: int, seed: int) -> Fit:
    """With the Kullback-Leibler loss, NMF is pLSA."""
    from sklearn.decomposition import NMF

    model = NMF(k, solver="mu", beta_loss="kullback-leibler", max_iter=iterations, tol=0, random_state=seed)
    start = perf_counter()
    with warnings.catch_warnings(action="ignore"):
        model.fit(task.train.astype(float))
    return model.components_, perf_counter() - start


def sklearn(task: Task, k: int, iterations: int, threads: int, seed: int) -> Fit:
    from sklearn.decomposition import LatentDirichletAllocation

    start = perf_counter()
    model = LatentDirichletAllocation(k, max_iter=iterations, n_jobs=threads, random_state=seed).fit(task.train)
    return model.components_, perf_counter() - start


def gensim(task: Task, k: int, iterations: int, threads: int, seed: int) -> Fit:
    """LdaModel (one thread; LdaMulticore cannot learn alpha), shuffled: sorted input ruins its updates."""
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    shuffled = task.train[np.random.default_rng(0).permutation(task.train.shape[0])]
    corpus = list(Sparse2Corpus(shuffled, documents_columns=False))
    words = dict(enumerate(task.vocabulary))
    start = perf_counter()
    model = LdaModel(corpus, k, words, passes=iterations, alpha="auto", eval_every=None, random_state=seed)
    return model.get_topics(), perf_counter() - start
