"""Whether a batch of documents fits a model, and the words of what does not."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from topoi.core import inference
from topoi.core.estimator import require_model, threads_of
from topoi.core.inputs import AnyDocuments
from topoi.errors import InputError
from topoi.metrics.ranking import largest
from topoi.models.base import TopicModel
from topoi.refitting import discovery
from topoi.text.sequences import DROP
from topoi.text.vocabulary.lookup import columns_of

EXTREME = 0.95
USUAL_SHARE = 0.08  # Of documents that are extremely novel. It is 5% in theory, and the calibration is not exact.
LEVEL = 1e-3
N_WORDS = 12


@dataclass(frozen=True)
class BatchNovelty:
    """The result of `what_is_new`. Printing it gives the answer in words.

    Attributes:
        fits: Whether the batch is like the documents that the model was fitted on.
        n_documents: The number of documents that have a `novelty`, which leaves out empty ones.
        n_novel: How many of them are unlike the training documents. It is 0 if the batch fits.
        words: Up to 12 words that mark the novel documents, whether the model knows them or not.

    Example:
        >>> model = topoi.LDA(3).fit(topoi.example_corpus())
        >>> found = explore.what_is_new(model, ["The pizza was cold, and the waiter forgot our dessert."] * 30)
        >>> found.fits, found.n_novel, "pizza" in found.words
        (False, 30, True)
    """

    fits: bool
    n_documents: int
    n_novel: int
    words: list[str]

    def __str__(self) -> str:
        if self.fits:
            return "These documents fit the model."
        return (
            f"These documents do not all fit the model: {self.n_novel:,} of {self.n_documents:,} are unlike those it "
            f"was fitted on." + (f" What is new: {', '.join(self.words)}." if self.words else "")
        )


def what_is_new(model: TopicModel, documents: AnyDocuments) -> BatchNovelty:
    """Check whether a batch of new documents still fits a model, and find the words of those that do not.

    A batch does not fit if clearly more than 8% of it has a `novelty` over 0.95, or if it has a new subject.
    `topoi.refit` then gives new subjects topics of their own.

    Args:
        model: A fitted model.
        documents: A `Corpus`, a data frame or raw strings.

    Returns:
        A `BatchNovelty`, with the attributes `fits`, `n_documents`, `n_novel` and `words`.

    Example:
        >>> model = topoi.LDA(3).fit(topoi.example_corpus())
        >>> print(explore.what_is_new(model, ["The parcel was late, and the driver was rude."]))
        These documents fit the model.
        >>> print(explore.what_is_new(model, ["The pizza was cold, and the waiter forgot our dessert."] * 30))
        These documents do not all fit the model: 30 of 30 are unlike those it was fitted on. What is new: ...pizza...
    """
    require_model(model)
    corpus = model.corpus_of(documents)
    scored = inference.scored(model, corpus)
    novelty = scored.novelty
    if novelty is None:
        raise InputError("This model is from topoi 0.1.0, and has no measure of novelty. Refit it to get one.")
    n_documents = int(np.count_nonzero(~np.isnan(novelty)))
    is_novel = novelty > EXTREME
    is_novel &= stats.binom.sf(is_novel.sum() - 1, n_documents, USUAL_SHARE) < LEVEL

    batch, words = discovery.with_unknown_words(model.fit_, corpus)
    surprise = discovery.surprises(model.fit_, scored, batch, words)
    with threads_of(model) as threads:
        for rows in discovery.new_subjects(batch, surprise, model.n_topics_, threads):
            is_novel[rows] = True
    if not is_novel.any():
        return BatchNovelty(True, n_documents, 0, [])
    known = [*model.vocabulary_, *model.fit_.too_common, *model.fit_.dropped_forms]
    is_unknown = columns_of(words, known, model.recipe_) == DROP
    scores = batch.counts[is_novel].getnnz(axis=0) * (surprise if surprise.any() else is_unknown)
    marking = [words[word] for word in largest(scores, N_WORDS) if scores[word] > 0]
    return BatchNovelty(False, n_documents, int(is_novel.sum()), marking)
