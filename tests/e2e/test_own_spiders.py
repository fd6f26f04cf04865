"""Users' spiders, scripts, feeds and settings."""
import gzip
import json
import subprocess
import sys
from textwrap import dedent

import pytest

from ..running import Rows
from ..servers import moved, page, reply, tree_site


@pytest.fixture
def site(serve):
    routes = {"/a": page("Café"), "/b": page("B"), "/old": moved("/b")}
    return serve({"/": page("Home", "/a", "/b", "/old", "/gone"), **routes})


@pytest.fixture
def project(scrapy):
    """A project that has the user's spiders beside ours."""

    def write(code):
        imports = "import scrapy\nfrom spiders_project.spiders.site import SiteSpider\n"
        (scrapy.folder / "mine.py").write_text(imports + dedent(code))
        (scrapy.folder / "my_settings.py").write_text(
            "from spiders_project.settings import *\nSPIDER_MODULES = [*SPIDER_MODULES, 'mine']"
        )
        scrapy.environment["SCRAPY_SETTINGS_MODULE"] = "my_settings"

    return write


def items_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("command", [("crawl", "plain"), ("runspider", "mine.py")])
def test_a_plain_spider_works(scrapy, site, project, command):
    project(
        """
        class Plain(scrapy.Spider):
            name = "plain"

            def start_requests(self):
                yield scrapy.Request(self.home)

            def parse(self, response):
                yield {"title": response.css("title::text").get(), "n": 1}
                yield from response.follow_all(css="a")
        """
    )
    scrapy(*command, "-O", "a.json", "-O", "a.csv", "-O", "a.xml", home=site.url)
    items = json.loads((scrapy.folder / "a.json").read_text())
    assert sorted(item["title"] for item in items) == ["B", "Café", "Home"]
    assert (scrapy.folder / "a.csv").read_text("utf-8-sig").startswith("title,n\nHome,1\n")
    assert "<title>Café</title>" in (scrapy.folder / "a.xml").read_text()


def test_a_subclass_has_its_own_name_settings_arguments_and_callback(scrapy, site, project):
    project(
        f"""
        class Shop(SiteSpider):
            name = "shop"
            start_urls = ["{site.url}"]
            custom_settings = {{"USER_AGENT": "Shop/1"}}

            def __init__(self, label="none", **others):
                super().__init__(**others)
                self.label = label

            def parse(self, response):
                for row in super().parse(response):
                    row.description = f"{{self.label}} {{len(response.css('a'))}}"
                    yield row

            def closed(self, reason):
                open("closed", "w").write(reason)
        """
    )
    rows = scrapy.rows("shop", origin=site.origin, label="tea", exclude="/gone")
    assert set(rows) == {"/", "/a", "/b", "/old"} and rows["/"]["description"] == "tea 4"
    assert {seen.headers["user-agent"] for seen in site.seen} == {"Shop/1"}
    assert (scrapy.folder / "closed").read_text() == "finished"
    assert "exclude" in scrapy("crawl", "shop", exclud="x", status=2)


def test_a_subclass_makes_requests_and_items_of_its_own(scrapy, site, project):
    stock = reply('{"stock": 3}', content_type="application/json")
    site.routes.update({"/api": stock, "/api?2": stock})
    project(
        f"""
        class Shop(SiteSpider):
            name = "shop"

            def start_requests(self):
                yield scrapy.Request("{site.url}api", self.stock, cb_kwargs={{"by": "start"}})

            def parse(self, response):
                yield from super().parse(response)
                if response.url.endswith("/a"):
                    yield response.follow("/api?2", self.stock, cb_kwargs={{"by": "a"}})
                    yield response.follow("/lost", self.stock, errback=self.failed)
                    yield scrapy.Request("http://gone.test/", self.stock, errback=self.failed)

            def stock(self, response, by):
                yield {{"own": f"{{by}} {{response.json()['stock']}}"}}

            def failed(self, failure):
                yield {{"own": failure.type.__name__}}
        """
    )
    scrapy("crawl", "shop", site.url, "-O", "a.jsonl", out="crawl")
    own = [item["own"] for item in items_in(scrapy.folder / "a.jsonl") if "own" in item]
    assert sorted(own) == ["DNSLookupError", "HttpError", "a 3", "start 3"]
    assert len(Rows(scrapy.folder / "crawl/pages.jsonl")) == 5


