"""Several kinds of model on one split."""

from collections.abc import Mapping
from time import perf_counter

import numpy as np
import pandas as pd
from sklearn.base import clone

from topoi import checks
from topoi.core import inputs
from topoi.core.inputs import AnyDocuments
from topoi.engine.job import Progress, silent
from topoi.evaluation.resampling import split
from topoi.evaluation.scores import held_out, quality
from topoi.models.base import TopicModel


def compare(
    documents: AnyDocuments, models: Mapping[str, TopicModel], *, random_state: int = 0, progress: Progress = silent
) -> pd.DataFrame:
    """Fit each named model on the same documents, and score it on the tenth that was held out."""
    checks.require(isinstance(models, Mapping) and models, 'Give the models by name, as in {"lda": topoi.LDA(20)}.')
    corpus = inputs.as_corpus(documents)
    inputs.require_words(corpus)
    train, test = split(corpus, checks.whole_number("random_state", random_state, 0))
    rows = []
    for name, unfitted in models.items():
        start = perf_counter()
        model = clone(unfitted).fit(train, progress=lambda stage, n, name=name: progress(f"{name}: {stage.lower()}", n))
        seconds = perf_counter() - start
        perplexity = held_out(model, test).perplexity if model.is_probabilistic else np.nan
        scores = quality(model, train)[["npmi", "diversity"]].mean()
        rows.append(
            {"model": name, "n_topics": model.n_topics_, "perplexity": perplexity, **scores, "seconds": seconds}
        )
    return pd.DataFrame(rows)
