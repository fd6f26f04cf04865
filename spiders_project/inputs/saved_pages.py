"""A tree of saved HTML files."""
import os
import re
from pathlib import Path
from typing import Iterator
from urllib.parse import quote

from ..items import Exchange, Fault, FaultError, Row, now, timestamp
from ..web.http.body import Body
from ..web.http.media import SNIFFED_BYTES, starts_like_page
from ..web.http.verdict import set_fault

# wget keeps a URL's query in the file's name.
_PAGE_NAME = re.compile(r".*\.[sx]?html?(?:[?@].*)?", re.I | re.S)
_MAYBE_PAGE_NAME = re.compile(r"[^.]*|.*\.(?:php|aspx?|jsp|cgi)(?:[?@].*)?", re.I | re.S)


def page_paths(root: Path) -> Iterator[Path]:
    """The pages in order of name, and any folder that cannot be listed."""
    if not root.is_dir():
        yield root
        return
    failures: list[OSError] = []
    for folder, folders, names in os.walk(root, onerror=failures.append):
        folders.sort()
        for name in sorted(names):
            if name.startswith("._"):  # macOS keeps a file's attributes under such a name
                continue
            path = Path(folder, name)
            if _PAGE_NAME.fullmatch(name) or (_MAYBE_PAGE_NAME.fullmatch(name) and _is_html(path)):
                yield path
    yield from (Path(failure.filename) for failure in failures)


def saved_row(path: Path, limit: int) -> tuple[Row, Exchange | None]:
    """A file's row before its page is read, and the exchange that holds the page."""
    url = "file://" + quote(os.fsencode(path), safe="/!$&'()*+,:;=@[]|")  # as links to it resolve
    media_type = "application/xhtml+xml" if path.suffix.lower() == ".xhtml" else "text/html"
    row = Row(url, final_url=url, internal=True, fetched_at=now())
    exchange = Exchange(url, headers={"content-type": [media_type]})
    try:
        facts = path.stat()
        if not path.is_file():  # reading a pipe would never end
            raise FaultError("unreadable", "It is neither a file nor a folder that can be listed.")
        row.size, row.last_modified = facts.st_size, timestamp(int(facts.st_mtime))
        body = Body(exchange, limit)
        body.expect(facts.st_size)
        body.add(path.read_bytes())
        exchange.body = body.finish()
        if exchange.body is None:
            raise FaultError("unreadable", "The file is not HTML.")
    except OSError as error:
        set_fault(row, Fault("unreadable", f"The file cannot be read ({error.strerror})."))
    except FaultError as error:
        set_fault(row, error.fault)
    else:
        row.content_type = media_type
    return row, None if row.reason else exchange


def _is_html(path: Path) -> bool:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return starts_like_page(Exchange(""), file.read(SNIFFED_BYTES))
