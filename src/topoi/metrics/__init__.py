"""Measures of topics and of their fit to documents: arrays in, numbers out."""
