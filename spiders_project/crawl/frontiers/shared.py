"""The frontier of a crawl that workers share. Redis Streams hand out the visits.

A visit stays in its stream until its row is stored. A worker renews its leases while it lives;
any other takes over the visits whose leases run out.
"""
import time
from collections import Counter
from dataclasses import fields
from typing import Any, Callable, Iterable, Iterator
from uuid import uuid4

import orjson

from ...items import Row
from ...storage.rows import json_line
from ...storage.tally import counters_of
from ...web.http.verdict import landing_of
from ...web.urls import host_name
from ..router import Router
from ..visit import DETOUR, Visit
from .job import Job

_VISIT_FIELDS = [field.name for field in fields(Visit)]
_PER_OUTSIDE_HOST = 4
_MOST_LEASES = 200
_MOST_REMEMBERED = 200_000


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
        self._job = job
        self._router = router
        self._max_pages = max_pages
        self._send = send
        self._lease_ms = round(lease_seconds * 1000)
        self._per_host = per_host + per_host // 2  # enough to stay busy, too few to hoard
        self._worker = uuid4().hex
        self._leases: dict[str, dict[str, str]] = {}
        self._site_hosts = set(map(host_name, router.starts))
        # The lowest stage at which each URL went to Redis, as a page and as a check.
        self._offered: dict[tuple[str, bool], int] = {}
        self._fetched: dict[str, Visit] = {}
        self._ready: list[Row] = []
        self._renewed_at = time.monotonic()
        self._limited_by: list[str] = []
        self._open = 0
        self._due = False

    def __len__(self) -> int:
        return self._open

    def start(self, earlier_rows: Iterable[Row]) -> None:
        visits = self._unoffered(self._router.seeds())
        self._job.run("seed", visits=visits, max_pages=self._max_pages or "", last_stage=DETOUR)
        self.poll()

    def poll(self) -> None:
        """Looks for work that others have added or left, and shows that this worker lives."""
        if (time.monotonic() - self._renewed_at) * 1000 > self._lease_ms / 4:
            self._renewed_at = time.monotonic()
            self._renew(idle_ms=0)
        self._due = True
        self.refill()

    def limited_by(self) -> list[str]:
        return self._limited_by

    def leave(self) -> dict[str, int]:
        """Lets the others have this worker's visits at once. Returns the whole job's counts."""
        self._renew(idle_ms=1000 * self._lease_ms)
        record = self._job.record()
        self._limited_by = record["limited_by"]
        return dict(record["counts"])

    def refill(self) -> None:
        if not self._due:
            return
        self._due = False
        held = Counter(lease["host"] for lease in self._leases.values())
        wanted = {host: _PER_OUTSIDE_HOST - count for host, count in held.items()}
        wanted.update({host: self._per_host - held[host] for host in self._site_hosts})
        taken, self._open, landings = self._job.run(
            "take",
            worker=self._worker,
            lease_ms=self._lease_ms,
            wanted=wanted,
            per_new_host=_PER_OUTSIDE_HOST,
            room=max(0, _MOST_LEASES - len(self._leases)),
        )
        for landing in landings:
            self._router.add_landing(landing.decode())
        for entry_id, written in taken:
            values = orjson.loads(written)
            host, visit = values.pop("host"), Visit(**values)
            if visit.is_page:
                self._site_hosts.add(host)
            if visit.url not in self._leases:
                self._leases[visit.url] = {"host": host, "id": entry_id.decode()}
                self._send(visit)

    def claim(self, url: str) -> Visit | None:
        """Another worker may hold the page, so a redirect's target is fetched in its own turn."""
        return None

    def add_row(self, row: Row) -> None:
        if row.url not in self._leases:
            self.finish(Visit(row.url, is_page=False), row)

    def finish(self, visit: Visit, row: Row) -> None:
        row.depth, row.referrer = visit.depth, visit.referrer
        row.internal = self._router.scope.is_internal(row.url)
        self._fetched[row.url] = visit
        self._ready.append(row)

    def settled_rows(self) -> Iterator[Row]:
        while self._ready:
            yield self._ready.pop()

    def add(self, row: Row) -> bool:
        """Stores a row together with all that it leads to. False if another worker came first."""
        visit = self._fetched.pop(row.url)
        landing = landing_of(row) if row.url in self._router.starts else None
        if landing:
            self._router.add_landing(landing)
        visits = self._unoffered(self._router.visits_from(visit, row, ()))
        too_deep, self._router.too_deep = list(self._router.too_deep), set()
        self._due = True
        stored = self._job.run(
            "finish",
            json_line(row),
            url=row.url,
            is_page=visit.is_page,
            lease=self._leases.pop(row.url, None),
            landing=landing,
            visits=visits,
            counters=counters_of(row),
            too_deep=too_deep,
        )
        if not stored:
            self._offered.clear()  # this row's links were not offered after all
        return bool(stored)

    def _renew(self, idle_ms: int) -> None:
        leases = list(self._leases.values())
        self._job.run("renew", worker=self._worker, leases=leases, idle_ms=idle_ms)

    def _unoffered(self, visits: Iterable[Visit]) -> list[dict[str, Any]]:
        if len(self._offered) > _MOST_REMEMBERED:
            self._offered.clear()
        new = []
        for visit in visits:
            key = visit.url, visit.is_page
            if visit.stage < self._offered.get(key, visit.stage + 1):
                self._offered[key] = visit.stage
                values = {name: getattr(visit, name) for name in _VISIT_FIELDS}
                new.append({**values, "host": host_name(visit.url)})
        return new
