"""When a URL in one crawl and a URL in another are the same address."""
import re
from collections import Counter
from typing import Iterable

from ...items import Row

_PARAMETER = re.compile(r"(?<=[?&;])([^=&;?#]+)=([^&;?#]*)")
_TOKEN_NAME = re.compile(
    r"nonce|token|[cx]srf|sess(?:ion)?_?(?:id|key)|signature|timestamp|cachebust"
    r"|^(?:_|cb|sid|sig|rand|expires|nocache)$",
    re.I,
)
# A Unix time, a long hexadecimal number or UUID, or a long mix of digits and both cases.
_TOKEN_VALUE = re.compile(
    r"1[5-9][0-9]{8}[0-9.]*|[0-9a-f-]{16,}|(?=.*[0-9])(?=.*[a-z])(?=.*[A-Z])[\w%=-]{20,}"
)
_ASSET_WITH_QUERY = re.compile(r"[^?]*\.(?:css|m?js|png|jpe?g|gif|svg|webp|avif|ico|woff2?|ttf)\?")
_ORIGIN = re.compile(r"(https?://(?:www\.)?)([^/]*)")


class Sites:
    """The origins that a crawl took for its own."""

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self._of_pages: Counter[str] = Counter()
        self._of_starts: Counter[str] = Counter()
        self.is_list = False
        for row in rows:
            self.add(row)

    def add(self, row: Row) -> None:
        if row.internal is not False and (origin := _ORIGIN.match(row.url)):
            self.is_list = row.internal is None
            if row.is_page or self.is_list:
                self._of_pages[origin[0]] += 1
            elif row.depth == 0:
                self._of_starts[origin[0]] += 1

    @property
    def origins(self) -> list[str]:
        """The main one first."""
        counts = self._of_pages or self._of_starts
        return sorted(counts, key=lambda origin: (-counts[origin], origin))


class Addresses:
    """Crawls with no site in common, such as staging and production, are compared by path."""

    def __init__(self, old: Sites, new: Sites) -> None:
        self.homes: tuple[str, ...] = ()  # the old and the new origin, if they differ
        is_one_site = all(len(each.origins) == 1 or not each.is_list for each in (old, new))
        if old.origins and new.origins and is_one_site and not {*old.origins} & {*new.origins}:
            self.homes = old.origins[0], new.origins[0]
        self._hosts = {_ORIGIN.sub(r"\2", home) for home in self.homes}

    def key(self, url: str) -> str:
        origin = _ORIGIN.match(url) if self.homes else None
        if not origin or origin[2] not in self._hosts:
            return url
        path = url[origin.end() :]
        # The site's twin under http or www keeps what sets it apart.
        return "*" + path if origin[0] in self.homes else f"{origin[1]}*{path}"


def without_tokens(url: str) -> str:
    """Without the values that change at each request or each deployment."""
    if asset := "?" in url and _ASSET_WITH_QUERY.match(url):
        return asset[0]
    return _PARAMETER.sub(_unless_token, url) if "=" in url else url


def _unless_token(parameter: re.Match[str]) -> str:
    name, value = parameter.groups()
    is_random = _TOKEN_VALUE.fullmatch(value) and not name.lower().endswith("id")
    return name + "=" if is_random or _TOKEN_NAME.search(name) else parameter[0]
