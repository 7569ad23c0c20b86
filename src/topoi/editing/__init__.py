"""Changing a fitted model's topics by hand: naming, merging, splitting, setting aside and coding."""
