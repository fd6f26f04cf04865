import time

import pytest
import tinycss2
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.web.css import decode_stylesheet, urls_in_css


@pytest.mark.parametrize(
    "css, urls",
    [
        ("a{b:url(x.png)}c{d:URL( 'y z.png' )}", ["x.png", "y z.png"]),
        (r"a{b:url(x\29 .png);c:\75rl(y.png)}", ["x).png", "y.png"]),
        ("a{b:url(x;{y}/*z*/.png)}", ["x;{y}/*z*/.png"]),
        ('@import "a.css" print;@IMPORT url(b.css);@import"c.css"', ["a.css", "b.css", "c.css"]),
        ('a{b:image-set("x.png" 1x type("image/png"), url(y.png) 2x)}', ["x.png", "y.png"]),
        ('@font-face{src:local("F"),url(f.woff) format("woff")}', ["f.woff"]),
        ("@media print{a{b:url(x.png", ["x.png"]),
        ('/* url(x) */a{content:"url(y)";b:myurl(z);c:url(a b);d:url();e:url(#f)}', []),
        ("@namespace url(x);@supports (b:url(y)){a{b:url(z)}}", ["z"]),
        ('a{content:"one\\\r\ntwo;url(x)";b:url(y)}', ["y"]),
    ],
)
def test_urls_are_read_as_css_syntax_says(css, urls):
    assert list(urls_in_css(css)) == urls


def urls_in_tokens(tokens):
    for token in tokens:
        if token.type == "url":
            yield token.value
        elif token.type == "function" and token.lower_name == "url":
            yield from (each.value for each in token.arguments if each.type == "string")
        elif token.type == "function" or token.type.endswith("block"):
            yield from urls_in_tokens(
                getattr(token, "arguments", None) or getattr(token, "content", [])
            )


CONTENTS = st.lists(
    st.sampled_from([*"ab;{}/* ", "/*", "*/", r"\"", r"\'", r"\)", "\\\\"]), max_size=5
).map("".join)
WRAPPINGS = ["url(%s)", "URL( %s )", 'url("%s")', "url('%s')", '"url(%s)"', "/*url(%s)*/", "f(1)%s"]
PIECES = st.builds(str.__mod__, st.sampled_from(WRAPPINGS), CONTENTS)


@given(st.lists(PIECES | st.sampled_from(["a{", "}", ";", "b:", "\n"]), max_size=12))
def test_reading_by_statement_agrees_with_tokenising_the_whole_sheet(pieces):
    css = " ".join(pieces)
    whole = urls_in_tokens(tinycss2.parse_component_value_list(css))
    assert list(urls_in_css(css)) == [url for url in whole if url.strip()]


@pytest.mark.parametrize("piece", ["url(", "url( ", "/*", '"', "\\", "(", "a;", " ", "'\n", "f("])
def test_time_grows_with_the_sheets_length(piece):
    began = time.process_time()
    assert urls_in_css("a{b:url(x)} c{d:url(y) " + piece * 60_000 + "}")[0] == "x"
    list(urls_in_css("c{d:url(y) " + piece * 60_000 + "}"))
    assert time.process_time() - began < 3


@pytest.mark.parametrize(
    "body, label",
    [
        ("я".encode("cp1251"), "text/css; charset=windows-1251"),
        ('@charset "koi8-r";я'.encode("koi8-r"), "text/css"),
        ("я".encode("utf-16"), "text/css; charset=latin1"),
        ("я".encode(), None),
    ],
)
def test_a_sheet_is_decoded_by_its_mark_label_or_rule(body, label):
    assert decode_stylesheet(body, label).removeprefix('@charset "koi8-r";') == "я"
