"""robots.txt as RFC 9309 has it, and the robots directives of a page."""
import re
from dataclasses import dataclass, field
from typing import Iterable
from urllib.parse import quote_from_bytes

MAX_BYTES = 512 * 1024

_RECORD = re.compile(rb"\s*([A-Za-z-]+)\s*[:\s]\s*([^#]*)")
_PRODUCT = re.compile(r"[A-Za-z_-]+")
_CRAWLER_IN_BROWSER_AGENT = re.compile(r"compatible;\s*([A-Za-z_-]+)")
_ESCAPE = re.compile(r"%([0-9A-Fa-f]{2})")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_KEPT_IN_RULES = "!$%&'()*+,/:;=?@[]|"
_SECONDS = re.compile(rb"[0-9]*\.?[0-9]+")
_DIRECTIVES_WITH_VALUE = ("max-", "unavailable_after")


@dataclass(slots=True)
class _Rule:
    allow: bool
    length: int
    pieces: list[str]  # the text between the wildcards
    anchored: bool

    def matches(self, target: str) -> bool:
        """Takes the first place for each piece, which is always right and never backtracks."""
        first, *rest = self.pieces
        if not target.startswith(first):
            return False
        position = len(first)
        for piece in rest:
            position = target.find(piece, position)
            if position < 0:
                return False
            position += len(piece)
        if not self.anchored:
            return True
        return target.endswith(rest[-1]) if rest else position == len(target)


@dataclass
class Robots:
    """What one robots.txt says to one crawler."""

    rules: list[_Rule] = field(default_factory=list)  # the most specific first
    delay: float = 0.0
    sitemaps: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._prefixes = tuple({rule.pieces[0] for rule in self.rules if not rule.allow})

    def allows(self, target: str) -> bool:
        if not self.rules or target == "/robots.txt":
            return True
        target = _comparable(target.encode()).replace("*", "%2A").replace("$", "%24")
        if not target.startswith(self._prefixes):
            return True
        return next((rule.allow for rule in self.rules if rule.matches(target)), True)


def product_token(user_agent: str) -> str:
    found = _CRAWLER_IN_BROWSER_AGENT.search(user_agent) or _PRODUCT.match(user_agent)
    return found[found.lastindex or 0].lower() if found else ""


def parse_robots(body: bytes, token: str) -> Robots:
    if len(body) >= MAX_BYTES:
        body = body[: body.rfind(b"\n", 0, MAX_BYTES) + 1]  # half a rule would match too much
    groups: dict[str, list[tuple[bytes, bytes]]] = {}
    sitemaps = []
    agents: set[str] = set()
    after_rules = False
    for line in body.lstrip(b"\xef\xbb\xbf").splitlines():
        record = _RECORD.match(line)
        name, value = (record[1].lower(), record[2].strip()) if record else (b"", b"")
        if name == b"user-agent":
            if after_rules:
                agents, after_rules = set(), False
            agent = "*" if value.split()[:1] == [b"*"] else product_token(value.decode("latin-1"))
            if agent in ("*", token):
                agents.add(agent)
                groups.setdefault(agent, [])
        elif name in (b"allow", b"disallow", b"crawl-delay"):
            after_rules = after_rules or name != b"crawl-delay"
            for agent in agents:
                groups[agent].append((name, value))
        elif name == b"sitemap":
            sitemaps.append(value.decode(errors="replace"))
    records = groups.get(token, groups.get("*", []))
    rules = [_rule(name, value) for name, value in records if value and name != b"crawl-delay"]
    rules.sort(key=lambda rule: (rule.length, rule.allow), reverse=True)
    delays = (_SECONDS.match(value) for name, value in records if name == b"crawl-delay")
    return Robots(rules, next((float(delay[0]) for delay in delays if delay), 0.0), sitemaps)


def join_directives(values: Iterable[str]) -> str | None:
    """Those for all crawlers come first, so that none reads as part of `otherbot: …`."""
    ordered = sorted(dict.fromkeys(values), key=_names_a_crawler)
    return ", ".join(filter(None, ordered)) if ordered else None


def has_directive(directives: str | None, wanted: str) -> bool:
    """Whether a row's `robots` says `noindex` or `nofollow` to all crawlers."""
    for directive in (directives or "").lower().split(","):
        if _names_a_crawler(directive):
            break
        if ":" not in directive and {wanted, "none"} & set(directive.replace(";", " ").split()):
            return True
    return False


def _names_a_crawler(directive: str) -> bool:
    name, colon, _ = directive.strip().lower().partition(":")
    return bool(colon and _PRODUCT.fullmatch(name)) and not name.startswith(_DIRECTIVES_WITH_VALUE)


def _rule(name: bytes, value: bytes) -> _Rule:
    pattern = _comparable(value)
    pieces = re.split(r"\*+", pattern.removesuffix("$").replace("$", "%24"))
    return _Rule(name == b"allow", len(pattern), pieces, pattern.endswith("$"))


def _comparable(path: bytes) -> str:
    return _ESCAPE.sub(_normal_escape, quote_from_bytes(path, _KEPT_IN_RULES))


def _normal_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()
