from dataclasses import replace

import pytest

from spiders_project.reports.coverage import Coverage
from spiders_project.reports.findings import Case, Finding, Kind
from spiders_project.reports.verdict import broken_elsewhere, verdict_of

from ...reading_reports import audit_of_rows
from .rows import file, gone, moved, page


def finding(code, severity, cases=1):
    return Finding(Kind(code, severity, code, "", list), [Case("")] * cases)


@pytest.fixture
def sound(tmp_path):
    audit = audit_of_rows(tmp_path, [page(f"/{number}") for number in range(4)])
    return replace(audit, findings=[finding("tip", "notice")], coverage=Coverage(4, [], True))


@pytest.mark.parametrize(
    "changes, start",
    [
        ({}, "Healthy"),
        ({"findings": [finding("a", "error", 2), finding("b", "error")]}, "Needs attention: 3 "),
        ({"findings": [finding("a", "warning", 2)]}, "No errors, and 2 warnings"),
        ({"findings": [finding("needs-javascript", "notice")]}, "Inconclusive: some pages need"),
        ({"ignored": [finding("a", "error")]}, "No errors or warnings, apart from"),
        ({"coverage": Coverage(3, ["One."], True)}, "No errors or warnings in what was checked"),
        ({"coverage": Coverage(1, ["Three."], True)}, "Inconclusive: too many"),
        ({"coverage": Coverage(4, ["Stopped."], False)}, "Inconclusive: the crawl"),
    ],
)
def test_the_verdict_claims_only_what_was_checked(sound, changes, start):
    assert verdict_of(replace(sound, **changes)).text.startswith(start)


@pytest.mark.parametrize("row", [file("/a.png"), page("file:///saved/a.html", "/unchecked")])
def test_files_and_saved_pages_say_little_of_a_site(tmp_path, sound, row):
    audit = replace(sound, census=audit_of_rows(tmp_path, [row]).census)
    assert verdict_of(audit).text.startswith("Inconclusive")


def test_every_broken_url_is_accounted_for(tmp_path):
    rows = [page("/", "/old"), moved("/old", "/gone", outcome="broken"), gone("/gone")]
    (listed, key), (rest, _) = broken_elsewhere(audit_of_rows(tmp_path, rows))
    assert (listed[:7], key, rest[:14]) == ("1 under", "broken", "1 reached only")
    assert not broken_elsewhere(audit_of_rows(tmp_path, [page("/", "/gone"), gone("/gone")]))
