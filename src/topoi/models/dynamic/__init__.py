"""Dynamic topics (after Blei and Lafferty, 2006)."""

from topoi.models.dynamic.estimator import DynamicTopics

__all__ = ["DynamicTopics"]
