import csv
import io
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import samples

import topoi
from topoi.cli import topic_overview
from topoi.models.registry import by_name
from topoi.results import outputs, table_files
from topoi.storage.output_record import RECORD

WRITTEN = [RECORD, "documents.csv", "model.topoi", "report.html", "summary.csv", "topics.csv"]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_fit_needs_only_its_input_and_apply_repeats_its_table(run, table):
    fit = run("fit", table)
    assert fit.code == 0
    assert "Chose 3 topics" in fit.err and "Removed" in fit.err and "column 'text'" in fit.err
    assert len(fit.out.splitlines()) == 4 and "telescope" in fit.out
    assert sorted(contents("topoi-out")) == sorted([*WRITTEN, "choice.csv"])
    written = contents("topoi-out")["documents.csv"]
    assert run("apply", "topoi-out/model.topoi", table).out.encode() == written
    assert run("apply", "topoi-out/model.topoi", table, "--out", "new/shares.csv").code == 0
    assert sorted(contents("new")) == [RECORD, "shares.csv"]
    assert contents("new")["shares.csv"] == written


def test_threads_give_identical_csv_files(run):
    pd.DataFrame({"text": samples.texts(3000, 60)}).to_csv("large.csv")
    for threads in 1, 2, 7:
        assert run("fit", "large.csv", "-k", 9, "--max-iter", 20, "--threads", threads, "--out", threads).code == 0
        for name in "topics.csv", "documents.csv":
            assert contents(str(threads))[name] == contents("1")[name]


