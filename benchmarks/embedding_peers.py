"""Libraries that embed raw text, behind one call: fit(texts, k, seed) -> each text's topic. Install what you call."""

import numpy as np

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def bertopic(texts: list[str], k: int, seed: int) -> np.ndarray:
    """Its defaults, reduced to k topics. Outliers then go to the nearest."""
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    np.random.seed(seed)
    embeddings = SentenceTransformer(ENCODER).encode(texts)
    model = BERTopic(nr_topics=k + 1)
    topics, _ = model.fit_transform(texts, embeddings)
    if -1 in topics:
        topics = model.reduce_outliers(texts, topics, strategy="embeddings", threshold=-1, embeddings=embeddings)
    return np.array(topics)


def keynmf(texts: list[str], k: int, seed: int) -> np.ndarray:
    from turftopic import KeyNMF

    return KeyNMF(k, encoder=ENCODER, random_state=seed).fit_transform(texts).argmax(axis=1)
