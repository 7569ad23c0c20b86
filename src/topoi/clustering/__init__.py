"""The graph of nearest neighbours, its clusters, from which fits start, and the prior of each document."""
