"""Figures, and the page that holds them."""

from topoi.report import figures

__all__ = ["figures"]
