"""Crawls that download only what changed since an earlier one."""
import json
import random
from hashlib import md5

import pytest

from ..running import TIMINGS, Rows
from ..servers import failing, head, html, moved, page, reply

MAY_DIFFER = (*TIMINGS, "unchanged")


def tagged(body, content_type="text/html; charset=utf-8", **headers):
    etag = f'W/"{md5(body.encode()).hexdigest()}"'

    def answer(seen):
        if seen.headers.get("if-none-match") == etag:
            return head(304, etag=etag, **headers)
        return reply(body, content_type=content_type, etag=etag, **headers)(seen)

    return answer


def random_route(chance):
    links = [f"/{chance.randrange(60)}{chance.choice(['', '', '#top', '#x'])}" for _ in range(4)]
    top = f"<link rel=stylesheet href=/{chance.randrange(3)}.css>"
    body = html(
        chance.random(), *links, top=top, body=f"<img src=/{chance.randrange(70)}><h1 id=x>"
    )
    others = [failing(404), moved(links[0]), reply(body), tagged("%PDF", "application/pdf")]
    return chance.choice([tagged(body)] * 10 + others + [tagged(body, x_robots_tag="nofollow")])


def contents(folder):
    return {path: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("seed", range(3))
def test_since_gives_the_rows_of_a_full_crawl_after_random_edits(scrapy, serve, seed):
    chance = random.Random(seed)
    site = serve({f"/{number}": random_route(chance) for number in range(60)})
    site.routes["/"] = tagged(html("Home", *range(5)))
    site.routes.update({f"/{n}.css": tagged(f"a{{b:url({n}.png)}}", "text/css") for n in range(3)})
    scrapy.site(site, out="week0")
    for week in 1, 2:
        site.routes.update({f"/{n}": random_route(chance) for n in chance.sample(range(60), 12)})
        earlier = contents(scrapy.folder / f"week{week - 1}")
        rows = scrapy.site(site, since=f"week{week - 1}", out=f"week{week}")
        assert rows.without(*MAY_DIFFER) == scrapy.site(site).without(*MAY_DIFFER)
        assert sum(bool(row["unchanged"]) for row in rows.values()) > 10
        assert contents(scrapy.folder / f"week{week - 1}") == earlier


def test_a_date_goes_back_as_it_came(scrapy, serve):
    date = "Monday, 03-Jan-22 10:00:00 GMT"
    whole = reply(html("Home"), last_modified=date)
    site = serve({"/": whole})
    scrapy.site(site, out="old")
    site.routes["/"] = lambda seen: head(304 if seen.headers["if-modified-since"] == date else 400)
    assert scrapy.site(site, since="old").column("title", "unchanged") == {"/": ("Home", True)}


@pytest.mark.parametrize("more", [{"column.name": "css:title"}, {"text": True}, {"archive": True}])
def test_a_page_is_downloaded_for_what_its_earlier_row_lacks(scrapy, serve, more):
    site = serve({"/": tagged(html("Home", body="Some words"))})
    scrapy.site(site, out="old")
    assert not scrapy.site(site, since="old", out="new", **more)["/"]["unchanged"]
    assert not any("if-none-match" in seen.headers for seen in site.seen)


@pytest.mark.parametrize("before, after", [(None, "noindex"), ("noindex", None)])
def test_a_change_of_the_robots_header_alone_is_seen(scrapy, serve, before, after):
    site = serve({"/": tagged(html("Home"), x_robots_tag=before)})
    scrapy.site(site, out="old")
    site.routes["/"] = tagged(html("Home"), x_robots_tag=after)
    assert scrapy.site(site, since="old")["/"]["robots"] == after


def test_max_age_spares_outside_links_that_worked_lately(scrapy, serve):
    other = serve({"/fine": page("Fine"), "/stale": page("Stale"), "/old": moved("/new")})
    other.routes["/new"] = page("New")
    links = [other.url + path for path in ("fine", "stale", "gone", "old")]
    site = serve({"/": page("Home", *links)})
    scrapy.site(site, out="old")
    file = scrapy.folder / "old/pages.jsonl"
    old = Rows(file)
    old[links[1]]["fetched_at"] = "2020-01-01T00:00:00Z"
    lines = (json.dumps(row, separators=(",", ":")) + "\n" for row in old.values())
    file.write_text("".join(lines))
    other.seen.clear()
    rows = scrapy.site(site, since="old", max_age="7d")
    assert {seen.target for seen in other.seen} == {"/stale", "/gone"}
    for url in links[0], links[3]:
        assert rows[url] == {**old[url], "unchanged": True}
    other.seen.clear()
    scrapy.site(site, since="old")
    assert other.requests_for("/fine")


def test_fail_on_new_passes_old_faults_and_fails_new_ones(scrapy, serve):
    site = serve({"/": tagged(html("Home", "/a", "/gone")), "/a": tagged(html("A"))})
    scrapy.site(site, out="old")
    values = dict(url=site.url, since="old", fail_on="new")
    scrapy("crawl", "site", out="same", **values)
    scrapy("crawl", "site", "-O", "same.jsonl", **values)
    del site.routes["/a"]
    assert "new" in scrapy("crawl", "site", out="worse", status=1, **values)
    scrapy("crawl", "site", "-O", "worse.jsonl", status=1, **values)
    said = scrapy("check-links", site.url, since="old", fail_on="new", status=1)
    assert f"{site.origin}/a" in said


@pytest.mark.parametrize(
    "values, named",
    [({"fail_on": "new"}, "since"), ({"max_age": "7d"}, "since"), ({"since": "."}, "crawl folder")],
)
def test_bad_calls_are_refused(scrapy, serve, values, named):
    site = serve()
    assert named in scrapy("crawl", "site", url=site.url, status=2, **values) and not site.seen
