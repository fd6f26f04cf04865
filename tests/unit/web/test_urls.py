"""URLs resolve as in a browser."""
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.web.traps import repeats_itself
from spiders_project.web.urls import resolve, typed_url

BASE = "http://shop.test/tea/green.html?page=2"
PIECES = "http: https: // / \\ .. . %2e ? # @ : [ ] ::1 0x7f 80 % é 東 。 a B".split() + [" ", "\t"]
WRITTEN = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)


@pytest.mark.parametrize(
    "written, expected",
    [
        ("", BASE),
        ("#top", BASE),
        ("?", "http://shop.test/tea/green.html?"),
        (" \tbl\nack.html ", "http://shop.test/tea/black.html"),
        ("../../%2E%2e/a/./b/..", "http://shop.test/a/"),
        ("\\cups\\a b.html", "http://shop.test/cups/a%20b.html"),
        ("http:black", "http://shop.test/tea/black"),
        ("https:other.test", "https://other.test/"),
        ("///Other.TEST:80?b=1&a", "http://other.test/?b=1&a"),
        ("/%7e%zz?q=%2b'\"{^}", "http://shop.test/%7e%zz?q=%2b%27%22{^}"),
        ("http://Bücher。test/é", "http://xn--bcher-kva.test/%C3%A9"),
        ("http://straße.test", "http://xn--strae-oqa.test/"),
        ("http://0x7f.1:0080/", "http://127.0.0.1/"),
        ("http://[0:0::1]/", "http://[::1]/"),
        ("MAILTO:Shop@example.com", "mailto:Shop@example.com"),
        *((each, None) for each in ("http://", "//a b/", "//a:99999", "//[1", "//1.2.3.999")),
    ],
)
def test_resolving(written, expected):
    assert resolve(written, BASE) == expected


def test_a_query_is_in_the_pages_encoding_and_a_path_in_utf_8():
    assert resolve("/茶?q=茶☕", BASE, "shift_jis").endswith("/%E8%8C%B6?q=%92%83%26%239749%3B")
    assert resolve("?q=茶", BASE, "utf-16le").endswith("?q=%E8%8C%B6")


def test_urls_as_people_type_them():
    assert typed_url("Example.com") == "http://example.com/"
    assert typed_url("localhost:8000/a") == "http://localhost:8000/a"
    assert typed_url("/etc/hosts") is typed_url("file:///etc/hosts") is None


def test_only_a_fourth_repeat_is_a_trap():
    assert not repeats_itself("http://a.test/x/y/x/y/x/y/z/x/y")
    assert repeats_itself("http://a.test/z/x/y/x/y/x/y/x/y")


@given(WRITTEN, st.sampled_from(["utf-8", "shift_jis", "iso-2022-jp", "windows-1252", "gbk"]))
def test_resolving_is_idempotent(written, encoding):
    url = resolve(written, BASE, encoding)
    if url and url.startswith(("http:", "https:")):
        assert url.isascii() and url.isprintable() and "#" not in url
        assert resolve(url, "https://other.test/x", encoding) == url
