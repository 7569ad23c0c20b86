"""pLSA, against dense EM."""

import numpy as np
import pytest
import reference
import samples

from topoi import PLSA

COUNTS = samples.planted(n_topics=3, n_documents=30, n_words=25, length=40, beta=0.5)[0]


@pytest.mark.parametrize(("alpha", "beta", "n_topics"), [(0, 0, 3), (0.3, 0.2, 19)])
def test_plsa_is_dense_em(alpha, beta, n_topics):
    start = np.random.default_rng(0).dirichlet(np.ones(25), n_topics)
    model = PLSA(n_topics, alpha=alpha, beta=beta, max_iter=15, tol=None).fit(COUNTS, start=start)
    topic_word, trace = reference.plsa(COUNTS.toarray(), start * COUNTS.sum() / n_topics, alpha, beta, 15)
    assert samples.match(model.topic_word_, topic_word)[1].max() < 1e-4
    assert model.trace_ == pytest.approx(trace, rel=1e-5)


def test_plsa_folds_in_to_a_fixed_point_of_its_responsibilities():
    model = PLSA(3).fit(COUNTS)
    expected = 0.1 + sum(count * model.responsibilities(0, f"word_{w}") for w, count in enumerate(COUNTS.toarray()[0]))
    assert model.doc_topic_[0] == pytest.approx(expected / expected.sum(), abs=2e-3)
