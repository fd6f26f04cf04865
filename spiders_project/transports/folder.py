"""Answers from a built site's folder, as a static host such as GitHub Pages would."""
import mimetypes
import os
import re
import stat
from email.utils import formatdate
from functools import lru_cache
from pathlib import Path
from typing import Callable, Iterator
from urllib.parse import quote, unquote_to_bytes

from scrapy.settings import Settings

from ..inputs.markdown_page import MARKDOWN_ENDINGS, markdown_as_page
from ..items import Exchange, Fault, FaultError, now
from ..web.http.media import head_of
from ..web.urls import origin_of, site_of, target_of
from . import Transport
from .messages import Fetch
from .receiving import Receiver

_PAGE_ENDINGS = (".html", ".htm", ".xhtml")
_NOT_PUBLISHED = {".git", ".venv", "node_modules"}
# As in `../../issues`, which GitHub and GitLab resolve from a file's own page.
_ON_THE_FORGE = re.compile(r"(?:-|issues|pulls?|wiki|releases|actions|discussions|tags)(?:/|$)")
_INDEXES = ("index.html", "index.htm")
_MORE_TYPES = {
    ".xhtml": "application/xhtml+xml",
    ".webp": "image/webp",
    ".avif": "image/avif",
    ".woff2": "font/woff2",
}
_KEPT_IN_PATHS = "/!$&'()*+,:;=@[]|"  # as links to the file resolve


class SiteFolder:
    """Which file answers for which URL."""

    def __init__(self, path: Path, url: str) -> None:
        """`path` is a built site, or else documents, whose links are to the files round them."""
        self.documents = _documents_in(path)
        self.root = _project_of(path) if self.documents else path
        origin = origin_of(url)
        assert origin is not None
        base = target_of(url).partition("?")[0].removesuffix("index.html").rstrip("/") + "/"
        self.url, self._site = f"{origin}{base}", site_of(origin)
        self._base = os.fsdecode(unquote_to_bytes(base))
        self._real_root = os.path.realpath(self.root)
        self._entries = lru_cache(maxsize=4096)(self._list)

    def page_urls(self) -> Iterator[str]:
        for file in self.documents or _files_in(str(self.root), _PAGE_ENDINGS):
            folder, name = os.path.split(file)
            if self._entries(folder).get(name) is False:
                relative = file[len(str(self.root)) :].lstrip("/")
                is_index = name == _INDEXES[0] and not self.documents
                yield self._url_of(relative.removesuffix(name) if is_index else relative)

    def serves(self, url: str) -> bool:
        """A made-up host has nothing else on it. A real one may, outside the base path."""
        origin = origin_of(url)
        if origin is None or site_of(origin) != self._site:
            return False
        return origin.host == "localhost" or (_path_of(url) + "/").startswith(self._base)

    def file_for(self, url: str) -> str | None:
        """A file's path, or a folder's where the URL lacks its slash. None is a 404."""
        path = _path_of(url)
        if not (path + "/").startswith(self._base) or "%2f" in url.partition("?")[0].lower():
            return None
        if path + "/" == self._base:
            return str(self.root)
        *folders, name = path[len(self._base) :].split("/")
        folder = str(self.root)
        for each in filter(None, folders):
            if not self._entries(folder).get(each):
                return None
            folder = os.path.join(folder, each)
        entries = self._entries(folder)
        if self.documents:  # a repository shows its folders, and adds no ending
            return os.path.join(folder, name) if not name or name in entries else None
        for file in (name, f"{name}.html") if name else _INDEXES:
            if entries.get(file) is False:
                return os.path.join(folder, file)
        return os.path.join(folder, name) if entries.get(name) else None

    def as_path(self, url: str) -> str:
        """How a document's link is shown."""
        if not self.serves(url):
            return url
        path = os.path.join(self.root, _path_of(url)[len(self._base) :])
        relative = os.path.relpath(path)
        return (path if relative.startswith("..") else relative) + "".join(url.partition("#")[1:])

    def why_missing(self, url: str) -> Fault:
        """Two causes cannot be seen on the author's own machine."""
        relative = _path_of(url)[len(self._base) :]
        if self.documents and _ON_THE_FORGE.match(relative):
            return Fault("unreachable", "It is a page of the site that hosts the repository.")
        folder = str(self.root)
        for name in filter(None, relative.split("/")) if self.serves(url) else ():
            entries = self._entries(folder) if name != ".." else {}
            if name not in entries:
                if other := next((each for each in entries if each.lower() == name.lower()), None):
                    return Fault("http-status", f"Letter case differs: the name is {other}.")
                if "\0" not in name and os.path.islink(os.path.join(folder, name)):
                    return Fault("http-status", f"{name} is a symbolic link out of the folder.")
                break
            folder = os.path.join(folder, name)
        return Fault("http-status", "There is no such file.")

    def _url_of(self, relative: str) -> str:
        return self.url + quote(os.fsencode(relative), _KEPT_IN_PATHS)

    def _list(self, folder: str) -> dict[str, bool]:
        """Whether each name is a folder. Looking names up here keeps their letter case exact."""
        try:
            with os.scandir(folder) as entries:
                return {
                    entry.name: entry.is_dir()
                    for entry in entries
                    if (entry.is_file() or entry.is_dir())
                    and (not entry.is_symlink() or self._is_inside(entry.path))
                }
        except (FileNotFoundError, NotADirectoryError):
            return {}

    def _is_inside(self, link: str) -> bool:
        return Path(os.path.realpath(link)).is_relative_to(self._real_root)


