"""The `-a` arguments, each declared once with its type, default and help."""
import os
import re
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from typing import Any, Callable, Iterable, Mapping
from urllib.parse import unquote

from scrapy.settings import default_settings

from ..errors import UserError
from ..items import FIELD_NAMES
from ..page.extraction import Columns, Options
from ..page.extractors.columns import column_rule
from ..web.urls import credentials_of
from . import parsers

_SITE = ("site",)
_FETCHING = ("site", "urls")
_ALL = ("site", "urls", "folder", "replay")
_INSPECT = ("inspect",)
AUTH_VARIABLE = "SITECENSUS_AUTH"
REPEATABLE = ("url", "include", "exclude", "fail_on", "ignore", "ignore_params", "resolve")
COLUMN_PREFIX = "column."
COLUMN_HELP = "css:, xpath:, css-all:, xpath-all: or header:, and what to put in the column NAME"


def _argument(
    default: Any, parse: Callable[[str], Any], spiders: tuple[str, ...], help: str
) -> Any:
    return field(default=default, metadata={"parse": parse, "spiders": spiders, "help": help})


@dataclass(frozen=True, repr=False)
class Arguments:
    url: tuple[str, ...] = _argument(
        (), parsers.urls_in, _SITE + _INSPECT, "start URLs, separated by white space"
    )
    file: str | None = _argument(
        None, parsers.input_file, ("urls",), "any text; - is standard input"
    )
    path: str | None = _argument(
        None,
        parsers.existing_path,
        ("site", "folder", "replay"),
        "a built site; saved pages; or a crawl folder or WARC file",
    )
    scope: str = _argument(
        "path",
        parsers.one_of("path", "host", "domain"),
        _SITE,
        "path, host or domain: what is crawled",
    )
    depth: int | None = _argument(None, parsers.at_least(0), _SITE, "most clicks from a start URL")
    max_pages: int | None = _argument(
        None, parsers.at_least(1), _SITE, "most in-scope URLs to crawl"
    )
    include: re.Pattern[str] | None = _argument(
        None, parsers.alternatives, _SITE, "crawl only pages whose URL has this regular expression"
    )
    exclude: re.Pattern[str] | None = _argument(
        None,
        parsers.alternatives,
        _FETCHING,
        "never request a URL that has this regular expression",
    )
    sitemap: str | None = _argument(None, parsers.sitemap_in, _SITE, "a sitemap's URL, or auto")
    check: str = _argument(
        "all",
        parsers.one_of("all", "internal", "none"),
        _SITE,
        "all, internal or none: which assets and out-of-scope links get a status",
    )
    method: str = _argument(
        "head",
        parsers.one_of("head", "get"),
        _FETCHING + _INSPECT,
        "head or get: how a status is checked",
    )
    read: str = _argument(
        "title",
        parsers.one_of("status", "title", "all"),
        ("urls",),
        "status, title or all: how much of each page is downloaded",
    )
    encoding: str | None = _argument(
        None, parsers.encoding_in, _ALL + _INSPECT, "for pages and files that declare none"
    )
    auth: str | None = _argument(
        None, parsers.credentials_in, _SITE + _INSPECT, "user:password for the start origins"
    )
    allow_private: bool = _argument(
        False, parsers.flag, _FETCHING + _INSPECT, "contact any private address"
    )
    trust: str | None = _argument(
        None, parsers.certificates, _FETCHING + _INSPECT, "a PEM file of certificates"
    )
    out: str | None = _argument(None, parsers.path_in, _ALL, "the crawl folder")
    format: str = _argument(
        "jsonl",
        parsers.one_of("jsonl", "csv", "xlsx", "parquet"),
        _ALL,
        "csv, xlsx or parquet adds such tables to the crawl folder",
    )
    archive: bool = _argument(
        False, parsers.flag, _FETCHING, "keep the responses as WARC in the folder"
    )
    resume: bool = _argument(False, parsers.flag, _ALL, "carry on with the crawl in out")
    job: str | None = _argument(
        None, parsers.job_name, _SITE, "names a crawl shared through REDIS_URL"
    )
    fail_on: tuple[str, ...] = _argument(
        (), parsers.words, _ALL, "exit 1 for: broken, a severity, a finding's code, or new"
    )
    ignore: tuple[str, ...] = _argument(
        (), parsers.patterns, _ALL, "REGEX or CODE:REGEX: findings that are counted apart"
    )
    ignore_params: tuple[str, ...] = _argument(
        (), parsers.names, _SITE, "query parameters that make no other page"
    )
    fragments: str = _argument(
        "internal",
        parsers.one_of("internal", "all", "none"),
        _SITE,
        "internal, all or none: whose #anchors are checked",
    )
    audit: bool = _argument(
        True, parsers.flag, _ALL, "false leaves out the audit's facts, for speed"
    )
    text: bool = _argument(False, parsers.flag, _ALL, "put each page's content text in its row")
    url_column: str | None = _argument(None, str.strip, ("urls",), "a table's column to check")
    expect: str | None = _argument(
        None, str.strip, ("urls",), "a table's column with the URL where each should end"
    )
    annotate: str | None = _argument(
        None, parsers.path_in, ("urls",), "write the table again, with the results beside each row"
    )
    since: str | None = _argument(
        None,
        parsers.real_path,
        _FETCHING,
        "an earlier crawl folder: download only what changed",
    )
    max_age: int | None = _argument(
        None,
        parsers.duration,
        _FETCHING,
        "with since: trust outside links found ok within 12h, 7d…",
    )
    render: str = _argument(
        "never",
        parsers.one_of("never", "auto", "always"),
        _FETCHING,
        "never, auto or always: run pages' scripts in Chromium",
    )
    cookies: str | None = _argument(None, parsers.existing_path, _FETCHING, "a cookies.txt file")
    login: str | None = _argument(
        None, parsers.url_in, _SITE, "a login form's URL, to fill in from auth"
    )
    resolve: tuple[str, ...] = _argument(
        (), parsers.host_addresses, _FETCHING + _INSPECT, "HOST:ADDRESS, as in a hosts file"
    )
    columns: Columns = ()

    @classmethod
    def parse(cls, spider: str, written: Mapping[str, Any]) -> "Arguments":
        """Raises UserError with a sentence that names the argument."""
        values: dict[str, Any] = {"columns": ()}
        for name, text in gathered(written.items()).items():
            try:
                if not str(text).strip():
                    raise ValueError("is empty")
                if name.startswith(COLUMN_PREFIX):
                    values["columns"] += (_column(name.removeprefix(COLUMN_PREFIX), str(text)),)
                else:
                    values[name] = _declaration(spider, name)["parse"](str(text))
            except ValueError as error:
                raise UserError(f"The argument {name} {error}.") from None
        if (auth := os.environ.get(AUTH_VARIABLE)) and spider in DECLARED["auth"]["spiders"]:
            if ":" not in auth:
                raise UserError(f"The variable {AUTH_VARIABLE} must have the form user:password.")
            values = {"auth": auth, **_with_credentials_moved(values)}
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


