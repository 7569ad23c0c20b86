"""Models for the tests of a corpus on the disk, of checkpoints and of a cluster."""

import sys

import topoi
from topoi import CTM, LDA, PLSA

QUICK = {"max_iter": 12, "tol": None}
SHARED = [LDA(5, **QUICK), LDA(250, **QUICK), LDA(5, method="variational", **QUICK), PLSA(5, **QUICK), CTM(5, **QUICK)]
SHARED += [topoi.STM(5, prevalence="~ year", content="year", **QUICK)]
GROUPED = sys.modules["grouped"].GroupedLDA(5, column="year", **QUICK)
RESUMABLE = [*SHARED, LDA(5, method="online", **QUICK), LDA(5, seed_words={"a": ["w3"]}, **QUICK), GROUPED]


def stop_at(n_calls):
    def progress(stage, n_done):
        nonlocal n_calls
        if (n_calls := n_calls - 1) == 0:
            raise KeyboardInterrupt

    return progress
