"""From bytes to text, and what the user is told of it."""

import pytest
from samples import CASES

from topoi import Corpus, TopoiError
from topoi.io.files import opening

ONE_BAD_BYTE = CASES / "utf8_one_bad_byte.csv"
FRENCH = "Le cœur de l’été était très chaud à Besançon, et les élèves préféraient la rivière."


def test_each_file_has_its_own_encoding(tmp_path):
    german, chinese = (
        "Die Bäume blühen früh, und die Straße führt über den Fluss.",
        "今天的足球比赛非常精彩，主队取得了胜利。",
    )
    texts = {"cp1252": german, "gb18030": chinese, "utf-16": german, "utf-8": chinese}
    for encoding, text in texts.items():
        (tmp_path / f"{encoding}.txt").write_text(text, encoding)
    assert Corpus.read(tmp_path).texts == list(texts.values())


@pytest.mark.parametrize("word", ["naïve", "José", "São", "£5", "30°", "señor", "Søren", "½"])
def test_one_accent_in_english_is_not_taken_for_a_dead_code_page(word, tmp_path):
    text = f"The staff were kind and the ward was clean, and they said {word} too."
    (tmp_path / "a.txt").write_text(text, "cp1252")
    assert Corpus.read(tmp_path).texts == [text]


def test_a_guess_is_told_once_with_the_line_that_is_not_utf8(caplog):
    corpus = Corpus.read(ONE_BAD_BYTE)
    (message,) = [message for message in caplog.messages if "UTF-8" in message]
    assert "utf8_one_bad_byte.csv is not UTF-8 at line 17" in message and "--encoding utf-8" in message
    guess = message.split("read as ")[1].split(",")[0]
    assert corpus.texts[0] in ONE_BAD_BYTE.read_text(guess)


@pytest.mark.parametrize("largest_whole", [10, 10_000])
def test_a_named_encoding_replaces_and_counts_bad_bytes(largest_whole, caplog, monkeypatch):
    monkeypatch.setattr(opening, "LARGEST_WHOLE", largest_whole)
    corpus = Corpus.read(ONE_BAD_BYTE, encoding="utf-8")
    assert "atenção" in corpus.texts[0] and corpus.texts[-1] == "bom pre\ufffdo"
    (message,) = [message for message in caplog.messages if "Replaced" in message]
    assert "1 byte of" in message and "line 17" in message


def test_bytes_are_counted_and_not_replacement_characters(tmp_path, caplog):
    (tmp_path / "a.txt").write_bytes("bread \ufffd\ryeast ".encode() + "€".encode()[:2])
    Corpus.read(tmp_path, encoding="UTF8")
    assert "Replaced 2 bytes" in caplog.text and "line 2" in caplog.text


def test_nothing_is_said_of_a_certain_encoding(tmp_path, caplog):
    for encoding in "utf-8", "utf-8-sig", "utf-16", "utf-32":
        (tmp_path / f"{encoding}.txt").write_text(FRENCH, encoding)
        (tmp_path / f"void-{encoding}.txt").write_text("", encoding)
    (tmp_path / "a.html").write_text(f'<meta charset="windows-1252">{FRENCH}', "cp1252")
    assert Corpus.read(tmp_path).texts == [FRENCH] * 5 + [""] * 4
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_only_the_first_guesses_in_a_folder_are_named(tmp_path, caplog):
    for number in range(60):
        (tmp_path / f"{number}.txt").write_text(FRENCH, "cp1252")
    Corpus.read(tmp_path)
    named = [message for message in caplog.messages if "is not UTF-8" in message]
    assert len(set(named)) == len(named) <= 30  # A few are named when the folder's format is told.
    assert f"of {60 - len(named)} more files" in caplog.text


def test_bytes_that_cannot_be_replaced_are_refused(tmp_path):
    (tmp_path / "a.txt").write_bytes(FRENCH.encode("utf-16") + b"a")
    with pytest.raises(TopoiError, match="as utf-16"):
        Corpus.read(tmp_path / "a.txt", encoding="utf-16")
