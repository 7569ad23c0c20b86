"""From topics to findings. Each function takes a fitted model, and those about documents take them too."""

from topoi.explore.authors import interests, likely_authors, similar_authors
from topoi.explore.batch_novelty import BatchNovelty, what_is_new
from topoi.explore.effects import contrasts, effects, predicted_shares
from topoi.explore.groups import differences, profiles, similar_groups, trends
from topoi.explore.passages import annotate, senses, typical_documents
from topoi.explore.retrieval import clusters, neighbours, search, similar_documents
from topoi.explore.summary_table import coded, summary
from topoi.explore.topic_relations import topic_correlation, topic_hierarchy, topic_map, topic_similarity
from topoi.explore.word_queries import pyldavis_arguments, related_words, top_words, word_topics, words_by_language
from topoi.explore.wording import wording

__all__ = [
    "BatchNovelty",
    "annotate",
    "clusters",
    "coded",
    "contrasts",
    "differences",
    "effects",
    "interests",
    "likely_authors",
    "neighbours",
    "predicted_shares",
    "profiles",
    "pyldavis_arguments",
    "related_words",
    "search",
    "senses",
    "similar_authors",
    "similar_documents",
    "similar_groups",
    "summary",
    "top_words",
    "topic_correlation",
    "topic_hierarchy",
    "topic_map",
    "topic_similarity",
    "trends",
    "typical_documents",
    "what_is_new",
    "word_topics",
    "wording",
    "words_by_language",
]


def __dir__() -> list[str]:
    return __all__
