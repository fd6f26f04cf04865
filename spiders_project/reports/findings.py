"""What an audit looks for. Each check is a pure function from a census to its cases."""
from dataclasses import dataclass
from typing import Callable, Iterable, NamedTuple

from .census import Census, Sources

SEVERITIES = ("error", "warning", "notice")


class Case(NamedTuple):
    url: str
    detail: str = ""
    sources: Sources | None = None  # where to put it right, if not on the page itself


Check = Callable[[Census], Iterable[Case]]


class Kind(NamedTuple):
    code: str
    severity: str  # or `ranking`, for a list that is no fault
    title: str
    advice: str
    check: Check


@dataclass
class Finding:
    kind: Kind
    cases: list[Case]
    pages: int  # how many it touches


KINDS: list[Kind] = []


def findings_of(census: Census) -> list[Finding]:
    """The most severe first, and among those the ones that touch the most pages."""
    findings = []
    for kind in KINDS:
        if cases := list(kind.check(census)):
            cases.sort(key=lambda case: -len(case.sources or ()))
            referring = {page for case in cases if case.sources for page in case.sources.pages}
            findings.append(Finding(kind, cases, len(referring or cases)))
    order = (*SEVERITIES, "ranking")
    return sorted(findings, key=lambda each: (order.index(each.kind.severity), -each.pages))


def finding(severity: str, title: str, advice: str) -> Callable[[Check], Check]:
    def register(check: Check) -> Check:
        KINDS.append(Kind(check.__name__.replace("_", "-"), severity, title, advice, check))
        return check

    return register
