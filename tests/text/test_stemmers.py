"""A saved model reads words as it did, whichever version of the stemmer is installed."""

from dataclasses import replace

import samples

import topoi
from topoi import Corpus, Recipe
from topoi.core.estimator import with_fit
from topoi.text.recipe import recipe_to_json
from topoi.text.vocabulary.lookup import columns_of

# A process of its own, since stems are cached.
UNDER_ANOTHER_STEMMER = """
import sys, Stemmer
class Other:
    def __init__(self, *_): pass
    def stemWord(self, word): return word.removesuffix("s") if word.startswith(("stud", "mach")) else word[:4]
    def stemWords(self, words): return list(map(self.stemWord, words))
Stemmer.Stemmer = Other
import topoi
for path in sys.argv[2:]:
    print(*topoi.load(path).corpus_of([sys.argv[1]]).tokens[0], sep=",")
"""
TEXTS = ["universe studies. vector machines"] * 2 + ["university studying. vector machining"]


def test_words_keep_their_columns_under_another_stemmer(tmp_path):
    corpus = Corpus.from_texts([*TEXTS, "planet plankton"], recipe=Recipe(phrases=["vector machines"]))
    model = topoi.LDA(2, random_state=0).fit(corpus)
    model.save(tmp_path / "new")
    recipe = Recipe(language="en", phrases=["vector machines"])  # As in a file that lists no forms.
    model = with_fit(model, replace(model.fit_, recipe=recipe))
    model.save(tmp_path / "old")
    text = "planet plankton studying. vector machining. universal"
    result = samples.python("-c", UNDER_ANOTHER_STEMMER, text, tmp_path / "new", tmp_path / "old", check=True)
    new, old = result.stdout.splitlines()
    assert new == "planet,plankton,studies,vector machines,universe"
    assert old.startswith("planet,plankton,")


def test_a_recipe_holds_no_word_but_the_forms_of_its_vocabulary():
    recipe = Corpus.from_texts([*TEXTS, "zanzibar"], recipe=Recipe(min_documents=2)).recipe
    assert "studying" in str(recipe_to_json(recipe)) and "zanzibar" not in str(recipe_to_json(recipe))
    assert "studying" not in str(recipe_to_json(Corpus.from_texts(["cats", "cats"], recipe=recipe).recipe))


def test_the_forms_change_nothing_under_the_same_stemmer():
    corpus = Corpus.from_texts([*TEXTS, "agree agreed"])
    words = ["studied", "Studying", "agrees", "agre", "agreement", "machine", "mp3", ""]
    bare = replace(corpus.recipe, word_forms="")
    assert list(columns_of(words, corpus.vocabulary, corpus.recipe)) == list(columns_of(words, corpus.vocabulary, bare))
