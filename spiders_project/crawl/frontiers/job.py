"""A crawl that workers share through Redis. job.lua lists the keys."""
import asyncio
import pkgutil
import time
import zlib
from typing import Any, Iterator, Sequence
from urllib.parse import urlsplit

import orjson

from ... import STARTED_AT
from ...arguments import differences
from ...errors import NothingToDo, UserError, optional_library
from ...items import OUTCOMES, Row
from ...storage.folder import Record
from ...storage.rows import row_from_json
from ...storage.version import FORMAT_VERSION

_OLDEST_REDIS = (6, 2)  # the first with XAUTOCLAIM
_QUEUE_LAYOUT = 2
_ROWS_AT_ONCE = 500
_BUSY_PATIENCE, AWAY_PATIENCE = 120.0, 30.0


class Job:
    """`run` is for the event loop. The rest blocks, and is for before and after the crawl."""

    def __init__(self, redis_url: str, name: str, patience: float = 0.0) -> None:
        redis = optional_library("redis", "redis", "A shared job")
        self.name = name
        self._prefix = f"sitecensus:{name}:"
        self._patience = patience
        self._failures, self._absences = redis.RedisError, (
            redis.ConnectionError,
            redis.TimeoutError,
        )
        timeouts = {"socket_connect_timeout": 5, "socket_timeout": _BUSY_PATIENCE}
        try:
            self._place = urlsplit(redis_url).netloc.rpartition("@")[2] or urlsplit(redis_url).path
            self._redis: Any = redis.Redis.from_url(redis_url, **timeouts)
            on_loop = optional_library("redis.asyncio", "redis", "A shared job").Redis
            self._redis_on_loop = on_loop.from_url(redis_url, **timeouts)
        except ValueError:
            raise UserError("REDIS_URL must have the form redis://host:port/database.") from None
        version = str(self._command("INFO", "server")["redis_version"])
        if tuple(map(int, version.split(".")[:2])) < _OLDEST_REDIS:
            raise UserError(f"Redis at {self._place} is {version}; 6.2 or later is needed.")
        source = pkgutil.get_data(__package__, "job.lua") or b""
        self._script = self._redis_on_loop.register_script(source)

    def join(self, ours: Record, has_feed: bool) -> Record:
        """Returns the first worker's record. Raises UserError if this one does not fit it."""
        written = orjson.dumps({**ours, "queue_layout": _QUEUE_LAYOUT})
        self._command("HSETNX", self._prefix + "state", "record", written)
        theirs = self.record()
        if changes := differences(ours["arguments"], theirs["arguments"]):
            raise UserError(f"The job {self.name} was started with other arguments: {changes}.")
        if theirs["needs_auth"] and not ours["needs_auth"]:
            raise UserError(f"The job {self.name} was started with auth. Every worker needs it.")
        if theirs["finished"] and (has_feed or not self._ended_since_start()):
            raise UserError(
                f"The job {self.name} is already finished. `collect` writes its rows."
                " For a new crawl, name another job or delete this one's keys."
            )
        if theirs["finished"]:
            raise NothingToDo(f"The other workers have just finished the job {self.name}.")
        if theirs.get("queue_layout") != _QUEUE_LAYOUT:
            raise UserError(f"Another release began the job {self.name}, and must finish it.")
        return theirs

    def record(self) -> Record:
        """The crawl as it stands, in the form of crawl.json."""
        state = {
            name.decode(): value
            for name, value in self._command("HGETALL", self._prefix + "state").items()
        }
        if "record" not in state:
            raise UserError(f"Redis at {self._place} has no job named {self.name}.")
        record: Record = orjson.loads(state["record"])
        if record["format_version"] > FORMAT_VERSION:
            raise UserError(f"The job {self.name} belongs to a later Sitecensus.")
        by_depth = self._command("EXISTS", self._prefix + "too_deep")
        traps = sorted(each.decode() for each in self._command("SMEMBERS", self._prefix + "traps"))
        return {
            **record,
            "finished": "seeded" in state and not int(state.get("open", 0)),
            "limited_by": ["depth"] * by_depth + ["max_pages"] * ("cut_by_max_pages" in state),
            "traps": traps,
            "counts": {name: int(state.get(name, 0)) for name in (*OUTCOMES, "pages")},
        }

    def rows(self) -> Iterator[Row]:
        start = 0
        while batch := self._command(
            "LRANGE", self._prefix + "rows", start, start + _ROWS_AT_ONCE - 1
        ):
            start += len(batch)
            yield from (row_from_json(zlib.decompress(packed)) for packed in batch)

    async def run(self, action: str, rows: Sequence[bytes] = (), **values: Any) -> Any:
        """Every action can be repeated without harm, so it is sent again if Redis was away."""
        arguments, began = [self._prefix, action, orjson.dumps(values), *rows], time.monotonic()
        while True:
            try:
                return await self._script(args=arguments)
            except (self._failures, OSError) as error:
                self._give_up_unless_passing(error, began, self._patience)
            await asyncio.sleep(0.1)

    async def disconnect(self) -> None:
        await self._redis_on_loop.connection_pool.disconnect()

    def _ended_since_start(self) -> bool:
        seconds, microseconds = self._command("TIME")
        ended_ms = int(self._command("HGET", self._prefix + "state", "ended_ms") or 0)
        return bool(seconds + microseconds / 1e6 - ended_ms / 1000 < time.monotonic() - STARTED_AT)

    def _command(self, *words: Any) -> Any:
        began = time.monotonic()
        while True:
            try:
                return self._redis.execute_command(*words)
            except self._failures as error:
                self._give_up_unless_passing(error, began, 0)
            time.sleep(0.1)

    def _give_up_unless_passing(self, error: Exception, began: float, patience: float) -> None:
        """Redis answers BUSY while another worker's script queues a great many URLs."""
        is_away = isinstance(error, (*self._absences, OSError))
        allowed = _BUSY_PATIENCE if str(error).startswith("BUSY ") else patience * is_away
        if time.monotonic() - began >= allowed:
            raise UserError(f"Redis at {self._place} cannot be used: {error}") from None
