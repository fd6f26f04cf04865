"""Passes connections on to Redis, each way half a round trip late."""
import asyncio
from contextlib import suppress

import uvloop

PORT, ROUND_TRIP = 6380, 0.005


async def _pass_on(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(ConnectionError):
        while data := await reader.read(2**20):
            await asyncio.sleep(ROUND_TRIP / 2)
            writer.write(data)
    writer.close()


async def _connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    answers, requests = await asyncio.open_connection("127.0.0.1", 6379)
    await asyncio.gather(_pass_on(reader, requests), _pass_on(answers, writer))


async def _serve() -> None:
    await (await asyncio.start_server(_connect, "127.0.0.1", PORT)).serve_forever()


if __name__ == "__main__":
    uvloop.install()
    asyncio.run(_serve())
