"""The XML inside an xlsx workbook, for what openpyxl cannot do without holding every cell."""
from typing import IO, Any, Iterator
from zipfile import ZipFile

from lxml import etree
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.xml.constants import SHEET_MAIN_NS

MAIN = f"{{{SHEET_MAIN_NS}}}"
Element = Any


class SheetXml:
    """Gives the rows one at a time. After that, `root` has all the rest of the sheet."""

    def __init__(self, xml: IO[bytes]) -> None:
        self._parser = etree.iterparse(xml, tag=f"{MAIN}row", resolve_entities=False)

    def rows(self) -> Iterator[tuple[int, Element]]:
        number = 0
        for _, row in self._parser:
            number = int(float(row.get("r", number + 1)))
            yield number, row
            row.clear()
            if (earlier := row.getprevious()) is not None:
                row.getparent().remove(earlier)

    @property
    def root(self) -> Element:
        return self._parser.root


def column_of(cell: Element) -> int:
    """From 0. A cell need not say where it is."""
    place = cell.get("r")
    return int(coordinate_to_tuple(place)[1] - 1 if place else cell.getparent().index(cell))


def relationships(archive: ZipFile, part: str) -> list[Any]:
    """What a part refers to: hyperlinks' targets, and other parts."""
    path = get_rels_path(part)
    return list(get_dependents(archive, path).Relationship) if path in archive.namelist() else []
