"""Which names of a model's topics are a person's work."""

import hashlib
import json

from topoi.models.base import TopicModel


def model_id(model: TopicModel) -> str:
    """A short digest of the topics and the vocabulary. Naming does not change it."""
    digest = hashlib.sha256(json.dumps(model.vocabulary_).encode())
    for row in model.components_:
        digest.update(row.astype("<f8"))
    return digest.hexdigest()[:16]
