"""Judging a fitted model, and whatever fits many: stability, consensus, choosing K."""
