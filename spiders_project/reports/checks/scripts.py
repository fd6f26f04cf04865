"""Findings about what a page's scripts did, in a crawl with `render`."""
from typing import Iterator

from ...items import Row
from ..census import Census
from ..findings import Case, by_template, finding


def _rendered(census: Census) -> Iterator[tuple[Row, dict[str, str]]]:
    return ((page, page.scripts) for page in census.pages if page.scripts)


@finding(
    "warning",
    "Uncaught script errors",
    "The script stopped at this error, so part of the page may not work. Open the page with the"
    " browser's console to find the line.",
)
def script_error(census: Census) -> Iterator[Case]:
    # An error may follow from a file that the crawl itself kept from the page.
    cases = [
        Case(page.url, scripts["errors"])
        for page, scripts in _rendered(census)
        if "errors" in scripts and "not_loaded" not in scripts
    ]
    return by_template(census, cases)


@finding(
    "warning",
    "Canonicals or robots directives that scripts change",
    "A search engine may act on the served one, and never run the script. Serve the one you mean.",
)
def directive_changed_by_script(census: Census) -> Iterator[Case]:
    cases = [
        Case(
            page.url,
            f"Scripts change {name} from “{scripts[name]}”"
            if scripts[name]
            else f"Only scripts set {name}",
        )
        for page, scripts in _rendered(census)
        for name in ("canonical", "robots")
        if name in scripts
    ]
    return by_template(census, cases)


@finding(
    "notice",
    "Titles that scripts change",
    "Link previews and some search engines run no scripts, and show the served title. Serve each"
    " page with its own.",
)
def title_changed_by_script(census: Census) -> Iterator[Case]:
    cases = [
        Case(page.url, f"Served as “{scripts['title']}”")
        for page, scripts in _rendered(census)
        if "title" in scripts
    ]
    return by_template(census, cases)


@finding(
    "notice",
    "Pages that were not rendered whole",
    "Their rows may lack what scripts add. Open each in a browser, and see what fails to load.",
)
def not_rendered(census: Census) -> Iterator[Case]:
    cases = [
        Case(page.url, scripts.get("failure") or f"Not loaded: {scripts['not_loaded']}")
        for page, scripts in _rendered(census)
        if "failure" in scripts or "not_loaded" in scripts
    ]
    return by_template(census, cases)
