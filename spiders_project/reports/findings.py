"""What an audit looks for. Each check is a pure function from a census to its cases."""
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Callable, Container, Iterable, Iterator, NamedTuple

from ..errors import UserError
from .census import Census, Sources

SEVERITIES = ("error", "warning", "notice")
FEWEST_IN_TEMPLATE = 5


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
        touched = (case.sources.pages if case.sources else [case.url] for case in self.cases)
        return len(set(chain.from_iterable(touched)))


KINDS: list[Kind] = []


def findings_of(census: Census, codes: Container[str] | None = None) -> list[Finding]:
    """The most severe first, and among those the ones that touch the most pages."""
    findings = []
    for kind in KINDS:
        if (codes is None or kind.code in codes) and (cases := _cases_of(kind, census)):
            findings.append(Finding(kind, sorted(cases, key=lambda case: -len(case.sources or ()))))
    order = (*SEVERITIES, "ranking")
    return sorted(findings, key=lambda each: (order.index(each.kind.severity), -each.pages))


def finding(severity: str, title: str, advice: str) -> Callable[[Check], Check]:
    """Registers a check under its name, with dashes, in place of any that had that code."""
    if severity not in (*SEVERITIES, "ranking"):
        raise UserError(f"A finding's severity is one of {', '.join(SEVERITIES)}, not {severity}.")

    def register(check: Check) -> Check:
        new = Kind(check.__name__.replace("_", "-"), severity, title, advice, check)
        KINDS[:] = [*(kind for kind in KINDS if kind.code != new.code), new]
        return check

    return register


def by_template(
    census: Census, cases: Iterable[Case], fewest: float = 0, summary: str | None = None
) -> Iterator[Case]:
    """Makes one case of many pages that have the same detail, or of all if `summary` is given.

    It stands under the shortest of their URLs, and has the pages as its sources.
    """
    groups: defaultdict[str, list[Case]] = defaultdict(list)
    for case in cases:
        if census.rows[case.url].markup is None:  # an older crawl's findings keep their form
            yield case
        else:
            groups[summary or case.detail].append(case)
    for detail, group in groups.items():
        if len(group) < max(fewest, FEWEST_IN_TEMPLATE):
            yield from group
            continue
        sources = Sources()
        group.sort(key=lambda case: (len(case.url), case.url))
        for case in group:
            sources.add(case.url, "")
        if summary:
            detail = f"{summary}. On this one: {group[0].detail}"
        count = f"On {len(group):,} pages"
        detail = detail if detail.startswith(count) else f"{count}: {detail}".removesuffix(": ")
        yield Case(sources.pages[0], detail, sources)


def if_widespread(census: Census, cases: Iterable[Case], summary: str) -> Iterator[Case]:
    """As `by_template`, for a fault whose detail differs by page, if half of the pages have it."""
    cases = list(cases)
    is_widespread = 2 * len(cases) >= len(census.pages)
    return by_template(census, cases, summary=summary if is_widespread else None)


def _cases_of(kind: Kind, census: Census) -> list[Case]:
    if kind.check.__module__.startswith(f"{__package__}."):
        return list(kind.check(census))
    try:
        return [case._replace(detail=str(case.detail)) for case in kind.check(census)]
    except Exception as error:  # the mistake is in the user's own module
        raise UserError(f"The finding {kind.code} failed: {error!r}") from None
