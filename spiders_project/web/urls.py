"""URLs resolved as browsers resolve them, less the fragment."""
import re
from functools import lru_cache
from typing import NamedTuple

from .encodings.webcodecs import encode_for_query
from .hostnames import normal_host

DEFAULT_PORTS = {"http": 80, "https": 443}

_EDGES = "".join(map(chr, range(0x21)))
_BREAKS = re.compile("[\t\n\r]")
_PARTS = re.compile(r"(?:([a-zA-Z][a-zA-Z0-9+.-]*):)?([^?#]*)(\?[^#]*)?")
_ROOT = re.compile(r"(https?)://([^/]*)(?=/)")
_BASE = re.compile(r"((https?|file)://[^/]*)(/[^?]*)(.*)")
_HOST_AND_PORT = re.compile(r"(\[[^\]]*\]|[^:]*)(?::([0-9]*))?")
_DOT_SEGMENT = re.compile(r"/(?:\.|%2[eE]){1,2}(?:/|$)")
# All but printable ASCII is unsafe. A pattern that starts with one class is far quicker to search.
_UNSAFE_IN_PATH = re.compile(r"[^!#-;=?-\]_a-z|~][^!-~]*")  # and "<>^`{}
_UNSAFE_IN_USER = re.compile(r'[^!-~]+|["<>^`{}:;=@\[\]|]')
_UNSAFE_IN_QUERY = re.compile(r"[^!$-&(-;=?-~][^!-~]*")  # and "#'<>
_SURROGATE = re.compile("[\ud800-\udfff]")


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @property
    def authority(self) -> str:
        default = self.port == DEFAULT_PORTS[self.scheme]
        return self.host if default else f"{self.host}:{self.port}"

    def __str__(self) -> str:
        return f"{self.scheme}://{self.authority}"


def resolve(written: str, base: str = "", encoding: str = "utf-8") -> str | None:
    """The absolute URL, or None if a browser would refuse it.

    `base` is a result of this function. URLs of other schemes are returned as written.
    """
    written = written.strip(_EDGES)
    if not written.isprintable():
        written = _SURROGATE.sub("\ufffd", _BREAKS.sub("", written))
    scheme, path, query = _PARTS.match(written).groups()  # type: ignore[union-attr]
    root, base_scheme, base_path, base_query = _split_base(base)
    if scheme and scheme.lower() not in DEFAULT_PORTS:
        return scheme.lower() + written[len(scheme) :]
    scheme = scheme.lower() if scheme else base_scheme
    if not scheme:
        return None
    path = path.replace("\\", "/")
    if scheme != base_scheme or path.startswith("//"):
        authority, _, path = path.lstrip("/").partition("/")
        root, path = _root(scheme, authority), "/" + path
        if not root:
            return None
    elif not path:
        return root + base_path + (base_query if query is None else _query(query, encoding))
    elif path[0] != "/":
        path = base_path[: base_path.rfind("/") + 1] + path
    if _DOT_SEGMENT.search(path):
        path = _without_dot_segments(path)
    return root + _UNSAFE_IN_PATH.sub(_escape, path) + (_query(query, encoding) if query else "")


def typed_url(text: str) -> str | None:
    """A web URL as people type it: `example.com` means `http://example.com/`."""
    has_scheme = re.match(r"[a-zA-Z][a-zA-Z0-9+-]*:(?![0-9]+(?:[/?#]|$))", text)
    url = resolve(text if has_scheme else "http://" + text)
    return url if url and origin_of(url) and not text.startswith(("/", ".")) else None


def origin_of(url: str) -> Origin | None:
    """Where a request for a resolved URL goes. None for other schemes and invalid URLs."""
    return _origin_at(url[: url.find("/", 8) + 1])  # the slash after `https://` and the host


@lru_cache(maxsize=4096)
def site_of(origin: Origin) -> tuple[str, int | None]:
    """The same for a site's `www.` and http or https twins."""
    port = None if origin.port == DEFAULT_PORTS[origin.scheme] else origin.port
    return origin.host.removesuffix(".").removeprefix("www."), port


def host_name(url: str) -> str:
    """The host with any unusual port: what delays and limits on concurrency apply to."""
    return _host_name_at(url[: url.find("/", 8) + 1])


def target_of(url: str) -> str:
    """The path and query of a resolved web URL."""
    return url[url.index("/", len("https://")) :].partition("#")[0]


def credentials_of(url: str) -> str:
    """The still escaped `user:password` of a resolved web URL, or an empty string."""
    return url.split("/", 3)[2].rpartition("@")[0]


def scheme_of(written: str) -> str | None:
    scheme = _PARTS.match(written)[1]  # type: ignore[index]
    return scheme.lower() if scheme else None


def has_other_scheme(url: str) -> bool:
    """True for `mailto:` and the like, false for web URLs, valid or not."""
    return not url.startswith(("http:", "https:")) and scheme_of(url) not in (None, *DEFAULT_PORTS)


@lru_cache(maxsize=64)
def _split_base(base: str) -> tuple[str, ...]:
    found = _BASE.match(base)
    return found.groups() if found else ("", "", "", "")


@lru_cache(maxsize=4096)
def _origin_at(root: str) -> Origin | None:
    found = _ROOT.match(root)
    return _origin(*found.groups()) if found else None


@lru_cache(maxsize=4096)
def _host_name_at(root: str) -> str:
    origin = _origin_at(root)
    return origin.authority if origin else ""


def _origin(scheme: str, authority: str) -> Origin | None:
    found = _HOST_AND_PORT.fullmatch(authority.rpartition("@")[2])
    if not found:
        return None
    try:
        port = int(found[2]) if found[2] else DEFAULT_PORTS.get(scheme, 0)
        return Origin(scheme, normal_host(found[1]), port) if port < 65536 else None
    except ValueError:
        return None


@lru_cache(maxsize=4096)
def _root(scheme: str, authority: str) -> str:
    # A saved page's `//host/path` was written for the web, not for a file server.
    origin = _origin("https" if scheme == "file" else scheme, authority)
    if origin is None:
        return ""
    user, _, password = authority.rpartition("@")[0].partition(":")
    credentials = ":".join(_UNSAFE_IN_USER.sub(_escape, part) for part in (user, password))
    credentials = credentials.removesuffix(":")
    return f"{origin.scheme}://{credentials}@{origin.authority}" if credentials else str(origin)


def _without_dot_segments(path: str) -> str:
    kept: list[str] = []
    for segment in path.split("/")[1:]:
        dots = segment.lower().replace("%2e", ".") if "%" in segment else segment
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    if dots in (".", ".."):
        kept.append("")
    return "/" + "/".join(kept)


def _query(query: str, encoding: str) -> str:
    if not query.isascii():
        query = encode_for_query(query, encoding).decode("latin-1")
    return _UNSAFE_IN_QUERY.sub(lambda found: _escape(found, "latin-1"), query)


def _escape(found: re.Match[str], codec: str = "utf-8") -> str:
    return "%" + found[0].encode(codec).hex("%").upper()
