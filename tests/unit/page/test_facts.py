"""The facts that an audit reads from a page, and users' own columns."""
import json

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.page.extraction import Document, Options
from spiders_project.page.extractors import BUILT_IN
from spiders_project.page.extractors.columns import column_rule
from spiders_project.page.reading import read_packed, read_page
from spiders_project.web.indexing import header_links

SITE = "https://shop.test"
VIEWPORT = '<meta name="viewport" content="width=device-width">'
CONTEXT = {"@context": "https://schema.org"}


def served(markup, url=SITE + "/tea", **headers):
    named = {name.replace("_", "-"): [value] for name, value in headers.items()}
    return Document(url, markup.encode(), {"content-type": ["text/html; charset=utf-8"], **named})


def facts(markup, *, url=SITE + "/tea", headers={}, **options):
    return read_page(served(markup, url, **headers), Options(tuple(BUILT_IN), **options))


def json_ld(value):
    text = value if isinstance(value, str) else json.dumps(value)
    return f'<script type="application/ld+json">{text}</script>'


@pytest.mark.parametrize(
    "markup, headers, expected",
    [
        ("", {}, "indexable"),
        ('<link rel=canonical href="/te%61#top">', {}, "indexable"),
        ('<link rel=canonical href="http://[">', {}, "indexable"),
        ("<link rel=canonical href=/>", {}, "canonicalised"),
        ("", {"link": '</a,b>; rel="preload"; title="x, y", </>; REL=Canonical'}, "canonicalised"),
        ("<link rel=canonical href=/><meta name=robots content=none>", {}, "noindex"),
        ('<meta name="GoogleBot" content="nofollow, noindex">', {}, "noindex"),
        ("", {"x_robots_tag": "otherbot: nofollow, googlebot: noindex"}, "noindex"),
        ("", {"x_robots_tag": "googlebot: nofollow, otherbot: noindex"}, "indexable"),
        ("", {"x_robots_tag": "googlebot-news: noindex"}, "indexable"),
    ],
)
def test_indexability(markup, headers, expected):
    assert facts(markup, headers=headers)["indexability"] == expected


def test_hreflang_comes_from_tags_and_the_header():
    markup = """<base href="/base/"><link rel=alternate hreflang=de href=de>
        <link rel=alternate hreflang=de href=de><a hreflang=fr href=fr></a>
        <link rel=alternate hreflang=en type=application/rss+xml href=feed>"""
    assert facts(markup, headers={"link": '<ja>; rel="alternate"; hreflang="ja"'})["hreflang"] == [
        {"lang": "de", "url": SITE + "/base/de"},
        {"lang": "ja", "url": SITE + "/ja"},
    ]


@given(st.text('<>;,"= relab/'))
def test_any_link_header_is_read(value):
    assert all(f"<{link['href']}>" in value for link in header_links([value]))


def test_headings_and_social_tags():
    found = facts(
        """<meta property="og:title" content=" Tea\n time"><meta property="og:title" content="2">
        <meta name="twitter:card" content="summary"><meta property="og:image" content="a.png">
        <meta name="author" content="Ann"><h2>B<br>b</h2><h1><img alt="A"></h1><h6></h6>"""
    )
    assert found["social"] == {
        "og:title": "Tea time",
        "twitter:card": "summary",
        "og:image": "a.png",
    }
    assert [tuple(each.values()) for each in found["headings"]] == [(2, "B b"), (1, "A"), (6, "")]
    assert found["markup"]["social-images"] == SITE + "/a.png"


def test_json_ld_items_are_listed_one_by_one():
    graph = json_ld({**CONTEXT, "@graph": [{"@type": "WebSite"}, {"@id": "#a"}, {"@type": "Shop"}]})
    wrapped = json_ld('//<![CDATA[\n[{"@context": "c", "@type": "Tin", "name": "a\nb"}]\n//]]>')
    found = facts(VIEWPORT + graph + wrapped + json_ld(" "))
    assert [item["@type"] for item in found["structured_data"]] == ["WebSite", "Shop", "Tin"]
    assert "invalid-structured-data" not in found["markup"]


def test_microdata_is_nested_as_written():
    markup = """<div itemscope itemtype="https://schema.org/Product"><b itemprop="name">Tin</b>
        <img itemprop="image" src="a.png"><!-- and --><img itemprop="image" src="b.png">
        <p itemprop="offers" itemscope itemtype="Offer"><meta itemprop="price" content="4"></div>"""
    assert facts(markup)["structured_data"] == [
        {
            "@type": "https://schema.org/Product",
            "name": "Tin",
            "image": [SITE + "/a.png", SITE + "/b.png"],
            "offers": {"@type": "Offer", "price": "4"},
        }
    ]


