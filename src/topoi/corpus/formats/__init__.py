"""The corpus formats of other topic-modelling tools."""
