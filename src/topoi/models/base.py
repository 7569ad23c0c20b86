"""The scikit-learn surface that every model shares."""

import html
from collections.abc import Iterable
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from topoi import checks
from topoi.core import inference, inputs, tables, topic_names, training
from topoi.core.decisions import edit_log
from topoi.core.estimator import Estimator, FromFit
from topoi.core.inputs import AnyDocuments
from topoi.core.shares import Scored
from topoi.core.start import Start
from topoi.corpus.corpus import Corpus
from topoi.engine.job import Progress, silent
from topoi.errors import InputError
from topoi.metrics import diagnostics, held_out
from topoi.model_file import current_version
from topoi.naming import word_ranking
from topoi.storage.atomic import write_files

if TYPE_CHECKING:
    from distributed import Client

Model = TypeVar("Model", bound="TopicModel")


class TopicModel(TransformerMixin, Estimator):
    """The base class of every model: a scikit-learn transformer from documents to their shares of the topics.

    Documents can be a `Corpus`, a data frame, raw strings, lists of words or a matrix of counts.

    A model declares what it can do in these attributes, and the rest of topoi asks nothing else.

    Attributes:
        has_n_topics: Whether it has the setting `n_topics`. If not, it has one topic.
        has_periods: Whether its topics' words change from period to period.
        is_additive: Whether two topics add up to one, so that they can be merged, split and refitted.
        is_distributable: Whether `fit` takes a Dask client.
        is_probabilistic: Whether it gives words probabilities, which `score` and `topoi.generate` need.
        is_resumable: Whether `fit` takes a checkpoint.
        is_sampled: Whether it is fitted by a sampler, which needs whole counts.
        is_seedable: Whether it takes `seed_words` and `labels`.
        names: Its names for `topoi fit --model`, each with the settings that it stands for.
    """

    # The topics.
    topic_word_ = FromFit(
        lambda fit: fit.topics.topic_word,
        "Topics x words: the probability of each word in each topic. The columns follow `vocabulary_`.",
    )
    components_ = FromFit(lambda fit: fit.topics.topic_word, "`topic_word_`, under the name that scikit-learn uses.")
    topic_shares_ = FromFit(
        lambda fit: fit.topics.shares,
        "Each topic's share of the training words that are not the background's. They sum to one.",
    )
    n_topics_ = FromFit(lambda fit: len(fit.topics), "The number of topics, after any merges and splits.")
    background_ = FromFit(
        lambda fit: None if fit.topics.background is None else fit.topics.background.words,
        "Each word's probability in the background topic, which takes the words of no subject. None if there is none.",
    )
    background_share_ = FromFit(
        lambda fit: 0.0 if fit.topics.background is None else fit.topics.background.share,
        "The background topic's share of all training words, or 0 if there is none.",
    )

    # The words and the training documents.
    vocabulary_ = FromFit(lambda fit: fit.vocabulary, "The list of words and phrases that the model knows.")
    n_features_in_ = FromFit(lambda fit: len(fit.vocabulary), "The number of words in `vocabulary_`.")
    recipe_ = FromFit(
        lambda fit: fit.recipe, "The `Recipe` by which the model cleans raw text, or None if it was fitted on counts."
    )
    doc_topic_ = FromFit(
        lambda fit: fit.training.shares,
        "Training documents x topics: each one's shares, as `transform` gives them. A passage has a row of its own.",
    )
    ids_ = FromFit(lambda fit: fit.training.ids, "The id of each row of `doc_topic_`.")
    sources_ = FromFit(
        lambda fit: fit.training.sources,
        "For each row of `doc_topic_`, the id of the document that it is a passage of. None if no document was cut.",
    )
    statuses_ = FromFit(
        lambda fit: fit.training.statuses,
        'For each row of `doc_topic_`: "ok", or why it has no words ("empty", "unknown_words" or "unreadable").',
    )
    n_words_ = FromFit(
        lambda fit: fit.training.lengths, "The number of words in each row of `doc_topic_`, once cleaned."
    )

    # How the fit went.
    seed_ = FromFit(lambda fit: fit.seed, "The seed that was used. As `random_state`, it repeats the fit.")
    trace_ = FromFit(lambda fit: fit.trace, "The objective after each pass over the corpus. Higher is better.")
    n_iter_ = FromFit(lambda fit: len(fit.trace), "The number of passes over the corpus that were made.")
    converged_ = FromFit(lambda fit: fit.converged, "Whether the objective levelled off before `max_iter` passes.")
    choice_ = FromFit(
        lambda fit: fit.procedure.choice,
        "If topoi chose the number of topics, a dict of `n_topics`, `range`, `reason` and `table`. Otherwise None.",
    )

    # Edits.
    edits_ = FromFit(
        lambda fit: edit_log.sentences(fit.record), "A sentence for each edit, from the first to the last."
    )
    merges_ = FromFit(
        lambda fit: fit.edited and fit.edited.numbers,
        "For each topic of the last fit or refit, the number that it has now. None if none was merged or split since.",
    )
    parents_ = FromFit(
        lambda fit: [list(map(str, note.parents)) for note in fit.notes],
        "For each topic, the names of the topics that it was split from, the earliest first.",
    )
    changes_ = FromFit(
        lambda fit: None if fit.changes is None else pd.DataFrame(fit.changes),
        """After a refit, a table of what it changed. Otherwise None.

        Each `topic` has its `name`, its `change` (grew, shrank, drifted or appeared), its `share_before` and `share`,
        its `similarity` to what it was, and the `new_words` among its top words.
        """,
    )

    @property
    def topic_names_(self) -> list[str]:
        """The name of each topic. Setting any of them renames the topic, as `topoi.name_topics` would."""
        return topic_names.TopicNames(self)

    @topic_names_.setter
    def topic_names_(self, names: Iterable[str]) -> None:
        topic_names.TopicNames(self)[:] = checks.as_list("topic_names_", names)

    def fit(
        self,
        X: AnyDocuments,
        y: object = None,
        *,
        progress: Progress = silent,
        start: ArrayLike | None = None,
        checkpoint: str | PathLike[str] | None = None,
        client: "Client | None" = None,
    ) -> Self:
        """Learn topics from documents.

        Args:
            X: The documents: a `Corpus`, a data frame, raw strings, lists of words or a matrix of counts.
            y: Ignored. It is there for scikit-learn's pipelines.
            progress: A function that is called after each pass, with the stage's name and its number of passes.
            start: Topics x words to begin from.
            checkpoint: A file in which to keep the work so far. If it exists, the fit goes on from it.
                Remove it once the model is saved.
            client: A Dask client, whose workers then do the work. The result is the same.

        Returns:
            The model itself, fitted.

        Example:
            >>> model = topoi.LDA(3).fit(topoi.example_corpus())
            >>> model.doc_topic_.shape
            (120, 3)
        """
        training.check_options(self, checkpoint, client)
        corpus = inputs.as_corpus(X, self.n_jobs)
        n_topics = training.given_n_topics(self)
        training.require_room(self, corpus, n_topics or 1)
        features = self._features(corpus)
        topics = inputs.as_topics(start, n_topics, len(corpus.vocabulary))
        n_topics = n_topics if topics is None else len(topics)
        embedder, embeddings = training.embedder_for(self, corpus, progress, checkpoint)
        batch = training.batch_of(corpus, features, embeddings)
        beginning = Start(n_topics, batch, features, embedder, topics)
        training.fit_from(self, beginning, corpus, progress, checkpoint, client)
        return self

    def fit_transform(self, X: AnyDocuments, y: object = None, *, progress: Progress = silent) -> np.ndarray:
        """Learn topics from documents, and give those documents their shares.

        Args:
            X, y, progress: As for `fit`.

        Returns:
            A copy of `doc_topic_`.

        Example:
            >>> topoi.LDA(3).fit_transform(topoi.example_corpus()).shape
            (120, 3)
        """
        return self.fit(X, progress=progress).doc_topic_.copy()

    def transform(self, X: AnyDocuments, *, embeddings: ArrayLike | None = None) -> np.ndarray:
        """Give each document its shares of the topics. They are the same alone and in any batch.

        Args:
            X: The documents. Raw text is cleaned as the training documents were.
            embeddings: For a model that was fitted with an array of embeddings, a row for each of these documents.

        Returns:
            Documents x topics. A row sums to one, except for LSA. A `Corpus` of passages gets a row for each passage.

        Example:
            >>> model = topoi.LDA(3).fit(topoi.example_corpus())
            >>> shares = model.transform(["The parcel was late.", "A weak battery and a loose cable."])
            >>> shares.shape, shares.sum(axis=1).round(3)
            ((2, 3), array([1., 1.]))
        """
        corpus = self.corpus_of(X, embeddings=embeddings)
        return _in_rows_of(X, Scored.of(corpus, inference.shares_in(self, corpus))).shares

    def predict(self, X: AnyDocuments, *, embeddings: ArrayLike | None = None) -> np.ndarray:
        """Give each document its topic: the one with the largest share, or the one that a person coded.

        A topic that was set aside is no document's topic.

        Args:
            X, embeddings: As for `transform`.

        Returns:
            A topic's number for each row that `transform` gives, or -1 where there is none, as for an empty text.

        Example:
            >>> model = topoi.LDA(3).fit(topoi.example_corpus())
            >>> late, lost, empty = model.predict(["The parcel was late.", "The courier lost my box.", ""]).tolist()
            >>> late == lost, empty
            (True, -1)
        """
        scored = _in_rows_of(X, self._scored(X, embeddings))
        return tables.leading_topics(scored, self.fit_.notes)[0][:, 0]

    @available_if(lambda self: self.is_probabilistic)  # type: ignore[untyped-decorator]
    def score(self, X: AnyDocuments, y: object = None) -> float:
        """Measure how well the model predicts half of each document's words from the other half.

        `topoi.held_out` gives the same as a perplexity, with more detail.

        Args:
            X: Documents that the model was not fitted on.
            y: Ignored.

        Returns:
            The mean log-likelihood of a word. Higher is better.

        Example:
            >>> texts = list(topoi.example_corpus().texts)
            >>> train, test = texts[::2], texts[1::2]
            >>> topoi.LDA(3).fit(train).score(test) > topoi.Unigram().fit(train).score(test)
            True
        """
        return held_out.complete(self.corpus_of(X), partial(inference.predict_words, self)).per_word

    def topics(self, n_words: int = 10) -> pd.DataFrame:
        """List the topics.

        Args:
            n_words: How many top words to list for each.

        Returns:
            A row for each `topic`, with its `name`, its `share` of the words that are not the background's, its most
            probable words as `top_words`, `flags` for anything wrong with it, such as "tiny" or "like chance", and its
            `theme`.

        Example:
            >>> table = topoi.LDA(3).fit(topoi.example_corpus()).topics(n_words=5)
            >>> sum("battery" in words for words in table["top_words"])
            1
        """
        words = word_ranking.top_words(self.topic_word_, self.vocabulary_, checks.whole_number("n_words", n_words, 1))
        flags = diagnostics.flags(
            self.topic_word_, self.topic_shares_, self.doc_topic_, self.n_words_, self.fit_.by_chance
        )
        return tables.topics(self.fit_, words, tables.with_own_flags(flags, self.fit_))

    def themes(self) -> pd.DataFrame:
        """List the themes, which are groups of related topics.

        A model of ten topics or fewer has no second level, so each topic is its own theme. `topoi.group_topics` and
        `topoi.name_themes` change them.

        Returns:
            A row for each `theme`, with its `name`, its `share`, which is the sum of its topics' shares, and the list
            of its `topics`.

        Example:
            >>> model = topoi.group_topics(topoi.LDA(3).fit(topoi.example_corpus()), 2)
            >>> table = model.themes()
            >>> sorted(map(len, table["topics"]))
            [1, 2]
        """
        return tables.themes(self.fit_)

    def documents(self, new: AnyDocuments | None = None, *, embeddings: ArrayLike | None = None) -> pd.DataFrame:
        """List the training documents, or new ones, with their topics.

        Args:
            new: Documents to list in place of the training documents.
            embeddings: As for `transform`.

        Returns:
            A row for each document, under the index of any data frame that was given. Its columns are:

            - `id`, `status` and `n_words`, as in `ids_`, `statuses_` and `n_words_`;
            - `topic`, `name` and `share`, of its largest topic, if it has one;
            - `runner_up`, `runner_up_name` and `runner_up_share`, of its second topic, if that has 5% or more;
            - `theme` and `theme_name`, of its largest topic;
            - `n_unknown`, the number of its words that the model does not know;
            - `novelty`, from 0 to 1: the share of training documents that fit the topics better than it does;
            - `is_coded`, whether a person gave it its topic, if the model has any codes;
            - `topic_0`, `topic_1` and so on, its share of each topic.

        Example:
            >>> model = topoi.LDA(3).fit(topoi.example_corpus())
            >>> table = model.documents(["The parcel was late.", "Penguins waddle.", ""])
            >>> table["status"].tolist()
            ['ok', 'unknown_words', 'empty']
        """
        return tables.documents(tables.by_source(self._scored(new, embeddings)), self.fit_)

    def passages(self, new: AnyDocuments | None = None, *, embeddings: ArrayLike | None = None) -> pd.DataFrame:
        """List the passages that long documents were cut into, with their topics.

        Args:
            new, embeddings: As for `documents`.

        Returns:
            A row for each passage, with its own `id` and its document's as `source`. The other columns are those of
            `documents`: `status`, `n_words`, `topic`, `name`, `share`, `runner_up`, `runner_up_name`,
            `runner_up_share`, `theme`, `theme_name`, `n_unknown`, `novelty`, `topic_0` and so on.

        Raises:
            InputError: If the documents were not cut.

        Example:
            >>> reviews = list(topoi.example_corpus().texts)
            >>> halves = [" ".join(reviews[:60]), " ".join(reviews[60:])]
            >>> corpus = topoi.Corpus.from_texts(halves, ["spring", "autumn"], recipe=topoi.Recipe(passage_words=50))
            >>> table = topoi.LDA(3).fit(corpus).passages()
            >>> len(table) > 2, list(dict.fromkeys(table["source"]))
            (True, ['spring', 'autumn'])
        """
        scored = self._scored(new, embeddings)
        if scored.sources is None:
            raise InputError("These documents were not cut into passages. Use Recipe(passage_words=...) for that.")
        return tables.documents(scored, self.fit_)

    def corpus_of(self, documents: AnyDocuments, *, embeddings: ArrayLike | None = None) -> Corpus:
        """Clean documents as the model does, so that many calls can use them without cleaning them again.

        Args:
            documents: Any that `transform` takes.
            embeddings: As for `transform`. The corpus keeps them, for any function that it is given to.

        Returns:
            A `Corpus` with the model's vocabulary.

        Example:
            >>> model = topoi.LDA(3).fit(topoi.example_corpus())
            >>> model.corpus_of(["The courier lost my penguin."]).tokens[0]
            ['courier', 'lost']
        """
        fit = self.fit_
        read = inputs.read_like(documents, fit.reading)
        corpus = inputs.in_vocabulary(read, inference.columns_of(fit), type(self).__name__, self.n_jobs)
        return inputs.with_embeddings(corpus, embeddings, fit)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model, with its cleaning, names and edits, to one file that `topoi.load` opens.

        Args:
            path: The file. If it exists it is replaced, but only once the new one is complete.

        Example:
            >>> topoi.LDA(3).fit(topoi.example_corpus()).save("reviews.topoi")
        """
        write_files({Path(path).expanduser(): partial(current_version.write, self)})

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Name the columns of `transform`, for scikit-learn's pipelines.

        Args:
            input_features: Ignored.

        Returns:
            A name for each topic, by its number.

        Example:
            >>> topoi.LDA(2).fit(topoi.example_corpus()).get_feature_names_out().tolist()
            ['topic_0', 'topic_1']
        """
        return np.array(tables.topic_columns(self.n_topics_), dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        tags.input_tags.categorical = self.is_sampled  # scikit-learn's only way to say "whole numbers".
        return tags

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """In a notebook, a fitted model shows its topics."""
        shown = self.topics().to_html(index=False, max_rows=60) if hasattr(self, "fit_") else ""
        return {"text/plain": repr(self), "text/html": f"<pre>{html.escape(repr(self))}</pre>{shown}"}

    def _scored(self, documents: AnyDocuments | None, embeddings: ArrayLike | None) -> Scored:
        if documents is None:
            checks.require(embeddings is None, "embeddings are for new documents. Give those too.")
            return self.fit_.training
        return inference.scored(self, self.corpus_of(documents, embeddings=embeddings))


def _in_rows_of(given: AnyDocuments, scored: Scored) -> Scored:
    """Passages are joined into their documents again, unless it was passages that were given."""
    were_passages = isinstance(given, Corpus) and given.sources is not None
    return scored if were_passages else tables.by_source(scored)
