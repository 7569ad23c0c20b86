"""How reading scales, and what happens at its limits: python benchmarks/reading.py"""

import gzip
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import corpora

from topoi import Corpus

MEMORY_CAP = 2 * 10**9


def capped(path: Path) -> str:
    start = perf_counter()
    result = subprocess.run(
        [sys.executable, "-m", "topoi", "inspect", path],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
    )
    return f"{perf_counter() - start:.1f} s: {(result.stdout or result.stderr.splitlines()[-1]).splitlines()[0]}"


with tempfile.TemporaryDirectory() as folder:
    records, seconds = corpora.records("20ng"), []
    for part in records[:50], records[::10], records:  # The first only warms up.
        (path := Path(folder, "part.jsonl")).write_text("\n".join(map(json.dumps, part)))
        start = perf_counter()
        Corpus.read(path)
        seconds.append(perf_counter() - start)
    print(f"ten times the text takes {seconds[2] / seconds[1]:.1f} times as long")

    line = " ".join(" ".join(record["text"] for record in records).split()) * 2
    for megabytes in 30, 50:
        (path := Path(folder, "line.txt")).write_text(line[: megabytes * 10**6], "utf-8")
        print(f"one line of {megabytes} MB, {capped(path)}")
    (path := Path(folder, "large.txt.gz")).write_bytes(gzip.compress(b"word word\n" * 10**7) * 50)
    print(f"an archive of 5 GB, {capped(path)}")
