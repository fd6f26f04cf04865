"""Hosts that take 100 ms to answer.

/N/ is the home of a site of N pages, ten links a page. Files under /usr/share/doc come at 1.6 MB/s.
"""
import asyncio
from contextlib import suppress
from pathlib import Path

import uvloop
from aiohttp import web

LATENCY = 0.1
PORTS = range(9000, 9050)
_PIECE, _PAUSE = 16_000, 0.01


async def _send_slowly(request: web.BaseRequest, body: bytes) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Type": "text/html"})
    with suppress(ConnectionError):
        await response.prepare(request)
        for start in range(0, len(body), _PIECE):
            await response.write(body[start : start + _PIECE])
            await asyncio.sleep(_PAUSE)
    return response


async def _answer(request: web.BaseRequest) -> web.StreamResponse:
    await asyncio.sleep(LATENCY)
    if request.path == "/robots.txt":
        return web.Response(status=404)
    if request.path.startswith("/usr/share/doc/"):
        return await _send_slowly(request, Path(request.path).read_bytes())
    _, size, name = request.path.split("/")
    first = 10 * int(name or 0) + 1
    links = "".join(f"<a href={n}>Page {n}</a>" for n in range(first, min(first + 10, int(size))))
    return web.Response(text=f"<title>Page {name}</title>{links}", content_type="text/html")


async def _serve() -> None:
    for port in PORTS:
        await asyncio.get_running_loop().create_server(
            web.Server(_answer, access_log=None), "127.0.0.1", port
        )
    await asyncio.Event().wait()


if __name__ == "__main__":
    uvloop.install()
    asyncio.run(_serve())
