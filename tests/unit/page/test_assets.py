"""What the links extractor finds besides plain links."""
import pytest

from spiders_project.page.extraction import Document, Options, Page
from spiders_project.page.extractors.links import links

HOME = "http://site.test/"


def found_in(markup, url=HOME, **options):
    return links(Page(Document(url, markup.encode()), Options(**options)))


@pytest.mark.parametrize(
    "markup, kind",
    [
        ("<style>a{b:url(x)}</style>", "asset"),
        ("<p style='b:url(&quot;x&quot;)'>", "asset"),
        ("<svg><style>a{b:url(x)}</style></svg>", "asset"),
        ("<svg><use href='x#icon'/><use href='#own'/></svg>", "asset"),
        ("<svg><image xlink:href=x /></svg>", "asset"),
        ("<svg><a xlink:href=x /></svg>", "link"),
        ("<body background=x><p background=y>", "asset"),
        ("<p data-bg=./x><p data-bg=dark>", "asset"),
        ("<iframe data-src=/x></iframe>", "frame"),
        ("<meta property=og:image content=x>", "asset"),
        ("<link rel=alternate hreflang=de href=x>", "alternate"),
        ("<link rel=alternate href=x>", "link"),
    ],
)
def test_a_reference_has_its_kind(markup, kind):
    assert [(each["url"], each["kind"]) for each in found_in(markup)["links"]] == [
        (HOME + "x", kind)
    ]


def test_lazy_images_are_found_and_templates_are_not():
    markup = "<img data-src=a.png data-srcset='b.png 2x'><img data-src='{{c}}.png' data-lazy=true>"
    assert [each["url"] for each in found_in(markup)["images"]] == [HOME + "a.png", HOME + "b.png"]


def test_only_fragments_that_may_fail_are_kept():
    markup = "<p id=a><a href=#a></a><a href=#b>B</a><a href=/x#top></a><a href=/x#c>C</a>"
    assert found_in(markup)["fragment_links"] == [
        {"url": HOME + "#b", "text": "B"},
        {"url": HOME + "x#c", "text": "C"},
    ]
    assert found_in(markup, fragments=False)["fragment_links"] is None


def test_a_menu_shared_by_a_folder_is_judged_by_each_page():
    menu = "<a href=a#x>X</a><a href=#y>Y</a>"
    assert found_in(menu + "<p id=x><p id=y>", HOME + "a")["fragment_links"] == []
    on_b = found_in(menu, HOME + "b")["fragment_links"]
    assert [each["url"] for each in on_b] == [HOME + "a#x", HOME + "b#y"]
