"""The frontier of a crawl in one process.

Fetching runs ahead freely, so a slow page holds up no other. A row is let out only when no
unfinished page is nearer the start, because until then a shorter way to it may still turn up.
"""
import asyncio
from collections import Counter, defaultdict, deque
from typing import Any, Callable, Iterable, Iterator

from ...items import Row
from ...visits import UNLINKED, Distance, Kind, Stage, Visit
from ...web.http.verdict import redirect_target
from ..router import Router
from ..traps import Traps
from .spool import Spool


class LocalFrontier:
    def __init__(
        self, router: Router, max_pages: int | None, send: Callable[[Visit], None]
    ) -> None:
        self._router = router
        self._pages_left = max_pages
        self._send = send
        self._traps = Traps()
        self._finished: set[str] = set()
        self._open: dict[str, Visit] = {}
        self._leading: Counter[Distance] = Counter()  # open visits that can lead to more
        self._waiting: defaultdict[tuple[Stage, Distance], dict[str, Visit]] = defaultdict(dict)
        self._held: defaultdict[Distance, list[Visit]] = defaultdict(list)
        self._spool = Spool()
        self._maybe_traps: set[str] = set()  # their links wait until they are let out
        # Until every start URL has answered, a link that seems to lead outside may not. Such links
        # are passed over, and the pages that hold them are read again once the scope is known.
        self._unanswered_starts = set(router.starts if router.starts_may_redirect else ())
        self._early_visits: list[Visit] = []
        self._early_rows = Spool()
        self._is_empty = asyncio.Event()
        self._restoring = False
        self._cut_by_max_pages = False

    def __len__(self) -> int:
        return len(self._open) + sum(map(len, self._waiting.values()))

    async def start(self, earlier_rows: Iterable[Row], waiting_rows: Iterable[Row]) -> None:
        self._restoring = True
        self._offer(self._router.seeds())
        self._advance()
        for row in earlier_rows:
            visit = self._open.get(row.url) or self._admit(_visit_behind(row))
            self._follow(visit, row)
            self._close(visit, row)
        for row in waiting_rows:
            if claimed := self.claim(row.url):
                self.finish(claimed, row)
        self._restoring = False
        for visit in self._open.values():
            if not visit.started:
                self._send(visit)

    async def emptied(self) -> None:
        while self._open:
            self._is_empty.clear()
            await self._is_empty.wait()

    def claim(self, url: str) -> Visit | None:
        visit = self._open.get(url)
        if visit is None or visit.started or not visit.is_page:
            return None
        visit.started = True
        return visit

    def add_row(self, row: Row) -> None:
        if row.url not in self._open and row.url not in self._finished:
            self.finish(self._admit(Visit(row.url, Kind.STATUS, started=True)), row)

    def finish(self, visit: Visit, row: Row) -> None:
        self._follow(visit, row)
        self._spool.put(row)
        self._held[visit.distance].append(visit)

    def ready_rows(self, even_uncertain: bool = False) -> Iterator[Row]:
        while self._held:
            distance = min(self._held)
            if not even_uncertain and distance > min(self._leading, default=distance):
                break
            visits = self._held[distance]
            visit = visits.pop()
            if not visits:
                del self._held[distance]
            if visit.distance == distance:  # else it has moved up, and is listed there too
                row = self._spool.pop(visit.url)
                row.depth, row.referrer = distance.depth, visit.referrer
                self._close(visit, row)
                yield row

    def waiting_rows(self) -> Iterable[Row]:
        return (row for row in self._spool if self._open[row.url].is_page)

    def acknowledge(self, url: str) -> None:
        """A resumed crawl goes by the stored rows, so nothing need be noted here."""

    async def close(self) -> dict[str, Any]:
        by_depth = any(url not in self._finished for url in self._router.too_deep)
        return {
            "limited_by": ["depth"] * by_depth + ["max_pages"] * self._cut_by_max_pages,
            "traps": self._traps.patterns(self._finished),
        }

    def _follow(self, visit: Visit, row: Row) -> None:
        if self._traps.observe(visit, row):
            self._maybe_traps.add(row.url)
        if row.url in self._unanswered_starts:
            self._unanswered_starts.remove(row.url)
            if target := redirect_target(row):
                self._router.add_start_target(target)
            if not self._unanswered_starts:
                for earlier in self._early_visits:
                    self._offer(self._visits_from(earlier, self._early_rows.pop(earlier.url)))
                self._early_visits.clear()
        if self._unanswered_starts:
            self._early_visits.append(visit)
            self._early_rows.put(row)
        self._offer(self._visits_from(visit, row))

    def _visits_from(self, visit: Visit, row: Row) -> Iterable[Visit]:
        if row.url in self._maybe_traps:
            return ()
        return self._router.visits_from(visit, row, self._finished)

    def _offer(self, visits: Iterable[Visit]) -> None:
        offers = deque(visits)
        while offers:
            visit = offers.popleft()
            known = self._open.get(visit.url)
            if known is None:
                if visit.url in self._finished:
                    continue
                if visit.stage is not Stage.NOW:
                    self._keep_waiting(visit)
                elif visit.is_page or not self._unanswered_starts:
                    self._admit(visit)
            elif visit.is_nearer_than(known) and visit.turn <= known.turn:
                known.referrer = visit.referrer
                if visit.distance < known.distance:
                    offers.extend(self._move_up(known, visit.distance))

    def _keep_waiting(self, visit: Visit) -> None:
        waiting = self._waiting[visit.turn]
        if visit.url not in waiting or visit.is_nearer_than(waiting[visit.url]):
            waiting[visit.url] = visit

    def _admit(self, visit: Visit) -> Visit:
        self._open[visit.url] = visit
        self._count(visit, +1)
        if self._pages_left and visit.is_page:
            self._pages_left -= 1
        if not self._restoring:
            self._send(visit)
        return visit

    def _move_up(self, visit: Visit, distance: Distance) -> Iterable[Visit]:
        """Records a shorter way, and returns what that brings nearer in turn."""
        self._count(visit, -1)
        visit.distance = distance
        self._count(visit, +1)
        if visit.url in self._spool:
            self._held[distance].append(visit)
            return self._visits_from(visit, self._spool.get(visit.url))
        if not visit.started and not self._restoring:
            self._send(visit)
        return ()

    def _close(self, visit: Visit, row: Row) -> None:
        if row.url in self._maybe_traps:
            self._maybe_traps.remove(row.url)
            self._offer(self._traps.without_traps(visit, row, self._visits_from(visit, row)))
        del self._open[visit.url]
        self._count(visit, -1)
        self._finished.add(visit.url)
        self._advance()
        if not self._open:
            self._is_empty.set()

    def _count(self, visit: Visit, change: int) -> None:
        if visit.leads_on:
            self._leading[visit.distance] += change
            if not self._leading[visit.distance]:
                del self._leading[visit.distance]

    def _advance(self) -> None:
        while self._waiting and not self._leading:
            turn = min(self._waiting)
            if turn[0] is Stage.DETOUR and self._open:
                return
            for url, visit in sorted(self._waiting.pop(turn).items()):
                if url in self._finished or url in self._open:
                    continue
                if visit.is_page and self._pages_left == 0:
                    self._cut_by_max_pages = True
                else:
                    self._admit(visit)


def _visit_behind(row: Row) -> Visit:
    """For a row that nothing leads to any more, as after a sitemap changed."""
    distance = UNLINKED if row.depth is None else Distance(clicks=row.depth)
    if row.is_page:
        return Visit(row.url, Kind.PAGE, distance, row.referrer)
    return Visit(row.url, Kind.STATUS, distance, row.referrer, Stage.ASSETS)
