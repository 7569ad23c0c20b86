"""Held-out likelihood, coherence and diagnostics: arrays in, numbers out."""
