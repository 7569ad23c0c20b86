"""One module a model, what they share, and the model file."""
