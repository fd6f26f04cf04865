"""How fast a host can be asked, learnt from the requests that it refuses."""
import time
from collections import deque

_FIRST_GAP, _LONGEST_GAP, _NO_GAP = 0.01, 20.0, 0.001
_FAIR_RUN, _LONG_RUN = 4, 8  # successes between two refusals
_SHORT_RUNS_OF_A_TIGHTER_LIMIT = 6
_MARGIN = 1.15  # above the gap that was refused
_APPROACH = 0.96  # for each success, down to that margin
_FIRST_CREEP = 0.002  # and from there on, in case the limit has gone
_CREEP_DOUBLES_IN = 5.0  # seconds, so that no wrong guess lasts
_SHUTTINGS_OF_A_LIMITER = 3
_FEWEST_CONNECTIONS = 2


class Pace:
    """Slows down at each refusal, comes back quickly to near the refused rate, and then creeps."""

    def __init__(self, connections: int) -> None:
        self.gap = 0.0  # seconds between requests
        self.connections = self.most_connections = connections
        self._refused_gap = 0.0
        # A limiter needs no longer gap than one that was kept up between two of its refusals.
        # That keeps failures at random from slowing the crawl without end.
        self._best_gap = self._longest_gap = _LONGEST_GAP
        self._creep = _FIRST_CREEP
        self._recent: deque[float] = deque(maxlen=16)  # when successes came
        self._run = self._short_runs = 0
        self._refused_at = self._slowed_at = self._narrowed_at = self._recovered_at = 0.0
        self._shuttings = self._since_recovery = 0

    def note_success(self) -> None:
        self._recent.append(now := time.monotonic())
        self._run += 1
        self._since_recovery += 1
        if self.connections < self.most_connections and self._run % self.connections == 0:
            self.connections += 1
        if self.gap > _MARGIN * self._refused_gap:
            self.gap *= _APPROACH
        elif self.gap:
            doublings = min((now - self._slowed_at) / _CREEP_DOUBLES_IN, 20)
            self.gap *= 1 - min(self._creep * 2**doublings, 0.2)
        if self.gap < _NO_GAP:
            self.gap = 0.0

    def note_refusal(self, sent_at: float) -> None:
        """For a failure that passed when the request went again, alone."""
        if sent_at < self._slowed_at:
            return  # requests that were under way together count once
        is_unexplained = self._run >= _FAIR_RUN and self.gap > self._best_gap
        self._learn_from_run(sent_at)
        self._refused_gap = min(self.gap or self._gap_before(sent_at), self._longest_gap / 1.2)
        if self._run >= _LONG_RUN and self.gap:
            self._creep = max(self._creep / 2, _FIRST_CREEP / 16)
        factor = 2 if self._run < _LONG_RUN else 1.2
        self._slow_to(min(factor * self._refused_gap, self._longest_gap))
        if is_unexplained:  # the host has kept up with more than this, so a quicker pace is tried
            self._refused_gap *= 0.6

    def note_recovery(self, was_refusing: bool) -> None:
        """A host that shuts again and again allows so many requests in so much time."""
        now = time.monotonic()
        self._shuttings = self._shuttings + 1 if was_refusing else 0
        if self._shuttings >= _SHUTTINGS_OF_A_LIMITER:
            allowed = min((now - self._recovered_at) / max(self._since_recovery, 1), _LONGEST_GAP)
            self._refused_gap, self._longest_gap = allowed / _MARGIN, max(
                self._longest_gap, 2 * allowed
            )
            self._slow_to(allowed)
        self._recovered_at, self._since_recovery = now, 0

    def note_timeout(self, sent_at: float) -> None:
        """The crawl's own load may be the cause."""
        if sent_at >= self._narrowed_at:
            self._narrowed_at = time.monotonic()
            fewest = min(_FEWEST_CONNECTIONS, self.most_connections)
            self.connections = max(self.connections // 2, fewest)

    def _learn_from_run(self, sent_at: float) -> None:
        if self._refused_at and self._run >= _FAIR_RUN:
            kept_up = (sent_at - self._refused_at) / (self._run - 1)
            self._best_gap = min(self._best_gap, kept_up)
            self._longest_gap = min(
                1.2 * kept_up, max(1.2 * self._best_gap, 0.7 * self._longest_gap)
            )
        self._short_runs = self._short_runs + 1 if self._run < 3 else 0
        if self._short_runs >= _SHORT_RUNS_OF_A_TIGHTER_LIMIT:
            self._longest_gap = min(2 * self._longest_gap, _LONGEST_GAP)
        self._refused_at = sent_at

    def _gap_before(self, moment: float) -> float:
        recent = [each for each in self._recent if each <= moment]
        return min((recent[-1] - recent[0]) / len(recent), 0.1) if recent else 0.0

    def _slow_to(self, gap: float) -> None:
        self.gap = min(max(gap, _FIRST_GAP), _LONGEST_GAP)
        self._slowed_at, self._run = time.monotonic(), 0
