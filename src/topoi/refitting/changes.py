"""What a refit changed: the topics that grew, shrank, drifted and appeared."""

import numpy as np

from topoi.core.fit import Fit
from topoi.metrics.ranking import top_columns
from topoi.metrics.topic_similarity import SAME_TOPIC, marks
from topoi.refitting.handover import in_vocabulary
from topoi.text.vocabulary.lookup import columns_of

MARKED = 1.25  # The ratio of shares that counts as growth.
N_WORDS = 10


def between(before: Fit, after: Fit) -> dict[str, list[float] | list[str]]:
    """The columns of a table."""
    columns = columns_of(after.vocabulary, before.vocabulary, before.recipe)
    carried = in_vocabulary(before.topics.topic_word, columns, after.topics.shares @ after.topics.topic_word)
    n_old = len(before.topics)
    n_new = len(after.topics) - n_old
    shares = np.pad(before.topics.shares, (0, n_new))
    # Both are set against the earlier mix of topics, so that one which only grew has not drifted.
    earlier, later = (marks(words, before.topics.shares) for words in (carried, after.topics.topic_word[:n_old]))
    cosines = np.sum(earlier * later, axis=1)
    old_words = [*top_columns(carried, 2 * N_WORDS), *[np.empty(0)] * n_new]
    changes = []
    risen = []
    for topic, top in enumerate(top_columns(after.topics.topic_word, N_WORDS)):
        found = {
            "grew": after.topics.shares[topic] > MARKED * shares[topic],
            "shrank": after.topics.shares[topic] < shares[topic] / MARKED,
            "drifted": topic < n_old and cosines[topic] < SAME_TOPIC,
        }
        changes.append(", ".join(name for name, holds in found.items() if holds) if topic < n_old else "appeared")
        risen.append(", ".join(after.vocabulary[column] for column in top if column not in old_words[topic]))
    return {
        "topic": list(range(len(after.topics))),
        "name": after.names,
        "change": changes,
        "share_before": shares.tolist(),
        "share": after.topics.shares.tolist(),
        "similarity": [*cosines.tolist(), *[0.0] * n_new],
        "new_words": risen,
    }
