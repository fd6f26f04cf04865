"""Search over a crawl folder."""
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.search import index

from ..running import Command, Rows
from ..servers import Server, moved, page

PAGES = {
    "/oolong": page("Oolong", body="<p>A rolled tea. <script>secret()</script>"),
    "/notes": page("Notes", body="<p>Oolong, oolong, oolong: our tea, rolled. Crème brûlée."),
    "/ja": page("お知らせ", body="<p>東京都の新しい店で抹茶とｶﾌｪラテを。ＴＯＫＹＯ"),
    "/kyoto": page("案内", body="<p>関東、京都"),
    "/zh": page("公告", body="<p>我们在北京开了新店"),
    "/ko": page("소식", body="<p>서울에서 녹차를 팝니다 <img src=/leaf.png alt='Fresh leaves'>"),
    "/described": page("About", top="<meta name=description content='A family business'>"),
    "/marks": page("C guide", body="Windows™ <ruby>漢<rt>かん</rt>字</ruby> שָׁלוֹם a<img>side"),
    "/plus": page("C++ guide", body="<p>More words"),
    "/old": moved("/zh"),
}


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    home = page("Home", *PAGES, body="<a href=/old title=Flagship>Peking</a>")
    site, scrapy = Server({"/": home, **PAGES}), Command(tmp_path_factory.mktemp("search"))
    scrapy("crawl", "site", url=site.url, out="crawl", archive=True)
    site.stop()
    assert "Building the search index" in scrapy("search", "crawl", "tea")
    return scrapy.folder / "crawl"


def paths(crawl, query):
    hits = index.search(crawl, query, images=False, limit=20)
    return [path for hit in hits if (path := "/" + hit.url.split("/", 3)[3]) != "/"]


@pytest.mark.parametrize(
    "query, expected",
    [
        ("OOLONG", ["/oolong", "/notes"]),
        ('"rolled tea"', ["/oolong"]),
        ("tea creme", ["/notes"]),
        ("family", ["/described"]),
        ("peking flagship", ["/zh"]),
        ("secret", []),
        ("windows 漢字 שלום side", ["/marks"]),
        ("c++ guide", ["/plus", "/marks"]),
        ("東京", ["/ja"]),
        ("茶", ["/ja"]),
        ("カフェ tokyo", ["/ja"]),
        ("北京", ["/zh"]),
        ("녹차", ["/ko"]),
        ("oolong OR family", []),
        ("title:oolong*", []),
    ],
)
def test_queries(crawl, query, expected):
    assert paths(crawl, query) == expected


@given(st.lists(st.sampled_from([*"\"'()*:^-+ \0", "NEAR", "tea", "東"]) | st.text()).map("".join))
def test_no_query_is_an_error(crawl, query):
    assert set(paths(crawl, query)) <= set(PAGES)


def test_what_the_command_prints(scrapy, crawl):
    assert "[Crème] brûlée" in scrapy("search", crawl, "creme") and not scrapy.stderr
    scrapy("search", crawl, "leaves", "--images", "--json")
    hit = json.loads(scrapy.stdout)
    assert (hit["url"][-9:], hit["page"][-3:], hit["title"]) == ("/leaf.png", "/ko", "Fresh leaves")
    assert "Nothing was found" in scrapy("search", crawl, "coffee")
    assert "not a crawl folder" in scrapy("search", ".", "tea", status=2)


def test_a_stale_or_damaged_index_is_built_again(scrapy, crawl):
    copy = shutil.copytree(crawl, scrapy.folder / "copy")
    (copy / "archive.warc.gz").unlink()
    said = scrapy("search", copy, "creme")
    assert "no archive" in said and "Nothing was found" in said
    (copy / "search.sqlite").write_text("damaged")
    assert "[family]" in scrapy("search", copy, "family")


def test_without_an_archive_the_rows_own_text_is_searched(scrapy, crawl):
    (copy := scrapy.folder / "copy").mkdir()
    rows = Rows(crawl / "pages.jsonl").values()
    lines = [{**row, "text": "Smoked over pine" * (row["title"] == "Notes")} for row in rows]
    (copy / "pages.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    record = json.loads((crawl / "crawl.json").read_text())
    (copy / "crawl.json").write_text(json.dumps({**record, "arguments": {"text": "true"}}))
    said = scrapy("search", copy, "pine")
    assert "Smoked over [pine]" in said and "no archive" not in said
