"""Models to and from the state files of MALLET, and from those of GibbsLDA++."""

from os import PathLike
from pathlib import Path

import numpy as np

from topoi import checks
from topoi.corpus.corpus import Corpus, make_corpus
from topoi.errors import InputError
from topoi.io.counts import importing, sampler_states
from topoi.io.documents import Counted
from topoi.io.source import Source
from topoi.models.base import TopicModel
from topoi.models.lda.estimator import LDA
from topoi.models.priors import Dirichlet
from topoi.storage.atomic import write_files


def import_state(path: str | PathLike[str]) -> LDA:
    """A fitted model from another sampler's state. Topics go by size; `source_topics_` has their old numbers."""
    source = Source(path)
    if source.kind not in importing.STATES:
        raise InputError(f"{path} is not a state file. Give what MALLET's --output-state wrote, or a .tassign file.")
    with source.files[0].text(None) as stream:
        state = importing.read_state(stream, source.path, source.kind)
    corpus, n_topics = make_corpus(Counted(state.documents, ids=state.ids)), len(state.alpha)
    checks.enough_memory(24.0 * n_topics * sum(corpus.counts.shape), f"Opening {path}", "Check its number of topics.")
    counts = np.zeros((len(corpus.vocabulary), n_topics))
    np.add.at(counts, (state.documents.tokens, state.topics), 1)
    return LDA(n_topics).adopt(corpus, counts, np.array(state.topics, np.uint16), state.alpha, state.beta)


def export_state(model: TopicModel, corpus: Corpus, path: str | PathLike[str]) -> None:
    """Write a Gibbs fit of `corpus` as MALLET's `--output-state` would, for `--input-state` and other tools.

    A background is its last topic.
    """
    fit = model.require_fitted()
    if not isinstance(model, LDA) or fit.topics.token_topics is None:
        raise InputError("Only LDA fitted by Gibbs sampling has a topic for each token. Fit with method='gibbs'.")
    if corpus.vocabulary != model.vocabulary_ or not fit.is_of(corpus):
        raise InputError("This is not the corpus that the model was fitted on. Give that one, cleaned the same way.")
    alpha = fit.topics.with_background().prior_of(Dirichlet).before_reading().alpha
    state = sampler_states.State(corpus.tokens, corpus.ids, fit.topics.token_topics, alpha, model.beta_)
    write_files({Path(path).expanduser(): lambda file: sampler_states.write_mallet_state(state, file)})
