import os
import sys
from types import ModuleType, SimpleNamespace

import pytest
import samples
from hypothesis import settings

import topoi
from topoi.cli.main import main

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
