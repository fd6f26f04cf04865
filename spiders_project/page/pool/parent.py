"""Sends pure functions to worker processes.

The standard library's pools cannot end one stuck task, and their workers outlive a killed parent.
"""
import asyncio
import pickle
import signal
from collections import deque
from contextlib import suppress
from functools import lru_cache
from operator import attrgetter
from typing import Any, Callable, Hashable, TypeVar, cast

from ...errors import UserError
from ...items import Fault, FaultError
from .processes import parser_process, usable_cores
from .wire import LENGTH, SIZES, TOO_BIG

Result = TypeVar("Result")
_Message = tuple[bytes, bytes]  # what to do, and to which values
_Job = tuple[_Message, "asyncio.Future[Any]"]

MOST_WORKERS = 4  # one crawl process cannot keep more busy
_BUSY_BYTES, _SWAMPED_BYTES, _HUGE_BYTES = 64 * 1024, 1024**2, 2 * 1024**2
_OVERHEAD_BYTES = 4096  # the least page takes as long as so many more bytes would
_CRASHES = (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT)  # as when memory runs out in C code
_MOST_DEATHS = 5
_LONG_STREAK = 30
_TOO_SLOW = Fault("too-nested", "The page's markup takes too long to parse.")
_LOAD = attrgetter("load")
_pickled = lru_cache(maxsize=32)(pickle.dumps)


class Pool:
    def __init__(self) -> None:
        self._most = min(usable_cores(), MOST_WORKERS)
        self._workers = [_Worker()]
        self._busy_streak = 0

    @property
    def is_swamped(self) -> bool:
        is_full = len(self._workers) == self._most
        return is_full and min(map(_LOAD, self._workers)) > _SWAMPED_BYTES

    async def run(
        self, function: Callable[..., Result], *values: Any, **options: Hashable
    ) -> Result:
        """Raises FaultError if the function does, or if it passes the limits.

        The options are what many calls share, and so are pickled once.
        """
        task, data = _pickled((function, *options.items())), pickle.dumps(values)
        # A tree takes twenty times its page's size, and a process keeps that memory.
        worker = self._workers[0] if len(data) > _HUGE_BYTES else self._least_busy()
        result = await worker.submit((SIZES.pack(len(task), len(data)) + task, data))
        if isinstance(result, Fault):
            raise FaultError(*result)
        if isinstance(result, UserError):
            raise result
        return cast(Result, result)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def _least_busy(self) -> "_Worker":
        worker = min(self._workers, key=_LOAD)
        self._busy_streak = self._busy_streak + 1 if worker.load > _BUSY_BYTES else 0
        # A passing stall is not worth another process's memory.
        is_behind = self._busy_streak > _LONG_STREAK or worker.load > _SWAMPED_BYTES // 2
        if is_behind and len(self._workers) < self._most:
            with suppress(OSError):  # those that there are will do
                self._workers.append(worker := _Worker())
        return worker


def _weight(message: _Message) -> int:
    return len(message[1]) + _OVERHEAD_BYTES


class _Worker:
    """One process, replaced if it dies, and the jobs that it has yet to answer."""

    def __init__(self) -> None:
        self.jobs: deque[_Job] = deque()
        self.load = 0
        self._deaths = 0  # since the last answer
        self._failure: UserError | None = None
        self._writer: Any = None
        self._process, self._socket = parser_process()
        self._task = asyncio.get_event_loop().create_task(self._serve_or_fail())

    def submit(self, message: _Message) -> "asyncio.Future[Any]":
        future = self._task.get_loop().create_future()
        self.jobs.append((message, future))
        self.load += _weight(message)
        if self._failure:
            self._answer(self._failure)
        if self._writer and not self._writer.is_closing():
            self._writer.writelines(message)
        return future

    def close(self) -> None:
        self._task.cancel()
        self._process.kill()
        self._process.wait()

    async def _serve_or_fail(self) -> None:
        try:
            await self._serve()
        except (OSError, UserError) as error:
            self._failure = UserError(f"Pages cannot be parsed on this machine. {error}")
            while self.jobs:
                self._answer(self._failure)

    async def _serve(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            results = _Results(self._answer)
            writer: Any = (await loop.create_unix_connection(lambda: results, sock=self._socket))[0]
            writer.writelines([part for message, _ in self.jobs for part in message])
            self._writer = writer
            await results.ended
            self._writer = None
            self._blame_first_job(self._process.wait())
            self._process, self._socket = parser_process()

    def _blame_first_job(self, exit_status: int) -> None:
        """A page is at fault only if it ran out of time, or crashes one process after another."""
        self._deaths += 1
        if self.jobs and -exit_status == signal.SIGPROF:
            self._answer(_TOO_SLOW)
        elif self.jobs and self._deaths > 1 and -exit_status in _CRASHES:
            self._answer(TOO_BIG)
        elif self._deaths > _MOST_DEATHS:
            raise UserError(f"The parser's process keeps ending, with status {exit_status}.")

    def _answer(self, result: Any) -> None:
        message, future = self.jobs.popleft()
        self._deaths = 0
        self.load -= _weight(message)
        if not future.done():
            future.set_result(result)


class _Results(asyncio.Protocol):
    def __init__(self, answer: Callable[[Any], None]) -> None:
        self.ended: asyncio.Future[None] = asyncio.Future()
        self._answer = answer
        self._unread = bytearray()

    def data_received(self, data: bytes) -> None:
        unread = self._unread
        unread += data
        while len(unread) >= LENGTH.size:
            end = LENGTH.size + LENGTH.unpack_from(unread)[0]
            if len(unread) < end:
                break
            self._answer(pickle.loads(memoryview(unread)[LENGTH.size : end]))
            del unread[:end]

    def connection_lost(self, error: Exception | None) -> None:
        if not self.ended.done():
            self.ended.set_result(None)
