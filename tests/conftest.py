import os
import sys
from types import ModuleType, SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import samples
from hypothesis import settings

import topoi
from topoi.cli.main import main
from topoi.storage.containers import as_json

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Some tests import ONNX Runtime themselves.

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.register_profile("fuzz", deadline=None, max_examples=10**9, database=None)  # Until it is stopped.
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

# The manual's own model registers itself, and so meets every test that all models do.
grouped = sys.modules["grouped"] = ModuleType("grouped")
exec(samples.documented_model(), vars(grouped))


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["TOPOI_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def model():
    """Three clear topics. Tests must not change it."""
    return topoi.LDA(3).fit(samples.texts())


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "in.csv"
    path.write_text("id,text\n" + "".join(f"d{number},{text}\n" for number, text in enumerate(samples.texts())))
    return path


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run the command line in this process, from a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["topoi", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=ended.value.code, out=out, err=err)

    return run


@pytest.fixture
def small_parts(monkeypatch):
    """So that a small corpus goes the way of a large one."""
    monkeypatch.setattr("topoi.engine.matrices.ENTRIES_IN_PART", 4000)
    monkeypatch.setattr("topoi.io.chunking.CHARACTERS_IN_PART", 20_000)
    monkeypatch.setattr("topoi.text.cleaning.CHARACTERS_LEARNED_FROM", 50_000)
    monkeypatch.setattr("topoi.storage.scratch.SMALLEST_ON_DISK", 1)
    monkeypatch.setattr("topoi.storage.containers.SMALLEST_MAPPED", 1000)
    monkeypatch.setattr("topoi.models.lda.gibbs.MOST_CHAINS", 1)
    monkeypatch.setattr("topoi.engine.checkpoints.LEAST_SECONDS", 0)
    monkeypatch.setattr("topoi.engine.checkpoints.MOST_OVERHEAD", np.inf)


@pytest.fixture(scope="session")
def long_file(tmp_path_factory):
    """Under `small_parts`, it is read and fitted in several parts. Tests must not change it."""
    texts = [" ".join(words) for words in topoi.simulate(5, 300, 500, 60).corpus.tokens]
    texts = [f"New York \ud800 {text}. Sent from my phone" if n % 3 == 0 else text for n, text in enumerate(texts)]
    path = tmp_path_factory.mktemp("source") / "in.jsonl"
    table = pd.DataFrame({"text": pd.Series(["", *texts[1:]], dtype=object), "id": map("d{}".format, range(500))})
    path.write_text("\n".join(map(as_json, table.assign(year=np.arange(500) % 7).to_dict("records"))))
    return path
