"""Scores the content text: `python -m benchmarks.content DIR`.

DIR holds pages of github.com/scrapinghub/article-extraction-benchmark as NAME.html.gz, and its
ground-truth.json. The rules were tuned on the odd pages, in order of name, and not on the even.
trafilatura is scored too, if it is installed.
"""
import gzip
import json
import re
import sys
import time
from collections import Counter
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import Callable

from spiders_project.page.extraction import Document, Options, Page
from spiders_project.page.extractors.content import content
from spiders_project.page.visible import visible_text

from .measure import heading, line

_UTF_8 = {"content-type": ["text/html; charset=utf-8"]}


def shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[at : at + 4]) for at in range(max(len(words) - 3, bool(words))))


def precision_and_recall(text: str, truth: str) -> tuple[float, float]:
    found, wanted = shingles(text), shingles(truth)
    right = (found & wanted).total()
    return right / (found.total() or 1), right / (wanted.total() or 1)


def page_of(body: bytes) -> Page:
    return Page(Document("http://localhost/", body, _UTF_8), Options(audit=False, text=True))


def main(folder: Path) -> None:
    truths = json.loads((folder / "ground-truth.json").read_bytes())
    paths = sorted(folder.glob("*.html.gz"))
    methods: dict[str, Callable[[bytes], str]] = {
        "All visible text": lambda body: visible_text(page_of(body)),
        "Content text": lambda body: str(content(page_of(body))["text"]),
    }
    if find_spec("trafilatura"):
        extract = import_module("trafilatura").extract
        methods["trafilatura"] = lambda body: extract(body.decode(), include_comments=False) or ""
    heading("Method", "Pages", "Precision", "Recall", "F1", "CPU ms a page, with parsing")
    for name, method in methods.items():
        for half, chosen in (("odd", paths[::2]), ("even", paths[1::2])):
            bodies = [gzip.decompress(path.read_bytes()) for path in chosen]
            started = time.process_time()
            texts = list(map(method, bodies))
            each = 1000 * (time.process_time() - started) / len(bodies)
            wanted = (truths[path.name.partition(".")[0]]["articleBody"] for path in chosen)
            precision, recall = map(fmean, zip(*map(precision_and_recall, texts, wanted)))
            scores = precision, recall, 2 * precision * recall / (precision + recall)
            line(name, half, *(f"{score:.3f}" for score in scores), f"{each:.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
