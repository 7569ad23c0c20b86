"""Running a model's generative story."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from topoi import checks
from topoi.core.estimator import require_model
from topoi.core.fit import Fit
from topoi.core.merges_and_splits import Split
from topoi.core.shares import Shares
from topoi.core.topics import Prior
from topoi.corpus.corpus import Corpus, make_corpus
from topoi.engine.batch import Batch
from topoi.errors import InputError
from topoi.io.documents import Counted
from topoi.models.base import TopicModel
from topoi.models.lda.hyperparameters import Hyperparameters
from topoi.models.priors import Categorical, DocumentDirichlet, LogisticNormal
from topoi.text.sequences import Sequences


@dataclass(frozen=True)
class Generated:
    """Documents that `generate` or `simulate` drew, and the truth behind them.

    Attributes:
        corpus: The documents. They have words, but no raw text.
        topic_word: Topics x words: the probability of each word in each topic. The columns follow `corpus.vocabulary`.
        doc_topic: Documents x topics: the shares that each document was drawn from.
        token_topics: The topic that each word was drawn from, in one array that follows `corpus.tokens` document by
            document. A word of the background has the number after the last topic.
        background: Each word's probability in the model's background topic, or None if there is none.

    Example:
        >>> truth = topoi.simulate(n_topics=3, n_words=50, n_documents=10, length=20)
        >>> truth.topic_word.shape, truth.doc_topic.shape, truth.token_topics.shape
        ((3, 50), (10, 3), (200,))
    """

    corpus: Corpus
    topic_word: np.ndarray
    doc_topic: np.ndarray
    token_topics: np.ndarray
    background: np.ndarray | None = None


def generate(
    model: TopicModel, n_documents: int, length: ArrayLike = 100, *, random_state: int | np.random.Generator | None = 0
) -> Generated:
    """Draw new documents from a fitted model, to see what it assumes or to test a method where the truth is known.

    Each document's shares are drawn from the model's prior. If it has none, if its prior depends on the document, or
    if a topic was split, the shares of random training documents are used instead.

    Args:
        model: A fitted model that gives words probabilities, which NMF and LSA do not.
        n_documents: The number of documents.
        length: The number of words in a document: one number for all, or one for each.
        random_state: A seed or a NumPy generator. With None, each call draws other documents.

    Returns:
        A `Generated`, with the `corpus` and the true `topic_word`, `doc_topic`, `token_topics` and `background`.

    Example:
        >>> model = topoi.LDA(3).fit(topoi.example_corpus())
        >>> drawn = topoi.generate(model, 2, length=[5, 8])
        >>> [len(words) for words in drawn.corpus.tokens], drawn.doc_topic.shape
        ([5, 8], (2, 3))
    """
    require_model(model)
    fit = model.fit_
    if not model.is_probabilistic:
        raise InputError(f"{type(model).__name__} has no generative story. Use a probabilistic model.")
    random = _generator(random_state)
    lengths = _lengths(n_documents, length, model.n_topics_)
    shares = _draw_shares(fit, n_documents, random)
    mu = float(fit.topics.parameters["mu"]) if "mu" in fit.topics.parameters else None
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
    """Draw topics and documents from priors, to test how well a model finds topics that are known.

    They are drawn as LDA assumes. With one topic they are drawn as the unigram model assumes, with `covariance` as CTM
    does, and with `one_topic_each` as the mixture of unigrams does.

    Args:
        n_topics: The number of topics.
        n_words: The size of the vocabulary. The words are `w0`, `w1` and so on.
        n_documents, length, random_state: As for `generate`.
        alpha: The Dirichlet prior on a document's shares: one number, or one for each topic. With a smaller one, a
            document has fewer topics. By default it is 0.1, or 5 / `n_topics` if that is less.
        beta: The Dirichlet prior on a topic's words. With a smaller one, a topic has fewer words.
        covariance: Topics x topics: the covariance of a logistic normal prior, in place of `alpha`.
        one_topic_each: Whether each document has a single topic, picked with probabilities in proportion to `alpha`.

    Returns:
        A `Generated`, with the `corpus` and the true `topic_word`, `doc_topic` and `token_topics`.

    Example:
        >>> truth = topoi.simulate(n_topics=3, n_words=50, n_documents=200, length=30)
        >>> model = topoi.LDA(3).fit(truth.corpus)
        >>> sorted(model.topic_word_.argmax(axis=1)) == sorted(truth.topic_word.argmax(axis=1))  # The same top words.
        True
    """
    priors = Hyperparameters.from_settings(checks.whole_number("n_topics", n_topics, 1), alpha, beta, False, False)
    random = _generator(random_state)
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


def _generator(random_state: int | np.random.Generator | None) -> np.random.Generator:
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise InputError(f"random_state must be a whole number, 0 or more; got {random_state!r}.") from None


def _draw_shares(fit: Fit, n_documents: int, random: np.random.Generator) -> Shares:
    """From the prior. If there is none, or it depends on the document, training documents' shares are repeated."""
    prior = fit.unedited.with_background().prior
    is_split = fit.edited is not None and any(isinstance(step, Split) for step in fit.edited.steps)
    if prior is None or fit.features is not None or isinstance(prior, DocumentDirichlet) or is_split:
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
