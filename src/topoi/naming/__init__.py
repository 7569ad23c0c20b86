"""Suggested names for topics: from their words, from key phrases, or from a language model."""
