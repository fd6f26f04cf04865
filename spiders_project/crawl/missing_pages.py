"""What each crawled host answers for a page that cannot exist, to tell soft 404s by."""
import asyncio
from typing import Any, Iterable

from ..transports.messages import Download, Fetch, Want
from ..web.http.verdict import row_of
from ..web.urls import origin_of, resolve
from .reader import Reader

_NAME = "sitecensus-no-such-page-7f3a9c1e"
_KEPT = (
    "url status final_url final_status title h1 size content_hash text_hash text_sketch word_count"
)


async def answers_to_missing_pages(
    pages: Iterable[str], download: Download, reader: Reader
) -> dict[str, dict[str, Any]]:
    """By origin. Each is asked for beside one of these pages, so that it is in scope."""

    async def ask(page: str) -> tuple[str, dict[str, Any]]:
        url = resolve(_NAME, page.partition("#")[0]) or page
        answer = await download(
            Fetch(url, want=Want.PAGE, meta={"dont_retry": True, "render": True})
        )
        row = row_of(answer.chain, describe_last=True)
        await reader.fill(row, answer.exchange)
        return str(origin_of(page)), {name: getattr(row, name) for name in _KEPT.split()}

    return dict(await asyncio.gather(*map(ask, pages)))
