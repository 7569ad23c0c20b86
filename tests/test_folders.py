import pytest

from topoi import Corpus, TopoiError


@pytest.fixture
def folder(tmp_path):
    files = {"b.txt": "Bread", "sub/deep/a.TXT": "Comet", "sub/51122": "", ".git/x.txt": "Hidden", "photo.png": "?"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def test_a_folder_is_read_recursively_and_other_files_are_named(folder, caplog):
    corpus = Corpus.read(folder)
    assert (corpus.ids, corpus.texts) == (["b.txt", "sub/51122", "sub/deep/a.TXT"], ["Bread", "", "Comet"])
    assert "photo.png" in caplog.text


def test_a_glob(folder):
    assert Corpus.read(folder / "**" / "*.txt").ids == ["b.txt"]


def test_each_file_has_its_own_encoding(tmp_path):
    german, chinese = (
        "Die Bäume blühen früh, und die Straße führt über den Fluss.",
        "今天的足球比赛非常精彩，主队取得了胜利。",
    )
    texts = {"cp1252": german, "gb18030": chinese, "utf-16": german, "utf-8": chinese}
    for encoding, text in texts.items():
        (tmp_path / f"{encoding}.txt").write_text(text, encoding)
    assert Corpus.read(tmp_path).texts == list(texts.values())


def test_faults_are_named(folder):
    (folder / "empty").mkdir()
    for source, options, cause in (
        ("empty", {}, "no text files"),
        ("absent", {}, "no file"),
        (".", {"text": "a"}, "no columns"),
    ):
        with pytest.raises(TopoiError, match=cause):
            Corpus.read(folder / source, **options)
