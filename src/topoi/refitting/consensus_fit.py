"""A consensus fit that takes over a person's work on the model that it was given."""

import warnings
from typing import TYPE_CHECKING

from topoi.core import inputs
from topoi.core.estimator import require_model
from topoi.core.inputs import AnyDocuments
from topoi.engine.job import Progress, silent
from topoi.evaluation.consensus import agreed_fit
from topoi.messages import some
from topoi.models.base import TopicModel
from topoi.refitting import topic_matching, user_work

if TYPE_CHECKING:
    from distributed import Client


def consensus(
    model: TopicModel,
    documents: AnyDocuments,
    n_runs: int = 20,
    *,
    progress: Progress = silent,
    client: "Client | None" = None,
) -> TopicModel:
    """Fit a model from the topics that many quick fits agree on, so that it depends less on the seed.

    Each quick fit has four fifths of the documents. Their topics are clustered, and one ordinary fit starts from the
    clusters' means. It helps most where topics are of very unequal size, or the model's start is random.

    If you give a fitted model, your names, codes and themes go to the new topics that match its own, and dropped words
    stay dropped. A warning lists any of your work that finds no place.

    Args:
        model: A model whose kind and settings to use. It need not be fitted, and is not changed. It must be one that
            takes `n_topics`, other than LSA, with no seed words or labels. With no number of topics, one is chosen
            first, and every run has that many.
        documents: Any that `fit` takes.
        n_runs: The number of quick fits, two or more.
        progress: As for `fit`.
        client: A Dask client, whose workers then do the work.

    Returns:
        A new model of the same kind, fitted to all the documents.

    Example:
        >>> model = topoi.consensus(topoi.LDA(3), topoi.example_corpus(), n_runs=3)
        >>> sum("battery" in words for words in model.topics()["top_words"])
        1
    """
    require_model(model)
    if not hasattr(model, "fit_") or not user_work.described(model):
        return agreed_fit(model, documents, n_runs, progress=progress, client=client)
    corpus = inputs.without_words(inputs.as_corpus(documents), model.fit_.dropped_forms)
    agreed, lost = topic_matching.carry(model, agreed_fit(model, corpus, n_runs, progress=progress, client=client))
    if lost:
        warnings.warn(f"No topic of the consensus takes {some(lost, 20)}. Keep the earlier model too.", stacklevel=2)
    return agreed
