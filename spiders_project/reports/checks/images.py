"""Findings about images. One that comes in several sizes is one image."""
from typing import Iterator

from ..census import Census
from ..findings import Case, finding
from .links import story_of

HEAVIEST = 500 * 1024


@finding(
    "warning",
    "Images with no alt text",
    'Screen readers can say nothing of these. Describe each, or mark a decoration with alt="".',
)
def missing_alt(census: Census) -> Iterator[Case]:
    for url, sources in census.without_alt.items():
        if url not in census.rows or census.rows[url].outcome != "broken":
            yield Case(url, sources=sources)


@finding(
    "warning",
    "Heavy images",
    f"Over {HEAVIEST // 1024} KiB is slow on phones. Scale each to the size at which it is shown,"
    " or compress it, as WebP or JPEG.",
)
def heavy_image(census: Census) -> Iterator[Case]:
    sizes = {
        row.url: row.size
        for row in census.rows.values()
        if row.size and row.size > HEAVIEST and row.outcome == "ok"
        if (row.content_type or "").startswith("image/")
    }
    if not sizes:
        return
    shown = census.graph.sources(lambda each: each.url in sizes and each.kind in ("image", "asset"))
    lighter = set()
    for page in {page for sources in shown.values() for page in sources.pages}:
        for srcset in census.srcsets_of(page):
            lighter.update(sorted(sizes.keys() & srcset, key=lambda url: (sizes[url], url))[:-1])
    for url, sources in shown.items():
        if url not in lighter and url not in census.social_images:
            yield Case(url, f"{sizes[url] / 1024:,.0f} KiB", sources)


@finding(
    "warning",
    "Broken social images",
    "A shared link to these pages shows no picture. Correct the og:image or twitter:image tag.",
)
def broken_social_image(census: Census) -> Iterator[Case]:
    for url, sources in census.social_images.items():
        if (row := census.rows.get(url)) and row.outcome == "broken":
            yield Case(url, story_of(row), sources)
