"""The one path of every fit, from a model's settings and a corpus to its `Fit`."""

import hashlib
import logging
import secrets
import warnings
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.clustering import seeded_topics, topic_count
from topoi.clustering.graph import SampleGraph
from topoi.clustering.topic_count import Curves
from topoi.core import inference, inputs, theme_level, topic_names
from topoi.core.decisions.labels import Labels
from topoi.core.decisions.themes import Links
from topoi.core.embedder import Embedder
from topoi.core.estimator import Estimator, RandomState, is_automatic, threads_of, with_fit
from topoi.core.fit import Features, Fit, Procedure
from topoi.core.inputs import AnyDocuments
from topoi.core.shares import Scored, Shares
from topoi.core.start import NEW, FitJob, Start, Work
from topoi.core.topics import Topics
from topoi.corpus.corpus import Corpus, put_in_text_order
from topoi.corpus.count_matrix import require_whole
from topoi.engine import checkpoints, matrices
from topoi.engine.batch import Batch
from topoi.engine.checkpoints import Checkpoint
from topoi.engine.executors import Threads
from topoi.engine.job import Progress
from topoi.engine.loop import Trace
from topoi.engine.tasks import check_client
from topoi.errors import TooLargeError
from topoi.messages import counted
from topoi.metrics import diagnostics
from topoi.storage.scratch import Scratch
from topoi.text import evaluative

if TYPE_CHECKING:
    from distributed import Client

logger = logging.getLogger(__name__)


MOST_TOPICS = 2**16 - 1  # A token's topic is a uint16.


def check_options(model: Estimator, checkpoint: object = None, client: "Client | None" = None) -> None:
    model._check_settings()
    checks.require(checkpoint is None or model.is_resumable, f"{model!r} keeps no checkpoint. Leave that out.")
    if client is not None:
        checks.require(model.is_distributable, f"{model!r} cannot use a cluster. Leave that out.")
        check_client(client)


def given_n_topics(model: Estimator) -> int | None:
    """None if the number is to be chosen."""
    if not model.has_n_topics:
        return 1
    return None if is_automatic(model.n_topics) else int(model.n_topics)


def require_room(model: Estimator, corpus: Corpus, n_topics: int) -> None:
    """Refuse a fit that cannot be done, before any work."""
    inputs.require_words(corpus)
    if model.is_sampled:
        require_whole(corpus.counts, "Gibbs sampling")
    n_bytes = model._memory_needed(corpus, n_topics)
    checks.enough_memory(n_bytes, f"Fitting {n_topics:,} topics", "Use fewer topics, or a corpus on the disk.")
    if n_topics > MOST_TOPICS:
        raise TooLargeError(f"The limit is {MOST_TOPICS:,} topics; these need {n_bytes / 1e9:,.1f} GB of memory.")


def choice_for(model: Estimator, corpus: Corpus, progress: Progress, most: int = topic_count.MOST_TOPICS) -> Curves:
    """The number of topics that a fit with none given would have."""
    inputs.require_words(corpus)
    features = model._features(corpus)
    batch = batch_of(corpus, features, embedder_for(model, corpus, progress)[1])
    with threads_of(model) as threads:
        return _choice(model, batch, features, _graph(batch, features, threads), progress, most)


def _graph(batch: Batch, features: Features | None, threads: Threads) -> SampleGraph:
    if isinstance(features, Labels) and batch.features is not None:
        return SampleGraph(batch, threads, preferred=batch.features.sum(axis=1) > 0)
    return SampleGraph(batch, threads)


def _choice(
    model: Estimator,
    batch: Batch,
    features: Features | None,
    graph: SampleGraph,
    progress: Progress,
    most: int = topic_count.MOST_TOPICS,
) -> Curves:
    progress("Choosing the number of topics", 1)
    choice = topic_count.chosen(graph, batch.lengths, most)
    uncovered = seeded_topics.uncovered_share(graph) if isinstance(features, Labels) else 1.0
    n_topics = model._n_topics(choice["n_topics"], features, uncovered)
    if n_topics != choice["n_topics"]:
        reason = f"The documents alone would support {choice['n_topics']}, and the topics that you named count too."
        choice = Curves(n_topics=n_topics, range=[n_topics, n_topics], reason=reason, table=choice["table"])
    logger.info("Chose %s. %s", counted(n_topics, "topic"), choice["reason"])
    return choice


def features_for(model: Estimator, corpus: Corpus, earlier: Features | None = None) -> Features | None:
    return model._features(corpus) if earlier is None else model._renewed_features(corpus, earlier)


