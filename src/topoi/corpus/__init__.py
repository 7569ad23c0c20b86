"""The Corpus: documents as counted words, in memory or on the disk."""
