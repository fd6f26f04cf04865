"""Hosts that take 100 ms to answer. /N/ is the home of a site of N pages, ten links a page."""
import asyncio

import uvloop
from aiohttp import web

LATENCY = 0.1
PORTS = range(9000, 9050)


async def _answer(request: web.BaseRequest) -> web.Response:
    await asyncio.sleep(LATENCY)
    if request.path == "/robots.txt":
        return web.Response(status=404)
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
