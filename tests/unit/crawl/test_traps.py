"""Traps, judged on sites that exist only as functions."""
from collections import deque

from hypothesis import given, settings
from hypothesis import strategies as st

from spiders_project.crawl.traps import Traps
from spiders_project.items import Row
from spiders_project.visits import Visit

HOME = "http://a.test"


def crawl(site, most=3000):
    """`site` gives a path's text and links. Returns the paths reached and the patterns cut."""
    traps, queue, seen = Traps(), deque([Visit(HOME + "/")]), {HOME + "/"}
    while queue:
        assert len(seen) < most, "it does not end"
        visit = queue.popleft()
        text, paths = site(visit.url.removeprefix(HOME))
        links = [{"url": HOME + path, "kind": "a", "text": "More"} for path in paths]
        row = Row(visit.url, title=text, content_hash=text, text_hash=text, links=links)
        onward = [Visit(link["url"], distance=visit.distance.after_click()) for link in links]
        if traps.observe(visit, row):
            onward = traps.without_traps(visit, row, onward)
        for each in onward:
            if each.url not in seen:
                seen.add(each.url)
                queue.append(each)
    return {url.removeprefix(HOME) for url in seen}, traps.patterns(seen)


def number_in(path):
    return int(path.partition("=")[2] or 0)


@settings(max_examples=50)
@given(st.lists(st.lists(st.integers(0, 59), max_size=4), min_size=60, max_size=60))
def test_distinct_pages_are_never_cut(links):
    def site(path):
        number = number_in(path)
        return path, [f"/?id={each}" for each in (*links[number], min(number + 1, 59))]

    paths, patterns = crawl(site)
    assert paths >= {f"/?id={number}" for number in range(1, 60)} and not patterns


def test_pages_past_the_end_of_a_list_are_cut_and_their_other_links_are_not():
    def site(path):
        number = number_in(path)
        if not path.startswith("/?") and path != "/":
            return path, []
        entry = f"/entry-{number}" if number < 30 else "/help"
        return f"Page {min(number, 30)}", [f"/?page={number + 1}", entry]

    paths, patterns = crawl(site, most=100)
    assert {"/entry-29", "/help"} <= paths and patterns == [f"{HOME}/?page=*"]


def test_each_filter_and_pair_of_filters_is_crawled_before_the_cut():
    offers = [f"{name}={value}" for name in "abcde" for value in "123"]

    def site(path):
        chosen = set(filter(None, path[2:].split("&")))
        return path, ["/?" + "&".join(sorted({*chosen, offer})) for offer in offers]

    paths, patterns = crawl(site)
    assert {"/?e=3", "/?a=1&e=3"} <= paths and len(patterns) == 1
