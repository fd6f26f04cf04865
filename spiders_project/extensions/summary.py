"""The words at the start and the end of a crawl."""
import os
import shlex

from scrapy.settings import SETTINGS_PRIORITIES

from ..items import OUTCOMES
from ..spiders.base import RowSpider
from ..spiders.site import SiteSpider
from ..storage.folder import REPORT
from ..web.text import counted

_LONGEST_URL = 200
_NOT_REPEATED = ("LOG_", "FEEDS", "REDIS_URL", "DEFAULT_REQUEST_HEADERS", "CLOSESPIDER_")


def opening(spider: RowSpider) -> list[str]:
    lines = []
    if isinstance(spider, SiteSpider) and spider.is_sample:
        lines.append(
            f"No url was given, so this crawls the bundled sample site at {spider.arguments.url[0]}"
        )
    if spider.folder:
        lines.append(f"Writing to {_shown(spider, spider.folder.path)}")
    return lines


def summary(spider: RowSpider, finished: bool, seconds: float) -> list[str]:
    tally = spider.tally
    finished = finished and not spider.was_interrupted
    counts = ", ".join(f"{tally.counts[each]:,} {each}" for each in OUTCOMES if tally.counts[each])
    verb = "Finished" if finished else "Stopped"
    lines = [f"{verb}: {counted(tally.total, 'URL')} in {seconds:.1f} s{counts and ': '}{counts}."]
    if tally.first_broken:
        lines += ["", "Broken:"]
        for row in tally.first_broken:
            lines.append(f"  {row.url[:_LONGEST_URL]}  ({row.cause})")
            if row.referrer:
                lines.append(f"    linked from {row.referrer[:_LONGEST_URL]}")
        if more := tally.counts["broken"] - len(tally.first_broken):
            lines.append(f"  and {more:,} more")
    lines += ["", *spider.notes]
    if limits := spider.limited_by():
        lines.append(f"Some pages were left out by {' and '.join(limits)}.")
    lines += [f"Output: {output}" for output in spider.outputs]
    if spider.folder:
        lines.append(f"Output: {_shown(spider, spider.folder.path)}")
        if (spider.folder.path / REPORT).exists():
            lines.append(f"Report: {_shown(spider, spider.folder.path / REPORT)}")
        elif tally.total:
            lines.append(
                f"No report was made. Try {spider.settings['PROGRAM']} report on the folder."
            )
        if not finished and not getattr(spider, "is_sample", False):
            piped = ", with the same standard input" * (spider.arguments.file == "-")
            lines.append(f"To carry on{piped}: {_resume_command(spider)}")
    if spider.arguments.job:
        collect = f"{spider.settings['PROGRAM']} collect {spider.arguments.job} DIR -s REDIS_URL=…"
        lines.append(f"The rows are in Redis. To write a crawl folder: {collect}")
    return lines


def _shown(spider: RowSpider, path: os.PathLike[str]) -> str:
    """Short for the user at the terminal; whole in a log, which is read from anywhere."""
    relative = os.path.relpath(path)
    return os.fspath(path) if relative.startswith("..") or spider.settings["LOG_FILE"] else relative


def _resume_command(spider: RowSpider) -> str:
    assert spider.folder is not None
    settings, arguments = spider.settings, spider.arguments
    words = [settings["PROGRAM"], "crawl", spider.name]
    words += ["-a", f"out={_shown(spider, spider.folder.path)}", "-a", "resume=true"]
    if arguments.auth:
        words += ["-a", "auth=USER:PASSWORD"]
    if arguments.fail_on:
        words += ["-a", f"fail_on={arguments.fail_on}"]
    for name in settings:
        given = settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
        if given and not name.startswith(_NOT_REPEATED):
            words += ["-s", f"{name}={settings[name]}"]
    for uri, options in settings.getdict("FEEDS").items():
        words += ["-O" if options.get("overwrite") else "-o", f"{uri}:{options['format']}"]
    return shlex.join(words)
