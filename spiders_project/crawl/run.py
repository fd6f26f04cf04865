"""The Crawl seam: one run's arguments, output and result, and the steps that every run takes."""
import asyncio
import hashlib
import logging
import time
from collections import deque
from pathlib import Path
from typing import Any, Awaitable, Iterable, Iterator, Mapping, Protocol

from scrapy.settings import Settings
from scrapy.utils.conf import build_component_list

from .. import __version__
from ..arguments import Arguments
from ..errors import UserError, sentence_for
from ..items import Row, now
from ..page.reading import extra_fields_of, extractors_for
from ..storage.folder import Record, new_record
from ..transports.messages import Answer, Fetch
from .destination import default_folder, with_stored_arguments
from .output import Output
from .reader import Reader
from .result import Result

logger = logging.getLogger(__name__)


class Stopped(Exception):
    """The run is ending, so this request is not answered and gets no row."""


class Engine(Protocol):
    """What a crawl needs of Scrapy's engine."""

    def wake(self) -> None:
        """There may be new requests to send, or nothing left to do."""

    def stop_run(self) -> None:
        """Ends the run early."""

    async def fetch(self, request: Fetch) -> Answer:
        """Through all the middlewares, ahead of the queues. Raises Stopped."""

    def abandon(self, request: Fetch) -> None:
        """Ends a fetch whose answer nobody waits for."""

    async def deliver(self, rows: Iterable[Row]) -> None:
        """Takes rows that no answer has brought through the spider middlewares and pipelines."""


