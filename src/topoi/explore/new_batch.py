"""Whether a batch of documents fits a model, and the words of what does not."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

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
class News:
    fits: bool
    n_documents: int  # Those with words.
    n_novel: int
    words: list[str]  # Those that mark the novel documents, whether the model knows them or not.

    def __str__(self) -> str:
        if self.fits:
            return "These documents fit the model."
        return (
            f"These documents do not all fit the model: {self.n_novel:,} of {self.n_documents:,} are unlike those it "
            f"was fitted on." + (f" What is new: {', '.join(self.words)}." if self.words else "")
        )


def what_is_new(model: TopicModel, documents: AnyDocuments) -> News:
    """A batch does not fit if too many of its documents are novel, or if it has a new subject."""
    corpus = model.corpus_of(documents)
    scored = model.scored(corpus)
    novelty = scored.novelty
    if novelty is None:
        raise InputError("This model is from topoi 0.1.0, and has no measure of novelty. Refit it to get one.")
    n_documents = int(np.count_nonzero(~np.isnan(novelty)))
    is_novel = novelty > EXTREME
    is_novel &= stats.binom.sf(is_novel.sum() - 1, n_documents, USUAL_SHARE) < LEVEL

    batch, words = discovery.with_unknown_words(model.fit_, corpus)
    surprise = discovery.surprises(model.fit_, scored, batch, words)
    with model.threads() as threads:
        for rows in discovery.new_subjects(batch, surprise, model.n_topics_, threads):
            is_novel[rows] = True
    if not is_novel.any():
        return News(True, n_documents, 0, [])
    known = [*model.vocabulary_, *model.fit_.too_common, *model.fit_.dropped_forms]
    is_unknown = columns_of(words, known, model.recipe_) == DROP
    scores = batch.counts[is_novel].getnnz(axis=0) * (surprise if surprise.any() else is_unknown)
    marking = [words[word] for word in largest(scores, N_WORDS) if scores[word] > 0]
    return News(False, n_documents, int(is_novel.sum()), marking)
