"""The copy of a user's table, with results."""
import csv
import zipfile
from datetime import datetime

import openpyxl
import pytest
import xlsxwriter

from spiders_project.arguments import Arguments
from spiders_project.errors import UserError
from spiders_project.items import Row
from spiders_project.reports.annotate import write_annotated

A, B, C = "http://example.com/a", "http://example.com/b", "http://example.com/c"
ROWS = [
    Row(A, "redirect", status=301, final_url=B, title="=茶\x0b"),
    Row(B, "broken", "http-status", "Gone.", 410, final_url=B),
]
NAMES = ["outcome", "status", "final_url", "title", "reason", "detail"]


def annotated(original, ending, **arguments):
    copy = original.with_name(f"copy.{ending}")
    written = {"file": original, "annotate": copy, **arguments}
    write_annotated(Arguments.parse("urls", written), iter(ROWS))
    return copy


def cells_of(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **dialect))


def test_a_csv_keeps_its_rows_cells_and_separator(tmp_path):
    text = f'一覧\n\ntitle;URL\n"-5\r\n; a";{B} \n=1;{A}#top;more\n;{C}\nNone\n;{C}/x\n;{C} {B}\n'
    (tmp_path / "a.csv").write_bytes(text.encode("cp932"))
    lines = cells_of(annotated(tmp_path / "a.csv", "csv", exclude="/x"), delimiter=";")
    assert lines[2] == ["title", "URL", "", *NAMES[:3], "title_2", *NAMES[4:]]
    assert lines[3] == ["-5\r\n; a", f"{B} ", "", "broken", "410", B, "", "http-status", "Gone."]
    assert lines[4][:7] == ["=1", f"{A}#top", "more", "redirect", "301", B, "'=茶\x0b"]
    assert [line[3::4] for line in lines[5:]] == [
        ["unchecked", ""],
        ["", ""],
        ["unchecked", "excluded"],
        ["broken", "http-status"],
    ]
    assert (lines[0][0], lines[1]) == ("一覧", [])


def test_a_redirect_map_says_of_each_line_whether_it_holds(tmp_path):
    (tmp_path / "a.csv").write_text(f"old,new\n{A},/b\n{A},{C}\n{B},{B}\n{C},{B}\n{A},\n")
    lines = cells_of(annotated(tmp_path / "a.csv", "csv", expect="new"))
    assert [line[-1] for line in lines] == ["as_expected", "True", "False", "False", "", ""]


def test_a_list_becomes_a_workbook(tmp_path):
    (tmp_path / "a.txt").write_text(f"url\n{B}\n{C},1\n")
    sheet = openpyxl.load_workbook(annotated(tmp_path / "a.txt", "xlsx")).active
    expected = [("url", "outcome", "status"), (B, "broken", 410), (f"{C},1", "unchecked", None)]
    assert [line[:3] for line in sheet.values] == expected


@pytest.fixture
def original(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        notes, pages, old = map(book.add_worksheet, ["Notes", "Pages", "Old"])
        notes.write_column("A1", [1, 2])
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Notes!$A$1:$A$2"})
        notes.insert_chart("C1", chart)
        bold, day = book.add_format({"bold": True}), book.add_format({"num_format": "d mmm"})
        pages.write("A1", "Pages to check")
        pages.write_row("A3", ["URL", "Due", "Sum"], bold)
        pages.write_url("A4", A, string="Tea")
        pages.write("B4", datetime(2022, 5, 3), day)
        pages.write_formula("C4", "=1+2", value=3)
        pages.write_blank("D4", None, day)
        pages.write_blank("Z4", None, day)
        pages.write("A6", B)
        pages.autofilter("A3:C6")
        pages.set_column("D:XFD", None, None, {"hidden": True})
        old.add_table("A1:A2", {"data": [[B]], "columns": [{"header": "url"}]})
    return tmp_path / "a.xlsx"


def test_a_workbook_keeps_all_that_it_had(original):
    copy = annotated(original, "xlsx", url_column="url")
    book = openpyxl.load_workbook(copy)
    pages, old = book["Pages"], book["Old"]
    assert [cell.value for cell in pages[3][:9]] == ["URL", "Due", "Sum", *NAMES]
    expected = ["Tea", datetime(2022, 5, 3), "=1+2", "redirect", 301, B, "=茶_x000B_"]
    assert [cell.value for cell in pages[4][:7]] == expected
    assert (pages["D6"].value, old["B2"].value) == ("broken", "broken")
    assert pages["A4"].hyperlink.target == A and pages["G4"].data_type == "s"
    assert pages["D3"].font.b and pages["Z4"].number_format == "d mmm"
    assert [pages.column_dimensions[letter].hidden for letter in "DJ"] == [False, True]
    assert (pages.auto_filter.ref, old.tables["Table1"].ref) == ("A3:I6", "A1:G2")
    assert openpyxl.load_workbook(copy, data_only=True)["Pages"]["C4"].value == 3
    before, after = zipfile.ZipFile(original), zipfile.ZipFile(copy)
    changed = {name for name in before.namelist() if before.read(name) != after.read(name)}
    assert changed == {*(f"xl/worksheets/sheet{n}.xml" for n in (2, 3)), "xl/tables/table1.xml"}


def test_a_sheet_becomes_a_csv_unless_there_are_several(original):
    with pytest.raises(UserError, match="Several sheets"):
        annotated(original, "csv")
    book = openpyxl.load_workbook(original, data_only=True)
    book.remove(book["Old"])
    book.save(original)
    lines = cells_of(annotated(original, "csv"))
    assert lines[3][:4] == ["Tea", "2022-05-03 00:00:00", "3", "redirect"]
