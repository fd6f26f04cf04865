"""Users' middlewares, pipelines, extensions and extractors, written as Scrapy's docs say."""
import json
import signal
from textwrap import dedent

import pytest

from ..running import Rows, read_table, wait_until
from ..servers import moved, page, reply, tree_site
from .test_workers import job, redis_server  # noqa: F401

IMPORTS = """\
import asyncio, json, scrapy
from scrapy import Request, signals
from scrapy.exceptions import CloseSpider, DropItem, IgnoreRequest, NotConfigured
from scrapy.http import HtmlResponse

def note(value):
    with open("notes.jsonl", "a") as file:
        print(json.dumps(value, default=str), file=file)
"""


@pytest.fixture
def mine(scrapy):
    """Writes mine.py, and gives the setting's value that names its `Mine`."""

    def write(code, order=543):
        (scrapy.folder / "mine.py").write_text(IMPORTS + dedent(code))
        return json.dumps({"mine.Mine": order})

    return write


@pytest.fixture
def site(serve):
    routes = {"/a": page("A"), "/b": page("B"), "/old": moved("/b")}
    return serve({"/": page("Home", "/a", "/b", "/old", "/gone"), **routes})


def notes(scrapy):
    return [json.loads(line) for line in (scrapy.folder / "notes.jsonl").read_text().splitlines()]


def failed(scrapy, *words, **values):
    """For a run in which the user's own code raises, and so a traceback is wanted."""
    process = scrapy.start(*words, **values)
    said = process.communicate(timeout=120)[1]
    return process.returncode, said


def test_a_downloader_middleware_reads_changes_answers_and_ignores(scrapy, site, mine):
    code = """
    class Mine:
        def process_request(self, request, spider):
            request.headers["X-Mine"] = spider.name
            if request.url.endswith("/gone"):
                return HtmlResponse(request.url, body="<title>Made é</title>", encoding="utf-8")
            if request.url.endswith("/old"):
                raise IgnoreRequest

        async def process_response(self, request, response, spider):
            await asyncio.sleep(0)
            if response.css("title::text").get() == "A":
                note(response.headers["Content-Type"].decode())
                return response.replace(body=response.text.replace(">A<", ">Ж<"))
            return response
    """
    rows = scrapy.site(site, DOWNLOADER_MIDDLEWARES=mine(code))
    assert rows.column("outcome", "title") == {
        "/": ("ok", "Home"),
        "/a": ("ok", "Ж"),
        "/b": ("ok", "B"),
        "/gone": ("ok", "Made é"),
        "/old": ("skipped", None),
    }
    assert {seen.headers["x-mine"] for seen in site.seen} == {"site"}
    assert notes(scrapy) == ["text/html; charset=utf-8"] and not site.requests_for("/old")


def test_a_downloader_middleware_chooses_a_proxy_and_asks_again(scrapy, serve, site, mine):
    proxy = serve({**site.routes, "/a": page("By proxy")})
    site.routes["/b"] = lambda seen: reply(
        "<title>B</title>", 200 if "x-key" in seen.headers else 403
    )(seen)
    code = f"""
    class Mine:
        def process_request(self, request, spider):
            if request.url.endswith("/a"):
                request.meta["proxy"] = "{proxy.origin}"

        def process_response(self, request, response, spider):
            if response.status == 403:
                return request.replace(headers={{"X-Key": "1"}}, dont_filter=True)
            return response
    """
    rows = scrapy.site(site, DOWNLOADER_MIDDLEWARES=mine(code))
    assert rows["/a"]["title"] == "By proxy" and not site.requests_for("/a")
    assert rows.column("outcome", "title")["/b"] == ("ok", "B")


def test_process_exception_may_answer_for_a_failed_download(scrapy, site, mine):
    site.routes["/"] = page("Home", "http://gone.test/")
    code = """
    class Mine:
        def process_exception(self, request, exception, spider):
            note(type(exception).__name__)
            return HtmlResponse(request.url, body=b"<title>Kept</title>")
    """
    rows = scrapy.site(site, DOWNLOADER_MIDDLEWARES=mine(code))
    assert rows["http://gone.test/"]["outcome"] == "ok"
    assert set(notes(scrapy)) == {"DNSLookupError"}


