"""Any text can be cleaned under any conventions, and gives the same words alone as in a batch."""

from hypothesis import given
from hypothesis import strategies as st

from topoi import Corpus, Recipe
from topoi.text.noise.conventions import EFFECTS
from topoi.text.recipe import tokenize_all

PIECES = [
    *("\n", "\r\n", " ", ":", ".", ">", "-", "&", "@", "/", "\u00ad", "\x00", "&amp;", "👎🏽", "🇩🇪", "[00:01]"),
    *("not", "good", "nicht", "die", "und", "um", "RT", "ANN", "wi", "fi", "bit.ly", "wrote:", "In article <"),
    *("On 3 June", "-----Original Message-----", "From: ", "Sent: ", "颱風", "我 们", "しま", "국수를", "فِي", "ـ"),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
RECIPE = Recipe(
    language="en", other_languages=["de", "fa", "ja", "ko", "zh"], conventions=list(EFFECTS), dictionaries=()
)


@given(st.lists(TEXTS, min_size=1, max_size=3))
def test_a_text_has_the_same_words_alone_in_a_batch_and_located(texts):
    located = tokenize_all(texts, RECIPE, locate=True)
    assert list(located) == [RECIPE.tokenize(text) for text in texts]
    assert (located.spans[:, 0] < located.spans[:, 1]).all()


@given(st.lists(TEXTS, min_size=1, max_size=5))
def test_a_corpus_is_what_its_recipe_makes_of_its_texts(texts):
    corpus = Corpus.from_texts(texts, recipe=Recipe(dictionaries=()))
    assert tokenize_all(texts, corpus.recipe).lengths.tolist() == (corpus.lengths + corpus.n_unknown).tolist()
