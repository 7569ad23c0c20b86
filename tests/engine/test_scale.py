"""A corpus on the disk, checkpoints and a cluster: all give the arrays of a plain fit in memory."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import samples
from distributed import Client, LocalCluster
from samples import DATA, assert_same_fit
from sklearn.base import clone

import topoi
from topoi import CTM, LDA, PLSA, Corpus, Recipe, TopoiError
from topoi.cli import common
from topoi.corpus import disk_reader, disk_writer
from topoi.engine import checkpoints, matrices, tiles
from topoi.engine.batch import Batch
from topoi.engine.dask import dask_executor, serialization
from topoi.engine.tiles import Grid, Strip
from topoi.io import chunking
from topoi.models.lda import gibbs
from topoi.models.lda.hyperparameters import Conditions
from topoi.models.lda.sampler.dense import DenseCounts
from topoi.storage import containers, scratch
from topoi.text import cleaning

QUICK = {"max_iter": 12, "tol": None}
SHARED = [LDA(5, **QUICK), LDA(250, **QUICK), LDA(5, method="variational", **QUICK), PLSA(5, **QUICK), CTM(5, **QUICK)]
SHARED += [topoi.STM(5, prevalence="~ year", content="year", **QUICK)]
GROUPED = sys.modules["grouped"].GroupedLDA(5, column="year", **QUICK)
RESUMABLE = [*SHARED, LDA(5, method="online", **QUICK), LDA(5, seed_words={"a": ["w3"]}, **QUICK), GROUPED]


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    """So that a small corpus goes the way of a large one."""
    monkeypatch.setattr(matrices, "ENTRIES_IN_PART", 4000)
    monkeypatch.setattr(chunking, "CHARACTERS_IN_PART", 20_000)
    monkeypatch.setattr(cleaning, "CHARACTERS_LEARNED_FROM", 50_000)
    monkeypatch.setattr(scratch, "SMALLEST_ON_DISK", 1)
    monkeypatch.setattr(containers, "SMALLEST_MAPPED", 1000)
    monkeypatch.setattr(gibbs, "MOST_CHAINS", 1)
    monkeypatch.setattr(checkpoints, "LEAST_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "MOST_OVERHEAD", np.inf)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    texts = [" ".join(words) for words in topoi.simulate(5, 300, 500, 60).corpus.tokens]
    texts = [f"New York \ud800 {text}. Sent from my phone" if n % 3 == 0 else text for n, text in enumerate(texts)]
    path = tmp_path_factory.mktemp("source") / "in.jsonl"
    table = pd.DataFrame({"text": pd.Series(["", *texts[1:]], dtype=object), "id": map("d{}".format, range(500))})
    path.write_text("\n".join(map(containers.as_json, table.assign(year=np.arange(500) % 7).to_dict("records"))))
    return path


@pytest.fixture
def corpus(source):
    return Corpus.read(source)


def start_cluster(n_workers):
    return LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )


@pytest.fixture(scope="module")
def client():
    with start_cluster(3) as workers, Client(workers, set_as_default=False) as client:
        yield client


@pytest.fixture
def own_client():
    """For a test that kills a worker, which Dask does not always bring back."""
    with start_cluster(3) as workers, Client(workers, set_as_default=False) as client:
        yield client


def stop_at(n_calls):
    def progress(stage, n_done):
        nonlocal n_calls
        if (n_calls := n_calls - 1) == 0:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize(("recipe", "n_jobs"), [(Recipe(), 2), (Recipe(passage_words=25), 1)])
def test_a_stored_corpus_is_the_one_in_memory(source, tmp_path, recipe, n_jobs):
    plain = Corpus.read(source, recipe=recipe)
    for stored in Corpus.read(source, recipe=recipe, store=tmp_path / "c", n_jobs=n_jobs), Corpus.read(tmp_path / "c"):
        for name in "vocabulary", "ids", "statuses", "sources", "recipe", "fingerprint":
            assert getattr(stored, name) == getattr(plain, name)
        assert list(stored.texts) == plain.texts and list(stored.tokens) == list(plain.tokens)
        assert stored.metadata.equals(plain.metadata) and str(stored.cleaning) == str(plain.cleaning)
    assert "new york" in plain.vocabulary and plain.cleaning.n_boilerplate > 0


def test_a_store_is_reused_until_its_source_changes_and_never_replaces_other_files(source, tmp_path, caplog):
    caplog.set_level("INFO")
    copy = Path(shutil.copy(source, tmp_path))
    for _ in range(2):
        Corpus.read(copy, store=tmp_path / "c", n_jobs=1)
    (tmp_path / "c" / "notes.txt").write_text("mine")
    copy.write_text(copy.read_text() + '\n{"id": "new", "text": "w1"}')
    assert Corpus.read(copy, store=tmp_path / "c", n_jobs=1).ids[-1] == "new"
    assert caplog.text.count("up to date") == 1 and (tmp_path / "c" / "notes.txt").read_text() == "mine"
    with pytest.raises(TopoiError, match="in use"):
        Corpus.read(copy, store=tmp_path)
    (tmp_path / "c" / "columns.bin").write_bytes(b"\xff" * 8)
    with pytest.raises(TopoiError, match="damaged"):
        Corpus.read(tmp_path / "c")


def test_a_store_counts_a_word_that_is_rare_in_every_part(tmp_path):
    texts = [f"{text} once{number} thin{number % 300}" for number, text in enumerate(samples.texts(900))]
    frame = pd.DataFrame({"text": texts})
    stored, plain = Corpus.read(frame, store=tmp_path / "c", n_jobs=1), Corpus.read(frame)
    assert stored.vocabulary == plain.vocabulary and "thin7" in stored.vocabulary and stored.cleaning.n_rare == 900


def test_counts_past_two_billion_words_are_fitted():
    counts = samples.planted()[0] * 200_000
    corpus = Corpus.from_counts(counts)
    assert corpus.lengths.sum() == 6_400_000_000 == corpus.word_totals.sum()
    found = PLSA(5).fit(corpus).topic_word_
    assert samples.match(found, samples.planted()[1])[1].max() < 0.1
    with pytest.raises(TopoiError, match="One word has 4,000,000,000"):
        Corpus.from_counts(np.full((4, 2), 10**9))


def test_the_far_end_of_a_matrix_of_three_billion_entries_is_sampled():
    """Every entry is the same cell of memory."""
    n_entries = 3 * 2**30
    ones = np.broadcast_to(np.int32(1), n_entries)
    starts = np.array([0, 2**30, 2**31, n_entries - 5, n_entries - 2, n_entries])
    batch = Batch(matrices.csr_of(ones, ones, starts, 2))
    assert batch.counts.nnz == n_entries
    assert batch[np.array([4, 3])].lengths.tolist() == [2, 3] == batch[3:].lengths[::-1].tolist()
    # The rest of the corpus is with other workers, and shows only in the totals.
    strip = Strip.cut(batch[3:], Grid.of(batch[3:]), False, scratch.Scratch())
    topics = np.zeros(5, np.uint16)
    documents, words = (DenseCounts(np.zeros(2), 2, scratch.Scratch()) for _ in range(2))
    documents.count(strip.documents, topics)
    words.count(strip.words, topics)
    under = Conditions(np.array([n_entries, 0]), np.ones(2), 1.0, 2.0, False)
    assert documents.resample(words, strip, 0, topics, None, under, np.uint64(1)).tolist() == [-5, 5]


def test_a_store_writes_offsets_past_two_billion(tmp_path):
    with disk_writer._Appender(tmp_path, "row_starts", "token_starts") as out:
        for name in ["row_starts", "token_starts"] * 3:
            out.add_ends(name, np.array([2**30], np.int32))
    assert disk_reader.mapped(tmp_path, "row_starts").tolist() == [0, 2**30, 2**31, 3 * 2**30]


def test_a_checkpoint_goes_on_with_its_own_grid(corpus, tmp_path, monkeypatch):
    model = LDA(5, init="random", background=False, **QUICK)
    unbroken = clone(model).fit(corpus)
    with pytest.raises(KeyboardInterrupt):
        clone(model).fit(corpus, checkpoint=tmp_path / "c", progress=stop_at(5))
    monkeypatch.setattr(tiles, "GRID_SIZES", {0: 16})
    assert_same_fit(model.fit(corpus, checkpoint=tmp_path / "c"), unbroken)


@pytest.mark.parametrize("model", RESUMABLE, ids=repr)
def test_a_fit_from_the_disk_is_the_one_in_memory(model, source, corpus, tmp_path):
    on_disk = clone(model).fit(Corpus.read(source, store=tmp_path / "c", n_jobs=1))
    on_disk.save(tmp_path / "m")
    for fitted in on_disk, topoi.load(tmp_path / "m"):
        assert scratch.is_mapped(fitted.doc_topic_)
        assert_same_fit(fitted, clone(model).fit(corpus))


@pytest.mark.parametrize("model", RESUMABLE, ids=repr)
def test_a_fit_stopped_again_and_again_ends_as_an_unbroken_one(model, corpus, tmp_path):
    for n_stops in range(30):
        try:
            resumed = clone(model).set_params(n_jobs=1 + n_stops % 2)
            resumed.fit(corpus, checkpoint=tmp_path / "c", progress=stop_at(5))
            break
        except KeyboardInterrupt:
            pass
    assert n_stops >= 2
    assert_same_fit(resumed, clone(model).fit(corpus))


def test_a_checkpoint_of_another_fit_or_a_damaged_one_is_refused(corpus, tmp_path):
    path = tmp_path / "c"
    LDA(5, **QUICK).fit(corpus, checkpoint=path)
    for model, documents, cause in (
        (LDA(6, **QUICK), corpus, "n_topics was 5"),
        (LDA(5, **QUICK), corpus.counts[1:], "other doc"),
    ):
        with pytest.raises(TopoiError, match=cause):
            model.fit(documents, checkpoint=path)
    path.write_bytes(path.read_bytes()[:-99])
    with pytest.raises(TopoiError, match=r"damaged.*--restart"):
        LDA(5, **QUICK).fit(corpus, checkpoint=path)


def test_a_checkpoint_knows_the_features_of_its_documents(corpus, tmp_path):
    clone(GROUPED).fit(corpus, checkpoint=tmp_path / "c")
    with pytest.raises(TopoiError, match="other doc"):
        clone(GROUPED).fit(replace(corpus, metadata=corpus.metadata[::-1]), checkpoint=tmp_path / "c")


def test_a_failed_write_leaves_the_last_checkpoint(corpus, tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    with pytest.raises(KeyboardInterrupt):
        LDA(5, **QUICK).fit(corpus, checkpoint=tmp_path / "c", progress=stop_at(3))
    before = (tmp_path / "c").read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(TopoiError, match="No space"):
        LDA(5, **QUICK).fit(corpus, checkpoint=tmp_path / "c")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_store_and_a_checkpoint_of_version_1_open(tmp_path, caplog):
    """The files in tests/data are never regenerated."""
    caplog.set_level("INFO")
    stored = Corpus.read(shutil.copytree(DATA / "corpus-version-1", tmp_path / "corpus"))
    assert (len(stored), stored.ids[1], stored.metadata["year"][1], stored.counts.sum()) == (30, "d1", 2001, 600)
    assert stored.tokens[2] == stored.texts[2].split()
    model = LDA(3, **QUICK).fit(stored, checkpoint=shutil.copy(DATA / "checkpoint-version-1.zip", tmp_path))
    assert "after pass 6" in caplog.text and model.topic_shares_ == pytest.approx([1 / 3] * 3, abs=0.05)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_a_killed_command_resumes_and_a_second_one_is_kept_out(source, run):
    arguments = ["fit", source, "-k", 30, "--max-iter", 300]
    script = (
        "from topoi.engine import checkpoints\nfrom topoi.models.lda import gibbs\n"
        "checkpoints.LEAST_SECONDS, gibbs.MOST_CHAINS = 0, 1\n"
        "import topoi.__main__"
    )
    with subprocess.Popen([sys.executable, "-c", script, *map(str, arguments)], stderr=subprocess.DEVNULL) as process:
        while not Path("topoi-out/checkpoint.zip").exists() and process.poll() is None:
            time.sleep(0.002)
        process.send_signal(signal.SIGSTOP)
        assert "Another run" in run(*arguments).err
        process.kill()
    assert "Resuming" in run(*arguments).err
    run(*arguments, "--out", "unbroken")
    assert {p.name: p.read_bytes() for p in Path("topoi-out").iterdir()} == {
        p.name: p.read_bytes() for p in Path("unbroken").iterdir()
    }


def test_the_command_line_takes_large_input_to_the_disk_and_apply_streams(source, run, monkeypatch):
    monkeypatch.setattr(common, "LARGEST_IN_MEMORY", 1000)
    monkeypatch.setattr("topoi.report.page.MOST_ROWS", 100)
    assert run("fit", source, "-k", 5, "--threads", 1).code == 0
    assert "random sample" in Path("topoi-out/report.html").read_text("utf-8")
    for documents in source, "topoi-out/corpus":
        assert (
            run("apply", "topoi-out/model.topoi", documents).out.encode()
            == Path("topoi-out/documents.csv").read_bytes()
        )
    assert run("apply", "topoi-out/model.topoi", source, "--out", "shares.parquet").code == 0
    assert np.array_equal(
        pd.read_parquet("shares.parquet").filter(like="topic_"), topoi.load("topoi-out/model.topoi").doc_topic_
    )


def test_earlier_results_among_the_documents_are_not_documents(run):
    for number, text in enumerate(samples.texts(9)):
        Path(f"{number}.txt").write_text(text)
    for _ in range(2):
        assert "Corpus: 9 documents" in run("fit", ".", "--max-iter", 2, "--on-disk", "--threads", 1).err


@pytest.mark.xdist_group("cluster")
@pytest.mark.parametrize("n_workers", [1, 2, 3])
def test_any_number_of_workers_gives_the_same_arrays(corpus, client, n_workers, monkeypatch):
    monkeypatch.setattr(client, "nthreads", lambda every=client.nthreads: dict(list(every().items())[:n_workers]))
    monkeypatch.setattr(dask_executor, "LEAST_SECONDS", 0.3)
    for model in [*SHARED, GROUPED] if n_workers == 3 else SHARED[::3]:
        assert_same_fit(clone(model).fit(corpus, client=client), clone(model).fit(corpus))


@pytest.mark.xdist_group("cluster")
def test_cleaning_refits_and_commands_use_a_cluster(source, corpus, client, run, monkeypatch):
    monkeypatch.setattr(matrices, "ENTRIES_IN_PART", 2_000_000)  # As it is on the workers.
    assert Corpus.read(source, store="c", client=client).fingerprint == corpus.fingerprint
    model = PLSA(5, **QUICK).fit(corpus)
    model.save("m")
    assert topoi.stability(model, corpus, 2, client=client).topics.equals(topoi.stability(model, corpus, 2).topics)
    assert run("apply", "m", source, "--scheduler", client.scheduler.address).out == run("apply", "m", source).out
    assert run("fit", source, "-k", "auto", "--max-iter", 5, "--scheduler", client.scheduler.address).code == 0


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.xdist_group("cluster")
@pytest.mark.parametrize("model", [SHARED[0], SHARED[-1]], ids=repr)
def test_retiring_killing_and_adding_workers_changes_nothing(model, corpus, own_client):
    """Each begins as a pass ends, so it takes place during the next."""
    client = own_client

    def wait_for(n_workers):
        deadline = time.monotonic() + 120
        while len(client.nthreads()) != n_workers:
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def disturb(stage, n_done):
        if stage == "Finding a start":
            return
        if n_done == 2:
            client.cluster.scale(2)
        elif n_done == 5:
            wait_for(2)
            client.cluster.scale(3)
        elif n_done == 8:
            wait_for(3)
            held = client.run(lambda: len(getattr(sys.modules.get("topoi.engine.dask.actors"), "_actors", ())))
            busiest = max(held, key=held.get)
            threading.Timer(0.01, os.kill, [client.run(os.getpid)[busiest], signal.SIGKILL]).start()

    wait_for(3)
    assert_same_fit(clone(model).fit(corpus, client=client, progress=disturb), clone(model).fit(corpus))


@pytest.mark.xdist_group("cluster")
@pytest.mark.parametrize("model", SHARED, ids=repr)
def test_a_task_that_runs_twice_changes_nothing(model, corpus, client, monkeypatch):
    """Dask may run a task again at any time."""
    submit, calls = client.submit, count()

    def sometimes_twice(task, **options):
        return submit((lambda: (task(), task())[1]) if next(calls) in (13, 29) else task, **options)

    monkeypatch.setattr(client, "submit", sometimes_twice)
    quick = clone(model).set_params(max_iter=3)
    assert_same_fit(clone(quick).fit(corpus, client=client), quick.fit(corpus))
    assert next(calls) > 30


@pytest.mark.xdist_group("cluster")
def test_blocks_and_a_store_do_not_pass_through_the_client(source, client, tmp_path, monkeypatch):
    stored = Corpus.read(source, store=tmp_path / "c", n_jobs=1)
    run, traffic = dask_executor.DaskExecutor._run, []

    def counted(executor, payloads):
        results = run(executor, payloads)
        traffic.append((sum(map(len, payloads.values())), len(pickle.dumps(results))))
        return results

    monkeypatch.setattr(dask_executor.DaskExecutor, "_run", counted)
    model = LDA(40, init="random", background=False, **QUICK)
    shared = clone(model).fit(stored, client=client)
    (sent_to_load, _), (sent_to_sweep, _) = traffic[0], traffic[4]
    assert sent_to_load < stored.counts.data.nbytes and sent_to_sweep < 10_000 and len(traffic) < 30

    monkeypatch.setattr(serialization, "_stamp_of", lambda path: (0, 0))  # As if the workers had other files.
    assert_same_fit(shared, clone(model).fit(stored, client=client))
    assert max(sent for sent, _ in traffic[-30:]) > stored.counts.data.nbytes / 3
    assert not any(client.run(lambda: len(sys.modules["topoi.engine.dask.actors"]._actors)).values())


@pytest.mark.xdist_group("cluster")
def test_a_background_and_leaning_are_the_same_from_the_disk_on_workers_and_after_a_stop(client, tmp_path):
    texts = [" ".join(f"w{word}" for word in np.repeat(row.indices, row.data)) for row in samples.natural()[0]]
    frame, recipe = pd.DataFrame({"text": texts}), Recipe(phrases=False, strip_boilerplate=False)
    corpus, model = Corpus.read(frame, recipe=recipe), LDA(6, **QUICK)
    plain = clone(model).fit(corpus)
    assert plain.background_ is not None
    assert_same_fit(plain, clone(model).fit(Corpus.read(frame, recipe=recipe, store=tmp_path / "c", n_jobs=1)))
    assert_same_fit(plain, clone(model).fit(corpus, client=client))
    with pytest.raises(KeyboardInterrupt):
        clone(model).fit(corpus, checkpoint=tmp_path / "stopped", progress=stop_at(7))
    assert_same_fit(plain, clone(model).fit(corpus, checkpoint=tmp_path / "stopped"))


def test_a_store_keeps_the_last_digit_of_a_decimal(tmp_path):
    frame = pd.DataFrame({"text": samples.texts(), "x": np.random.default_rng(0).random(60).round(3)})
    assert Corpus.read(frame, store=tmp_path / "c", n_jobs=1).metadata["x"].equals(frame["x"])
