"""Where a failure is to be put right, and how each format tells it."""
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.errors import UserError
from spiders_project.reports.findings import KINDS, Case, Finding
from spiders_project.reports.gate.formats import FORMATS, Outcome
from spiders_project.reports.gate.places import Failure, Place, failures_in
from spiders_project.reports.gate.verdict import codes_named

HOME = "http://localhost/"


def test_a_severity_names_its_findings_and_worse_ones():
    assert {"broken", "missing-anchor"} < codes_named(["error"]) < codes_named(["warning"])
    assert codes_named(["broken"]) == {"broken", "redirect-loop"}
    with pytest.raises(UserError, match="nearest is missing-anchor"):
        codes_named(["missing-anchors"])


@pytest.mark.parametrize(
    "text, path, lines",
    [
        ("x.html\r\n<a href='x.html'>\r<a href=ax.html>\n<A HREF = ./x.html>", "x.html", [2, 4]),
        ('<a href="x#b">\n<a href="x#a">', "x#a", [2]),
        ('\n<a href="é f?a=1&amp;b=2">', "%C3%A9%20f?a=1&b=2", [2]),
        ('<img srcset="a.png 1x,\n  x.png 2x">', "x.png", [2]),
        ('\n<img srcset="a.png 1x, x.png 2x">', "x.png", [2]),
        ("<base href=/b/>\n<a href=/x>\n<a href=x>", "b/x", [3]),
        ('\n@import "x.css";', "x.css", [2]),
        ('\n[a](x_(1).md "Title")', "x_(1).md", [2]),
    ],
)
def test_the_lines_that_name_a_url_are_found(tmp_path, text, path, lines):
    (file := tmp_path / "page").write_bytes(text.encode())
    finding = Finding(KINDS[0], [Case(HOME + path, "", [(HOME, "")])])
    (failure,) = failures_in([finding], lambda url: str(file), None)
    assert [place.line for place in failure.places] == lines


@given(st.text(min_size=1) | st.sampled_from(["a\n::error::b", "a|b<i>", "\x1b[2J", "\uffff"]))
def test_crawled_text_stays_text_in_every_format(text):
    def lines(name, text):
        failure = Failure("broken", text, text, [Place(text, text), Place(text, text, text, 1)])
        return "\n".join(FORMATS[name](Outcome([failure], ["it is broken"], None)))

    for name in ("text", "github", "markdown"):
        assert len(lines(name, text).split("\n")) == len(lines(name, "a").split("\n"))
        assert "\x1b" not in lines(name, text)
    assert lines("markdown", text).replace("\\|", "").count("|") == 15
    assert len(ElementTree.fromstring(lines("junit", text)).findall(".//failure")) == 1


@pytest.mark.parametrize("objections", [[], ["the crawl did not finish"]])
def test_junit_fails_a_crawl_that_has_no_failures_and_did_not_pass(objections):
    suite = ElementTree.fromstring("\n".join(FORMATS["junit"](Outcome([], objections, None))))[0]
    assert (suite.get("tests"), suite.get("failures")) == ("1", str(len(objections)))
