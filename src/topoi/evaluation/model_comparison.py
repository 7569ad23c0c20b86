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
    """Compare models, or settings, on the same documents.

    About a tenth of the words are held out, as whole documents. Each model is fitted to the rest.

    Args:
        documents: Any that `fit` takes.
        models: The models, each under a name of your choice. They are copied, and not changed.
        random_state: The seed that picks the documents to hold out.
        progress: As for `fit`.

    Returns:
        A row for each model. Its columns are:

        - `model`, its name, and `n_topics`;
        - `perplexity` on the held-out documents, where lower is better. It is NaN for a model that gives no
          probabilities, such as NMF;
        - `npmi`, the topics' mean coherence in the training documents, from -1 to 1;
        - `diversity`, the share of all top words that are distinct;
        - `seconds`, the time that the fit took.

    Example:
        >>> table = topoi.compare(topoi.example_corpus(), {"no topics": topoi.Unigram(), "LDA": topoi.LDA(3)})
        >>> table.sort_values("perplexity")["model"].tolist()
        ['LDA', 'no topics']
    """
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
