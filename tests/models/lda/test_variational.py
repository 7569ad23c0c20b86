"""Variational LDA, against scikit-learn."""

import numpy as np
import pytest
import samples
from scipy.special import digamma
from sklearn.decomposition import LatentDirichletAllocation

from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.job import Job
from topoi.engine.shards import Shards
from topoi.models.lda import variational
from topoi.models.lda.hyperparameters import Hyperparameters
from topoi.models.priors import Dirichlet

COUNTS = samples.planted(n_topics=3, n_documents=30, n_words=25, length=40, beta=0.5)[0]


def test_variational_updates_and_bound_are_those_of_scikit_learn():
    theirs = LatentDirichletAllocation(4, doc_topic_prior=0.3, topic_word_prior=0.2, max_iter=1, random_state=0)
    theirs.set_params(max_doc_update_iter=500, mean_change_tol=1e-9).fit(COUNTS)
    shards = Shards(Batch(COUNTS), Job(4, 1, None, 0, Threads(1)))
    ours = variational.VariationalEM(
        shards, theirs.components_.T - 0.2, Hyperparameters(Dirichlet(np.full(4, 0.3)), 0.2)
    )
    for _ in range(60):
        shards.set_rows([np.empty(0)])  # scikit-learn starts each document afresh.
        bound = ours.step(500, 0.0)
        theirs.components_ = 0.2 + theirs._e_step(COUNTS.astype(float), cal_sstats=True, random_init=False)[1]
        logs = digamma(theirs.components_) - digamma(theirs.components_.sum(axis=1, keepdims=True))
        theirs.exp_dirichlet_component_ = np.exp(logs)
    assert pytest.approx(theirs.components_, rel=1e-2, abs=1e-2) == ours.word_counts.T + 0.2
    assert bound == pytest.approx(theirs.score(COUNTS), rel=1e-4)
