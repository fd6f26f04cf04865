"""What `since` saves on a site that has not changed."""
import shutil
from pathlib import Path

from .measure import OUT, crawl, heading, line, line_count, loopback_bytes, run
from .sites import url_of


def unchanged_site(runs: int) -> None:
    heading("Site", "Crawl", "URLs", "Seconds", "MB", "MB on the wire")
    for name in "debian-handbook", "rust-doc":
        site = {"url": url_of(name), "check": "internal"}
        run(crawl("site", out="earlier", **site))
        for kind in "whole", "with `since`":
            more = [] if kind == "whole" else ["-a", "since=earlier"]
            before = loopback_bytes()
            cost = run(crawl("site", "-O", "out/rows.jsonl", *more, **site))
            sent = (loopback_bytes() - before) / 1e6
            line(name, kind, line_count(OUT / "rows.jsonl"), *cost.cells(), f"{sent:.1f}")
        shutil.rmtree(Path("earlier"))
