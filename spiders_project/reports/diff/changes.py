"""One change, the groups in which changes are listed, and how two rows of one URL differ."""
from typing import Any, Container, Iterator, NamedTuple

import orjson

from .addresses import Addresses, without_tokens
from .crawls import Facts


class Group(NamedTuple):
    title: str
    tone: str  # a class in base.css
    is_regression: bool = False


# In the order of every listing.
GROUPS = {
    "error": Group("New errors", "error", True),
    "worse": Group("Changes for the worse", "error", True),
    "warning": Group("New warnings", "warning", True),
    "removed": Group("URLs removed", "notice"),
    "moved": Group("Pages moved", "redirect"),
    "changed": Group("Other changes", "notice"),
    "added": Group("URLs added", "notice"),
    "notice": Group("New notices", "notice"),
    "fixed": Group("Findings fixed", "ok"),
}
_WORKING = ("ok", "redirect")


class Change(NamedTuple):
    group: str
    change: str  # added, removed, moved, changed, new-finding or fixed-finding
    url: str
    field: str | None = None
    old: Any = None
    new: Any = None
    finding: str | None = None
    severity: str | None = None
    detail: str | None = None
    found_on: str | None = None  # the first page that refers to the URL

    @property
    def regression(self) -> bool:
        return GROUPS[self.group].is_regression

    def plain(self) -> dict[str, Any]:
        """The line of `--json`."""
        names = ["change", "url"]
        if self.field:
            names += ["field", "old", "new"]
        elif self.finding:
            names += ["finding", "severity"]
        names += [name for name in ("detail", "found_on") if getattr(self, name)]
        return {name: getattr(self, name) for name in (*names, "regression")}


class Summary(NamedTuple):
    """Plain values, for a report to show."""

    earlier: str  # the folder's name
    earlier_at: str | None  # when that crawl started
    counts: dict[str, int]  # by the title of each group that has any, regressions first
    regressions: int
    changes: list[dict[str, Any]]  # the first ones, each a line of `--json` with its `group` title
    notes: list[str]  # a sentence for each thing that was not compared


def field_changes(
    old: Facts, new: Facts, addresses: Addresses, not_compared: Container[str]
) -> Iterator[Change]:
    """A moved page counts as the same URL, so a canonical that moved with it is no change."""

    def address(url: str | None) -> str | None:
        return url and without_tokens(addresses.key(url))

    def changed(field: str, before: Any, after: Any, is_worse: bool) -> Change:
        return Change("worse" if is_worse else "changed", "changed", new.url, field, before, after)

    fails = new.outcome not in _WORKING and old.outcome not in (new.outcome, "broken")
    if old.outcome != new.outcome:
        yield changed("outcome", old.outcome, new.outcome, fails)._replace(detail=new.detail)
    if old.status != new.status and old.status and new.status:
        yield changed("status", old.status, new.status, fails)
    if address(old.target) != address(new.target) and "skipped" not in (old.outcome, new.outcome):
        yield changed("final_url", old.target or old.url, new.target or new.url, False)
    if not (old.is_page and new.is_page):
        return
    for field in "title", "description":
        if (before := getattr(old, field)) != (after := getattr(new, field)):
            yield changed(field, before, after, bool(before and not after))
    if not (old.is_read and new.is_read):  # after read=title, the rest is unknown
        return
    before, after = (each.url if each.canonical == "" else each.canonical for each in (old, new))
    if old.canonical != new.canonical and address(before) != address(after):
        yield changed("canonical", before, after, after is None)
    if old.indexability != new.indexability and old.indexability and new.indexability:
        is_hidden = old.indexability == "indexable"
        yield changed("indexability", old.indexability, new.indexability, is_hidden)
    if old.text_hash != new.text_hash and None not in (old.word_count, new.word_count):
        words = f"{old.word_count:,} → {new.word_count:,} words"
        yield changed("content", old.text_hash, new.text_hash, False)._replace(detail=words)
    before, after = orjson.loads(old.extra), orjson.loads(new.extra)
    for name in before:
        if name in after and name not in not_compared and before[name] != after[name]:
            yield changed(name, before[name], after[name], after[name] in (None, []))
