"""Judging a fitted model, and whatever fits many: stability, consensus and the number of topics."""
