"""The corpus formats of other topic-modelling tools, whose words are already counted."""
