"""A language for each document."""

import pandas as pd
import pytest
from samples import CASES

import topoi
from topoi import Corpus, Recipe, TopoiError
from topoi.cli.options import Cleaning
from topoi.text.languages import dictionaries
from topoi.text.recipe import tokenize_all

ENGLISH = [f"The {plant} will die in the frost if it is left out" for plant in ("fern", "rose", "vine", "palm")] * 24
GERMAN = [
    "Die Häuser und der Garten sind nicht mehr zu sehen",
    "Das Haus ist alt und die Mauer war schon immer grün",
    "Wir haben das Haus mit dem Garten im Sommer gekauft",
]


def case(name):
    return Corpus.from_texts((CASES / f"{name}.txt").read_text("utf-8").splitlines())


@pytest.fixture(params=["with", "without"])
def dictionary(request, monkeypatch):
    if request.param == "without":
        monkeypatch.setattr(dictionaries, "find_spec", lambda _: None)


def test_each_document_is_cleaned_in_its_own_language():
    corpus = Corpus.from_texts([*ENGLISH, *GERMAN])
    assert corpus.metadata["language"].tolist() == ["en"] * 96 + ["de"] * 3
    assert "die" in corpus.tokens[0]
    assert corpus.tokens[96][:2] == ["haus", "garten"]
    assert not {"der", "und", "das", "ist"} & set(corpus.vocabulary)


def test_a_new_text_leans_on_the_corpus_and_not_on_its_batch(tmp_path):
    topoi.LDA(2, random_state=0).fit(Corpus.from_texts([*ENGLISH, *GERMAN])).save(tmp_path / "model")
    model = topoi.load(tmp_path / "model")
    texts = ["die Häuser und", "fern", "they die", ""]
    together = model.corpus_of(texts)
    assert together.metadata["language"].tolist() == ["de", "en", "en", "en"]
    assert list(together.tokens) == [["haus"], ["fern"], ["die"], []]
    assert [model.recipe_.tokenize(text) for text in texts] == list(tokenize_all(texts, model.recipe_))


def test_one_language_gives_no_column_and_a_users_column_stays():
    assert Corpus.from_texts(ENGLISH).metadata.columns.empty
    corpus = Corpus.from_texts([*ENGLISH, *GERMAN], metadata={"language": ["mine"] * 99})
    assert set(corpus.metadata["language"]) == {"mine"}


def test_a_corpus_on_the_disk_is_the_same(tmp_path):
    texts = [*ENGLISH, *GERMAN, "我们在花园里种植蔬菜和水果。"]
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "mixed.csv", index=False)
    memory = Corpus.read(tmp_path / "mixed.csv")
    stored = Corpus.read(tmp_path / "mixed.csv", store=tmp_path / "store", n_jobs=1)
    assert memory.recipe.languages == ["en", "de", "zh"]
    assert (stored.recipe, stored.vocabulary, stored.fingerprint) == (
        memory.recipe,
        memory.vocabulary,
        memory.fingerprint,
    )
    pd.testing.assert_frame_equal(stored.metadata, memory.metadata)


def test_languages_can_be_given():
    assert Cleaning(language="en,de").recipe().tokenize(GERMAN[0])[:2] == ["häuser", "garten"]
    assert "und" in Corpus.from_texts([*ENGLISH, *GERMAN], recipe=Recipe(language="en")).vocabulary
    with pytest.raises(TopoiError, match="other_languages"):
        Recipe(other_languages=["de"])


def test_english_keeps_its_stems_among_chinese():
    corpus = Corpus.from_texts(["我们在花园里种植蔬菜和水果。"] * 3 + ["The garden and the other gardens are green"])
    assert corpus.tokens[3] == ["garden", "garden", "green"]


def test_a_language_with_no_stop_list_is_named(caplog):
    text = "Mimi na rafiki yangu tulikwenda sokoni kununua matunda na mboga kwa ajili ya chakula cha jioni leo. "
    Corpus.from_texts([2 * text])
    assert "Swahili" in caplog.text


@pytest.mark.parametrize(
    ("name", "language", "kept", "gone"),
    [
        ("language_persian_as_arabic", "fa", "کتاب بازار", "این را از که است"),
        ("language_indonesian", "id", "sayur pasar", "yang dan ini tidak"),
        ("language_vietnamese", "vi", "rau vườn", "và của này rất"),
        ("arabic_vowel_marks", "ar", "ذهب المدرسة", "إِلَى فِي إلى المدرســـة"),
        ("chinese_traditional", "zh", "颱風 農場 損失", "風來 來說 時候"),
        ("chinese_letter_spaced", "zh", "蔬菜 水果 土壤", "蔬 们 我们"),
    ],
)
def test_a_language_is_recognised_and_cut_into_words(name, language, kept, gone):
    corpus = case(name)
    assert corpus.recipe.languages == [language]
    assert set(kept.split()) <= set(corpus.vocabulary)
    assert not set(gone.split()) & set(corpus.vocabulary)


def test_persian_typed_on_an_arabic_keyboard_is_the_same():
    assert Recipe(language="fa").tokenize("اين كتاب") == ["کتاب"]


def test_korean_nouns_lose_their_particles(dictionary):
    corpus = case("language_korean_missed")
    assert corpus.recipe.language == "ko"
    assert corpus.word_totals[corpus.vocabulary.index("국수")] == 4


def test_japanese_loses_its_endings(dictionary):
    vocabulary = case("japanese_fragments").vocabulary
    assert "野菜" in vocabulary
    assert [word for word in vocabulary if max(word) <= "\u309f"] == []


def test_a_missing_dictionary_is_named(monkeypatch, caplog):
    monkeypatch.setattr(dictionaries, "find_spec", lambda _: None)
    assert case("language_korean_missed").recipe.dictionaries == ()
    assert "topoi[korean]" in caplog.text
    dictionaries._tagger.cache_clear()
    with pytest.raises(TopoiError, match=r"topoi\[japanese\]"):
        Recipe(language="ja", dictionaries=["ja"]).tokenize("庭の花")
