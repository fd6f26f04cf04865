"""Rows of a sound site, for a test to put one fault in."""
from dataclasses import asdict

from spiders_project.items import Row
from spiders_project.reports import checks  # noqa: F401
from spiders_project.reports.census import Census
from spiders_project.reports.findings import findings_of

SITE = "https://shop.test"


def at(path):
    return SITE + path if path.startswith("/") else path


def link(path, kind="link", text="Tea", nofollow=False):
    return {"url": at(path), "kind": kind, "text": text, "title": None, "nofollow": nofollow}


def image(path, alt="A pot"):
    return {"url": at(path), "alt": alt}


def page(path, *links, **changes):
    """A link is a path, or what `link` makes."""
    fields = dict.fromkeys(("title", "description", "h1", "content_hash", "text_hash"), path)
    fields.update(status=200, encoding="utf-8", declared_encoding="utf-8", content_type="text/html")
    fields.update(final_url=at(path), internal=True, depth=int(path != "/"), lang="en")
    fields.update(indexability="indexable", word_count=300, markup={}, hreflang=[], social={})
    fields["links"] = [link(each) if isinstance(each, str) else each for each in links]
    return Row(at(path), **{**fields, **changes})


def file(path, content_type="image/jpeg", **changes):
    fields = dict(status=200, final_url=at(path), internal=True, content_type=content_type)
    return Row(at(path), **{**fields, **changes})


def moved(path, *to, status=301, **changes):
    hops = [{"url": at(each), "status": status} for each in (path, *to[:-1])]
    fields = dict(outcome="redirect", status=status, redirects=hops, final_url=at(to[-1]))
    return Row(at(path), **{**fields, "internal": True, "final_status": 200, **changes})


def gone(path, **changes):
    fields = dict(outcome="broken", reason="http-status", detail="404 Not Found", status=404)
    return Row(at(path), **{**fields, "final_url": at(path), "internal": True, **changes})


def forbidden(path, **changes):
    return gone(path, outcome="skipped", reason="robots", detail="Forbidden.", **changes)


def census_of(*rows, **record):
    whole = {"spider": "site", "arguments": {}, "finished": True, "limited_by": [], **record}
    return Census(lambda: [Row(**asdict(row)) for row in rows], whole)


def cases(*rows, **record):
    """The cases of each finding, rankings aside."""
    findings = findings_of(census_of(*rows, **record))
    return {each.kind.code: each.cases for each in findings if each.kind.severity != "ranking"}


def found(*rows, **record):
    """The paths under each finding."""
    return {
        code: sorted(case.url.removeprefix(SITE) for case in each)
        for code, each in cases(*rows, **record).items()
    }
