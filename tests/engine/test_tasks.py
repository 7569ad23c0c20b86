import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

BUSY = """
import time
from topoi.engine.tasks import run_all
for _ in run_all(time.sleep, [0, 600, 600], n_jobs=2):
    print("working", flush=True)
"""


@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_workers_end_with_their_parent(ending):
    with subprocess.Popen([sys.executable, "-c", BUSY], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        assert parent.stdout.readline().strip() == b"working"
        workers = psutil.Process(parent.pid).children(recursive=True)
        try:
            assert len(workers) >= 2
            getattr(parent, ending)()
            parent.communicate(timeout=30)  # The output ends once every worker that shares it has.
        finally:
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.kill()