def test_a_spider_middleware_sees_and_filters_the_rows(scrapy, site, mine):
    code = """
    class Mine:
        def process_spider_input(self, response, spider):
            note(response.status)

        def process_spider_output(self, response, result, spider):
            for row in result:
                row.title = row.title and row.title.upper()
                if not row.url.endswith("/a"):
                    yield row
    """
    rows = scrapy.site(site, SPIDER_MIDDLEWARES=mine(code))
    assert rows.column("title") == {"/": "HOME", "/b": "B", "/old": None, "/gone": None}
    assert {200, 404} <= set(notes(scrapy))


@pytest.mark.parametrize(
    "setting, method",
    [
        ("DOWNLOADER_MIDDLEWARES", "process_response(self, request, response, spider)"),
        ("SPIDER_MIDDLEWARES", "process_spider_input(self, response, spider)"),
        ("ITEM_PIPELINES", "process_item(self, item, spider)"),
    ],
)
def test_a_component_that_raises_fails_the_run_and_loses_nothing(
    scrapy, site, mine, setting, method
):
    code = f"""
    class Mine:
        def {method}:
            it = {"item" if "item" in method else "response"}
            if it.url.endswith("/a"):
                raise KeyError("my slip")
            return {None if "input" in method else "it"}
    """
    status, said = failed(scrapy, "crawl", "site", site.url, out="crawl", **{setting: mine(code)})
    assert status == 1 and "my slip" in said
    scrapy("crawl", "site", site.url, out="crawl", resume=True)
    outcomes = Rows(scrapy.folder / "crawl/pages.jsonl", site.origin).column("outcome")
    assert outcomes == {"/": "ok", "/a": "ok", "/b": "ok", "/old": "redirect", "/gone": "broken"}


DROPPING = """
class Mine:
    def open_spider(self, spider):
        note("opened")

    def close_spider(self, spider):
        note("closed")

    def process_item(self, item, spider):
        from itemadapter import ItemAdapter
        row = ItemAdapter(item)
        if row["title"] == "Home":
            raise DropItem("not wanted")
        row["description"] = f"{len(row.asdict()['links'])} links"
        return item
"""


def test_a_pipeline_changes_and_drops_rows(scrapy, site, mine):
    rows = scrapy.site(site, ITEM_PIPELINES=mine(DROPPING), out="crawl")
    assert rows.column("description") == dict.fromkeys(["/a", "/b", "/old", "/gone"], "0 links")
    assert notes(scrapy) == ["opened", "closed"]
    assert Rows(scrapy.folder / "crawl/pages.jsonl", site.origin) == rows


def test_a_dropped_row_does_not_hold_up_a_job(site, mine, job):  # noqa: F811
    assert set(job.run(site, ITEM_PIPELINES=mine(DROPPING))) == {"/a", "/b", "/old", "/gone"}


@pytest.mark.parametrize("order", [300, 950])
def test_an_async_pipeline_loses_no_row_at_a_stop(scrapy, serve, mine, order):
    site = serve(tree_site(60, pause=0.1))
    code = """
    class Mine:
        async def process_item(self, item, spider):
            await asyncio.sleep(0.3)
            note(item.url)
            return item
    """
    values = {"out": "crawl", "ITEM_PIPELINES": mine(code, order)}
    crawl = scrapy.start("crawl", "site", site.url, "-o", "feed.jsonl", **values)
    wait_until(lambda: len(site.seen) > 20)
    crawl.send_signal(signal.SIGINT)
    scrapy.finish(crawl)
    assert sorted(notes(scrapy)) == sorted(Rows(scrapy.folder / "crawl/pages.jsonl"))
    scrapy("crawl", "site", site.url, "-o", "feed.jsonl", resume=True, **values)
    rows = Rows(scrapy.folder / "crawl/pages.jsonl")
    assert len(rows) == 68 and sorted(notes(scrapy)) == sorted(rows)
    assert Rows(scrapy.folder / "feed.jsonl") == rows


