"""Times the findings on generated rows: `python -m benchmarks.audit [PAGES]`."""
import random
import resource
import sys
import tempfile
import time
from base64 import b64encode
from pathlib import Path
from typing import Iterator

from spiders_project.items import Link, Row
from spiders_project.reports.audit import audit_of
from spiders_project.storage.rows import json_line

from .measure import heading, line

_SITE = "https://shop.test"
_MENU, _OWN_LINKS = 20, 10


def rows(count: int) -> Iterator[Row]:
    """Each page has 30 links and an image. One URL in a hundred is broken."""
    chance = random.Random(0)
    for number in range(count):
        url, name = f"{_SITE}/teas/{number}", f"Tea number {number}"
        if number % 100 == 99:
            yield Row(url, "broken", "http-status", "404 Not Found", 404, final_url=url)
            continue
        links = [
            Link(
                url=f"{_SITE}/teas/{to}", kind="link", text=f"Tea {to}", title=None, nofollow=False
            )
            for to in (*range(_MENU), *chance.sample(range(count), _OWN_LINKS))
        ]
        yield Row(
            url,
            status=200,
            final_url=url,
            internal=True,
            depth=number % 7,
            in_sitemap=True,
            title=name,
            description=name,
            h1=name,
            lang="en",
            canonical=url,
            content_hash=name,
            links=links,
            images=[{"url": f"{_SITE}/{number}.jpg", "alt": name if number % 9 else None}],
            headings=[{"level": 1, "text": name}],
            hreflang=[{"lang": "en", "url": url}],
            anchors=["top"],
            indexability="indexable",
            word_count=number % 900,
            text_hash=name,
            text_sketch=b64encode(chance.randbytes(64)).decode(),
            markup={"no-viewport": ""},
        )


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pages.jsonl")
        with path.open("wb") as file:
            file.writelines(map(json_line, rows(count)))
        heading("Work", "CPU seconds", "Peak MB")
        for name, codes in ("The gate's findings", {"broken", "redirect-loop"}), ("All", None):
            census = None  # the last one would count towards the peak
            started = time.process_time()
            census = audit_of(path, None, codes).census
            _report(name, started)
        assert census is not None
        started = time.process_time()
        _report(f"Link scores of {len(census.link_scores):,} pages", started)


def _report(name: str, started: float) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
    line(name, f"{time.process_time() - started:.1f}", peak)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
