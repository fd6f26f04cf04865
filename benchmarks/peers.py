"""Sitecensus beside other crawlers, at equal concurrency."""
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Callable, Iterator, NamedTuple
from urllib.parse import unquote, urlsplit

from .measure import OUT, SCRAPY, Cost, crawl, heading, line, run
from .sites import url_of

CONCURRENCY = 8
HERE = Path(__file__).absolute().parent
INSTALLED = HERE / ".peers"
_PYTHON_PEERS = ("advertools==0.13.1", "scrapy-playwright==0.0.18", "playwright==1.23.0")
_NODE_PEERS = ("linkinator@3.1.0", "react@18.2.0", "react-dom@18.2.0")
_ROWS = "out/rows.jl"
_ADVERTOOLS = f"""
import advertools, sys
settings = {{"CONCURRENT_REQUESTS_PER_DOMAIN": {CONCURRENCY}, "LOG_LEVEL": "WARNING"}}
hosts = ["127.0.0.1"]
advertools.crawl(sys.argv[1], "{_ROWS}", True, allowed_domains=hosts, custom_settings=settings)
"""

Titles = dict[str, str | None]  # by URL, of all that answered 200


class Crawler(NamedTuple):
    command: Callable[[str], list[str]]
    reached: Callable[[], Titles]
    statuses: tuple[int, ...] = (0,)


def _from_rows() -> Titles:
    with open(_ROWS) as file:
        rows = map(json.loads, file)
        return {row["url"]: row.get("title") for row in rows if row.get("status") == 200}


def _from_linkinator() -> Titles:
    links = json.loads((OUT / "stdout").read_text())["links"]
    return {link["url"]: None for link in links if link["status"] == 200}


def _from_mirror() -> Titles:
    return {f"/{path.relative_to(OUT)}": None for path in OUT.rglob("*")}


def _sitecensus(audit: bool) -> Crawler:
    options = {"check": "internal", "audit": audit, "CONCURRENT_REQUESTS_PER_DOMAIN": CONCURRENCY}
    return Crawler(lambda url: crawl("site", "-O", _ROWS, url=url, **options), _from_rows)


CRAWLERS = {
    "Sitecensus": _sitecensus(audit=True),
    "… with `audit=false`": _sitecensus(audit=False),
    "linkinator 3.1.0": Crawler(
        lambda url: [
            str(INSTALLED / "node_modules/.bin/linkinator"),
            *f"{url} --recurse --format json --concurrency {CONCURRENCY} --skip ^(?!{url})".split(),
        ],
        _from_linkinator,
        statuses=(0, 1),
    ),
    "wget2": Crawler(
        lambda url: f"wget2 -q -r -l 0 -nH -P {OUT} --max-threads {CONCURRENCY} {url}".split(),
        _from_mirror,
        statuses=(0, 8),
    ),
    "CrawlSpider": Crawler(
        lambda url: [
            *["env", "-u", "SCRAPY_SETTINGS_MODULE", *SCRAPY, "runspider"],
            str(HERE / "stock_spider.py"),
            *f"-a url={url} -O {_ROWS} -L WARNING".split(),
            *["-s", f"CONCURRENT_REQUESTS_PER_DOMAIN={CONCURRENCY}"],
        ],
        _from_rows,
    ),
    "advertools 0.13.1": Crawler(
        lambda url: [
            *["env", "-u", "SCRAPY_SETTINGS_MODULE", f"PATH={INSTALLED}/bin:{os.environ['PATH']}"],
            *["python", "-c", _ADVERTOOLS, url],
        ],
        _from_rows,
    ),
}
# The last two would each take many minutes on rust-doc.
_LINE_UP = {
    "postgresql-doc-15": list(CRAWLERS),
    "python3.11-doc": list(CRAWLERS),
    "rust-doc": list(CRAWLERS)[:4],
}


def install() -> None:
    if (INSTALLED / "node_modules/react").exists():
        return
    subprocess.run([sys.executable, "-m", "venv", INSTALLED], check=True)
    # The project's bounds give advertools the same Scrapy.
    bounds = ["-c", str(HERE.parent / "requirements.txt")]
    subprocess.run(
        [str(INSTALLED / "bin/pip"), "install", "-q", *bounds, *_PYTHON_PEERS], check=True
    )
    subprocess.run(["npm", "install", "--silent", "--prefix", INSTALLED, *_NODE_PEERS], check=True)


def compare(runs: int) -> None:
    heading(
        "Site", "Crawler", "Seconds", "MB", "Times ours", "Pages", "Not in ours", "Other titles"
    )
    for site, names in _LINE_UP.items():
        costs: dict[str, list[Cost]] = {name: [] for name in names}
        pages: dict[str, Titles] = {}
        for name in names * runs:  # in turn, so that a slow spell of the machine hits them all
            crawler = CRAWLERS[name]
            costs[name].append(run(crawler.command(url_of(site)), statuses=crawler.statuses))
            pages[name] = dict(_html_pages(crawler.reached()))
        medians = {name: sorted(costs[name])[runs // 2] for name in names}
        ours = pages["Sitecensus"]
        for name, cost in medians.items():
            theirs, ratio = pages[name], cost.seconds / medians["Sitecensus"].seconds
            other_titles = sum(title != ours.get(path) for path, title in theirs.items() if title)
            missed = len(theirs.keys() - ours.keys())
            line(site, name, *cost.cells(), f"{ratio:.2f}", len(theirs), missed, other_titles)


def _html_pages(reached: Titles) -> Iterator[tuple[str, str | None]]:
    """By the file that each is served from."""
    for url, title in reached.items():
        path = unquote(urlsplit(url).path)
        if path.endswith((".html", "/")):
            yield path.removesuffix("index.html"), title and " ".join(title.split())
