"""Latent Dirichlet allocation: the model, and a fitter for each method."""

from topoi.models.lda.estimator import LDA

__all__ = ["LDA"]
