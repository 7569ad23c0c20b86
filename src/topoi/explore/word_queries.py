"""Words: those of a topic, the topics of a word, and words that are alike."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from topoi import checks
from topoi.core.embedder import language_numbers
from topoi.core.inputs import AnyDocuments
from topoi.core.topic_names import topic_number
from topoi.explore.scored_corpus import View, word_column
from topoi.metrics.ranking import as_distributions, largest
from topoi.models.base import TopicModel
from topoi.naming import word_ranking
from topoi.naming.word_ranking import RELEVANCE

DEFAULT_WEIGHTS = {"probability": 1.0, "relevance": RELEVANCE, "frex": 0.5}
SHRINKAGE = 20  # Tokens. A word with fewer says little about where it belongs.


def top_words(
    model: TopicModel, topic: int | str, by: str = "probability", *, n: int = 10, weight: float | None = None
) -> pd.DataFrame:
    """A topic's words by `"probability"`, `"relevance"` or `"frex"`.

    `weight` is that of probability, against lift for relevance (0.6) and against exclusivity for FREX (0.5).
    """
    checks.one_of("by", by, DEFAULT_WEIGHTS)
    checks.require(weight is None or by != "probability", "weight is for relevance and frex. Leave it out.")
    weight = checks.number("weight", DEFAULT_WEIGHTS[by] if weight is None else weight, 0, 1)
    topics = as_distributions(model.components_) + 1e-300
    own = topics[topic_number(model, topic)]
    overall = model.topic_shares_ @ topics
    if by == "frex":
        exclusivity = own / topics.sum(axis=0)
        scores = 1 / (weight / rankdata(own) + (1 - weight) / rankdata(exclusivity)) / len(own)
    elif by == "probability":
        scores = own
    else:
        scores = np.log(own) - (1 - weight) * np.log(overall)
    top = largest(scores, checks.whole_number("n", n, 1))
    words = [model.vocabulary_[column] for column in top]
    return pd.DataFrame({"word": words, "score": scores[top], "probability": own[top], "lift": (own / overall)[top]})


def words_by_language(model: TopicModel, documents: AnyDocuments, n: int = 10) -> pd.DataFrame:
    """Topics x languages: the words that most mark each topic's documents among those of a language."""
    scored = View.of(model, documents)
    languages = scored.recipe.languages
    own = language_numbers(scored.corpus, languages)
    table = {}
    for number, language in enumerate(languages):
        counts = ((scored.corpus.counts[own == number] > 0).T @ scored.shares[own == number]).T + 1e-12
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        marks = counts * np.log(counts / expected)
        lists = word_ranking.top_words(marks, model.vocabulary_, checks.whole_number("n", n, 1))
        table[language] = [", ".join(words) if (own == number).any() else "" for words in lists]
    return pd.DataFrame(table).rename_axis("topic")


def word_topics(model: TopicModel) -> pd.DataFrame:
    """Words x topics: p(z | w)."""
    joint = _joint_probabilities(model)
    index = pd.Index(model.vocabulary_, name="word")
    return pd.DataFrame(joint / joint.sum(axis=1, keepdims=True), index, model.get_feature_names_out())


def related_words(model: TopicModel, word: str, n: int = 10) -> pd.DataFrame:
    """The words that are spread over the topics most like this one, rare words counting for less."""
    column = word_column(model, word)
    counts = _joint_probabilities(model) * model.n_words_.sum()
    roots = np.sqrt(counts / (counts.sum(axis=1, keepdims=True) + SHRINKAGE))
    similarities = roots @ roots[column] / np.linalg.norm(roots[column])
    top = [other for other in largest(similarities, checks.whole_number("n", n, 1) + 1) if other != column][:n]
    return pd.DataFrame({"word": [model.vocabulary_[other] for other in top], "similarity": similarities[top]})


def pyldavis_arguments(model: TopicModel) -> dict[str, object]:
    """For `pyLDAvis.prepare(**arguments)`, which keeps our order but counts from 1: its topic 1 is our 0."""
    usable = model.n_words_ > 0
    return {
        "topic_term_dists": as_distributions(model.components_),
        "doc_topic_dists": as_distributions(model.doc_topic_[usable]),
        "doc_lengths": model.n_words_[usable],
        "vocab": model.vocabulary_,
        "term_frequency": _joint_probabilities(model).sum(axis=1) * model.n_words_.sum(),
        "sort_topics": False,
        "start_index": 1,  # Its script assumes so. From 0, a word lights the circle before the right one.
    }


def _joint_probabilities(model: TopicModel) -> np.ndarray:
    """Words x topics: p(w, z)."""
    return as_distributions(model.components_).T * model.topic_shares_ + 1e-300
