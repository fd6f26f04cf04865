import pytest
from hypothesis import given
from hypothesis import strategies as st
from parsel import Selector

from spiders_project.inputs.markdown_page import markdown_as_page


def found(markdown, query, encoding="utf-8"):
    return Selector(markdown_as_page(markdown.encode(encoding)).decode()).xpath(query).getall()


@pytest.mark.parametrize(
    "heading, slug",
    [
        ("Tea & `cups`, *hot*!", "tea--cups-hot"),
        ("[Version 1.2](x) snake_case", "version-12-snake_case"),
        ("Café Привет", "café-привет"),
        ("🚀 Start", "-start"),
        ("हिन्दी", "हिन्दी"),
    ],
)
def test_a_heading_has_githubs_id(heading, slug):
    assert found(f"## {heading}", "//@id") == [slug]


@given(st.lists(st.sampled_from(["A", "a", "A 1", "a-1", "B"]), max_size=6))
def test_each_heading_has_an_id_of_its_own(headings):
    ids = found("".join(f"# {each}\n" for each in headings), "//@id")
    assert len(set(ids)) == len(headings)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_links_are_found_everywhere_but_in_code(encoding):
    markdown = """# [a](a.md) `[no](no.md)`
| ![b](b.png) | <a href=c.md>c</a> |
|---|---|

[d][1] and https://e.test/a_b_c. [https://no.test/](f.md)

    https://no.test/code

[1]: d.md"""
    urls = found(markdown, "//@href | //@src", encoding)
    assert urls == ["a.md", "b.png", "c.md", "d.md", "f.md", "https://e.test/a_b_c"]


def test_a_footnote_is_no_link():
    assert found("Tea[^1]\n\n[^1]: Wikipedia", "//@href") == []
