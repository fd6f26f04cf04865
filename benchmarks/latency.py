"""Crawls that wait for the network: many hosts, partial reads and several workers."""
import sys
from pathlib import Path

from redis import Redis

from spiders_project.storage.rows import read_rows

from . import delay, slow_site
from .measure import (
    OUT,
    SCRAPY,
    crawl,
    heading,
    line,
    line_count,
    loopback_bytes,
    median,
    medians,
    run,
)
from .sites import DOCS, serving, tree_url

_SLOW_SITE = [sys.executable, slow_site.__file__], slow_site.PORTS[-1]
_REDIS = ["redis-server", "--bind", "127.0.0.1", "--save", ""], 6379
_REDIS_URL = "redis://127.0.0.1"


def many_hosts(runs: int) -> None:
    heading(
        "`CONCURRENT_REQUESTS`", "URLs", "Seconds", "MB", "URLs a second", "Of the allowed rate"
    )
    with serving(*_SLOW_SITE):
        for concurrency in 16, 64, 128, 256:
            starts = " ".join(f"127.0.0.1:{port}/{5 * concurrency}/" for port in slow_site.PORTS)
            command = crawl(
                "site", "-O", "out/rows.jsonl", url=starts, CONCURRENT_REQUESTS=concurrency
            )
            cost, count = median(runs, command), line_count(OUT / "rows.jsonl")
            share = count / cost.seconds / (concurrency / slow_site.LATENCY)
            line(concurrency, count, *cost.cells(), round(count / cost.seconds), f"{share:.0%}")


def titles(runs: int) -> None:
    heading("Pages", "MB with `read=all`", "MB with `read=title`", "Saved", "Other values")
    with serving(*_SLOW_SITE):
        for site in "postgresql-doc-15", "python3.11-doc":
            urls = (
                f"http://127.0.0.1:{slow_site.PORTS[0]}{path}"
                for path in DOCS[site].rglob("*.html")
            )
            Path("list.txt").write_text("\n".join(urls))
            (whole, expected), (part, values) = _read_list("all"), _read_list("title")
            line(
                site,
                f"{whole:.1f}",
                f"{part:.1f}",
                f"{1 - part / whole:.0%}",
                len(values - expected),
            )


def _read_list(read: str) -> tuple[float, set[tuple[str | None, ...]]]:
    """The megabytes that crossed loopback, and each page's title and description."""
    before = loopback_bytes()
    run(crawl("urls", "-O", "out/rows.jsonl", file="list.txt", read=read, allow_private=True))
    values = {(row.url, row.title, row.description) for row in read_rows(OUT / "rows.jsonl")}
    return (loopback_bytes() - before) / 1e6, {*values}


def workers(runs: int) -> None:
    heading("Site", "Workers", "URLs", "Seconds", "MB", "Redis bytes a URL", "Redis CPU ms a URL")
    slow = f"127.0.0.1:{slow_site.PORTS[0]}/4000/"
    with serving(*_SLOW_SITE), serving(*_REDIS):
        for count in 1, 2, 4:
            _share("100 ms latency", slow, count)
        _share("50 links a page, no latency", tree_url(5), 1)
        cost = run([*SCRAPY, "collect", "job", str(OUT), "-s", f"REDIS_URL={_REDIS_URL}"])
        line("`collect` of that", "", line_count(OUT / "pages.jsonl"), *cost.cells(), "", "")


def distant_redis(runs: int) -> None:
    heading("Crawl of 11,111 URLs", "Seconds", "MB", "Times local")
    site = {"url": tree_url(4)}
    with serving(*_REDIS), serving([sys.executable, delay.__file__], delay.PORT):
        flush = ["sh", "-c", 'redis-cli flushall && exec "$@"', "-"]
        local, near, far = medians(
            runs,
            crawl("site", "-O", "out/rows.jsonl", **site),
            *(
                [*flush, *crawl("site", job="job", REDIS_URL=f"{_REDIS_URL}:{port}", **site)]
                for port in (6379, delay.PORT)
            ),
        )
    for name, cost in ("Local", local), ("One worker", near), ("One worker, 5 ms from Redis", far):
        line(name, *cost.cells(), f"{cost.seconds / local.seconds:.2f}")


def _share(name: str, url: str, count: int) -> None:
    redis = Redis.from_url(_REDIS_URL)
    redis.flushall()
    before = redis.info()
    cost = run(*[crawl("site", url=url, job="job", REDIS_URL=_REDIS_URL)] * count)
    after, urls = redis.info(), redis.llen("sitecensus:job:rows")
    memory, *cpu = (
        after[key] - before[key] for key in ("used_memory", "used_cpu_user", "used_cpu_sys")
    )
    line(name, count, urls, *cost.cells(), memory // urls, f"{1000 * sum(cpu) / urls:.2f}")
