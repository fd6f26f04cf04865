"""URLs in lists, in tables that are saved as text, and in workbooks."""
import csv
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.errors import UserError
from spiders_project.inputs import source
from spiders_project.inputs.cells import records
from spiders_project.items import Row

A, B, C = "http://example.com/a", "https://example.org/b?x=1", "http://example.net/c"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("separator", ",;\t")
def test_a_table_however_it_was_saved(urls_in_file, separator, codec, line_end):
    rows = [["今月のリンクの一覧です"], [], ["name", "url", "n"], ["お茶", A, "1"], ["", "", ""]]
    rows += [['"Cups, all"', f'"{B}"', "2"], ["Again", A, "3"], ["Host", "example.net", "4"]]
    data = line_end.join(separator.join(row) for row in rows).encode(codec)
    for arguments in {}, {"url_column": "URL"}, {"url_column": "b"}:
        assert urls_in_file(data, "links.csv", **arguments) == [A, B, "http://example.net/"]


@pytest.mark.parametrize("name", ["links", "links.csv"])
@pytest.mark.parametrize(
    "text",
    [
        f"name,url,n\nOne\ttab,{A},1\nTwo,{B},2",
        f"url;price\n{A};1,50\n{B};2,50",
        f'url,title\n{A},"Hello, world"\n{B},Bye',
        f"id;URL;owner\n0;{A};Müller, Ann\n1;;Roy, Eva\n2;{B};Ito, Ken",
        f"Links, May 2022\nPage;Owner\n{A};Ito,Ken\n{B};Roy,Eva",
        f'url,note\n{A},"Two\nlines; of, text"\n{B},',
        f'note,url\n"Stray quote,{A}\n"Cups, all",{B}',
        f"sep=;\n{A};1,5\n{B};2,5",
        f"url,note\n{A}\n{B},only this one has a note",
        f"0;{A};Müller, Ann\n1;{B};Ito, Ken",
        f"name|url\nOne|{A}\nTwo|{B}",
    ],
)
def test_what_a_cell_holds_does_not_change_the_separator(urls_in_file, text, name):
    assert urls_in_file(text, name) == [A, B]


@pytest.mark.parametrize("name", ["list.txt", "list.csv"])
@pytest.mark.parametrize("top", ["", "url\n", "Links, May 2022\n\n"])
def test_a_list_keeps_each_line_whole(urls_in_file, name, top):
    urls = [f"{A}/@1,2,3z", f"{A};v=2", f"{A}.", f"{A}_(b", f"{A},b"]
    assert urls_in_file(top + "\n".join(urls), name) == urls


def test_a_list_may_have_remarks_typos_and_any_script(urls_in_file):
    text = f"{A} Home\n{A}/Pythonの歴史\nhtp:/typo\n{C}/my page.html\n{B}をどうぞ。"
    japanese = f"{A}/Python%E3%81%AE%E6%AD%B4%E5%8F%B2"
    assert urls_in_file(text) == [A, japanese, "htp:/typo", f"{C}/my%20page.html", B]


def test_a_doubtful_csv_file_is_said_to_be_read_as_a_table(urls_in_file, caplog):
    assert urls_in_file(f"{A},1\n{C},2", "list.txt") == [f"{A},1", f"{C},2"]
    assert urls_in_file(f"url\n{A},1\n{C},2", "list.csv") == [f"{A},1", f"{C},2"]
    assert not caplog.text
    assert urls_in_file(f"{A},1\n{C},2", "list.csv") == [A, C]
    assert "read as a table" in caplog.text


def test_a_file_name_is_a_host_only_in_a_named_column(urls_in_file, caplog):
    assert urls_in_file(f"{A}\nmain.rs\nexample.pl") == [A, "http://example.pl/"]
    assert "such as main.rs" in caplog.text
    assert urls_in_file("site\nexample.rs", url_column="site") == ["http://example.rs/"]


@pytest.mark.parametrize(
    "address, note, expected",
    [
        (f"{A} b", f"{C} is down", [f"{A}%20b", C]),
        (f"\xa0{A}\u200b", f"{C}/my page.html", [A, f"{C}/my%20page.html"]),
        (f"{A} (old)", f"{C}をご覧ください", [A, C]),
        (f"{A}, {B}", f"See {C}.", [A, B, C]),
        ("htp:/typo", "htp:/typo", ["htp:/typo"]),
        ("https//example.com", f"{C} d", ["https//example.com", f"{C}%20d"]),
    ],
)
def test_a_cell_is_one_url_or_else_prose(urls_in_file, address, note, expected):
    assert urls_in_file(f"URL\tNote\n{address}\t{note}\n{A}2\t", "a.tsv") == [*expected, A + "2"]


@pytest.mark.parametrize("name", ["old url", "B"])
def test_only_the_named_column_is_read_with_its_typos(urls_in_file, name):
    text = f"Site,{C}\n\nid,Old  URL,note\n1,soon,{C}\n2,{A},\nid,Old URL,note\n3,mailto:a@b.c,"
    assert urls_in_file(text, "a.csv", url_column=name) == ["soon", A]


