"""Embeddings across languages, and a codebook of names: python benchmarks/meaning.py [PART ...]"""

import sys

import corpora
import numpy as np
from sklearn.metrics import normalized_mutual_info_score

import topoi
from topoi.embeddings.encoders import encoder_for
from topoi.engine.executors import Threads

SUBJECTS = {
    "agnews": {"2": "sport", "3": "business", "4": "technology", "1": "politics"},
    "de": {"Sport": "sport", "Wirtschaft": "business", "Web": "technology", "International": "politics"},
    "zh_thuc": {"体育": "sport", "财经": "business", "科技": "technology", "时政": "politics"},
}
EACH = 100  # Documents of a subject in a language.


def languages() -> None:
    rows = []
    for name, subjects in SUBJECTS.items():
        records = corpora.records(name)
        for label, subject in subjects.items():
            rows += [(record["text"], subject, name) for record in records if record["label"] == label][:EACH]
    texts, subjects, sources = map(list, zip(*rows, strict=True))
    model = topoi.LDA(4, embeddings=True).fit(corpus := topoi.Corpus.from_texts(texts))
    scores = [normalized_mutual_info_score(known, model.doc_topic_.argmax(axis=1)) for known in (subjects, sources)]
    print("{:,} documents: NMI {:.3f} with the subject, {:.3f} with the language".format(len(texts), *scores))
    print(topoi.explore.words_by_language(model, corpus, 5).to_string())


def names() -> None:
    corpus = topoi.Corpus.read(corpora.path("banking"))
    labels = corpus.metadata["label"].to_numpy(str)
    codebook = {label: [label.replace("_", " ")] for label in np.unique(labels)}
    model = topoi.LDA(len(codebook), seed_words=codebook, embeddings=True).fit(corpus)
    encoder = encoder_for(True, ["en"])
    cosines = (
        encoder.encode(corpus.texts, Threads(2)) @ encoder.encode([name for (name,) in codebook.values()], Threads(2)).T
    )
    nearest = np.array(list(codebook))[cosines.argmax(axis=1)]
    ours = np.mean(model.documents()["name"] == labels)
    print(f"accuracy {ours:.3f}; by the nearest name {np.mean(nearest == labels):.3f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (languages, names)}
    for part in sys.argv[1:] or parts:
        parts[part]()
