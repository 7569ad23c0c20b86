"""The corpus formats of other tools."""

import gzip

import corpora
import numpy as np
import pandas as pd
import pytest
import samples
import scipy.io
from gensim import corpora as gensim
from samples import CASES
from sklearn.datasets import dump_svmlight_file

import topoi
from topoi import Corpus, TopoiError

DOCUMENTS = [["new york", "b:1", "b:1"], [], ["new_york", "é", "#"], []]
CORPUS = Corpus.from_tokens(
    DOCUMENTS, ids=["a b", 7, "007", "z"], metadata={"label": ["x y", "z", "z", "z"], "n": [1, 2, 3, 4]}
)
MM = "%%MatrixMarket matrix coordinate "
GENSIM_READERS = {
    "ldac": gensim.BleiCorpus,
    "uci": gensim.UciCorpus,
    "mm": gensim.MmCorpus,
    "svmlight": gensim.SvmLightCorpus,
    "gibbslda": gensim.LowCorpus,
    "mallet": gensim.MalletCorpus,
}


@pytest.mark.parametrize("format", GENSIM_READERS)
def test_writing_then_reading_gives_the_same_corpus(format, tmp_path):
    CORPUS.write(tmp_path / "corpus", format)
    again = Corpus.read(tmp_path / "corpus")
    assert (again.vocabulary, again.ids) == (CORPUS.vocabulary, CORPUS.ids)
    assert again.metadata.equals(CORPUS.metadata) and (again.counts != CORPUS.counts).nnz == 0


@pytest.mark.parametrize("format", GENSIM_READERS)
def test_gensim_reads_what_we_write_and_we_take_its_corpus(format, tmp_path):
    corpus = Corpus.from_tokens([["a", "b", "b"], [], ["c", "é", "a"]])
    corpus.write(tmp_path / "corpus", format)
    theirs = GENSIM_READERS[format](str(tmp_path / "corpus"))
    again = Corpus.from_gensim(theirs, None if hasattr(theirs, "id2word") else dict(enumerate(corpus.vocabulary)))
    assert again.vocabulary == corpus.vocabulary and (again.counts != corpus.counts).nnz == 0


@samples.needs_data
@pytest.mark.parametrize(
    ("name", "n_documents", "n_tokens", "word"),
    [
        *((f"gensim/testcorpus.{end}", 9, 29, "human") for end in ("blei", "uci", "low", "mallet")),
        *((f"gensim/testcorpus.{end}", 9, 29, "word_11") for end in ("mm", "svmlight")),
        ("ldac/ap.dat", 2246, 435_838, "percent"),
        ("ldac/reuters.ldac", 395, 84_010, "pope"),
        ("uci/docword.kos.txt.gz", 3430, 467_714, "word_6905"),
        ("uci/docword.parser_test.txt", 2, 18, "token3"),
        ("mm/lda.mm", 1000, None, "word_35291"),
        ("gibbslda/trndocs.dat", 1000, 234_698, "abil"),
        ("gibbslda/newdocs.dat", 100, 22_570, "assassin"),
        ("gibbslda/newdocs.dat.tassign", 100, 22_175, "assassin"),
        ("mallet/training.svmlight", 200, None, "spinning"),
        ("mallet/training.tsv", 200, None, "particle"),
        ("mallet/topic-state.gz", 12, None, "needham"),
    ],
)
def test_real_files(name, n_documents, n_tokens, word):
    path = corpora.DATA / "formats" / name
    corpus = Corpus.read(path)
    assert len(corpus) == n_documents and word in corpus.vocabulary
    if name == "mm/lda.mm":
        n_tokens = np.loadtxt(path, skiprows=2)[:, 2].sum()
    if name == "mallet/training.svmlight":
        n_tokens = sum(
            int(field.split(":")[-1])
            for line in path.read_bytes().decode(errors="replace").splitlines()
            for field in line.split()[1:]
        )
    assert n_tokens in (None, corpus.counts.sum())


@pytest.mark.parametrize(
    ("content", "counts"),
    [
        ("integer symmetric\n%\n2 2 3\n1 1 1\n2 1 2\n2 2 1\n", [[1, 2], [2, 1]]),
        ("unsigned-integer general\n%\n2 3 4\n1 1 1\n1 2 2\n2 2 1\n2 3 1\n", [[1, 2, 0], [0, 1, 1]]),
        ("real general\r\n1 2 2     \r\n1 1 1.0\r\n% A comment\r\n1 2 3 ", [[1, 3]]),
        ("integer general\n1 1 1\n1 1 1e+05\n", [[100_000]]),
        ("pattern general\n2 2 2\n1 2\n2 1\n", [[0, 1], [1, 0]]),
    ],
)
def test_matrix_market_as_other_tools_write_it(content, counts, tmp_path):
    (tmp_path / "corpus.mtx").write_bytes((MM + content).encode())
    assert Corpus.read(tmp_path / "corpus.mtx").counts.toarray().tolist() == counts


