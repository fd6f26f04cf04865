"""The sheets of an xlsx workbook, with the hyperlinks of their cells."""
import re
import warnings
from collections import defaultdict
from contextlib import contextmanager
from functools import partial
from typing import Any, Iterator
from zipfile import ZipFile

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._read_only import ReadOnlyWorksheet
from openpyxl.xml.constants import REL_NS

from ..errors import UserError
from ..storage.workbook import MOST_ROWS
from ..storage.workbook_parts import MAIN, ROW, SheetXml, column_of, related
from .sheets import Line, Sheet
from .source import Source

_HYPERLINK = re.compile(r'\s*HYPERLINK\(\s*"((?:[^"]|"")*)"\s*[,;)]', re.I)

Links = dict[int, dict[int, str]]  # by row and column


def workbook_sheets(source: Source) -> list[Sheet]:
    """A formula counts as the value that was saved with it."""
    # They tell of formatting that openpyxl would lose if it saved the workbook.
    warnings.filterwarnings("ignore", module=r"openpyxl\.")
    with _understood(source):
        reader = ExcelReader(source.rewound(), read_only=True, data_only=True, keep_links=False)
        # Only the steps that cells need: the whole would load every hyperlink as an object.
        reader.read_manifest()
        reader.read_strings()
        reader.read_workbook()
        apply_stylesheet(reader.archive, reader.wb)  # it tells dates from numbers
        sheets = []
        for listed, relation in reader.parser.find_sheets():
            if relation.Type.endswith("/worksheet"):
                name, part = listed.name, relation.target
                sheet = ReadOnlyWorksheet(reader.wb, name, part, reader.shared_strings)
                sheet.reset_dimensions()  # some programs state them wrongly
                lines = partial(_lines, source, sheet, *_survey(reader.archive, part))
                sheets.append(Sheet(name, lines, part=part))
        if not sheets:
            raise ValueError("no sheet was found")
    return sheets


@contextmanager
def _understood(source: Source) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl raises whatever a damaged part leads to
        raise UserError(
            f"{source.name} cannot be read as a workbook ({str(error):.80})."
            " Open it and save it again as .xlsx."
        ) from None


def _lines(source: Source, sheet: Any, height: int, width: int, links: Links) -> Iterator[Line]:
    with _understood(source):
        for number, values in zip(range(1, height + 1), sheet.iter_rows(values_only=True)):
            cells = [
                unescape(value) if type(value) is str and "_x" in value else value
                for value in values[:width]
            ]
            yield Line(number, cells, links.get(number, {}))


def _survey(archive: ZipFile, part: str) -> tuple[int, int, Links]:
    """How far the filled cells reach, and their hyperlinks, which openpyxl does not stream."""
    height = width = 0
    links: Links = defaultdict(dict)
    targets = related(archive, part, "hyperlink")
    with archive.open(part) as file:
        for number, element in SheetXml(file, f"{MAIN}hyperlink"):
            if number > MOST_ROWS:
                raise ValueError(f"a sheet has over {MOST_ROWS:,} rows")
            if element.tag == ROW:
                last = next((cell for cell in reversed(element) if len(cell)), None)
                if last is not None:
                    height, width = max(height, number), max(width, column_of(last) + 1)
                for formula in element.iter(f"{MAIN}f"):
                    if found := _HYPERLINK.match(formula.text or ""):
                        links[number][column_of(formula.getparent())] = found[1].replace('""', '"')
            elif target := targets.get(element.get(f"{{{REL_NS}}}id")):
                left, top, _, bottom = range_boundaries(element.get("ref"))
                for linked in range(top or 1, min(bottom or height, height) + 1):
                    links[linked][(left or 1) - 1] = target
    return height, width, links
