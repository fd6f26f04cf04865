"""The words at the start and the end of a crawl."""
import json
import os
import shlex
from collections import Counter
from typing import Iterator

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from ..crawl.run import Crawl
from ..items import OUTCOMES
from ..storage.folder import REPORT
from ..web.text import counted
from .secrets import is_secret, without_passwords

_LONGEST_URL = 200
_NOT_REPEATED = ("LOG_", "FEEDS", "CLOSESPIDER_")


def opening(crawl: Crawl) -> list[str]:
    lines = []
    if crawl.is_sample:
        lines.append(
            f"No url was given, so this crawls the bundled sample site at {crawl.arguments.url[0]}"
        )
    if crawl.output.folder:
        lines.append(f"Writing to {_shown(crawl, crawl.output.folder.path)}")
    return lines


def summary(crawl: Crawl, spider_name: str, seconds: float) -> list[str]:
    result, tally = crawl.result, crawl.result.tally
    counts = ", ".join(f"{tally.counts[each]:,} {each}" for each in OUTCOMES if tally.counts[each])
    verb = "Finished" if result.finished else "Stopped"
    lines = [f"{verb}: {counted(tally.total, 'URL')} in {seconds:.1f} s{counts and ': '}{counts}."]
    if crawl.arguments.since:
        lines.append(f"Carried over unchanged: {counted(tally.unchanged, 'URL')}.")
    if tally.first_broken:
        lines += ["", "Broken:"]
        for row in tally.first_broken:
            lines.append(f"  {row.url[:_LONGEST_URL]}  ({row.cause})")
            if row.referrer:
                lines.append(f"    linked from {row.referrer[:_LONGEST_URL]}")
        if more := tally.counts["broken"] - len(tally.first_broken):
            lines.append(f"  and {more:,} more")
    return [*lines, "", *_findings(crawl), *_caveats(crawl), *_outputs(crawl, spider_name)]


def _findings(crawl: Crawl) -> Iterator[str]:
    audit = crawl.result.audit
    if audit is None:
        return
    cases: Counter[str] = Counter()
    for finding in audit.findings:
        cases[finding.kind.severity] += len(finding.cases)
    found = [counted(count, severity) for severity, count in cases.items() if severity != "ranking"]
    if ignored := sum(len(each.cases) for each in audit.ignored):
        found.append(f"{ignored:,} ignored")
    if found:
        yield f"Findings: {', '.join(found)}."
    yield from (f"Nothing matched ignore={each}" for each in audit.idle_ignores)


def _caveats(crawl: Crawl) -> Iterator[str]:
    result = crawl.result
    yield from result.notes
    if result.audit:
        yield from result.audit.coverage.gaps
    elif result.tally.total:
        from ..reports.gaps import gaps_in

        yield from gaps_in(crawl.output.record, result.tally)
    empty = [name for name in crawl.extra_fields if name not in result.tally.filled_columns]
    if empty and result.tally.counts["pages"] and not crawl.arguments.job:
        yield f"No page had a value for the column {' or '.join(empty)}."


def _outputs(crawl: Crawl, spider_name: str) -> Iterator[str]:
    result, folder, program = crawl.result, crawl.output.folder, crawl.settings["PROGRAM"]
    yield from (f"Output: {without_passwords(feed)}" for feed in result.feeds)
    if crawl.arguments.annotate and os.path.exists(crawl.arguments.annotate):
        yield f"Output: {_shown(crawl, crawl.arguments.annotate)}"
    if folder:
        yield f"Output: {_shown(crawl, folder.path)}"
        if (folder.path / REPORT).exists():
            yield f"Report: {_shown(crawl, folder.path / REPORT)}"
        elif result.tally.total:
            yield f"No report was made. Try {program} report on the folder."
        if not result.finished and not crawl.is_sample:
            piped = ", with the same standard input" * (crawl.arguments.file == "-")
            command = shlex.join(_resume_command(crawl, spider_name, folder.path))
            yield f"To carry on{piped}: {command}"
    if crawl.arguments.job:
        collect = f"{program} collect {crawl.arguments.job} DIR -s REDIS_URL=…"
        yield f"The rows are in Redis. To write a crawl folder: {collect}"


def _shown(crawl: Crawl, path: str | os.PathLike[str]) -> str:
    """Short for the user at the terminal; whole in a log, which is read from anywhere."""
    relative = os.path.relpath(path)
    return os.fspath(path) if relative.startswith("..") or crawl.settings["LOG_FILE"] else relative


def _resume_command(crawl: Crawl, spider_name: str, folder: os.PathLike[str]) -> Iterator[str]:
    """A secret's place is kept, in capitals, so that it is not forgotten."""
    settings, arguments = crawl.settings, crawl.arguments
    yield from (settings["PROGRAM"], "crawl", spider_name)
    yield from ("-a", f"out={_shown(crawl, folder)}", "-a", "resume=true")
    unrecorded = {
        "config": settings["CONFIG_FILE"],
        "auth": arguments.auth and "SITECENSUS_AUTH" not in os.environ and "USER:PASSWORD",
        "cookies": arguments.cookies and _shown(crawl, arguments.cookies),
        "fail_on": ",".join(arguments.fail_on),
    }
    for name, value in unrecorded.items():
        yield from ("-a", f"{name}={value}") if value else ()
    for name in settings:
        given = settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
        if given and not name.startswith(_NOT_REPEATED):
            value = settings[name]
            is_hidden = name == "DEFAULT_REQUEST_HEADERS" or is_secret(name, value)
            shown = json.dumps(settings.getdict(name)) if isinstance(value, BaseSettings) else value
            yield from ("-s", f"{name}={'AS-BEFORE' if is_hidden else shown}")
    for uri, options in settings.getdict("FEEDS").items():
        if options.keys() - {"format", "overwrite"}:
            yield from ("-s", f"FEEDS={without_passwords(json.dumps(settings.getdict('FEEDS')))}")
            return
        flag = "-O" if options.get("overwrite") else "-o"
        yield from (flag, f"{without_passwords(str(uri))}:{options['format']}")