@pytest.mark.parametrize("counts", [[[1, 10], [10, 123_456_789]], [[0.1, 1 / 3], [0, 150]]])
def test_matrix_market_keeps_every_digit_and_both_halves(counts, tmp_path):
    Corpus.from_counts(counts).write(tmp_path / "corpus", "mm")
    assert Corpus.read(tmp_path / "corpus").counts.toarray().tolist() == counts
    assert Corpus.from_gensim(gensim.MmCorpus(str(tmp_path / "corpus"))).counts.toarray().tolist() == counts


def test_a_state_becomes_the_model_that_its_counts_imply(tmp_path):
    tokens = ["0 my a.txt 0 0 cat 1", "0 my a.txt 1 0 cat 1", "2 b.txt 0 1 dog 0"]
    (tmp_path / "state").write_text(
        "\n".join(["#doc source pos typeindex type topic", "#alpha : 0.1 0.2", "#beta : 0.5", *tokens])
    )
    model = topoi.import_state(tmp_path / "state")
    assert (model.ids_, model.statuses_) == (["my a.txt", 1, "b.txt"], ["ok", "empty", "ok"])
    assert model.topic_word_ == pytest.approx(np.array([[2.5 / 3, 0.5 / 3], [0.25, 0.75]]))
    assert (model.alpha_.tolist(), model.source_topics_.tolist()) == ([0.2, 0.1], [1, 0])
    assert model.documents(["Dog"])["n_words"][0] == 1


def test_a_state_is_exported_from_any_form_of_the_training_documents_that_has_their_word_order(tmp_path):
    corpus = topoi.example_corpus()
    model = topoi.LDA(3).fit(corpus)
    texts = list(corpus.texts)
    topoi.export_state(model, corpus, tmp_path / "corpus.gz")
    for documents in texts, pd.DataFrame({"text": texts}), list(corpus.tokens):
        topoi.export_state(model, documents, tmp_path / "other.gz")
        assert (tmp_path / "other.gz").read_bytes() == (tmp_path / "corpus.gz").read_bytes()
    with pytest.raises(TopoiError, match="not the documents"):
        topoi.export_state(model, texts[::-1], tmp_path / "other.gz")
    with pytest.raises(TopoiError, match="no word order"):
        topoi.export_state(
            model, Corpus.from_counts(corpus.counts, corpus.vocabulary, ids=corpus.ids), tmp_path / "other.gz"
        )


@samples.needs_data
@pytest.mark.parametrize(("name", "n_topics"), [("mallet/topic-state.gz", 20), ("gibbslda/newdocs.dat.tassign", 100)])
def test_real_states(name, n_topics):
    model = topoi.import_state(corpora.DATA / "formats" / name)
    assert np.bincount(model.token_topics_, minlength=n_topics) == pytest.approx(
        model.topic_shares_ * model.n_words_.sum()
    )


@pytest.mark.parametrize(
    ("content", "format", "cause"),
    [
        ("2 0:1\n", "ldac", "Line 1 .* declares 2 words"),
        ("1 -1:1\n", "ldac", "outside"),
        pytest.param(f"1 {'9' * 400}:1\n", "ldac", "outside", id="huge-word"),
        pytest.param(f"{'9' * 400}\n1\n1\n1 1 1\n", "uci", "outside", id="huge-size"),
        ("2\n2\n1\n1e400 1 1\n", "uci", "outside"),
        ("-1\n", "gibbslda", "-1 documents"),
        ("1 99999999999999:1\n", "ldac", "GB of memory"),
        ("1\n1\n1\n1 2 1\n", None, "outside"),
        ("3\ncat\n", None, "3 documents, but has 1"),
        (MM + "complex general\n1 1 1\n1 1 1 1\n", None, "real numbers"),
        (MM + "real skew-symmetric\n2 2 1\n2 1 1\n", None, "no counts"),
        ("%%MatrixMarket matrix array real symmetric\n1 2\n1\n1\n", None, "not square"),
        ("%%MatrixMarket matrix array real general\n0 1\n1\n", None, "no rows"),
        ("#doc source pos typeindex type topic\n#alpha : 1\n#beta : 1\n0 NA cat 0\n", None, "Line 4 .* position"),
        (MM + "real general\n1 1 1\n%\n1 2 1\n", None, "Line 4: Column index out of bounds"),
        (MM + "real general\n2 2 2\n1 1 1\n", None, "Truncated"),
        (MM + "real general\n1 1 1\n1 1 1,5\n", None, "Line 3 .* ','"),
        (MM + "real general\n1 1 1\n1 1 1\0\n", None, "Line 3"),
        (MM + "real general\n99999999999999 1 1\n1 1 1\n", None, "GB of memory"),
        (MM + "real general\n1 1 99999999999999\n1 1 1\n", None, "GB of memory"),
    ],
)
def test_a_fault_is_named(content, format, cause, tmp_path):
    (tmp_path / "corpus").write_text(content)
    with pytest.raises(TopoiError, match=cause):
        Corpus.read(tmp_path / "corpus", format=format)


