"""Which rows of a table are its header, and which are documents."""

import pytest
from samples import CASES

from topoi import Corpus, TopoiError

QUESTION = "What did you notice this season?"
TEXTS = ["the soup was cold and late", "warm bread and a kind waiter", "we would come here again"]


def rows(layout):
    return "".join(layout.format(n=n, text=text) + "\n" for n, text in enumerate(TEXTS, 1))


@pytest.fixture
def read(tmp_path):
    def read(content, name="in.csv", **options):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return Corpus.read(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    ("file", "n_documents", "start"),
    [
        ("header_rows_qualtrics.csv", 4, "Mulching"),
        ("header_rows_orange.tab", 4, "Mulching"),
        ("header_rows_surveymonkey.csv", 4, "Mulching"),
        ("header_unnamed_column.csv", 5, "the delivery was"),
        ("header_notes_in_margin.csv", 14, "the delivery number 0"),
        ("tsv_stray_quotes.tsv", 4, '"Best phone'),
        ("column_self.csv", 2, "late box"),
        ("refused_jira_summary.csv", 4, "Mulch and beans"),
    ],
)
def test_every_row_of_data_and_no_other_is_a_document(file, n_documents, start):
    texts = Corpus.read(CASES / file).texts
    assert len(texts) == n_documents and texts[0].startswith(start)


def test_a_survey_has_its_questions_and_its_types():
    qualtrics = Corpus.read(CASES / "header_rows_qualtrics.csv", text=QUESTION.upper(), id="Response ID")
    assert qualtrics.texts[0].startswith("Mulching") and qualtrics.ids[0] == "R_1"
    assert [kind.kind for kind in qualtrics.metadata.dtypes] == ["M", "i"]
    monkey = Corpus.read(CASES / "header_rows_surveymonkey.csv", text=QUESTION)
    assert monkey.metadata.count().tolist() == [4, 1, 1, 2] and "Which do you use? - Can" in monkey.metadata
    with pytest.raises(TopoiError, match=r"'Q1' \(What did you"):
        Corpus.read(CASES / "header_rows_qualtrics.csv", text="Q2")


@pytest.mark.parametrize(
    "content",
    [
        "ResponseId,Q1\nResponse ID,Tell us more\n" + rows("R_{n},{text}"),
        "V1,Q1\nResponseID,Tell us more\n" + rows("R_{n},{text}"),
        'Q1\nTell us more\n"{""ImportId"":""QID1""}"\n' + rows("{text}"),
        "Title\n\nrespondent_id;Why?;Age\n;Open-Ended Response;Response\n" + rows("{n};{text};old"),
        "kind\tsaid\na b\ts\nc\tm\n" + rows("a\t{text}"),
        "kind\tsaid\nd\tstring\n\t\n" + rows("a\t{text}"),
        "who,said,,\n" + rows("ann{n},{text},seen,twice"),
        "who,said,\n" + rows("ann,{text},seen"),
        "text,,\n" + rows("{text},seen,twice"),
        "Exported:,2024-01-02\nQuery:,soup\n\nwho,said,stars,town,day\n" + rows("ann,{text},{n},Rome,Monday"),
        "Survey, spring\nwho,said,stars\n" + rows("ann,{text},{n}"),
        "Survey of 2024\n\ntext\n" + rows("{text}"),
        "said,2019,2020\n" + rows("{text},{n},{n}"),
        ",0\n" + rows("{n},{text}"),
        "day,said\n" + rows("{n} September 2020,{text}"),
        "Q1,Q2\n" + rows("{n},{text}"),
        "User1,Please tell us about your visit.\n" + rows("{n},{text}"),
        "Age,Please tell us about your last visit.\n" + rows("{n},{text}"),
        "Customer feedback\n" + rows("{text}"),
        "Name,What did you think of it?\n" + rows("ann,{text}"),
    ],
    ids=lambda content: content[:25],
)
def test_other_headers(read, content):
    assert read(content).texts == TEXTS


@pytest.mark.parametrize("file", sorted(CASES.glob("header_missing_*")), ids=lambda file: file.name)
def test_a_missing_header_is_named_and_can_be_declared(file):
    with pytest.raises(TopoiError, match=r"no header.*--header 0"):
        Corpus.read(file)
    assert len(Corpus.read(file, header=0).texts) == len(file.read_text().splitlines())


@pytest.mark.parametrize(
    "content",
    [
        "ham,ok\n" + rows("ham,{text}"),
        "ann,Rome,ok\n" + rows("ann,Rome,{text}"),
        "unknown,too slow for my taste\n" + rows("{n},{text}"),
        "review,too slow\n" + rows("review,{text}"),
        "2020-01-01,fine\n" + rows("2020-01-0{n},{text}"),
        "r0;Why so late?\n" + rows("r{n};{text}"),
        "7,bad review\n" + rows("{n},{text}"),
        "0,,too slow\n" + rows("{n},x,{text}"),
        "Great place\n" + rows("{text}"),
        "Late, cold, and dear\nslow, but fine\n" + rows("{text}"),
        "今天的足球比赛非常精彩\n主队在最后一分钟取得了胜利\n",
    ],
    ids=lambda content: content[:25],
)
def test_a_first_row_like_the_rest_is_never_dropped(read, content):
    with pytest.raises(TopoiError, match="--header 0"):
        read(content)
    assert len(read(content, header=0).texts) == content.count("\n")


def test_a_doubtful_header_is_settled_by_its_line_or_by_a_name(read):
    content = "Tell us about your visit\n" + rows("{text}")
    assert read(content, header=1).texts == read(content, text="tell us about your visit").texts == TEXTS
    assert read("id,text\n\na;b;c\n" + rows("{n};{text};x"), header=3).texts == TEXTS


@pytest.mark.parametrize(("header", "cause"), [(2, "line 2"), (99, "line 99"), (-1, "header"), ("1", "header")])
def test_a_header_that_is_not_there(read, header, cause):
    with pytest.raises(TopoiError, match=cause):
        read("id,text\n\n" + rows("{n},{text}"), header=header)


def test_a_short_header_is_named():
    with pytest.raises(TopoiError, match="header is short"):
        Corpus.read(CASES / "refused_rows_wider_than_header.csv")


def test_tabs_with_cells_of_several_lines(read):
    quoted = 'id\ttext\n1\t"one\ntwo"\n2\tthree\n'
    assert read(quoted, "in.tsv").texts == ["one\ntwo", "three"]
    with pytest.raises(TopoiError, match="quotation mark out of place"):
        read(quoted + '3\t"Hi" she said\n', "in.tsv")


def test_stray_quotes_among_commas_are_named(read, caplog):
    read('id,text\n1,"Best ever\n2,it died\n3,the screen is 6"\n4,fine\n')
    assert "quotation mark on line 2" in caplog.text


def test_many_columns(read):
    assert read("text" + ",a" * 1500 + "\ncat" + ",x" * 1500).metadata.columns[-1] == "a_1500"
    with pytest.raises(TopoiError, match="limit of 20,000 columns"):
        read("text" + ",a" * 20_000 + "\ncat" + ",x" * 20_000)
