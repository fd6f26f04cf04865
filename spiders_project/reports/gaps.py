"""What a crawl cut, skipped or could not see, as far as its record and its counts show."""
from typing import Iterator

from ..storage.folder import Record
from ..storage.tally import Tally
from ..web.text import counted


def gaps_in(record: Record | None, tally: Tally) -> Iterator[str]:
    if record:
        yield from _limits(record)
    for outcome in ("blocked", "skipped"):
        causes = [(cause, n) for (each, cause), n in tally.unknown.most_common() if each == outcome]
        if causes:
            total = counted(sum(n for _, n in causes), "URL")
            listed = ", ".join(f"{cause}: {n:,}" for cause, n in causes)
            yield f"Not checked: {total} {outcome} ({listed})."
    if tally.shells:
        yield (
            f"Not checked: what scripts add to {counted(tally.shells, 'empty page')}."
            " -a render=auto runs them."
        )
    if tally.incomplete:
        pages = counted(tally.incomplete, "page")
        yield f"Not checked: the rest of {pages} whose scripts asked for something in vain."
    if tally.unrendered:
        pages = counted(tally.unrendered, "page")
        yield f"Not checked: what scripts add to {pages} that could not be rendered."


def _limits(record: Record) -> Iterator[str]:
    arguments = record["arguments"]
    if not record["finished"]:
        yield "This crawl was stopped before it finished, so part of the site is missing."
    limits = [name for name in (*record["limited_by"], "include", "exclude") if name in arguments]
    if limits:
        named = " and ".join(f"{name}={arguments[name]}" for name in limits)
        yield f"This crawl was limited by {named}, so part of the site may be missing."
    if traps := record.get("traps"):
        more = f", and {len(traps) - 3:,} more" if len(traps) > 3 else ""
        yield f"URLs without end were cut as a trap: {', '.join(traps[:3])}{more}."
    if pages := record.get("nofollow_pages"):
        yield (
            f"Not checked: the links on {counted(pages, 'page')} marked nofollow."
            " -s ROBOTSTXT_OBEY=0 follows them."
        )
    if "check" in arguments:
        unchecked = "other sites" if arguments["check"] == "internal" else "assets and other sites"
        yield f"Links to {unchecked} were not checked."
    if record["spider"] == "folder":
        yield "No link was checked: folder only reads pages. check-links checks them."
