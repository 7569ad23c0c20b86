"""The scores of one fitted model."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from topoi import checks
from topoi.core import inference
from topoi.core.estimator import require_model, threads_of
from topoi.core.inputs import AnyDocuments
from topoi.core.training import batch_of
from topoi.corpus.corpus import Corpus
from topoi.corpus.count_matrix import require_whole
from topoi.engine import matrices
from topoi.engine.shards import total
from topoi.errors import InputError
from topoi.messages import some
from topoi.metrics import coherence as coherences
from topoi.metrics import diagnostics
from topoi.metrics import held_out as estimates
from topoi.metrics.ranking import top_columns
from topoi.models.base import TopicModel
from topoi.models.priors import Dirichlet

C_V_WINDOW = 110


def held_out(
    model: TopicModel,
    documents: AnyDocuments,
    method: str = "completion",
    *,
    n_particles: int = 100,
    random_state: int = 0,
) -> estimates.Score:
    """Measure how well a model predicts documents that it was not fitted on.

    Perplexities can be compared only for the same documents, vocabulary and method.

    Args:
        model: A fitted model that gives words probabilities, which NMF and LSA do not.
        documents: Any that `transform` takes. Leave out the training documents, which would score too well.
        method: `"completion"` splits each document's words at random into two halves, and predicts one from the other.
            `"left-to-right"`, for LDA, estimates the probability of whole documents.
        n_particles: For `"left-to-right"`, the number of particles. More are slower and more precise.
        random_state: The seed of the halves, or of the particles.

    Returns:
        A `Score`. Its `perplexity` is the usual figure to report, and lower is better.

    References:
        Wallach, Murray, Salakhutdinov and Mimno (2009). Evaluation methods for topic models. ICML.

    Example:
        >>> texts = list(topoi.example_corpus().texts)
        >>> train, test = texts[:105], texts[105:]
        >>> with_topics = topoi.held_out(topoi.LDA(3).fit(train), test)
        >>> without = topoi.held_out(topoi.Unigram().fit(train), test)
        >>> with_topics.perplexity < without.perplexity
        True
    """
    require_model(model)
    checks.one_of("method", method, ["completion", "left-to-right"])
    if not model.is_probabilistic:
        raise InputError(f"{type(model).__name__} gives no probabilities to score. Judge it by coherence.")
    corpus, seed = model.corpus_of(documents), checks.whole_number("random_state", random_state, 0) % 2**64
    if method == "completion":
        score = estimates.complete(corpus, partial(inference.predict_words, model), seed)
    elif isinstance(model.fit_.topics.prior, Dirichlet):
        require_whole(corpus.counts, "The left-to-right estimate")
        particles = checks.whole_number("n_particles", n_particles, 1)
        checks.enough_memory(100.0 * particles * model.n_topics_, "This estimate", "Use fewer particles.")
        topics = model.fit_.topics.with_background()
        alphas = topics.prior_of(Dirichlet).before_reading().alphas(batch_of(corpus, model.fit_.features))
        with threads_of(model) as threads:
            score = estimates.left_to_right(corpus.counts, topics.topic_word, alphas, threads, particles, seed)
    else:
        raise InputError("The left-to-right estimate is for LDA. Use method='completion'.")
    return replace(score, n_unknown=0 if corpus.n_unknown is None else float(corpus.n_unknown.sum()))


def coherence(
    model: TopicModel, documents: AnyDocuments, measure: str = "npmi", *, n_words: int = 10, window: int | None = None
) -> np.ndarray:
    """Measure how often each topic's top words occur together. A coherent topic is usually easier to read.

    A top word that the documents lack gets the worst score, and a warning names it.

    Args:
        model: A fitted model.
        documents: The documents in which to count: the training documents, or any others.
        measure: `"npmi"`, from -1 for words that never meet to 1 for words that are never apart; `"umass"`, a mean
            log-probability of one word given another; or `"c_v"`, a mean cosine of the words' NPMI vectors.
        n_words: How many top words of each topic to use.
        window: Count words as together if they are within so many words, after cleaning. By default, within a
            document. For C_v as it was published, give 110.

    Returns:
        An array with a score for each topic. Higher is better.

    References:
        Lau, Newman and Baldwin (2014). Machine reading tea leaves. EACL.
        Mimno, Wallach, Talley, Leenders and McCallum (2011). Optimizing semantic coherence in topic models. EMNLP.
        Röder, Both and Hinneburg (2015). Exploring the space of topic coherence measures. WSDM.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> scores = topoi.coherence(topoi.LDA(3).fit(corpus), corpus)
        >>> baseline = topoi.coherence(topoi.Unigram().fit(corpus), corpus)  # That of the corpus's commonest words.
        >>> (scores > baseline).tolist()
        [True, True, True]
    """
    require_model(model)
    checks.one_of("measure", measure, coherences.MEASURES)
    return coherences.MEASURES[measure](*_together(model, model.corpus_of(documents), n_words, window))


def quality(
    model: TopicModel, documents: AnyDocuments, *, n_words: int = 10, window: int | None = None
) -> pd.DataFrame:
    """List the topics with every measure of their quality. For each measure, higher is better.

    Args:
        model, documents, n_words: As for `coherence`.
        window: As for `coherence`. By default C_v has its usual window of 110 words, if the documents have a word
            order, and the other measures count within a document.

    Returns:
        A row for each topic. Its columns are:

        - `topic`, `name`, `share`, `top_words`, `flags` and `theme`, as in `model.topics()`;
        - `npmi`, `umass` and `c_v`, the three measures of `coherence`;
        - `exclusivity`, from 0 to 1: how much of its top words' probability in all topics is in this one;
        - `diversity`, from 0 to 1: it is 1 if none of its top words is a top word of another topic.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> table = topoi.quality(topoi.LDA(3).fit(corpus), corpus, n_words=3)
        >>> table["diversity"].tolist()
        [1.0, 1.0, 1.0]
    """
    require_model(model)
    corpus, table = model.corpus_of(documents), model.topics(n_words)
    counts = _together(model, corpus, n_words, window)
    with warnings.catch_warnings(action="ignore"):
        in_windows = counts if window or corpus.ordered is None else _together(model, corpus, n_words, C_V_WINDOW)
    top = top_columns(model.topic_word_, n_words)
    return table.assign(
        npmi=coherences.npmi(*counts),
        umass=coherences.umass(*counts),
        c_v=coherences.c_v(*in_windows),
        exclusivity=diagnostics.exclusivity(model.topic_word_, top),
        diversity=diagnostics.diversity(top),
    )


def _together(model: TopicModel, corpus: Corpus, n_words: int, window: int | None) -> tuple[np.ndarray, int]:
    top = top_columns(model.topic_word_, checks.whole_number("n_words", n_words, 2))
    parts = matrices.parts_of(corpus.counts)
    if window is None:
        counted = (coherences.document_counts(counts, top) for _, counts in parts)
    elif corpus.ordered is None:
        raise InputError("Counts have no word order, so they have no windows. Give text or tokens, or no window.")
    else:
        checks.whole_number("window", window, 2)
        counted = (coherences.window_counts(corpus.tokens.part(rows), top, window) for rows, _ in parts)
    together, n_windows = total(counted)
    if lacking := sorted({model.vocabulary_[word] for word in top[together.diagonal(axis1=1, axis2=2) == 0]}):
        warnings.warn(f"The text lacks top words, which get the worst score: {some(lacking, 50)}.", stacklevel=3)
    return together, n_windows
