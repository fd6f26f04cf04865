"""`scrapy search`: ranked hits from a crawl folder."""
import json
import sqlite3
import sys
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.exceptions import UsageError

from ..errors import UserError
from ..web.text import for_terminal
from ._shell import ReadingCommand, plain_errors

if TYPE_CHECKING:
    from ..search.index import Hit


class Command(ReadingCommand):
    def syntax(self) -> str:
        return "DIR QUERY [--images] [--json] [--limit N]"

    def short_desc(self) -> str:
        return "Search the pages or images of a crawl folder"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--images", action="store_true", help="find images by their alt text")
        parser.add_argument("--json", action="store_true", help="print a JSON line for each hit")
        parser.add_argument("--limit", type=int, default=20, metavar="N", help="most hits (20)")

    def run(self, args: list[str], opts: Namespace) -> None:
        if len(args) < 2 or opts.limit < 1:
            raise UsageError(
                "Give a crawl folder, a query and a --limit from 1 up.", print_help=False
            )
        with plain_errors(self):
            try:
                self._search(Path(args[0]), " ".join(args[1:]), opts)
            except sqlite3.Error as error:
                raise UserError(f"The search index in {args[0]} cannot be used: {error}.") from None

    def _search(self, folder: Path, query: str, opts: Namespace) -> None:
        from ..search import index
        from ..storage.folder import ARCHIVE, ROWS, read_record

        if not (folder / ROWS).is_file():
            raise UserError(f"{folder} is not a crawl folder: it has no {ROWS}.")
        record = read_record(folder)
        has_text = (folder / ARCHIVE).exists() or (record and "text" in record["arguments"])
        if not has_text and not opts.images:
            _note(
                "This crawl has no archive, so only titles, descriptions, main headings"
                " and link texts are searched. Crawl with text=true or archive=true for the rest."
            )
        if not index.is_fresh(folder):
            from ..search.building import build  # a query need not wait for the parser to load

            _note("Building the search index…")
            build(folder, _Progress().show)
            _note("The index is ready.")
        hits = index.search(folder, query, opts.images, opts.limit + 1)
        for hit in hits[: opts.limit]:
            print(_as_json(hit) if opts.json else _as_text(hit))
        if not hits:
            _note("Nothing was found.")
        elif len(hits) > opts.limit:
            _note(f"These are the best {opts.limit}; --limit shows more.")


class _Progress:
    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._shown_at = time.monotonic()

    def show(self, line: str) -> None:
        if time.monotonic() - self._shown_at > (0.1 if self._live else 5):
            self._shown_at = time.monotonic()
            _note(line, end="\r" if self._live else "\n")


def _note(line: str, end: str = "\n") -> None:
    print("\x1b[K" * sys.stderr.isatty() + line, end=end, file=sys.stderr, flush=True)


def _as_json(hit: "Hit") -> str:
    fields = {"url": hit.url, "title": hit.title, "snippet": hit.snippet.text}
    return json.dumps({**fields, "page": hit.page} if hit.page else fields, ensure_ascii=False)


def _as_text(hit: "Hit") -> str:
    before, after = ("\x1b[1;33m", "\x1b[0m") if sys.stdout.isatty() else ("[", "]")
    snippet = for_terminal(hit.snippet.text)
    for start, end in reversed(hit.snippet.marks):
        snippet = snippet[:start] + before + snippet[start:end] + after + snippet[end:]
    if hit.page:
        return f"{snippet}\n  {for_terminal(hit.url)}\n  on {for_terminal(hit.page)}\n"
    lines = [for_terminal(hit.title or "(untitled)"), for_terminal(hit.url), snippet]
    return "\n  ".join(filter(None, lines)) + "\n"