class Crawl:
    """A subclass checks its input in `configure`, and gets going in `work`."""

    spider = ""  # the name that its arguments and crawl.json go by
    engine: Engine
    is_sample = False  # of the bundled site, which ends with this process

    def __init__(self, written: Mapping[str, Any], settings: Settings, is_aside: bool) -> None:
        """Raises UserError before anything is requested or overwritten.

        A crawl `is_aside` if its spider has requests of its own, and so may have no other work.
        """
        written = dict(written)
        scrapyd_job = written.pop("_job", None)
        written.pop("_version", None)
        self.settings, self.is_aside, self.given = settings, is_aside, frozenset(written)
        self.arguments = Arguments.parse(self.spider, written)
        if self.arguments.resume:
            self.arguments = with_stored_arguments(self.spider, self.arguments, written)
        self.result = Result()
        self.is_stopping = False
        self._task: asyncio.Future[None] | None = None
        self._check_outputs()
        self.configure()
        extractors = build_component_list(settings.getwithbase("EXTRACTORS"))
        self.options = self.arguments.for_reading(extractors)
        self.extra_fields = extra_fields_of(self.options)
        record = self._new_record()
        self.join(record)
        self.output = Output(self.arguments, record, self._folder_path(scrapyd_job))
        self.reader = Reader(self.options)

    def configure(self) -> None:
        raise NotImplementedError

    def join(self, record: Record) -> None:
        """For the checks that compare this run's record with another's."""

    async def work(self) -> None:
        raise NotImplementedError

    def label(self) -> str:
        """What the default crawl folder is named after."""
        return Path(self.arguments.path or self.arguments.file or "").stem.strip("-") or self.spider

    def queued(self) -> int:
        return 0

    def waiting_for(self) -> list[str]:
        return []

    @property
    def needs_auth(self) -> bool:
        return False

    @property
    def has_work(self) -> bool:
        return self._task is None or not self._task.done()

    def start(self) -> None:
        self._task = asyncio.ensure_future(self._run())

    def earlier_rows(self) -> Iterator[Row]:
        """The rows of the crawl being resumed, counted as they are read."""
        tally = self.result.tally
        for row in self.output.rows() if self.arguments.resume else ():
            tally.add(row)
            tally.earlier += 1
            self.note(row)
            yield row
        self.result.restored_at = time.monotonic()

    def note(self, row: Row) -> None:
        """Called for every row before any pipeline can drop it."""
        self.result.has_content = True

    def store(self, row: Row) -> bool | Awaitable[bool]:
        """False if the row is another worker's, and was not stored."""
        self.output.add(row)
        self.result.tally.add(row)
        return True

    def acknowledge(self, url: str) -> None:
        """The row has been through the pipelines."""

    def fail(self, error: BaseException, at_once: bool = True) -> None:
        """Leaves the run unfinished, with exit status 1."""
        if self.result.failure is None:
            self.result.failure = sentence_for(error)
            if not isinstance(error, (UserError, OSError)):
                logger.error("An error stopped the crawl", exc_info=error)
                self.result.failure = f"An error stopped the crawl: {error!r}"
        if at_once:
            self.engine.stop_run()

    def stop(self) -> None:
        self.is_stopping = True
        if self._task:
            self._task.cancel()

    async def wind_up(self, finished: bool) -> None:
        """The last chance to pass rows to the pipelines."""

    def conclude(self, finished: bool) -> None:
        """Completes the crawl folder, and gives the gate's verdict."""
        result, output = self.result, self.output
        self.reader.pool.close()
        try:
            if result.restored_at is None and not result.tally.total:
                deque(self.earlier_rows(), maxlen=0)  # it was stopped before it counted them
            result.finished = finished and result.failure is None
            if any(cause == "trap" for _, cause in result.tally.unknown) or output.record.get(
                "traps"
            ):
                output.record["limited_by"] = [
                    *dict.fromkeys([*output.record["limited_by"], "trap"])
                ]
            output.record.update(
                finished=result.finished, counts=dict(result.tally.counts), ended_at=now()
            )
            self._write_results()
        except Exception as error:
            result.finished = False
            self.fail(error, at_once=False)
        finally:
            output.discard_scratch()

    def _write_results(self) -> None:
        """The reports load only if they are asked for."""
        arguments, result, output = self.arguments, self.result, self.output
        if arguments.annotate:
            from ..reports.annotate import write_annotated

            write_annotated(arguments, output.rows())
        if output.folder:
            from ..reports.closing import complete

            result.audit = complete(output.folder, result.tally.total)
        if arguments.fail_on and output.rows_path:
            from ..reports.audit import audit_of
            from ..reports.gate.verdict import Verdict, codes_needed, verdict_on

            output.flush()
            if not output.rows_path.stat().st_size:
                result.verdict = Verdict([], ["no URL was checked"])
                return
            codes = codes_needed(arguments.fail_on)
            result.audit = result.audit or audit_of(output.rows_path, output.record, codes)
            result.verdict = verdict_on(result.audit, arguments.fail_on, arguments.since)

    def _check_outputs(self) -> None:
        arguments = self.arguments
        if arguments.fail_on:
            from ..reports.gate.verdict import codes_named

            codes_named(arguments.fail_on)
        if not arguments.since and (arguments.max_age or "new" in arguments.fail_on):
            name = "max_age" if arguments.max_age else "fail_on=new"
            raise UserError(f"The argument {name} needs since, the folder of an earlier crawl.")
        if arguments.format != "jsonl":
            from ..reports.tables import check_format

            check_format(arguments.format)

    def _new_record(self) -> Record:
        record = new_record(self.spider, self.arguments.for_the_record(), self.needs_auth)
        # Another crawl's rows can stand for this one's only if it read pages in the same way.
        # That cannot be told of users' extractors, nor of headers that a 304 leaves out.
        arguments, options = self.arguments, self.options
        is_known = not any(each.extra_fields for each in extractors_for(options))
        is_known &= not any(rule.startswith("header:") for _, rule in options.columns)
        reading = repr((__version__, options, arguments.read, arguments.render)).encode()
        fingerprint = hashlib.sha256(reading).hexdigest()[:16] if is_known else None
        return {**record, "extra_fields": self.extra_fields, "reading": fingerprint}

    def _folder_path(self, scrapyd_job: str | None) -> Path | None:
        arguments, settings = self.arguments, self.settings
        has_other_output = settings["FEEDS"] or settings["FEED_URI"] or self.is_aside
        is_default = settings.getbool("CRAWL_FOLDER", not has_other_output)
        is_needed = arguments.out or arguments.archive or arguments.format != "jsonl"
        if arguments.job or not (is_default or is_needed):
            return None
        return Path(arguments.out or default_folder(self.label(), scrapyd_job))

    async def _run(self) -> None:
        try:
            if not self.result.failure:
                await self.work()
        except Stopped:
            pass
        except Exception as error:
            self.fail(error)
        self.engine.wake()
