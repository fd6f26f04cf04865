"""Findings, from a real crawl to findings.csv."""
import random
import re
from collections import defaultdict

from spiders_project.reports import checks  # noqa: F401
from spiders_project.reports.findings import KINDS

from ..running import ROOT, read_table
from ..servers import moved, reply

MANUAL = (ROOT / "docs/findings.md").read_text()
WORDS = "tea leaf pot cup steam hill rain spring dry roll roast brew pour warm green clay".split()


def prose(seed, words=200):
    return " ".join(random.Random(seed).choices(WORDS, k=words))


def sound(name, *hrefs, top="", text=None, **headers):
    menu = "".join(f'<a href="{href}">To {href}</a>' for href in ("/", *hrefs))
    return reply(
        f'<!DOCTYPE html><html lang="en"><head><title>{name}</title>{top}'
        f'<meta name="description" content="On {name}"><meta name="viewport" content="width=9">'
        f"</head><nav>{menu}</nav><h1>{name}</h1><p>{text or prose(name)}"
        f"<footer>{prose('footer', 900)}</footer>",
        **headers,
    )


def findings_in(folder):
    paths = defaultdict(set)
    for line in read_table(folder / "findings.csv"):
        if line["severity"] != "ranking":
            paths[line["finding"]].add("/" + line["url"].split("/", 3)[3])
    return paths


def faulty_site(serve):
    alternates = '<link rel="alternate" hreflang="{}" href="{}">'.format
    picture = '<img src="/a.jpg" srcset="/a.jpg 1x, /b.jpg 2x">'
    pages = {
        "/en": sound("en", top=alternates("en-UK", "/en") + alternates("de", "/de")),
        "/de": sound("de"),
        "/hidden": sound("hidden", x_robots_tag="googlebot: noindex"),
        "/copy": sound("copy", link='</hidden>; rel="canonical"'),
        "/early": sound("early", top="<div></div>"),
        "/data": sound("data", top='<script type="application/ld+json">{,}</script>'),
        "/twin-a": sound("twin a", text=prose(1, 400)),
        "/twin-b": sound("twin b", text=prose(1, 398)),
        "/photo": sound("photo", text=prose(2) + picture),
        "/shared": sound("shared", top='<meta property="og:image" content="/gone.png">'),
        "/thin": sound("thin", text="Soon."),
        "/app": reply('<title>App</title><div id="root"></div><script>go()</script>'),
    }
    heavy = reply(bytes(600_000), content_type="image/jpeg")
    site = serve({**pages, "/": sound("home", *pages), "/a.jpg": heavy, "/b.jpg": heavy})
    listed = "\n".join(site.origin + path for path in ("/", "/old", *pages) if path != "/de")
    site.routes.update({"/old": moved("/en"), "/sitemap.xml": reply(listed, 200, "text/plain")})
    return site


def test_each_planted_fault_is_found_once(scrapy, serve):
    scrapy("crawl", "site", url=faulty_site(serve).url, sitemap="auto", out="crawl")
    assert findings_in(scrapy.folder / "crawl") == {
        "hreflang-no-return": {"/en"},
        "hreflang-bad-code": {"/en"},
        "bad-canonical": {"/copy"},
        "bad-sitemap-entry": {"/old", "/hidden"},
        "broken-social-image": {"/gone.png"},
        "missing-from-sitemap": {"/de"},
        "head-closed-early": {"/early"},
        "invalid-structured-data": {"/data"},
        "near-duplicate": {"/twin-a", "/twin-b"},
        "missing-alt": {"/a.jpg"},
        "heavy-image": {"/b.jpg"},
        "thin-content": {"/thin"},
        "needs-javascript": {"/app"},
    }


def test_without_the_audit_no_finding_that_needs_it_is_made(scrapy, serve):
    scrapy("crawl", "site", url=faulty_site(serve).url, sitemap="auto", audit=False, out="crawl")
    found = findings_in(scrapy.folder / "crawl")
    assert "bad-canonical" in found and not found.keys() & set(re.findall(r"`(\S+)` \*", MANUAL))


def test_a_sound_site_has_none(scrapy, serve):
    hidden = sound("a", top='<meta name="robots" content="noindex">')
    site = serve({"/": sound("home", "/a"), "/a": sound("a", "/a?reply"), "/a?reply": hidden})
    scrapy("crawl", "site", url=site.url, out="crawl")
    assert not findings_in(scrapy.folder / "crawl")


def test_the_sample_shows_each_planted_fault(sample):
    assert findings_in(sample) == {
        "broken": {"/spring-sale.html"},
        "redirect-loop": {"/account"},
        "wrong-encoding": {"/zh/"},
        "missing-encoding": {"/ja/letter.html"},
        "redirect-chain": {"/guide.html"},
        "missing-slash": {"/teas"},
        "bad-canonical": {"/teas/sencha.html"},
        "orphan": {"/gift-cards.html"},
        "missing-description": {"/gift-cards.html"},
        "missing-title": {"/teas/oolong.html"},
        "missing-h1": {"/teas/oolong.html"},
        "duplicate-description": {"/", "/teas/oolong.html"},
        "duplicate-content": {"/", "/index.html"},
        "long-title": {"/teas/"},
        "long-description": {"/teas/"},
        "thin-content": {"/ja/"},
        "missing-from-sitemap": {"/ja/"},
        "missing-alt": {"/leaf.svg"},
        "blocked": {"/trade"},
        "skipped": {"/staff/rota.html"},
    }
    lines = read_table(sample / "findings.csv")
    anchors = {line["anchor_text"] for line in lines if line["finding"] == "broken"}
    assert anchors == {"Spring sale", "This week's offers"}


def test_the_manual_gives_every_finding_its_severity():
    rows = re.findall(r"^\| (`.*?) \| (error|warning|notice|ranking) \|", MANUAL, re.M)
    listed = {(code, severity) for codes, severity in rows for code in re.findall("`(.*?)`", codes)}
    assert {(kind.code, kind.severity) for kind in KINDS} <= listed


def test_the_manual_s_own_finding(scrapy):
    for code, name in re.findall(r"```python\n(# (\S+)\n.*?)```", MANUAL, re.S):
        (scrapy.folder / name).write_text(code)
    scrapy.environment["PYTHONPATH"] += ":."
    scrapy.environment["SCRAPY_SETTINGS_MODULE"] = "house_settings"
    scrapy("crawl", "site", out="crawls/house")
    assert "/ja/hours.html" in findings_in(scrapy.folder / "crawls/house")["few-inlinks"]

    rules = scrapy.folder / "house_rules.py"
    rules.write_text(rules.read_text().replace("census.indexable", "census.nothing"))
    assert "The finding few-inlinks failed" in scrapy("report", "crawls/house", status=2)
