"""Every other way of using Sitecensus, on real pages."""
import re
import shutil
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from spiders_project.search import index
from spiders_project.storage.rows import read_rows

from .measure import OUT, SCRAPY, crawl, heading, line, line_count, median, run
from .sites import CERTIFICATE, DOCS, url_of
from .via_scrapyd import time_job

_SITE = "debian-handbook"
_FEED = ("-O", "out/rows.jsonl")
_STYLED_PAGES = 500
_KEPT = Path("kept")
_FROM_PYTHON = """
import sitecensus, sys
crawl = sitecensus.crawl(sys.argv[1], check="internal", out="out")
print(len(crawl.pages), len(crawl.links))
"""
_LEGACY_CODECS = {
    "ja-JP": "cp932",
    "zh-CN": "gbk",
    "zh-TW": "big5",
    "ko-KR": "cp949",
    "ru-RU": "cp1251",
    "fr-FR": "cp1252",
}


def time_all(runs: int) -> None:
    site = {"url": url_of(_SITE), "check": "internal"}
    run(crawl("site", out=_KEPT, archive=True, **site))
    pages = [row.url for row in read_rows(_KEPT / "pages.jsonl") if row.is_page]
    Path("http.txt").write_text("\n".join(pages))
    Path("https.txt").write_text("\n".join(pages).replace(url_of(_SITE), url_of(_SITE, True)))
    _save_in_legacy_encodings()
    _build_site_heavy_with_css()
    listed = {"allow_private": True, "trust": CERTIFICATE}
    commands = {
        "The sample site, to a folder": crawl("site", out=OUT),
        "`site`, to JSON lines": crawl("site", *_FEED, **site),
        "`site`, to CSV": crawl("site", "-O", "out/rows.csv", **site),
        "`site`, to xlsx": crawl("site", "-O", "out/rows.xlsx", **site),
        "`site`, to Parquet": crawl("site", "-O", "out/rows.parquet", **site),
        "`site`, over https": crawl(
            "site", *_FEED, url=url_of(_SITE, True), check="internal", trust=CERTIFICATE
        ),
        "`site`, with gzip": crawl("site", *_FEED, url=url_of("gzip"), check="internal"),
        "`site`, heavy with CSS": crawl("site", *_FEED, url=url_of("css"), check="internal"),
        "`site`, with a column": crawl("site", *_FEED, **site, **{"column.h2": "css:h2::text"}),
        "`site`, to a folder with its report": crawl("site", out=OUT, **site),
        "… and CSV tables": crawl("site", out=OUT, format="csv", **site),
        "… and an archive": crawl("site", out=OUT, archive=True, **site),
        "`sitecensus.crawl`, with its DataFrames": [
            sys.executable,
            "-c",
            _FROM_PYTHON,
            url_of(_SITE),
        ],
        "`replay`": crawl("replay", *_FEED, path=_KEPT),
        "`urls`, `read=all`": crawl("urls", *_FEED, file="http.txt", read="all", **listed),
        "`urls`, `read=title`": crawl("urls", *_FEED, file="http.txt", **listed),
        "`urls`, HEAD over http": crawl("urls", *_FEED, file="http.txt", read="status", **listed),
        "`urls`, HEAD over https": crawl("urls", *_FEED, file="https.txt", read="status", **listed),
        "`folder`": crawl("folder", *_FEED, path=DOCS[_SITE]),
        "`folder`, legacy encodings, declared": crawl("folder", *_FEED, path="declared"),
        "`folder`, legacy encodings, undeclared": crawl("folder", *_FEED, path="undeclared"),
        "`report`": [*SCRAPY, "report", str(_KEPT), "-o", "out/report.html"],
        "`diff`": [*SCRAPY, "diff", str(_KEPT), str(_KEPT)],
        "`inspect`": [*SCRAPY, "inspect", pages[-1]],
    }
    heading("Path", "Seconds", "MB", "Rows")
    for name, command in commands.items():
        cost = median(runs, command)
        line(name, *cost.cells(), sum(map(line_count, OUT.glob("*.jsonl"))) or "")
    seconds, rows = time_job(**site)
    line("`site`, as a scrapyd job", f"{seconds:.2f}", "", line_count(rows))
    _search(runs)
    shutil.rmtree(_KEPT)


def _search(runs: int) -> None:
    command = [*SCRAPY, "search", str(_KEPT), "package"]
    line("`search`, building the index", *run(command).cells(), "")
    line("`search`", *median(runs, command).cells(), "")
    rows = [(row.url, row.title) for row in read_rows(_KEPT / "pages.jsonl") if row.title]
    uses = Counter(title for _, title in rows)
    unique = [(url, title) for url, title in rows if uses[title] == 1]
    milliseconds, near_top = [], 0
    for url, query in [*unique, *((None, word) for word in ("the", "debian", "の", "a b"))]:
        started = time.perf_counter()
        hits = index.search(_KEPT, query, images=False, limit=21)
        milliseconds.append(1000 * (time.perf_counter() - started))
        near_top += url in [hit.url for hit in hits[:3]]
    print(
        f"\nOf {len(unique):,} unique titles, {near_top:,} find their page in the first three hits."
        f" A query takes {statistics.median(milliseconds):.0f} ms at the median,"
        f" and {max(milliseconds):.0f} ms at most."
    )


def _build_site_heavy_with_css() -> None:
    """As page builders make them: the theme's CSS in every page, and a stylesheet for each."""
    sheets = sorted(DOCS["rust-doc"].glob("*.css"))
    theme = "".join(sheet.read_text() for sheet in sheets)
    Path("css").mkdir(exist_ok=True)
    for number in range(_STYLED_PAGES):
        own = f"{theme} #page-{number} {{ color: red }}"
        links = "".join(f"<a href={n}.html>Page {n}</a>" for n in range(number, _STYLED_PAGES)[:20])
        Path(f"css/{number}.css").write_text(own)
        Path(f"css/{number}.html").write_text(
            f"<title>Page {number}</title><link rel=stylesheet href={number}.css>"
            f"<style>{theme}</style>{links}"
        )


def _save_in_legacy_encodings() -> None:
    for language, codec in _LEGACY_CODECS.items():
        for path in (DOCS[_SITE] / language).glob("*.html"):
            bare = re.sub(
                r'<\?xml[^>]*>|<meta http-equiv[^>]*>| (xml:)?lang="[^"]*"', "", path.read_text()
            )
            for folder, top in ("undeclared", ""), ("declared", f"<meta charset={codec}>"):
                Path(folder).mkdir(exist_ok=True)
                Path(folder, f"{language}-{path.name}").write_text(
                    top + bare, codec, "xmlcharrefreplace"
                )
