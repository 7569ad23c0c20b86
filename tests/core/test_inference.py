"""What is kept between calls, for scoring single documents."""

import gc
import pickle
import weakref

import numpy as np
import samples

from topoi import LDA, PLSA, Recipe
from topoi.text.pipeline import Pipeline
from topoi.text.recipe import pipeline_of
from topoi.text.tokenization import parallel


def test_a_later_call_does_no_work_on_the_whole_vocabulary(monkeypatch):
    model = LDA(3).fit(samples.texts())
    first = model.documents(["bread oven"])
    asked = []
    keys = Pipeline.keys
    monkeypatch.setattr(Pipeline, "keys", lambda self, words: asked.append(len(words)) or keys(self, words))
    monkeypatch.setattr(LDA, "_inference", None)
    assert model.documents(["bread oven"]).equals(first) and max(asked) == 2


def test_a_changed_setting_reaches_the_next_call():
    model = PLSA(3).fit(samples.texts())
    sharp = model.transform(["bread oven"])
    assert model.set_params(alpha=50).transform(["bread oven"]).max() < 0.4 < sharp.max()


def test_a_model_that_has_scored_can_be_pickled_and_is_freed():
    model = PLSA(3).fit(samples.texts())
    shares = model.transform(["bread oven"])
    assert np.array_equal(pickle.loads(pickle.dumps(model)).transform(["bread oven"]), shares)
    fit = weakref.ref(model.fit_)
    del model
    gc.collect()
    assert fit() is None


def test_text_split_in_several_processes_gives_the_same_tokens(monkeypatch):
    texts = [*samples.texts(), "", "Die Häuser sind nicht schön, aber das ist egal.", *samples.FIVE_SENTENCES]
    recipe = Recipe(language="en", other_languages=["de"])
    alone = pipeline_of(recipe).split(texts)
    monkeypatch.setattr(parallel, "CHARACTERS_EACH", 100)
    monkeypatch.setattr(parallel, "MOST_AT_ONCE", 1000)
    shared = pipeline_of(recipe).split(texts, n_jobs=2)
    assert shared.words == alone.words and shared.languages.tolist() == alone.languages.tolist()
    assert np.array_equal(shared.tokens, alone.tokens) and np.array_equal(shared.starts, alone.starts)
