import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from topoi import Corpus, TopoiError


def test_tokens_are_taken_as_given():
    corpus = Corpus.from_tokens([["the", "New York", "the"], [], ["1"]])
    assert corpus.vocabulary == ["1", "New York", "the"]
    assert corpus.counts.toarray().tolist() == [[0, 1, 2], [0, 0, 0], [1, 0, 0]]
    assert corpus.tokens[0] == ["the", "New York", "the"]


def test_counts_are_taken_as_given_and_the_input_is_left_alone():
    matrix = sparse.csr_matrix(([1.0, 2.0, 1.0, 0.0], [1, 0, 1, 2], [0, 4]), shape=(1, 3))
    corpus = Corpus.from_counts(matrix, ["b", "a", "unused"])
    assert (corpus.vocabulary, corpus.tokens[0]) == (["b", "a", "unused"], ["b", "b", "a", "a"])
    assert matrix.indices.tolist() == [1, 0, 1, 2]


def test_ids_and_metadata_follow_position_not_index():
    frame = pd.DataFrame({"text": ["cat", "dog"], "n": np.array([5, 3])}, index=[9, 2])
    corpus = Corpus.from_texts(frame["text"], frame["n"], frame[["n"]])
    assert (len(corpus), corpus.ids, corpus.metadata["n"][0]) == (2, [5, 3], 5)


def test_every_name_that_tab_shows_is_described():
    names = [name for name in dir(Corpus.from_tokens([["cat"]])) if not name.startswith("_")]
    undescribed = [name for name in names if f"    {name}: " not in Corpus.__doc__]
    assert undescribed == [
        "describe",
        "from_counts",
        "from_gensim",
        "from_texts",
        "from_tokens",
        "read",
        "select",
        "write",
    ]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Corpus.from_texts("cat"), "single string"),
        (lambda: Corpus.from_texts(pd.DataFrame({"text": ["cat"]})), "one column"),
        (lambda: Corpus.from_texts(["a", "b"], ids=["x", "x"]), "'x' appears more than once"),
        (lambda: Corpus.from_texts(["a", "b"], ids=["x"]), "2 documents but 1 ids"),
        (lambda: Corpus.from_texts(["a", "b"], metadata={"year": [1]}), "1 rows of metadata"),
        (lambda: Corpus.from_tokens(["cat dog"]), "single string"),
        (lambda: Corpus.from_tokens([[1]]), "list of strings"),
        (lambda: Corpus.from_counts([[1, 2]], ["a"]), "2 columns"),
        (lambda: Corpus.from_counts([[1, 2]], ["a", "a"]), "'a' appears more than once"),
        (lambda: Corpus.from_counts([[1], [2]]).select([1, 0]), "True or False for each of the 2 rows"),
        (lambda: Corpus.from_counts([[1], [2]]).select([True]), "True or False for each of the 2 rows"),
    ],
)
def test_bad_input_is_named(make, cause):
    with pytest.raises(TopoiError, match=cause):
        make()
