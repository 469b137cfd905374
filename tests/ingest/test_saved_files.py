"""Tables as people save them: each gives the clean result, or a message that names the cause."""

import gzip

import openpyxl
import pytest

from tests.ingest.support import Content, read, refusal, small_batches, written

ROWS = [
    ["id", "label", "precise", "hedging", "p_bus", "p_Citroën"],
    ["a", "bus", "bus", "bus|Citroën", "0.5", "0.5"],
    ["b", "Citroën", "bus", "", "0.75", "0.25"],
]
CLEAN = Content(
    ["bus", "Citroën"],
    {"precise": [{"bus"}, {"bus"}], "hedging": [{"bus", "Citroën"}, set()]},
    [{"bus": 0.5, "Citroën": 0.5}, {"bus": 0.75, "Citroën": 0.25}],
)


def text(separator=",", end="\n", cell="{}", rows=ROWS):
    return "".join(separator.join(map(cell.format, row)) + end for row in rows)


SAME = {
    "semicolons and decimal commas": text(";").replace("0.", "0,"),
    "quoted decimal commas": text(cell='"{}"').replace("0.", "0,"),
    "tabs": text("\t"),
    "bars": text("|", cell='"{}"'),
    "spaces around cells": text(cell=" {} "),
    "CRLF": text(end="\r\n"),
    "CR": text(end="\r"),
    "no last line end": text().rstrip(),
    "byte-order mark": "\ufeff" + text(),
    "empty rows": "\n" + text(end="\n\n,,,,,\n  \n"),
    "trailing separators": text(end=",,\n"),
    "a title": "Test set; run 3,,,,,\n\n" + text(),
    "export details": "Target,2025\nModel,v2\n" + text(),
    "Excel's sep line": "sep=;\n" + text(";"),
    "decomposed accents": text().replace("ë", "e\u0308", 2),
    "class columns in capitals": text().replace("p_bus,p_Citroën", "P_BUS,P_CITROËN"),
    "exponents": text().replace("0.25", "2.5E-01"),
}


@pytest.mark.parametrize("name", SAME)
def test_the_clean_result(name):
    assert read(SAME[name]) == CLEAN


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "mac-roman"])
def test_another_encoding_must_be_named(encoding):
    data = text().encode(encoding)
    assert refusal(data, saying="encoding=").field == "encoding"
    assert read(data, encoding=encoding) == CLEAN


@pytest.mark.parametrize("encoding", ["klingon", "zlib", "unicode_escape", "a\0"])
def test_only_character_sets_are_encodings(encoding):
    refusal(text(), encoding=encoding, saying="not a known encoding")


def test_an_unusual_separator_can_be_named():
    assert read(text("~"), separator="~") == CLEAN
    assert read(text("\t"), separator="tab") == CLEAN
    refusal(text(), separator=",,", saying="one character")


@pytest.mark.parametrize(
    ("data", "cause", "row"),
    [
        (text() + "c,bus,bus,[bus, Citroën],1,0\n", "Put quotes around", 3),
        (text() + "c,bus,bus", "cut short", 3),
        (text() + 'c,bus,bus,"[bus', "not closed", None),
        (text() + "Total,,,,1.25,0.75\n", "class is missing", 3),
        (text() + "c,bus,bus,bus,,0.5\n", "sum to 0.5", 3),
        (text() + "c,bus,bus,bus,50%,50%\n", "'50%' is not a number", 3),
        (text() + "a,bus,bus,bus,1,0\n", "id 'a' is also that of row 1", 3),
        ("label,pred\n-,-\ncat,cat\ndog,cat\n", "does not look like a class", 1),
        ("label,pred\ncat,cat\nlabel,pred\ndog,cat\n", "a second header", 2),
        (",y,m\n,label,x\n0,a,a\n", "a second header", 1),
        ("label,a,b\nx,x,\"['x', 'y\"\n", "never closed", 1),
        ("label,a,b\nO'N,O'N,\"[O'N, x]\"\n", "cannot be read", 1),
        ("label,pred,probabilities\na,a,{'a': 1\n", "cut short", 1),
        ("label,pred\na,a\na,None\n", "is never a label", 2),
        ("label,pred\n1,1\n2,#N/A\n3,3\n", "is never a label", 2),
        ("label,pred\ncat,cat\nCat,cat\n", "only in case", 2),
        ("label,pred\ncat,cat\ncat,cat.\n", "only in case or form", 2),
        ("label,pred\n1,1\n\uff11,1\n", "only in case or form", 2),
        ("id,label,pred\n" + ",1,1\n,2,2\n" * 6 + "Total,18,\n", "row of totals", 13),
        ("id,label,pred\n" + ",1,1\n,2,2\n" * 6 + "Sum,18,18\n", "row of totals", 13),
        ("label,pred\n['cat' 'dog'],['cat']\n", "looks like a list", 1),
        ("label,pred\n,cat\n,dog\n", "class is missing", 1),
        ("label,pred,pred\na,a,a\n", "Two columns are named 'pred'", None),
        ("species,pred,seen\ncat,cat,False\ndog,cat,True\n", "label is missing", None),
        ("label,pred\n", "no rows", None),
        ("", "empty", None),
        (gzip.compress(text().encode(), mtime=0)[:-9], "gzip data is damaged or cut short", None),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old `.xls`", None),
    ],
)
def test_a_message_names_the_cause(data, cause, row):
    assert refusal(data, saying=cause).row == row


def test_an_empty_column_beside_probabilities_is_no_class():
    assert read("label,a,b,notes,\na,.75,.25,,\nb,.5,.5,,\n").classes == ("a", "b")


def test_row_names_without_a_heading_among_blanks():
    content = read('"truth"\t"pred"\t\n"1"\t"a"\t"b"\t\n  \n"2"\t"b"\t"b"\t\n')
    assert (content.labels, content.ids) == (["a", "b"], ["1", "2"])


def test_a_quoted_cell_may_span_lines_and_batches():
    story = "line\n" * 300 + "end"
    with small_batches():
        content = read("label,pred,text\n" + f'a,a,"{story}"\n' * 3)
    assert content.displays == [{"text": story}] * 3


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return written(book.save)


def test_the_sheet_with_the_table_is_found():
    placed = [["A title"], [], *([None, *row] for row in ROWS)]
    assert read(workbook(notes=[["Read me", "first"]], data=placed), "xlsx") == CLEAN


def test_one_of_several_tables_must_be_chosen():
    data = workbook(old=ROWS[:2], new=ROWS)
    assert refusal(data, "xlsx", saying="sheet=old").field == "sheet"
    assert read(data, "xlsx", sheet="new") == CLEAN
    refusal(data, "xlsx", sheet="newest", saying="no sheet 'newest'")


def test_an_error_cell_is_not_an_empty_set():
    refusal(workbook(data=[["label", "pred"], [1, 1], [2, "#N/A"]]), "xlsx", saying="#N/A")


def test_a_workbook_is_known_by_its_content():
    assert read(workbook(data=ROWS), "csv") == CLEAN


def test_a_damaged_workbook_is_refused():
    refusal(workbook(data=ROWS)[:-100], "xlsx", saying="damaged, cut short")


@pytest.mark.parametrize(
    ("cells", "sets"),
    [(["a|b", "b"], [{"a", "b"}, {"b"}]), (["b", "a"], [{"b"}, {"a"}])],
    ids=["sets", "single classes"],
)
def test_a_trailing_separator_does_not_make_the_last_model_a_first_rank(cells, sets):
    rows = [["label", "lac_90"], *zip("ab", cells, strict=True)]
    assert read(text(end=",\n", rows=rows)).models == {"lac_90": sets}