def test_an_extension_gets_the_usual_signals_and_stats(scrapy, site, mine):
    names = """engine_started spider_opened request_scheduled request_reached_downloader
        request_left_downloader response_downloaded response_received item_scraped spider_idle
        spider_closed engine_stopped headers_received bytes_received""".split()
    code = f"""
    class Mine:
        @classmethod
        def from_crawler(cls, crawler):
            self = cls()
            self.stats, self.heard = crawler.stats, []
            self.receivers = [lambda name=name: self.hear(name) for name in {names}]
            for name, receiver in zip({names}, self.receivers):
                crawler.signals.connect(receiver, getattr(signals, name))
            return self

        def hear(self, name):
            self.heard.append(name)
            if name == "engine_stopped":
                note([self.heard, self.stats.get_stats()])
    """
    scrapy.site(site, EXTENSIONS=mine(code))
    ((heard, stats),) = notes(scrapy)
    assert heard.count("item_scraped") == stats["item_scraped_count"] == 5
    assert stats["finish_reason"] == "finished" and stats["finish_time"] > stats["start_time"]
    assert stats["downloader/request_count"] == stats["downloader/response_count"] == len(site.seen)
    assert stats["downloader/response_status_count/301"] == 1
    assert stats["response_received_count"] == heard.count("response_received")
    assert set(heard) == set(names)


def test_an_extension_may_close_the_spider(scrapy, serve, mine):
    code = """
    class Mine:
        @classmethod
        def from_crawler(cls, crawler):
            self = cls()
            self.crawler = crawler
            crawler.signals.connect(self.scraped, signals.item_scraped)
            return self

        def scraped(self, item, response, spider):
            self.crawler.engine.close_spider(spider, "enough")
    """
    site = serve(tree_site(60, pause=0.05))
    scrapy("crawl", "site", site.url, out="crawl", EXTENSIONS=mine(code))
    assert not json.loads((scrapy.folder / "crawl/crawl.json").read_text())["finished"]


PRICES = """
from spiders_project.page.extraction import extractor

@extractor(price=float, tags=list[str])
def Mine(page):
    node = page.tree.css_first(".price")
    return {"price": node and float(node.text()), "tags": [page.fields["title"], "x"]}
"""


def test_an_extractors_fields_reach_every_output(scrapy, serve, mine):
    site = serve(tree_site(150))
    site.routes["/150"] = page("Tea", body="<b class=price>4.50</b>")
    values = {"EXTRACTORS": mine(PRICES, 950), "out": "crawl", "format": "csv"}
    rows = scrapy.site(site, "-O", "feed.csv", **values)
    assert rows["/150"]["extra"] == {"price": 4.5, "tags": ["Tea", "x"]}
    assert rows["/1"]["extra"]["price"] is None
    for name in ("feed.csv", "crawl/pages.csv"):
        table = read_table(scrapy.folder / name)
        assert [line["price"] for line in table if line["price"]] == ["4.5"]


def test_an_extractor_that_raises_is_named_and_breaks_no_page(scrapy, site, mine):
    site.routes["/a"] = page("A", body="<b class=price>dear</b>")
    values = {"EXTRACTORS": mine(PRICES, 950), "out": "crawl"}
    status, said = failed(scrapy, "crawl", "site", site.url, **values)
    assert status == 1 and "mine" in said and "dear" in said
    rows = Rows(scrapy.folder / "crawl/pages.jsonl", site.origin)
    assert rows.column("outcome").get("/a") != "broken"


@pytest.mark.parametrize("setting", ["EXTRACTORS", "ITEM_PIPELINES", "DOWNLOADER_MIDDLEWARES"])
def test_a_component_that_is_not_there_is_named(scrapy, site, setting):
    status, said = failed(scrapy, "crawl", "site", site.url, **{setting: '{"lost.Thing": 1}'})
    assert status and "lost" in said and not site.seen
