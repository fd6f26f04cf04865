"""Trouble on the crawling machine is never a row, and loses nothing."""
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from redis import Redis

from ..running import Rows, wait_until
from ..servers import delayed, failing, free_port, page, tree_site


def faults(scrapy, site):
    rows = Rows(scrapy.folder / "crawl/pages.jsonl", site.origin)
    return len(rows), [url for url, row in rows.items() if row["reason"] or row["detail"]]


def test_few_file_descriptors(scrapy, serve):
    site = serve({"/": page("Home", *range(150))})
    site.otherwise = delayed(0.1, page("Any"))
    scrapy.limits[resource.RLIMIT_NOFILE] = 48
    scrapy("crawl", "site", url=site.url, out="crawl", CONCURRENT_REQUESTS_PER_DOMAIN=64)
    assert faults(scrapy, site) == (151, [])


def test_a_suspended_crawl_times_nothing_out(scrapy, serve):
    site = serve(tree_site(40, pause=0.1))
    values = dict(url=site.url, out="crawl", DOWNLOAD_TIMEOUT=2, RETRY_TIMES=0)
    process = scrapy.start("crawl", "site", **values)
    wait_until(lambda: len(site.seen) > 20)
    process.send_signal(signal.SIGSTOP)
    time.sleep(3)
    process.send_signal(signal.SIGCONT)
    scrapy.finish(process)
    assert faults(scrapy, site) == (48, ["/gone"])


@pytest.mark.skipif(not Path("/proc/thread-self/children").exists(), reason="needs Linux")
def test_a_killed_parser_costs_no_page(scrapy, serve):
    site = serve({"/": page("Home", *range(300))})
    site.routes.update({f"/{n}": page(n, body=f"<p>Line {n}" * 2000) for n in range(300)})
    process = scrapy.start("crawl", "site", url=site.url, out="crawl")
    wait_until(lambda: len(site.seen) > 100)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    for child in wait_until(lambda: children.read_text().split()):
        os.kill(int(child), signal.SIGKILL)
    scrapy.finish(process)
    assert faults(scrapy, site) == (301, [])


@pytest.fixture
def start_redis(program, tmp_path):
    port, started = free_port(), []

    def start():
        command = [program("redis-server"), "--port", str(port), "--bind", "127.0.0.1"]
        started.append(subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True))
        assert any("Ready to accept" in line for line in started[-1].stdout)
        return f"redis://127.0.0.1:{port}"

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_a_worker_outlasts_a_restart_of_redis(scrapy, serve, start_redis):
    site, url = serve(tree_site(100, pause=0.05)), start_redis()
    values = dict(url=site.url, job="shop", REDIS_URL=url, DOWNLOAD_TIMEOUT=3)
    worker = scrapy.start("crawl", "site", **values)
    wait_until(lambda: len(site.seen) > 30)
    Redis.from_url(url).shutdown(save=True)
    time.sleep(3)
    start_redis()
    scrapy.finish(worker)
    scrapy("collect", "shop", "crawl", REDIS_URL=url)
    assert faults(scrapy, site) == (108, ["/gone"])


def test_a_reused_job_name_is_refused_and_spares_the_feed(scrapy, serve, start_redis):
    site = serve({"/": page("Home")})
    values = dict(url=site.url, job="shop", REDIS_URL=start_redis())
    scrapy("crawl", "site", "-O", "rows.jsonl", **values)
    assert "shop" in scrapy("crawl", "site", "-O", "rows.jsonl", status=2, **values)
    assert len(Rows(scrapy.folder / "rows.jsonl")) == 1


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.csv", "rows.json"])
def test_an_earlier_feed_outlives_a_run_with_nothing_to_show(scrapy, serve, name):
    site, feed = serve({"/": failing(404)}), scrapy.folder / name
    feed.write_text("last week")
    scrapy("crawl", "site", "-O", name, url=site.url, depth="deep", status=2)
    scrapy("crawl", "site", "-O", name, url=site.url, status=1)
    assert feed.read_text() == "last week" and not list(scrapy.folder.glob(".*.part"))
    site.routes["/"] = page("Home")
    scrapy("crawl", "site", "-O", name, url=site.url)
    assert "Home" in feed.read_text() and "last week" not in feed.read_text()


def test_a_feed_that_cannot_work_is_refused_before_any_request(scrapy, serve):
    site = serve({"/": page("Home")})
    values = dict(url=site.url, status=2)
    said = scrapy("crawl", "site", "-O", "a.jsonl", FEED_EXPORT_BATCH_ITEM_COUNT=5, **values)
    assert "batch" in said and not site.seen


def test_each_short_resume_makes_progress(scrapy, serve):
    site = serve({f"/{n}": delayed(1.2, page(n, f"/{n + 1}")) for n in range(3)})
    values = dict(url=f"{site.url}0", scope="host", out="crawl", resume=True, CLOSESPIDER_TIMEOUT=1)
    runs = (scrapy("crawl", "site", **values) for _ in range(5))
    assert any("Finished: 4 URLs" in said for said in runs)
