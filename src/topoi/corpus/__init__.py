"""The Corpus, and a reader for each file format."""
