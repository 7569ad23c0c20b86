"""Every public function and command, on a small input and on ten times more of each thing.

    python benchmarks/everything.py [functions] [commands] [folders] [NAME ...]

The documents are pieces of the NIPS papers, with columns drawn at random. Names pick some of the jobs.
"""

import json
import logging
import subprocess
import sys
import tempfile
import warnings
from contextlib import chdir
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from time import perf_counter

import corpora
import numpy as np
import pandas as pd
from sklearn import decomposition, neighbors
from sklearn.feature_extraction.text import CountVectorizer

import topoi
from topoi import explore, figures

QUERY = "training a neural network with noise"
FORMULA = "~ group + s(year)"
QUICK = 0.2  # Seconds. A job that is quicker is run three times, for the median.


@dataclass(frozen=True)
class Case:
    n_documents: int = 2000
    n_words: int = 50
    n_topics: int = 10
    n_groups: int = 8

    @cached_property
    def table(self):
        words = " ".join(record["text"] for record in corpora.records("nips")).split()
        starts = np.linspace(0, len(words) - self.n_words, self.n_documents).astype(int)
        random = np.random.default_rng(0)
        groups = [f"g{group}" for group in random.integers(self.n_groups, size=len(starts))]
        texts = [" ".join(words[start : start + self.n_words]) for start in starts]
        return pd.DataFrame({"text": texts, "group": groups, "year": random.integers(1900, 2000, len(starts))})

    @cached_property
    def corpus(self):
        return topoi.Corpus.read(self.table)

    @cached_property
    def model(self):
        return topoi.LDA(self.n_topics).fit(self.corpus)

    def fit(self, kind, **settings):
        return kind(self.n_topics, **settings).fit(self.corpus)


CASES = {
    "small": Case(),
    "documents": Case(n_documents=20_000),
    "words": Case(n_words=500),
    "topics": Case(n_topics=100),
    "groups": Case(n_groups=80),
}


def of_model(function, *arguments, **options):
    return lambda case: function(case.model, *arguments, **options)


def of_both(function, *arguments, **options):
    return lambda case: function(case.model, case.corpus, *arguments, **options)


def by_name(wrap, module, **arguments):
    return {name: wrap(getattr(module, name), *own) for name, own in arguments.items()}


def round_trip(case):
    case.model.save("model.topoi")
    return topoi.load("model.topoi")


def through_mallet(case):
    topoi.export_state(case.model, case.corpus, "state.gz")
    return topoi.import_state("state.gz")


# Only these see the column of groups, so only they are run with more.
OF_GROUPS = {
    "STM": lambda case: case.fit(topoi.STM, prevalence=FORMULA, content="group"),
    "write_report": of_both(topoi.write_report, "report.html"),
    **by_name(of_both, explore, profiles=["group"], similar_groups=["group", "g1"], differences=["group"]),
    **by_name(of_both, explore, effects=[FORMULA], predicted_shares=[FORMULA], contrasts=[FORMULA, "group"]),
    **by_name(of_both, explore, wording=[0, "group"], interests=["group"], similar_authors=["group", "g1"]),
    "likely_authors": of_both(explore.likely_authors, "group", QUERY),
}
FUNCTIONS = {
    "Corpus.read": lambda case: topoi.Corpus.read(case.table),
    "Corpus.write": lambda case: case.corpus.write("corpus.mm", "mm"),
    "TfIdf": lambda case: topoi.TfIdf().fit_transform(case.corpus),
    "Unigram": lambda case: topoi.Unigram().fit(case.corpus),
    "SmoothedDocuments": lambda case: topoi.SmoothedDocuments().fit(case.corpus),
    **{
        kind.__name__: lambda case, kind=kind: case.fit(kind)
        for kind in (topoi.LDA, topoi.PLSA, topoi.CTM, topoi.NMF, topoi.LSA, topoi.MixtureOfUnigrams)
    },
    "variational": lambda case: case.fit(topoi.LDA, method="variational"),
    "online": lambda case: case.fit(topoi.LDA, method="online"),
    "seed_words": lambda case: case.fit(topoi.LDA, seed_words={"Vision": ["image", "visual"]}),
    "DynamicTopics": lambda case: case.fit(topoi.DynamicTopics, time="year"),
    "transform": lambda case: case.model.transform(case.table["text"]),
    "documents": lambda case: case.model.documents(case.table),
    "topics": lambda case: case.model.topics(),
    "save and load": round_trip,
    "export_state and import_state": through_mallet,
    "simulate": lambda case: topoi.simulate(case.n_topics, 5000, case.n_documents, case.n_words),
    "generate": lambda case: topoi.generate(case.model, case.n_documents, case.n_words),
    "choose_k": lambda case: topoi.choose_k(case.corpus),
    "consensus": lambda case: topoi.consensus(topoi.LDA(case.n_topics), case.corpus),
    "compare": lambda case: topoi.compare(case.corpus, {"plsa": topoi.PLSA(case.n_topics)}),
    "align": lambda case: topoi.align(case.model, case.model),
    "fit_afresh": lambda case: topoi.fit_afresh(case.model, case.corpus, case.n_topics),
    **by_name(of_both, topoi, held_out=[], coherence=[], quality=[], stability=[2], refit=[], split_topic=[0]),
    **by_name(of_both, topoi, drop_words=[["neurons"]], add_seed_words=[0, ["neurons"]]),
    **by_name(of_model, topoi, merge_topics=[[[0, 1]]], set_aside=[[0]], name_topics=[{0: "A"}]),
    **by_name(of_model, topoi, code_documents=[{0: 1}]),
    **by_name(of_model, explore, top_words=[0], related_words=["neurons"], annotate=[QUERY], word_topics=[]),
    **by_name(of_model, explore, topic_similarity=[], topic_correlation=[], topic_hierarchy=[], topic_map=[]),
    **by_name(of_model, explore, pyldavis_arguments=[]),
    **by_name(of_both, explore, typical_documents=[0], senses=["neurons"], search=[QUERY], neighbours=[]),
    **by_name(of_both, explore, clusters=[5], trends=["year"], coded=[], summary=[], what_is_new=[]),
    **by_name(of_both, explore, words_by_language=[]),
    "similar_documents": of_both(explore.similar_documents, text=QUERY),
    "figures.trend": of_both(figures.trend, 0, "year"),
    **OF_GROUPS,
}


