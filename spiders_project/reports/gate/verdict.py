"""What `fail_on` makes of an audit."""
from difflib import get_close_matches
from pathlib import Path
from typing import Iterable, NamedTuple

from ...errors import UserError
from ...web.text import counted
from ..audit import Audit, ignore_rule
from ..findings import KINDS, SEVERITIES, Case, Finding

LINK_FAULTS = ("broken", "redirect-loop", "missing-anchor")


class Verdict(NamedTuple):
    failures: list[Finding]
    objections: list[str]  # why it does not pass, as clauses

    @property
    def passed(self) -> bool:
        return not self.objections


def codes_named(fail_on: Iterable[str]) -> set[str]:
    """The findings that fail a crawl whenever they are made. Raises UserError."""
    codes = {kind.code for kind in KINDS if kind.severity in SEVERITIES}
    named: set[str] = set()
    for word in fail_on:
        if word in SEVERITIES:
            severe = SEVERITIES[: SEVERITIES.index(word) + 1]
            named.update(kind.code for kind in KINDS if kind.severity in severe)
        elif word in codes:
            # A loop's row is broken too.
            named.update([word, "redirect-loop"] if word == "broken" else [word])
        elif word != "new":
            close = get_close_matches(word, [*codes, *SEVERITIES, "new"], 1)
            raise UserError(
                f"The argument fail_on takes a severity, a finding's code or new, and not {word}."
                + "".join(f" The nearest is {each}." for each in close)
            )
    return named


def codes_needed(fail_on: Iterable[str]) -> set[str]:
    return codes_named("error" if word == "new" else word for word in fail_on)


def verdict_on(audit: Audit, fail_on: tuple[str, ...], since: str | None) -> Verdict:
    codes, record = codes_named(fail_on), audit.census.record or {}
    failures = [each for each in audit.findings if each.kind.code in codes]
    if "broken" in fail_on:
        failures = _with_every_broken_row(failures, audit)
    objections = [_found(each, "") for each in failures]
    if "new" in fail_on:
        from ..diff import new_cases

        new = [each for each in new_cases(audit, Path(since or "")) if each.kind.code not in codes]
        failures += new
        objections += [_found(each, "new ") for each in new]
    if not record.get("finished", True):
        objections.append("the crawl did not finish")
    elif not audit.coverage.checked:
        objections.append("no URL could be checked")
    elif record.get("spider") == "folder" and "broken" in codes_needed(fail_on):
        objections.append("folder checks no link, as check-links does")
    return Verdict(failures, objections)


def _with_every_broken_row(failures: list[Finding], audit: Audit) -> list[Finding]:
    """The audit has a few of them, such as a social image, only as warnings."""
    census = audit.census
    told = {case.url for each in (*failures, *audit.ignored) for case in each.cases}
    told.update(row.final_url or "" for row in census.rows.values() if row.redirects)
    ignores = (census.record or {}).get("arguments", {}).get("ignore", "").splitlines()
    patterns = [pattern for code, pattern in map(ignore_rule, ignores) if code in (None, "broken")]
    cases = [
        Case(url, row.detail or "", census.sources.get(url))
        for url, row in census.rows.items()
        if row.outcome == "broken" and url not in told
        if not any(pattern.search(url) for pattern in patterns)
    ]
    if not cases:
        return failures
    kind = next(kind for kind in KINDS if kind.code == "broken")
    earlier = [case for each in failures if each.kind is kind for case in each.cases]
    return [Finding(kind, earlier + cases), *(each for each in failures if each.kind is not kind)]


def _found(finding: Finding, novelty: str) -> str:
    count, code = len(finding.cases), finding.kind.code
    if code == "broken":
        return f"the crawl found {counted(count, f'{novelty}broken URL')}"
    return f"the crawl found {counted(count, f'{novelty}case')} of {code}"
