"""A crawl that workers share through Redis. job.lua lists the keys."""
import math
import pkgutil
import time
import zlib
from typing import Any, Callable, Iterator
from urllib.parse import urlsplit

import orjson

from ...errors import UserError
from ...items import OUTCOMES, Row
from ...storage.folder import FORMAT_VERSION, Record
from ...storage.rows import row_from_json

_OLDEST_REDIS = (6, 2)  # the first with XAUTOCLAIM
_ROWS_AT_ONCE = 500
_PATIENCE_SECONDS = 120


class Job:
    def __init__(self, redis_url: str, name: str) -> None:
        try:
            import redis
        except ImportError:
            raise UserError('A shared job needs the redis extra: pip install ".[redis]"') from None
        self.name = name
        self._prefix = f"sitecensus:{name}:"
        self._failures = redis.RedisError
        try:
            self._place = urlsplit(redis_url).netloc.rpartition("@")[2] or urlsplit(redis_url).path
            self._redis: Any = redis.Redis.from_url(
                redis_url, socket_connect_timeout=5, socket_timeout=_PATIENCE_SECONDS
            )
        except ValueError:
            raise UserError("REDIS_URL must have the form redis://host:port/database.") from None
        version = str(self._command("INFO", "server")["redis_version"])
        if tuple(map(int, version.split(".")[:2])) < _OLDEST_REDIS:
            raise UserError(f"Redis at {self._place} is {version}; 6.2 or later is needed.")
        self._script = self._redis.register_script(pkgutil.get_data(__package__, "job.lua"))

    def register(self, record: Record) -> Record:
        """Returns the record of whichever worker came first."""
        self._command("HSETNX", self._prefix + "state", "record", orjson.dumps(record))
        return self.record()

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
        return {
            **record,
            "finished": "seeded" in state and not int(state.get("open", 0)),
            "limited_by": ["depth"] * by_depth + ["max_pages"] * ("cut_by_max_pages" in state),
            "counts": {name: int(state.get(name, 0)) for name in (*OUTCOMES, "pages")},
        }

    def run(self, action: str, row: bytes = b"", **values: Any) -> Any:
        packed = zlib.compress(row, 1) if row else b""
        arguments = [self._prefix, action, orjson.dumps(values), packed]
        return self._ask(lambda: self._script(args=arguments))

    def take_turn(self, host: str, gap: float) -> float:
        return int(self.run("turn", host=host, ms=math.ceil(gap * 1000), pause=False)) / 1000

    def pause(self, host: str, seconds: float) -> None:
        self.run("turn", host=host, ms=math.ceil(seconds * 1000), pause=True)

    def rows(self) -> Iterator[Row]:
        start = 0
        while batch := self._command(
            "LRANGE", self._prefix + "rows", start, start + _ROWS_AT_ONCE - 1
        ):
            start += len(batch)
            yield from (row_from_json(zlib.decompress(packed)) for packed in batch)

    def _command(self, *words: Any) -> Any:
        return self._ask(lambda: self._redis.execute_command(*words))

    def _ask(self, call: Callable[[], Any]) -> Any:
        """Redis answers BUSY while another worker's script queues a great many URLs."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                return call()
            except self._failures as error:
                if not str(error).startswith("BUSY ") or time.monotonic() > deadline:
                    raise UserError(f"Redis at {self._place} cannot be used: {error}") from None
            time.sleep(0.1)
