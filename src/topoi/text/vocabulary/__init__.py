"""Counting a corpus's words, and choosing those that a model gets."""
