"""`scrapy crawl site`: one row for every URL of a site."""
import asyncio
from collections import Counter
from dataclasses import replace

from ..arguments import differences
from ..crawl.frontiers.job import Job
from ..crawl.frontiers.local import LocalFrontier
from ..crawl.frontiers.shared import SharedFrontier
from ..crawl.router import Place, Router
from ..crawl.site_sitemaps import SiteSitemaps
from ..crawl.visit import Visit
from ..errors import UserError
from ..items import Row
from ..storage.folder import new_record
from ..transports.messages import Answer, Fetch, Want
from ..web.http.verdict import Chain, landing_of, row_of
from ..web.urls import host_name
from .fetching import FetchingSpider

_POLL_SECONDS = 0.05


class SiteSpider(FetchingSpider):
    name = "site"
    frontier: LocalFrontier | SharedFrontier
    is_sample = False

    def configure(self) -> None:
        if not self.arguments.url and not self.arguments.sitemap:
            self._use_sample_site()
        super().configure()
        arguments = self.arguments
        if arguments.sitemap == "auto" and not arguments.url:
            raise UserError("The argument sitemap=auto needs url, to know which site is meant.")
        if excluded := next(filter(self.arguments.excludes, arguments.url), None):
            raise UserError(f"The argument exclude rules out the start URL {excluded}.")
        # Redis cannot take back a row, so there a limit on depth needs the levels in order too.
        in_order = bool(arguments.max_pages or (arguments.job and arguments.depth is not None))
        self.router = Router(arguments, self.settings.getbool("ROBOTSTXT_OBEY"), in_order)
        if arguments.job or self.settings["REDIS_URL"]:
            self.frontier = self._join_job()
        else:
            self.frontier = LocalFrontier(self.router, arguments.max_pages, self.send)

    async def work(self) -> None:
        sitemap = self.arguments.sitemap
        failed_sitemaps = await SiteSitemaps(self, self.router).read(sitemap) if sitemap else []
        self.frontier.start(self.earlier_rows())
        for row in failed_sitemaps:
            self.frontier.add_row(row)
        self._emit_settled()
        while isinstance(self.frontier, SharedFrontier) and len(self.frontier):
            await asyncio.sleep(_POLL_SECONDS)
            self.frontier.poll()

    def want_for(self, visit: Visit) -> Want:
        return Want.PAGE if visit.is_page else Want.STATUS

    def is_outside(self, url: str) -> bool:
        return not self.router.scope.is_internal(url)

    def plan_hop(self, hop: Fetch) -> Fetch | None:
        if hop.want is Want.SITEMAP or hop.visit.url in self.router.starts:
            hop.outside = False  # it may lead anywhere, and robots.txt governs it there
            return super().plan_hop(hop)
        place = self.router.place_of(hop.url)
        if place is Place.LEFT_OUT:
            return None
        hop.want = Want.PAGE if hop.visit.is_page and place is Place.CRAWLED else Want.STATUS
        return hop

    async def parse(self, response: Answer) -> None:
        visit, exchanges = response.fetch.visit, response.chain.exchanges
        row = row_of(response.chain)
        if landing := landing_of(row):
            row._exchanges = tuple(exchanges[:-1]) if visit.is_page else tuple(exchanges)
            self.frontier.finish(visit, row)
            # The target has been fetched on the way, so its own row needs no second request.
            target = self.frontier.claim(landing) if response.fetch.want is Want.PAGE else None
            if target is None:
                self._emit_settled()
                return
            visit, exchanges = target, exchanges[-1:]
            row = row_of(Chain(exchanges))
        if response.exchange.body is not None and not row.reason:
            await self.add_page_fields(row, response.exchange)
        row._exchanges = tuple(exchanges) if self.arguments.archive else ()
        self.frontier.finish(visit, row)
        self._emit_settled()

    def store(self, row: Row) -> bool:
        if isinstance(self.frontier, SharedFrontier):
            return self.frontier.add(row)
        return super().store(row)

    def refill(self) -> None:
        if isinstance(self.frontier, SharedFrontier) and not self.failure:
            try:
                self.frontier.refill()
            except UserError as error:
                self.fail(error)

    def label(self) -> str:
        return (
            "sample"
            if self.is_sample
            else host_name((*self.arguments.url, self.arguments.sitemap or "")[0])
        )

    def queued(self) -> int:
        return len(self.frontier)

    def limited_by(self) -> list[str]:
        return self.frontier.limited_by()

    def stop_work(self) -> None:
        super().stop_work()
        # Without a folder nothing can be resumed, so a row is better now than exact in its depth.
        if isinstance(self.frontier, LocalFrontier) and not self.folder:
            self.frontier.holds_rows = False
            self._emit_settled()

    def closed(self, reason: str) -> None:
        super().closed(reason)
        try:
            if isinstance(self.frontier, SharedFrontier) and not self.failure:
                self.tally.counts = Counter(self.frontier.leave())
        except UserError as error:
            self.fail(error)
        if reason == "finished" and not self.failure:
            self._judge_start()

    def _emit_settled(self) -> None:
        for row in self.frontier.settled_rows():
            if self.router.listed:
                row.in_sitemap = row.url in self.router.listed
            self.emit(row)

    def _judge_start(self) -> None:
        first, pages = self.tally.first, self.tally.counts["pages"]
        cut_at_redirect = first and first.outcome == "redirect" and "max_pages" in self.limited_by()
        if not pages and not cut_at_redirect:
            cause = f" {first.url}: {self._why_no_page(first)}" if first else ""
            self.failure = f"No start URL gave a page.{cause}"
        narrowed = self.arguments.scope == "path" and self.router.met_own_site_out_of_scope
        if pages == 1 and self.router.met_nofollow:
            self.notes.append("The start page says nofollow. -s ROBOTSTXT_OBEY=0 overrides that.")
        elif pages == 1 and narrowed and not self.limited_by():
            self.notes.append(
                "Only the start page is in scope. -a scope=host crawls the whole site."
            )

    def _why_no_page(self, row: Row) -> str:
        if row.redirects and self.arguments.excludes(row.final_url or ""):
            return f"exclude rules out {row.final_url}, where it redirects."
        return row.detail or (
            "it leads to no HTML page." if row.internal else "it is out of scope."
        )

    def _use_sample_site(self) -> None:
        from ..sample.server import start_sample_site

        if self.arguments.resume or self.arguments.job:
            raise UserError(
                "The argument url is missing, and there is no stored crawl to take it from."
            )
        self.arguments = replace(self.arguments, url=(start_sample_site(),), sitemap="auto")
        self.is_sample = True

    def _join_job(self) -> SharedFrontier:
        arguments, settings = self.arguments, self.settings
        if not (arguments.job and settings["REDIS_URL"]):
            raise UserError("The argument job and the setting REDIS_URL go together: give both.")
        if arguments.out or arguments.archive or arguments.resume:
            raise UserError(
                "The argument job cannot go with out, archive or resume: the rows stay in Redis,"
                " a worker carries on where others stopped, and `scrapy collect` writes the folder."
            )
        self.turns = job = Job(settings["REDIS_URL"], arguments.job)
        ours = new_record(self.name, arguments.for_the_record(), bool(arguments.auth))
        theirs = job.register(ours)
        if changes := differences(ours["arguments"], theirs["arguments"]):
            raise UserError(f"The job {arguments.job} was started with other arguments: {changes}.")
        if theirs["needs_auth"] and not arguments.auth:
            raise UserError(
                f"The job {arguments.job} was started with auth. Every worker needs it."
            )
        return SharedFrontier(
            job,
            self.router,
            arguments.max_pages,
            self.send,
            lease_seconds=max(settings.getfloat("DOWNLOAD_TIMEOUT"), 1),
            per_host=settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"),
        )
