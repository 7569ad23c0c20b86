"""Which models can tell a river's bank from one that lends money? Without topics, a word has one sense."""

import numpy as np

import topoi

SUBJECTS = [["bank", "river", "water", "fish", "reeds"], ["bank", "loan", "money", "interest", "credit"]]
random = np.random.default_rng(0)
shares = random.choice([0, 0.2, 0.8, 1], 400)
senses = [(random.random(30) < share).astype(int) for share in shares]
corpus = topoi.Corpus.from_tokens([[str(random.choice(SUBJECTS[sense])) for sense in document] for document in senses])
bank, loan = map(corpus.vocabulary.index, ["bank", "loan"])

for model in topoi.Unigram(), topoi.SmoothedDocuments(), topoi.PLSA(2), topoi.LDA(2), topoi.CTM(2):
    model.fit(corpus)
    # p(z | d, "bank"), and whether that topic is the one about money.
    topics = (model.doc_topic_ * model.topic_word_[:, bank]).argmax(axis=1)
    guesses = topics == model.topic_word_[:, loan].argmax()
    right = [
        guess == sense
        for row, guess in enumerate(guesses)
        for word, sense in zip(corpus.tokens[row], senses[row], strict=True)
        if word == "bank"
    ]
    print(f"{type(model).__name__:18} {np.mean(right):.0%} right")
