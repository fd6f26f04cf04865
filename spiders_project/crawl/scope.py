"""What counts as the site, and which part of it is crawled."""
from typing import Callable
from urllib.parse import unquote

from ..web.urls import origin_of, site_of, target_of

_Site = tuple[str, int | None]


class Scope:
    def __init__(self, extent: str, is_served: Callable[[str], bool] | None = None) -> None:
        self._is_served = is_served  # for a built folder, which knows what is its own
        self._extent = extent  # path, host or domain
        self._folders: dict[_Site, tuple[str, ...]] = {}

    def add(self, url: str) -> None:
        """Brings in a start URL, or where one redirects."""
        origin = origin_of(url)
        assert origin is not None
        folder = _folder_of(url) if self._extent == "path" else "/"
        site = site_of(origin)
        if not folder.startswith(known := self._folders.get(site, ())):
            self._folders[site] = (*known, folder)

    def is_internal(self, url: str) -> bool:
        return self._is_served(url) if self._is_served else bool(self._folders_for(url))

    def __contains__(self, url: str) -> bool:
        folders = self._folders_for(url)
        return "/" in folders or bool(folders) and (_path_of(url) + "/").startswith(folders)

    def _folders_for(self, url: str) -> tuple[str, ...]:
        origin = origin_of(url)
        if origin is None:
            return ()
        host, port = site_of(origin)
        while self._extent == "domain" and (host, port) not in self._folders and "." in host:
            host = host.partition(".")[2]
        return self._folders.get((host, port), ())


def _path_of(url: str) -> str:
    """Unescaped, since `%7E`, `%7e` and `~` name one folder."""
    return unquote(target_of(url).partition("?")[0], "latin-1")


def _folder_of(url: str) -> str:
    parent, _, last = _path_of(url).rpartition("/")
    return f"{parent}/{last}/" if last and "." not in last else f"{parent}/"
