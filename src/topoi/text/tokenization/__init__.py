"""Cutting text into tokens: one document in one language, or many documents in several processes."""
