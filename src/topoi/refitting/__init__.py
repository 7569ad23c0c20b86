"""Fitting again from a model, on other documents or with other settings, with a person's work kept."""
