"""A crawl on disk, as rows and as DataFrames."""
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Iterator, get_args

from ..errors import UserError, optional_library
from ..items import Row, Time
from ..storage.folder import ROWS, read_record
from ..storage.rows import read_rows

if TYPE_CHECKING:
    from ..reports.audit import Audit


class Crawl:
    """Nothing is read until it is asked for. The DataFrames need the pandas extra."""

    def __init__(self, rows: Path) -> None:
        self._rows = rows
        self._record = read_record(rows.parent) if rows.name == ROWS else None
        self.folder: Path | None = rows.parent if self._record else None

    def __repr__(self) -> str:
        state = {True: ", finished", False: ", unfinished", None: ""}[self.finished]
        return f"<Crawl {self.folder or self._rows}{state}>"

    @property
    def finished(self) -> bool | None:
        """None for a bare feed, which does not say."""
        return bool(self._record["finished"]) if self._record else None

    def rows(self) -> Iterator[Row]:
        """One at a time. Read a field as `row.title` or `row["title"]`."""
        return read_rows(self._rows)

    @cached_property
    def pages(self) -> Any:
        """A line for each URL."""
        return self._frame("pages")

    @cached_property
    def links(self) -> Any:
        """A line for each link, with its target's outcome."""
        return self._frame("links")

    @cached_property
    def images(self) -> Any:
        return self._frame("images")

    @cached_property
    def findings(self) -> Any:
        """A line for each finding, URL and referring page."""
        return self._frame("findings")

    @cached_property
    def _audit(self) -> "Audit":
        from ..reports.audit import load_audit

        return load_audit(self._rows)

    def _frame(self, name: str) -> Any:
        pandas = optional_library("pandas", "pandas", "A DataFrame")
        from ..reports.tables import table_of

        columns, lines = table_of(self._audit, name)
        frame = pandas.DataFrame(list(lines), columns=[each.name for each in columns], dtype=object)
        for column in columns:
            frame[column.name] = _typed(pandas, frame[column.name], column.type)
        return frame


def load(path: str | os.PathLike[str]) -> Crawl:
    """Opens a crawl folder or a JSON feed."""
    path = Path(path).expanduser().absolute()
    rows = path / ROWS if path.is_dir() else path
    if not rows.is_file():
        raise UserError(f"{path} is neither a crawl folder nor a file of rows.")
    return Crawl(rows)


def _typed(pandas: Any, values: Any, kind: Any) -> Any:
    """Nullable types, so that a status stays a whole number where some are missing."""
    if type(None) in get_args(kind):
        kind = get_args(kind)[0]
    if kind == Time:
        return pandas.to_datetime(values, utc=True, errors="coerce")
    dtype = {int: "Int64", float: "float64", bool: "boolean"}.get(kind)
    return values.astype(dtype, errors="ignore") if dtype else values
