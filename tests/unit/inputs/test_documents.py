"""URLs in JSON, HTML, Markdown and XML."""
import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.errors import UserError
from spiders_project.inputs import documents

A, B = "http://example.com/a", "https://example.org/b?x=1&y=2"
IN_JSON, IN_HTML = B.replace("&", "\\u0026").replace("/", "\\/"), B.replace("&", "&amp;")


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize(
    "ending, text",
    [
        ("json", f'{{"a": [{{"note": "See {A}.", "key": "user.name"}}],\n "url": "{IN_JSON}"}}'),
        ("json", f'{{\n"url": "{A}"\n}}\n{{\n"{IN_JSON}": 1\n}}'),
        ("jsonl", f'{{"url": "{A}", "url": null}}\r\n\r\n["{IN_JSON}"]'),
        ("html", f'<html xmlns="{A}/ns"><a href=" {A}#x">{A[:-3]}…</a><a href=/b><p>{IN_HTML}.'),
        ("html", f'<html><base href="{A}/b"><img srcset="../a 1x, {IN_HTML} 2x">'),
        ("html", f'<html><p data-x="[&quot;{A}&quot;]"><script>{{"u": "{IN_JSON}"}}</script>'),
        (
            "html",
            f'<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><p><DT><A HREF="{A}" ICON_URI="{A}.ico">A</A>'
            f'<DT><A HREF="place:sort=8">Recent</A><DT><A HREF="{B}">B</A>',
        ),
        ("xml", f"<urlset><url><loc> {A}</loc></url><url><loc>{IN_HTML}</loc></url></urlset>"),
        ("opml", f'<?xml version="1.0"?><opml xmlns="{A}/ns"><o url="{A}"/>{IN_HTML}</opml>'),
    ],
)
def test_a_document_is_known_by_its_name_or_content(urls_in_file, ending, text, is_named):
    name = f"list.{ending}" if is_named else "list"
    for content in text, text.encode("utf-16"), gzip.compress(text.encode()):
        assert urls_in_file(content, name) == [A, B]


@pytest.mark.parametrize(
    "text, expected",
    [
        (f"[a]({A}\\(2\\).) and [b](<{A} b:>)", [f"{A}(2).", f"{A}%20b:"]),
        (f"See {A}\\_b, {A}/__init__.py and **{B}**.", [f"{A}_b", f"{A}/__init__.py", B]),
        (f"[{A[:-2]}…]({A}) [near](b.md) [![badge]({A}.svg)]({B})", [A, B, f"{A}.svg"]),
        (f"[a][1]\n\n[1]: {A}.\n[unused]: {IN_HTML}", [f"{A}.", B]),
        (f'`{A}`s <a href="{IN_HTML}">b</a>\n\n```\nindex.page\ncurl {A}2\n```', [A, B, A + "2"]),
        (f"|a|b|\n|-|-|\n|{A}|<{B}>|", [A, B]),
    ],
)
def test_markdown(urls_in_file, text, expected):
    assert urls_in_file(text, "notes.md") == expected


def test_url_column_names_a_key_of_json(urls_in_file):
    text = json.dumps([{"URL": f"{A} b", "referrer": B}])
    assert urls_in_file(text, "a.json", url_column="url") == [f"{A}%20b"]


def test_a_malformed_document_is_refused_unless_it_only_looked_like_one(urls_in_file, caplog):
    text = f'{{"url": "{A}"}}\n{{"url": {B}\n'
    with pytest.raises(UserError, match="not valid JSON at line 2"):
        urls_in_file(text, "a.jsonl")
    assert urls_in_file(text, "a.txt") == [A, B]
    assert "searched as prose" in caplog.text


def test_a_document_past_its_limit_is_refused(urls_in_file, monkeypatch):
    monkeypatch.setattr(documents, "LARGEST_MARKDOWN", 1024**2)
    with pytest.raises(UserError, match="over 1 MB"):
        urls_in_file(f"{A} " * 60_000, "a.md")


PIECES = st.sampled_from([A, "url", "<a href=", "<urlset>", "\\ud800", *"\"'[]{}()<>,;:\t\n\0 "])


@given(
    st.lists(PIECES, max_size=12).map("".join),
    st.sampled_from(["csv", "json", "md", "html", "xml", "txt"]),
    st.sampled_from([{}, {"url_column": "url"}, {"expect": "B"}]),
)
def test_any_content_gives_urls_or_a_sentence(urls_in_file, text, ending, arguments):
    with suppress(UserError):
        assert urls_in_file(text, f"a.{ending}", **arguments)
