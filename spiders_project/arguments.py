"""The `-a` arguments, each declared once with its type, default and help."""
import os
import re
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from ipaddress import ip_address
from typing import Any, Callable, Iterable, Mapping
from urllib.parse import unquote

from .errors import UserError
from .items import FIELD_NAMES
from .page.extraction import Columns, Options
from .page.extractors.columns import column_rule
from .web.encodings.webcodecs import encoding_named
from .web.hostnames import normal_host
from .web.urls import credentials_of, typed_url

_SITE = ("site",)
_FETCHING = ("site", "urls")
_ALL = ("site", "urls", "folder", "replay")
_INSPECT = ("inspect",)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
COLUMN_PREFIX = "column."
COLUMN_HELP = "css:, xpath:, css-all:, xpath-all: or header:, and what to put in the column NAME"


def _url(text: str) -> str:
    if url := typed_url(text.strip()):
        return url
    raise ValueError(f"must be an http or https URL, not {text.rpartition('@')[2]!r}")


def _urls(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_url, text.split())))


def _sitemap(text: str) -> str:
    return "auto" if text.strip().lower() == "auto" else _url(text)


def _one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.strip().lower() not in choices:
            raise ValueError(f"must be {' or '.join(choices)}, not {text!r}")
        return text.strip().lower()

    return parse


def _at_least(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"\s*[0-9]{1,15}\s*", text) or int(text) < least:
            raise ValueError(f"must be a whole number from {least} up, not {text!r}")
        return int(text)

    return parse


def _flag(text: str) -> bool:
    word = text.strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError(f"must be true or false, not {text!r}")
    return word in ("true", "yes", "on", "1")


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise ValueError(f"is not a valid regular expression ({error})") from None


def _alternatives(text: str) -> re.Pattern[str]:
    return _pattern("|".join(_patterns(text)))


def _patterns(text: str) -> tuple[str, ...]:
    return tuple(_pattern(line).pattern for line in text.splitlines() if line)


def _names(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text.replace(",", " ").split()))


def _words(text: str) -> tuple[str, ...]:
    return _names(text.lower())


def _duration(text: str) -> int:
    found = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([smhdw]?)", text.strip().lower())
    if not found:
        raise ValueError(f"must be a time such as 30m, 12h or 7d, not {text!r}")
    return round(float(found[1]) * _SECONDS[found[2] or "s"])


def _host_addresses(text: str) -> tuple[str, ...]:
    pairs = []
    for written in _names(text):
        host, _, address = written.partition(":")
        try:
            pairs.append(f"{normal_host(host)}:{ip_address(address.strip('[]'))}")
        except ValueError:
            raise ValueError(f"must be such as example.com:10.0.0.5, not {written!r}") from None
    return tuple(pairs)


def _encoding(text: str) -> str:
    if encoding := encoding_named(text):
        return encoding
    raise ValueError(f"must be a web encoding such as shift_jis or windows-1251, not {text!r}")


def _credentials(text: str) -> str:
    if ":" not in text:
        raise ValueError("must have the form user:password")
    return text


def _path(text: str) -> str:
    return os.path.abspath(os.path.expanduser(text))


def _existing_path(text: str) -> str:
    if not os.path.exists(path := _path(text)):
        raise ValueError(f"names {text}, which does not exist")
    return path


def _input_file(text: str) -> str:
    return text if text == "-" else _existing_path(text)


def _certificates(text: str) -> str:
    import ssl

    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path := _existing_path(text))
    except OSError:
        raise ValueError(f"must be a PEM file of certificates, and {text} is not") from None
    return path


