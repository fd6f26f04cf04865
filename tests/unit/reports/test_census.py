"""What is worked out from the links between rows."""
import math

import pytest

from spiders_project.reports.census import Census
from spiders_project.reports.findings import findings_of

from .rows import at, census_of, gone, image, link, moved, page


def test_a_page_is_one_inlink_however_it_links():
    census = census_of(
        page("/", "/new", link("/new", text="Again"), "/old", "/"),
        page("/other", "/old", link("/de", "alternate")),
        page("/new", "/old", images=[image("/a.png")]),
        moved("/old", "/new"),
        page("/de"),
    )
    assert census.inlinks == {at("/new"): 2, at("/old"): 3, at("/a.png"): 1}


def test_a_later_row_for_a_url_replaces_the_earlier():
    assert not census_of(page("/", "/a"), page("/a"), page("/")).inlinks


def test_link_scores_are_page_rank():
    # Solved exactly: home = 1 + 0.85 (a + b), and a = b = 1 + 0.85 home / 2.
    home = 2.7 / (1 - 0.85**2)
    scores = census_of(
        page("/", "/a", "/old", "/gone", link("/c", nofollow=True)),
        page("/a", "/"),
        page("/b", "/", link("/c", "alternate")),
        page("/c", "/a", robots="nofollow"),
        moved("/old", "/b"),
        gone("/gone"),
    ).link_scores
    leaf = pytest.approx(100 * math.log(1 + 0.425 * home) / math.log(home), abs=0.2)
    assert scores == {at("/"): 100, at("/a"): leaf, at("/b"): leaf, at("/c"): 0}


def test_link_scores_without_links():
    assert census_of(page("/")).link_scores == {at("/"): 0}
    assert census_of(gone("/")).link_scores == {}


def test_columns_with_no_value_are_named():
    rows = page("/", extra={"a": None, "b": [], "c": 0}), page("/2", extra={"a": "", "d": None})
    assert census_of(*rows, extra_fields=dict.fromkeys("abcd", "text")).empty_columns == ["b", "d"]


def test_the_gate_s_findings_read_the_rows_once():
    rows = iter([page("/", "/gone"), gone("/gone")])
    census = Census(lambda: rows)
    [broken] = findings_of(census, {"broken", "redirect-loop"})
    assert list(broken.cases[0].sources) == [(at("/"), "Tea")]
    assert "inlinks" not in vars(census)
