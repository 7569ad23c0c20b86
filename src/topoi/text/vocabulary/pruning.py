"""Which words are too rare or too common to tell subjects apart."""

import numpy as np

MOST_TEXT_LOST_AS_RARE = 0.5
MOST_TEXT_LOST_AS_COMMON = 0.1
FEWEST_DOCUMENTS_TO_BE_COMMON = 500


def usual_min_documents(n_documents: int) -> int:
    return 1 if n_documents < 100 else round(n_documents ** (1 / 3) / 5) + 1


def default_min_documents(n_documents: int, document_counts: np.ndarray, word_counts: np.ndarray) -> int:
    """A threshold that grows with the corpus, and gives way before it would remove most of the text."""
    threshold = usual_min_documents(n_documents)
    while word_counts[document_counts < threshold].sum() > MOST_TEXT_LOST_AS_RARE * word_counts.sum():
        threshold -= 1
    return threshold


def common_by_default(n_documents: int, document_counts: np.ndarray, word_counts: np.ndarray) -> np.ndarray:
    """A mask of words in over half of a large corpus's documents.

    In long documents nearly every word is, so only the most widespread go, up to a tenth of the text.
    """
    by_spread = np.argsort(-document_counts, kind="stable")
    affordable = np.empty(len(by_spread), bool)
    affordable[by_spread] = np.cumsum(word_counts[by_spread]) <= MOST_TEXT_LOST_AS_COMMON * word_counts.sum()
    return affordable & (document_counts > max(n_documents / 2, FEWEST_DOCUMENTS_TO_BE_COMMON))
