"""What an audit looks for. Each check is a pure function from a census to its cases."""
from dataclasses import dataclass
from functools import cached_property
from typing import Callable, Container, Iterable, NamedTuple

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

    @cached_property
    def pages(self) -> int:
        """How many it touches."""
        referring = {page for case in self.cases if case.sources for page in case.sources.pages}
        return len(referring or self.cases)


KINDS: list[Kind] = []


def findings_of(census: Census, codes: Container[str] | None = None) -> list[Finding]:
    """The most severe first, and among those the ones that touch the most pages."""
    findings = []
    for kind in KINDS:
        if (codes is None or kind.code in codes) and (cases := list(kind.check(census))):
            findings.append(Finding(kind, sorted(cases, key=lambda case: -len(case.sources or ()))))
    order = (*SEVERITIES, "ranking")
    return sorted(findings, key=lambda each: (order.index(each.kind.severity), -each.pages))


def finding(severity: str, title: str, advice: str) -> Callable[[Check], Check]:
    def register(check: Check) -> Check:
        KINDS.append(Kind(check.__name__.replace("_", "-"), severity, title, advice, check))
        return check

    return register
