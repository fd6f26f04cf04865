"""A page of titles that link to their URLs."""
import re
from collections import defaultdict
from os.path import commonprefix
from pathlib import Path
from typing import IO, NamedTuple

from ..items import Row
from ..web.text import unescaped
from ..web.urls import host_name

_ASSET_TYPE = re.compile(r"image/|font/|text/css|.*javascript")


class Entry(NamedTuple):
    url: str
    title: str | None
    description: str | None
    outcome: str
    cause: str | None  # why it is not ok
    moved_to: str | None

    @property
    def name(self) -> str:
        path, mark, query = self.url.partition("?")
        return unescaped(path.rstrip("/").rpartition("/")[2]) + mark + query or self.url


class LinkPage:
    def __init__(self) -> None:
        self._entries: list[Entry] = []

    def add(self, row: Row) -> None:
        if row.referrer and not row.reason and _ASSET_TYPE.match(row.content_type or ""):
            return  # a site's working images and scripts are nothing to link to
        moved_to = row.final_url if row.outcome == "redirect" and row.internal else None
        self._entries.append(
            Entry(row.url, row.title, row.description, row.outcome, row.cause, moved_to)
        )

    def write(self, file: IO[bytes], path: Path | None = None) -> None:
        from .rendering import render  # every crawl imports this module, and Jinja is slow to load

        listed = {entry.url for entry in self._entries}
        entries = [entry for entry in self._entries if entry.moved_to not in listed]
        entries.sort(key=lambda entry: entry.url)
        # A host with many links is split by folder, as saved files are.
        by_host: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            by_host[
                host_name(entry.url) or ("file" if entry.url.startswith("file:") else "")
            ].append(entry)
        groups: defaultdict[str, list[Entry]] = defaultdict(list)
        for host, members in sorted(by_host.items(), key=lambda item: (-len(item[1]), item[0])):
            folders = [entry.url.partition("?")[0].rpartition("/")[0] + "/" for entry in members]
            split = host == "file" or (host and len(members) > 15)
            above = commonprefix(folders).rpartition("/")[0].rpartition("/")[0] + "/"
            for entry, folder in zip(members, folders):
                heading = (
                    folder.removeprefix(above) if host == "file" else folder.partition("://")[2]
                )
                groups[unescaped(heading) if split else host or "Invalid links"].append(entry)
        dead = sum(entry.outcome == "broken" for entry in entries)
        render("links.html", file, groups=groups, total=len(entries), dead=dead)
