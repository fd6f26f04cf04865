"""Tells a URL's fault from its host's.

When a request fails, the host's other URLs are held and the request goes again, alone. If it now
succeeds, the crawl was too fast. If not, a URL that worked before is asked for: if that fails too,
the host is down and is waited for. A failure stands only when it has come back every time while
the host was otherwise well.
"""
import asyncio
import time
from typing import Callable

from ...items import Exchange, Fault
from ...transports.messages import Download, Fetch, Want
from ...web.http.verdict import retry_after
from ...web.text import counted
from .controls import Controls
from .pace import Pace
from .trouble import OUTSIDE_PATIENCE, HostLost, Patience, Suspect

_QUIET_AT_FIRST, _QUIET_AT_LAST = 0.05, 0.3  # seconds with no request, before one goes alone
_LONGEST_DRAIN = 1.0
_BEFORE_RETRY, _BEFORE_LAST_TRY = 0.5, 2.0
_FIRST_BACK_OFF, _LONGEST_BACK_OFF = 0.1, 10.0
_FIRST_TRIALS, _MOST_TRIALS = 2, 32
_FAILURES_OF_AN_OUTAGE = 8  # in a row
_SLOW_FAILURES_OF_A_DEAD_HOST = 6
_GIVEN_UP_SECONDS = 300
_FAILURES_BEHIND_A_CACHE, _FROM_A_FRONT_SERVER = 3, (502, 503, 504)
_NOT_KNOWN = ("rate-limited", "host-down")


