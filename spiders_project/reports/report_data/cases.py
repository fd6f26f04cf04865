"""The findings, with every case and every page that refers to one."""
from array import array
from collections import defaultdict
from itertools import accumulate, chain, count, repeat
from typing import Any, NamedTuple

from ...web.text import counted
from ..audit import Audit
from ..charts import table_address
from ..findings import Case, Finding, Kind
from .columns import clipped
from .parts import NO_ROW, Parts


class Listed(NamedTuple):
    """A finding as the report lists it. Every place that gives its size gives these counts."""

    key: str
    kind: Kind
    cases: list[Case]
    is_ignored: bool
    noun: str  # for one case
    pages: int  # that its cases are found on; 0 if that is just the cases themselves
    pages_address: str  # of the table's view of those

    @property
    def size(self) -> str:
        return counted(len(self.cases), self.noun)

    def contents(self) -> dict[str, Any]:
        return {
            **{name: getattr(self.kind, name) for name in ("severity", "title", "advice")},
            "key": self.key,
            "ignored": self.is_ignored,
            "cases": len(self.cases),
            "noun": self.noun,
            "pages": self.pages,
            "pagesAddress": self.pages_address,
        }


def is_group(case: Case) -> bool:
    """Whether it stands for its sources, which share a template, and is no link on them."""
    return case.sources is not None and case.sources.pages[:1] == [case.url]


def listed_findings(audit: Audit) -> list[Listed]:
    rows = audit.census.rows

    def listed(finding: Finding, is_ignored: bool) -> Listed:
        kind, cases = finding.kind, finding.cases
        key = f"ignored-{kind.code}" if is_ignored else kind.code
        urls = {case.url for case in cases}
        if groups := list(filter(is_group, cases)):
            pages = _pages_of(groups) | ({url.partition("#")[0] for url in urls} & rows.keys())
            address = table_address(finding=key)
            return Listed(key, kind, cases, is_ignored, "case", len(pages), address)
        pages = _pages_of(cases)
        are_pages = not pages and all(url in rows and rows[url].is_page for url in urls)
        noun = "case" if len(urls) < len(cases) else "page" if are_pages else "URL"
        return Listed(key, kind, cases, is_ignored, noun, len(pages), table_address(on=key))

    return [
        *(listed(finding, False) for finding in audit.findings),
        *(listed(finding, True) for finding in audit.ignored),
    ]


def _pages_of(cases: list[Case]) -> set[str]:
    return set().union(*(case.sources.pages for case in cases if case.sources))


def add_cases(parts: Parts, finding: Listed, numbers: dict[str, int]) -> list[str]:
    """Returns the distinct anchor texts, in the order of their numbers."""
    name, urls = f"finding/{finding.key}", [case.url for case in finding.cases]
    rows = [numbers.get(url, numbers.get(url.partition("#")[0], NO_ROW)) for url in urls]
    parts.add_numbers(f"{name}/rows", rows)
    parts.add(f"{name}/urls", [None if url in numbers else url for url in urls])
    parts.add_numbers(f"{name}/ends", accumulate(len(case.sources or ()) for case in finding.cases))
    parts.add_numbers(f"{name}/groups", map(is_group, finding.cases))
    sources = [case.sources for case in finding.cases if case.sources]
    pages = chain.from_iterable(each.pages for each in sources)
    parts.add_numbers(f"{name}/pages", array("I", map(numbers.get, pages, repeat(NO_ROW))))
    text_numbers: dict[str, int] = defaultdict(count().__next__)
    texts = chain.from_iterable(each.texts for each in sources)
    parts.add_numbers(f"{name}/text-numbers", map(text_numbers.__getitem__, texts))
    return list(text_numbers)


def add_case_texts(parts: Parts, finding: Listed, anchor_texts: list[str]) -> None:
    name, in_words = f"finding/{finding.key}", "the details of some findings"
    parts.offer_list(f"{name}/details", [clipped(case.detail) for case in finding.cases], in_words)
    parts.offer_list(f"{name}/texts", anchor_texts, in_words)
