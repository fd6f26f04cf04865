"""The frontier of a crawl that workers share. Redis Streams hand out the visits.

A visit stays in its stream until it is acknowledged. A worker renews its leases while it lives;
any other takes over the visits whose leases run out. All that a worker has to say and to ask
goes in one call at a time, so the crawl never waits for Redis.
"""
import asyncio
import time
import zlib
from collections import Counter
from typing import Any, Callable, Iterable, Iterator
from uuid import uuid4

import orjson
from scrapy.settings import Settings

from ...arguments import Arguments
from ...errors import UserError
from ...items import Row
from ...storage.folder import Record
from ...storage.rows import json_line
from ...storage.tally import counters_of
from ...visits import Distance, Kind, Stage, Visit
from ...web.http.verdict import redirect_target
from ...web.urls import host_name
from ..hosts.turns import Turns
from ..router import Router
from ..traps import Traps
from .job import AWAY_PATIENCE, Job

_POLL_SECONDS = 0.05
_PER_OUTSIDE_HOST = 4
_MOST_LEASES = 200
_MOST_REMEMBERED = 200_000


class SharedTurns(Turns):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job
        self.unshared_pauses: dict[str, float] = {}  # in milliseconds

    async def take(self, host: str, gap: float) -> float:
        if (wait := self.closed_for(host)) or not gap:
            return wait
        return int(await self._job.run("turn", host=host, ms=max(1, round(gap * 1000)))) / 1000

    def pause(self, host: str, seconds: float) -> None:
        super().pause(host, seconds)
        self.unshared_pauses[host] = round(seconds * 1000)


