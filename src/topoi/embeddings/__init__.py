"""Texts as vectors of meaning: the encoders, and the cache of their work."""
