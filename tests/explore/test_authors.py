"""Authors' interests, on corpora drawn from the author-topic model."""

import numpy as np
import pandas as pd
import pytest
import samples

import topoi
from topoi import Corpus, explore
from topoi.errors import InputError

TOPICS = np.random.default_rng(0).dirichlet(np.full(300, 0.05), 5)


def planted(seed, most_authors=3, n_authors=60, n_documents=600, length=150, alike=0.7):
    """Some authors write much, and others little."""
    rng = np.random.default_rng(seed)
    interests = rng.dirichlet(np.full(5, alike), n_authors)
    activity = rng.dirichlet(np.full(n_authors, 2.0))
    teams = [rng.choice(n_authors, rng.integers(most_authors) + 1, False, activity) for _ in range(n_documents)]
    shares = np.array([rng.dirichlet(5 * interests[team].mean(axis=0)) for team in teams])
    cells = ["; ".join(f"a{author:02}" for author in team) for team in teams]
    return Corpus.from_counts(rng.multinomial(length, shares @ TOPICS), metadata={"by": cells}), interests


@pytest.fixture(scope="module")
def fitted():
    """Its topics, in their planted order."""
    counts = np.random.default_rng(0).multinomial(300, np.random.default_rng(1).dirichlet([0.1] * 5, 500) @ TOPICS)
    model = topoi.PLSA(5).fit(Corpus.from_counts(counts))
    return model, samples.match(model.topic_word_, TOPICS)[0]


def with_truth(fitted, corpus, interests):
    model, order = fitted
    table = explore.interests(model, corpus, "by")
    return table.assign(true=interests[table["author"].str[1:].astype(int), np.argsort(order)[table["topic"]]])


@pytest.mark.parametrize("most_authors", [1, 3])
def test_planted_interests_are_recovered_with_intervals_that_cover(fitted, most_authors):
    table = pd.concat([with_truth(fitted, *planted(seed, most_authors)) for seed in range(5)])
    assert table["share"].corr(table["true"]) > 0.9
    assert 0.92 <= table["true"].between(table["low"], table["high"]).mean() <= 0.98


def test_authors_who_do_not_differ_are_shrunk_to_the_mean(fitted):
    corpus, interests = planted(0, most_authors=1, alike=1e4)
    plain = explore.profiles(fitted[0], corpus, "by")
    assert with_truth(fitted, corpus, interests)["share"].std() < plain["share"].std() / 3


def test_lists_bars_and_semicolons_are_the_same_and_blanks_are_no_author(fitted):
    corpus, _ = planted(0)
    cells = corpus.metadata["by"].where(np.arange(600) > 9)
    forms = {"text": cells, "bars": cells.str.replace("; ", "|"), "lists": cells.str.split("; ")}
    both = Corpus.from_counts(corpus.counts, metadata=pd.DataFrame(forms))
    wanted = explore.interests(fitted[0], corpus.select(np.arange(600) > 9), "by")
    for form in forms:
        pd.testing.assert_frame_equal(explore.interests(fitted[0], both, form), wanted)
    assert wanted.groupby("author")["share"].sum().to_numpy() == pytest.approx(1)


def test_similar_and_likely_authors(model):
    names = [f"{['baker', 'astronomer', 'musician'][row % 3]} {row % 2}" for row in range(60)]
    corpus = Corpus.from_texts(samples.texts(), metadata={"by": names})
    assert explore.similar_authors(model, corpus, "by", "baker 0", 1)["author"].tolist() == ["baker 1"]
    likely = explore.likely_authors(model, corpus, "by", "A comet passed the moon.", 3)
    assert set(likely["author"][:2]) == {"astronomer 0", "astronomer 1"}
    assert likely["score"][1] > 0 > likely["score"][2]
    with pytest.raises(InputError, match="look like 'astronomer 0'"):
        explore.similar_authors(model, corpus, "by", "poet")
    with pytest.raises(InputError, match="knows no word"):
        explore.likely_authors(model, corpus, "by", "xyzzy")


@pytest.mark.parametrize(("cells", "cause"), [(range(60), "has two documents"), ([None] * 60, "two or more authors")])
def test_refusals_name_the_cause(model, cells, cause):
    with pytest.raises(InputError, match=cause):
        explore.interests(model, Corpus.from_texts(samples.texts(), metadata={"by": cells}), "by")
