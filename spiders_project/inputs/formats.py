"""Tells a file's format, by its name or else by its content, and reads it as that format."""
import logging
import re
from typing import Callable, Iterator

from ..arguments import Arguments
from ..errors import UserError
from ..web.text import for_terminal
from .cells import ONE_COLUMN, sheet_of, text_sheet
from .documents import Unparsable, html_urls, json_urls, markdown_urls, xml_urls
from .mail import is_mail, mail_lines
from .plaintext import find_urls, is_host_line
from .sheets import Sheet
from .source import Source
from .values import starts_as_url, trimmed, urls_in_list_line

logger = logging.getLogger(__name__)

Reader = Callable[[Source], Iterator[str]]

_TABLE_ENDINGS = (".csv", ".tsv", ".tab")
_BY_ENDING: dict[str, Reader] = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson", ".jl", ".har"), json_urls),
    **dict.fromkeys((".html", ".htm", ".xhtml"), html_urls),
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd"), markdown_urls),
    **dict.fromkeys((".xml", ".rss", ".atom", ".opml"), xml_urls),
}
_BY_START: dict[str, Reader] = {
    r'\{\s*"|\[\s*["\[{]': json_urls,
    r"(?i)(?:<\?xml[^>]*>\s*)?<(?:!doctype (?:html|netscape)|html|head|body)\b": html_urls,
    r"<(?:\?xml|urlset|sitemapindex|rss|feed)\b": xml_urls,
}
_MOST_TITLE_LINES = 5


def sheets_of(source: Source, arguments: Arguments) -> list[Sheet] | None:
    """None for what is no table. A list is a table of one column, if the arguments need one."""
    if source.is_workbook:
        from .workbook import workbook_sheets  # openpyxl is slow to load

        return workbook_sheets(source)
    if _reader_of(source) or is_mail(source.first_lines):
        return None
    names = {name.casefold() for name in (arguments.url_column, arguments.expect) if name}
    is_named_table = source.suffix in _TABLE_ENDINGS
    needs_table = bool(names or arguments.annotate)
    is_list = _is_list(source.first_lines, is_expected=True)
    if sheet := text_sheet(source, is_named_table or bool(names), names):
        return [sheet]
    return [sheet_of(source, ONE_COLUMN)] if is_named_table or (needs_table and is_list) else None


def is_json(source: Source) -> bool:
    return not source.is_workbook and _reader_of(source) is json_urls


def urls_in_text(source: Source, key: str | None = None) -> Iterator[str]:
    """Of anything but a table. `key` is for JSON."""
    if reader := _reader_of(source):
        try:
            yield from json_urls(source, key) if key else reader(source)
            return
        except Unparsable as error:
            if key or source.suffix in _BY_ENDING:
                raise UserError(
                    f"{source.name} {error}. To search it as prose, end its name in .txt."
                ) from None
            logger.warning("%s %s, so it is searched as prose.", source.name, error)
    yield from _urls_in_prose(source)


def _urls_in_prose(source: Source) -> Iterator[str]:
    if is_mail(source.first_lines):
        return find_urls(mail_lines(source.lines()))
    return _urls_in_list(source) if _is_list(source.first_lines) else find_urls(source.lines())


def _reader_of(source: Source) -> Reader | None:
    if source.suffix in _BY_ENDING or source.suffix in _TABLE_ENDINGS:
        return _BY_ENDING.get(source.suffix)
    start = "\n".join(line[:1000] for line in source.first_lines[:20]).lstrip()
    return next((reader for mark, reader in _BY_START.items() if re.match(mark, start)), None)


def _is_list(lines: list[str], is_expected: bool = False) -> bool:
    """Whether nearly every line is a URL, after a title at most."""
    entries = [trimmed(line) for line in lines if trimmed(line)[:1] not in ("", "#")]
    are_urls = [starts_as_url(entry) or is_host_line(entry[:2000], False) for entry in entries]
    title_lines = are_urls.index(True) if True in are_urls else len(are_urls)
    rest = are_urls[title_lines:]
    is_enough = len(rest) > 1 or (len(rest) == 1 and (is_expected or not title_lines))
    return is_enough and title_lines <= _MOST_TITLE_LINES and sum(rest) >= 0.7 * len(rest)


def _urls_in_list(source: Source) -> Iterator[str]:
    doubtful, example = 0, ""
    for line in source.lines():
        # Lists are cut from HTML and from code.
        entry = trimmed(line).rstrip(",;").replace("&amp;", "&")
        urls = urls_in_list_line(entry)
        yield from urls
        if not urls and is_host_line(entry[:2000], may_name_file=False):
            doubtful, example = doubtful + 1, example or entry
    if doubtful:
        logger.warning(
            "Lines that look like a file's name, such as %s, are left out: %d."
            " If one is a host, write http:// before it.",
            for_terminal(example),
            doubtful,
        )
