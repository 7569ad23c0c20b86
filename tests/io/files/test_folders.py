import io
import os
import shutil
import tarfile
import zipfile

import pytest
from samples import CASES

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


def test_faults_are_named(folder):
    (folder / "empty").mkdir()
    for source, options, cause in (
        ("empty", {}, "no text files"),
        ("absent", {}, "no file"),
        (".", {"text": "a"}, "no columns"),
    ):
        with pytest.raises(TopoiError, match=cause):
            Corpus.read(folder / source, **options)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_is_like_its_folder(folder, kind, tmp_path_factory):
    archive = Corpus.read(shutil.make_archive(tmp_path_factory.mktemp("out") / "docs", kind, folder))
    assert (archive.ids, archive.texts) == (Corpus.read(folder).ids, Corpus.read(folder).texts)
    assert archive.metadata["folder"].tolist() == [".", "sub", "sub/deep"]


def test_a_folder_of_tables_is_one_table(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,cat\n")
    (tmp_path / "b.jsonl").write_text('{"ID": 2, "Text": "dog"}')
    corpus = Corpus.read(tmp_path)
    assert (corpus.ids, corpus.texts, list(corpus.metadata["file"])) == (
        ["1", "2"],
        ["cat", "dog"],
        ["a.csv", "b.jsonl"],
    )


def test_a_linked_folder_is_read_once_and_a_loop_is_named(tmp_path, caplog):
    for name in "docs/real/a.txt", "elsewhere/b.txt":
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("Bread")
    for link, target in {"linked": "../elsewhere", "again": "real", "real/loop": "..", "up": ".."}.items():
        (tmp_path / "docs" / link).symlink_to(target)
    assert Corpus.read(tmp_path / "docs").ids == ["linked/b.txt", "real/a.txt"]
    assert all(name in caplog.text for name in ("3 links", "again", "real/loop", "up"))


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("zip_dot_slash.zip", "a/a.txt"),
        ("zip_unflagged_utf8.zip", "Économie/été.txt"),
        ("tar_latin1_names.tar", "été/a.txt"),
    ],
)
def test_names_in_archives_are_readable(name, first):
    corpus = Corpus.read(CASES / name)
    assert set(corpus.ids) == {first, "b/c.txt"} and all(corpus.texts)


def test_a_name_on_the_disk_that_is_not_utf8_is_readable(tmp_path):
    (tmp_path / os.fsdecode(b"\xe9t\xe9.txt")).write_text("Bread")
    assert Corpus.read(tmp_path).ids == ["été.txt"]


def test_deflate64_is_named():
    with pytest.raises(TopoiError, match=r"Deflate64.*Unpack it"):
        Corpus.read(CASES / "zip_deflate64.zip")


def test_paths_as_other_archivers_write_them(tmp_path, caplog):
    path = tmp_path / "docs.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_LZMA) as archive:
        for name in "a\\", "a\\b.txt", "/c.txt", "../d.txt", "e.txt", "./e.txt", "K?ln.txt", "東京.txt":
            archive.writestr(name, name)
    path.write_bytes(path.read_bytes().replace(b"K?ln", "Köln".encode("cp437")))
    corpus = Corpus.read(path)
    assert corpus.ids == ["../d.txt", "Köln.txt", "a/b.txt", "c.txt", "e.txt", "東京.txt"]
    assert corpus.texts[4] == "./e.txt" and "several versions of e.txt" in caplog.text


def test_links_in_a_tar_are_read_or_named(tmp_path, caplog):
    links = [
        ("b.txt", tarfile.LNKTYPE, "a.txt"),
        ("s/c.txt", tarfile.SYMTYPE, "../a.txt"),
        ("d.txt", tarfile.SYMTYPE, "x"),
    ]
    with tarfile.open(tmp_path / "docs.tar", "w") as archive:
        member = tarfile.TarInfo("./a.txt")
        member.size = 5
        archive.addfile(member, io.BytesIO(b"Bread"))
        for name, kind, target in links:
            member = tarfile.TarInfo(name)
            member.type = kind
            member.linkname = target
            archive.addfile(member)
    corpus = Corpus.read(tmp_path / "docs.tar")
    assert (corpus.ids, corpus.texts) == (["a.txt", "b.txt", "s/c.txt"], ["Bread"] * 3)
    assert "d.txt" in caplog.text
