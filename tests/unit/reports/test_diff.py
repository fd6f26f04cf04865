"""Two crawls' rows compared."""
import json
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spiders_project import __version__
from spiders_project.errors import UserError
from spiders_project.items import Row
from spiders_project.reports.audit import load_audit, write_findings
from spiders_project.reports.diff import cases, changes_since, new_cases
from spiders_project.reports.diff.addresses import without_tokens
from spiders_project.reports.diff.comparison import compare
from spiders_project.reports.diff.crawls import Crawl
from spiders_project.storage.rows import json_line

SITE = "http://a.test"
# The findings that these tests are about. Others may be added without changing them.
CODES = ("broken", "duplicate-title", "missing-title", "missing-description")


def row(path, referrer="/", **fields):
    url = SITE + path if path.startswith("/") else path
    known = {"status": 200, "final_url": url, "internal": url.startswith(SITE), "depth": 1}
    return Row(url, referrer=referrer and SITE + referrer, **{**known, **fields})


def page(path, *links, **fields):
    name = fields.pop("name", path)
    links = [SITE + link if link.startswith("/") else link for link in links]
    known = {
        "title": f"Title of {name}",
        "description": f"About {name}",
        "content_hash": f"bytes of {name}",
        "text_hash": f"text of {name}",
        "word_count": 500,
        "indexability": "indexable",
        "links": [
            dict(url=url, kind="link", text="x", title=None, nofollow=False) for url in links
        ],
    }
    return row(path, **{**known, **fields})


def home(*links, **fields):
    return page("/", *links, referrer=None, depth=0, **fields)


def dead(path, status=404, outcome="broken", **fields):
    return row(path, outcome=outcome, reason="http-status", status=status, **fields)


def moved(path, to):
    hops = [{"url": SITE + path, "status": 301}]
    return row(path, outcome="redirect", status=301, final_url=SITE + to, redirects=hops)


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    root, numbers = tmp_path_factory.mktemp("crawls"), count()

    def write(*rows, host=SITE, finished=True, limited_by=(), **arguments):
        (folder := root / str(next(numbers))).mkdir()
        lines = b"".join(map(json_line, rows))
        (folder / "pages.jsonl").write_bytes(lines.replace(SITE.encode(), host.encode()))
        record = {"format_version": 1, "spider": "site", "arguments": arguments}
        record.update(sitecensus=__version__, finished=finished, limited_by=list(limited_by))
        (folder / "crawl.json").write_text(json.dumps(record))
        return folder

    return write


def changes(old, new):
    with compare(Crawl.at(old), Crawl.at(new)) as comparison:
        return [
            " ".join([each.change, "/" + each.url.split("/", 3)[3], *filter(None, what)])
            for each in comparison.changes()
            if each.finding in (None, *CODES)
            for what in [(each.field, each.finding)]
        ]


def notes(old, new):
    with compare(Crawl.at(old), Crawl.at(new)) as comparison:
        return " ".join(comparison.notes())


def test_each_kind_of_change_with_regressions_first(crawl):
    links = "/a", "/b", "/c", "/d"
    old = crawl(
        *(home(*links, "/old"), page("/a", extra={"price": "7"}), page("/b"), dead("/c")),
        *(page("/d"), page("/old")),
    )
    new = crawl(
        *(home(*links, "/new"), page("/a", extra={"price": "8"}, text_hash="other"), dead("/b")),
        *(page("/c"), page("/d", indexability="noindex", canonical=SITE + "/"), page("/new")),
    )
    assert changes(old, new) == [
        "new-finding /b broken",
        *("changed /b outcome", "changed /b status", "changed /d indexability"),
        "removed /old",
        *("changed /a content", "changed /a price", "changed /c outcome", "changed /c status"),
        *("changed /d canonical", "added /new", "fixed-finding /c broken"),
    ]


