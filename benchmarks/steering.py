"""Codebooks, coded examples, splits, refits and novelty: python benchmarks/steering.py [PART ...]"""

import sys
from dataclasses import replace
from time import perf_counter

import corpora
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score

import topoi
from topoi.models.lda import codebook
from topoi.text.vocabulary.lookup import columns_of

CODEBOOKS = {
    "banking": {
        "card_arrival": "card arrived received waiting track",
        "exchange_rate": "exchange rate determine calculated",
        "lost_or_stolen_card": "lost stolen card missing",
        "change_pin": "change pin new",
        "terminate_account": "delete close account terminate",
        "age_limit": "age old children kids",
        "request_refund": "refund item purchase cancel",
        "transaction_charged_twice": "twice duplicate double charged",
        "atm_support": "atm nearest locate find",
        "apple_pay_or_google_pay": "apple google pay watch",
    },
    "20ng": {
        "sci.space": "space nasa orbit launch moon",
        "rec.sport.hockey": "hockey nhl goal playoff penguins",
        "sci.crypt": "encryption key clipper chip security",
        "sci.med": "doctor disease patient medical treatment",
        "rec.autos": "car engine dealer ford tires",
        "talk.politics.guns": "gun firearms weapon handgun crime",
    },
}
LEFT_OUT = ["sci.med", "sci.space", "rec.sport.hockey", "rec.motorcycles", "talk.politics.mideast"]
N_TOPICS = 20


def timed(job, *arguments, **options):
    start = perf_counter()
    return job(*arguments, **options), perf_counter() - start


def labelled(name: str) -> tuple[topoi.Corpus, np.ndarray]:
    corpus = topoi.Corpus.read(corpora.path(name))
    return corpus, corpus.metadata["label"].to_numpy(str)


def names_of(model) -> np.ndarray:
    return model.documents()["name"].fillna("").to_numpy(str)


def codebooks(peers: tuple[str, ...] = ()) -> None:
    """Macro F1 of the seeded subjects over the whole corpus."""
    for name, lines in CODEBOOKS.items():
        corpus, labels = labelled(name)
        seeds = {subject: words.split() for subject, words in lines.items()}
        hits = np.column_stack(
            [
                codebook.hints({"": [word]}, [""], corpus, corpus.counts).strengths > 0
                for words in seeds.values()
                for word in words
            ]
        )
        counts = np.add.reduceat(hits.astype(int), np.cumsum([0, *map(len, seeds.values())])[:-1], axis=1)
        model, seconds = timed(topoi.LDA(N_TOPICS, seed_words=seeds).fit, corpus)
        found = {
            "counting": (np.where(counts.any(axis=1), np.array(list(seeds))[counts.argmax(axis=1)], ""), 0),
            "topoi": (names_of(model), seconds),
            **{peer: timed(by_topica, peer, corpus, seeds) for peer in peers},
        }
        for tool, (names, seconds) in found.items():
            print(
                f"{name}, {tool}: {f1_score(labels, names, labels=list(seeds), average='macro'):.3f} in {seconds:.1f} s"
            )


def by_topica(kind: str, corpus: topoi.Corpus, seeds: dict[str, list[str]]) -> np.ndarray:
    import topica

    columns = {name: columns_of(words, corpus.vocabulary, corpus.recipe) for name, words in seeds.items()}
    known = {name: [corpus.vocabulary[column] for column in found if column >= 0] for name, found in columns.items()}
    size = {"num_topics": N_TOPICS} if kind == "KeyATM" else {"residual": N_TOPICS - len(seeds)}
    model = getattr(topica, kind)(known, **size, num_threads=2)
    model.fit([words for words in corpus.tokens if words], iters=1000, keep_theta_draws=False, progress=False)
    names = np.full(len(corpus), "", object)
    names[corpus.lengths > 0] = np.array([*seeds, *[""] * N_TOPICS])[np.argmax(model.doc_topic, axis=1)]
    return names.astype(str)


