"""Does sampling with stale topic totals cost any fit? The tiled sampler against the textbook one.

Both run 200 sweeps under the same fixed priors, and are scored on their last sample.
"""

import sys
from pathlib import Path

import measure
import numba
import numpy as np
from peers import TEXTBOOK

import topoi
from topoi.engine.tiles import grid_size

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import reference

N_TOPICS, ALPHA, BETA, N_SWEEPS, N_SEEDS = 20, 0.1, 0.01, 200, 5

textbook = numba.njit(reference.gibbs)
task = measure.load("ap")
print("| documents | grid | tiled | textbook |\n|---|---|---|---|")
for counts in task.train[:100], task.train:
    documents, words = reference.tokens_of(counts)
    scores = []
    for seed in range(N_SEEDS):
        settings = {"alpha": ALPHA, "beta": BETA, "max_iter": N_SWEEPS, "tol": None, "random_state": seed}
        tiled = topoi.LDA(N_TOPICS, **TEXTBOOK, **settings).fit(counts).token_topics_
        *_, (plain, _) = textbook(documents, words, counts.shape[1], np.full(N_TOPICS, ALPHA), BETA, N_SWEEPS, seed)
        for topics in tiled, plain:
            topic_word = np.full((N_TOPICS, counts.shape[1]), BETA)
            np.add.at(topic_word, (topics, words), 1)
            scores.append(measure.perplexity(topic_word, task))
    cells = (f"{np.mean(runs):.0f} ± {np.std(runs, ddof=1) / N_SEEDS**0.5:.0f}" for runs in (scores[::2], scores[1::2]))
    print(f"| {counts.shape[0]:,} | {grid_size(len(words))} | {' | '.join(cells)} |", flush=True)
