"""A crawl of a site, from the network or from a built folder."""
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Awaitable, Callable, Iterable, Iterator

from ..errors import UserError
from ..items import Row
from ..storage.folder import Record
from ..transports import Transport
from ..transports.folder import FolderTransport, SiteFolder
from ..transports.messages import Answer, Fetch, Want
from ..visits import Kind, Visit
from ..web.http.media import is_stylesheet
from ..web.http.verdict import Chain, redirect_target
from ..web.urls import host_name, origin_of
from .fetching import FetchingCrawl
from .frontiers import Frontier
from .frontiers.local import LocalFrontier
from .missing_pages import answers_to_missing_pages
from .router import Place, Router
from .site_sitemaps import SiteSitemaps

_FOLDER_URL = "http://localhost/"
_WANTS = {
    Kind.STATUS: Want.STATUS,
    Kind.ANCHORS: Want.PAGE,
    Kind.STYLESHEET: Want.STYLESHEET,
    Kind.PAGE: Want.PAGE_OR_STYLESHEET,
}


class SiteCrawl(FetchingCrawl):
    spider = "site"
    frontier: Frontier
    site_folder: SiteFolder | None = None

    def configure(self) -> None:
        arguments = self.arguments
        if not (arguments.url or arguments.sitemap or arguments.path or self.is_aside):
            self._use_sample_site()
        super().configure()
        arguments = self.arguments
        if arguments.path:
            self._open_site_folder(Path(arguments.path))
        elif arguments.sitemap == "auto" and not arguments.url:
            raise UserError("The argument sitemap=auto needs url, to know which site is meant.")
        elif excluded := next(filter(arguments.excludes, arguments.url), None):
            raise UserError(f"The argument exclude rules out the start URL {excluded}.")
        # Redis cannot take back a row, so there a limit on depth needs the levels in order too.
        in_order = bool(arguments.max_pages or (arguments.job and arguments.depth is not None))
        # A gate must see the links that a visitor can follow.
        obey_nofollow = self.settings.getbool("ROBOTSTXT_OBEY") and not arguments.fail_on
        self.router = Router(
            arguments, obey_nofollow and not arguments.path, in_order, self.site_folder
        )
        if arguments.path and not self.router.starts:
            raise UserError(f"No HTML or Markdown file was found in {arguments.path}.")
        self.frontier = LocalFrontier(self.router, arguments.max_pages, self.send)
        self._store: Callable[[Row], bool | Awaitable[bool]] = super().store
        self._rows_elsewhere: Callable[[], Iterable[Row]] = tuple
        self._first_row: Row | None = None
        self._pages = 0
        self._page_by_host: dict[str, str] = {}

    def join(self, record: Record) -> None:
        super().join(record)
        if self.arguments.job or self.settings["REDIS_URL"]:
            self._join_job(record)

    async def work(self) -> None:
        arguments, folder = self.arguments, self.output.folder
        if self.site_folder and (origin := origin_of(self.site_folder.url)):
            self.robots_files.waive(origin)
        self._recall_hosts()
        await self.session.log_in()
        failed_sitemaps = []
        if arguments.sitemap:
            starts = [self.site_folder.url] if self.site_folder else arguments.url
            failed_sitemaps = await SiteSitemaps(self, self.router).read(arguments.sitemap, starts)
        waiting = folder.take_waiting_rows() if folder else ()
        await self.frontier.start(self.earlier_rows(), map(self._noted, waiting))
        for row in failed_sitemaps:
            self.frontier.add_row(self._noted(row))
        await self.engine.deliver(self._ready_rows())
        await self.frontier.emptied()
        if arguments.audit and self.output.rows_path and not self.site_folder and not arguments.job:
            self.output.record["not_found"] = await answers_to_missing_pages(
                self._page_by_host.values(), self.download, self.reader
            )

    def under_browser(self) -> Transport:
        if self.site_folder is None:
            return self.http
        return FolderTransport(self.site_folder, self.settings, lambda: self.http)

    def want_for(self, visit: Visit) -> Want:
        return _WANTS[visit.kind]

    def is_outside(self, url: str) -> bool:
        return not self.router.scope.is_internal(url)

    def plan_hop(self, hop: Fetch) -> bool:
        is_allowed = super().plan_hop(hop)
        if hop.want is Want.SITEMAP or (hop.visit and hop.visit.url in self.router.starts):
            hop.outside = False  # it may lead anywhere, and robots.txt governs it there
        elif hop.visit:
            place = self.router.place_of(hop.url)
            if hop.visit.is_page:
                hop.want = Want.PAGE_OR_STYLESHEET if place is Place.CRAWLED else Want.STATUS
            return place is not Place.LEFT_OUT
        return is_allowed

    async def rows_from(self, answer: Answer, visit: Visit) -> Iterable[Row]:
        exchanges, last = answer.chain.exchanges, answer.exchange
        row = await self.row_for(answer.chain)
        target = redirect_target(row)
        if target and (visit.is_page or self.router.place_of(target) is Place.CRAWLED):
            row._exchanges = tuple(exchanges[:-1] if visit.is_page else exchanges)
            self.frontier.finish(visit, self._noted(row))
            # The target has been fetched on the way, so its own row needs no second request.
            is_read = answer.fetch.want is Want.PAGE_OR_STYLESHEET
            claimed = self.frontier.claim(target) if is_read else None
            if claimed is None:
                return self._ready_rows()
            visit, exchanges = claimed, exchanges[-1:]
            row = await self.row_for(Chain(exchanges))
        elif last.body is None and not last.carried and is_stylesheet(last) and not row.reason:
            # Its URL did not show what it is.
            sheet = Fetch(last.url, want=Want.STYLESHEET, outside=answer.fetch.outside)
            last = (await self.download(sheet)).exchange
            exchanges = [*exchanges[:-1], last]
        await self.fill(row, last, visit.kind)
        row._exchanges = tuple(exchanges) if self.arguments.archive else ()
        self.frontier.finish(visit, self._noted(row))
        return self._ready_rows()

    def note(self, row: Row) -> None:
        self._first_row = self._first_row or row
        if row.is_page:
            self.result.has_content = True
            self._pages += 1
            self.session.note(row)
            host = host_name(row.url)
            self._page_by_host[host] = min(row.url, self._page_by_host.get(host, row.url))

    def store(self, row: Row) -> bool | Awaitable[bool]:
        return self._store(row)

    def acknowledge(self, url: str) -> None:
        if not self.result.failure:  # else its row may be missing, and another run must make it
            self.frontier.acknowledge(url)

    def label(self) -> str:
        if self.is_sample or self.arguments.path:
            return "sample" if self.is_sample else super().label()
        return host_name((*self.arguments.url, self.arguments.sitemap or "")[0])

    def queued(self) -> int:
        return len(self.frontier)

    async def wind_up(self, finished: bool) -> None:
        folder, record = self.output.folder, self.output.record
        if folder is None:
            # Nothing can be resumed, so a row is better now than exact in its depth.
            await self.engine.deliver(self._ready_rows(even_uncertain=True))
        elif not finished and not self.arguments.archive:
            folder.keep_waiting_rows(self.frontier.waiting_rows())
        await super().wind_up(finished)
        record.update(await self.frontier.close(), nofollow_pages=len(self.router.nofollow_pages))
        if self.arguments.job:
            self.result.tally.counts = Counter(record["counts"])
            self._pages = max(self._pages, record["counts"]["pages"])
        for row in self._rows_elsewhere() if self.output.rows_path else ():
            self.output.add(row)
        if finished and not self.result.failure and not self.is_aside:
            self._judge_start()

    def _noted(self, row: Row) -> Row:
        self.note(row)
        return row

    def _ready_rows(self, even_uncertain: bool = False) -> Iterator[Row]:
        router = self.router
        for row in self.frontier.ready_rows(even_uncertain):
            row.internal = router.scope.is_internal(row.url)
            if router.listed:
                row.in_sitemap = row.url in router.listed
            yield row

    def _recall_hosts(self) -> None:
        """Before any request, so that a site which is down on resume is waited for."""
        seen: Counter[str] = Counter()
        for row in self.output.rows() if self.arguments.resume else ():
            if row.is_page and row.internal:
                seen[host_name(row.url)] += 1
                self.remember_host(row)
                if "password" not in str(row.markup or ""):
                    self.session.remember(row.url)
                if seen.total() > 3 and len(seen) >= len(self.session.origins):
                    break

    def _judge_start(self) -> None:
        first, record = self._first_row, self.output.record
        cut_at_redirect = (
            first and first.outcome == "redirect" and "max_pages" in record["limited_by"]
        )
        if not self._pages and not cut_at_redirect:
            cause = f" {first.url}: {self._why_no_page(first)}" if first else ""
            self.result.failure = f"No start URL gave a page.{cause}"
            record["gave_no_page"] = True
        if (
            self._pages
            and self.session.is_logged_in
            and not (self.session.has_got_in or self.arguments.job)
        ):
            self.result.notes.append("Every page has a password form, so the login may not hold.")
        narrowed = self.arguments.scope == "path" and self.router.met_own_site_out_of_scope
        if self._pages == 1 and narrowed and not record["limited_by"] and not self.site_folder:
            self.result.notes.append(
                "Only the start page is in scope. -a scope=host crawls the whole site."
            )

    def _why_no_page(self, row: Row) -> str:
        if row.redirects and self.arguments.excludes(row.final_url or ""):
            return f"exclude rules out {row.final_url}, where it redirects."
        return row.detail or (
            "it leads to no HTML page." if row.internal else "it is out of scope."
        )

    def _open_site_folder(self, path: Path) -> None:
        if len(self.arguments.url) > 1:
            raise UserError("The argument path takes one url: where the folder will be served.")
        self.site_folder = SiteFolder(path, (*self.arguments.url, _FOLDER_URL)[0])

    def _use_sample_site(self) -> None:
        from ..sample.server import start_sample_site

        if self.arguments.resume or self.arguments.job:
            raise UserError(
                "The argument url is missing, and there is no stored crawl to take it from."
            )
        self.arguments = replace(self.arguments, url=(start_sample_site(),), sitemap="auto")
        self.is_sample = True

    def _join_job(self, record: Record) -> None:
        from .frontiers.shared import join_job

        job, frontier = join_job(self.arguments, self.settings, record, self.router, self.send)
        self.frontier, self.turns, self._rows_elsewhere = frontier, frontier.turns, job.rows
        if job.record()["counts"]["pages"]:  # the site was answering the other workers
            for url in self.router.starts:
                self.hosts.get(url, outside=False).health.remember(url, "GET", Want.PAGE)

        async def store(row: Row) -> bool:
            if is_stored := await frontier.store(row):
                self.result.tally.add(row)
            return is_stored

        self._store = store
