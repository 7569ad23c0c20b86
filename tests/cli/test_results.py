"""No command loses a user's file, reads its own results as documents, or leaves text that it was told to leave out."""

import codecs
import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import samples

import topoi
from topoi.cli import common
from topoi.engine import checkpoints
from topoi.models.lda import gibbs

QUICK = "-k 3 --model nmf --threads 1"
MARKER = "zqxj, in 1987"  # In one document. Its punctuation is in no vocabulary.


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def succeed(run, command):
    result = run(*command.split())
    assert result.code == 0, result.err
    return result


def assert_refused(run, command, cause):
    before = contents()
    result = run(*command.split())
    assert result.code == 1 and cause in result.err
    assert contents() == before


@pytest.fixture
def folder(run, table, model):
    """A model M, and a folder d with a user's table."""
    model.save("M")
    Path("d").mkdir()
    shutil.copy(table, "d/a.csv")


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("fit d --out d", "d/documents.csv"),
        ("fit d/*.csv --out d", "d/documents.csv"),
        ("fit in.csv --out d", "d/report.html"),
        ("fit in.csv --out d", "d/model.topoi"),
        ("fit in.csv --out d --restart", "d/checkpoint.zip"),
        ("fit in.csv --out d --stop-words d/topics.csv", "d/topics.csv"),
        ("demo --out d", "d/topics.csv"),
        ("apply M d --out d/a.csv", "d/a.csv"),
        ("apply M in.csv --out=~/mine.csv", "mine.csv"),
        ("report M in.csv", "report.html"),
        ("edit M --merge 0,1 --out mine", "mine"),
        ("evaluate M in.csv --out mine.csv", "mine.csv"),
        ("compare in.csv --models nmf --keep-words mine.csv --out mine.csv", "mine.csv"),
        ("convert in.csv mine --to ldac", "mine"),
        ("convert in.csv x --to ldac", "x.vocab"),
        ("convert in.csv x --to mm", "x.documents.json"),
        ("explore matrix M similarity --out mine.csv", "mine.csv"),
        ("explore search M in.csv comet --out mine.csv", "mine.csv"),
    ],
)
def test_a_users_file_is_never_replaced(run, folder, command, file, monkeypatch):
    for home in "HOME", "USERPROFILE":
        monkeypatch.setenv(home, str(Path.cwd()))
    shutil.copy("in.csv", file)
    assert_refused(run, command, Path(file).name)


def test_a_link_does_not_lead_past_the_check(run, folder):
    Path("link.csv").symlink_to("d/a.csv")
    assert_refused(run, "apply M d --out link.csv", "not replaced")


@pytest.mark.parametrize(
    "command",
    [
        "convert in.csv x --to ldac --stop-words x.vocab",
        "convert in.csv x --to ldac --keep-words x.vocab",
        "convert in.csv x --to ldac --replacements x.vocab",
        "convert x.ldac x --to mm --vocabulary x.vocab",
        "convert x.ldac x --to mm",
        f"fit in.csv {QUICK} --stop-words topoi-out/topics.csv",
        "edit topoi-out/model.topoi --merge 0,1 --out topoi-out/model.topoi",
    ],
)
def test_our_own_file_is_not_replaced_while_it_is_read(run, table, command):
    succeed(run, "convert in.csv x --to ldac")
    succeed(run, f"fit in.csv {QUICK}")
    shutil.copy("x", "x.ldac")
    assert_refused(run, command, "would replace the input")


@pytest.mark.parametrize(
    ("command", "file"),
    [
        (f"fit in.csv {QUICK} --out o", "o/documents.csv"),
        ("apply M in.csv --out o.xlsx", "o.xlsx"),
        ("report M in.csv", "report.html"),
        ("edit M --merge 0,1 --out o", "o"),
        ("convert in.csv o --to mm", "o.vocab"),
    ],
)
def test_a_command_replaces_its_own_output_until_a_user_changes_it(run, folder, command, file):
    succeed(run, command)
    succeed(run, command)
    Path(file).write_bytes(Path(file).read_bytes() + b"my note")
    assert_refused(run, command, "not replaced")