class Health:
    def __init__(
        self,
        name: str,
        pace: Pace,
        patience: Patience,
        download: Download,
        on_hold: Callable[[bool], None],
    ) -> None:
        self.name = name
        self.is_outside = False  # it is only checked, and never stops the crawl
        self.is_listed = False  # one of a list's hosts, which need not exist
        self.on_wire: set[Fetch] = set()
        self.waiting_for: str | None = None  # for the progress line
        self._pace, self._patience = pace, patience
        self._on_hold = on_hold
        self._hold: asyncio.Future[None] | None = None
        self._controls = Controls(download)
        self._has_answered = False  # in this run
        self._suspects: list[Suspect] = []
        self._trials: dict[Fetch, asyncio.Future[Suspect | None]] = {}
        self._task: asyncio.Future[None] | None = None
        self._news = asyncio.Event()
        self._succeeded_at = 0.0
        self._in_a_row = self._slow_in_a_row = 0
        # URLs that have failed since one last worked, whatever the probes have said.
        self._unbroken_failures, self._failures_began_at = 0, 0.0
        self._front_failures = 0  # those of them that a front server may have answered
        self._failing_since: float | None = None
        self._has_bad_urls = False  # so a failure is no great surprise
        self._given_up: tuple[Fault | HostLost, float] | None = None

    @property
    def is_holding(self) -> bool:
        return self._hold is not None

    async def wait_while_held(self) -> None:
        while self._hold is not None:
            await asyncio.shield(self._hold)

    def refusal(self) -> Fault | None:
        """Why nothing is sent to this host any more. Raises HostLost."""
        if self._given_up is None:
            return None
        cause, until = self._given_up
        if isinstance(cause, HostLost):
            raise cause
        if time.monotonic() < until:
            return Fault(cause.reason, f"It was not requested. {cause.detail}")
        self._given_up, self._failing_since, self._in_a_row, self._slow_in_a_row = None, None, 0, 0
        return None

    def remember(self, url: str, method: str, want: Want) -> None:
        self._controls.add(url, method, want)

    def note_success(self, request: Fetch, exchange: Exchange) -> None:
        self._succeeded_at = time.monotonic()
        self._pace.note_success()
        is_sitemap = request.want is Want.SITEMAP and exchange.status == 200
        if is_sitemap or (request.visit and not 300 <= (exchange.status or 0) < 400):
            self.remember(request.url, request.method, request.want)
            self._has_answered = True
            self._unbroken_failures = self._front_failures = 0
        if self._has_answered:
            self._in_a_row = self._slow_in_a_row = 0
        if request.failures and not request.is_test:
            self._has_bad_urls = False
        self.end_trial(request)

    def end_trial(self, request: Fetch, failure: Suspect | None = None) -> None:
        if self._trials and (trial := self._trials.pop(request, None)) and not trial.done():
            trial.set_result(failure)

    def report(self, request: Fetch, exchange: Exchange) -> "asyncio.Future[Fetch | Fault | None]":
        """What becomes of a failure: another request, the host's fault, or None if it stands."""
        retries = request.option("max_retry_times", self._patience.retries)
        suspect = Suspect(request, exchange, request.failures + 1, retries)
        self._in_a_row += 1
        if not self._unbroken_failures:
            self._failures_began_at = time.monotonic()
        if not request.failures:
            self._unbroken_failures += 1
            self._front_failures += exchange.status in _FROM_A_FRONT_SERVER
        self._slow_in_a_row += suspect.is_slow or suspect.asked_wait > 0
        if suspect.fault.reason == "timeout":
            self._pace.note_timeout(suspect.sent_at)
        if request in self._trials:
            self.end_trial(request, suspect)
        elif self._given_up:
            self._abandon([suspect])
        else:
            self._file(suspect)
        return suspect.decision

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    def _file(self, suspect: Suspect) -> None:
        is_routine = self._has_bad_urls and self._in_a_row < _FAILURES_OF_AN_OUTAGE
        if is_routine and suspect.failures < suspect.retries and not suspect.is_slow:
            asyncio.get_event_loop().call_later(_BEFORE_RETRY, suspect.retry)
            return
        if is_routine and suspect.failures > 1 and not suspect.is_slow:
            suspect.due += _BEFORE_LAST_TRY
        else:
            self._set_hold(True)
        self._suspects.append(suspect)
        self._news.set()
        if self._task is None or self._task.done():
            self._task = asyncio.ensure_future(self._investigate())

    async def _investigate(self) -> None:
        try:
            while self._suspects:
                wait = min(each.due for each in self._suspects) - time.monotonic()
                self._set_hold(wait <= 0)
                if wait > 0:
                    self._news.clear()
                    timer = asyncio.get_event_loop().call_later(wait, self._news.set)
                    await self._news.wait()
                    timer.cancel()
                elif self._can_probe():
                    await self._examine()
                else:
                    await self._wait_for_first_answer()
        except Exception as error:
            for suspect in self._take():
                suspect.decision.set_exception(error)
        finally:
            self.waiting_for = None
            self._set_hold(False)

    def _can_probe(self) -> bool:
        """An earlier run's URLs must wait for robots.txt like any others."""
        awaits_rules = any(each.request.want is Want.ROBOTS for each in self._suspects)
        return self._has_answered or (bool(self._controls) and not awaits_rules)

    async def _examine(self) -> None:
        if any(each.asked_wait > self.patience_seconds for each in self._suspects):
            await self._judge_long_waits()
            return
        if any(map(self._gets_trial, self._suspects)):
            await self._fall_quiet()
        batch = self._take(due_by=time.monotonic() + _BEFORE_RETRY)
        try:
            await self._run_trials(batch)
        finally:
            self._suspects += [each for each in batch if not each.decision.done()]

    def _gets_trial(self, suspect: Suspect) -> bool:
        # A refusal says too little ever to stand without one.
        may_be_limiter = suspect.is_refusal and suspect.failures == 1
        return not suspect.is_slow and (not suspect.is_out_of_tries or may_be_limiter)

    async def _run_trials(self, batch: list[Suspect]) -> None:
        untried = [each for each in batch if self._gets_trial(each)]
        failed = [each for each in batch if each not in untried]
        for _ in range(min(len(untried), _MOST_TRIALS if self._has_bad_urls else _FIRST_TRIALS)):
            suspect = untried.pop(0)
            trial = self._trials[suspect.retry(is_test=True)] = asyncio.Future()
            if (failure := await trial) is None:
                self._pace.note_refusal(suspect.sent_at)
                self._has_bad_urls = False
                for other in batch:
                    other.retry(failures=min(other.failures, other.retries))
                return
            batch.append(failure)
            failed.append(failure)
            if failure.is_slow or failure.asked_wait:
                break
        # At once: a limiter that refused the last request is then still refusing.
        if await self._probe() is not None:
            await self._sit_out_outage(failed[-1], batch)
            return
        self._has_bad_urls = True
        # A cache that ignores queries may answer the probes for a site that is down.
        is_widespread = self._unbroken_failures >= _FAILURES_OF_AN_OUTAGE
        fair_time = self._failures_began_at + self._patience.at_first
        for suspect in failed:
            if (
                suspect.is_out_of_tries
                and is_widespread
                and suspect.sent_at < fair_time
                and not suspect.is_slow
            ):
                suspect.failures, suspect.due = suspect.retries, fair_time + _BEFORE_RETRY
            elif suspect.is_out_of_tries:
                suspect.decide(None)
            elif suspect.is_slow:
                suspect.retry()
            else:
                suspect.due = time.monotonic() + _BEFORE_LAST_TRY

    async def _judge_long_waits(self) -> None:
        """One page may be closed for long while the rest of its site is open."""
        asking = [each for each in self._suspects if each.asked_wait > self.patience_seconds]
        if await self._probe() is not None:
            self._give_up_for_wait(asking[0])
            return
        for suspect in asking:
            self._suspects.remove(suspect)
            suspect.decide(self._closed_for_long(suspect) if self.is_outside else None)

    async def _sit_out_outage(self, first: Suspect, batch: list[Suspect]) -> None:
        self._suspects += [each for each in batch if not each.decision.done()]
        batch.clear()
        began, back_off = time.monotonic(), _FIRST_BACK_OFF
        while True:
            waited = time.monotonic() - began
            self.waiting_for = f"{self.name} ({first.cause})"
            await asyncio.sleep(max(0, min(back_off, self.patience_seconds - waited)))
            back_off = min(back_off * 2, _LONGEST_BACK_OFF, 1 + waited / 4)
            is_last = time.monotonic() - began >= self.patience_seconds
            if (failure := await self._probe()) is None:
                break
            if is_last or (retry_after(failure) or 0) > self.patience_seconds:
                self._give_up_as_down(first, time.monotonic() - began)
                return
        self.waiting_for, self._has_bad_urls = None, False
        self._pace.note_recovery(first.is_refusal)
        if time.monotonic() - began < 1:  # no server restarts so fast
            self._pace.note_refusal(first.sent_at)
        for suspect in self._take():
            suspect.retry(failures=0)

    async def _wait_for_first_answer(self) -> None:
        """With no URL known to work, the failing ones are their own probes."""
        now, last = time.monotonic(), self._suspects[-1]
        self._failing_since = self._failing_since or now
        waited = now - self._failing_since
        was_answering = bool(self._controls)  # in an earlier run
        if last.asked_wait > self.patience_seconds:
            self._give_up_for_wait(last)
        elif was_answering and waited >= self.patience_seconds:
            self._give_up_as_down(last, waited)
        elif not was_answering and self._slow_in_a_row >= _SLOW_FAILURES_OF_A_DEAD_HOST:
            self._give_up(last.fault)
        elif not was_answering and self._has_had_its_time(waited, last):
            for suspect in self._take():
                suspect.decide(None)
        else:
            self.waiting_for = f"{self.name} ({last.cause})"
            left = (self.patience_seconds if was_answering else self._patience.at_first) - waited
            await asyncio.sleep(max(0, min(0.25 + waited / 2, _LONGEST_BACK_OFF, left)))
            for suspect in self._take():
                # The host's other URLs go before one that hangs, as they may be fine.
                suspect.retry(failures=0, priority=-suspect.is_slow)

    def _has_had_its_time(self, waited: float, last: Suspect) -> bool:
        is_untrusted = last.fault.detail.startswith("The certificate")
        return is_untrusted or (waited >= self._patience.at_first and self._in_a_row > last.retries)

    async def _fall_quiet(self) -> None:
        deadline = time.monotonic() + _LONGEST_DRAIN
        while self.on_wire and time.monotonic() < deadline:
            await asyncio.sleep(0.005)
        is_last = any(each.failures >= each.retries for each in self._suspects)
        quiet = _QUIET_AT_LAST if is_last else _QUIET_AT_FIRST
        await asyncio.sleep(max(0, self._succeeded_at + quiet - time.monotonic()))

    async def _probe(self) -> Exchange | None:
        """How a URL that worked has now failed, if it has."""
        may_be_cached = self._front_failures >= _FAILURES_BEHIND_A_CACHE and not self.is_outside
        exchange = await self._controls.ask(self.is_outside, past_caches=may_be_cached)
        if not self._patience.may_pass(exchange):
            self._in_a_row = 0
            return None
        self._controls.rotate()
        return exchange

    @property
    def patience_seconds(self) -> float:
        seconds = self._patience.seconds
        return min(seconds, OUTSIDE_PATIENCE) if self.is_outside else seconds

    def _closed_for_long(self, suspect: Suspect) -> Fault:
        asked = counted(round(suspect.asked_wait), "second")
        return Fault("rate-limited", f"{self.name} answered {suspect.cause}, and asks for {asked}.")

    def _give_up_for_wait(self, suspect: Suspect) -> None:
        fault = self._closed_for_long(suspect)
        is_dispensable = self.is_outside or (self.is_listed and not self._controls)
        self._give_up(fault if is_dispensable else HostLost(f"{fault.detail} Resume after that."))

    def _give_up_as_down(self, suspect: Suspect, seconds: float) -> None:
        story = (
            f"{self.name} stopped answering ({suspect.cause}), and stayed so for {seconds:.0f} s."
        )
        if not self.is_outside:
            self._give_up(HostLost(f"{story} -s HOST_PATIENCE=SECONDS waits longer."))
        else:
            is_limiter = suspect.exchange.status == 429 or suspect.asked_wait
            self._give_up(Fault("rate-limited" if is_limiter else "host-down", story))

    def _give_up(self, cause: Fault | HostLost) -> None:
        if isinstance(cause, Fault) and cause.reason == "http-status":  # with no status to go by
            is_limiter = "429" in cause.detail or any(each.asked_wait for each in self._suspects)
            cause = Fault("rate-limited" if is_limiter else "timeout", cause.detail)
        self._given_up = cause, time.monotonic() + _GIVEN_UP_SECONDS
        self._abandon(self._take())

    def _abandon(self, suspects: list[Suspect]) -> None:
        assert self._given_up is not None
        cause = self._given_up[0]
        for suspect in suspects:
            if isinstance(cause, HostLost):
                suspect.decision.set_exception(cause)
            else:
                is_own = suspect.exchange.status == 429 or cause.reason not in _NOT_KNOWN
                suspect.decide(None if is_own else cause)

    def _take(self, due_by: float = float("inf")) -> list[Suspect]:
        taken = [each for each in self._suspects if each.due <= due_by]
        self._suspects = [each for each in self._suspects if each.due > due_by]
        return [each for each in taken if not each.decision.done()]

    def _set_hold(self, is_held: bool) -> None:
        if is_held == self.is_holding:
            return
        if self._hold is not None:
            self._hold.set_result(None)
        self._hold = asyncio.Future() if is_held else None
        self._on_hold(is_held)
