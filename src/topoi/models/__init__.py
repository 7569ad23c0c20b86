"""The estimators: their base class, their priors, and a file or a folder for each."""