def _job_name(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+", text):
        raise ValueError(f"may hold only letters, digits, dots, - and _, not {text!r}")
    return text


def _argument(
    default: Any, parse: Callable[[str], Any], spiders: tuple[str, ...], help: str
) -> Any:
    return field(default=default, metadata={"parse": parse, "spiders": spiders, "help": help})


@dataclass(frozen=True, repr=False)
class Arguments:
    url: tuple[str, ...] = _argument(
        (), _urls, _SITE + _INSPECT, "start URLs, separated by white space"
    )
    file: str | None = _argument(None, _input_file, ("urls",), "any text; - is standard input")
    path: str | None = _argument(
        None,
        _existing_path,
        ("site", "folder", "replay"),
        "a built site; saved pages; or a crawl folder or WARC file",
    )
    scope: str = _argument(
        "path", _one_of("path", "host", "domain"), _SITE, "path, host or domain: what is crawled"
    )
    depth: int | None = _argument(None, _at_least(0), _SITE, "most clicks from a start URL")
    max_pages: int | None = _argument(None, _at_least(1), _SITE, "most in-scope URLs to crawl")
    include: re.Pattern[str] | None = _argument(
        None, _alternatives, _SITE, "crawl only pages whose URL has this regular expression"
    )
    exclude: re.Pattern[str] | None = _argument(
        None, _alternatives, _FETCHING, "never request a URL that has this regular expression"
    )
    sitemap: str | None = _argument(None, _sitemap, _SITE, "a sitemap's URL, or auto")
    check: str = _argument(
        "all",
        _one_of("all", "internal", "none"),
        _SITE,
        "all, internal or none: which assets and out-of-scope links get a status",
    )
    method: str = _argument(
        "head", _one_of("head", "get"), _FETCHING + _INSPECT, "head or get: how a status is checked"
    )
    read: str = _argument(
        "title",
        _one_of("status", "title", "all"),
        ("urls",),
        "status, title or all: how much of each page is downloaded",
    )
    encoding: str | None = _argument(
        None, _encoding, _ALL + _INSPECT, "for pages and files that declare none"
    )
    auth: str | None = _argument(
        None, _credentials, _SITE + _INSPECT, "user:password for the start origins"
    )
    allow_private: bool = _argument(
        False, _flag, _FETCHING + _INSPECT, "contact any private address"
    )
    trust: str | None = _argument(
        None, _certificates, _FETCHING + _INSPECT, "a PEM file of certificates"
    )
    out: str | None = _argument(None, _path, _ALL, "the crawl folder")
    format: str = _argument(
        "jsonl",
        _one_of("jsonl", "csv", "xlsx", "parquet"),
        _ALL,
        "csv, xlsx or parquet adds such tables to the crawl folder",
    )
    archive: bool = _argument(False, _flag, _FETCHING, "keep the responses as WARC in the folder")
    resume: bool = _argument(False, _flag, _ALL, "carry on with the crawl in out")
    job: str | None = _argument(None, _job_name, _SITE, "names a crawl shared through REDIS_URL")
    fail_on: tuple[str, ...] = _argument(
        (), _words, _ALL, "exit 1 for: broken, a severity, a finding's code, or new"
    )
    ignore: tuple[str, ...] = _argument(
        (), _patterns, _ALL, "REGEX or CODE:REGEX: findings that are counted apart"
    )
    ignore_params: tuple[str, ...] = _argument(
        (), _names, _SITE, "query parameters that make no other page"
    )
    fragments: str = _argument(
        "internal",
        _one_of("internal", "all", "none"),
        _SITE,
        "internal, all or none: whose #anchors are checked",
    )
    audit: bool = _argument(True, _flag, _ALL, "false leaves out the audit's facts, for speed")
    text: bool = _argument(False, _flag, _ALL, "put each page's content text in its row")
    url_column: str | None = _argument(None, str.strip, ("urls",), "a table's column to check")
    expect: str | None = _argument(
        None, str.strip, ("urls",), "a table's column with the URL where each should end"
    )
    annotate: str | None = _argument(
        None, _path, ("urls",), "write the table again, with the results beside each row"
    )
    since: str | None = _argument(
        None, _existing_path, _FETCHING, "an earlier crawl folder: download only what changed"
    )
    max_age: int | None = _argument(
        None, _duration, _FETCHING, "with since: trust outside links found ok within 12h, 7d…"
    )
    render: str = _argument(
        "never",
        _one_of("never", "auto", "always"),
        _FETCHING,
        "never, auto or always: run pages' scripts in Chromium",
    )
    cookies: str | None = _argument(None, _existing_path, _FETCHING, "a cookies.txt file")
    login: str | None = _argument(None, _url, _SITE, "a login form's URL, to fill in from auth")
    resolve: tuple[str, ...] = _argument(
        (), _host_addresses, _FETCHING + _INSPECT, "HOST:ADDRESS, as in a hosts file"
    )
    columns: Columns = ()

    @classmethod
    def parse(cls, spider: str, written: Mapping[str, Any]) -> "Arguments":
        """Raises UserError with a sentence that names the argument."""
        values: dict[str, Any] = {"columns": ()}
        for name, text in written.items():
            try:
                if not str(text).strip():
                    raise ValueError("is empty")
                if name.startswith(COLUMN_PREFIX):
                    values["columns"] += (_column(name.removeprefix(COLUMN_PREFIX), str(text)),)
                else:
                    values[name] = _declaration(spider, name)["parse"](str(text))
            except ValueError as error:
                raise UserError(f"The argument {name} {error}.") from None
        return cls(**_with_credentials_moved(values))

    def excludes(self, url: str) -> bool:
        return bool(self.exclude and self.exclude.search(url))

    def for_reading(self, extractors: Iterable[str]) -> Options:
        return Options(
            tuple(extractors),
            self.encoding,
            self.columns,
            self.audit,
            self.text,
            self.fragments != "none",
            self.ignore_params,
        )

    def for_the_record(self) -> dict[str, str]:
        """What decides the rows, written so that `parse` reads it back. Never the credentials."""
        record = {f"{COLUMN_PREFIX}{name}": rule for name, rule in self.columns}
        for name in DECLARED:
            value = getattr(self, name)
            if name not in NOT_RECORDED and value != getattr(Arguments, name):
                if isinstance(value, tuple):
                    value = ("\n" if name == "ignore" else " ").join(value)
                text = str(getattr(value, "pattern", value))
                record[name] = text.lower() if isinstance(value, bool) else text
        return record


DECLARED = {each.name: each.metadata for each in fields(Arguments) if each.metadata}
NOT_RECORDED = ("auth", "out", "resume", "job", "fail_on", "cookies")


def argument_help() -> str:
    lines = [f"  {COLUMN_PREFIX}NAME    {COLUMN_HELP}"]
    for name, declared in DECLARED.items():
        default = getattr(Arguments, name)
        spiders = ", ".join(each for each in declared["spiders"] if each in _ALL)
        notes = f"{spiders}; default {default}" if default else spiders
        lines.insert(-1, f"  {name:<14} {declared['help']} ({notes})")
    return "\n".join(["Arguments, each given as -a NAME=VALUE:", *lines])


def differences(ours: Mapping[str, str], theirs: Mapping[str, str]) -> str:
    """Says how two records of arguments differ, or is empty."""
    return "; ".join(
        f"{name} was {theirs.get(name, 'not set')} and is now {ours.get(name, 'not set')}"
        for name in sorted({*ours, *theirs})
        if ours.get(name) != theirs.get(name)
    )


def _declaration(spider: str, name: str) -> Mapping[str, Any]:
    known = [each for each in DECLARED if spider in DECLARED[each]["spiders"]]
    if name in known:
        return DECLARED[name]
    if name in DECLARED:
        raise ValueError(f"is for {' and '.join(DECLARED[name]['spiders'])}, not for {spider}")
    if close := get_close_matches(name.lower(), known, 1):
        raise ValueError(f"is not known. The nearest is {close[0]}")
    raise ValueError(f"is not known. The {spider} spider takes {', '.join(known)} and column.NAME")


def _column(name: str, selector: str) -> tuple[str, str]:
    if not name or name in FIELD_NAMES:
        raise ValueError("needs a name of its own, one that no field of a row has")
    return name, column_rule(selector)


def _with_credentials_moved(values: dict[str, Any]) -> dict[str, Any]:
    """A password in a start URL would otherwise be written into every row."""

    def bare(url: str) -> str:
        if credentials := credentials_of(url):
            if values.setdefault("auth", unquote(credentials)) != unquote(credentials):
                raise UserError(
                    "The argument url holds other credentials than auth or another URL."
                )
        return url.replace(f"//{credentials}@", "//", 1)

    if "url" in values:
        values["url"] = tuple(dict.fromkeys(map(bare, values["url"])))
    if values.get("sitemap", "auto") != "auto":
        values["sitemap"] = bare(values["sitemap"])
    return values