class FolderTransport:
    def __init__(
        self, folder: SiteFolder, settings: Settings, open_network: Callable[[], Transport]
    ) -> None:
        self._folder = folder
        self._receiver = Receiver(settings)
        self._open_network = open_network
        self._network: Transport | None = None

    async def exchange(self, request: Fetch) -> Exchange:
        if not self._folder.serves(request.url):
            self._network = self._network or self._open_network()
            return await self._network.exchange(request)
        exchange = Exchange(request.url, request.method, 404, fetched_at=now())
        try:
            if file := self._folder.file_for(request.url):
                self._answer_with(file, request, exchange)
            else:
                exchange.fault = self._folder.why_missing(request.url)
        except FaultError as error:
            exchange.fault = error.fault
        except PermissionError as error:
            exchange.status = None
            exchange.fault = Fault("unreadable", f"The file cannot be read ({error.strerror}).")
        exchange.head = head_of(exchange.status or 0, exchange.headers)
        return exchange

    async def close(self) -> None:
        if self._network:
            await self._network.close()

    def _answer_with(self, file: str, request: Fetch, exchange: Exchange) -> None:
        facts = os.stat(file)
        if stat.S_ISDIR(facts.st_mode):
            path, mark, query = request.url.partition("?")
            if self._folder.documents:
                exchange.status = 200
            else:
                exchange.status, exchange.headers = 301, {"location": [f"{path}/{mark}{query}"]}
            return
        ending = os.path.splitext(file)[1].lower()
        is_markdown = self._folder.documents and ending in MARKDOWN_ENDINGS
        exchange.status = 200
        exchange.headers = {
            "content-type": ["text/html; charset=utf-8" if is_markdown else _type_of(ending)],
            "content-length": [str(facts.st_size)],
            "last-modified": [_http_date(int(facts.st_mtime))],
        }
        body = self._receiver.body_for(request, exchange)
        if body and request.method != "HEAD":
            body.expect(facts.st_size)
            with open(file, "rb", buffering=0) as opened:
                content = opened.read()
            exchange.wire = markdown_as_page(content) if is_markdown else content
            body.add(exchange.wire)
            exchange.body = body.finish()


def _files_in(root: str, endings: tuple[str, ...]) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(set(folders) - _NOT_PUBLISHED)
        for name in sorted(names):
            if name.lower().endswith(endings) and not name.startswith("._"):
                yield os.path.join(folder, name)


def _documents_in(path: Path) -> list[str]:
    """One file, or the Markdown files of a folder that is no built site."""
    if not path.is_dir():
        return [str(path)]
    is_site = any(_files_in(str(path), _PAGE_ENDINGS)) and not _is_repository_of_documents(path)
    return [] if is_site else list(_files_in(str(path), MARKDOWN_ENDINGS))


def _is_repository_of_documents(folder: Path) -> bool:
    names = os.listdir(folder)
    return "README.md" in names and not any(name.lower().endswith(_PAGE_ENDINGS) for name in names)


def _project_of(document: Path) -> Path:
    """Where a document's `/` and `../` links can reach: its repository, if it is in one."""
    nearest = (folder for folder in (document, *document.parents) if (folder / ".git").exists())
    return next(nearest, Path(document.anchor))


def _path_of(url: str) -> str:
    path = target_of(url).partition("?")[0]
    return os.fsdecode(unquote_to_bytes(path)) if "%" in path else path


@lru_cache(maxsize=256)
def _type_of(ending: str) -> str:
    return {**mimetypes.types_map, **_MORE_TYPES}.get(ending, "application/octet-stream")


@lru_cache(maxsize=256)
def _http_date(seconds: int) -> str:
    return formatdate(seconds, usegmt=True)
