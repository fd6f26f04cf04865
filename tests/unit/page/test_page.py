"""A page's fields, links and images."""
from html import escape

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from spiders_project.page.extraction import Document, Options, Page
from spiders_project.page.reading import has_title_and_description, read_page
from spiders_project.page.visible import visible_text
from spiders_project.settings import EXTRACTORS_BASE
from spiders_project.web.text import normalise
from spiders_project.web.urls import resolve

from ..web.test_urls import WRITTEN

FOLDER = "http://shop.test/tea/"
URL = FOLDER + "green.html"
OPTIONS = Options(tuple(EXTRACTORS_BASE))
TAGS = (
    "a area base body frame frameset h1 head html iframe img input link math meta noframes noscript"
    " object p picture script select source style svg table td template textarea title video"
).split()
ATTRIBUTES = (
    "href href=x href=#y href=//[ src=s srcset=, srcset=a,b alt rel rel=canonical rel=icon lang"
    " name=description name=robots content content=d http-equiv=refresh type=image hidden"
).split()
OPENING = st.builds(
    lambda tag, attributes: f"<{tag} {' '.join(attributes)}>",
    st.sampled_from(TAGS),
    st.lists(st.sampled_from(ATTRIBUTES), max_size=3),
)
CLOSING = st.sampled_from([f"</{tag}>" for tag in TAGS] + ["<!--", "-->", "&#0;", "&"])
SOUP = st.lists(OPENING | CLOSING | st.text(max_size=4), max_size=25).map("".join)


def document(markup, **more):
    return Document(URL, markup.encode(), {"content-type": ["text/html; charset=utf-8"]}, **more)


def read(markup, columns=(), **more):
    return read_page(document(markup, **more), OPTIONS._replace(columns=columns))


def links(markup, field="url"):
    return [link[field].removeprefix(FOLDER) for link in read(markup)["links"]]


@pytest.mark.parametrize(
    "markup, title, description",
    [
        ("<p>Neither", None, None),
        ("<title></title><meta name=description content>", "", ""),
        ("<TITLE lang=en>\n A\tb </TITLE><META CONTENT='D' NAME='Description'>", "A b", "D"),
        ("<title>List<T> &check; &amp</title>", "List<T> ✓ &", None),
        ("<body><svg><title>Icon</title></svg><title>Late</title>", "Late", None),
        ("<!-- <title>Old</title> --><title>One</title><title>Two</title>", "One", None),
        (
            "<meta property=og:description content=No><p><meta name=description content=D>",
            None,
            "D",
        ),
    ],
)
def test_title_and_description(markup, title, description):
    fields = read(markup)
    assert (fields["title"], fields["description"]) == (title, description)


def test_every_kind_of_link_in_page_order():
    markup = """<link rel=preconnect href=//cdn.test><link rel="Alternate StyleSheet" href=css>
        <meta http-equiv=Refresh content="0; URL='next'"><script src=js></script>
        <a href=a>A</a><a href=a#again>A</a><a name=x></a><a href=#x>X</a>
        <map><area href=area alt=Area></map><iframe src=frame></iframe>
        <video src=film poster=poster></video><a href="data:,x">D</a><a href=b.pdf>B</a>"""
    assert list(zip(links(markup), links(markup, "kind"))) == [
        ("css", "asset"),
        ("next", "refresh"),
        ("js", "asset"),
        ("a", "link"),
        ("area", "link"),
        ("frame", "frame"),
        ("film", "asset"),
        ("poster", "asset"),
        ("b.pdf", "link"),
    ]


def test_anchor_text_is_what_a_reader_sees():
    markup = """<a href=1><img src=i alt="Our logo"></a><a href=2><div>Two</div><div>lines</div></a>
        <a href=3>in<b>line</b><script>x()</script></a>"""
    assert links(markup, "text") == ["Our logo", "Two lines", "inline"]