def test_a_fits_results_are_not_replaced_by_another_kind_of_file(run, folder):
    succeed(run, f"fit in.csv {QUICK} --out o")
    assert_refused(run, "apply M in.csv --out o/documents.csv", "results of a fit")
    assert_refused(run, "edit M --merge 0,1 --out o/model.topoi", "results of a fit")
    succeed(run, "report o/model.topoi in.csv --out o/report.html")


def test_tables_of_an_earlier_fit_do_not_stay(run, table):
    succeed(run, f"fit in.csv {QUICK} --passages 10")
    succeed(run, f"fit in.csv {QUICK}")
    assert not Path("topoi-out/passages.csv").exists()


def test_no_output_is_read_back_as_a_document(run, folder):
    succeed(run, "apply M d --out d/shares.csv")
    succeed(run, "explore search M d comet --out d/found.xlsx")
    succeed(run, "report M d --out d/page.html")
    succeed(run, "convert d d/counts --to ldac")
    succeed(run, f"fit d {QUICK} --out d/results")
    topoi.write_report(topoi.load("M"), samples.texts(), "d/from-python.html")
    shutil.make_archive("d", "zip", "d")
    for source in "d", "d/**/*", "d.zip":
        assert len(topoi.Corpus.read(source)) == 60


def test_an_output_that_was_changed_is_passed_over_by_name_and_a_copy_is_the_users(run, folder, caplog):
    succeed(run, "apply M d --out d/shares.csv")
    shutil.copy("d/shares.csv", "copy.csv")
    Path("d/shares.csv").write_bytes(Path("d/shares.csv").read_bytes() + b"my note")
    for source in "d", shutil.make_archive("d", "gztar", "d"):
        caplog.clear()
        assert len(topoi.Corpus.read(source)) == 60 and "shares.csv" in caplog.text
    Path("copy.csv").replace("d/a.csv")
    assert len(topoi.Corpus.read("d", text="text")) == 60


@pytest.mark.parametrize("name", ["model.topoi", "topics.csv"])
def test_a_users_file_in_the_place_of_a_result_is_not_replaced(run, table, name):
    succeed(run, f"fit in.csv {QUICK} --out o")
    shutil.copy("in.csv", Path("o", name))
    assert_refused(run, f"fit in.csv {QUICK} --out o", "not replaced")


def test_a_report_from_python_is_not_replaced_and_is_known_to_hold_text(run, folder, model):
    topoi.write_report(model, samples.texts(), "d/mine.html")
    assert_refused(run, "report M in.csv --out d/mine.html", "not replaced")
    assert_refused(run, f"fit in.csv {QUICK} --out d --no-excerpts", "holds text")


def test_a_users_table_beside_a_model_is_still_read(run, folder):
    shutil.copy("M", "d/model.topoi")
    Path("d/a.csv").rename("d/documents.csv")
    assert len(topoi.Corpus.read("d")) == 60


def test_a_workbook_is_real_and_its_text_stays_text(run, folder):
    ids = ["=1+1", "00123", "1e5", "Müller", "https://example.org/", "{=A1}", "<r>&</r>", "12345678901234567890"]
    pd.DataFrame({"id": ids, "text": [*samples.texts(7), ""]}).to_csv("new.csv", index=False)
    succeed(run, "apply M new.csv --out x.xlsx")
    header, *rows = openpyxl.load_workbook("x.xlsx").active.iter_rows()
    assert [cell.value for cell in header[:4]] == ["id", "status", "n_words", "topic"]
    assert [(row[0].value, row[0].data_type) for row in rows] == [(name, "s") for name in ids]
    assert sum(cell.value for cell in rows[0][-3:]) == pytest.approx(1)
    assert isinstance(rows[0][3].value, int) and rows[-1][3].value is None


