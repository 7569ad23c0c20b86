"""Models to and from the state files of MALLET, and from those of GibbsLDA++."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from topoi import checks
from topoi.core import training
from topoi.core.estimator import require_model
from topoi.core.inputs import AnyDocuments
from topoi.core.start import Start
from topoi.corpus.corpus import make_corpus
from topoi.engine.batch import Batch
from topoi.engine.loop import Trace
from topoi.errors import InputError
from topoi.io.counts import importing, sampler_states
from topoi.io.documents import Counted
from topoi.io.source import Source
from topoi.models.base import TopicModel
from topoi.models.lda.estimator import LDA
from topoi.models.lda.hyperparameters import Hyperparameters
from topoi.models.priors import Dirichlet
from topoi.storage.atomic import write_files


def import_state(path: str | PathLike[str]) -> LDA:
    """Open a model that MALLET or GibbsLDA++ fitted, from its state: the topic of every word in its documents.

    Args:
        path: The file that MALLET's `--output-state` wrote. Or a `.tassign` file of GibbsLDA++, with its `.others`
            file and `wordmap.txt` beside it.

    Returns:
        A fitted `LDA`. Its topics are numbered by size, and `source_topics_` has the numbers that they had in the file.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> topoi.export_state(topoi.LDA(3).fit(corpus), corpus, "state.gz")
        >>> model = topoi.import_state("state.gz")
        >>> model.ids_[:2], "battery" in model.vocabulary_
        (['r1', 'r2'], True)
    """
    source = Source(path)
    if source.kind not in importing.STATES:
        raise InputError(f"{path} is not a state file. Give what MALLET's --output-state wrote, or a .tassign file.")
    with source.files[0].text(None) as stream:
        state = importing.read_state(stream, source.path, source.kind)
    corpus, n_topics = make_corpus(Counted(state.documents, ids=state.ids)), len(state.alpha)
    checks.enough_memory(24.0 * n_topics * sum(corpus.counts.shape), f"Opening {path}", "Check its number of topics.")
    counts = np.zeros((len(corpus.vocabulary), n_topics))
    np.add.at(counts, (state.documents.tokens, state.topics), 1)
    priors = Hyperparameters.from_settings(n_topics, state.alpha, state.beta, learn=False, enough_text=False)
    topics = priors.topics(counts, priors.prior.alpha, priors.beta, np.array(state.topics, np.uint16))
    assert topics.origins is not None
    model = LDA(n_topics)
    start = Start(n_topics, Batch(corpus.counts))
    training.keep(model, start, corpus, topics.having(source_topics=topics.origins), Trace([], converged=False), seed=0)
    return model


def export_state(model: TopicModel, documents: AnyDocuments, path: str | PathLike[str]) -> None:
    """Write the topic of every training word as MALLET's `--output-state` does, for `--input-state` and other tools.

    A background topic is written as one more topic, the last. Topics' names are not written.

    Args:
        model: An `LDA` that was fitted by Gibbs sampling.
        documents: The model's training documents, in the same order. Give counts only if it was fitted on counts,
            since they have no word order.
        path: The file, which is compressed with gzip. If it exists it is replaced.

    Example:
        >>> import gzip
        >>> texts = list(topoi.example_corpus().texts)
        >>> topoi.export_state(topoi.LDA(3, method="gibbs").fit(texts), texts, "state.gz")
        >>> with gzip.open("state.gz", "rt") as file:
        ...     print(file.readline())
        #doc source pos typeindex type topic
    """
    require_model(model)
    fit = model.fit_
    if fit.topics.token_topics is None:
        raise InputError("Only LDA fitted by Gibbs sampling has a topic for each token. Fit with method='gibbs'.")
    corpus = model.corpus_of(documents)
    if corpus.fingerprint != fit.fingerprint:
        raise InputError("These are not the documents that the model was fitted on. Give those, in the same order.")
    had_order = fit.recipe is not None if fit.has_word_order is None else fit.has_word_order
    if had_order and corpus.ordered is None:
        raise InputError("The model was fitted on text or words, and counts have no word order. Give those.")
    if fit.has_word_order is False:
        corpus = replace(corpus, ordered=None)
    alpha = fit.topics.with_background().prior_of(Dirichlet).before_reading().alpha
    beta = float(fit.topics.parameters["beta"])
    state = sampler_states.State(corpus.tokens, model.ids_, fit.topics.token_topics, alpha, beta)
    write_files({Path(path).expanduser(): lambda file: sampler_states.write_mallet_state(state, file)})
