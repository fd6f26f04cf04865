import io
from pathlib import Path
from urllib.parse import unquote, urljoin

from hypothesis import assume, given
from hypothesis import strategies as st
from parsel import Selector

from spiders_project.reports.link_page import LinkPage

from .rows import SITE, page


def entries(*rows, path=None, fragments=()):
    """Each one's address and text."""
    links, file = LinkPage(), io.BytesIO()
    for row in rows:
        links.add(row, fragments)
    links.write(file, path)
    items = Selector(file.getvalue().decode()).css("li")
    return [
        (each.css("a::attr(href)").get(), each.xpath("normalize-space()").get()) for each in items
    ]


def titled(path, title):
    return page(path, title=title, description=None)


names = st.text("a:#?%茶 .", min_size=1, max_size=5).filter(lambda name: name.strip("."))
paths = st.lists(names, min_size=1, max_size=3).map(lambda parts: Path(*parts))


@given(saved=paths, output=paths)
def test_saved_files_are_still_linked_after_a_move(saved, output):
    assume(saved not in output.parents)  # a file is no folder
    ((href, _),) = entries(page(("/before" / saved).as_uri()), path="/before" / output)
    assert unquote(urljoin(("/after" / output).as_uri(), href)) == f"file:///after/{saved}"


def test_a_page_with_no_path_links_to_files_where_they_are():
    assert entries(titled("file:///saved/a.html", "A")) == [("file:///saved/a.html", "A")]


def test_fragments_are_kept():
    assert entries(titled("/faq", "FAQ"), fragments=["#one", "#two"]) == [
        (f"{SITE}/faq#one", "FAQ faq#one"),
        (f"{SITE}/faq#two", "FAQ faq#two"),
    ]


def test_a_title_that_shows_nothing_gives_way_to_the_name():
    rows = [titled(f"/{n}.html", title) for n, title in enumerate(["", "\u3000", "\u200b\xa0"])]
    assert [text for _, text in entries(*rows)] == ["0.html", "1.html", "2.html"]


def test_entries_that_look_alike_are_told_apart():
    rows = titled("/a/", "Tea"), titled("/b/x", "Ｔea\u200b"), titled("/c", "Cups")
    assert [text for _, text in entries(*rows)] == ["Tea a/", "Ｔea\u200b b/x", "Cups"]
