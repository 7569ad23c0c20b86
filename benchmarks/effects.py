"""How often the intervals of `explore.effects` hold a planted difference, and how often they find a false one.

python benchmarks/effects.py effect|none lda|stm WORDS
python benchmarks/effects.py gadarian|shuffled
"""

import sys
import warnings

import corpora
import numpy as np
import pandas as pd

import topoi
from topoi import explore
from topoi.metrics import topic_similarity
from topoi.models.base import TopicModel

MODELS = {"lda": topoi.LDA(4, method="variational", n_jobs=1), "stm": topoi.STM(4, prevalence="~ treated", n_jobs=1)}
N_CORPORA = 200
N_DOCUMENTS = 400
N_WORDS = 300
PRIOR = np.full(4, 0.4)
RAISED = np.array([0.64, 0.4, 0.32, 0.24])  # Shares differ by 0.15, 0, -0.05 and -0.1.


def planted(seed: int, length: int, treated_prior: np.ndarray) -> tuple[topoi.Corpus, np.ndarray]:
    """A corpus of which half is treated, and its topics."""
    rng = np.random.default_rng(seed)
    topic_word = rng.dirichlet(np.full(N_WORDS, 0.1), len(PRIOR))
    treated = np.arange(N_DOCUMENTS) % 2
    shares = np.array([rng.dirichlet(treated_prior if is_treated else PRIOR) for is_treated in treated])
    counts = rng.multinomial(length, shares @ topic_word)
    return topoi.Corpus.from_counts(counts, metadata={"treated": treated}), topic_word


def trial(model: TopicModel, seed: int, length: int, treated_prior: np.ndarray) -> pd.DataFrame:
    corpus, topic_word = planted(seed, length, treated_prior)
    model.fit(corpus)
    partners, _ = topic_similarity.match(
        topic_similarity.marks(model.topic_word_) @ topic_similarity.marks(topic_word).T
    )
    truth = (treated_prior / treated_prior.sum() - PRIOR / PRIOR.sum())[partners]
    table = explore.effects(model, corpus, "~ treated").query("term == 'treated'")
    plain = model.doc_topic_[1::2].mean(axis=0) - model.doc_topic_[::2].mean(axis=0)
    return table.assign(truth=truth, plain=plain)


def of_planted(name: str, length: int, has_effect: bool) -> None:
    treated_prior = RAISED if has_effect else PRIOR
    table = pd.concat(trial(MODELS[name], seed, length, treated_prior) for seed in range(N_CORPORA))
    if has_effect:
        held = table["truth"].between(table["low"], table["high"]).mean()
        found, plain = table.loc[table["truth"] > 0.1, ["estimate", "plain"]].mean()
        print(
            f"{name}, {length} words: {held:.1%} hold the truth; 0.15 is {found:.3f}, and {plain:.3f} by plain shares"
        )
    else:
        print(f"{name}, {length} words, no effect: {(table['p_value'] < 0.05).mean():.1%} are significant")


def of_gadarian() -> None:
    corpus = topoi.Corpus.read(corpora.path("gadarian"))
    for model in topoi.STM(3, prevalence="~ treatment + s(pid_rep)"), topoi.LDA(3):
        for seed in range(5):
            model.set_params(random_state=seed).fit(corpus)
            table = explore.effects(model, corpus, "~ treatment").query("term == 'treatment'")
            top = table.loc[table["estimate"].idxmax()]
            interval = f"{top.estimate:.2f} ({top.low:.2f} to {top.high:.2f})"
            print(f"{type(model).__name__}, seed {seed}: {interval} {top['name']}")


def of_shuffled() -> None:
    """Real and very short text, with a random column in the prior."""
    counts = topoi.Corpus.read(corpora.path("gadarian")).counts
    p_values = []
    for seed in range(N_CORPORA):
        treated = np.random.default_rng(seed).permutation(counts.shape[0]) % 2
        corpus = topoi.Corpus.from_counts(counts, metadata={"treated": treated})
        model = topoi.STM(3, prevalence="~ treated", n_jobs=1).fit(corpus)
        p_values.extend(explore.effects(model, corpus, "~ treated")["p_value"].dropna())
    print(f"stm, gadarian, no effect: {np.mean(np.array(p_values) < 0.05):.1%} are significant")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    match sys.argv[1:]:
        case ["effect" | "none" as kind, name, length] if name in MODELS:
            of_planted(name, int(length), kind == "effect")
        case ["gadarian"]:
            of_gadarian()
        case ["shuffled"]:
            of_shuffled()
        case _:
            sys.exit(__doc__)