def test_images_come_from_src_and_srcset():
    markup = """<picture><source srcset="w.webp 2x"><img src=a alt=A srcset="b,1.png 1x, c 2x">
        </picture><img src=d><img src=e alt><img src="data:image/gif;base64,R0">"""
    images = {each["url"].removeprefix(FOLDER): each["alt"] for each in read(markup)["images"]}
    assert images == {"w.webp": "A", "a": "A", "b,1.png": "A", "c": "A", "d": None, "e": ""}


@pytest.mark.parametrize(
    "top, expected",
    [
        ("<base href=sub/>", "sub/a"),
        (" " * 5000 + "<base target=_top><base href=sub/><base href=other/>", "sub/a"),
        ("<!-- <base href=sub/> -->", "a"),
        ("<base href='http://['>", "a"),
        ("<font>" * 300, "a"),
    ],
    ids=range(5),
)
def test_what_comes_before_a_link(top, expected):
    assert links(top + "<a href=a>A</a>") == [expected]


def test_a_template_inside_an_svg_link():
    assert links("<a href=a><svg><template></template></svg></a>") == ["a"]


def test_one_bad_link_costs_no_other():
    body = b"<a href='?q=&#9749;'>1</a><a href='http://a b/'>2</a><a href=c>3</a>"
    found = read_page(
        Document(URL, body, {"content-type": ["text/html; charset=euc-jp"]}), OPTIONS
    )["links"]
    assert [link["url"] for link in found] == [
        URL + "?q=%26%239749%3B",
        "http://a b/",
        FOLDER + "c",
    ]


def test_a_refresh_that_would_stall_a_regular_expression():
    assert links(f"<meta http-equiv=refresh content='{' ' * 200_000}x'><a href=a>") == ["a"]


def test_a_title_that_is_utf_8_by_chance_is_not_settled():
    start = "<title>学习</title><meta name=description content=D>".encode("gbk")
    assert not has_title_and_description(Document(URL, start, partial=True), OPTIONS)


def test_a_column_that_fails_on_one_page_costs_only_its_value():
    fields = read("<title>T</title><a>", columns=(("bad", "//a[count(1)]"),))
    assert (fields["title"], fields["extra"]) == ("T", {"bad": None})


def test_visible_text():
    markup = "<title>T</title><p>One<b>two</b></p>three<script>no</script><p hidden>no<p>東\n京"
    assert visible_text(Page(document(markup))) == "Onetwo three 東京"


@given(SOUP)
def test_any_markup_is_read(markup):
    fields = read(markup)
    assert all(link["url"] for link in fields["links"] + fields["images"])
    assert "\n" not in visible_text(Page(document(markup))) + (fields["title"] or "")


@given(WRITTEN.filter(lambda written: written.isprintable()))
def test_remembered_links_are_those_that_resolving_gives(written):
    url = resolve(written, URL)
    if url and url.startswith("http") and url != URL:
        assert read(f'<a href="{escape(written)}">')["links"][0]["url"] == url


@given(WRITTEN.filter(lambda written: written.isprintable()))
def test_the_same_markup_is_resolved_anew_where_it_means_something_else(written):
    markup = f'<a href="{escape(written)}">A</a><img src="{escape(written)}">'.encode()
    for page in URL, FOLDER + "black.html?a", "http://shop.test/pots/", "https://other.test/tea/":
        url = resolve(written, page)
        if url and url.startswith("http") and url != page and written.strip():
            fields = read_page(Document(page, markup), OPTIONS)
            assert fields["links"][0]["url"] == fields["images"][0]["url"] == url


@given(SOUP, SOUP, SOUP)
def test_a_settled_start_gives_what_the_whole_page_does(first, second, rest):
    assume("<frameset" not in rest)  # it discards a body with no text, and a title within that
    start = f"{first}<title>T</title><meta name=description content=D>{second}"
    if has_title_and_description(document(start, partial=True), OPTIONS):
        part, whole = read(start, partial=True), read(start + rest)
        assert (part["title"], part["description"]) == (whole["title"], whole["description"])


@given(st.text())
def test_normalising_is_idempotent(text):
    assert normalise(normalise(text)) == normalise(text)
