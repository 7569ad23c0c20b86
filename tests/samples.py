"""Small corpora, and helpers that several test modules share."""

import dataclasses
import io
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import corpora
import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment

FIVE_SENTENCES = [
    "The baker kneads bread dough with flour.",
    "Fresh bread comes from the baker's oven.",
    "The telescope shows a distant planet.",
    "Astronomers watch the planet orbit a star through a telescope.",
    "Flour and yeast make the dough rise in the oven.",
]
SUBJECTS = [
    "bread flour oven dough yeast baker crust butter",
    "planet telescope orbit star comet galaxy moon rocket",
    "violin melody concert piano rhythm choir tempo opera",
]

DATA = Path(__file__).parent / "data"
CASES = DATA / "cases"
IMPORT_PATH = os.pathsep.join(os.path.dirname(file) for file in (__file__, corpora.__file__))

needs_data = pytest.mark.skipif(not corpora.DATA.is_dir(), reason="the real corpora are absent; see TOPOI_DATA")


def texts(n_documents=60, length=20, seed=0):
    """Document d is about subject d % 3."""
    rng = np.random.default_rng(seed)
    return [" ".join(rng.choice(SUBJECTS[d % 3].split(), length)) for d in range(n_documents)]


def planted(n_topics=5, n_documents=400, n_words=300, length=80, alpha=0.2, beta=0.05, seed=0):
    """Counts drawn from LDA, with the true topics and shares."""
    rng = np.random.default_rng(seed)
    topics = rng.dirichlet(np.full(n_words, beta), n_topics)
    shares = rng.dirichlet(np.broadcast_to(alpha, n_topics), n_documents)
    return sparse.csr_matrix(rng.multinomial(length, shares @ topics)), topics, shares


def match(found, true):
    """For each true topic, the found one that pairs with it, and the distance between them."""
    distances = np.abs(true[:, None] - found[None]).sum(axis=2) / 2
    rows, columns = linear_sum_assignment(distances)
    return columns, distances[rows, columns]


def python(*arguments, env=None, **options):
    environment = {**os.environ, "PYTHONUTF8": "1", **(env or {})}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, **options)


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def assert_same_fit(first, second):
    assert first.topic_names_ == second.topic_names_
    _assert_same(first.fit_, second.fit_, "fit_")


def assert_themes_add_up(model):
    """Every topic is in one theme, whose share is the sum of its topics'."""
    themes, topics, documents = model.themes(), model.topics(), model.documents().dropna(subset="topic")
    by_theme = topics.groupby("theme")
    assert themes["theme"].tolist() == list(by_theme.groups) == list(range(len(themes)))
    assert themes["topics"].tolist() == by_theme["topic"].agg(list).tolist()
    assert themes["share"].tolist() == pytest.approx(by_theme["share"].sum().tolist())
    assert documents["theme"].tolist() == topics["theme"][documents["topic"]].tolist()
    assert documents["theme_name"].tolist() == themes["name"][documents["theme"]].tolist()


def _assert_same(first, second, path):
    if dataclasses.is_dataclass(first):
        assert type(first) is type(second)
        for field in dataclasses.fields(first):
            _assert_same(getattr(first, field.name), getattr(second, field.name), f"{path}.{field.name}")
    elif isinstance(first, list) and any(map(dataclasses.is_dataclass, first[:1])):
        for items in zip(first, second, strict=True):
            _assert_same(*items, path)
    else:
        np.testing.assert_equal(first, second, err_msg=path)


def documented_model():
    """The source of the model that the architecture page adds."""
    page = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text("utf-8")
    return re.search(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[1]


def natural(n_subjects=6, n_documents=600, length=40, seed=0):
    """Counts as people write them: a subject each, words that all share, and words that come in bursts.

    Returns the counts and each document's subject. The first 20 words are the shared ones.
    """
    rng = np.random.default_rng(seed)
    subjects = np.arange(n_documents) % n_subjects
    zipf = 1 / np.arange(1, 61)
    rows = np.zeros((n_documents, 20 + 60 * n_subjects))
    rows[:, :20] = 0.3 / 20
    for row, subject in zip(rows, subjects, strict=True):
        row[20 + 60 * subject :][:60] = 0.7 * rng.dirichlet(8 * zipf / zipf.sum())
    return sparse.csr_matrix(rng.multinomial(length, rows)), subjects


def natural_texts(**settings):
    """The same as texts, whose words are w0, w1, ..."""
    counts, subjects = natural(**settings)
    return [" ".join(f"w{word}" for word in np.repeat(row.indices, row.data)) for row in counts], subjects


def noise(n_documents):
    """Texts that have no subjects."""
    words = np.random.default_rng(0).integers(200, size=(n_documents, 6))
    return [" ".join(f"w{word}" for word in row) for row in words]
