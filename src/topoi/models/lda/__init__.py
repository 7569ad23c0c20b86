"""Latent Dirichlet allocation: the model, and a fitter for each method."""

from topoi.models.lda.model import LDA

__all__ = ["LDA"]
