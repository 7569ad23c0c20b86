"""The sampler's speed: python benchmarks/sweeps.py [PART ...]

A rate is of the textbook model's sweeps 201 to 230, with the likelihood and the average included. In `rates`
and `threads` the sides take turns, so that a slow spell of the machine falls on both, and the figures are medians
over the turns.
"""

import sys
import warnings
from time import perf_counter

import measure
import numpy as np
import tomotopy
from machine import peak_megabytes
from peers import TEXTBOOK

import topoi
from topoi.engine import simd
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.tiles import GROUP
from topoi.models.lda.fold_in import FoldIn
from topoi.models.lda.sampler import dense
from topoi.models.priors import Dirichlet

SKIPPED, TIMED = 200, 30
SKIPPED_BY_PEER = 20  # It weighs every topic, early or late.


def sweep_seconds(task: measure.Task, n_topics: int, threads: int = 2, seed: int = 0) -> float:
    times: list[float] = []
    model = topoi.LDA(n_topics, **TEXTBOOK, max_iter=SKIPPED + TIMED, tol=None, n_jobs=threads, random_state=seed)
    model.fit(task.train, progress=lambda *_: times.append(perf_counter()))
    return (times[-1] - times[SKIPPED - 1]) / TIMED


def peer_of(task: measure.Task, n_topics: int, n_iterations: int) -> tomotopy.LDAModel:
    peer = tomotopy.LDAModel(k=n_topics, seed=1)
    for document in task.token_lists():
        peer.add_doc(document)
    peer.train(n_iterations, workers=2)
    return peer


def cached_rate(n_topics: int, n_tokens: int = 1 << 20, n_rows: int = 16) -> float:
    """Tokens a second for one thread when every row is in the first-level cache."""
    rows, topics = (np.arange(n_tokens) % n_rows).astype(np.uint32), np.zeros(n_tokens, np.uint16)
    state = dense.State(rows, rows, topics, *(simd.aligned_zeros(n_rows, n_topics, np.int32) for _ in range(2)))
    topics[:] = np.random.default_rng(0).integers(n_topics, size=n_tokens)
    for counts in state[3:]:
        np.add.at(counts, (rows, topics), 1)
    groups, alpha = (
        np.arange(0, n_tokens + 1, GROUP, dtype=np.uint32),
        np.full(n_topics, 0.1),
    )
    seconds = []
    for key in range(9):
        start = perf_counter()
        dense.resample_in_groups(
            state, groups, np.bincount(topics, minlength=n_topics), alpha, None, 0.01, 1.0, np.uint64(key), False
        )
        seconds.append(perf_counter() - start)
    return n_tokens / min(seconds)


def rates() -> None:
    def turn(task: measure.Task, n_topics: int, seed: int) -> tuple[float, ...]:
        peer, millions = peer_of(task, n_topics, SKIPPED_BY_PEER), task.train.sum() / 1e6
        start = perf_counter()
        peer.train(TIMED, workers=2)
        theirs = millions * TIMED / (perf_counter() - start)
        ours, limit = millions / sweep_seconds(task, n_topics, seed=seed), 2 * cached_rate(n_topics) / 1e6
        return ours, theirs, ours / theirs, limit, ours / limit

    print("| corpus | K | million tokens a second | tomotopy | ratio | limit | of the limit |")
    for name in "20ng", "nips", "ap":
        task = measure.load(name)
        for n_topics in 20, 100:
            figures = np.median([turn(task, n_topics, seed) for seed in range(3)], axis=0)
            print("| {} | {} | {:.0f} | {:.0f} | {:.1f} | {:.0f} | {:.0%} |".format(name, n_topics, *figures))


def threads() -> None:
    task = measure.load("20ng")
    ratios = [sweep_seconds(task, 100, 1, seed) / sweep_seconds(task, 100, 2, seed) for seed in range(9)]
    print(f"two threads against one, K=100: {np.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})")


def many_topics() -> None:
    task = measure.load("20ng")
    thousand, ten_thousand = (sweep_seconds(task, n_topics) for n_topics in (1000, 10_000))
    print(f"a sweep: {thousand * 1e3:.0f} ms at K=1,000 and {ten_thousand * 1e3:.0f} ms at K=10,000")
    print(f"peak memory: {peak_megabytes():.0f} MB")


def transform() -> None:
    """Both find shares under the peer's topics, so only the inference differs."""
    task = measure.load("20ng")
    peer, words = peer_of(task, 100, 60), np.array(task.vocabulary, object)
    columns = {word: column for column, word in enumerate(peer.used_vocabs)}
    topic_word = np.array([peer.get_topic_word_dist(k) for k in range(100)], float)[:, [columns[w] for w in words]]
    prior = Dirichlet(np.array(peer.alpha, float))
    usable = np.diff(task.shown.indptr) > 0

    def theirs(counts):
        documents = [peer.make_doc(words[np.repeat(row.indices, row.data)].tolist()) for row in counts]
        start = perf_counter()
        return np.array(peer.infer(documents, workers=2)[0]), perf_counter() - start

    def ours(counts):
        start = perf_counter()
        return FoldIn(topic_word, prior, Threads(2))(Batch(counts)), perf_counter() - start

    for name, infer in ("topoi", ours), ("tomotopy", theirs):
        entries = task.hidden[usable].tocoo()
        logs = np.log(np.sum(infer(task.shown[usable])[0][entries.row] * topic_word.T[entries.col], axis=1))
        perplexity = np.exp(-np.average(logs, weights=entries.data))
        print(f"{name}: 10,000 documents in {infer(task.train[:10_000])[1]:.2f} s, perplexity {perplexity:.0f}")


warnings.filterwarnings("ignore", "The training result may differ")
PARTS = {part.__name__: part for part in (many_topics, rates, threads, transform)}
for part in sys.argv[1:] or PARTS:
    PARTS[part]()
