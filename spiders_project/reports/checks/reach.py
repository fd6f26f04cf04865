"""Findings about how easily a page is reached by clicking."""
from typing import Iterator

from ...web.robots import has_directive
from ..census import Census
from ..findings import Case, by_template, finding
from ..link_graph import CLICKS
from ..selection import first_page, is_home

DEEPEST = 5


def _saw_every_link(census: Census) -> bool:
    record = census.record
    if record is None:
        return True
    return record["finished"] and not {"depth", "max_pages", "trap"} & set(record["limited_by"])


@finding(
    "warning",
    "Sitemap pages that nothing links to",
    "Visitors cannot find these by clicking. Link to them, or take them out of the sitemap.",
)
def orphan(census: Census) -> Iterator[Case]:
    listed = [page for page in census.pages if page.in_sitemap]
    if not listed or not _saw_every_link(census):
        return
    # A start page needs no link, unless the crawl started from the whole sitemap or a folder.
    all_are_starts = len(listed) > 1 and all(page.depth == 0 for page in listed)
    # A page with a depth of a click or more was reached by one.
    for page in (page for page in listed if not page.depth):
        if page.url not in census.selection.judged_urls:
            continue
        needs_link = page.depth != 0 or all_are_starts and not is_home(page.url)
        if needs_link and not census.inlinks[page.url]:
            yield Case(page.url)
        elif page.depth is None and not census.has_unfollowed_links:
            yield Case(page.url, "Linked only from pages that no link reaches either")


@finding(
    "notice",
    f"Pages over {DEEPEST} clicks deep",
    "Few visitors get this far, and search engines come seldom. Link to them from higher up.",
)
def deep_page(census: Census) -> Iterator[Case]:
    cases = (
        Case(page.url, f"{page.depth} clicks from the start")
        for page in census.indexable
        if (page.depth or 0) > DEEPEST and first_page(page.url) == page.url
    )
    return by_template(census, cases, summary=f"Over {DEEPEST} clicks from the start")


@finding(
    "notice",
    "Pages reached only by nofollow links",
    "Search engines may never get to these. Drop the nofollow, or mark the page noindex.",
)
def nofollow_only(census: Census) -> Iterator[Case]:
    closed = {page.url for page in census.pages if has_directive(page.robots, "nofollow")}
    wanted = {page.url for page in census.indexable if page.depth != 0 and page.internal}
    unreached = {each.url for each in census.graph.references if each.nofollow}
    unreached.update(each.url for page in closed for each in census.graph.of(page))
    unreached &= wanted
    if not unreached or not _saw_every_link(census):
        return
    for page, targets in census.targets(lambda link: link.kind in CLICKS and not link.nofollow):
        if page not in closed:
            unreached -= targets
    sources = census.graph.sources(lambda link: link.url in unreached and link.kind in CLICKS)
    yield from (Case(url, sources=each) for url, each in sources.items())
