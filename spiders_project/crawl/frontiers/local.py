"""The frontier of a crawl in one process.

Fetching runs ahead freely, so a slow page holds up no other. A row is let out only when no
unfinished page is nearer the start, because until then a shorter way to it may still turn up.
"""
from collections import Counter, defaultdict, deque
from typing import Callable, Iterable, Iterator

from ...items import Row
from ...web.http.verdict import landing_of
from ..router import Router
from ..visit import ASSETS, CLICK, DETOUR, NOW, UNLINKED, Visit
from .spool import Spool


class LocalFrontier:
    def __init__(
        self, router: Router, max_pages: int | None, send: Callable[[Visit], None]
    ) -> None:
        self._router = router
        self._pages_left = max_pages
        self._send = send
        self._finished: set[str] = set()
        self._open: dict[str, Visit] = {}
        self._open_pages: Counter[int] = Counter()  # by level
        self._waiting: defaultdict[int, dict[str, Visit]] = defaultdict(dict)  # by stage
        self._held: defaultdict[int, list[Visit]] = defaultdict(list)  # by level
        self._spool = Spool()
        self._unlanded = set(router.starts)
        # Until every start URL has landed, a link that seems to lead outside may not. Such links
        # are passed over, and the pages that hold them are read again once the scope is known.
        self._before_landing: list[Visit] = []
        self._early_rows = Spool()
        self.holds_rows = True
        self._restoring = False
        self._cut_by_max_pages = False

    def __len__(self) -> int:
        return len(self._open) + sum(map(len, self._waiting.values()))

    def start(self, earlier_rows: Iterable[Row]) -> None:
        """Takes on the seeds, and then whatever an earlier run's rows left to do."""
        self._restoring = True
        self._offer(self._router.seeds())
        self._advance()
        for row in earlier_rows:
            visit = self._open.get(row.url) or self._admit(self._recall(row))
            self._expand(visit, row)
            self._close(visit)
            self._advance()
        self._restoring = False
        for visit in self._open.values():
            self._send(visit)

    def limited_by(self) -> list[str]:
        by_depth = any(url not in self._finished for url in self._router.too_deep)
        return ["depth"] * by_depth + ["max_pages"] * self._cut_by_max_pages

    def claim(self, url: str) -> Visit | None:
        """The visit of a page that a redirect has already fetched, unless it is under way."""
        visit = self._open.get(url)
        if visit is None or visit.started or not visit.is_page:
            return None
        visit.started = True
        return visit

    def add_row(self, row: Row) -> None:
        """For a URL that was fetched outside the frontier, unless it is known already."""
        if row.url not in self._open and row.url not in self._finished:
            self.finish(self._admit(Visit(row.url, False, 0, started=True)), row)

    def finish(self, visit: Visit, row: Row) -> None:
        self._spool.put(row)
        self._held[visit.level].append(visit)
        self._expand(visit, row)

    def settled_rows(self) -> Iterator[Row]:
        while self._held:
            level = min(self._held)
            if self.holds_rows and level > min(self._open_pages, default=level):
                break
            visits = self._held[level]
            visit = visits.pop()
            if not visits:
                del self._held[level]
            if visit.level == level:  # else it has moved up, and is listed there too
                row = self._spool.pop(visit.url)
                row.depth, row.referrer = visit.depth, visit.referrer
                row.internal = self._router.scope.is_internal(row.url)
                self._close(visit)
                self._advance()
                yield row

    def _expand(self, visit: Visit, row: Row) -> None:
        if row.url in self._unlanded:
            self._unlanded.remove(row.url)
            if landing := landing_of(row):
                self._router.add_landing(landing)
            if not self._unlanded:
                for earlier in self._before_landing:
                    self._expand(earlier, self._early_rows.pop(earlier.url))
                self._before_landing.clear()
        if self._unlanded:
            self._before_landing.append(visit)
            self._early_rows.put(row)
        self._offer(self._router.visits_from(visit, row, self._finished))

    def _offer(self, visits: Iterable[Visit]) -> None:
        offers = deque(visits)
        while offers:
            visit = offers.popleft()
            known = self._open.get(visit.url)
            if known is None:
                if visit.url in self._finished:
                    continue
                if visit.stage != NOW:
                    self._keep_waiting(visit)
                elif visit.is_page or not self._unlanded:
                    self._admit(visit)
            elif visit.stage <= known.stage and visit.is_nearer_than(known):
                known.referrer = visit.referrer
                if visit.level < known.level:
                    offers.extend(self._move_up(known, visit.level))

    def _keep_waiting(self, visit: Visit) -> None:
        stage = self._waiting[visit.stage]
        if visit.url not in stage or visit.is_nearer_than(stage[visit.url]):
            stage[visit.url] = visit

    def _admit(self, visit: Visit) -> Visit:
        self._open[visit.url] = visit
        self._count(visit, +1)
        if visit.is_page and self._pages_left:
            self._pages_left -= 1
        if not self._restoring:
            self._send(visit)
        return visit

    def _move_up(self, visit: Visit, level: int) -> Iterable[Visit]:
        """Records a shorter way, and returns what that brings nearer in turn."""
        self._count(visit, -1)
        visit.level = level
        self._count(visit, +1)
        if visit.url in self._spool:
            self._held[level].append(visit)
            return self._router.visits_from(visit, self._spool.get(visit.url), self._finished)
        if not visit.started and not self._restoring:
            self._send(visit)
        return ()

    def _close(self, visit: Visit) -> None:
        del self._open[visit.url]
        self._count(visit, -1)
        self._finished.add(visit.url)

    def _count(self, visit: Visit, change: int) -> None:
        if visit.is_page:
            self._open_pages[visit.level] += change
            if not self._open_pages[visit.level]:
                del self._open_pages[visit.level]

    def _advance(self) -> None:
        while self._waiting and not self._open_pages:
            stage = min(self._waiting)
            if stage == DETOUR and self._open:
                return
            for url, visit in sorted(self._waiting.pop(stage).items()):
                if url in self._finished or url in self._open:
                    continue
                if visit.is_page and self._pages_left == 0:
                    self._cut_by_max_pages = True
                else:
                    self._admit(visit)

    def _recall(self, row: Row) -> Visit:
        """The visit behind a row that nothing leads to any more, as after a sitemap changed."""
        level = UNLINKED if row.depth is None else row.depth * CLICK
        return Visit(row.url, row.is_page, level, row.referrer, NOW if row.is_page else ASSETS)
