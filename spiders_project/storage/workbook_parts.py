"""The XML inside an xlsx workbook, for what openpyxl cannot do without holding every cell."""
from posixpath import dirname, join, normpath
from typing import IO, Any, Iterator
from zipfile import ZipFile

from lxml import etree
from openpyxl.packaging.relationship import get_rels_path
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.xml.constants import SHEET_MAIN_NS

MAIN = f"{{{SHEET_MAIN_NS}}}"
ROW = f"{MAIN}row"
Element = Any


class SheetXml:
    """Gives elements one at a time, and drops them. Then `root` has the rest of the sheet."""

    def __init__(self, xml: IO[bytes], *tags: str) -> None:
        self._parser = etree.iterparse(xml, tag=(ROW, *tags), resolve_entities=False)

    def __iter__(self) -> Iterator[tuple[int, Element]]:
        """The rows and the elements of `tags`, each with the number of the latest row."""
        number = 0
        for _, element in self._parser:
            if element.tag == ROW:
                number = int(float(element.get("r", number + 1)))
            yield number, element
            _drop(element)

    @property
    def root(self) -> Element:
        return self._parser.root


def column_of(cell: Element) -> int:
    """From 0. A cell need not say where it is."""
    place = cell.get("r")
    return int(coordinate_to_tuple(place)[1] - 1 if place else cell.getparent().index(cell))


def related(archive: ZipFile, part: str, kind: str) -> dict[str, str]:
    """What a part refers to, by id: each `hyperlink`'s URL, or each `table`'s part."""
    targets = {}
    if (path := get_rels_path(part)) in archive.namelist():
        with archive.open(path) as xml:
            for _, each in etree.iterparse(xml, tag="{*}Relationship", resolve_entities=False):
                if each.get("Type", "").endswith(f"/{kind}"):
                    target = each.get("Target", "")
                    if each.get("TargetMode") != "External":
                        target = normpath(join(dirname(part), target)).lstrip("/")
                    targets[each.get("Id")] = target
                _drop(each)
    return targets


def _drop(element: Element) -> None:
    element.clear()
    if (earlier := element.getprevious()) is not None and earlier.tag == element.tag:
        element.getparent().remove(earlier)