@pytest.mark.parametrize(
    "markup",
    [
        json_ld('{"@type": "A", "a": ' + "[" * 100_000 + "]" * 100_000 + "}"),
        json_ld('{"@type": "A", "a": ' + "[" * 300 + "]" * 300 + "}"),
        json_ld('{"@type": "A", "a": 1' + "0" * 30 + ', "b": "\\ud800", "@graph": 1}'),
        "<div itemscope itemtype=A>" + "<div itemscope itemprop='a b c'>" * 3000,
        "<div itemscope itemtype=A>" + "<b itemprop=a>tea" * 3000,
    ],
    ids=["deep", "less deep", "odd values", "deep items", "deep properties"],
)
def test_extreme_structured_data_still_gives_a_row(markup):
    _, bulk, _ = read_packed(served(markup), Options(tuple(BUILT_IN)))
    assert len(bulk) < 1_000_000 and orjson.loads(bulk)["structured_data"] is not None


@pytest.mark.parametrize(
    "markup, code, detail",
    [
        ("<title>A</title><title>B</title>", "multiple-titles", "2"),
        ("<meta name=description><meta name=Description>", "multiple-descriptions", "2"),
        ("<h1>A</h1><h1>B</h1>", "multiple-h1", "A | B"),
        ("<img src=a alt><link rel=canonical href=tea></head>", "head-closed-early", "<img> comes"),
        ("<div><meta name=robots></head>", "head-closed-early", "before robots"),
        ("<link rel=canonical href=a><link rel=canonical href=b>", "conflicting-canonicals", "/b"),
        (json_ld('{"名前": "茶", "a": ]'), "invalid-structured-data", '"a": ]'),
        (json_ld({**CONTEXT, "name": "A"}), "invalid-structured-data", "@type"),
        (json_ld({"@type": "Tin"}), "invalid-structured-data", "@context"),
        ('<form action="http://shop.test/in?token=1">', "http-form", "http://shop.test/in"),
        ('<a href="/a"><i class="icon"></i></a>', "empty-links", "/a"),
        ('<div id="root"></div><script src="a.js"></script>', "script-shell", ""),
        ("<p>Lorem ipsum dolor sit amet", "placeholder-text", ""),
        ("<video></video>", "more-than-text", "video"),
        ('<img src=a><img src=b srcset="c 1x, b 2x"><img src=d>', "srcsets", "1,2"),
        ("<picture><source srcset=a><img src=b></picture>", "srcsets", "1,0"),
    ],
)
def test_what_is_noted_of_the_markup(markup, code, detail):
    seen = facts(VIEWPORT + markup)["markup"]
    assert list(seen) == [code] and detail in seen[code]


@pytest.mark.parametrize(
    "markup",
    [
        "<title>A</title><svg><title>Icon</title></svg>",
        "<h1>A</h1><h1>A</h1><h1></h1>",
        "<noscript><img src=a></noscript><link rel=canonical href=tea></head>",
        "</head><body><p><meta name=description content=streamed>",
        "<link rel=canonical href=tea><link rel=canonical href=/tea>",
        '<a href="/a" aria-label="A"></a><a href="/b"><svg aria-label="B"></svg></a>',
        '<a href="/a"><img src=a alt=""></a><a href="/a">A</a><link rel=next href=b>',
        "<form><input type=search></form>",
    ],
)
def test_sound_markup_is_not_noted(markup):
    assert facts(VIEWPORT + markup)["markup"] == {}


def test_a_password_over_http_and_no_viewport():
    seen = facts("<input type=Password>", url="http://shop.test/")["markup"]
    assert {"password-form", "no-viewport"} <= seen.keys()


def test_without_the_audit_there_are_no_facts():
    audits = {"indexability", "headings", "hreflang", "social", "structured_data", "markup"}
    assert not facts("<h1>A</h1>", audit=False).keys() & {*audits, "word_count", "text_hash"}


@pytest.mark.parametrize(
    "rule, expected",
    [
        ("header:X-Cache", "HIT"),
        ("header:Age", None),
        ("css:b::text", "1"),
        ("css-all:b::text", ["1", "2"]),
        ("xpath-all://b/@id", ["x"]),
        ("css-all:i::text", []),
        ("xpath-all:count(//b)", ["2.0"]),
    ],
)
def test_kinds_of_column(rule, expected):
    columns = (("mine", column_rule(rule)),)
    found = facts("<b>1</b><b id=x>2</b>", headers={"x_cache": "HIT"}, columns=columns)
    assert found["extra"] == {"mine": expected}


@pytest.mark.parametrize("rule", ["header:", "header-all:Age", "css-any:b", "css-all:[", "b"])
def test_a_bad_column_is_refused(rule):
    with pytest.raises(ValueError):
        column_rule(rule)
