"""Documents as a model sees them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from topoi.core import inference
from topoi.core.decisions.codes import NO_TOPIC
from topoi.core.estimator import require_model, threads_of
from topoi.core.inputs import AnyDocuments, text_recipe
from topoi.core.shares import Scored, Shares
from topoi.core.tables import leading_topics
from topoi.corpus.corpus import Corpus
from topoi.errors import InputError
from topoi.io.documents import Id
from topoi.metrics.ranking import as_distributions
from topoi.models.base import TopicModel
from topoi.text.recipe import Recipe, tokenize_all
from topoi.text.sequences import DROP, Sequences
from topoi.text.vocabulary.lookup import normalized


@dataclass(frozen=True)
class ScoredCorpus:
    model: TopicModel
    corpus: Corpus
    doc_topic: np.ndarray
    background_shares: np.ndarray | None = None

    @classmethod
    def of(cls, model: TopicModel, documents: "AnyDocuments | ScoredCorpus") -> "ScoredCorpus":
        if isinstance(documents, ScoredCorpus):
            return documents
        require_model(model)
        corpus = model.corpus_of(documents)
        if model.fit_.is_of(corpus) and corpus.embeddings is None:
            return cls(model, corpus, model.doc_topic_, model.fit_.training.background_shares)
        shares = inference.shares_in(model, corpus)
        return cls(model, corpus, shares.topics, shares.background)

    @cached_property
    def shares(self) -> np.ndarray:
        return as_distributions(self.doc_topic)

    @cached_property
    def topic_word(self) -> np.ndarray:
        return as_distributions(self.model.topic_word_)

    @cached_property
    def word_probabilities(self) -> np.ndarray:
        """Among the words of all topics."""
        return self.model.topic_shares_ @ self.topic_word

    @cached_property
    def embeddings(self) -> np.ndarray | None:
        return inference.embeddings_of(self.model, self.corpus)

    def embedding_of(self, text: str) -> np.ndarray | None:
        """One row, if the documents have embeddings to compare it with."""
        embedder = self.model.fit_.embedder
        if embedder is None or self.embeddings is None:
            return None
        with threads_of(self.model) as threads:
            return embedder.of_texts([text], threads)

    def joint(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """p(z, w | d) for each pair of a row and a column. Any background is the last topic."""
        of_topics = self.shares[rows] * self.topic_word[:, columns].T
        if self.background_shares is None or self.model.background_ is None:
            return of_topics
        share = self.background_shares[rows]
        return np.column_stack([of_topics * (1 - share[:, None]), share * self.model.background_[columns]])

    @cached_property
    def usable(self) -> np.ndarray:
        """A mask of the rows that have words."""
        return self.corpus.lengths > 0

    @cached_property
    def decided(self) -> Scored:
        """The rows with their codes and labels."""
        return self.model.fit_.with_decisions(self.corpus, Shares(self.doc_topic))

    @property
    def recipe(self) -> Recipe:
        return text_recipe(self.model.vocabulary_, self.model.recipe_)

    def words_of(self, texts: list[str], locate: bool = False) -> Sequences:
        """Pieces of text in the model's words."""
        return inference.columns_of(self.model.fit_).of_text.recoded(tokenize_all(texts, self.recipe, locate))

    def row_of(self, id: Id) -> int:
        if id in self.corpus.ids:
            return self.corpus.ids.index(id)
        spelled = list(map(str, self.corpus.ids))
        if isinstance(id, str) and id in spelled:
            return spelled.index(id)
        raise InputError(f"There is no document {id!r}. Ids look like {self.corpus.ids[0]!r}.")

    def table(self, rows: np.ndarray, **columns: np.ndarray | list[str]) -> pd.DataFrame:
        """With each document's topic as `model.documents` has it."""
        topics = pd.Series(leading_topics(self.decided, self.model.fit_.notes)[0][rows, 0], dtype="Int64")
        ids = [self.corpus.ids[row] for row in rows]
        return pd.DataFrame({"id": ids, "topic": topics.mask(topics == NO_TOPIC), **columns})


def word_column(model: TopicModel, word: str) -> int:
    """The column of a word, in any of its forms."""
    spelled = normalized([word], model.recipe_)
    column = int(inference.columns_of(model.fit_).of(spelled)[0])
    if column == DROP:
        raise InputError(f"The model does not know the word {word!r}. It may be too rare, too common or a stop word.")
    return column
