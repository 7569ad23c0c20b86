"""Consensus and coherence on real text: python benchmarks/trust.py [PART ...]"""

import sys
import warnings
from collections.abc import Callable
from time import perf_counter
from typing import Any

import corpora
import measure
import peers

import topoi


def timed(job: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = perf_counter()
    return job(*arguments, **options), perf_counter() - start


def consensus(n_topics: int = 20) -> None:
    task = measure.load("20ng")
    corpus = topoi.Corpus.from_counts(task.train, task.vocabulary)
    for name, fit in ("single", lambda model, corpus: model.fit(corpus)), ("consensus", topoi.consensus):
        runs = [timed(fit, topoi.LDA(n_topics, random_state=seed), corpus) for seed in (1, 2)]
        topics = [model.topic_word_ for model, _ in runs]
        figures = [
            f"{measure.perplexity(peers.all_topics(model), task):.0f} in {seconds:.1f} s" for model, seconds in runs
        ]
        print(f"{name}, K={n_topics}: share {measure.stability(*topics):.0%}; perplexity", *figures, flush=True)


def coherence() -> None:
    from gensim.corpora import Dictionary
    from gensim.models import CoherenceModel

    corpus = topoi.Corpus.read(corpora.path("20ng"))
    model, texts = topoi.LDA(100, max_iter=30, tol=None).fit(corpus), list(corpus.tokens)
    topics, dictionary = [words.split(", ") for words in model.topics()["top_words"]], Dictionary(texts)
    topoi.coherence(model, corpus, window=2)  # Loads the kernel.
    ours = timed(topoi.coherence, model, corpus, window=10)[1]
    scorer = CoherenceModel(
        topics=topics, texts=texts, dictionary=dictionary, coherence="c_npmi", topn=10, window_size=10
    )
    with warnings.catch_warnings(action="ignore"):
        print(f"NPMI of 100 topics, window 10: {ours:.2f} s; gensim {timed(scorer.get_coherence)[1]:.1f} s")


PARTS = {
    "consensus": consensus,
    "consensus-100": lambda: consensus(100),
    "coherence": coherence,
}
for part in sys.argv[1:] or PARTS:
    PARTS[part]()
