import unicodedata

import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st

from topoi import Corpus, Recipe, TopoiError
from topoi.text.passages import split_passages
from topoi.text.recipe import tokenize_all

KEEP_ALL = Recipe(language="none", stem=False)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("आधुनिक मानक हिन्दी", "आधुनिक मानक हिन्दी"),
        ("猫 和 狗 在 花园 里 玩\n茶 很 好", "猫 和 狗 在 花园 里 玩 茶 很 好"),
        ("我用Python学习自然语言", "我用 python 学习 自然语言"),
        ("北京的天\n气很好", "北京 的 天气 很 好"),
        ("caf\u00e9 cafe\u0301 CAFÉ", "café café café"),
        ("don’t don't", "don't don't"),
        ("C++, C#, MP3, G8 and COVID-19.", "c++ c# mp3 g8 and covid-19"),
        ("ﬁne ＷＩＤＥ co\u00adoperate Acme™", "fine wide cooperate acme"),
        ("the U.S. x-ray, well-known", "the u.s. x-ray well known"),
        ("super-\nvised _stress_ n_samples ann", "supervised stress n_samples ann"),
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
    assert Recipe(stop_words=["CAFE\u0301", "don’t"], builtin_stop_words=False).tokenize("the café don't") == ["the"]
    assert Recipe(stop_words=["Acme Corps", "memo"]).tokenize("The Acme corp memo on acme") == ["acme"]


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


AWKWARD = st.text(st.sampled_from("aeZ9 \n-.'’é\u0301\u00ad😀ﬁİ天气好のกำ각\u1161<>&;@"), max_size=30)


@given(AWKWARD | st.text(st.characters()), st.sampled_from(["en", "zh", "tr"]))
def test_located_words_are_the_same_words_in_order(text, language):
    recipe = Recipe(language=language, replacements={"a": "bb cc"})
    located = tokenize_all([text], recipe, locate=True)
    assert located[0] == recipe.tokenize(text)
    assert all(0 <= start < stop <= len(text) for start, stop in located.spans)
    assert sorted(located.spans[:, 0]) == list(located.spans[:, 0])


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("de", "Die Macht und das Recht sind nicht dasselbe", "macht recht"),
        ("fr", "L’état et l'école sont dans les livres d'histoire", "état école livres histoire"),
        ("es", "El estado de los bancos es muy malo para el país", "estado bancos malo país"),
        ("it", "La storia dell'arte non è per tutti", "storia arte"),
        ("nl", "Het huis van de buren is niet groot", "huis buren groot"),
        ("pt", "A casa do vizinho não é muito grande", "casa vizinho grande"),
        ("pl", "To nie jest dom, który się podoba", "dom podoba"),
        ("ru", "Это не закон, который мы знаем", "закон знаем"),
        ("zh", "我们的网络安全是最重要的问题", "网络安全 重要 问题"),
        ("ja", "私は東京の大学で言語を勉強しています", "東京 大学 言語 勉強"),
        ("th", "ภาษาไทยเป็นภาษาที่สำคัญของประเทศ", "ภาษา ไทย ภาษา สำคัญ ประเทศ"),
    ],
)
def test_a_language_is_detected_stored_and_applied(language, text, words):
    assert Corpus.from_texts([text]).recipe.language == language
    assert Recipe().tokenize(text) == words.split()


def test_a_given_language_wins_and_has_stems():
    assert Recipe(language="en").tokenize("die Macht und das Recht") == ["die", "macht", "und", "das", "recht"]
    assert Corpus.from_texts(["Häuser Haus Haus STRASSE Straße Straße"], recipe=Recipe(language="de")).vocabulary == [
        "haus",
        "straße",
    ]


def test_phrases_are_learned_shown_with_spaces_and_never_cross_a_stop():
    texts = [
        f"{text[:n]}, New York, {text}, support vector machines. Left. Right" if n % 2 else text
        for n, text in enumerate(samples.texts())
    ]
    corpus = Corpus.from_texts(texts, recipe=Recipe(strip_boilerplate=False))
    assert {word for word in corpus.vocabulary if " " in word} == {"new york", "support vector machines"}
    assert corpus.recipe.tokenize("a support-vector machine, new. York") == ["support vector machine", "new", "york"]
    assert not any(" " in word for word in Corpus.from_texts(texts, recipe=Recipe(phrases=False)).vocabulary)


@pytest.mark.parametrize(
    "signature", ["Sent from my iPhone", "This message is confidential and meant\nsolely for its addressee at Acme."]
)
def test_a_signature_is_removed_and_the_rest_is_not(signature):
    plain = samples.texts()
    corpus = Corpus.from_texts([f"{text}\n{signature}" if n % 4 == 0 else text for n, text in enumerate(plain)])
    assert (corpus.counts != Corpus.from_texts(plain).counts).nnz == 0
    assert corpus.recipe.tokenize(f"Comet. {signature}") == ["comet"]


def test_copies_are_counted_and_are_not_boilerplate():
    story = "A comet passed the distant planet while astronomers watched through telescopes"
    corpus = Corpus.from_texts([story] * 20 + [f"RT user{n}: {story}" for n in range(20)] + ["", ""])
    assert (corpus.cleaning.n_duplicates, corpus.cleaning.n_boilerplate) == (19, 0)


def test_words_to_keep_outlast_stop_lists_lengths_and_pruning():
    recipe = Recipe(keep_words=["US", "R", "state of the art"], min_documents=2)
    corpus = Corpus.from_texts(["The US uses R, the State of the Art", "cats", "cats"], recipe=recipe)
    assert corpus.vocabulary == ["cats", "r", "state of the art", "us"]


def test_replacements_take_whole_words_and_phrases():
    recipe = Recipe(replacements={"Colour": "color", "big  apple": "nyc"}, stem=False)
    assert recipe.tokenize("COLOUR colours, Big\nApple") == ["color", "colours", "nyc"]


def test_other_options_apply_to_a_tokenizer():
    recipe = Recipe(tokenizer=lambda text: text.split("/"), stop_words=["b-b"], replacements={"old": "new"})
    assert recipe.tokenize("A-a/B-b/the/old") == ["A-a", "new"]
    with pytest.raises(TopoiError, match="list of strings"):
        Recipe(tokenizer=str.lower).tokenize("text")


@given(st.text("ab .\n天", max_size=400), st.integers(10, 30))
def test_passages_add_up_to_the_text(text, n_words):
    passages = split_passages(text, n_words)
    assert "".join(passages) == text and (len(passages) == 1 or all(passages))
