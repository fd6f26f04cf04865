"""A page of titles that link to their URLs."""
import os
import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from os.path import commonprefix
from pathlib import Path
from typing import IO, Iterable
from urllib.parse import quote, unquote_to_bytes

from ..items import Row
from ..web.text import unescaped
from ..web.urls import host_name

_ASSET_TYPE = re.compile(r"image/|font/|text/css|.*javascript")
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"  # Unicode does not class these as spaces
_MOST_UNSPLIT = 15


@dataclass(slots=True)
class Entry:
    url: str  # with any fragment
    label: str
    description: str | None
    outcome: str
    cause: str | None  # why it is not ok
    moved_to: str | None
    href: str | None = None
    hint: str | None = None  # what tells it from others with the same label


class LinkPage:
    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}

    def add(self, row: Row, fragments: Iterable[str] = ()) -> None:
        """`fragments` are those that a list gave the URL, such as `#usage`. Each is an entry."""
        if row.referrer and not row.reason and _ASSET_TYPE.match(row.content_type or ""):
            return  # a site's working images and scripts are nothing to link to
        moved_to = row.final_url if row.outcome == "redirect" and row.internal else None
        label = next(filter(_as_seen, (row.title or "", _name_of(row.url), row.url)), "(no URL)")
        description = row.description if _as_seen(row.description or "") else None
        for url in [row.url + fragment for fragment in fragments] or [row.url]:
            self._entries[url] = Entry(url, label, description, row.outcome, row.cause, moved_to)

    def write(self, file: IO[bytes], path: Path | None = None) -> None:
        """Saved files are linked relative to `path`, so that they can be moved with the page."""
        from .rendering import is_linkable, render  # every crawl imports this, and Jinja is slow

        entries = [each for each in self._entries.values() if each.moved_to not in self._entries]
        entries.sort(key=lambda entry: entry.url)
        folder = path and os.fsencode(os.path.abspath(path.parent))
        for entry in entries:
            if is_linkable(entry.url):
                is_saved = entry.url.startswith("file:")
                entry.href = _relative(entry.url, folder) if folder and is_saved else entry.url
        groups = _grouped(entries)
        for group in groups.values():
            _tell_apart(group)
        dead = sum(entry.outcome == "broken" for entry in entries)
        render("links.html", file, groups=groups, total=len(entries), dead=dead)


def _name_of(url: str) -> str:
    path, mark, query = url.partition("?")
    return unescaped(path.rstrip("/").rpartition("/")[2]) + mark + unescaped(query)


def _as_seen(text: str) -> str:
    """The same for texts that look alike, and empty for one that shows nothing."""
    text = unicodedata.normalize("NFKC", text).casefold()
    if text.isascii() and text.isprintable():
        return text.replace(" ", "")
    return "".join(
        character
        for character in text
        if unicodedata.category(character)[0] not in "CZ" and character not in _BLANK_LETTERS
    )


def _relative(url: str, folder: bytes) -> str:
    address, mark, fragment = url.partition("#")
    path = posixpath.relpath(unquote_to_bytes(address.removeprefix("file://")), folder)
    return quote(path) + mark + fragment  # a colon is escaped, so no name passes for a scheme


def _grouped(entries: list[Entry]) -> dict[str, list[Entry]]:
    """By host. Saved files, and a host with many links, are split by folder."""
    by_host: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_host["file" if entry.url.startswith("file:") else host_name(entry.url)].append(entry)
    groups: defaultdict[str, list[Entry]] = defaultdict(list)
    for host, members in sorted(by_host.items(), key=lambda item: (-len(item[1]), item[0])):
        folders = [re.split("[?#]", entry.url)[0].rpartition("/")[0] + "/" for entry in members]
        split = host == "file" or (host and len(members) > _MOST_UNSPLIT)
        above = commonprefix(folders).rpartition("/")[0].rpartition("/")[0] + "/"
        for entry, folder in zip(members, folders):
            heading = folder.removeprefix(above) if host == "file" else folder.partition("://")[2]
            groups[unescaped(heading) if split else host or "Invalid links"].append(entry)
    return groups


def _tell_apart(group: list[Entry]) -> None:
    """Entries with one label each get the end of their URL, from the folder where they differ."""
    labels = [_as_seen(entry.label) for entry in group]
    counts = Counter(labels)
    alike: defaultdict[str, list[Entry]] = defaultdict(list)
    for label, entry in zip(labels, group):
        if counts[label] > 1:
            alike[label].append(entry)
    for entries in alike.values():
        shared = re.split("[?#]", commonprefix([entry.url for entry in entries]))[0]
        for entry in entries:
            entry.hint = entry.url[shared.rfind("/") + 1 :] or "/"
