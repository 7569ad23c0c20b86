"""From text to words: the Recipe and its steps."""
