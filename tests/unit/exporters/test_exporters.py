"""The feed formats, and Scrapy's contracts for them."""
import csv
import gzip
import io
import json
import sys
from datetime import datetime, timezone
from types import SimpleNamespace

import openpyxl
import pytest
from lxml import etree
from scrapy import exporters as stock
from scrapy.extensions.postprocessing import GzipPlugin, PostProcessingManager
from scrapy.utils.misc import create_instance, load_object

from spiders_project.errors import UserError
from spiders_project.exporters import BY_FORMAT, sitemap
from spiders_project.items import Row
from spiders_project.storage import workbook

A = "http://example.com/a"
LINK = {"url": A, "kind": "link", "text": "茶", "title": None, "nofollow": False}
EXTRA_FIELDS = {"price": "float", "tags": "texts"}


def full_row(**fields):
    values = dict(
        status=200,
        title="=茶",
        redirects=[{"url": A, "status": 301}],
        fetched_at="2022-05-03T10:00:00Z",
        links=[LINK],
        headings=[{"level": 1, "text": "Tea"}],
        social={"og:title": "Tea"},
        structured_data=[{"@type": "Product", "offers": {"price": 3}}],
        anchors=["top"],
        extra={"price": 1.5, "tags": ["a", "b"]},
    )
    return Row(**{"url": A, **values, **fields})


def export(format, items, file=None, extra_fields=EXTRA_FIELDS, **options):
    """Returns the bytes, unless a file is given."""
    output = file or io.BytesIO()
    crawler = SimpleNamespace(spider=SimpleNamespace(extra_fields=extra_fields), settings={})
    kind = load_object(BY_FORMAT.get(format, format))
    options = {"encoding": "utf-8", "indent": 0, "fields_to_export": None, **options}
    exporter = create_instance(kind, None, crawler, output, **options)
    exporter.start_exporting()
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()
    return None if file else output.getvalue()


def csv_lines(data, encoding="utf-8-sig", **dialect):
    return list(csv.DictReader(io.StringIO(data.decode(encoding), newline=""), **dialect))


def parquet_of(data):
    return pytest.importorskip("pyarrow.parquet").read_table(io.BytesIO(data))


@pytest.mark.parametrize(
    "options",
    [{}, {"encoding": None}, {"encoding": "cp932"}, {"indent": 2}, {"fields_to_export": ["b"]}],
)
@pytest.mark.parametrize(
    "format, kind",
    [
        ("jsonl", stock.JsonLinesItemExporter),
        ("json", stock.JsonItemExporter),
        ("csv", stock.CsvItemExporter),
    ],
)
def test_other_items_are_written_as_scrapy_writes_them(format, kind, options):
    items = [{"a": "=茶", "b": ["x", "y"]}, {"b": datetime(2022, 5, 3)}]
    for extra_fields in None, {}:
        assert export(format, items, None, extra_fields, **options) == export(
            kind, items, **options
        )


@pytest.mark.parametrize("encoding", [None, "utf-8", "latin-1", "utf-16"])
@pytest.mark.parametrize("indent", [None, 0, 2])
def test_json_in_any_encoding_and_layout_holds_the_same_rows(encoding, indent):
    rows = [full_row(title="Café 茶 🍵")] * 2
    expected = [json.loads(row.json()) for row in rows]
    document, lines = (
        export(format, rows, encoding=encoding, indent=indent).decode(encoding or "ascii")
        for format in ("json", "jsonl")
    )
    assert json.loads(document) == list(map(json.loads, lines.splitlines())) == expected
    assert ('\n  "url"' in document) == (indent == 2)


def test_fields_choose_the_columns_of_every_format():
    def exported(format):
        return export(format, [full_row()], fields_to_export=["price", "url"])

    assert json.loads(exported("jsonl")) == {"price": 1.5, "url": A}
    assert csv_lines(exported("csv")) == [{"price": "1.5", "url": A}]
    sheet = openpyxl.load_workbook(io.BytesIO(exported("xlsx"))).active
    assert list(sheet.values) == [("price", "url"), (1.5, A)]
    assert parquet_of(exported("parquet")).to_pylist() == [{"price": 1.5, "url": A}]


def test_csv_cells_are_flat_safe_and_within_the_limit():
    (line,) = csv_lines(export("csv", [full_row(text="=" + "🍵" * 20_000)]))
    assert (line["title"], line["links"], line["redirects"]) == ("'=茶", "1", f"301 {A}")
    assert json.loads(line["tags"]) == ["a", "b"] and "anchors" not in line
    assert line["text"] == "'=" + "🍵" * 16_382 + "…"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
def test_rows_are_added_to_a_csv_in_its_encoding_and_dialect(tmp_path, encoding):
    for _ in range(2):
        with (tmp_path / "a.csv").open("ab") as file:
            export("csv", [full_row()], file, encoding=encoding, delimiter=";")
    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    lines = csv_lines((tmp_path / "a.csv").read_bytes(), codec, delimiter=";")
    assert [(line["url"], line["title"]) for line in lines] == [(A, "'=茶")] * 2


