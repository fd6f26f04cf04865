"""Scores against public test sets: `python -m benchmarks.accuracy DIR`.

docs/measurements.md says what DIR holds.
"""
import ast
import json
import re
import sys
from pathlib import Path
from typing import Iterator

import yaml

from spiders_project.inputs.plaintext import find_urls
from spiders_project.web.encodings.charset import decode_page
from spiders_project.web.encodings.declarations import encoding_in_markup
from spiders_project.web.encodings.webcodecs import Decoder, encoding_named
from spiders_project.web.robots import parse_robots, product_token
from spiders_project.web.urls import origin_of, resolve, target_of, typed_url

from .measure import heading, line

_DECLARATION = re.compile(rb"""(?:encoding|charset)\s*=\s*["']?[\w-]+["']?""", re.I)
_FOLDER_LABELS = {"MacCyrillic": "x-mac-cyrillic"}
_TEXTPROTO_FIELD = re.compile(r'(\w+):\s*((?:"(?:\\.|[^"\\])*"\s*)+|\w+)')


def pages(folder: Path, header: str | None = None, undeclared: bool = False) -> Iterator[bool]:
    for path in folder.glob("*/*"):
        label = re.sub("-[a-z]{3,}$", "", path.parent.name)
        encoding = encoding_named(_FOLDER_LABELS.get(label, label)) or label
        body = _DECLARATION.sub(b"", path.read_bytes()) if undeclared else path.read_bytes()
        expected = Decoder(encoding).decode(body, final=True).removeprefix("\ufeff")
        yield decode_page(body, header and f"text/html; charset={header}", None)[0] == expected


def declarations(folder: Path) -> Iterator[bool]:
    for path in folder.glob("*.dat"):
        for body, label in re.findall(rb"#data\n(.*?)\n#encoding\n(\S+)", path.read_bytes(), re.S):
            choice = decode_page(body, None, None)[1]
            declared = choice.encoding if choice.source == "bom" else encoding_in_markup(body)
            yield (declared or "windows-1252") == encoding_named(label.decode())


def urls(folder: Path) -> Iterator[bool]:
    for case in json.loads((folder / "urltestdata.json").read_text()):
        if isinstance(case, dict) and case.get("protocol") in ("http:", "https:"):
            base = resolve(case["base"] or "") or ""
            yield resolve(case["input"], base) == case["href"].partition("#")[0]


def robots(folder: Path) -> Iterator[bool]:
    for path in folder.glob("*.textproto"):
        rules = b""
        for case in re.split(r"(?=robotstxt:|testurl:)", path.read_text("latin-1")):
            fields = dict(_TEXTPROTO_FIELD.findall(case))
            if "robotstxt" in fields:
                rules = _bytes_of(fields["robotstxt"])
            elif "testurl" in fields and "test_type" not in fields:  # else it is Google's own
                url = resolve(_bytes_of(fields["testurl"]).decode()) or ""
                file = parse_robots(rules, product_token(_bytes_of(fields["useragent"]).decode()))
                allowed = file.allows(target_of(url) if origin_of(url) else "/")
                yield allowed == (fields["expected_outcome"] == "ALLOWED")


def prose(folder: Path) -> Iterator[bool]:
    for case in yaml.safe_load((folder / "extract.yml").read_text())["tests"]["urls"]:
        with_scheme = all("://" in url for url in case["expected"])
        if "://" in case["text"] and with_scheme and "//t.co" not in case["text"]:
            expected = [typed_url(url) or url for url in case["expected"]]
            yield list(find_urls(case["text"].splitlines())) == expected


def _bytes_of(literal: str) -> bytes:
    return str(ast.literal_eval(f"({literal})")).encode("latin-1")


def main(data: Path) -> None:
    feeds = data / "chardet-pages"
    scores = {
        "Pages decoded exactly, as they are": pages(feeds),
        "… with the declaration removed": pages(feeds, undeclared=True),
        "… under a Latin-1 header": pages(feeds, "iso-8859-1"),
        "… under a UTF-8 header": pages(feeds, "utf-8"),
        "… under a Shift_JIS header": pages(feeds, "shift_jis"),
        "Declared encodings": declarations(data / "html5lib-encoding"),
        "Valid http and https URLs": urls(data / "wpt-url"),
        "robots.txt, the standard cases": robots(data / "robotstxt-spec"),
        "URLs with a scheme in prose, t.co aside": prose(data / "twitter-text"),
    }
    heading("Test", "Right", "Of")
    for name, outcomes in scores.items():
        results = list(outcomes)
        line(name, sum(results), len(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
