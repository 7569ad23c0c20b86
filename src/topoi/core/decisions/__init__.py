"""What a person has decided, as a fit keeps it: notes on topics, codes, labels and the log of edits."""
