"""Copies a workbook with more columns. All else stays as it was: formulas, formats and charts."""
import re
import shutil
from tempfile import TemporaryFile
from typing import IO, Any, Iterator, Mapping, NamedTuple, Sequence
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree
from openpyxl.utils.cell import get_column_letter, range_boundaries

from .tables import within_cell_limit
from .workbook_parts import MAIN, Element, SheetXml, column_of, related

# What XML cannot hold is written as _x0000_, and so text of that form needs an escape itself.
_NEEDS_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ROWS_GO_HERE = "sitecensus-rows"


class NewColumns(NamedTuple):
    start: int  # from 0, and right of every filled cell
    names: Sequence[str]
    widths: Sequence[int]
    heading_row: int | None
    rows: Iterator[tuple[int, Sequence[Any]]]  # by number, in order, the headings among them

    @property
    def end(self) -> int:
        return self.start + len(self.names)


def copy_workbook(original: IO[bytes], copy: IO[bytes], by_part: Mapping[str, NewColumns]) -> None:
    source = ZipFile(original)
    tables = {
        table: columns
        for part, columns in by_part.items()
        for table in related(source, part, "table").values()
    }
    with ZipFile(copy, "w", ZIP_DEFLATED) as target:
        for name in dict.fromkeys(source.namelist()):
            with source.open(name) as old, target.open(name, "w") as new:
                if name in by_part:
                    _copy_sheet(old, new, by_part[name])
                elif name in tables:
                    table = etree.parse(old, etree.XMLParser(resolve_entities=False)).getroot()
                    _widen_table(table, tables[name])
                    new.write(_document(table))
                else:
                    shutil.copyfileobj(old, new)


def _copy_sheet(old: IO[bytes], new: IO[bytes], columns: NewColumns) -> None:
    xml = SheetXml(old)
    with TemporaryFile() as rows:
        due, values = next(columns.rows, (None, ()))
        for number, row in xml:
            if number == due:
                _add_cells(row, number, values, columns)
                due, values = next(columns.rows, (None, ()))
            rows.write(_without_namespaces(row))
        data = xml.root.find(f"{MAIN}sheetData")
        data.clear()
        data.append(marker := etree.Comment(_ROWS_GO_HERE))
        _set_widths(data, columns)
        # A filter that left out the new columns would sort the rows away from their results.
        for name in ("dimension", "autoFilter"):
            _widen(xml.root.find(MAIN + name), columns)
        before, _, after = _document(xml.root).partition(etree.tostring(marker))
        new.write(before)
        rows.seek(0)
        shutil.copyfileobj(rows, new)
        new.write(after)


def _add_cells(row: Element, number: int, values: Sequence[Any], columns: NewColumns) -> None:
    row.attrib.pop("spans", None)
    # Cells this far right are empty, but may have a format.
    beyond = []
    while len(row) and (column := column_of(row[-1])) >= columns.start:
        beyond += [row[-1]] if column >= columns.end else []
        del row[-1]
    style = row[-1].get("s") if number == columns.heading_row and len(row) else None
    for column, value in enumerate(values, columns.start + 1):
        if value is None:
            continue
        cell = etree.SubElement(row, f"{MAIN}c", r=f"{get_column_letter(column)}{number}")
        if style:
            cell.set("s", style)
        if isinstance(value, str):
            cell.set("t", "inlineStr")
            text = etree.SubElement(etree.SubElement(cell, f"{MAIN}is"), f"{MAIN}t")
            text.text = _NEEDS_ESCAPE.sub(_escape, within_cell_limit(value))
        else:
            cell.set("t", "b" if isinstance(value, bool) else "n")
            etree.SubElement(cell, f"{MAIN}v").text = str(int(value))
    row.extend(cell for cell in reversed(beyond) if cell.get("r"))


def _escape(character: re.Match[str]) -> str:
    return f"_x{ord(character[0]):04X}_"


def _without_namespaces(row: Element) -> bytes:
    """lxml would declare those of the sheet again on every row."""
    text: bytes = etree.tostring(row, encoding="utf-8", with_tail=False)
    for prefix, uri in row.getparent().nsmap.items():
        name = f"xmlns:{prefix}" if prefix else "xmlns"
        text = text.replace(f' {name}="{uri}"'.encode(), b"", 1)
    return text


def _set_widths(data: Element, columns: NewColumns) -> None:
    """A range that covers the new columns, and may hide them, is cut in two around them."""
    listed = data.getparent().find(f"{MAIN}cols")
    if listed is None:
        data.addprevious(listed := data.makeelement(f"{MAIN}cols"))
    ranges = []
    for old in listed.iter(f"{MAIN}col"):
        first, last = int(old.get("min")), int(old.get("max"))
        for low, high in (first, min(last, columns.start)), (max(first, columns.end + 1), last):
            if low <= high:
                ranges.append((low, high, dict(old.attrib)))
    for column, width in enumerate(columns.widths, columns.start + 1):
        ranges.append((column, column, {"width": str(width), "customWidth": "1"}))
    listed.clear()
    for low, high, rest in sorted(ranges, key=lambda each: each[0]):
        etree.SubElement(listed, f"{MAIN}col", {**rest, "min": str(low), "max": str(high)})


def _widen(element: Element | None, columns: NewColumns) -> None:
    if element is not None and element.get("ref"):
        left, top, right, bottom = range_boundaries(element.get("ref"))
        if left and top and columns.start <= right < columns.end:
            corners = get_column_letter(left), top, get_column_letter(columns.end), bottom
            element.set("ref", "{}{}:{}{}".format(*corners))


def _widen_table(table: Element, columns: NewColumns) -> None:
    """A range that is formatted as a table, if the new columns carry it on."""
    _, top, right, _ = range_boundaries(table.get("ref"))
    listed = table.find(f"{MAIN}tableColumns")
    taken = {column.get("name").casefold() for column in listed}
    is_plain = (
        table.get("tableType", "worksheet") == "worksheet" and table.get("headerRowCount") != "0"
    )
    if (
        is_plain
        and (top, right) == (columns.heading_row, columns.start)
        and taken.isdisjoint(columns.names)
    ):
        last_id = max(int(column.get("id")) for column in listed)
        for number, name in enumerate(columns.names, last_id + 1):
            etree.SubElement(listed, f"{MAIN}tableColumn", id=str(number), name=name)
        listed.set("count", str(len(listed)))
        _widen(table, columns)
        _widen(table.find(f"{MAIN}autoFilter"), columns)


def _document(root: Element) -> bytes:
    return bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True))