def gathered(pairs: Iterable[tuple[str, Any]]) -> dict[str, str]:
    """As text, a line for each value of one that repeats: in a list, by name, or as `name.2`."""
    texts: dict[str, str] = {}
    for name, value in pairs:
        stem, _, number = name.partition(".")
        name = stem if stem in REPEATABLE and number.isdecimal() else name
        is_list = isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping))
        value = list(value) if is_list else value
        if is_list and name not in REPEATABLE:
            raise UserError(f"The argument {name} takes one value, not a list.")
        if value is not None and (value or not is_list):
            lines = [
                str(getattr(each, "pattern", each)) for each in (value if is_list else [value])
            ]
            earlier = [texts[name]] if name in REPEATABLE and name in texts else []
            texts[name] = "\n".join([*earlier, *lines])
    return texts


def argument_help() -> str:
    lines = [
        "  config         a TOML file of arguments, with settings under [settings]",
        f"  {COLUMN_PREFIX}NAME    {COLUMN_HELP}",
    ]
    for name, declared in DECLARED.items():
        default = getattr(Arguments, name)
        spiders = ", ".join(each for each in declared["spiders"] if each in _ALL)
        notes = f"{spiders}; default {default}" if default else spiders
        lines.insert(-2, f"  {name:<14} {declared['help']} ({notes})")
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
    if hasattr(default_settings, name.upper()):
        raise ValueError(f"is not known. {name.upper()} is a setting, given with -s")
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

    if "login" in values:
        values["login"] = bare(values["login"])
    if "url" in values:
        values["url"] = tuple(dict.fromkeys(map(bare, values["url"])))
    if values.get("sitemap", "auto") != "auto":
        values["sitemap"] = bare(values["sitemap"])
    return values
