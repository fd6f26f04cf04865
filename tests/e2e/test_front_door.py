"""`import sitecensus`, and the `sitecensus` command."""
import json
import re
import signal
import subprocess
import sys
from textwrap import dedent

import pytest

from spiders_project import __version__

from ..running import Rows, wait_until
from ..servers import moved, page, tree_site


@pytest.fixture
def site(serve):
    home = page("Home", "/a", "/old", "/gone", body="<img src=/a.png>")
    return serve({"/": home, "/a": page("Café"), "/old": moved("/a")})


@pytest.fixture
def python(scrapy):
    """Starts Python in the command's folder. `scrapy.finish` waits for it."""
    started = []
    environment = dict(scrapy.environment)
    del environment["SCRAPY_SETTINGS_MODULE"]

    def start(*words):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, *map(dedent, words)]
        started.append(
            subprocess.Popen(command, cwd=scrapy.folder, env=environment, text=True, **pipes)
        )
        return started[-1]

    yield start
    for process in started:
        process.kill()


def test_it_crawls_twice_and_inside_a_running_loop(scrapy, site, python):
    code = f"""
        import asyncio, pathlib, re, sitecensus

        first = sitecensus.crawl("{site.url}", columns={{"name": "css:title::text"}})
        assert first.finished and (first.folder / "report.html").exists()
        assert {{row["name"] for row in first.rows() if row.title}} == {{"Home", "Café"}}

        async def cell():
            exclude = ["/gone", re.compile("png$")]
            options = {{"out": pathlib.Path("two"), "settings": {{"USER_AGENT": "Mine/1"}}}}
            return sitecensus.crawl("{site.url}", exclude=exclude, audit=False, **options)

        print(len(list(first.rows())), len(list(asyncio.run(cell()).rows())))
        """
    scrapy.finish(python("-c", code))
    assert scrapy.stdout == "5 3\n" and "2 broken" in scrapy.stderr
    assert site.seen[-1].headers["user-agent"] == "Mine/1"


def test_a_crawl_and_a_feed_load_as_data_frames(scrapy, site):
    pytest.importorskip("pandas")
    import sitecensus

    scrapy("crawl", "site", site.url, "-O", "a.json", "-O", "a.jsonl", "-O", "a.csv", out="crawl")
    for name in ("crawl", "a.json", "a.jsonl"):
        crawl = sitecensus.load(scrapy.folder / name)
        assert crawl.finished is (True if name == "crawl" else None)
        assert crawl.pages.outcome.value_counts().to_dict() == {"ok": 2, "broken": 2, "redirect": 1}
        assert (crawl.pages.status.dtype, crawl.pages.fetched_at.dt.tz.zone) == ("Int64", "UTC")
        assert (len(crawl.links), len(crawl.images)) == (3, 1)
        assert f"{site.url}gone" in set(crawl.findings.query("finding == 'broken'").url)
    for name in ("a.csv", "lost", "."):
        with pytest.raises(sitecensus.UserError):
            sitecensus.load(scrapy.folder / name).pages


@pytest.mark.parametrize(
    "arguments, raised",
    [
        ("dept=1", "UserError: .*depth"),
        ("depth=-1", "UserError: .*depth"),
        ("spider='sight'", "UserError: .*no spider sight"),
        ("settings={'DOWNLOAD_DELAI': 1}", "UserError: .*DOWNLOAD_DELAY"),
        ("fail_on='broken'", "CrawlError: .*2 broken URLs"),
    ],
)
def test_a_bad_call_raises(site, python, arguments, raised):
    process = python("-c", f"import sitecensus; sitecensus.crawl('{site.url}', {arguments})")
    said = process.communicate(timeout=120)[1]
    assert re.search(raised, said.splitlines()[-1]) and said.count("Traceback") == 1


def test_a_list_of_urls_is_checked(scrapy, site, python):
    code = f"""
        import pandas, sitecensus
        urls = pandas.Series(["{site.url}a", "{site.url}gone"])
        crawl = sitecensus.crawl(urls, depth=0)
        print(sorted(row.status for row in crawl.rows()))
        """
    pytest.importorskip("pandas")
    scrapy.finish(python("-c", code))
    assert scrapy.stdout == "[200, 404]\n"


def test_an_interrupt_returns_the_crawl_so_far(scrapy, serve, python):
    site = serve(tree_site(100, pause=0.1))
    code = f"""
        import signal, sitecensus
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        crawl = sitecensus.crawl("{site.url}")
        print(crawl.finished)
        crawl = sitecensus.crawl("{site.url}", out=crawl.folder, resume=True)
        print(crawl.finished, len(list(crawl.rows())))
        """
    process = python("-c", code)
    wait_until(lambda: len(site.seen) > 10)
    process.send_signal(signal.SIGINT)
    scrapy.finish(process)
    assert scrapy.stdout == "False\nTrue 108\n"


def test_a_crawl_ends_with_the_process_that_called_it(scrapy, serve, python):
    site = serve(tree_site(500, pause=0.2))
    process = python("-c", f"import sitecensus; sitecensus.crawl('{site.url}', out='crawl')")
    wait_until(lambda: len(site.seen) > 10)
    process.kill()
    wait_until((scrapy.folder / "crawl/report.html").exists)
    assert not json.loads((scrapy.folder / "crawl/crawl.json").read_text())["finished"]


def test_the_command_takes_a_url(scrapy, site, python):
    scrapy.finish(python("-m", "sitecensus", site.url, "-O", "a.jsonl", "-a", "exclude=png"))
    assert len(Rows(scrapy.folder / "a.jsonl")) == 4
    scrapy.finish(python("-m", "sitecensus", "-a", "out=crawl", site.url))
    assert len(Rows(scrapy.folder / "crawl/pages.jsonl")) == 5


def test_the_command_tells_its_version_and_its_uses(scrapy, python):
    assert scrapy.finish(python("-m", "sitecensus", "--version")) == f"Sitecensus {__version__}\n"
    assert "sitecensus check-links TARGET" in scrapy.finish(python("-m", "sitecensus"))
    said = scrapy.finish(python("-m", "sitecensus", "crawl", "-h"))
    assert all(name in said for name in ("config", "fragments", "render", "column.NAME"))