def test_rows_that_are_added_keep_to_an_earlier_releases_columns(tmp_path):
    (path := tmp_path / "a.csv").write_text("url,outcome,links,tags,price")
    with path.open("ab") as file:
        export("csv", [full_row(extra={"price": 2})], file)
        with pytest.raises(UserError, match="other columns"):
            export("csv", [], file, {"colour": "text"})
    assert path.read_text().splitlines() == ["url,outcome,links,tags,price", f"{A},ok,1,,2"]


def test_a_sheet_has_real_values_and_text_that_stays_text():
    texts = ["=1+1", "<r><b></r>", "007", "x" * 40_000]
    rows = [full_row(title=text, last_modified="0001-01-01T00:00:00Z") for text in texts]
    sheet = openpyxl.load_workbook(io.BytesIO(export("xlsx", rows))).active
    cells = {heading.value: rest for heading, *rest in sheet.columns}
    assert [cell.value for cell in cells["title"]] == [*texts[:3], "x" * 32_766 + "…"]
    assert {cell.data_type for cell in cells["title"]} == {"s"}
    first = [cells[name][0].value for name in ("status", "fetched_at", "last_modified")]
    assert first == [200, datetime(2022, 5, 3, 10), "0001-01-01T00:00:00Z"]
    assert sheet.freeze_panes == "A2" and sheet.auto_filter.ref == sheet.dimensions


def test_no_row_is_lost_at_the_limits_of_a_sheet(monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 6)
    monkeypatch.setattr(workbook, "MOST_HYPERLINKS", 2)
    urls = [A + "x" * 3000, "http://[bad", *(f"{A}{number}" for number in range(4))]
    book = openpyxl.load_workbook(io.BytesIO(export("xlsx", map(Row, urls))))
    assert book.sheetnames == ["rows", "rows 2"]
    cells = [cell for sheet in book for cell in sheet["A"][1:]]
    assert [cell.value for cell in cells] == urls
    assert [bool(cell.hyperlink) for cell in cells] == [False, False, True, True, False, True]


def test_parquet_has_one_schema_whatever_the_rows_hold():
    odd = full_row(
        size=10**30,
        certificate_expires="9999-12-31T23:59:59Z",
        title=7,
        extra={"price": "n/a", "tags": "abc"},
    )
    tables = [parquet_of(export("parquet", rows)) for rows in ([], [Row(A)], [full_row(), odd])]
    assert tables[0].schema == tables[1].schema == tables[2].schema
    full, odd = tables[2].to_pylist()
    assert (full["links"], full["social"]) == ([LINK], [("og:title", "Tea")])
    assert json.loads(full["structured_data"][0])["offers"] == {"price": 3}
    assert full["fetched_at"] == datetime(2022, 5, 3, 10, tzinfo=timezone.utc)
    names = "size", "certificate_expires", "title", "price", "tags"
    assert [odd[name] for name in names] == [None, None, "7", None, ["abc"]]


def test_parquet_without_its_library_is_refused_at_once(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(UserError, match="parquet extra"):
        load_object(BY_FORMAT["parquet"])(io.BytesIO())


@pytest.mark.parametrize("format", ["jsonl", "json", "csv", "xlsx", "parquet", "sitemap"])
def test_a_feed_may_be_compressed(tmp_path, format):
    rows = [full_row(content_hash="0")]
    with (tmp_path / "feed.gz").open("wb") as file:
        with PostProcessingManager([GzipPlugin], file, {}) as compressed:
            export(format, rows, compressed)
    data = gzip.decompress((tmp_path / "feed.gz").read_bytes())
    if format == "xlsx":  # it holds the time
        assert openpyxl.load_workbook(io.BytesIO(data)).active["A2"].value == A
    else:
        assert data == export(format, rows)


def locations(path):
    return [element.text for element in etree.parse(str(path)).iter("{*}loc")]


def test_a_sitemap_lists_the_indexable_pages():
    def page(name, **fields):
        return Row(A + name, content_hash="0", **fields)

    rows = [page("?b&c", indexability="indexable"), page("/no-audit"), Row(A + ".png")]
    rows += [page("1", indexability="canonicalised"), page("2", robots="noindex")]
    rows += [page("3", outcome="redirect"), page("4", internal=False), page("x" * 2048)]
    listed = etree.fromstring(export("sitemap", rows)).iter("{*}loc")
    assert [element.text for element in listed] == [A + "/no-audit", A + "?b&c"]


@pytest.mark.parametrize("limit, most", [("MOST_URLS", 2), ("MOST_BYTES", 310)])
def test_a_sitemap_is_split_at_the_limits(tmp_path, monkeypatch, limit, most):
    monkeypatch.setattr(sitemap, limit, most)
    urls = [f"{A}{number}" for number in range(3)]
    with (tmp_path / ".draft").open("wb") as file:
        file.target = tmp_path / "map.xml"
        export("sitemap", [Row(url, content_hash="0") for url in urls], file)
    assert locations(tmp_path / ".draft") == [f"http://example.com/map-{n}.xml" for n in (1, 2)]
    assert [locations(tmp_path / f"map-{n}.xml") for n in (1, 2)] == [urls[:2], urls[2:]]
