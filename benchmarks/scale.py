"""Large corpora, crashes and clusters: python benchmarks/scale.py [PART ...]. It needs 12 GB of temporary disk."""

import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import perf_counter, sleep

import corpora
import measure
import numpy as np
from machine import AnonymousPeak
from scipy import sparse

import topoi
from topoi.engine.dask.dask_executor import DaskExecutor

N_TOPICS, N_WORDS, LENGTH, AT_ONCE = 100, 20_000, 100, 20_000
TOPICS = np.random.default_rng(0).dirichlet(np.full(N_WORDS, 0.01), N_TOPICS)


def planted(n_documents: int):
    """Parts of documents x tokens, as word numbers. Each document draws on four topics."""
    random, size = np.random.default_rng(1), 1 << 16
    tables = np.array([np.searchsorted(np.cumsum(topic), (np.arange(size) + 0.5) / size) for topic in TOPICS], np.int32)
    for _ in range(n_documents // AT_ONCE):
        own = random.integers(N_TOPICS, size=(AT_ONCE, 4))
        topics = np.take_along_axis(own, random.integers(4, size=(AT_ONCE, LENGTH)), axis=1)
        yield tables[topics, random.integers(size, size=topics.shape)]


def planted_counts(n_documents: int) -> sparse.csr_matrix:
    words = np.concatenate(list(planted(n_documents))).ravel()
    entries = (np.ones(len(words), np.int32), words, np.arange(0, len(words) + 1, LENGTH))
    return sparse.csr_matrix(entries, (n_documents, N_WORDS))


def write_text(path: Path, n_documents: int) -> Path:
    spellings = np.array([f"w{word:05} ".encode() for word in range(N_WORDS)])
    with path.open("wb") as file:
        for part in planted(n_documents):
            lines = spellings[part].view(np.uint8)
            lines[:, -1] = ord("\n")
            file.write(lines.tobytes())
    return path


def timed_fit(corpus, n_sweeps: int, n_jobs: int = 2, **options):
    """The model, and the median seconds of a sweep."""
    times = []
    model = topoi.LDA(N_TOPICS, max_iter=n_sweeps, tol=None, n_jobs=n_jobs)
    return model.fit(corpus, progress=lambda *_: times.append(perf_counter()), **options), np.median(np.diff(times))


def growth(_: Path) -> None:
    """Default fits, the start included."""
    topoi.LDA(5).fit(planted_counts(AT_ONCE)[:200])  # Loads the kernels.
    for n_documents in 20_000, 200_000:
        counts = planted_counts(n_documents)
        start = perf_counter()
        model = topoi.LDA(N_TOPICS).fit(counts)
        seconds = perf_counter() - start
        found = measure.stability(TOPICS, model.topic_word_)
        print(f"{n_documents:,} documents: {seconds:.1f} s, {model.n_iter_} sweeps, {found:.0%} of the topics found")


def out_of_core(folder: Path) -> None:
    peak, text, start = AnonymousPeak(), write_text(folder / "large.txt", 2_000_000), perf_counter()
    corpus = topoi.Corpus.read(text, store=folder / "large")
    print(f"{corpus.describe()}: cleaned in {perf_counter() - start:.0f} s and {peak.megabytes:.0f} MB", flush=True)
    model, large = timed_fit(corpus, 120)
    found = measure.stability(TOPICS[:, [int(word[1:]) for word in model.vocabulary_]], model.topic_word_)
    model.topics()
    print(
        f"topics after {perf_counter() - start:.0f} s and {peak.megabytes:.0f} MB; {found:.0%} of those planted",
        flush=True,
    )
    del model, corpus

    tenth = topoi.Corpus.read(write_text(folder / "tenth.txt", 200_000), store=folder / "tenth")
    on_disk, in_memory = (timed_fit(corpus, 15)[1] for corpus in (tenth, tenth.counts.copy()))
    print(f"a sweep: {large:.2f} s; of a tenth, {on_disk:.3f} s from the disk and {in_memory:.3f} s in memory")


def crashes(folder: Path) -> None:
    script = (
        "import sys, topoi\n"
        "model = topoi.LDA(100, max_iter=2600, tol=None)\n"
        "print(flush=True)\n"
        "model.fit(topoi.Corpus.read(sys.argv[1]), checkpoint=sys.argv[2] + '.zip').save(sys.argv[2])"
    )
    topoi.Corpus.read(corpora.path("ap"), store=folder / "ap")
    command, n_killed = [sys.executable, "-c", script, folder / "ap"], 0
    for wait in np.random.default_rng(0).uniform(0.2, 2.4, 20):
        with subprocess.Popen([*command, folder / "killed"], stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            sleep(wait)
            n_killed += process.poll() is None
            process.kill()
    reached = len(np.load(folder / "killed.zip")["trace"])
    for name in "killed", "unbroken":
        subprocess.run([*command, folder / name], check=True, capture_output=True)
    same = (folder / "killed").read_bytes() == (folder / "unbroken").read_bytes()
    print(f"killed {n_killed} times within {reached} sweeps; the model file is {'the same' if same else 'DIFFERENT'}")


def cluster(folder: Path) -> None:
    from distributed import Client, LocalCluster

    counts = planted_counts(1_000_000)
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}

    moved: list[int] = []
    run = DaskExecutor._run

    def counted(executor, parcels):
        results = run(executor, parcels)
        moved.append(len(pickle.dumps((parcels, results))))
        return results

    DaskExecutor._run = counted

    def measured(n_workers: int) -> tuple[float, float]:
        """The seconds of a sweep, and the bytes that the client sends and gets in one."""
        with LocalCluster(n_workers=n_workers, **settings) as workers, Client(workers) as client:
            marks: list[tuple[float, int]] = []
            model = topoi.LDA(N_TOPICS, init="random", background=False, max_iter=7, tol=None)
            with suppress(KeyboardInterrupt):
                model.fit(counts, client=client, progress=partial(mark, marks, model.max_iter))
        return tuple(np.median(np.diff(marks, axis=0), axis=0))

    def mark(marks: list[tuple[float, int]], last: int, stage: str, n_done: int) -> None:
        marks.append((perf_counter(), sum(moved)))
        if n_done == last:
            raise KeyboardInterrupt  # The final shares are not what is measured.

    # They take turns, so that a slow spell of the machine falls on both.
    (one, one_bytes), (two, two_bytes) = np.transpose([(measured(1), measured(2)) for _ in range(3)], (1, 2, 0))
    print(f"a sweep on one worker and on two: {np.median(one):.2f} s and {np.median(two):.2f} s")
    print(f"two workers against one: {np.median(one / two):.2f} ({min(one / two):.2f} to {max(one / two):.2f})")
    print(f"through the client: {np.median(one_bytes) / 1e3:.0f} kB and {np.median(two_bytes) / 1e3:.0f} kB a sweep")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (growth, out_of_core, crashes, cluster)}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))