def examples() -> None:
    """Accuracy on the rest, from 5% of the labels."""
    for name in CODEBOOKS:
        corpus, labels = labelled(name)
        is_coded = np.random.default_rng(0).random(len(corpus)) < 0.05
        coded = replace(corpus, metadata=corpus.metadata.assign(code=np.where(is_coded, labels, None)))
        found = {"topoi": names_of(topoi.LDA(labels="code").fit(coded))}
        vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(corpus.texts)
        vectors = vectors[:, np.unique(vectors[is_coded].indices)]
        for strength in 1, 30:
            found[f"C={strength}"] = (
                LogisticRegression(C=strength).fit(vectors[is_coded], labels[is_coded]).predict(vectors)
            )
        print(name, {tool: round(float(np.mean((names == labels)[~is_coded])), 3) for tool, names in found.items()})


def edits() -> None:
    whole, labels = labelled("20ng")
    rows = np.flatnonzero(np.random.default_rng(0).random(len(whole)) < 5 / 6)
    texts, ids, labels = [whole.texts[row] for row in rows], [whole.ids[row] for row in rows], labels[rows]
    corpus = topoi.Corpus.from_texts(texts, ids)
    topoi.LDA(3, max_iter=2, tol=None).fit(corpus.select(np.arange(len(corpus)) < 500))  # Loads the kernels.
    model, fit_seconds = timed(topoi.LDA(N_TOPICS).fit, corpus)
    topics = model.doc_topic_.argmax(axis=1)

    sports = [np.bincount(topics[labels == f"rec.sport.{sport}"]).argmax() for sport in ("hockey", "baseball")]
    merged = topoi.merge_topics(model, [sports])
    both = int(merged.merges_[sports[0]])
    split, seconds = timed(topoi.split_topic, merged, corpus, both)
    before, after = merged.doc_topic_.argmax(axis=1), split.doc_topic_.argmax(axis=1)
    same = np.mean(
        ((after == both) == (labels == "rec.sport.hockey"))[np.char.startswith(labels, "rec.sport") & (before == both)]
    )
    kept = np.mean((before == after)[before != both])
    print(f"split: {max(same, 1 - same):.1%} right, {kept:.1%} of the others kept, {seconds / fit_seconds:.2f} fits")

    stop_words = ["people", "time", "good", "work", "problem", "system", "post", "question", "thing", "years"]
    stopped = topoi.Corpus.from_texts(texts, ids, recipe=topoi.Recipe(stop_words=stop_words))
    for name, other, own in ("ten stop words", stopped, slice(None)), ("a fifth more", whole, rows):
        refitted, seconds = timed(topoi.refit, model, other)
        kept = np.mean(refitted.doc_topic_[own].argmax(axis=1) == topics)
        print(f"{name}: {kept:.1%} kept, {refitted.n_topics_ - N_TOPICS} new topics, {seconds / fit_seconds:.2f} fits")


def novelty() -> None:
    """A fifth of the documents come later, and one group was never seen."""
    corpus, labels = labelled("20ng")
    texts = np.array(corpus.texts, object)
    is_later = np.random.default_rng(0).random(len(corpus)) < 0.2
    for group in LEFT_OUT:
        model = topoi.LDA(N_TOPICS - 1).fit(texts[~is_later & (labels != group)].tolist())
        later, old = (topoi.Corpus.from_texts(texts[rows]) for rows in (is_later, is_later & (labels != group)))
        auc = roc_auc_score(labels[is_later] == group, model.documents(later)["novelty"].fillna(0))
        found = [
            (topoi.explore.what_is_new(model, new).fits, topoi.refit(model, new).topic_names_[19:])
            for new in (later, old)
        ]
        print(f"{group}: AUC {auc:.3f}; fits, and new topics: with it {found[0]}, without {found[1]}", flush=True)


def seeded_peers() -> None:
    codebooks(("SeededLDA", "KeyATM"))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (seeded_peers, examples, edits, novelty, codebooks)}
    for part in sys.argv[1:] or list(parts)[:-1]:
        parts[part]()