def test_two_hosts_are_compared_by_path(crawl):
    production = "https://www.shop.test"
    rows = home("/a", "/b", "/gone"), moved("/b", "/a"), dead("/gone")
    outside = row(production + "/a")
    staging = crawl(*rows, page("/a", outside.url, canonical=production + "/a"), outside)
    live = crawl(*rows, page("/a", canonical=SITE + "/a"), host=production)
    assert changes(staging, live) == changes(live, staging) == []
    assert "by path" in notes(staging, live)


@pytest.mark.parametrize("left", [[moved("/a", "/b")], []])
def test_a_moved_page_is_one_change_and_takes_its_findings_along(crawl, left):
    old = crawl(home("/a"), page("/a", canonical=SITE + "/a", description=None))
    there = page("/b", name="/a", canonical=SITE + "/b", description=None, content_hash="other")
    assert changes(old, crawl(home("/b"), there, *left)) == ["moved /b url"]


def test_pages_merged_into_one_have_not_moved(crawl):
    old = crawl(home("/a", "/b"), page("/a"), page("/b"))
    new = crawl(home("/a", "/b"), moved("/a", "/c"), moved("/b", "/c"), page("/c"))
    assert {"added /c", "changed /a final_url", "changed /b outcome"} < {*changes(old, new)}


@pytest.mark.parametrize("record", [{"finished": False}, {"limited_by": ["max_pages"]}, {}])
def test_what_a_crawl_never_reached_is_not_compared(crawl, record):
    reached = home("/a", "/b"), page("/a", title="Twin")
    whole = crawl(*reached, page("/b", "/c", title="Twin"), dead("/c", referrer="/b"))
    part = crawl(*reached, **record)
    assert changes(whole, part) == changes(part, whole) == []
    assert "never reached 2 URLs" in notes(whole, part)


def test_a_new_link_shows_between_two_limited_crawls(crawl):
    old = crawl(home("/a"), page("/a", "/deep"), limited_by=["depth"])
    new = crawl(home("/a", "/b"), page("/a", "/deep"), dead("/b"), limited_by=["depth"])
    assert changes(old, new) == ["new-finding /b broken", "added /b"]


@pytest.mark.parametrize("status, outcome", [(429, "blocked"), (500, "broken")])
def test_a_page_that_cannot_be_read_has_not_been_fixed(crawl, status, outcome):
    old = crawl(home("/a"), page("/a", "/b", title=None), page("/b", referrer="/a"))
    found = changes(old, crawl(home("/a"), dead("/a", status, outcome)))
    assert not [each for each in found if "title" in each]
    assert ("removed /b" in found) == (outcome == "broken")


def test_a_page_that_became_noindex_has_not_been_fixed(crawl):
    old, new = crawl(home(title=None)), crawl(home(title=None, indexability="noindex"))
    assert changes(old, new) == ["changed / indexability"]


def test_what_an_older_crawl_did_not_record_has_not_changed(crawl):
    unknown = dict.fromkeys(["text_hash", "word_count", "indexability"])
    old = crawl(home(extra={"p": "1"}, **unknown), **{"column.p": "css:b"})
    new = crawl(home(word_count=3, extra={"p": "2", "q": "3"}), **{"column.p": "css:i"})
    with compare(Crawl.at(old), Crawl.at(new)) as comparison:
        assert not comparison.counts
    assert "audit's facts" in notes(old, new) and "column p" in notes(old, new)


@pytest.mark.parametrize(
    "first, second, is_same",
    [
        ("/x?_wpnonce=ab12&a=1", "/x?_wpnonce=cd34&a=1", True),
        ("/x?t=1655000000", "/x?t=1655000777", True),
        ("/site.css?v=7", "/site.css?v=8", True),
        ("/x;jsessionid=A1", "/x;jsessionid=B2", True),
        ("/x?t=16", "/x?t=17", False),
        ("/watch?v=abc", "/watch?v=abd", False),
        ("/x?id=1655000000", "/x?id=1655000777", False),
        ("/x?slug=green-tea-of-the-2021-harvest", "/x?slug=green-tea-of-the-2022-harvest", False),
    ],
)
def test_a_token_makes_no_other_url(crawl, first, second, is_same):
    assert (without_tokens(first) == without_tokens(second)) == is_same
    found = changes(crawl(home(first), dead(first)), crawl(home(second), dead(second)))
    assert len(found) == (0 if is_same else 4)


