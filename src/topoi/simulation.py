"""Running a model's generative story."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from topoi import checks
from topoi.core.fit import Fit, Shares
from topoi.core.reshaping import Split
from topoi.corpus.corpus import Corpus, make_corpus
from topoi.engine.batch import Batch
from topoi.errors import InputError
from topoi.io.documents import Counted
from topoi.models.base import TopicModel
from topoi.models.lda.hyperparameters import Hyperparameters
from topoi.models.priors import Categorical, LeaningDirichlet, LogisticNormal, Prior
from topoi.models.smoothed import SmoothedDocuments
from topoi.text.sequences import Sequences


@dataclass(frozen=True)
class Generated:
    """Drawn documents, and the truth behind them. `token_topics` follows `corpus.tokens`.

    A background's tokens have the number after the last topic.
    """

    corpus: Corpus
    topic_word: np.ndarray
    doc_topic: np.ndarray
    token_topics: np.ndarray
    background: np.ndarray | None = None


def generate(
    model: TopicModel, n_documents: int, length: ArrayLike = 100, random_state: int | np.random.Generator | None = 0
) -> Generated:
    """Draw documents from a fitted model. `length` is their number of words: one for all, or one each."""
    fit = model.require_fitted()
    if not model.is_probabilistic:
        raise InputError(f"{type(model).__name__} has no generative story. Use a probabilistic model.")
    random = np.random.default_rng(random_state)
    lengths = _lengths(n_documents, length, model.n_topics_)
    shares = _draw_shares(fit, n_documents, random)
    mu = model.mu_ if isinstance(model, SmoothedDocuments) else None
    drawn = _draw(fit.topics.with_background().topic_word, shares.whole(), lengths, model.vocabulary_, random, mu)
    return replace(drawn, topic_word=model.topic_word_, doc_topic=shares.topics, background=model.background_)


def simulate(
    n_topics: int,
    n_words: int,
    n_documents: int,
    length: ArrayLike = 100,
    *,
    alpha: ArrayLike | None = None,
    beta: float = 0.05,
    covariance: ArrayLike | None = None,
    one_topic_each: bool = False,
    random_state: int | np.random.Generator | None = 0,
) -> Generated:
    """Draw topics and documents from priors.

    The story is LDA's; with one topic, the unigram's; with `covariance`, CTM's; with `one_topic_each`, the mixture's.
    """
    priors = Hyperparameters.from_settings(checks.whole_number("n_topics", n_topics, 1), alpha, beta, False, False)
    random = np.random.default_rng(random_state)
    lengths = _lengths(n_documents, length, n_topics)
    checks.enough_memory(16.0 * n_topics * checks.whole_number("n_words", n_words, 1), "This", "Ask for fewer words.")
    topic_word = random.dirichlet(np.full(n_words, priors.beta), n_topics)
    prior: Prior = priors.prior
    if covariance is not None:
        if alpha is not None or one_topic_each or np.shape(covariance) != (n_topics, n_topics):
            raise InputError(f"covariance must be {n_topics} x {n_topics}, with no alpha and no one_topic_each.")
        prior = LogisticNormal(np.zeros(n_topics), np.array(covariance))
    elif one_topic_each:
        prior = Categorical(priors.prior.alpha / priors.prior.alpha.sum())
    try:
        shares = prior.draw(n_documents, random)
    except np.linalg.LinAlgError as error:
        raise InputError("covariance must be positive definite. Weaken its correlations.") from error
    return _draw(topic_word, shares, lengths, [f"w{word}" for word in range(n_words)], random)


def _draw_shares(fit: Fit, n_documents: int, random: np.random.Generator) -> Shares:
    """From the prior. If there is none, or it depends on the document, training documents' shares are repeated."""
    prior = fit.unedited.with_background().prior
    is_split = fit.edited is not None and any(isinstance(step, Split) for step in fit.edited.steps)
    if prior is None or fit.features is not None or isinstance(prior, LeaningDirichlet) or is_split:
        rows = random.choice(np.flatnonzero(fit.training.lengths), n_documents)
        if fit.topics.background is None:
            return Shares(fit.training.shares[rows])
        return Shares(fit.training.shares[rows], np.full(n_documents, fit.topics.background.share))
    drawn = prior.draw(n_documents, random)
    shares = Shares(drawn) if fit.topics.background is None else Shares.apart(drawn + 1e-300)
    unwritten = Batch(sparse.csr_matrix((n_documents, len(fit.vocabulary))))
    return Shares(fit.as_edited(shares.topics, unwritten), shares.background)


def _lengths(n_documents: int, length: ArrayLike, n_topics: int) -> np.ndarray:
    lengths = np.asarray(length)
    checks.whole_number("n_documents", n_documents, 1)
    if lengths.dtype.kind not in "iu" or lengths.shape not in [(), (n_documents,)] or (lengths < 0).any():
        raise InputError(f"length must be a whole number of words, or {n_documents:,} of them.")
    checks.enough_memory(n_documents * (40.0 * lengths.mean() + 24.0 * n_topics), "This", "Ask for less text.")
    return np.broadcast_to(lengths, n_documents)


def _draw(
    topic_word: np.ndarray,
    shares: np.ndarray,
    lengths: np.ndarray,
    vocabulary: list[str],
    random: np.random.Generator,
    mu: float | None = None,
) -> Generated:
    in_documents, starts = random.multinomial(lengths, shares), np.append(0, np.cumsum(lengths))
    topics = np.repeat(np.tile(np.arange(len(topic_word), dtype=np.uint16), len(shares)), in_documents.ravel())
    for start, stop in pairwise(starts):
        random.shuffle(topics[start:stop])
    words = np.empty(len(topics), np.int32)
    words[np.argsort(topics, kind="stable")] = np.concatenate(
        [
            random.choice(len(vocabulary), n, p=topic)
            for topic, n in zip(topic_word, in_documents.sum(axis=0), strict=True)
        ]
    )
    if mu is not None:  # Polya's urn: after n words, the next repeats one of them with probability n / (n + mu).
        for start, stop in pairwise(starts):
            for position, pick in enumerate(random.random(stop - start) * (np.arange(stop - start) + mu)):
                if pick < position:
                    words[start + position] = words[start + int(pick)]
    return Generated(make_corpus(Counted(Sequences(words, starts, list(vocabulary)))), topic_word, shares, topics)
