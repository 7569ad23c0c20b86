"""The commands keep large input on the disk, and go on after a crash."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import samples

import topoi
from topoi.cli import common

pytestmark = pytest.mark.usefixtures("small_parts")


def test_the_command_line_takes_large_input_to_the_disk_and_apply_streams(long_file, run, monkeypatch):
    monkeypatch.setattr(common, "LARGEST_IN_MEMORY", 1000)
    monkeypatch.setattr("topoi.report.page.MOST_ROWS", 100)
    assert run("fit", long_file, "-k", 5, "--threads", 1).code == 0
    assert "random sample" in Path("topoi-out/report.html").read_text("utf-8")
    for documents in long_file, "topoi-out/corpus":
        assert (
            run("apply", "topoi-out/model.topoi", documents).out.encode()
            == Path("topoi-out/documents.csv").read_bytes()
        )
    assert run("apply", "topoi-out/model.topoi", long_file, "--out", "shares.parquet").code == 0
    assert np.array_equal(
        pd.read_parquet("shares.parquet").filter(like="topic_"), topoi.load("topoi-out/model.topoi").doc_topic_
    )


def test_earlier_results_among_the_documents_are_not_documents(run):
    for number, text in enumerate(samples.texts(9)):
        Path(f"{number}.txt").write_text(text)
    for _ in range(2):
        assert "Corpus: 9 documents" in run("fit", ".", "--max-iter", 2, "--on-disk", "--threads", 1).err


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_a_killed_command_resumes_and_a_second_one_is_kept_out(long_file, run):
    arguments = ["fit", long_file, "-k", 30, "--max-iter", 300]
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
