"""Two large crawls compared: `python -m benchmarks.diff ROWS`, in a scratch folder."""
import json
import resource
import sys
from pathlib import Path

from spiders_project.items import Link, Row
from spiders_project.storage.folder import RECORD, ROWS, new_record
from spiders_project.storage.rows import json_line

from .measure import OUT, SCRAPY, heading, line, run

_LINKS = 10  # on each page
_WRITE_FINDINGS = """
import pathlib, sys
from spiders_project.reports.audit import load_audit, write_findings
folder = pathlib.Path(sys.argv[1])
write_findings(load_audit(folder), folder / "findings.csv")
"""


def write_crawl(path: Path, size: int, is_edited: bool) -> None:
    """A tree of pages. The edit retitles one page in a hundred, and breaks one in a thousand."""
    with path.open("wb") as file:
        for number in range(size):
            url, parent = _url(number), _url((number - 1) // _LINKS) if number else None
            row = Row(url, status=200, final_url=url, internal=True, referrer=parent, depth=3)
            if is_edited and number % 1000 == 999:
                row.outcome, row.reason, row.status = "broken", "http-status", 404
            else:
                _fill(row, number, size, "New" if is_edited and number % 100 == 1 else "Fine")
            file.write(json_line(row))


def _fill(row: Row, number: int, size: int, adjective: str) -> None:
    row.title = row.h1 = f"{adjective} loose-leaf tea, number {number}"
    row.description = f"All about tea number {number}, its garden, its harvest and how to brew it."
    row.content_hash, row.text_hash = f"{number:064x}", f"{number:016x}"
    row.indexability, row.word_count, row.lang, row.markup = "indexable", 400, "en", {}
    row.encoding = row.declared_encoding = "utf-8"
    targets = [(number * _LINKS + nth) % size for nth in range(1, _LINKS + 1)]
    row.links = [
        Link(url=_url(each), kind="link", text=f"Tea {each}", title=None, nofollow=False)
        for each in targets
    ]


def _url(number: int) -> str:
    return f"https://shop.example/teas/{number}.html"


def main(size: int) -> None:
    for folder in Path("old"), Path("new"):
        folder.mkdir(exist_ok=True)
        write_crawl(folder / ROWS, size, is_edited=folder.name == "new")
        (folder / RECORD).write_text(
            json.dumps({**new_record("site", {}, False), "finished": True})
        )
    heading("Work", "Seconds", "MB", "CPU seconds")
    for name, command in {
        "The old crawl's findings": [sys.executable, "-c", _WRITE_FINDINGS, "old"],
        "The new crawl's findings": [sys.executable, "-c", _WRITE_FINDINGS, "new"],
        "`diff`": [*SCRAPY, "diff", "old", "new"],
    }.items():
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        cost = run(command)
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        line(name, *cost.cells(), f"{cpu:.1f}")
    print("\n" + (OUT / "stdout").read_text().partition("\n")[0])


if __name__ == "__main__":
    main(int(sys.argv[1]))