@pytest.mark.parametrize(
    "text, arguments, cause",
    [
        (f"id,page\n1,{A}", {"url_column": "url"}, r"Its columns are A \(id\), B \(page\)"),
        (f"id,page\n1,{A}", {"url_column": "id"}, "No URL was found in the column 'id'"),
        (f"url,URL\n{A},{B}", {"url_column": "url"}, "A and B are both headed"),
        ("old,new\n/a,/b", {"url_column": "old"}, "needs its scheme and host"),
        (f"old,new\n{A},{B}", {"url_column": "old", "expect": "A"}, "the same column"),
        (f"old,new\n{A},{B}", {"annotate": "b.csv"}, "Several columns hold URLs"),
        (f"old,new\n{A},{B}", {"annotate": "b.ods"}, "must end in .csv"),
        (f"old,new\n{A},{B}", {"exclude": "example"}, "that exclude allows"),
        ("", {"url_column": "A"}, "No URL"),
    ],
)
def test_a_mistake_is_named(read_file, text, arguments, cause):
    with pytest.raises(UserError, match=cause):
        read_file(text, "a.csv", **arguments)


def test_annotate_needs_a_table_and_never_names_it(read_file, tmp_path):
    with pytest.raises(UserError, match="needs a table"):
        read_file(f"[one]({A})", "a.md", annotate=tmp_path / "b.csv")
    (tmp_path / "alias.csv").symlink_to("a.csv")
    with pytest.raises(UserError, match="never overwritten"):
        read_file(A, "a.csv", annotate=tmp_path / "alias.csv")


def test_each_row_learns_where_it_should_end(read_file):
    text = f"old,new\n{A},/b#top\n{B},example.com/b\n{C},\n{A},/b\n{A},{C}"
    urls, rows = read_file(text, "map.csv", expect="new"), [Row(A), Row(B), Row(C)]
    for row in rows:
        urls.describe(row)
    assert list(urls) == [A, B, C]
    expected = [f"http://example.com/b\n{C}", "//example.com/b", None]
    assert [row.expected_url for row in rows] == expected


def test_every_sheet_and_hyperlink_is_read(urls_in_file, caplog):
    links = [["Link"], ["Our tea"], [f'=HYPERLINK("{B}","Cups")'], [f"{A}2_x000D_\n"]]
    book = workbook(Notes=[[2022, f"See {C}."]], Links=links, Empty=[])
    book["Links"]["A2"].hyperlink = A
    book["Links"]["A4"].hyperlink = A + "/stale"
    assert urls_in_file(book, "a.xlsx") == [C, A, B, A + "2", A + "/stale"]
    assert urls_in_file(book, "no-ending", url_column="link") == [A, B, A + "2"]
    assert "'Notes' is left out" in caplog.text


def zipped(*names, content=b""):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    "content, name, cause",
    [
        (b"\xd0\xcf\x11\xe0" + A.encode(), "a.xlsx", r"\.xls\).*password"),
        (b"%PDF-1.4 " + A.encode(), "a", r"\.pdf"),
        (zipped("mimetype", "content.xml"), "a.ods", r"spreadsheet \(\.ods"),
        (zipped("[Content_Types].xml", "word/document.xml"), "a", r"\.docx"),
        (zipped("a.txt"), "a", "zip archive"),
        (zipped("[Content_Types].xml")[:40], "a.xlsx", "damaged"),
        (zipped("[Content_Types].xml"), "a.xlsx", "cannot be read as a workbook"),
        (b"\x1f\x8bnot gzip", "a.gz", "damaged gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_that_is_not_read_is_named(read_file, content, name, cause):
    with pytest.raises(UserError, match=cause):
        read_file(content, name)


def test_a_workbook_past_the_limit_is_refused(read_file, monkeypatch):
    monkeypatch.setattr(source, "MOST_UNZIPPED", 1024**2)
    with pytest.raises(UserError, match="limit is 1 MB after unzipping"):
        read_file(zipped("[Content_Types].xml", "a", content=bytes(600_000)), "a.xlsx")


CELLS = st.text(st.sampled_from('a,;" \n\r\t'), max_size=6)


@given(st.lists(st.lists(CELLS, min_size=1, max_size=3)), st.sampled_from(",;\t"))
def test_any_table_is_read_as_it_was_written(rows, separator):
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=separator).writerows(rows)
    file.seek(0)
    assert list(records(file, separator)) == rows


@given(st.lists(st.text(st.sampled_from('a," '), max_size=6), max_size=6))
def test_no_stray_quote_swallows_the_last_row(lines):
    assert list(records([line + "\n" for line in (*lines, f"1,{A}")], ","))[-1] == ["1", A]


def test_headings_are_told_from_cells_that_resemble_them(urls_in_file):
    assert urls_in_file(f"Seite\nhtp:/typo\n{A}", "a.csv", url_column="A") == ["htp:/typo", A]
    assert urls_in_file(f"url,author.name\n{A},Ann", "a.csv", url_column="url") == [A]
    assert urls_in_file(f"grade,link\nb,{A}\nb,", "a.csv", url_column="b") == [A]
