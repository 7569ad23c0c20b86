"""Saving and opening a model, with migrations from the file's earlier versions."""