def test_a_subclasss_own_requests_are_not_repeated(scrapy, site, project):
    site.routes["/api"] = page("API", "/api")
    project(
        """
        class Shop(SiteSpider):
            name = "shop"

            def parse(self, response):
                yield from super().parse(response)
                yield response.follow("/api", self.api)

            def api(self, response):
                pass
        """
    )
    scrapy.rows("shop", site.url)
    assert len(site.requests_for("/api")) == 1


def test_parse_fetch_and_list_work(scrapy, site):
    assert "Café" in scrapy("parse", f"{site.url}a", "--nocolour")
    assert "Café" in scrapy("fetch", f"{site.url}a")
    assert scrapy("list").split() == ["folder", "replay", "site", "urls"]
    assert not (scrapy.folder / "crawls").exists()


@pytest.mark.parametrize("settings", ["get_project_settings()", "Settings()"])
def test_a_crawler_process_runs_two_crawls(scrapy, site, settings):
    code = f"""
        from scrapy.crawler import CrawlerProcess
        from scrapy.settings import Settings
        from scrapy.utils.project import get_project_settings
        from spiders_project.spiders.site import SiteSpider

        process = CrawlerProcess({settings})
        process.crawl(SiteSpider, url="{site.url}", out="one")
        process.crawl(SiteSpider, url="{site.url}", out="two", depth=0, audit=False)
        process.start()
        """
    command = [sys.executable, "-c", dedent(code)]
    options = {"cwd": scrapy.folder, "env": scrapy.environment, "timeout": 60}
    said = subprocess.run(command, **options, capture_output=True, text=True).stderr
    assert "Traceback" not in said
    assert len(Rows(scrapy.folder / "one/pages.jsonl")) == 5
    assert Rows(scrapy.folder / "two/pages.jsonl")[site.url]["title"] == "Home"


def test_a_feeds_options_are_kept(scrapy, site, project):
    project(
        """
        class OnlyBroken:
            def __init__(self, options):
                pass

            def accepts(self, item):
                return item.outcome == "broken"

        def named(params, spider):
            return {**params, "mine": "tea"}
        """
    )
    feeds = {
        "broken.jsonl": {"format": "jsonlines", "item_filter": "mine.OnlyBroken"},
        "latin.csv": {"format": "csv", "encoding": "latin-1", "fields": ["title", "status"]},
        "ascii.jsonl": {"format": "jsonlines", "encoding": "ascii", "fields": ["title"]},
        "wide.json": {"format": "json", "indent": 3},
        "%(name)s-%(mine)s.xml": {"format": "xml", "uri_params": "mine.named"},
        "part-%(batch_id)d.jsonl": {"format": "jsonlines", "batch_item_count": 2},
        "bare.csv": {"format": "csv", "item_export_kwargs": {"include_headers_line": False}},
    }
    scrapy("crawl", "site", site.url, FEEDS=json.dumps(feeds))
    read = {path.name: path.read_bytes() for path in scrapy.folder.glob("*.*")}
    assert list(Rows(scrapy.folder / "broken.jsonl", site.origin)) == ["/gone"]
    assert read["latin.csv"].startswith(b"title,status") and b"Caf\xe9,200" in read["latin.csv"]
    assert read["ascii.jsonl"].isascii()
    assert {"title": "Café"} in items_in(scrapy.folder / "ascii.jsonl")
    assert b'\n   "url"' in read["wide.json"] and len(json.loads(read["wide.json"])) == 5
    assert read["site-tea.xml"].count(b"<item>") == 5
    assert [read[f"part-{number}.jsonl"].count(b"\n") for number in (1, 2, 3)] == [2, 2, 1]
    assert b"outcome" not in read["bare.csv"]


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_gzip_feed_is_whole_after_a_resume(scrapy, serve, overwrite):
    site = serve(tree_site(60, pause=0.05))
    feed = {"format": "jsonlines", "overwrite": overwrite}
    feed["postprocessing"] = ["scrapy.extensions.postprocessing.GzipPlugin"]
    values = {"out": "crawl", "FEEDS": json.dumps({"a.gz": feed})}
    scrapy("crawl", "site", site.url, **values, CLOSESPIDER_ITEMCOUNT=10)
    scrapy("crawl", "site", site.url, **values, resume=True)
    lines = gzip.decompress((scrapy.folder / "a.gz").read_bytes()).splitlines()
    urls = [json.loads(line)["url"] for line in lines]
    assert len(urls) == len(set(urls)) == 68


