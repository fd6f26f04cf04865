"""Carrying on after a stop."""
import json
import random
import resource
import shlex
import signal
import time

import pytest

from ..running import TIMINGS, Rows, read_table, wait_until
from ..servers import failing, moved, page, reply, silent, tree_site
from .test_archive import warcio_check


def start_and_stop(scrapy, site, requests, stop, *words, **values):
    goal = len(site.seen) + requests
    process = scrapy.start("crawl", *words, **values)
    wait_until(lambda: len(site.seen) >= goal or process.poll() is not None)
    process.send_signal(stop)
    return scrapy.finish(process, status=process.wait(60))


def is_finished(folder):
    return json.loads((folder / "crawl.json").read_text())["finished"]


@pytest.mark.parametrize(
    "seed, limits", [(1, {}), (2, {"max_pages": 150}), (3, {"depth": 7}), (4, {"sitemap": "auto"})]
)
def test_kills_at_random_moments_lose_and_repeat_nothing(scrapy, serve, seed, limits):
    site, chance = serve(tree_site(200, pause=0.01)), random.Random(seed)
    site.routes.update({"/sitemap.xml": reply(f"{site.url}orphan"), "/orphan": page("O", "/lost")})
    unbroken = scrapy.site(site, **limits)
    values = dict(url=site.url, out="crawl", resume=True, archive=True, format="csv", **limits)
    for _ in range(4):
        stop = chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT])
        start_and_stop(scrapy, site, chance.randint(1, 30), stop, "site", **values)
    folder = scrapy.folder / "crawl"
    assert not is_finished(folder)
    with (folder / "pages.jsonl").open("a") as file:
        file.write('{"url": "torn')
    feed = scrapy.site(site, **values)
    assert feed == Rows(folder / "pages.jsonl", site.origin)
    assert feed.without(*TIMINGS) == unbroken.without(*TIMINGS)
    assert scrapy.rows("replay", origin=site.origin, path=folder) == feed
    assert len(read_table(folder / "pages.csv")) == len(feed) and is_finished(folder)
    assert "digest pass" in warcio_check(folder / "archive.warc.gz")


def test_a_stopped_crawl_prints_the_command_that_resumes_it(scrapy, serve):
    site = serve(tree_site(100, pause=0.02))
    start = serve({"/": moved(site.url)})
    said = start_and_stop(scrapy, site, 20, signal.SIGINT, "site", url=start.url, out="my crawl")
    assert "was stopped" in (scrapy.folder / "my crawl/report.html").read_text()
    command = shlex.split(said.partition("To carry on: ")[2].splitlines()[0])
    assert "Finished: 109 URLs" in scrapy(*command[1:])
    site.seen.clear()
    assert "already finished" in scrapy(*command[1:]) and not site.seen


@pytest.mark.parametrize("hanging", ["/robots.txt", "/sitemap.xml", "/"])
def test_ctrl_c_does_not_wait_for_a_silent_server(scrapy, serve, hanging):
    site = serve({hanging: silent})
    process = scrapy.start("crawl", "site", url=site.url, sitemap="auto", DOWNLOAD_TIMEOUT=55)
    wait_until(lambda: site.requests_for(hanging))
    process.send_signal(signal.SIGINT)
    process.wait(30)
    assert "Stopped: 0 URLs" in scrapy.finish(process)


@pytest.mark.parametrize("archive", [False, True])
def test_a_full_disk_is_an_error_that_can_be_resumed(scrapy, serve, archive):
    site = serve(tree_site(150))
    values = dict(url=site.url, out="crawl", resume=True, archive=archive)
    scrapy.limits[resource.RLIMIT_FSIZE] = 50_000
    assert "could not be written" in scrapy("crawl", "site", status=1, **values)
    scrapy.limits.clear()
    assert scrapy.site(site, **values).without(*TIMINGS) == scrapy.site(site).without(*TIMINGS)


@pytest.mark.parametrize("feed", ["added.jsonl", "added.csv"])
def test_a_feed_that_is_added_to_gets_every_row_once(scrapy, serve, feed):
    site = serve(tree_site(100, pause=0.02))
    values = dict(url=site.url, out="crawl", resume=True)
    for _ in range(2):
        start_and_stop(scrapy, site, 35, signal.SIGKILL, "site", "-o", feed, **values)
    scrapy("crawl", "site", "-o", feed, **values)
    assert len((scrapy.folder / feed).read_bytes().splitlines()) == 108 + feed.endswith("csv")


def test_a_second_ctrl_c_leaves_the_output_whole(scrapy, serve):
    site = serve(tree_site(200, pause=0.02))
    process = scrapy.start("crawl", "site", "-O", "rows.json", url=site.url)
    wait_until(lambda: len(site.seen) > 30)
    for _ in range(2):
        process.send_signal(signal.SIGINT)
        time.sleep(0.03)
    said = scrapy.finish(process, status=process.wait(60))
    assert f"Stopped: {len(json.loads((scrapy.folder / 'rows.json').read_text()))} URLs" in said


def test_a_crawl_does_not_finish_while_its_sitemap_is_down(scrapy, serve):
    site = serve({**tree_site(100, pause=0.02), "/orphan": page("Orphan")})
    site.routes["/sitemap.xml"] = sitemap = reply(site.url + "orphan")
    values = dict(url=site.url, sitemap="auto", out="crawl", resume=True)
    start_and_stop(scrapy, site, 20, signal.SIGKILL, "site", **values)
    site.routes["/sitemap.xml"] = failing(503)
    assert "Resume when it answers" in scrapy("crawl", "site", status=1, **values)
    site.routes["/sitemap.xml"] = sitemap
    assert scrapy.site(site, **values)["/orphan"]["title"] == "Orphan"


def test_a_list_resumes_too(scrapy, serve):
    site = serve(tree_site(100, pause=0.02))
    (scrapy.folder / "list.txt").write_text("\n".join(site.origin + path for path in site.routes))
    values = dict(file="list.txt", allow_private=True, out="crawl", resume=True)
    start_and_stop(scrapy, site, 50, signal.SIGKILL, "urls", **values)
    site.seen.clear()
    assert set(scrapy.rows("urls", origin=site.origin, **values)) == set(site.routes)
    assert len(site.seen) < 100


def test_what_cannot_be_resumed_is_refused_with_the_reason(scrapy, serve):
    site = serve({"/": silent})
    values = dict(url=site.url, out="crawl", resume=True)
    process = scrapy.start("crawl", "site", auth="me:word", **values)
    wait_until(lambda: site.seen)
    assert "Another process" in scrapy("crawl", "site", auth="me:word", status=2, **values)
    process.kill()
    assert "depth was not set and is now 1" in scrapy("crawl", "site", depth=1, status=2, **values)
    assert "auth" in scrapy("crawl", "site", status=2, **values)