def embedder_for(
    model: Estimator, corpus: Corpus, progress: Progress, checkpoint: str | PathLike[str] | None = None
) -> tuple[Embedder | None, np.ndarray | None]:
    """The one that its settings ask for, with the corpus's embeddings."""
    if model.embeddings is None or model.embeddings is False:
        return None, None
    is_of_version_2 = checkpoint is not None and checkpoints.lacks(Path(checkpoint).expanduser(), "chooses_by_graph")
    with threads_of(model) as threads:
        return Embedder.learned(model.embeddings, corpus, threads, progress, by_plain_means=is_of_version_2)


def fit_from(
    model: Estimator,
    start: Start,
    corpus: Corpus,
    progress: Progress,
    checkpoint: str | PathLike[str] | None = None,
    client: "Client | None" = None,
) -> None:
    """The one path of every fit."""
    seed = seed_of(model.random_state)
    max_iter, tol = model._stopping() if start.n_passes is None else (start.n_passes, None)
    saved = _checkpoint(checkpoint, model, seed, corpus, start.batch, start.topics)
    if not saved.knows("chooses_by_graph"):
        start = _as_in_version_2(model, start)
    with threads_of(model) as threads:
        graph = _graph(start.batch, start.features, threads)
        n_topics, choice = start.n_topics, None
        if n_topics is None:
            choice = _choice(model, start.batch, start.features, graph, progress)
            n_topics = choice["n_topics"]
        require_room(model, corpus, n_topics)
        job = FitJob(
            n_topics,
            max_iter,
            tol,
            seed,
            threads,
            client,
            Scratch(corpus.folder),
            saved,
            progress,
            start.topics,
            graph=graph,
            features=start.features,
            embedder=start.embedder,
            earlier=start.earlier,
        )
        with job.resources:
            topics, trace = model._fit(corpus, start.batch, job)
    if topics.token_topics is not None:
        token_topics = topics.token_topics[: int(corpus.lengths.sum())]  # Without those of any stand-ins.
        put_in_text_order(corpus, token_topics)
        topics = replace(topics, token_topics=token_topics)
    if start.earlier is not None:
        topics = _with_absent_topics(model, topics.in_first_order(), start)
    keep(model, start, corpus, topics, trace, seed, graph, choice)

    if tol is not None and not trace.converged:
        message = f"The fit reached max_iter={len(trace.objectives)} before it converged. Raise it for better topics."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)


def _as_in_version_2(model: Estimator, start: Start) -> Start:
    """Its checkpoints hold neither the number of topics nor the clusters, so those must be found as they were."""
    n_topics = start.n_topics or model._n_topics(topic_count.rule_of_thumb(start.batch.lengths), start.features)
    return replace(start, n_topics=n_topics, batch=replace(start.batch, polarities=None))


def keep(
    model: Estimator,
    start: Start,
    corpus: Corpus,
    topics: Topics,
    trace: Trace,
    seed: int,
    graph: SampleGraph | None = None,
    choice: Curves | None = None,
) -> None:
    """Complete the fit with what follows from the training corpus. Until that is done, an earlier one stays."""
    embeddings = start.batch[: len(corpus)].embeddings
    fit = Fit(
        topics=topics,
        edited=None,
        notes=topic_names.completed(start.work.notes, topics),
        reading=corpus.reading,
        recipe=corpus.recipe,
        vocabulary=list(corpus.vocabulary),
        too_common=corpus.cleaning.common if corpus.cleaning else [],
        features=start.features,
        training=Scored.of(corpus, Shares(np.empty(0))),
        n_tokens=float(start.batch.lengths.sum()),
        fingerprint=corpus.fingerprint,
        document_hashes=np.unique(corpus.document_hashes),
        cleaning=str(corpus.cleaning or ""),
        familiarity=None,
        seed=seed,
        trace=np.array(trace.objectives, float),
        converged=trace.converged,
        procedure=Procedure(choice=choice),
        embedder=start.embedder,
        has_word_order=corpus.ordered is not None,
        record=start.work.record,
        codes=start.work.codes,
        like_chance=_like_chance(model, topics, start.batch),
    )
    shares = inference.shares_of(with_fit(model, fit), corpus.counts, corpus.metadata, corpus.folder, embeddings, True)
    if len(start.batch) > len(corpus):  # Stand-ins are no part of any share.
        sizes = corpus.lengths @ shares.whole()[:, : len(topics)]
        fit = replace(fit, topics=replace(topics, shares=sizes / sizes.sum()))
        shares = inference.shares_of(
            with_fit(model, fit), corpus.counts, corpus.metadata, corpus.folder, embeddings, True
        )
    fit = replace(fit.trained_on(corpus, shares), links=_links(model, start, graph, shares))
    with threads_of(model) as threads:
        fit = topic_names.renewed(fit, corpus, embeddings, threads)
    model.fit_ = theme_level.with_themes(fit, start.work.themes) if model.is_additive else fit


