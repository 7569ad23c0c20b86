"""From the unigram to correlated topics on one corpus, with held-out perplexity at each step.

Give the path of your own documents, or nothing for the docstrings of SciPy and scikit-learn.
"""

import sys

import topoi

corpus = topoi.Corpus.read(sys.argv[1]) if sys.argv[1:] else topoi.demo_corpus()
ladder = {
    "one distribution": topoi.Unigram(),
    "one for each document": topoi.SmoothedDocuments(),
    "a topic for each document": topoi.MixtureOfUnigrams(20),
    "shares of topics": topoi.PLSA(20),
    "with priors": topoi.LDA(20),
    "with correlations": topoi.CTM(20),
}
print(topoi.compare(corpus, ladder).round(2).to_string(index=False))