def test_a_table_too_large_for_a_sheet_is_not_cut(run, folder):
    pd.DataFrame({"id": ["x" * 40_000], "text": ["comet"]}).to_csv("new.csv", index=False)
    assert_refused(run, "apply M new.csv --text text --out x.xlsx", ".csv or .parquet")


@pytest.mark.parametrize(
    "command",
    ["apply M d --out x.xls", "apply M d --out x.csv.gz", "report M d --out x.pdf", "fit in.csv --out x.xlsx"],
)
def test_no_file_is_named_as_a_format_that_it_is_not(run, folder, command):
    assert_refused(run, command, "Error")


def test_csv_files_tell_excel_their_encoding_and_pipes_stay_plain(run, folder):
    succeed(run, f"fit in.csv {QUICK} --out o")
    succeed(run, "apply M in.csv --out o/shares.tsv")
    assert Path("o/topics.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"topic,")
    assert Path("o/shares.tsv").read_bytes().startswith(codecs.BOM_UTF8 + b"id\t")
    assert samples.python("-m", "topoi", "apply", "o/model.topoi", "in.csv").stdout.startswith("id,")


@pytest.fixture
def private(run):
    Path("private.txt").write_text("\n".join(samples.texts()) + f" {MARKER}")


def holding_text(folder):
    return [path.name for path, content in contents(folder).items() if MARKER.encode() in content]


@pytest.mark.parametrize("earlier", ["", "--on-disk"])
@pytest.mark.parametrize("how", ["--on-disk", "large", "in memory"])
def test_no_excerpts_leaves_no_copy_of_the_text(run, private, earlier, how, monkeypatch):
    succeed(run, f"fit private.txt {QUICK} --out o {earlier}")
    assert "texts.bin" in holding_text("o") or not earlier
    if how == "large":
        monkeypatch.setattr(common, "LARGEST_IN_MEMORY", 100)
    succeed(run, f"fit private.txt {QUICK} --out o --no-excerpts {how if how == '--on-disk' else ''}")
    assert holding_text("o") == [] and not Path("o/corpus").exists()
    assert '"documents":[]' in Path("o/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "command",
    ["report o/model.topoi private.txt --out o/x.html", "explore typical o/model.topoi private.txt 0 --out o/x"],
)
def test_no_excerpts_does_not_write_beside_other_outputs_that_quote(run, private, command):
    succeed(run, f"fit private.txt {QUICK} --out o")
    succeed(run, command)
    assert_refused(run, f"fit private.txt {QUICK} --out o --no-excerpts", "holds text")


def test_no_excerpts_never_removes_the_input_or_a_users_file(run, private):
    succeed(run, f"fit private.txt {QUICK} --out o --on-disk")
    assert_refused(run, f"fit o/corpus {QUICK} --out o --no-excerpts", "holds the text")
    succeed(run, f"fit o/corpus {QUICK} --out safe --no-excerpts")
    assert holding_text("safe") == [] and "texts.bin" in holding_text("o/corpus")
    Path("o/corpus/mine.txt").write_text("mine")
    succeed(run, f"fit private.txt {QUICK} --out o --no-excerpts")
    assert list(contents("o/corpus")) == [Path("o/corpus/mine.txt")]


def test_a_stopped_fit_leaves_no_text_and_resumes(run, private, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    command = "fit private.txt -k 3 --threads 1 --out o --on-disk --no-excerpts"
    monkeypatch.setattr(checkpoints, "LEAST_SECONDS", 0)
    monkeypatch.setattr(gibbs, "MOST_CHAINS", 1)
    with monkeypatch.context() as patch:
        patch.setattr(common, "finish", stop)
        assert run(*command.split()).code == 130
    assert holding_text("o") == []
    assert "Resuming" in succeed(run, command).err
    assert holding_text("o") == []
