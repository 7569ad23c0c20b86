"""Race libraries on one corpus: python benchmarks/race.py 20ng 100 topoi:0:3 topoi/plsa:50 tomotopy:100,1000

An entry is LIBRARY[/MODEL]:ITERATIONS[:SEEDS]. For topoi, 0 iterations is the default stopping rule. With no entries,
the whole race of the README is run.
"""

import argparse
from pathlib import Path

import measure
import numpy as np
import peers

WHOLE_RACE = [
    "topoi/textbook:40,60,100,130,200,0:3",
    *(f"{library}:60,250,1000" for library in ("tomotopy", "mallet", "topica")),
    "sklearn:10",
    "gensim:10",
]


def draw(results: dict[str, list[list[float]]], title: str, path: Path) -> None:
    from matplotlib import pyplot, ticker

    figure, axes = pyplot.subplots(figsize=(7.5, 4.2), layout="constrained")
    for (peer, points), marker in zip(results.items(), "osD^v<>PX", strict=False):
        seconds, perplexities, _ = zip(*points, strict=True)
        axes.plot(seconds, perplexities, marker=marker, label=peer, linewidth=3 if "topoi" in peer else 1.2)
    axes.set(xscale="log", xlabel="seconds", ylabel="held-out perplexity (lower is better)", title=title)
    axes.xaxis.set_major_formatter(ticker.ScalarFormatter())
    axes.set_xticks([2, 5, 10, 20, 50, 100, 200])
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.legend(frameon=False, loc="outside right upper")
    figure.savefig(path, dpi=110, metadata={"Software": None})


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("corpus")
parser.add_argument("topics", type=int)
parser.add_argument("entries", nargs="*", default=WHOLE_RACE)
parser.add_argument("--threads", type=int, default=2)
parser.add_argument("--figure", type=Path, help="draw perplexity against time, with matplotlib")
arguments = parser.parse_args()

task, results = measure.load(arguments.corpus), {}
print("| library | iterations | seeds | seconds | perplexity | NPMI |\n|---|---|---|---|---|---|")
for entry in arguments.entries:
    peer, budgets, n_seeds = [*entry.split(":"), "1"][:3]
    library, *model = peer.split("/")
    for iterations in map(int, budgets.split(",")):
        runs = []
        for seed in range(1, int(n_seeds) + 1):
            topic_word, seconds = getattr(peers, library)(
                task, arguments.topics, iterations, arguments.threads, seed, *model
            )
            runs.append((seconds, measure.perplexity(topic_word, task), measure.npmi(topic_word, task)))
        results.setdefault(peer, []).append(median := np.median(runs, axis=0))
        print(
            "| {} | {} | {} | {:.1f} | {:.0f} | {:.3f} |".format(peer, iterations or "default", n_seeds, *median),
            flush=True,
        )
if arguments.figure:
    draw(results, f"{arguments.corpus}, {arguments.topics} topics, {arguments.threads} threads", arguments.figure)