def tomotopy_lda(case):
    import tomotopy

    peer = tomotopy.LDAModel(k=case.n_topics, seed=1)
    for row in np.flatnonzero(case.corpus.lengths):
        peer.add_doc(case.corpus.tokens[row])
    peer.train(1000)


def on_tfidf(fit):
    return lambda case: fit(case, topoi.TfIdf().fit_transform(case.corpus))


# They do like work, if seldom the same: docs/benchmarks.md compares the quality of fits.
PEERS = {
    "Corpus.read": lambda case: CountVectorizer().fit_transform(case.table["text"]),
    "LDA": tomotopy_lda,
    "variational": lambda case: decomposition.LatentDirichletAllocation(case.n_topics).fit(case.corpus.counts),
    "NMF": on_tfidf(lambda case, matrix: decomposition.NMF(case.n_topics, random_state=0).fit(matrix)),
    "LSA": on_tfidf(lambda case, matrix: decomposition.TruncatedSVD(case.n_topics, algorithm="arpack").fit(matrix)),
    "neighbours": on_tfidf(lambda case, matrix: neighbors.NearestNeighbors(n_neighbors=10).fit(matrix).kneighbors()),
}
BOTH = "out/model.topoi in.csv"
COMMANDS = [
    "fit in.csv -k 10 --out out",
    "inspect in.csv",
    "convert in.csv corpus.mm --to mm",
    "compare in.csv -k 10 --models unigram,plsa",
    "edit out/model.topoi in.csv --split 0",
    *(f"{command} {BOTH}" for command in ("apply", "report", "evaluate")),
    *(f"explore {question}" for question in ("words out/model.topoi 0", "word out/model.topoi neurons")),
    *(f"explore {name} {BOTH} {more}" for name, more in [("typical", 0), ("search", "noise"), ("clusters", 5)]),
    *(f"explore {name} {BOTH} group" for name in ("groups", "differences", "authors")),
    *(f"explore {name} {BOTH} {more}" for name, more in [("effects", "~group"), ("wording", "0 group")]),
]


def seconds(job, *arguments, **options):
    times = []
    while len(times) < (3 if sum(times[:1]) < QUICK else 1):
        start = perf_counter()
        job(*arguments, **options)
        times.append(perf_counter() - start)
    return np.median(times)


def functions(names):
    print("| function | seconds | times as long for ten times the documents | words | topics | groups | the peer |")
    for case in CASES.values():
        case.model.topics()
    for name in names or FUNCTIONS:
        job = FUNCTIONS[name]
        job(CASES["small"])  # It may compile.
        wanted = [case for case in CASES if case != "groups" or name in OF_GROUPS]
        small, *others = times = [seconds(job, CASES[case]) for case in wanted]
        growth = [f"{other / small:.1f}" for other in others] + [""] * (len(CASES) - len(wanted))
        raced = zip(wanted, times[:2] if name in PEERS else [], strict=False)
        peer = [seconds(PEERS[name], CASES[case]) / own for case, own in raced]
        print(f"| {name} | {small:.3f} | {' | '.join(growth)} | {', '.join(f'{x:.1f}' for x in peer)} |", flush=True)


def commands(names):
    print("| command | seconds | for ten times the documents |")
    for case in "small", "documents":
        Path(case).mkdir()
        CASES[case].table.to_csv(f"{case}/in.csv", index=False)
    for command in COMMANDS:
        line = [sys.executable, "-m", "topoi", *command.split()]
        times = [
            seconds(subprocess.run, line, cwd=at, check=True, capture_output=True) for at in ("small", "documents")
        ]
        print("| {} | {:.1f} | {:.1f} |".format(command, *times), flush=True)


def folders(names):
    print("| a folder of small files | seconds | for ten times the files |")
    for suffix, content in (".txt", str), (".json", lambda text: json.dumps({"text": text})):
        times = []
        for case in "small", "documents":
            (folder := Path(case + suffix)).mkdir()
            for number, text in enumerate(CASES[case].table["text"]):
                (folder / f"{number}{suffix}").write_text(content(text))
            times.append(seconds(topoi.Corpus.read, folder))
        print("| {} | {:.2f} | {:.2f} |".format(suffix, *times))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    parts = {part.__name__: part for part in (functions, commands, folders)}
    names = [word for word in sys.argv[1:] if word not in parts]
    for part in [word for word in sys.argv[1:] if word in parts] or parts:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            parts[part](names)