@pytest.mark.parametrize(
    "name, value, advice",
    [
        ("DOWNLOAD_DELAI", 1, "DOWNLOAD_DELAY"),
        ("DOWNLOAD_HANDLERS", '{"http": "mine.Handler"}', "not supported"),
        ("SCHEDULER", "mine.Scheduler", "not supported"),
        ("MEMUSAGE_LIMIT_MB", "lots", "number"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused_by_name(scrapy, site, name, value, advice):
    said = scrapy("crawl", "site", site.url, status=2, **{name: value})
    assert name in said and advice in said and not site.seen


def test_the_limit_on_a_urls_length_holds(scrapy, site):
    rows = scrapy.site(site, URLLENGTH_LIMIT=len(site.url) + 3)
    assert rows["/gone"]["outcome"] == "skipped" and not site.requests_for("/gone")


@pytest.mark.parametrize("limit", ["MEMUSAGE_LIMIT_MB", "CLOSESPIDER_PAGECOUNT"])
def test_scrapys_limits_stop_a_crawl_unfinished(scrapy, serve, limit):
    site = serve(tree_site(100, pause=0.05))
    scrapy.start("crawl", "site", site.url, out="crawl", **{limit: 2}).communicate(timeout=120)
    assert not json.loads((scrapy.folder / "crawl/crawl.json").read_text())["finished"]


def test_an_argument_repeats_under_numbered_names(scrapy, site):
    rows = scrapy.site(site, **{"exclude": "/a$", "exclude.2": "/gone", "exclude.3": "/old"})
    assert set(rows) == {"/", "/b"}


def test_a_config_file_gives_way_to_the_command_line(scrapy, site):
    (scrapy.folder / "conf").mkdir()
    (scrapy.folder / "conf/a.toml").write_text(
        f"""\ufeffurl = "{site.url}"
        exclude = ["/gone", "/old"]
        depth = 0
        audit = false
        out = "crawl"
        column.name = "css:title::text"
        [settings]
        USER_AGENT = "File/1"
        DEFAULT_REQUEST_HEADERS = {{X-From = "file"}}"""
    )
    rows = scrapy.rows("site", origin=site.origin, config="conf/a.toml", depth=1, USER_AGENT="L/1")
    assert set(rows) == {"/", "/a", "/b"} and rows["/a"]["extra"] == {"name": "Café"}
    headers = site.requests_for("/")[0].headers
    assert (headers["user-agent"], headers["x-from"]) == ("L/1", "file")
    assert (scrapy.folder / "conf/crawl/report.html").exists()


@pytest.mark.parametrize(
    "text, named",
    [("depth = ", "line 1"), ("dept = 1", "depth"), ("depth = [1, 2]", "one value")],
)
def test_a_bad_config_file_is_explained(scrapy, site, text, named):
    (scrapy.folder / "a.toml").write_text(text + "\n")
    assert named in scrapy("crawl", "site", site.url, config="a.toml", status=2)
