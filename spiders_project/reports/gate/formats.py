"""A gate's result as text, JUnit XML, GitHub annotations or Markdown."""
import re
from typing import Callable, Iterator, NamedTuple
from xml.etree import ElementTree

from ...web.text import counted, for_terminal
from ..audit import Audit
from ..checks.anchors import anchor_census
from .places import Failure, Place

_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>|&~!@]")
_NOT_XML = re.compile("[\ufffe\uffff]")


class Outcome(NamedTuple):
    failures: list[Failure]
    objections: list[str]  # why it does not pass
    audit: Audit | None

    def closing_lines(self) -> list[str]:
        """What was checked and what was not, and last of all the verdict."""
        lines, audit = [], self.audit
        if audit:
            anchors = anchor_census(audit.census)
            checked = counted(audit.coverage.checked, "URL")
            if total := anchors.found + len(anchors.missing):
                checked += f" and {counted(total, 'anchor')}"
            pages = len(audit.census.pages)
            lines.append(
                f"Checked {checked}" + (f" on {counted(pages, 'page')}." if pages else ".")
            )
            lines += audit.coverage.gaps
            if ignored := sum(len(each.cases) for each in audit.ignored):
                lines.append(f"Ignored: {counted(ignored, 'finding')}.")
            lines += [f"Nothing matched ignore={each}" for each in audit.idle_ignores]
        why = "; ".join(each.rstrip(".") for each in self.objections)
        return [for_terminal(line) for line in (*lines, f"Failed: {why}." if why else "Passed.")]


def as_text(outcome: Outcome) -> Iterator[str]:
    for failure in outcome.failures:
        yield for_terminal(f"{failure.code}: {failure.url}")
        if failure.detail:
            yield for_terminal(f"  {failure.detail}")
        yield from (f"  {_where(place)}" for place in failure.places)
        yield ""
    yield from outcome.closing_lines()


def as_github(outcome: Outcome) -> Iterator[str]:
    for failure in outcome.failures:
        for place in failure.places or [Place(None)]:
            values = {"file": place.file, "line": place.line, "title": failure.code}
            named = ",".join(
                f"{name}={_property(str(value))}" for name, value in values.items() if value
            )
            where = "" if place.file or not place.page else f" ({_where(place)})"
            yield f"::error {named}::{_data(f'{failure.url}: {failure.detail}{where}')}"
    *notes, verdict = outcome.closing_lines()
    yield from (f"::notice::{_data(note)}" for note in notes)
    yield f"::error::{_data(verdict)}" if outcome.objections else verdict


def as_markdown(outcome: Outcome) -> Iterator[str]:
    *notes, verdict = map(_plain, outcome.closing_lines())
    yield from ("## Link check", "")
    if outcome.failures:
        yield from ("| Finding | URL | Detail | Where |", "|---|---|---|---|")
        for code, url, detail, places in outcome.failures:
            where = "<br>".join(_plain(_where(place)) for place in places)
            yield f"| {code} | {_plain(url)} | {_plain(detail)} | {where} |"
        yield ""
    yield from (*(f"- {note}" for note in notes), "", f"**{verdict}**")


def as_junit(outcome: Outcome) -> Iterator[str]:
    """A test for each failure, and one for the crawl as a whole, so that no suite is empty."""
    suite = ElementTree.Element("testsuite", name="check-links")
    for code, url, detail, places in outcome.failures:
        case = ElementTree.SubElement(suite, "testcase", classname=code, name=for_terminal(url))
        if places and places[0].file:
            case.set("file", for_terminal(places[0].file))
        failure = ElementTree.SubElement(case, "failure", type=code, message=for_terminal(detail))
        failure.text = "\n".join(map(_where, places))
    lines = outcome.closing_lines()
    whole = ElementTree.SubElement(
        suite, "testcase", classname="crawl", name="the crawl as a whole"
    )
    is_unexplained = bool(outcome.objections) and not outcome.failures
    if is_unexplained:
        ElementTree.SubElement(whole, "failure", message=lines[-1])
    ElementTree.SubElement(whole, "system-out").text = "\n".join(lines)
    suite.set("tests", str(len(outcome.failures) + 1))
    suite.set("failures", str(len(outcome.failures) + is_unexplained))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    yield '<?xml version="1.0" encoding="utf-8"?>'
    yield _NOT_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))


FORMATS: dict[str, Callable[[Outcome], Iterator[str]]] = {
    "text": as_text,
    "junit": as_junit,
    "github": as_github,
    "markdown": as_markdown,
}


def _where(place: Place) -> str:
    text = f' as "{place.text[:80]}"' if place.text and not place.file else ""
    return for_terminal(f"{'in' if place.file else 'on'} {place}{text}")


def _data(text: str) -> str:
    return for_terminal(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _plain(text: str) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", for_terminal(text))
