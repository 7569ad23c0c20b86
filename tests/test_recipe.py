import unicodedata

import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st

from topoi import Corpus, Recipe, TopoiError

KEEP_ALL = Recipe(stop_words=[], stem=False)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("आधुनिक मानक हिन्दी", "आधुनिक मानक हिन्दी"),
        ("caf\u00e9 cafe\u0301 CAFÉ", "café café café"),
        ("don’t don't", "don't don't"),
        ("C++, C#, MP3, G8 and COVID-19.", "c++ c# mp3 g8 and covid-19"),
        ("Straße STRASSE Straße", "straße straße straße"),
        ("ﬁne ＷＩＤＥ co\u00adoperate Acme™", "fine wide cooperate acme"),
        ("the U.S. x-ray, well-known", "the u.s. x-ray well known"),
        ("super-\nvised _stress_ n_samples Ann's", "supervised stress n_samples ann"),
        ("in 1999, 3.5% of a 4x4", "in of 4x4"),
        ("see https://a.org/b?c=d, www.b.com or me@c.org now", "see or now"),
        ('<div class="a">fish &amp; chips</div><br/><script>var x<1;</script>', "fish chips"),
        ("if aa < bb and cc > dd", "if aa bb and cc dd"),
        ("\x1b[31mred\x1b[0m", "red"),
        ("file\nM9&]G<R!A;F0@8V%T<R!A;F0@8FER9',@86YD(&9I<V@@86YD(&UO<F4@=&AA\nend", "file end"),
    ],
)
def test_words(text, words):
    assert KEEP_ALL.tokenize(text) == words.split()


def test_content_words_are_not_stop_words():
    assert Recipe().tokenize("The computer system, a bill and its interest") == [
        "computer",
        "system",
        "bill",
        "interest",
    ]


def test_a_stem_is_shown_as_its_commonest_form():
    corpus = Corpus.from_texts(["Studies studying", "studies ponies study"])
    assert corpus.vocabulary == ["ponies", "studies"]
    assert corpus.counts.toarray().tolist() == [[0, 2], [1, 2]]


def test_given_stop_words_match_however_they_are_typed():
    assert Recipe(stop_words=["CAFE\u0301", "don’t"]).tokenize("the café don't") == ["the"]


def test_pruning_scales_with_the_corpus_and_is_reported():
    texts = [f"{text} footer" for text in samples.texts(1000)] + ["hapax bread"]
    assert {"hapax", "footer"} <= set(Corpus.from_texts(texts[-20:]).vocabulary)
    large = Corpus.from_texts(texts)
    assert len(large.vocabulary) == 24
    assert "1 word found in fewer than 3 documents, 1 very common word (footer)" in str(large.cleaning)


@pytest.mark.parametrize("texts", [["same words"] * 2000, [f"word{number}" for number in range(2000)]])
def test_default_pruning_never_empties_a_corpus(texts):
    assert Corpus.from_texts(texts).counts.sum(axis=1).min() > 0


def test_given_thresholds_apply_to_any_corpus():
    recipe = Recipe(min_documents=2, max_share=0.7)
    assert Corpus.from_texts(["cat dog", "cat dog", "cat eel"], recipe=recipe).vocabulary == ["dog"]


@pytest.mark.parametrize(
    "settings", [{"language": "xx"}, {"stop_words": "the"}, {"min_documents": 0.5}, {"max_share": 2}]
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(TopoiError, match=next(iter(settings))):
        Recipe(**settings)


@given(st.text(st.characters()))
def test_any_string_tokenises_the_same_composed_or_decomposed(text):
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert Recipe().tokenize(composed) == Recipe().tokenize(decomposed)