def test_a_fit_cut_short_says_so(run, table):
    assert "Warning: The fit reached max_iter=3" in run("fit", table, "--max-iter", 3).err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fit", "absent.csv"], "absent.csv"),
        (["fit", "in.csv", "-k", "0"], "-k"),
        (["fit", "in.csv", "-k", "10000000"], "GB of memory"),
        (["fit", "in.csv", "--text", "[red]\x1b[2J"], "[red]"),
        (["fit", "in.csv", "--model", "x"], "'lda'"),
        (["fit", "in.csv", "--out", "in.csv"], "not a writable folder"),
        (["fit", "topoi-out/documents.csv"], "would replace the input"),
        (["apply", "in.csv", "in.csv"], "not a topoi model"),
        (["apply", "topoi-out/model.topoi", "in.csv", "--out", "in.csv"], "would replace the input"),
        (["apply", "topoi-out/model.topoi", "in.csv", "--out", "topoi-out"], "folder"),
    ],
)
def test_a_mistake_gets_one_message_and_damages_nothing(run, table, model, arguments, cause):
    outputs.write_fit(model, samples.texts(), Path("topoi-out"), True)
    before = contents("topoi-out"), table.read_bytes()
    result = run(*arguments)
    assert result.code in (1, 2)
    assert result.err.count("Error:") == 1 and cause in result.err and "\x1b" not in result.err
    assert (contents("topoi-out"), table.read_bytes()) == before


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_among_the_files_leaves_the_whole_earlier_set(run, table, model, monkeypatch, failure):
    def fail(*_, **__):
        raise failure

    outputs.write_fit(model, samples.texts(), Path("topoi-out"), True)
    before = contents("topoi-out")
    monkeypatch.setattr(table_files, "as_csv", fail)
    assert run("fit", table, "-k", 2).code != 0
    assert contents("topoi-out") == before


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_a_fit_quietly_and_writes_nothing(tmp_path):
    pd.DataFrame({"text": samples.texts(3000, 200)}).to_csv(tmp_path / "large.csv")
    command = [sys.executable, "-m", "topoi", "fit", "large.csv", "-k", "200"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert any("Corpus:" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert list(contents(tmp_path)) == ["large.csv"]


def test_formulas_stay_text_and_other_ids_stay_as_typed():
    risky, plain = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1"], ["00123", "1e5", "NA", "-5", "a\rb", "</script>"]
    table_files.as_csv([pd.DataFrame({"id": risky + plain})], file := io.BytesIO())
    cells = [row[0] for row in csv.reader(io.StringIO(file.getvalue().decode("utf-8-sig"), newline=""))]
    assert cells == ["id", *(f"'{cell}" for cell in risky), *plain]


@pytest.mark.parametrize("has_themes", [False, True])
def test_markup_and_escape_codes_stay_text_in_the_terminal(capsys, model, has_themes):
    text = "[red]a[/], \x1b[2J, :smile:"
    named = topoi.name_topics(model, {0: text})
    topic_overview.print_model(topoi.group_topics(named, {text: [0, 1]}) if has_themes else named)
    assert capsys.readouterr().out.count(r"[red]a[/], \x1b[2J, :smile:") == 1 + has_themes


def test_help_imports_nothing_heavy():
    result = samples.python("-X", "importtime", "-m", "topoi", "--help", check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "apply" in result.stdout and "cyclopts" in imported
    assert not imported & {"numba", "sklearn", "pandas", "numpy"}


def test_the_demo_finds_the_subjects_of_scipy(run):
    result = run("demo", "--out", "demo")
    assert result.code == 0
    assert all(word in result.out for word in ("filter", "distribution", "matrix"))
    assert sorted(contents("demo")) == sorted([*WRITTEN, "themes.csv", "theme-summary.csv", "choice.csv"])


def test_inspect_shows_what_the_lists_did(run, table):
    Path("stop.txt").write_bytes("Bread, flour\r\n".encode("utf-16"))
    Path("replace.txt").write_text("comet = meteor\n")
    shown = run("inspect", table, "--stop-words", "stop.txt", "--replacements", "replace.txt").out
    facts = dict(line.split(": ", 1) for line in shown.splitlines() if ": " in line)
    assert set(facts["Commonest stop words"].split(", ")) == {"bread", "flour"}
    assert "meteor" in shown and "22 distinct" in facts["Corpus"]


def test_passages_roll_up_to_their_documents_in_fit_and_in_apply(run):
    first, second, *_ = samples.texts(3, 30)
    pd.DataFrame({"id": ["mixed", "none"], "text": [f"{first} {first} {second}", ""]}).to_csv("long.csv", index=False)
    assert run("fit", "long.csv", "-k", 2, "--passages", 30).code == 0
    documents, passages = (pd.read_csv(f"topoi-out/{name}.csv") for name in ("documents", "passages"))
    assert passages["id"].tolist() == ["mixed#1", "mixed#2", "mixed#3", "none#1"]
    assert documents[["id", "status", "n_words"]].values.tolist() == [["mixed", "ok", 90], ["none", "empty", 0]]
    assert documents["topic_0"][0] == pytest.approx(passages["topic_0"][:3].mean(), abs=1e-5)
    assert run("apply", "topoi-out/model.topoi", "long.csv").out.encode() == contents("topoi-out")["documents.csv"]


def test_a_model_goes_to_a_mallet_state_and_back(run, table):
    run("fit", table, "-k", 3)
    assert run("convert", table, "state.gz", "--to", "mallet-state", "--model", "topoi-out/model.topoi").code == 0
    assert run("convert", "state.gz", "back.topoi", "--to", "model").code == 0
    first, second = (topoi.load(path) for path in ("topoi-out/model.topoi", "back.topoi"))
    assert (second.ids_, second.vocabulary_) == (first.ids_, first.vocabulary_)
    assert second.source_topics_[second.token_topics_].tolist() == first.token_topics_.tolist()


@pytest.mark.parametrize("name", by_name())
def test_every_model_fits_and_applies(run, table, name):
    assert run("fit", table, "--model", name).code == 0
    assert run("apply", "topoi-out/model.topoi", table).out.encode() == contents("topoi-out")["documents.csv"]


def test_a_few_long_documents_are_cut_and_keep_their_rows(run):
    Path("books.txt").write_text("\n".join(samples.texts(6, length=1200)))
    assert "cut into passages" in run("fit", "books.txt", "-k", 3).err
    assert [len(pd.read_csv(f"topoi-out/{name}.csv")) for name in ("documents", "passages")] == [6, 36]
    assert "passages" not in run("fit", "books.txt", "-k", 3, "--passages", 0, "--out", "whole").err


def test_choosing_steering_editing_and_scoring(run, table):
    chosen = run("fit", table, "-k", "auto")
    assert "Chose 3 topics" in chosen.err and "choice.csv" in contents("topoi-out")
    assert "Converged: all 3 runs" in run("evaluate", "topoi-out/model.topoi", table, "--runs", 2).out
    Path("new.txt").write_text("\n".join(samples.texts(seed=1)))
    assert "Held-out perplexity: 8." in run("evaluate", "topoi-out/model.topoi", "new.txt").out
    Path("seeds.txt").write_text("Sky: comet, moon\n")
    assert "Sky: " in run("fit", table, "-k", 3, "--seed-words", "seeds.txt").out
    assert run("edit", "topoi-out/model.topoi", "--merge", "1,2", "--out", "merged.topoi").code == 0
    assert run("apply", "merged.topoi", table).out.split()[0].endswith("topic_0,topic_1")
    assert len(run("compare", table, "-k", 3, "--models", "unigram,plsa").out.splitlines()) == 3


@pytest.mark.parametrize(
    ("question", "column"),
    [
        ("words M 0", "lift"),
        ("word M comet", "similarity"),
        ("matrix M word-topics", "topic_2"),
        ("matrix M correlation", "topic"),
        ("matrix M hierarchy", "distance"),
        ("annotate M comet", "stop"),
        ("typical M D 0", "passage"),
        ("senses M D comet", "passage"),
        ("search M D comet", "score"),
        ("similar M D --to 4", "similarity"),
        ("similar M D -n 1", "neighbour"),
        ("clusters M D 2", "cluster"),
        ("groups M D group", "n_documents"),
        ("groups M D group --like a", "similarity"),
        ("trends M D date --text text", "period"),
        ("differences M D group --holding date", "p_value"),
    ],
)
def test_exploring(run, model, question, column):
    model.save("M")
    dates = pd.date_range("2020-01-01", periods=60, freq="5D")
    pd.DataFrame({"text": samples.texts(), "group": list("abc") * 20, "date": dates}).to_csv("D", index=False)
    result = run("explore", *question.split())
    assert result.code == 0 and column in result.out.splitlines()[0] and len(result.out.splitlines()) > 1


def test_fit_reads_standard_input(run, table, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(table.read_bytes())))
    assert "Corpus: 60 documents" in run("fit", "-", "--max-iter", 2).err


def test_a_model_keeps_how_it_was_read(run):
    titles = samples.texts(length=4)
    articles = pd.DataFrame(
        {"key": range(100, 160), "title": titles, "body": [f"{t} ПЛАНЕТА" for t in samples.texts()]}
    )
    articles.to_csv("in.csv", index=False, encoding="koi8-r")
    articles.to_csv("utf8.csv", index=False)
    reading = ["--text", "title", "--text", "body", "--id", "key", "--encoding", "koi8-r"]
    for storing in [], ["--on-disk", "--threads", 1]:
        assert run("fit", "in.csv", "-k", 3, *reading, *storing).code == 0
        written = Path("topoi-out/documents.csv").read_bytes().decode()
        for name in "in.csv", "utf8.csv":
            assert run("apply", "topoi-out/model.topoi", name).out == written
            assert "training documents" in run("evaluate", "topoi-out/model.topoi", name).out


def test_a_model_keeps_its_sheet(run):
    with pd.ExcelWriter("in.xlsx") as book:
        for name, n_documents in ("Small", 30), ("Large", 60):
            pd.DataFrame({"text": samples.texts(n_documents)}).to_excel(book, sheet_name=name, index=False)
    run("fit", "in.xlsx", "--sheet", "Small")
    assert len(run("apply", "topoi-out/model.topoi", "in.xlsx").out.splitlines()) == 31


def test_training_documents_are_never_scored_as_held_out(run, model):
    model.save("m")
    new = samples.texts(9, seed=1)
    for name, texts in ("shuffled", samples.texts()[::-1]), ("new", new), ("both", samples.texts()[:40] + new):
        Path(name).write_text("\n".join(texts))
    assert "perplexity" not in run("evaluate", "m", "shuffled", "--runs", 1).out
    new_alone, among_old = (run("evaluate", "m", name).out for name in ("new", "both"))
    assert new_alone.splitlines()[-1] == among_old.splitlines()[-1] and "40 documents" in among_old


def test_the_files_of_options_are_not_documents(run, table):
    Path("stop.txt").write_text("bread")
    assert "Corpus: 60 documents" in run("fit", ".", "--stop-words", "stop.txt").err


def test_the_textbook_model_is_one_option(run, table):
    assert run("fit", table, "-k", 3, "--textbook").code == 0
    model = topoi.load("topoi-out/model.topoi")
    assert (model.init, model.background) == ("random", False)


@pytest.mark.parametrize("separator", [",", "\t"])
def test_csv_is_as_pandas_would_write_it(separator):
    table = pd.DataFrame(
        {
            'a,"b"': ["x,y", 'say "hi"', "line\rend\n", None, " \t", ""],
            "float": [1 / 3, 1e-9, None, 2.0, 1e20, float("inf")],
            "whole": pd.array([1, None, -3, 4, 5, 2**60], "Int64"),
            "object": [0.1234567891, True, [1, 2], None, pd.Timestamp("2020-01-01"), "é"],
            "day": pd.to_datetime(["2020-01-01", None] * 3),
            "moment": pd.to_datetime(["2020-01-01 10:30", "2020-01-02 00:00"] * 3, utc=True),
            "group": pd.Categorical(["u", None, "v"] * 2),
        }
    )
    for part in table, table.iloc[:, :1], table.iloc[:0]:
        table_files.as_csv([part], written := io.BytesIO(), separator)
        expected = part.to_csv(sep=separator, index=False, float_format="%.6g", lineterminator="\r\n")
        assert written.getvalue().decode("utf-8-sig") == expected