def _links(model: Estimator, start: Start, graph: SampleGraph | None, shares: Shares) -> Links | None:
    """From an earlier fit of the same topics, or else from the graph if the model starts from one."""
    earlier = start.earlier
    if earlier is not None and (earlier.sources != NEW).all():
        has_links = earlier.fit.links is not None
        return Links.of(theme_level.links_of(earlier.fit)[earlier.sources][:, earlier.sources]) if has_links else None
    n_topics = shares.topics.shape[1]
    if graph is None or model.init != "neighbours" or n_topics < 2:
        return None
    if len(start.batch) > len(shares.topics):  # Stand-ins have no shares.
        graph = SampleGraph(start.batch[: len(shares.topics)], graph.threads)
    if not graph.has_room_for(n_topics):
        return None
    with graph.threads:
        return Links.of(graph.neighbourhoods(n_topics).links(shares.topics[graph.rows].argmax(axis=1), n_topics))


def start_for_more(model: Estimator, documents: AnyDocuments) -> tuple[Start, Corpus]:
    """For `partial_fit`: more training documents, in a vocabulary that is extended by their new words."""
    fit = model.fit_
    corpus = inputs.more_documents(documents, fit, type(model).__name__)
    known = inputs.as_known_to(fit, corpus)
    embeddings = inference.embeddings_of(model, known)
    codes = fit.codes_in(known, inference.shares_in(model, known, with_gains=True)).renewed() if fit.codes else []
    embedder = fit.embedder and fit.embedder.remembering(corpus, embeddings)
    batch = batch_of(corpus, fit.features, embeddings)
    return Start(
        len(fit.topics), batch, fit.features, embedder, work=Work(fit.notes, codes, fit.record, fit.themes)
    ), corpus


def _like_chance(model: Estimator, topics: Topics, batch: Batch) -> list[int]:
    if len(topics) == 1 or not model.is_additive:
        return []
    return np.flatnonzero(diagnostics.like_chance(topics.topic_word, topics.shares, batch.counts)).tolist()


def _with_absent_topics(model: Estimator, topics: Topics, start: Start) -> Topics:
    """The few documents that fell to such a topic were its nearest misses, and would turn it a little each time."""
    if not start.absent or start.topics is None:
        return topics
    words = normalize(start.topics[start.absent] + 1e-12, "l1")
    topics.topic_word[start.absent] = words
    if model._word_groups and model._word_groups.words in topics.parameters:
        topics.parameters[model._word_groups.words][:, start.absent] = words
    return topics


def seed_of(random_state: RandomState) -> int:
    if random_state is None:
        return secrets.randbits(32)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4))
    return checks.whole_number("random_state", random_state, 0)


def batch_of(corpus: Corpus, features: Features | None, embeddings: np.ndarray | None = None) -> Batch:
    """The features of a corpus on the disk are kept there too."""
    languages = corpus.recipe.languages if corpus.recipe else ["en"]
    polarities = evaluative.polarities(corpus.vocabulary, languages)
    batch = Batch(corpus.counts, None, embeddings, len(languages) > 1, polarities)
    if features is None:
        return batch
    values = None
    for rows, counts in matrices.parts_of(corpus.counts):
        part = features.of(counts, corpus.metadata.iloc[rows])
        if values is None:
            values = Scratch(corpus.folder).zeros((len(corpus), part.shape[1]), part.dtype)
        values[rows] = part
    return replace(batch, features=values)


def _checkpoint(
    path: str | PathLike[str] | None,
    model: Estimator,
    seed: int,
    corpus: Corpus,
    batch: Batch,
    start: np.ndarray | None,
) -> Checkpoint:
    if path is None:
        return Checkpoint()
    settings = model.get_params(deep=False)
    del settings["n_jobs"]  # It changes nothing.
    if batch.embeddings is not None:
        settings["embeddings"] = _digest(batch.embeddings)
    settings["chooses_by_graph"] = True
    settings["model"] = type(model).__name__
    settings["random_state"] = seed
    settings["start"] = None if start is None else _digest(start)
    fingerprint = f"{batch.n_words} {corpus.fingerprint}"
    if batch.features is not None:
        fingerprint += f" {_digest(batch.features)}"
    return Checkpoint(Path(path).expanduser(), fingerprint, settings)


def _digest(array: np.ndarray) -> str:
    return hashlib.sha256(np.ascontiguousarray(array).data).hexdigest()
