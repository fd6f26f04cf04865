"""Endless sites end, and long ones are whole."""
import json
from itertools import count
from urllib.parse import parse_qsl, urlsplit

import pytest

from ..servers import page


def query(seen):
    return dict(parse_qsl(urlsplit(seen.target).query))


def with_session_ids(name):
    sessions = count(10**24)

    def answer(seen):
        path, session = urlsplit(seen.target).path, f"{name}=a{next(sessions)}"
        menu = "".join(f"<a href=/{each}?{session}>{each}</a>" for each in "abcde")
        return page(path, body=f"{menu}<p>About {path}")(seen)

    return answer


def filters(seen):
    chosen = [each for each in urlsplit(seen.target).query.split("&") if each]
    offers = [f"{name}={n}" for name in ("colour", "size", "brand", "price") for n in range(3)]
    links = ["/?" + "&".join([*chosen, offer]) for offer in offers if offer not in chosen]
    return page("Shop", *links, body=f"Products with {chosen}")(seen)


def catch_all(seen):
    return page(seen.target, "teas/", "cups/", "about/", body=f"At {seen.target}")(seen)


def past_the_end(seen):
    number = int(query(seen).get("page", 1))
    body = f"Entries of page {number}" if number < 5 else "Nothing found"
    return page("Blog", body=f"<p>{body}</p><a href=/?page={number + 1}>Next</a>")(seen)


def calendar(seen):
    number = int(query(seen).get("month", 0))
    return page(f"Month {number}", f"/?month={number + 1}", body="No events")(seen)


def crawl(scrapy, serve, route, **values):
    site = serve()
    site.otherwise = lambda seen: (page("") if seen.target == "/robots.txt" else route)(seen)
    rows = scrapy.site(site, out="crawl", **values)
    return rows, json.loads((scrapy.folder / "crawl/crawl.json").read_text())


@pytest.mark.parametrize(
    "route, most",
    [
        (with_session_ids("visitor"), 500),
        (filters, 2000),
        (catch_all, 500),
        (past_the_end, 30),
        (calendar, 500),
    ],
)
def test_an_endless_site_ends_and_the_cut_is_said(scrapy, serve, route, most):
    rows, record = crawl(scrapy, serve, route, CLOSESPIDER_ITEMCOUNT=most)
    assert record["finished"] and "trap" in record["limited_by"]
    assert record["traps"][0] in scrapy.stdout + scrapy.stderr
    assert "cut as a trap" in (scrapy.folder / "crawl/report.html").read_text()


@pytest.mark.parametrize(
    "name, values", [("PHPSESSID", {}), ("sid", {}), ("utm_id", {"ignore_params": "utm_*"})]
)
def test_session_ids_and_ignored_parameters_make_no_other_page(scrapy, serve, name, values):
    rows, record = crawl(scrapy, serve, with_session_ids(name), **values)
    assert set(rows) == {"/", "/a", "/b", "/c", "/d", "/e"} and not record["limited_by"]


def test_long_pagination_is_whole(scrapy, serve):
    def listing(seen):
        number = int(query(seen).get("page", 1))
        onward = [f"/?page={number + 1}"] * (number < 1100)
        return page("Blog", *onward, body=f"Entries of page {number}")(seen)

    rows, record = crawl(scrapy, serve, listing)
    assert rows["/?page=1100"]["depth"] == 1099 and not record["limited_by"]


def test_a_diary_of_short_distinct_entries_is_whole(scrapy, serve):
    def entry(seen):
        day = int(query(seen).get("day", 1))
        words = " ".join("".join(chr(97 + int(d)) for d in str(day * n)) for n in (7, 11, 13))
        return page(words, *[f"/?day={day + 1}"] * (day < 450), body=f"<p>{words}")(seen)

    rows, record = crawl(scrapy, serve, entry)
    assert len(rows) == 450 and not record["limited_by"]


def test_a_gallery_whose_pages_differ_only_in_their_picture_is_whole(scrapy, serve):
    def photo(seen):
        number = int(query(seen).get("photo", 1))
        onward = [f"/?photo={number + 1}"] * (number < 40)
        return page("Gallery", *onward, body=f"<img src=/{number}.jpg>")(seen)

    rows, record = crawl(scrapy, serve, photo, check="none")
    assert "/?photo=40" in rows and not record["limited_by"]
