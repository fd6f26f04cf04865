"""The findings, with every case and every page that refers to one."""
from array import array
from collections import defaultdict
from itertools import accumulate, chain, count, repeat
from typing import Any, NamedTuple

from ...web.text import counted
from ..audit import Audit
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
    referrers: int  # the pages that refer to its cases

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
            "referrers": self.referrers,
        }


def listed_findings(audit: Audit) -> list[Listed]:
    pages = {page.url for page in audit.census.pages}

    def listed(finding: Finding, is_ignored: bool) -> Listed:
        kind, cases = finding.kind, finding.cases
        urls = {case.url for case in cases}
        referrers = set().union(*(case.sources.pages for case in cases if case.sources))
        noun = "page" if urls <= pages and not referrers else "URL"
        if len(urls) < len(cases):
            noun = "case"
        key = f"ignored-{kind.code}" if is_ignored else kind.code
        return Listed(key, kind, cases, is_ignored, noun, len(referrers))

    return [
        *(listed(finding, False) for finding in audit.findings),
        *(listed(finding, True) for finding in audit.ignored),
    ]


def add_cases(parts: Parts, finding: Listed, numbers: dict[str, int]) -> list[str]:
    """Returns the distinct anchor texts, in the order of their numbers."""
    name, urls = f"finding/{finding.key}", [case.url for case in finding.cases]
    rows = [numbers.get(url, numbers.get(url.partition("#")[0], NO_ROW)) for url in urls]
    parts.add_numbers(f"{name}/rows", rows)
    parts.add(f"{name}/urls", [None if url in numbers else url for url in urls])
    parts.add_numbers(f"{name}/ends", accumulate(len(case.sources or ()) for case in finding.cases))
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