PATHS = [f"/{letter}" for letter in "abcdef"]
SITES = st.dictionaries(st.sampled_from(PATHS), st.sampled_from(["ok", "retitled", "dead"]))


@settings(max_examples=40)
@given(SITES, SITES)
def test_the_changes_are_exactly_the_edits(crawl, before, after):
    def crawled(site):
        kinds = {"ok": page, "dead": dead, "retitled": lambda path: page(path, title=path)}
        return crawl(home(*site), *(kinds[kind](path) for path, kind in site.items()))

    wanted = set()
    for path in PATHS:
        old, new = before.get(path), after.get(path)
        if old != new and "dead" in (old, new):
            wanted.add(f"{'new' if new == 'dead' else 'fixed'}-finding {path} broken")
        if old != new and None in (old, new):
            wanted.add(f"{'added' if new else 'removed'} {path}")
        elif old != new:
            fields = ("outcome", "status") if "dead" in (old, new) else ("title",)
            wanted.update(f"changed {path} {field}" for field in fields)
    assert sorted(changes(crawled(before), crawled(after))) == sorted(wanted)


def template_fault(crawl, faulty):
    rows = [page(path, markup={}, lang=None if path in faulty else "en") for path in PATHS]
    return crawl(home(*PATHS, "/x", lang="en"), dead("/x", 404 + len(faulty)), *rows)


def findings(old, new):
    with compare(Crawl.at(old), Crawl.at(new)) as comparison:
        return [each for each in comparison.changes() if each.finding]


def test_a_templates_fault_is_compared_page_by_page(crawl):
    [change] = findings(template_fault(crawl, PATHS), template_fault(crawl, PATHS[1:]))
    assert (change.change, change.url) == ("fixed-finding", SITE + PATHS[0])


def test_a_large_crawls_own_table_gives_the_same_findings_without_an_audit(crawl, monkeypatch):
    old, new = crawl(home(lang="en")), template_fault(crawl, PATHS)
    audited = findings(old, new)
    for folder in old, new:
        write_findings(load_audit(folder), folder / "findings.csv")
    monkeypatch.setattr(cases, "MOST_ROWS_AUDITED", 0)
    monkeypatch.delattr("spiders_project.reports.diff.findings.audit_of")
    assert findings(old, new) == audited and len(audited) > len(PATHS)


def test_an_ignored_finding_is_neither_new_nor_fixed(crawl):
    rows = home("/a"), dead("/a")
    assert changes(crawl(*rows), crawl(*rows, ignore="/a")) == []
    assert changes(crawl(*rows, ignore="/a"), crawl(*rows)) == []


def test_new_cases_are_the_errors_that_the_earlier_crawl_lacked(crawl):
    earlier = crawl(home("/a"), dead("/a"), host="http://staging.test")
    audit = load_audit(crawl(home("/a", "/b", title=None), dead("/a"), dead("/b")))
    [finding] = new_cases(audit, earlier)
    assert (finding.kind.code, [case.url for case in finding.cases]) == ("broken", [SITE + "/b"])
    assert new_cases(audit, audit.rows_path.parent) == []


def test_changes_since_gives_plain_values_or_none(crawl):
    earlier = crawl(home("/a"), page("/a"))
    audit = load_audit(crawl(home("/a"), dead("/a"), since=str(earlier)))
    summary = changes_since(audit)
    assert summary.counts["New errors"] == 1 and summary.earlier == earlier.name
    assert json.loads(json.dumps(summary.changes))[0]["finding"] == "broken"
    assert changes_since(load_audit(earlier)) is None
    (earlier / "pages.jsonl").unlink()
    assert changes_since(audit) is None


def test_rows_of_another_shape_are_refused(crawl):
    with pytest.raises(UserError, match="did not write"):
        changes(crawl(home()), crawl(row("/", links=["/a"])))