@pytest.mark.parametrize(
    ("name", "counts"), [("mm_symmetric.mtx", [[1, 2], [2, 1]]), ("mm_unsigned.mtx", [[1, 2, 0], [0, 1, 1]])]
)
def test_sparse_matrices_from_scipy(name, counts):
    assert Corpus.read(CASES / name).counts.toarray().tolist() == counts


@pytest.mark.parametrize("counts", [[[1, 2], [2, 1]], [[1, 2, 0], [0, 1, 1]]])
def test_dense_matrices_from_scipy(counts, tmp_path):
    scipy.io.mmwrite(tmp_path / "corpus.mtx", np.array(counts))
    assert Corpus.read(tmp_path / "corpus.mtx").counts.toarray().tolist() == counts


def test_svmlight_from_0_is_told_by_its_vocabulary(caplog):
    corpus = Corpus.read(CASES / "zero_based.svmlight")
    assert corpus.vocabulary[1] == "banana" and corpus.counts.toarray().tolist() == [[0, 3, 0, 0], [0, 0, 2, 1]]
    assert "was read from 0" in caplog.text


@pytest.mark.parametrize("zero_based", [True, False])
@pytest.mark.parametrize(
    ("counts", "comment"), [([[1, 0, 2]], None), ([[0, 2, 0]], "Fruit"), ([[0, 0, 2]], None), ([[2, 0, 0]], None)]
)
def test_svmlight_from_scikit_learn(counts, comment, zero_based, tmp_path):
    path = tmp_path / "a.svmlight"
    dump_svmlight_file(np.array(counts), [1], str(path), zero_based=zero_based, comment=comment)
    (tmp_path / "a.vocab").write_text("apple\nbanana\ncherry\n")
    assert Corpus.read(path).counts.toarray().tolist() == counts


def test_our_own_svmlight_is_from_1_though_its_last_word_is_unused(tmp_path, caplog):
    Corpus.from_counts([[1, 2, 0]]).write(tmp_path / "corpus", "svmlight")
    assert Corpus.read(tmp_path / "corpus").counts.toarray().tolist() == [[1, 2, 0]]
    assert "from 0" not in caplog.text


def test_a_word_with_a_space_in_a_state():
    corpus = Corpus.read(CASES / "mallet_word_with_space.state")
    assert [corpus.tokens[0], corpus.tokens[1]] == [["new york", "taxi"], ["new york"]]
    assert topoi.import_state(CASES / "mallet_word_with_space.state").token_topics_.tolist() == [0, 1, 0]


def test_spaces_and_numbers_in_both_the_name_and_the_word(tmp_path):
    tokens = ["0 May 3 2020 0 5 route 66 0", "0 May 3 2020 1 1 9 lives 0", "1 b 0 0 7 cat 0", "2 c 0 1 9 lives 0"]
    header = ["#doc source pos typeindex type topic", "#alpha : 0.1", "#beta : 0.5"]
    (tmp_path / "state").write_text("\n".join(header + tokens))
    corpus = Corpus.read(tmp_path / "state")
    assert corpus.ids == ["May 3 2020", "b 0", "c"]
    assert [corpus.tokens[row] for row in range(3)] == [["route 66", "9 lives"], ["cat"], ["9 lives"]]


def test_a_state_has_the_order_of_words_that_the_fit_had(tmp_path):
    words = Corpus.from_tokens([text.split() for text in samples.texts()])
    counts = Corpus.from_counts(words.counts, words.vocabulary)
    with pytest.raises(TopoiError, match="no word order"):
        topoi.export_state(topoi.LDA(3).fit(words), counts, tmp_path / "state.gz")
    model = topoi.LDA(3).fit(counts)
    for name, documents in ("counts.gz", counts), ("words.gz", words):
        topoi.export_state(model, documents, tmp_path / name)
    assert len({gzip.decompress((tmp_path / name).read_bytes()) for name in ("counts.gz", "words.gz")}) == 1
