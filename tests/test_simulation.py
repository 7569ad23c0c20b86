"""Drawing documents from a model."""

import numpy as np
import pytest
import samples
from scipy import sparse

import topoi
from topoi import NMF, TopoiError

COUNTS = samples.planted(n_topics=3, n_documents=30, n_words=25, length=40, beta=0.5)[0]


def test_generated_tokens_follow_their_topics_and_shares():
    drawn = topoi.simulate(3, 10, 4, [0, 5, 40_000, 20_000], alpha=5, beta=1)
    tokens, topics = drawn.corpus.tokens, drawn.token_topics
    assert tokens.lengths.tolist() == [0, 5, 40_000, 20_000]
    assert np.bincount(topics[-20_000:]) / 20_000 == pytest.approx(drawn.doc_topic[3], abs=0.015)
    counts = sparse.coo_matrix((np.ones(len(topics)), (topics, tokens.tokens))).toarray()
    assert counts / counts.sum(axis=1, keepdims=True) == pytest.approx(drawn.topic_word, abs=0.015)
    with pytest.raises(TopoiError, match="no generative story"):
        topoi.generate(NMF(2).fit(COUNTS), 1)
