"""A comparison as a summary for the terminal, as CSV and as an HTML page."""
from itertools import islice
from os.path import commonprefix
from pathlib import Path
from typing import Any, Iterator

from ...storage.files import replacing
from ...storage.tables import new_table
from ...web.text import counted, for_terminal
from ..findings import KINDS
from ..rendering import readable, render
from .changes import GROUPS, Change
from .comparison import Comparison

_IN_SUMMARY, _ON_PAGE = 5, 500  # changes of each group, or of each finding in it
_LONGEST_VALUE = 60
_COLUMNS = (*Change._fields[1:], "regression")


def verdict(comparison: Comparison) -> str:
    if not comparison.counts:
        return "No changes"
    worse = counted(comparison.regressions, "regression") if comparison.regressions else None
    return f"{counted(sum(comparison.counts.values()), 'change')}, {worse or 'no regressions'}"


def summary_lines(comparison: Comparison) -> Iterator[str]:
    old, new = (
        f"{each.name} ({counted(each.count, 'URL')})" for each in (comparison.old, comparison.new)
    )
    lines = [f"{verdict(comparison)} from {old} to {new}.", *comparison.notes()]
    for group, count in comparison.counts.items():
        lines += ["", f"{GROUPS[group].title}: {count:,}"]
        for total, changes in comparison.parts(group):
            # A notice or a mended fault gets one line, to leave room for what needs attention.
            most = 1 if group in ("notice", "fixed") else _IN_SUMMARY
            lines += [f"  {_line(each)}" for each in islice(changes, most)]
            if total > most:
                lines.append(f"    and {total - most:,} more")
    return map(for_terminal, lines)


def write_csv(comparison: Comparison, path: Path) -> None:
    with new_table(path, _COLUMNS) as write_line:
        for change in comparison.changes():
            write_line([_flat(getattr(change, name)) for name in _COLUMNS])


def write_html(comparison: Comparison, path: Path) -> None:
    sections = [
        (group, GROUPS[group], count, _first_of(comparison, group))
        for group, count in comparison.counts.items()
    ]
    with replacing(path) as draft, draft.open("wb") as file:
        render(
            "diff.html",
            file,
            crawls=(comparison.old, comparison.new),
            verdict=verdict(comparison),
            notes=comparison.notes(),
            sections=sections,
            advice={kind.code: kind.advice for kind in KINDS},
            flat=_flat,
        )


def _first_of(comparison: Comparison, group: str) -> list[Change]:
    return [each for _, changes in comparison.parts(group) for each in islice(changes, _ON_PAGE)]


def _flat(value: Any) -> Any:
    return " | ".join(map(str, value)) if isinstance(value, list) else value


def _line(change: Change) -> str:
    url = readable(change.url)
    if change.change == "moved":
        return f"{readable(change.old)} → {url}"
    if change.finding:
        source = f", on {readable(change.found_on)}" if change.found_on else ""
        return f"{change.finding}: {url}{source}"
    if change.field == "content" and change.detail:
        return f"{url}  content ({change.detail})"
    if change.field:
        old, new = _shown(change.old, change.new), _shown(change.new, change.old)
        return f"{url}  {change.field}: {old} → {new}"
    return url


def _shown(value: Any, other: Any) -> str:
    """A long value is cut to where it starts to differ from the other."""
    text = "(none)" if value in (None, []) else str(_flat(value)) or "(empty)"
    start = max(0, len(commonprefix([text, str(_flat(other))])) - _LONGEST_VALUE // 2)
    if len(text) <= _LONGEST_VALUE:
        return text
    end = start + _LONGEST_VALUE
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
