"""Several workers on a real Redis."""
import json
import subprocess

import pytest
from redis import Redis

from ..running import TIMINGS, Rows, wait_until
from ..servers import failing, free_port, in_turn, moved, page, reply, tree_site

MAY_DIFFER = (*TIMINGS, "depth", "referrer")


@pytest.fixture
def redis_server(program, tmp_path):
    port = free_port()
    command = [program("redis-server"), "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        assert any("Ready to accept" in line for line in process.stdout)
        process.url = f"redis://127.0.0.1:{port}"
        yield process
        process.kill()


@pytest.fixture
def job(scrapy, redis_server):
    class Job:
        def start(self, site, job="shop", **values):
            values = {"url": site.url, "job": job, "REDIS_URL": redis_server.url, **values}
            return scrapy.start("crawl", "site", **values)

        def run(self, site, **values):
            for worker in [self.start(site, **values) for _ in range(2)]:
                scrapy.finish(worker)
            return self.collect(site)

        def collect(self, site, job="shop"):
            scrapy("collect", job, job, REDIS_URL=redis_server.url)
            assert json.loads((scrapy.folder / job / "crawl.json").read_text())["finished"]
            return Rows(scrapy.folder / job / "pages.jsonl", site.origin)

    return Job()


@pytest.mark.parametrize("limits", [{}, {"max_pages": 40}, {"depth": 4}, {"sitemap": "auto"}])
def test_workers_give_the_rows_of_one_process(scrapy, serve, job, limits):
    site, other = serve(tree_site(120, pause=0.03)), serve()
    other.routes["/"], site.routes["/hidden"] = moved(site.url + "hidden"), page("Hidden", "/7")
    site.routes["/5"] = page("Five", "/10", "/11", "http://[", other.url, body="<embed src=/120>")
    site.routes.update({"/sitemap.xml": reply(f"{site.url}orphan"), "/orphan": page("Orphan")})
    values = {"url": serve({"/": moved(site.url)}).url, **limits}
    if "sitemap" in limits:
        values["url"] = site.url
    shared = job.run(site, **values)
    assert len(site.requests_for("/9")) == 1
    assert shared.without(*MAY_DIFFER) == scrapy.site(site, **values).without(*MAY_DIFFER)
    assert (scrapy.folder / "shop/report.html").exists() and not (scrapy.folder / "crawls").exists()


def test_a_picture_that_max_pages_cuts_as_a_link_is_still_checked(serve, job):
    site = serve({"/": page("Home", "/a", body="<a href=/big.png><img src=/big.png></a>")})
    assert set(job.run(site, max_pages=2)) == {"/", "/a", "/big.png"}


def test_a_deleted_job_stops_its_workers(scrapy, serve, job, redis_server):
    site = serve(tree_site(200, pause=0.1))
    worker, redis = job.start(site), Redis.from_url(redis_server.url)
    wait_until(lambda: len(site.seen) > 10)
    redis.flushall()
    assert "has been deleted" in scrapy.finish(worker, status=1) and not redis.keys()


def test_workers_wait_while_redis_is_busy(scrapy, serve, job, redis_server):
    site = serve(tree_site(50, pause=0.1))
    worker, redis = job.start(site), Redis.from_url(redis_server.url)
    wait_until(lambda: len(site.seen) > 5)
    redis.config_set("lua-time-limit", 20)
    redis.eval("for _ = 1, 1e8 do end", 0)
    assert "Finished: 58 URLs" in scrapy.finish(worker)


def test_a_dead_workers_urls_are_taken_over(scrapy, serve, job, redis_server):
    site = serve(tree_site(100, pause=0.05))
    doomed = job.start(site, DOWNLOAD_TIMEOUT=2)
    wait_until(lambda: len(site.seen) > 30)
    doomed.kill()
    assert "not finished" in scrapy("collect", "shop", "early", REDIS_URL=redis_server.url)
    assert len(job.run(site, DOWNLOAD_TIMEOUT=2)) == 108


def test_a_delay_holds_across_workers(serve, job):
    site = serve({"/": page("Home", *range(20))})
    job.run(site, DOWNLOAD_DELAY=0.1, RANDOMIZE_DOWNLOAD_DELAY=0)
    assert site.seen[-1].at - site.seen[0].at > 0.09 * (len(site.seen) - 1)


def test_a_back_off_holds_for_a_worker_that_joins_later(scrapy, serve, job):
    site = serve({"/": in_turn(failing(429, retry_after="3"), page("Home"))})
    first = job.start(site)
    (refused,) = wait_until(lambda: site.requests_for("/"))
    scrapy.finish(job.start(site))
    scrapy.finish(first)
    assert all(seen.at > refused.at + 2.9 for seen in site.seen[2:]) and len(site.seen) > 2


def test_jobs_do_not_touch_each_other(scrapy, serve, job):
    site = serve(tree_site(20))
    for worker in job.start(site, "whole"), job.start(site, "top", depth=0):
        scrapy.finish(worker)
    assert (len(job.collect(site, "whole")), len(job.collect(site, "top"))) == (28, 1)
    assert "other arguments" in scrapy.finish(job.start(site, "top"), status=2)


def test_losing_redis_is_a_clear_error(scrapy, serve, job, redis_server):
    site = serve(tree_site(200, pause=0.1))
    assert "no job named" in scrapy("collect", "shop", "out", REDIS_URL=redis_server.url, status=2)
    worker = job.start(site)
    wait_until(lambda: len(site.seen) > 10)
    redis_server.kill()
    assert "cannot be used" in scrapy.finish(worker, status=1)
    said = scrapy.finish(job.start(site, REDIS_URL=f"redis://:s3cret@127.0.0.1:{free_port()}"), 2)
    assert "cannot be used" in said and "s3cret" not in said