class SharedFrontier:
    def __init__(
        self,
        job: Job,
        router: Router,
        max_pages: int | None,
        send: Callable[[Visit], None],
        lease_seconds: float,
        per_host: int,
    ) -> None:
        self.turns = SharedTurns(job)
        self._job, self._router, self._traps = job, router, Traps()
        self._max_pages = max_pages
        self._send = send
        self._lease_ms = round(lease_seconds * 1000)
        self._per_host = per_host + per_host // 2  # enough to stay busy, too few to hoard
        self._worker = uuid4().hex
        self._leases: dict[str, dict[str, str]] = {}
        self._site_hosts = set(map(host_name, router.starts))
        self._queued: set[str] = set()  # URLs that Redis is known to have for good
        self._offered: dict[tuple[str, Kind], tuple[Stage, Distance]] = {}  # those that wait there
        self._ready: list[Row] = []
        self._finished: dict[str, dict[str, Any]] = {}  # until they are acknowledged
        self._unsent: list[tuple[dict[str, Any], bytes, asyncio.Future[bool] | None]] = []
        self._news = asyncio.Event()
        self._exchanging: asyncio.Future[None] | None = None
        self._is_leaving = False
        self._renewed_at = time.monotonic()
        self._open = 0

    def __len__(self) -> int:
        return self._open

    async def start(self, earlier_rows: Iterable[Row], waiting_rows: Iterable[Row]) -> None:
        seeds = self._unoffered(self._router.seeds())
        await self._job.run("seed", visits=seeds, max_pages=self._max_pages or "")
        self._exchanging = asyncio.ensure_future(self._exchange_until_done())

    async def emptied(self) -> None:
        assert self._exchanging is not None
        await asyncio.shield(self._exchanging)  # rows are still stored while the crawl stops

    def claim(self, url: str) -> Visit | None:
        """Another worker may hold the page, so a redirect's target is fetched in its own turn."""
        return None

    def add_row(self, row: Row) -> None:
        if row.url not in self._leases:
            self.finish(Visit(row.url, Kind.STATUS), row)

    def finish(self, visit: Visit, row: Row) -> None:
        row.depth, row.referrer = visit.distance.depth, visit.referrer
        router = self._router
        target = redirect_target(row) if row.url in router.starts else None
        if target:
            router.add_start_target(target)
        visits: Iterable[Visit] = router.visits_from(visit, row, self._queued)
        if self._traps.observe(visit, row):
            visits = self._traps.without_traps(visit, row, visits)
        self._finished[row.url] = {
            "url": row.url,
            "leads_on": visit.leads_on,
            "start_target": target,
            "visits": self._unoffered(visits),
            "too_deep": list(router.too_deep),
            "counters": [],
        }
        router.too_deep.clear()
        self._ready.append(row)

    def ready_rows(self, even_uncertain: bool = False) -> Iterator[Row]:
        while self._ready:
            yield self._ready.pop()

    def waiting_rows(self) -> Iterable[Row]:
        return ()

    def store(self, row: Row) -> "asyncio.Future[bool]":
        """Stores a row together with all that it leads to. False if another worker came first."""
        stored: asyncio.Future[bool] = asyncio.Future()
        if row.url in self._finished and not self._has_failed:
            self._finished[row.url]["counters"] = counters_of(row)
            self._acknowledge(row.url, zlib.compress(json_line(row), 1), stored)
        else:
            stored.set_result(False)
        return stored

    def acknowledge(self, url: str) -> None:
        if url in self._finished:  # a pipeline dropped it, and its links are still to be followed
            self._acknowledge(url, b"", None)

    async def close(self) -> dict[str, Any]:
        """Lets the others have this worker's visits at once."""
        self._is_leaving = True
        self._news.set()
        try:
            if self._exchanging:
                await self._exchanging
                leases, traps = list(self._leases.values()), self._traps.patterns(self._queued)
                await self._job.run("leave", worker=self._worker, leases=leases, traps=traps)
        finally:
            await self._job.disconnect()
        record = self._job.record()
        return {name: record[name] for name in ("limited_by", "traps", "counts")}

    @property
    def _has_failed(self) -> bool:
        task = self._exchanging
        return task is not None and task.done() and task.exception() is not None

    def _acknowledge(self, url: str, row: bytes, stored: "asyncio.Future[bool] | None") -> None:
        entry = {**self._finished.pop(url), "lease": self._leases.pop(url, None)}
        self._unsent.append((entry, row, stored))
        self._news.set()
        if self._exchanging and self._exchanging.done() and not self._has_failed:
            self._exchanging = asyncio.ensure_future(self._exchange_until_done())

    async def _exchange_until_done(self) -> None:
        while True:
            self._news.clear()
            batch, self._unsent = self._unsent, []
            try:
                answers = await self._exchange(batch)
            except UserError:
                for _, _, stored in batch + self._unsent:
                    if stored:
                        stored.set_result(False)
                raise
            for (_, _, stored), answer in zip(batch, answers):
                if stored:
                    stored.set_result(bool(answer))
            if not self._unsent and (self._is_leaving or not self._open):
                return
            timer = asyncio.get_event_loop().call_later(_POLL_SECONDS, self._news.set)
            await self._news.wait()
            timer.cancel()

    async def _exchange(self, batch: list[tuple[dict[str, Any], bytes, Any]]) -> list[int]:
        is_due = (time.monotonic() - self._renewed_at) * 1000 > self._lease_ms / 4
        if is_due:
            self._renewed_at = time.monotonic()
        held = Counter(lease["host"] for lease in self._leases.values())
        wanted = {host: _PER_OUTSIDE_HOST - count for host, count in held.items()}
        # What was finished during the last call will be needed again during this one and the next.
        ahead = self._per_host + 2 * len(batch)
        wanted.update({host: ahead - held[host] for host in self._site_hosts})
        pauses, self.turns.unshared_pauses = self.turns.unshared_pauses, {}
        stored, taken, self._open, targets, paused = await self._job.run(
            "exchange",
            [row for _, row, _ in batch],
            worker=self._worker,
            finished=[entry for entry, _, _ in batch],
            leases=list(self._leases.values()) if is_due else [],
            lease_ms=self._lease_ms,
            wanted={} if self._is_leaving else wanted,
            per_new_host=_PER_OUTSIDE_HOST,
            room=0 if self._is_leaving else max(0, _MOST_LEASES - len(self._leases)),
            pauses=pauses,
        )
        for host, milliseconds in paused:
            self.turns.close(host.decode(), milliseconds / 1000)
        for target in targets:
            self._router.add_start_target(target.decode())
        for entry_id, written in taken:
            self._take(entry_id.decode(), orjson.loads(written))
        return list(stored)

    def _take(self, entry_id: str, written: dict[str, Any]) -> None:
        url, host, distance = written["url"], written["host"], Distance(*written["distance"])
        visit = Visit(url, Kind(written["kind"]), distance, written["referrer"])
        if visit.is_page:
            self._site_hosts.add(host)
        if url not in self._leases:
            self._leases[url] = {"host": host, "id": entry_id}
            self._queued.add(url)
            self._send(visit)

    def _unoffered(self, visits: Iterable[Visit]) -> list[dict[str, Any]]:
        if len(self._offered) + len(self._queued) > _MOST_REMEMBERED:
            self._offered.clear()
            self._queued.clear()
        new = []
        for visit in visits:
            key, turn = (visit.url, visit.kind), visit.turn
            if visit.stage is Stage.NOW:
                self._queued.add(visit.url)
            elif key in self._offered and self._offered[key] <= turn:
                continue
            else:
                self._offered[key] = turn
            stage, (unlinked, clicks, redirected) = turn
            new.append(
                {
                    "url": visit.url,
                    "host": host_name(visit.url),
                    "kind": visit.kind,
                    "distance": tuple(visit.distance),
                    "referrer": visit.referrer,
                    "is_page": visit.is_page,
                    "leads_on": visit.leads_on,
                    # Empty for now. Otherwise its bytes sort as the turns do.
                    "turn": f"{stage:d}:{unlinked:d}:{clicks:09}:{redirected:d}" if stage else "",
                    "waits_for_all": stage is Stage.DETOUR,
                }
            )
        return new


def join_job(
    arguments: Arguments,
    settings: Settings,
    record: Record,
    router: Router,
    send: Callable[[Visit], None],
) -> tuple[Job, SharedFrontier]:
    if not (arguments.job and settings["REDIS_URL"]):
        raise UserError("The argument job and the setting REDIS_URL go together: give both.")
    if arguments.out or arguments.archive or arguments.resume:
        raise UserError(
            "The argument job cannot go with out, archive or resume: the rows stay in Redis,"
            " a worker carries on where others stopped, and `scrapy collect` writes the folder."
        )
    patience = min(AWAY_PATIENCE, settings.getfloat("HOST_PATIENCE"))
    job = Job(settings["REDIS_URL"], arguments.job, patience)
    job.join(record, has_feed=bool(settings["FEEDS"]))
    lease_seconds = max(settings.getfloat("DOWNLOAD_TIMEOUT"), 1)
    per_host = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
    return job, SharedFrontier(job, router, arguments.max_pages, send, lease_seconds, per_host)
