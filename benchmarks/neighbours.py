"""Whether neighbours in 20 Newsgroups are of one group: python benchmarks/neighbours.py"""

import corpora
import numpy as np

import topoi

whole = topoi.Corpus.read(corpora.path("20ng"))
model = topoi.LDA(20).fit(whole)
pairs, labels = topoi.explore.neighbours(model, whole), dict(zip(whole.ids, whole.metadata["label"], strict=True))
print(f"neighbours in the same group, K=20: {np.mean(pairs['id'].map(labels) == pairs['neighbour'].map(labels)):.1%}")
