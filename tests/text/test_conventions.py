"""Reviews, messages and transcripts."""

import pytest
import samples
from samples import CASES

import topoi
from topoi import Corpus, Recipe, TopoiError
from topoi.cli.options import Cleaning
from topoi.explore.passages import typical_documents
from topoi.report.catalogue import records_of
from topoi.text.recipe import tokenize_all


def words(text, *conventions, language="en"):
    return Recipe(language=language, conventions=conventions).tokenize(text)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "not working", ["not working"]),
        ("en", "Not good at all!", ["not good"]),
        ("en", "don’t like it", ["not like"]),
        ("en", "Not easy, not great, do not love it", ["not easy", "not great", "not love"]),
        ("en", "It isn't really very loud and never worked", ["not loud", "not worked"]),
        ("en", "No. Good sound, no problems", ["good", "sound", "no problems"]),
        ("en", "not only cheap", ["cheap"]),
        ("de", "Der Akku funktioniert nicht. Nicht sehr leise", ["akku", "nicht funktioniert", "nicht leise"]),
        ("es", "No funciona", ["no funciona"]),
    ],
)
def test_a_negated_word_is_another_word(language, text, expected):
    assert words(text, "negation", language=language) == expected


def test_a_negation_stays_in_its_document_and_is_located():
    recipe = Recipe(language="en", conventions=["negation"])
    located = tokenize_all(["loud or not", "good; not very clear"], recipe, locate=True)
    assert list(located) == [["loud"], ["good", "not clear"]]
    assert located.spans.tolist()[-1] == [6, 20]


def test_reviews_call_for_negation_and_emoji_and_a_saved_model_keeps_them(tmp_path):
    reviews = ["Love it, easy and great 👍🏽", "Not easy, not great, do not love it 👎😡", "not working", "It works"]
    topoi.LDA(2, random_state=0).fit(Corpus.from_texts(reviews)).save(tmp_path / "model")
    model = topoi.load(tmp_path / "model")
    assert model.recipe_.conventions == ("emoji", "negation")
    assert list(model.corpus_of(["Doesn't work 👎", "works 👍"]).tokens) == [["not working", "👎"], ["works", "👍"]]


def test_questions_call_for_no_negation():
    assert Corpus.from_texts(["Why is my card not working?", "Can I top up?"]).recipe.conventions == ()


def test_prose_calls_for_nothing():
    corpus = Corpus.from_texts([*samples.texts(), "The comet is not visible. Monet: painter"])
    assert corpus.recipe.conventions == ()
    assert corpus.recipe.tokenize("not visible 👍") == ["visible"]


def test_tweets_lose_their_marks():
    corpus = Corpus.read(CASES / "tweets_handles.csv", recipe=Recipe(strip_boilerplate=False))
    assert corpus.tokens[0][0] == "mulching"
    assert not [word for word in corpus.vocabulary if word in ("rt", "pic", "twitter", "com") or "plotk" in word]
    tweet = "rt @a_b: #Frost, a bit late bit.ly/x1 https://t.co/y @ann@host.social me@a.org"
    assert corpus.recipe.tokenize(tweet) == ["frost", "bit", "late"]


@pytest.mark.parametrize(
    "turn",
    ["{}: {}\n", "[00:01:02] {}: {}\n", "{} (00:12): {}\n", "**{}:** {}\n", "{}: {}. ", "Dr. {}:\n{}\n"],
)
def test_transcripts_lose_their_tags_and_fillers(turn):
    speech = ["Um, the soil, uh, dries [inaudible 00:12]", "Yeah, mhm, beans wilt (laughs)"] * 2
    text = "".join(map(turn.format, ["INTERVIEWER", "MS SMITH"] * 2, speech))
    assert Corpus.from_texts([text]).vocabulary == ["beans", "dries", "soil", "wilt"]


@pytest.mark.parametrize(
    "attribution",
    [
        "In article <1@a.edu> ann@a.edu (Ann Lee) writes:",
        "In article <1@a.edu>,\nann@a.edu (Ann Lee) writes:",
        "On Mon, 3 Jun 2024 at 09:12, Ann Lee <ann@a.edu>\nwrote:",
        "Am 03.06.2024 um 09:12 schrieb Ann Lee:",
        "Ann Lee wrote:",
    ],
)
def test_a_reply_loses_its_attribution(attribution):
    assert Corpus.from_texts([f"{attribution}\n> beans wilt\nWater"]).vocabulary == ["beans", "water", "wilt"]


def test_a_quoted_attribution_keeps_only_its_name():
    assert words("Bob writes:\n> In article <1@a.edu> Ann writes:\n>> beans", "replies") == ["ann", "beans"]


def test_prose_that_introduces_a_quotation_stays():
    assert "giverny" in words("Of the garden at Giverny, which he painted often, Monet wrote:\nlilies", "replies")


def test_mail_loses_the_earlier_messages_that_it_trails():
    mails = [
        "Water them\n\nOn 3 June 2024, Ann wrote:\n> beans wilt",
        "Prune\n-----Original Message-----\nFrom: Ann\nSent: Monday\n\nroses sprawl",
        "> forwarded seeds",
    ]
    assert list(Corpus.from_texts(mails).tokens) == [["water"], ["prune"], ["forwarded", "seeds"]]


def test_compounds_are_whole():
    text = "Wi-Fi at AT&amp;T, R&amp;amp;D, the First Amendment, sci-fi, up-to-date salt&pepper"
    assert words(text) == ["wi-fi", "at&t", "r&d", "first amendment", "sci-fi", "date", "salt", "pepper"]
    assert Corpus.from_texts(["wifi wi-fi wifi first aid"]).vocabulary == ["first aid", "wifi"]


def test_excerpts_have_no_entities():
    corpus = Corpus.from_texts([f"Fish &amp; chips &#34;{text}" for text in samples.texts(20)])
    model = topoi.LDA(2, random_state=0).fit(corpus)
    assert typical_documents(model, corpus, 0)["passage"].str.startswith('Fish & chips "').all()
    assert records_of(corpus, [0])["texts"][0].startswith('Fish & chips "')


@pytest.mark.parametrize(("folder", "word"), [("hyphen_non_ascii", "бюджет"), ("hyphen_soft", "irrigation")])
def test_a_word_broken_at_the_end_of_a_line_is_whole(folder, word):
    assert word in Corpus.read(CASES / folder).tokens[0]


def test_a_stop_word_of_the_user_takes_its_other_forms_along():
    texts = ["flights flight wills delayed"]
    corpus = Corpus.from_texts(texts, recipe=Recipe(stop_words=["flight"]))
    assert corpus.vocabulary == ["delayed", "wills"]
    assert corpus.recipe.tokenize("Flights") == []
    assert "flights" in Corpus.from_texts(texts, recipe=Recipe(stop_words=["flight"], stem=False)).vocabulary


def test_conventions_can_be_chosen():
    assert Cleaning(conventions="none").recipe().tokenize("I do not love it 👎") == ["love"]
    assert Cleaning(conventions="emoji, handles").recipe().conventions == ("emoji", "handles")
    with pytest.raises(TopoiError, match=r"conventions.*negation"):
        Recipe(conventions=["negations"])


def test_a_recipe_of_version_1_cleans_as_it_did():
    recipe = topoi.load(CASES.parent / "version-1.topoi").recipe_
    text = "RT @ann: not working wi-fi AT&T 👎 bit.ly/xy First Amendment irri\u00ad\ngation ones فِي"
    expected = "rt ann working wi fi bit ly xy amendment irri gation فِي"
    assert recipe.tokenize(text) == expected.split()
