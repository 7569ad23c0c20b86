"""STM against topica's, on poliblog with leaning and a spline of the day: python benchmarks/structural.py [ITERATIONS]

Both get the same counts, terms and two threads. ITERATIONS caps topica's, whose default is 500.
"""

import sys
from time import perf_counter

import corpora
import measure
import numpy as np
import pandas as pd
import peers
import topica
from scipy.optimize import linear_sum_assignment
from sklearn.base import clone
from sklearn.preprocessing import normalize

import topoi
from topoi.metadata.formulas.design_matrix import Formula

N_TOPICS = 20
FORMULA = "~ label + bs(day, df=7)"
THREADS = 2


def completion(shares: np.ndarray, topic_word: np.ndarray, task: measure.Task) -> float:
    hidden = task.hidden.tocoo()
    probabilities = np.einsum("ek,ke->e", shares[hidden.row], measure.as_distributions(topic_word)[:, hidden.col])
    return float(np.exp(-np.average(np.log(probabilities), weights=hidden.data)))


def show(name: str, seconds: float, n_passes: int, topic_word: np.ndarray, shares: np.ndarray) -> None:
    scores = completion(shares, topic_word, task), measure.perplexity(topic_word, task), measure.npmi(topic_word, task)
    print("| {} | {:.1f} | {} | {:.0f} | {:.0f} | {:.3f} |".format(name, seconds, n_passes, *scores), flush=True)


task = measure.load("poliblog")
metadata = pd.DataFrame(corpora.records("poliblog"))[["label", "day"]]
is_held_out = np.random.default_rng(0).random(len(metadata)) < 0.1  # As `load` draws it.
train, test = metadata[~is_held_out], metadata[is_held_out]
corpus = topoi.Corpus.from_counts(task.train, task.vocabulary, metadata=train)
shown = topoi.Corpus.from_counts(task.shown, task.vocabulary, metadata=test)
print(corpus.describe())
print("| model | seconds | passes | perplexity, own shares | perplexity, common fold-in | NPMI |")

ours = topoi.STM(N_TOPICS, FORMULA, n_jobs=THREADS)
clone(ours).set_params(n_topics=2, max_iter=2, tol=None).fit(shown)  # Loads the kernels.
start = perf_counter()
ours.fit(corpus)
show("topoi", perf_counter() - start, ours.n_iter_, ours.topic_word_, ours.transform(shown))

formula = Formula.learned(FORMULA, train)
terms = formula.matrix(train)
documents = topica.Corpus.from_documents(task.token_lists())
theirs = topica.STM(N_TOPICS, seed=0)
iterations = int(sys.argv[1]) if sys.argv[1:] else 500
start = perf_counter()
theirs.fit(documents, prevalence=terms[:, 1:], iters=iterations, num_threads=THREADS)
seconds = perf_counter() - start
topic_word = peers._in_task_order(theirs.topic_word, list(theirs.vocabulary), task)
words = np.array(task.vocabulary, dtype=object)
shown_words = [words[np.repeat(row.indices, row.data)].tolist() for row in task.shown]
shares = theirs.transform(shown_words, eta_prior_mean=formula.matrix(test) @ theirs.prevalence_effects)
show("topica" if theirs.converged else "topica, stopped early", seconds, len(theirs.bound_history), topic_word, shares)

# The effect of leaning on each topic's share, with the day held fixed.
similarity = normalize(ours.topic_word_) @ normalize(topic_word).T
matched = linear_sum_assignment(-similarity)[1]
our_effects = np.linalg.lstsq(terms, ours.doc_topic_)[0][1]
their_effects = np.linalg.lstsq(terms, theirs.doc_topic)[0][1, matched]
cosines = similarity[np.arange(N_TOPICS), matched]
for least in 0, 0.5, 0.8:
    alike = cosines >= least
    correlation = np.corrcoef(our_effects[alike], their_effects[alike])[0, 1]
    print(f"Effects of {formula.terms[1]}, {alike.sum()} pairs with cosine {least} or more: r = {correlation:.2f}")
