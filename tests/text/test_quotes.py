"""Quotes recur as signatures do, but their original keeps its words."""

import numpy as np
import pytest

from topoi import Corpus, Recipe
from topoi.text.recipe import tokenize_all

PLAIN = Recipe(language="en", phrases=False, min_documents=1)
SIGNATURE = "Ann Lee, senior harbour pilot, Northern Shipping Company, Bergen office, Norway"
DISCLAIMER = "This message is confidential and meant solely for its addressee at Acme."


def marked(text, mark="> "):
    return "\n".join(mark + line for line in text.splitlines())


LAYOUTS = {
    "marked, above": lambda quote, own: f"{marked(quote)}\n\n{own}",
    "marked, below": lambda quote, own: f"{own}\n\n{marked(quote)}",
    "initials": lambda quote, own: f"{own}\n\n{marked(quote, ' AL> ')}",
    "under a header": lambda quote, own: f"{own}\n\n-----Original Message-----\n{quote}",
    "attributed": lambda quote, own: f"{own}\n\nAnn wrote:\n{quote}",
    "bare, above": lambda quote, own: f"{quote}\n\n{own}",
    "bare, below": lambda quote, own: f"{own}\n\n{quote}",
    "bare, between": lambda quote, own: f"{own[:59]}\n{quote}\n{own[60:]}",
}
PARTS = {"whole": slice(None), "start": slice(2), "middle": slice(1, 3), "end": slice(2, None)}


@pytest.fixture
def write():
    rng = np.random.default_rng(0)
    return lambda n_lines: "\n".join(" ".join(f"w{n}" for n in rng.integers(1000, 9999, 10)) for _ in range(n_lines))


def assert_kept(corpus, originals):
    for text in originals:
        words = {word for word in text.split() if word[1:].isdigit()}
        assert words <= set(corpus.recipe.tokenize(text))
        assert text not in corpus.texts or words <= set(corpus.tokens[corpus.texts.index(text)])


# A bare last paragraph that five others also end with is a signature, for all that the texts show.
@pytest.mark.parametrize(
    ("layout", "part"),
    [(layout, part) for layout in LAYOUTS for part in PARTS if (layout, part) != ("bare, below", "end")],
)
@pytest.mark.parametrize("is_new", [False, True])
def test_an_original_keeps_its_words(write, layout, part, is_new):
    originals = [write(4) for _ in range(30)]
    quotes = ["\n".join(text.splitlines()[PARTS[part]]) for text in originals]
    replies = [LAYOUTS[layout](quote, write(2)) for quote in quotes for _ in range(6)]
    assert_kept(Corpus.from_texts(replies if is_new else originals + replies, recipe=PLAIN), originals)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_original_of_a_single_long_thread_keeps_its_words(write, layout):
    original = write(4)
    replies = [LAYOUTS[layout](original, write(2)) for _ in range(30)]
    assert_kept(Corpus.from_texts([original, *replies], recipe=PLAIN), [original])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("is_signature_quoted", [False, True])
def test_a_signed_original_keeps_its_words_and_the_signature_goes_from_other_posts(write, layout, is_signature_quoted):
    bodies = [write(4) for _ in range(3)]
    originals = [f"{body}\n{SIGNATURE}" for body in bodies]
    replies = [LAYOUTS[layout](quote, write(2)) for quote in (originals if is_signature_quoted else bodies) * 5]
    others = [f"{write(2)}\n{SIGNATURE}" for _ in range(20)]
    corpus = Corpus.from_texts(others + originals + replies + [write(2) for _ in range(400)], recipe=PLAIN)
    assert_kept(corpus, originals)
    assert list(corpus.lengths[:20]) == [20] * 20


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_reply_that_is_quoted_in_turn_keeps_its_words(write, layout):
    thread = [write(3)]
    for _ in range(8):
        thread.append(LAYOUTS[layout](thread[-1], write(2)))
    corpus = Corpus.from_texts(thread + [write(2) for _ in range(100)], recipe=PLAIN)
    assert_kept(corpus, thread[:1])
    for row in range(1, len(thread)):
        own = set(thread[row].split()) - set(thread[row - 1].split())
        assert {word for word in own if word[1:].isdigit()} <= set(corpus.tokens[row])


@pytest.mark.parametrize("layout", ["marked, above", "marked, below", "under a header"])
def test_the_signature_of_a_few_replies_goes(write, layout):
    replies = [LAYOUTS[layout](write(2), f"{write(2)}\n{SIGNATURE}") for _ in range(6)]
    corpus = Corpus.from_texts(replies + [write(2) for _ in range(200)], recipe=PLAIN)
    assert "harbour" not in corpus.vocabulary


def test_a_signature_goes_though_one_post_has_nothing_else(write):
    posts = [f"{write(2)}\n{SIGNATURE}" for _ in range(6)]
    corpus = Corpus.from_texts([*posts, SIGNATURE, *(write(2) for _ in range(200))], recipe=PLAIN)
    assert list(corpus.lengths[:6]) == [20] * 6


@pytest.mark.parametrize("form", ["{0}\n{1}\n{2}", "{2}\n{0}\n{1}", "{0}\n{2}\n{1}"])
def test_a_widespread_disclaimer_goes_wherever_it_stands(write, form):
    mails = [form.format(write(1), write(1), DISCLAIMER) for _ in range(60)]
    corpus = Corpus.from_texts([*mails, DISCLAIMER, f"Comet. {DISCLAIMER}"], recipe=PLAIN)
    assert "confidential" not in corpus.vocabulary


def test_what_is_left_of_a_text_does_not_depend_on_its_batch(write):
    original = write(3)
    texts = [original, "", *(f"{write(1)}\n{original}" for _ in range(6)), "", original]
    recipe = Corpus.from_texts(texts, recipe=PLAIN).recipe
    assert list(tokenize_all(texts, recipe)) == [recipe.tokenize(text) for text in texts]
