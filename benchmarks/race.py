"""Race libraries on one corpus: python benchmarks/race.py 20ng 100 topoi:0 topoi/plsa:50 tomotopy:1000"""

import argparse

import measure
import numpy as np
import peers

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus")
parser.add_argument("topics", type=int)
parser.add_argument("entries", nargs="+", metavar="PEER:ITERATIONS[:SEEDS]")
parser.add_argument("--threads", type=int, default=2)
arguments = parser.parse_args()

task = measure.load(arguments.corpus)
print("| library | iterations | seeds | seconds | perplexity | NPMI |\n|---|---|---|---|---|---|")
for entry in arguments.entries:
    peer, iterations, n_seeds = [*entry.split(":"), "1"][:3]
    runs = []
    for seed in range(1, int(n_seeds) + 1):
        library, *model = peer.split("/")
        settings = arguments.topics, int(iterations), arguments.threads, seed, *model
        topic_word, seconds = getattr(peers, library)(task, *settings)
        runs.append((seconds, measure.perplexity(topic_word, task), measure.npmi(topic_word, task)))
    seconds, perplexity, npmi = np.median(runs, axis=0)
    print(
        f"| {peer} | {int(iterations) or 'default'} | {n_seeds} | {seconds:.1f} | {perplexity:.0f} | {npmi:.3f} |",
        flush=True,
    )
