"""Words: those of a topic, the topics of a word, and words that are alike."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from topoi import checks
from topoi.core.embedder import language_numbers
from topoi.core.estimator import require_model
from topoi.core.inputs import AnyDocuments
from topoi.core.topic_names import topic_number
from topoi.explore.levels import Level, LevelName
from topoi.explore.scored_corpus import ScoredCorpus, word_column
from topoi.metrics.ranking import as_distributions, largest
from topoi.models.base import TopicModel
from topoi.naming import word_ranking
from topoi.naming.word_ranking import RELEVANCE

DEFAULT_WEIGHTS = {"probability": 1.0, "relevance": RELEVANCE, "frex": 0.5}
SHRINKAGE = 20  # Tokens. A word with fewer says little about where it belongs.


def top_words(
    model: TopicModel, topic: int | str, by: str = "probability", *, n: int = 10, weight: float | None = None
) -> pd.DataFrame:
    """List the words that describe a topic.

    Args:
        model: A fitted model.
        topic: The topic's number or name.
        by: How to rank the words. `"probability"` gives the commonest. `"relevance"` and `"frex"` prefer words that
            other topics use less. Relevance is a weighted mean of log-probability and log-lift. FREX is a weighted
            harmonic mean of a word's ranks by probability and by exclusivity.
        n: The number of words.
        weight: The weight of probability in that mean, from 0 to 1. By default it is 0.6 for relevance, and 0.5 for
            FREX.

    Returns:
        A row for each `word`, by falling `score`, with its `probability` in the topic. `lift` is that probability
        divided by the word's probability in all topics together.

    References:
        Sievert and Shirley (2014). LDAvis: a method for visualizing and interpreting topics.

        Bischof and Airoldi (2012). Summarizing topical content with word frequency and exclusivity. ICML.

    Example:
        >>> model = topoi.LDA(3).fit(topoi.example_corpus())
        >>> topic = model.predict(["The charger is weak."])[0]
        >>> table = explore.top_words(model, topic, "relevance", n=5)
        >>> table["word"][0]
        'battery'
    """
    require_model(model)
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


def words_by_language(
    model: TopicModel, documents: AnyDocuments, n: int = 10, *, level: LevelName = "topic"
) -> pd.DataFrame:
    """List each topic's words in each language, for a model whose topics span several languages.

    A word is listed if the topic's documents use it more than the other documents of the same language do.

    Args:
        model: A fitted model. The languages are those of its `recipe_`.
        documents: A `Corpus`, a data frame or raw strings.
        n: The number of words for each topic and language.
        level: "topic", or "theme" for a row for each theme.

    Returns:
        Topics x languages, with columns such as `en` and `de`. A cell is one string, of words separated by commas. It
        is empty if no document is in that language.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> table = explore.words_by_language(model, corpus, n=5)
        >>> table.loc[model.predict(["The charger is weak."])[0], "en"]
        '...battery...'
    """
    scored = ScoredCorpus.of(model, documents)
    units = Level.of(model, level)
    languages = scored.recipe.languages
    own = language_numbers(scored.corpus, languages)
    table = {}
    for number, language in enumerate(languages):
        shares = units.sums(scored.shares[own == number])
        counts = ((scored.corpus.counts[own == number] > 0).T @ shares).T + 1e-12
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        marks = counts * np.log(counts / expected)
        lists = word_ranking.top_words(marks, model.vocabulary_, checks.whole_number("n", n, 1))
        table[language] = [", ".join(words) if (own == number).any() else "" for words in lists]
    return pd.DataFrame(table).rename_axis(level)


def word_topics(model: TopicModel, *, level: LevelName = "topic") -> pd.DataFrame:
    """Give the probability of each topic for each word, when nothing else is known of the document.

    Args:
        model: A fitted model.
        level: "topic", or "theme" for the columns `theme_0`, `theme_1` and so on, which add up their topics.

    Returns:
        A row for each word of the vocabulary, with the word as its index. The columns `topic_0`, `topic_1` and so on
        hold p(topic | word). A row sums to one, since the background is left out.

    Example:
        >>> table = explore.word_topics(topoi.LDA(3).fit(topoi.example_corpus()))
        >>> table.loc["parcel"].idxmax() == table.loc["courier"].idxmax()
        True
    """
    units = Level.of(model, level)
    joint = units.sums(_joint_probabilities(model))
    columns = [f"{level}_{number}" for number in range(len(units))]
    index = pd.Index(model.vocabulary_, name="word")
    return pd.DataFrame(joint / joint.sum(axis=1, keepdims=True), index, columns)


def related_words(model: TopicModel, word: str, n: int = 10) -> pd.DataFrame:
    """Find the words that are used in the same topics as one word.

    Args:
        model: A fitted model.
        word: A word or phrase that the model knows, in any of its forms.
        n: The most words to list.

    Returns:
        A row for each other `word`, the most similar first. `similarity` is from 0 to 1: the cosine of the square
        roots of the two words' rows in `word_topics`, lowered if the listed word is rare.

    Example:
        >>> table = explore.related_words(topoi.LDA(3).fit(topoi.example_corpus()), "battery", n=5)
        >>> "charger" in table["word"].tolist()
        True
    """
    require_model(model)
    column = word_column(model, word)
    counts = _joint_probabilities(model) * model.n_words_.sum()
    roots = np.sqrt(counts / (counts.sum(axis=1, keepdims=True) + SHRINKAGE))
    similarities = roots @ roots[column] / np.linalg.norm(roots[column])
    top = [other for other in largest(similarities, checks.whole_number("n", n, 1) + 1) if other != column][:n]
    return pd.DataFrame({"word": [model.vocabulary_[other] for other in top], "similarity": similarities[top]})


def pyldavis_arguments(model: TopicModel) -> dict[str, object]:
    """Prepare a model for pyLDAvis: `pyLDAvis.prepare(**explore.pyldavis_arguments(model))`.

    The topics keep their order. pyLDAvis counts from 1, so its topic 1 is topic 0 here.

    Args:
        model: A fitted model.

    Returns:
        A dict of the arguments of `pyLDAvis.prepare`. It leaves out training documents that have no words.

    Example:
        >>> arguments = explore.pyldavis_arguments(topoi.LDA(3).fit(topoi.example_corpus()))
        >>> arguments["doc_topic_dists"].shape, arguments["sort_topics"]
        ((120, 3), False)
    """
    require_model(model)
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
