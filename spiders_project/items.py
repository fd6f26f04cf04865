"""The values that pass between components: an exchange with a server, and a row."""
import time
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any, NamedTuple, TypedDict

OUTCOMES = ("ok", "redirect", "broken", "blocked", "skipped")
REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})


class Fault(NamedTuple):
    """Why a URL gave no usable answer: a code for programs and a sentence for people."""

    reason: str
    detail: str


class FaultError(Exception):
    """Carries a fault from where it is noticed to where the row is made."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.fault = Fault(reason, detail)


@lru_cache(maxsize=4)
def timestamp(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def now() -> str:
    return timestamp(int(time.time()))


@dataclass(slots=True)
class Exchange:
    """One request and whatever came of it."""

    url: str
    method: str | None = None  # None: no request was sent
    status: int | None = None
    head: bytes = b""  # the status line and headers, as received
    headers: dict[str, list[str]] = field(default_factory=dict)  # lower-case names, Latin-1 values
    body: bytes | None = None  # decompressed; None if it was not read
    wire: bytes = b""  # the body before decompression, kept only for the archive
    partial: bool = False  # reading stopped on purpose before the end
    fault: Fault | None = None
    elapsed_ms: int | None = None
    fetched_at: str | None = None

    def header(self, name: str) -> str | None:
        values = self.headers.get(name)
        return values[-1] if values else None


class Hop(TypedDict):
    url: str
    status: int | None


class Link(TypedDict):
    url: str
    kind: str
    text: str
    title: str | None
    nofollow: bool


class Image(TypedDict):
    url: str
    alt: str | None


@dataclass
class Row:
    """Everything known about one URL. docs/output.md describes the fields."""

    url: str
    outcome: str = "ok"
    reason: str | None = None
    detail: str | None = None
    status: int | None = None
    method: str | None = None
    redirects: list[Hop] = field(default_factory=list)
    final_url: str | None = None
    final_status: int | None = None
    internal: bool | None = None
    depth: int | None = None
    referrer: str | None = None
    in_sitemap: bool | None = None
    content_type: str | None = None
    size: int | None = None
    server: str | None = None
    last_modified: str | None = None
    elapsed_ms: int | None = None
    fetched_at: str | None = None
    title: str | None = None
    description: str | None = None
    h1: str | None = None
    lang: str | None = None
    canonical: str | None = None
    robots: str | None = None
    content_hash: str | None = None
    encoding: str | None = None
    encoding_source: str | None = None
    declared_encoding: str | None = None
    extra: dict[str, str | None] | None = None
    links: list[Link] | None = field(default_factory=list[Link])  # None after a partial read
    images: list[Image] | None = field(default_factory=list[Image])

    # The exchanges behind the row, on their way to the archive. This is no field, and the
    # underscore keeps it out of the JSON.
    _exchanges = ()  # type: tuple[Exchange, ...]

    @property
    def cause(self) -> str | None:
        """The reason in a word or a number, such as `dns` or `404`."""
        return str(self.final_status) if self.reason == "http-status" else self.reason

    @property
    def is_page(self) -> bool:
        """Whether an HTML page was read for this row."""
        return self.content_hash is not None or self.links is None

    def with_columns(self) -> dict[str, Any]:
        """The fields, and the user's own columns beside them."""
        return {**vars(self), **(self.extra or {})}


FIELD_NAMES = tuple(each.name for each in fields(Row))
