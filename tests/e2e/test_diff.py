"""`scrapy diff`."""
import json
from itertools import count

import pytest

from ..running import read_table
from ..servers import html, moved, page, reply

ATTACK = "=&lt;img src=x onerror=alert(1)&gt;"


@pytest.fixture
def crawls(scrapy, serve):
    site = serve({"/": page("Home", "/a", "/b", "/c"), **{f"/{n}": page(n) for n in "abc"}})
    scrapy("crawl", "site", url=site.url, out="old")
    site.routes.update({"/a": page(ATTACK), "/c": moved("/d"), "/d": page("c")})
    del site.routes["/b"]
    scrapy("crawl", "site", url=site.url, out="new")
    return site


def test_every_format_gives_the_changes_with_regressions_first(scrapy, crawls):
    summary = scrapy("diff", "old", "new", "-o", "out/changes.html")
    assert summary.index(f"broken: {crawls.url}b") < summary.index(f"c → {crawls.url}d")
    shown = (scrapy.folder / "out/changes.html").read_text()
    assert ATTACK in shown and "<img" not in shown

    scrapy("diff", "old/pages.jsonl", "new", "--json", "-o", "changes.csv")
    lines = [json.loads(line) for line in scrapy.stdout.splitlines()]
    assert lines[0].items() >= {"change": "new-finding", "finding": "broken"}.items()
    table = read_table(scrapy.folder / "changes.csv")
    assert [(each["change"], each["url"]) for each in table] == [
        (each["change"], each["url"]) for each in lines
    ]
    assert [each["new"][:6] for each in table if each["field"] == "title"] == ["'=<img"]


def test_an_unchanged_site_has_no_changes_whatever_tokens_it_holds(scrapy, serve):
    numbers = count(1655000000)

    def front(seen):
        n = next(numbers)
        top = f"<script nonce={n}>t={n}</script><link rel=stylesheet href=/a.css?{n}>"
        body = f"<input type=hidden value={n}><p>Loose-leaf tea.<!-- {n} -->"
        return reply(html("Home", f"/gone?csrf={n}", top=top, body=body))(seen)

    site = serve({"/": front})
    for name in "old.jsonl", "new.json":
        scrapy("crawl", "site", "-O", name, url=site.url)
    assert scrapy("diff", "old.jsonl", "new.json").startswith("No changes")
    scrapy("diff", "old.jsonl", "new.json", "--json")
    assert scrapy.stdout == ""


def test_a_bad_call_names_its_cause(scrapy, sample):
    assert "two crawls" in scrapy("diff", sample, status=2)
    assert "nowhere is missing" in scrapy("diff", sample, "nowhere", status=2)
    assert "not a crawl folder" in scrapy("diff", ".", sample, status=2)
    assert "is not a row" in scrapy("diff", sample, sample / "findings.csv", status=2)
    assert ".html or .csv" in scrapy("diff", sample, sample, "-o", "a.txt", status=2)
    assert "belongs to" in scrapy("diff", sample, sample, "-o", sample / "report.html", status=2)
