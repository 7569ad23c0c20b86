"""A fit on a Dask cluster gives the arrays of one in this process, whatever happens to the workers."""

import os
import pickle
import signal
import sys
import threading
import time
from contextlib import contextmanager
from itertools import count

import dask
import numpy as np
import pandas as pd
import pytest
import samples
from distributed import Client, LocalCluster
from distributed.utils import get_mp_context
from samples import assert_same_fit
from scale_samples import GROUPED, QUICK, SHARED, stop_at
from sklearn.base import clone

import topoi
from topoi import LDA, PLSA, Corpus, Recipe
from topoi.engine import matrices
from topoi.engine.dask import dask_executor, serialization

pytestmark = [pytest.mark.usefixtures("small_parts"), pytest.mark.xdist_group("cluster")]


@pytest.fixture
def corpus(long_file):
    return Corpus.read(long_file)


@contextmanager
def three_workers():
    """Where they can be, they are forked from a process that has imported the slow libraries once."""
    method = "forkserver" if sys.platform == "linux" else "spawn"
    with dask.config.set({"distributed.worker.multiprocessing-method": method}):
        get_mp_context().set_forkserver_preload(["distributed", "numba", "pandas", "sklearn.base", "scipy.stats"])
        cluster = LocalCluster(
            n_workers=3,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        )
        with cluster, Client(cluster, set_as_default=False) as client:
            yield client


@pytest.fixture(scope="module")
def client():
    with three_workers() as client:
        yield client


@pytest.fixture
def own_client():
    """For a test that kills a worker, which Dask does not always bring back."""
    with three_workers() as client:
        yield client


def assert_same_on_the_cluster(model, corpus, client, **options):
    alone = clone(model).fit(corpus)  # First, so that each worker loads the compiled kernels and compiles none.
    assert_same_fit(clone(model).fit(corpus, client=client, **options), alone)


@pytest.mark.parametrize("n_workers", [1, 2, 3])
def test_any_number_of_workers_gives_the_same_arrays(corpus, client, n_workers, monkeypatch):
    monkeypatch.setattr(client, "nthreads", lambda every=client.nthreads: dict(list(every().items())[:n_workers]))
    monkeypatch.setattr(dask_executor, "LEAST_SECONDS", 0.3)
    for model in [*SHARED, GROUPED] if n_workers == 3 else SHARED[::3]:
        assert_same_on_the_cluster(model, corpus, client)


def test_cleaning_refits_and_commands_use_a_cluster(long_file, corpus, client, run, monkeypatch):
    monkeypatch.setattr(matrices, "ENTRIES_IN_PART", 2_000_000)  # As it is on the workers.
    assert Corpus.read(long_file, store="c", client=client).fingerprint == corpus.fingerprint
    model = PLSA(5, **QUICK).fit(corpus)
    model.save("m")
    assert topoi.stability(model, corpus, 2, client=client).topics.equals(topoi.stability(model, corpus, 2).topics)
    assert run("apply", "m", long_file, "--scheduler", client.scheduler.address).out == run("apply", "m", long_file).out
    assert run("fit", long_file, "-k", "auto", "--max-iter", 5, "--scheduler", client.scheduler.address).code == 0


@pytest.mark.parametrize("model", SHARED, ids=repr)
def test_a_task_that_runs_twice_changes_nothing(model, corpus, client, monkeypatch):
    """Dask may run a task again at any time."""
    submit, calls = client.submit, count()

    def sometimes_twice(task, **options):
        return submit((lambda: (task(), task())[1]) if next(calls) in (13, 29) else task, **options)

    monkeypatch.setattr(client, "submit", sometimes_twice)
    assert_same_on_the_cluster(clone(model).set_params(max_iter=3), corpus, client)
    assert next(calls) > 30


def test_blocks_and_a_store_do_not_pass_through_the_client(long_file, client, tmp_path, monkeypatch):
    stored = Corpus.read(long_file, store=tmp_path / "c", n_jobs=1)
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


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("model", [SHARED[0], SHARED[-1]], ids=repr)
def test_retiring_killing_and_adding_workers_changes_nothing(model, corpus, own_client, monkeypatch):
    """Each begins as a pass ends, so it takes place during the next."""
    client = own_client
    monkeypatch.setattr(dask_executor, "LEAST_SECONDS", 0)  # So that the fit goes on from a snapshot.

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
    assert_same_on_the_cluster(model, corpus, client, progress=disturb)
