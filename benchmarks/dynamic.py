"""Topics that drift, on sotu in passages: python benchmarks/dynamic.py dynamic lda tomotopy:1000 topica:20

After a colon comes a peer's number of iterations. Every model is reduced to its topics in each period and scored by
`measure`, on a random tenth of the passages. Ours also give the perplexity by their own shares.
The columns are perplexity, seconds and CPU seconds.
"""

import sys
from dataclasses import dataclass, replace
from time import perf_counter, process_time

import corpora
import measure
import numpy as np
import pandas as pd
from sklearn.base import clone

import topoi
from topoi.core import inference
from topoi.metrics.held_out import halve

N_TOPICS = 20
N_PERIODS = 12
N_THREADS = 2

Result = tuple[np.ndarray, np.ndarray, str]  # The topics by period, the seconds by each clock, and a note.


@dataclass
class Dated:
    task: measure.Task  # Its labels are the training passages' periods.
    test_periods: np.ndarray
    starts: np.ndarray

    def corpus(self) -> topoi.Corpus:
        years = pd.DataFrame({"year": self.starts[self.task.train_labels]})
        return topoi.Corpus.from_counts(self.task.train, self.task.vocabulary, metadata=years)


def clocks() -> np.ndarray:
    return np.array([perf_counter(), process_time()])


def load() -> Dated:
    frame = pd.DataFrame(corpora.records("sotu"))
    corpus = topoi.Corpus.from_texts(frame["text"], ids=frame["id"], recipe=topoi.Recipe(passage_words=200))
    years = frame.set_index("id")["year"][corpus.sources].to_numpy()
    starts = np.linspace(years.min(), years.max() + 1, N_PERIODS, endpoint=False).astype(int)
    periods = np.searchsorted(starts, years, "right") - 1
    is_test = np.random.default_rng(0).random(len(corpus)) < 0.1
    is_train = ~is_test & (corpus.lengths > 0)
    known = corpus.counts[is_train].sum(axis=0).A1 > 0
    counts = corpus.counts[:, known].sorted_indices().astype(int)
    vocabulary = np.array(corpus.vocabulary)[known].tolist()
    task = measure.Task(vocabulary, counts[is_train], *halve(counts[is_test]), periods[is_train])
    return Dated(task, periods[is_test], starts)


def perplexity(by_period: np.ndarray, data: Dated) -> float:
    logs, weights = [], []
    for period, topic_word in enumerate(by_period):
        rows = data.test_periods == period
        part = replace(data.task, shown=data.task.shown[rows], hidden=data.task.hidden[rows])
        logs.append(np.log(measure.perplexity(topic_word, part)))
        weights.append(part.hidden.sum())
    return float(np.exp(np.average(logs, weights=weights)))


def ours(model: topoi.DynamicTopics | topoi.LDA, data: Dated) -> Result:
    corpus = data.corpus()
    clone(model).set_params(max_iter=2, tol=None).fit(corpus)  # Loads the kernels.
    start = clocks()
    model.fit(corpus)
    seconds = clocks() - start
    years = pd.DataFrame({"year": data.starts[data.test_periods]})
    logs = np.log(inference.predict_words(model, data.task.shown, data.task.hidden, years))
    note = f"{model.n_iter_} passes; {np.exp(-np.average(logs, weights=data.task.hidden.data)):.0f} by its own shares"
    if isinstance(model, topoi.LDA):
        return np.array([model.fit_.topics.with_background().topic_word] * N_PERIODS), seconds, note
    return model.topic_word_by_period_, seconds, f"{note}; drift {model.drift_:.2f}"


def dynamic(data: Dated) -> Result:
    return ours(topoi.DynamicTopics(N_TOPICS, time="year", n_periods=data.starts.tolist(), n_jobs=N_THREADS), data)


def lda(data: Dated) -> Result:
    return ours(topoi.LDA(N_TOPICS, n_jobs=N_THREADS), data)


def tomotopy(data: Dated, n_iterations: int = 1000) -> Result:
    from tomotopy import DTModel

    model = DTModel(k=N_TOPICS, t=N_PERIODS, seed=0)
    for words, period in zip(data.task.token_lists(), data.task.train_labels, strict=True):
        model.add_doc(words, timepoint=int(period))
    start = clocks()
    model.train(n_iterations, workers=N_THREADS)
    seconds = clocks() - start
    by_period = np.array([[model.get_topic_word_dist(k, t) for k in range(N_TOPICS)] for t in range(N_PERIODS)])
    columns = pd.Index(list(model.used_vocabs)).get_indexer(data.task.vocabulary)
    return by_period[:, :, columns], seconds, f"{n_iterations} iterations"


def topica(data: Dated, n_iterations: int = 20) -> Result:
    from topica import DTM

    model = DTM(N_TOPICS)
    documents = data.task.token_lists()
    start = clocks()
    model.fit(documents, data.task.train_labels.tolist(), iters=n_iterations)
    seconds = clocks() - start
    by_period = np.array([model.topic_word(period) for period in range(N_PERIODS)])
    columns = pd.Index(model.vocabulary).get_indexer(data.task.vocabulary)
    return by_period[:, :, columns], seconds, f"{n_iterations} iterations"


if __name__ == "__main__":
    data = load()
    train = data.task.train
    print(f"{train.shape[0]:,} passages, {train.sum():,} tokens, {train.shape[1]:,} words", flush=True)
    for argument in sys.argv[1:]:
        name, *iterations = argument.split(":")
        run = {run.__name__: run for run in (dynamic, lda, tomotopy, topica)}[name]
        by_period, (seconds, cpu_seconds), note = run(data, *map(int, iterations))
        print(
            f"| {name} | {perplexity(by_period, data):.0f} | {seconds:.1f} | {cpu_seconds:.1f} | {note} |", flush=True
        )
