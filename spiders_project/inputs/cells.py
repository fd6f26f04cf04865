"""Tables saved as text, whatever their separator."""
import csv
from typing import Iterable, Iterator


def cells(lines: Iterable[str], separator: str) -> Iterator[str]:
    """A table's cells, to be searched each as a line of its own."""
    for line in lines:
        # A line at a time: a stray quote must not swallow the rows after it.
        fits = len(line) < csv.field_size_limit()
        line = line.replace("\0", " ")
        yield from next(csv.reader([line], delimiter=separator), ()) if fits else [line]


def table_separator(lines: list[str], named_csv: bool) -> str | None:
    """The separator, if these first lines of a file are a table."""
    rows = [line for line in lines if line.strip()]
    with_urls = [row for row in rows if "://" in row] or rows
    tabbed = sum("\t" in row.strip() for row in with_urls)
    if 2 * tabbed > len(with_urls):
        return "\t"
    likely = []
    for separator in ",;|":
        table = {row: list(cells([row], separator)) for row in rows}
        counts = [len(table[row]) for row in with_urls]
        if 2 * sum(count > 1 for count in counts) <= len(counts):
            continue
        heading = any("://" not in row and len(table[row]) == counts[0] for row in rows)
        as_in_prose = any(cell.startswith(" ") for row in rows for cell in table[row][1:])
        if heading and (named_csv or (len(set(counts)) == 1 and not as_in_prose)):
            return separator
        likely.append(separator)
    if named_csv and (likely or any(row.startswith('"') for row in rows)):
        return next(iter(likely), ",")
    return "\t" if tabbed else None
