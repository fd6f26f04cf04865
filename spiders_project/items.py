"""The values that pass between components: an exchange with a server, and a row."""
import time
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Annotated, Any, NamedTuple, TypedDict, get_type_hints

import orjson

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


class Rendering(NamedTuple):
    """What a browser made of a page."""

    html: str | None  # the live DOM; None if rendering failed
    failure: str | None = None
    script_errors: tuple[str, ...] = ()
    went_to: str | None = None  # where a script sent the browser
    not_loaded: tuple[str, ...] = ()  # URLs that its scripts asked for in vain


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
    certificate_expires: str | None = None
    rendering: Rendering | None = None
    carried: bytes | None = None  # an earlier crawl's row, which still holds

    def header(self, name: str) -> str | None:
        values = self.headers.get(name)
        return values[-1] if values else None


# These mark a field's type for whatever follows from the declaration of the fields.
Text = Annotated[str, "text"]  # crawled text, which is brought to one form
Time = Annotated[str, "time"]  # ISO 8601, in UTC


class Hop(TypedDict):
    url: str
    status: int | None


class Link(TypedDict):
    url: str
    kind: str
    text: Text
    title: Text | None
    nofollow: bool


class Image(TypedDict):
    url: str
    alt: Text | None


class Heading(TypedDict):
    level: int
    text: Text


class Alternate(TypedDict):
    lang: str
    url: str


class FragmentLink(TypedDict):
    url: str  # with its fragment
    text: Text


class References(NamedTuple):
    """The distinct URLs that a row leads to: all that routing needs of its links."""

    pages: list[str]
    assets: list[str]
    images: list[str]
    alternates: list[str]
    with_fragments: set[str]  # those that are linked with one


def _evidence() -> Any:
    """A field that findings and later crawls read, and that is no column for people."""
    return field(default=None, metadata={"evidence": True})


@dataclass
class Row:
    """Everything known about one URL. docs/output.md describes the fields."""

    url: str
    outcome: str = "ok"
    reason: str | None = None
    detail: Text | None = None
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
    server: Text | None = None
    last_modified: Time | None = None
    elapsed_ms: int | None = None
    fetched_at: Time | None = None
    title: Text | None = None
    description: Text | None = None
    h1: Text | None = None
    lang: Text | None = None
    canonical: str | None = None
    robots: Text | None = None
    content_hash: str | None = None
    encoding: str | None = None
    encoding_source: str | None = None
    declared_encoding: str | None = None
    extra: dict[str, Any] | None = None
    # From here to `indexability` are the bulky fields: see `pack`.
    links: list[Link] | None = field(default_factory=list[Link])  # None after a partial read
    images: list[Image] | None = field(default_factory=list[Image])
    headings: list[Heading] | None = None
    hreflang: list[Alternate] | None = None
    social: dict[str, Text] | None = None
    structured_data: list[dict[str, Any]] | None = None
    text: Text | None = None
    anchors: list[str] | None = _evidence()
    fragment_links: list[FragmentLink] | None = _evidence()
    indexability: str | None = None
    word_count: int | None = None
    text_hash: str | None = _evidence()
    text_sketch: str | None = _evidence()
    markup: dict[str, Text] | None = _evidence()
    etag: str | None = None
    last_modified_header: str | None = _evidence()
    indexing_headers: str | None = _evidence()
    content_encoding: str | None = None
    certificate_expires: Time | None = None
    unchanged: bool | None = None
    rendered: bool | None = None
    scripts: dict[str, Text] | None = _evidence()
    expected_url: str | None = _evidence()

    # These are no fields, and their underscores keep them out of the JSON.
    _exchanges = ()  # type: tuple[Exchange, ...]  # on their way to the archive
    _fragments = ()  # type: tuple[str, ...]  # those that a list gave the URL, for the link page
    _packed = None  # type: tuple[bytes, References] | None

    def __getitem__(self, name: str) -> Any:
        if name not in FIELD_NAMES:
            return (self.extra or {})[name]
        return getattr(self, name)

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
        return {**{name: getattr(self, name) for name in FIELD_NAMES}, **(self.extra or {})}

    def references(self) -> References:
        return self._packed[1] if self._packed else references_in(vars(self))

    @property
    def weight(self) -> int:
        """About how many bytes it holds."""
        bulk = 3 * len(self._packed[0]) if self._packed else 400 * len(self.links or ())
        return 2000 + bulk + sum(len(each.wire) + len(each.body or b"") for each in self._exchanges)

    def pack(self, bulk: bytes, references: References) -> None:
        """Takes the bulky fields as the JSON that a parser made of them.

        Most rows are only routed and written out. For the others, reading a field unpacks them all.
        """
        for name in BULKY_FIELDS:
            del self.__dict__[name]
        self._packed = bulk, references

    def json(self, option: int = 0) -> bytes:
        if self._packed and not self.__dict__.keys().isdisjoint(BULKY_FIELDS):
            self._unpack()  # one of them has been replaced
        text = orjson.dumps(self, option=option)
        if not self._packed:
            return text
        before, name, after = text.rpartition(b',"indexability":')
        return b"".join((before, b",", self._packed[0][1:-1], name, after))

    def _unpack(self) -> None:
        assert self._packed is not None
        values = {**orjson.loads(self._packed[0]), **self.__dict__, "_packed": None}
        self.__dict__ = {**dict.fromkeys(FIELD_NAMES), **values}


class _Packed:
    """Stands in for a bulky field for as long as the row itself lacks it."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, row: Row | None, _: type) -> Any:
        if row is None:
            return None
        row._unpack()
        return row.__dict__[self._name]


class Field(NamedTuple):
    name: str
    type: Any
    is_evidence: bool = False


_TYPES = get_type_hints(Row, include_extras=True)
FIELDS = tuple(Field(each.name, _TYPES[each.name], bool(each.metadata)) for each in fields(Row))
FIELD_NAMES = tuple(each.name for each in FIELDS)
BULKY_FIELDS = FIELD_NAMES[FIELD_NAMES.index("links") : FIELD_NAMES.index("indexability")]
# The types that users' own fields may have, by the names under which crawl.json keeps them.
EXTRA_TYPES: dict[str, Any] = {
    "text": Text,
    "texts": list[Text],
    "int": int,
    "float": float,
    "bool": bool,
}

for _name in BULKY_FIELDS:
    setattr(Row, _name, _Packed(_name))


def references_in(fields: dict[str, Any]) -> References:
    alternates = {each["url"]: None for each in fields["hreflang"] or ()}
    by_kind: dict[str, dict[str, None]] = {"asset": {}, "alternate": alternates}
    pages: dict[str, None] = {}
    for link in fields["links"] or ():
        by_kind.get(link["kind"], pages)[link["url"]] = None
    images = {image["url"]: None for image in fields["images"] or ()}
    with_fragments = {link["url"].partition("#")[0] for link in fields["fragment_links"] or ()}
    assets = list(by_kind["asset"])
    return References(list(pages), assets, list(images), list(alternates), with_fragments)
